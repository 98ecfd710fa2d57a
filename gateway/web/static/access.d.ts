// What /network answers.

export interface Network {
  has_password: boolean;
  env_managed: boolean;
  open: boolean;
  host_is_fixed: boolean;
  problem: string | null;
  entrances: { url: string; qr_code: string }[];
  allowed_origins: string[];
  sessions: { id: string; label: string; began_at: string }[];
  keys: { id: string; name: string; made_at: string; paired: boolean }[];
  knocks: { id: string; code: string; name: string; origin: string }[];
  extensions_online: number;
}
