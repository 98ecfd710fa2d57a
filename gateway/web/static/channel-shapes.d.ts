// What /channels answers.

export interface Push {
  action: string;
  label: string;
  allowed: boolean;
}

export interface App {
  name: string;
  enabled: boolean;
  is_set_up: boolean;
  state: "off" | "no_daemon" | "connecting" | "connected" | "retrying" | "needs_user" | "broken";
  sentence: string;
  owner: string;
  code: string;
  code_lasts_s: number;
  pushes: Push[];
  undelivered: number;
  problem: string | null;
}

export interface Channels {
  items: App[];
  qq: Record<"mode" | "base_url" | "api_key", string>;
  speech: Record<"base_url" | "model" | "api_key", string>;
}
