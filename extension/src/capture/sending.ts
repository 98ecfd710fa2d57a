// From the page to the worker, at a bounded rate.

import type { WireEvent } from "../wire";
import { type Kind, LEFT_BEHIND, type LeftBehind, PER_MINUTE, type ToWorker } from "./letters";

const PAUSES_MS = [0, 200, 1000, 3000];

export type Facts = Omit<WireEvent, "type" | "event_id" | "timestamp" | "source_platform">;

const madeAt = new Map<Kind, number[]>();
const unanswered = new Set<WireEvent>();

/** False if the worker says no or is gone for good, as it is for tabs that outlive an update of the extension. */
export async function ask(letter: ToWorker): Promise<boolean> {
  if (letter.kind !== "captured" || letter.isOpen) return deliver(letter);
  unanswered.add(letter.event);
  return deliver(letter).finally(() => unanswered.delete(letter.event));
}

async function deliver(letter: ToWorker): Promise<boolean> {
  for (const pauseMs of PAUSES_MS) {
    if (!chrome.runtime?.id) break;
    // The browser may stop the worker with a letter in its hands.
    const answer = await chrome.runtime.sendMessage(letter).catch(() => undefined);
    if (typeof answer === "boolean") return answer;
    await new Promise((wake) => setTimeout(wake, pauseMs));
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

/** A letter to a sleeping worker can die with its page, and storage needs no worker. A repeat counts once. */
export function leaveUnanswered(): void {
  if (!unanswered.size || !chrome.runtime?.id) return;
  const left: LeftBehind = { origin: location.origin, events: [...unanswered] };
  chrome.storage.local.set({ [`${LEFT_BEHIND}${crypto.randomUUID()}`]: left });
}
