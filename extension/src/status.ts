// How the link to the daemon stands. The worker publishes it, and the extension's pages show it.

import type { Standing } from "./wire";

export type Link =
  | { state: "connected" }
  | { state: "offline" }
  /** The daemon's page shows the same code. */
  | { state: "unpaired"; code: string }
  /** The daemon is on another computer, and no device key was given, or the one that was no longer works. */
  | { state: "needs_key" | "revoked" }
  | { state: "refused"; detail: string };

export interface Status {
  link: Link;
  /** The last that the daemon said, since the browser started. */
  standing?: Standing;
}

export async function loadStatus(): Promise<Status> {
  const { link, standing } = await chrome.storage.session.get<Partial<Status>>(["link", "standing"]);
  return { link: link ?? { state: "offline" }, standing };
}

export const publishStatus = (changed: Partial<Status>) => chrome.storage.session.set(changed);

export function onStatusChanged(look: () => void): void {
  chrome.storage.session.onChanged.addListener((changes) => (changes.link || changes.standing) && look());
}

/** For a page: have the worker try now, unless it is connected. */
export const tryNow = () => chrome.runtime.sendMessage({ kind: "try-now" });

/** For a page: have the worker drop its connection and make another, as after the address changed. */
export const reconnect = () => chrome.runtime.sendMessage({ kind: "reconnect" });
