// The last task's outcome is kept until the daemon must have had it. Hearing it twice does no harm.

import { onConnected, onMessage, send } from "../worker/link";
import { forget, type Outcome, recall, remember } from "./ledger";

// The daemon reads frames in order, so an answer to a heartbeat this much later shows that it has read the report.
const HEARD_AFTER_MS = 15_000;

let last: Outcome | undefined;
let sentAt = Infinity;

export async function report(outcome: Outcome): Promise<void> {
  last = outcome;
  sendLast();
  await remember("report", outcome);
}

/** For a worker that may be stopped before it can report. It takes the place of the one before. */
export async function hold(outcome: Outcome): Promise<void> {
  last = undefined;
  await remember("report", outcome);
}

/** Resolves with the token of the report that an earlier worker left, once that is on its way. */
export async function keepReporting(): Promise<string | undefined> {
  onConnected(sendLast);
  onMessage("Standing", () => {
    if (!last || performance.now() - sentAt < HEARD_AFTER_MS) return;
    last = undefined;
    forget("report");
  });
  last = await recall("report");
  sendLast();
  return last?.token;
}

function sendLast(): void {
  sentAt = last && send(last) ? performance.now() : Infinity;
}
