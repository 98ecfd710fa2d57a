// Runs among the page's own scripts, and tells the kernel of the adapter's writes. No other request is even read.

import type { Site } from "../site";
import { type Reply, watchTraffic } from "../traffic";
import { ANSWERED, type Answered, LEFT, writeAt } from "./exchange";

export function tap(site: Site): void {
  const tell = (name: string, told: object) => dispatchEvent(new CustomEvent(name, { detail: JSON.stringify(told) }));

  const watchAgain = watchTraffic((request, readBody) => {
    if (!writeAt(site, request.method, request.url)) return undefined;
    const id = crypto.randomUUID();
    const body = readBody().catch(() => "");
    tell(LEFT, { id });
    return async (reply: Reply) => tell(ANSWERED, { id, ...request, body: await body, ...reply } satisfies Answered);
  });
  // Some sites put a fetch of their own in its place. If that calls ours, the kernel counts the two as one.
  addEventListener("pointerdown", watchAgain, { capture: true, once: true });
}
