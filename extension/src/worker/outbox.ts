// Events wait here until the daemon has acknowledged them. Each has an id, so sending one twice does no harm.

import { store } from "../store";
import type { WireEvent } from "../wire";
import { onConnected, onMessage, send } from "./link";

const CAPACITY = 5000;
const BATCH = 100;
const RESEND_AFTER_MS = 15_000;
// When it is full these go first, oldest first.
const FAINT = ["scroll", "hover", "pause", "seek", "snapshot"];

let sentAt = 0;

/** Resolves once they are safely stored. */
export async function post(events: WireEvent[]): Promise<void> {
  const writing = (await store()).transaction("outbox", "readwrite");
  for (const event of events) writing.store.put({ ...event, rank: FAINT.includes(event.type) ? 0 : 1 });
  const surplus = (await writing.store.count()) - CAPACITY;
  if (surplus > 0) {
    for (const id of await writing.store.index("expendable").getAllKeys(null, surplus)) writing.store.delete(id);
  }
  await writing.done;
  await flush();
}

export const waiting = async () => (await store()).count("outbox");

export function keepSending(): void {
  const sendNext = () => {
    sentAt = 0;
    return flush();
  };
  onConnected(sendNext);
  // One comes with every heartbeat, so a batch that was refused or lost is sent again.
  onMessage("Standing", flush);
  onMessage("Acknowledged", async ({ event_ids }) => {
    const writing = (await store()).transaction("outbox", "readwrite");
    for (const id of event_ids) writing.store.delete(id);
    await writing.done;
    await sendNext();
  });
}

async function flush(): Promise<void> {
  const oldest = await (await store()).getAllFromIndex("outbox", "age", null, BATCH);
  if (!oldest.length || Math.abs(Date.now() - sentAt) < RESEND_AFTER_MS) return;
  if (send({ type: "Events", events: oldest.map(({ rank: _, ...event }) => event) })) sentAt = Date.now();
}
