// The fields that the Today page reads from gateway/operations/delivery_shapes.py.

import type { Rec } from "./shapes.js";

export interface Delight extends Rec {
  delight_hook: string;
  delight_reason: string;
  delivered_at: string;
}

export interface Picks {
  day: string;
  items: Rec[];
  today: string;
  days: string[];
  picks_at: string;
  is_due: boolean;
}

export interface Collection {
  id: number;
  title: string;
  introduction: string;
  items: Rec[];
}
