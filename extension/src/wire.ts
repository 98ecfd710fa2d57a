// Written by `python -m gateway.api.extension.typescript`. Change the Python types, not this.

export interface Here {
  type: "Here";
  sources: string[];
  idle: boolean;
}

export interface WireEvent {
  type: string;
  event_id: string;
  timestamp: number;
  source_platform?: string;
  url?: string;
  title?: string;
  context?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
  watch_seconds?: number | null;
  video_duration_seconds?: number | null;
}

export interface Events {
  type: "Events";
  events: WireEvent[];
}

export interface Captured {
  url: string;
  status: number;
  body: string;
}

export interface Visit {
  ending?: "done" | "challenge" | "logged_out" | "left_site" | "failed";
  url?: string;
  responses?: Captured[];
  state?: string;
  html?: string;
  performed?: ("snapshot" | "scroll" | "click" | "view")[];
  saving?: "saved" | "already_saved" | "unsupported" | "login_required" | "not_pressed" | "unknown";
}

export interface Finished {
  type: "Finished";
  token: string;
  visit: Visit;
}

export interface Abandoned {
  type: "Abandoned";
  token: string;
}

export interface MoreLikeThis {
  type: "MoreLikeThis";
  request_id: string;
  url: string;
  title: string;
}

export type FromExtension = Here | Events | Finished | Abandoned | MoreLikeThis;

export interface Standing {
  type: "Standing";
  language: "zh" | "en";
  learning: boolean;
  sources_on: string[];
  new_finds: number;
}

export interface Acknowledged {
  type: "Acknowledged";
  event_ids: string[];
}

export interface CaptureTest {
  id: string;
  actions: ("snapshot" | "scroll" | "click" | "view")[];
}

export interface Save {
  id: string;
  content_id: string;
  to: "favorite" | "watch_later";
}

export interface BrowserTask {
  kind: string;
  url: string;
  capture: string[];
  press: string;
  scrolls: number;
  fetch: string[];
  state: string;
  html: string;
  test: CaptureTest | null;
  save: Save | null;
  look: Save | null;
}

export interface Task {
  type: "Task";
  token: string;
  source: string;
  lease_seconds: number;
  task: BrowserTask;
}

export interface Alike {
  type: "Alike";
  request_id: string;
  count: number;
  detail: string;
}

export interface Problem {
  type: "Problem";
  detail: string;
}

export type ToExtension = Standing | Acknowledged | Task | Alike | Problem;
