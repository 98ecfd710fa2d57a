// What the panel and the shelf ask of the worker. For the worker's side, see worker/{alike,shelf}.ts.

import type { Alike } from "./wire";
import type { Language } from "./wording";

/** The fields of the daemon's cards that the shelf draws. */
export interface Pick {
  id: number;
  title: string;
  content_url: string;
  cover_url: string;
  platform_label: string;
  expression: string;
}

interface Letters {
  "more-like-this": { asks: { url: string; title: string }; gives: Alike };
  "shelf-wanted": { asks: object; gives: boolean };
  "shelf-picks": { asks: { others: boolean }; gives: { language: Language; picks: Pick[] } };
  /** As a data address. */
  "shelf-cover": { asks: { url: string }; gives: string };
  "shelf-opened": { asks: { id: number }; gives: unknown };
}

type Sender = chrome.runtime.MessageSender;

/** Null if the daemon could not be asked, or the sender may not ask. */
export function askWorker<Kind extends keyof Letters>(
  kind: Kind,
  asked: Letters[Kind]["asks"],
): Promise<Letters[Kind]["gives"] | null> {
  // It fails if the worker was stopped meanwhile, or the extension was reloaded.
  return chrome.runtime.sendMessage({ kind, ...asked }).catch(() => null);
}

export function answer<Kind extends keyof Letters>(
  kind: Kind,
  give: (asked: Letters[Kind]["asks"], sender: Sender) => Promise<Letters[Kind]["gives"] | null>,
): void {
  chrome.runtime.onMessage.addListener((letter, sender, done) => {
    if (letter.kind !== kind) return;
    give(letter, sender).then(done);
    return true;
  });
}

export const isFrom = (page: string, sender: Sender) => sender.url === chrome.runtime.getURL(page);
