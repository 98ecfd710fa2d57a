// The fields that the pages read from the shapes in gateway/operations/.

export interface Rec {
  id: number;
  title: string;
  content_url: string;
  cover_url: string;
  body_text: string;
  up_name: string;
  platform_label: string;
  published_at: string;
  duration: number;
  expression: string;
  why: string[];
  exploring: boolean;
  topic_label: string;
  feedback_type: string;
}

export interface Work {
  kind: string;
  message: string;
  fraction: number | null;
}

export interface Status {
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

export type Source = {
  name: string;
  label: string;
  summary: string;
  enabled: boolean;
  requests_today: number;
  problem: string | null;
  subscribes_to: string;
  subscriptions: Subscription[];
  account: { logged_in: boolean; name: string } | null;
};

export interface Rule {
  id: number;
  wording: string;
  hidden: { title: string; url: string }[];
}
