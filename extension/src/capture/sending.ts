// From the page to the worker, at a bounded rate.

import type { WireEvent } from "../wire";
import { type Kind, PER_MINUTE, type ToWorker } from "./letters";

const TRIES = 3;
const RETRY_MS = 1000;

export type Facts = Omit<WireEvent, "type" | "event_id" | "timestamp" | "source_platform">;

const madeAt = new Map<Kind, number[]>();

/** False if the worker says no or is gone for good, as it is for tabs that outlive an update of the extension. */
export async function ask(letter: ToWorker): Promise<boolean> {
  for (let tried = 0; tried < TRIES && chrome.runtime?.id; tried++) {
    // The browser may stop the worker with a letter in its hands.
    const answer = await chrome.runtime.sendMessage(letter).catch(() => undefined);
    if (typeof answer === "boolean") return answer;
    await new Promise((wake) => setTimeout(wake, RETRY_MS));
  }
  return false;
}

/** Nothing if this page has made too many of the kind. */
export function newEvent(type: Kind): WireEvent | undefined {
  const now = performance.now();
  const recent = (madeAt.get(type) ?? []).filter((at) => now - at < 60_000);
  if (recent.length >= PER_MINUTE[type]) return undefined;
  madeAt.set(type, [...recent, now]);
  return { type, event_id: crypto.randomUUID(), timestamp: Date.now() };
}

export function record(type: Kind, facts: Facts): void {
  const event = newEvent(type);
  if (event) ask({ kind: "captured", event: { ...event, ...facts }, isOpen: false });
}
