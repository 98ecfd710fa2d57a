// The fields that the pages read from the shapes in gateway/operations/.

export interface Rec {
  id: number;
  item_key: string;
  source_platform: string;
  content_id: string;
  title: string;
  content_url: string;
  cover_url: string;
  body_text: string;
  up_name: string;
  platform_label: string;
  published_at: string;
  content_type: string;
  duration: number;
  view_count: number;
  like_count: number;
  comment_count: number;
  expression: string;
  why: string[];
  exploring: boolean;
  topic_label: string;
  remarks: string[];
  in_depth: boolean;
  feedback_type: string;
}

export interface SavedEntry {
  item_key: string;
  source_platform: string;
  platform_label: string;
  content_id: string;
  content_url: string;
  title: string;
  author_name: string;
  cover_url: string;
  note: string;
  added_at: string;
}

export interface Work {
  kind: string;
  message: string;
  fraction: number | null;
}

export interface Status {
  recommendation_count: number;
  unread_count: number;
  pool_available_count: number;
  last_refresh_at: string;
  sources_on: string[];
  work: Work[];
  problems: string[];
  model_problems: string[];
  embedding: string;
  issues: Issue[];
}

export interface Issue {
  file: string;
  line: number;
  message: string;
  written: string | null;
}

export type Instance = {
  provider: string;
  base_url: string;
  api_key: string;
  model: string;
};

export type Config = {
  llm: { chain: string[]; chains: Record<string, string[]>; instances: Record<string, Instance> };
  soul: { gate: string };
  data_dir: string;
  issues: Issue[];
};

export interface Spent {
  calls: number;
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  cost: number;
}

export interface Usage {
  today_tokens: number;
  daily_tokens: number;
  summary: string;
  total: Spent;
  items: { day: string; job_label: string; spent: Spent }[];
}

export interface Call {
  id: number;
  at: string;
  job_label: string;
  instance: string;
  model: string;
  outcome: string;
  outcome_label: string;
  seconds: number;
  spent: Spent;
}

export interface Trace {
  sections: { name: string; text: string }[];
  trimmed: { message: string }[];
  reply: string;
  problem: string | null;
}

export interface Interest {
  name: string;
  typed: boolean;
}

export interface Subscription {
  id: number;
  title: string;
  address: string;
  problem: string | null;
}

export type Account = {
  logged_in: boolean;
  name: string;
  has_qr_code: boolean;
  login_with: string | null;
  last_sync: { sentence: string } | null;
};

export type Source = {
  name: string;
  label: string;
  summary: string;
  enabled: boolean;
  requests_today: number;
  health: { state: string; label: string; sentence: string; is_fine: boolean };
  needs: "nothing" | "extension" | "address";
  program: string;
  use_program: boolean;
  subscriptions: Subscription[];
  account: Account | null;
};

export interface Rule {
  id: number;
  wording: string;
  hidden: { title: string; url: string }[];
}

export interface Tally {
  label: string;
  queries: number;
  admitted: number;
  served: number;
  hits: number;
  misses: number;
  hit_rate: number | null;
}

export interface PastQuery {
  at: string;
  label: string;
  source_label: string;
  strategy_label: string;
  origin_label: string;
  state: string;
  state_label: string;
}

export interface Review {
  sources: Tally[];
  strategies: Tally[];
  queries: { source_label: string; origin_label: string; tally: Tally }[];
  recent: PastQuery[];
  creators: { source_label: string; every_hours: number; checked_at: string; tally: Tally }[];
  inspiration_problems: string[];
}

export interface Upload {
  title: string;
  content_url: string;
  up_name: string;
  platform_label: string;
  published_at: string;
  is_read: boolean;
}

export interface Frame {
  by_rule?: boolean;
  type: string;
  work?: Work[];
  domain?: string;
  question?: string;
  reason?: string;
}

export interface Stage {
  n: number;
  label: string;
  status: string;
  detail: string | null;
  fraction: number | null;
}

export interface Said {
  text: string;
  events: number[];
  author: string;
  confidence: number;
  degree: number;
  claim: number | null;
}

export interface Topic {
  target: string;
  label: string;
  type: string;
  edited: boolean;
  statements: Said[];
  ref: string;
}

export interface Specific {
  name: string;
  weight: number;
  events: number[];
  user_added: boolean;
}

export interface Domain extends Omit<Specific, "name"> {
  domain: string;
  field: string;
  specifics: Specific[];
}

export interface Probe {
  domain: string;
  reason: string;
  events: number[];
}

export interface Insight {
  ref: string;
  claim: number;
  hypothesis: string;
  events: number[];
  validated: boolean;
}

export interface Note {
  claim: number | null;
  date: string;
  observation: string;
  trend: string;
  emotion_guess: string;
  events: number[];
}

export interface Update {
  id: number;
  summary: string;
  reasoning: string;
  created_at: string;
  events: number[];
  undone: boolean;
}

export interface Summary {
  initialized: boolean;
  learning: boolean;
  topics: Topic[];
  proposals: Topic[];
  likes: Domain[];
  dislikes: Domain[];
  speculative_interests: Probe[];
  speculative_avoidances: Probe[];
  active_insights: Insight[];
  recent_awareness: Note[];
  recent_cognition_updates: Update[];
  has_more_cognition_updates: boolean;
  next_cognition_cursor: string;
}

export interface Happening {
  id: number;
  at: string;
  did: string;
  subject: string;
  url: string;
}

export interface Series {
  field: string;
  label: string;
  shares: (number | null)[];
}

export interface Timeline {
  periods: string[];
  series: Series[];
}

export interface Forgotten {
  events: number;
  items: number;
  claims: number;
  cards: number;
  saved: number;
  archives: number;
  backups: number;
  examples: Happening[];
  kept: string[];
}

export interface Deed {
  index: number;
  summary: string;
  outcome: "done" | "offered" | "undone" | "sending" | "failed" | "unknown";
  can_undo: boolean;
  sending: { note: string } | null;
}

export interface Enclosure {
  label: string;
  author: string;
  text: string;
}

export interface Reply {
  type: "message";
  text: string;
  activity: string;
  needs_model: boolean;
  enclosures: Enclosure[];
  items: Rec[];
  deeds: Deed[];
}

export interface Asking {
  type: "card" | "question";
  title: string;
  evidence_refs: string[];
  state: string;
  answers?: { answer: string; label: string }[];
  answer?: string;
}

export interface Turn {
  turn_id: string;
  number: number;
  session: string;
  subject_title: string;
  message: string;
  reply: string;
  status: "pending" | "completed" | "failed";
  error: string;
  payload: Reply | Asking;
  created_at: string;
  version: number;
}

export interface Turns {
  items: Turn[];
  has_more: boolean;
  has_model: boolean;
  anchor_turn_id: string;
}

export interface Confirmation {
  ref: string;
  kind: "hypothesis" | "confusion";
  title: string;
}
