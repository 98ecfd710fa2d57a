// All that the worker can have done in a task's page. It runs apart from the page's own scripts.

import type { Site } from "../site";
import type { Captured } from "../wire";
import { fitting, PART_BYTES } from "./bounds";
import { testSteps } from "./capture-test-steps";
import type { Line } from "./line";
import { saveSteps } from "./save-steps";
import { scrollToEnds } from "./scrolling";

export interface Sight {
  url: string;
  /** It changes when the tab loads another. */
  document: number;
  isParsed: boolean;
  isLoaded: boolean;
  wall: "challenge" | "logged_out" | null;
  /** Those since the last look. */
  responses: Captured[];
}

export type Steps = ReturnType<typeof stepsOn>;

/** `unsent` fills with the responses that the task wants. `release` gives the page back to the user. */
export function stepsOn(site: Site, line: Line, unsent: Captured[], release: () => void) {
  return {
    look(): Sight {
      const isParsed = document.readyState !== "loading";
      return {
        url: location.href,
        document: performance.timeOrigin,
        isParsed,
        isLoaded: document.readyState === "complete",
        wall: (isParsed && site.wall?.(document)) || null,
        responses: unsent.splice(0),
      };
    },

    has: (selector: string) => document.querySelector(selector) !== null,

    press: (selector: string) => document.querySelector<HTMLElement>(selector)?.click(),

    scroll: scrollToEnds,

    /** It fails rather than go to another origin, by a redirect or otherwise. */
    async fetch(url: string): Promise<Captured> {
      const response = await fetch(url, { mode: "same-origin" });
      return { url: response.url, status: response.status, body: await response.text() };
    },

    html(selector: string): string {
      const matched = [...document.querySelectorAll(selector)].map((one) => one.outerHTML);
      return fitting(matched, PART_BYTES).join("");
    },

    ...testSteps(site),
    ...saveSteps(site, line),
    release,
  };
}
