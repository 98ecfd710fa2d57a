// Events wait here until the daemon has acknowledged them. Each has an id, so sending one twice does no harm.

import { store, type Waiting } from "../store";
import type { WireEvent } from "../wire";
import { onConnected, onMessage, send } from "./link";

const CAPACITY = 5000;
const BATCH = 100;
const RESEND_AFTER_MS = 15_000;
// When it is full these go first, oldest first.
const FAINT = ["scroll", "hover", "pause", "seek", "snapshot"];

let sentAt = 0;

/** Resolves once they are safely stored. Each takes the place of any that is held under its id. */
export const post = (events: WireEvent[]) => keep(events);

/** Stores an event that is still growing. It is sent once it is posted, its tab is released, or the time is up. */
export const hold = (event: WireEvent, tabId: number, ms: number) => keep([event], { tabId, until: Date.now() + ms });

export async function release(tabId: number): Promise<void> {
  const writing = (await store()).transaction("outbox", "readwrite");
  for (const { held, ...event } of await writing.store.getAll()) if (held?.tabId === tabId) writing.store.put(event);
  await writing.done;
  await flush();
}

async function keep(events: WireEvent[], held?: Waiting["held"]): Promise<void> {
  const writing = (await store()).transaction("outbox", "readwrite");
  for (const event of events) {
    // An earlier report that had to wait for the worker can come after the last one.
    const kept = held && (await writing.store.get(event.event_id));
    if (!kept || kept.held) writing.store.put({ ...event, held, rank: FAINT.includes(event.type) ? 0 : 1 });
  }
  const surplus = (await writing.store.count()) - CAPACITY;
  if (surplus > 0) {
    for (const id of await writing.store.index("expendable").getAllKeys(null, surplus)) writing.store.delete(id);
  }
  await writing.done;
  await flush();
}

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
  const oldest: WireEvent[] = [];
  for await (const { value } of (await store()).transaction("outbox").store.index("age")) {
    const { rank: _, held, ...event } = value;
    if ((held?.until ?? 0) <= Date.now() && oldest.push(event) === BATCH) break;
  }
  if (!oldest.length || Math.abs(Date.now() - sentAt) < RESEND_AFTER_MS) return;
  if (send({ type: "Events", events: oldest })) sentAt = Date.now();
}
