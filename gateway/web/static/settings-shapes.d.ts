// What the General settings page reads.

import type { Config } from "./shapes.js";

export type Settings = Config & {
  language: string;
  learning: boolean;
  network: { route: string; proxy: string };
  embedding: { provider: string; folder: string; base_url: string };
  discovery: {
    inspiration: boolean;
    exa: { api_key: string };
    you: { api_key: string };
    searxng: { base_url: string };
  };
};

export interface Autostart {
  enabled: boolean;
  state: string;
  message: string;
}
