// The fields that the pages read from gateway/operations/shapes.py.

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
