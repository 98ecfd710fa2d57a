// What the kernel and the worker say to each other.

import type { WireEvent } from "../wire";

export type ToWorker =
  | { kind: "may-capture" }
  /** An open event will be sent again, under the same id, with more in it. */
  | { kind: "captured"; event: WireEvent; isOpen: boolean }
  | { kind: "user-name"; name: string };

/** What a page had not yet handed over when it was left. It waits in local storage, under a key that begins so. */
export const LEFT_BEHIND = "left behind ";
export type LeftBehind = { origin: string; events: WireEvent[] };

export type ToKernel = { kind: "capturing-changed" };

/** An open event that nothing has been added to for this long goes to the daemon as it is. */
export const OPEN_FOR_MS = 10 * 60_000;

/** The kinds of event that there are, and how many of each one page may make in a minute. */
export const PER_MINUTE = {
  snapshot: 60,
  view: 60,
  click: 30,
  search: 10,
  scroll: 4,
  hover: 6,
  pause: 6,
  seek: 6,
  like: 20,
  favorite: 20,
  coin: 10,
  share: 10,
  follow: 10,
  comment: 10,
  feedback: 20,
};

export type Kind = keyof typeof PER_MINUTE;
