// Carries the panel's "More like this" over the socket, and brings back the answer.

import { answer, isFrom } from "../letters";
import type { Alike } from "../wire";
import { onMessage, send } from "./link";

// The daemon gives a site 25 s to list what is related.
const PATIENCE_MS = 40_000;

const waiting = new Map<string, (answer: Alike) => void>();

export function keepFindingAlike(): void {
  onMessage("Alike", (alike) => waiting.get(alike.request_id)?.(alike));
  answer("more-like-this", async ({ url, title }, sender) => {
    const request_id = crypto.randomUUID();
    if (!isFrom("panel.html", sender) || !send({ type: "MoreLikeThis", request_id, url, title })) return null;
    return new Promise<Alike | null>((settle) => {
      waiting.set(request_id, settle);
      setTimeout(settle, PATIENCE_MS, null);
    }).finally(() => waiting.delete(request_id));
  });
}
