// The fields that the feed and the history page read from the shapes in gateway/operations/.

import type { Rec } from "./shapes.js";

export interface Availability {
  total_available: number;
  by_platform: Record<string, number>;
}

export interface Matches {
  fresh: Rec[];
  shown: Rec[];
  has_more: boolean;
}

export interface Removal {
  context: string;
  restored: boolean;
}

export interface HistoryItem {
  item_key: string;
  platform_label: string;
  content_url: string;
  title: string;
  author_name: string;
  cover_url: string;
  recommendation_id: number | null;
  occurred_at: string;
  contexts: Removal[];
}

export interface History {
  items: HistoryItem[];
  total: number;
  next_cursor: string | null;
}
