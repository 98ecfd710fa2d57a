// What the console reads. These follow gateway/operations/console_shapes.py.

import type { Source } from "./shapes.js";

export interface Actor {
  name: string;
  parent: string;
  depth: number;
  label: string;
  condition: string;
  condition_label: string;
  is_trouble: boolean;
  is_off: boolean;
  queue_depth: number;
  queue_capacity: number;
  restarts: number;
  requested_restarts: number;
  last_error: string;
}

export interface Load {
  verdict: string;
  other_troubles: string[];
  is_fine: boolean;
  actors: Actor[];
  has_model: boolean;
  slots: { lane: string; label: string; seconds: number }[];
  lanes: { label: string; waiting: number; is_parked: boolean }[];
}

export type Steps = Record<string, number | null>;

export interface Funnel {
  days: number;
  total: Steps;
  sources: { label: string; steps: Steps }[];
}

export type SourceWithCounts = Source & { available: number; daily_requests: number };
