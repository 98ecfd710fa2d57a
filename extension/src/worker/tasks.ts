// Runs the daemon's tasks, one tab at a time.

import { activeSites, onChoicesChanged } from "../choices";
import { covers } from "../site";
import { testCapture } from "../tasks/capture-test";
import { keepHandingOver } from "../tasks/hand-over";
import type { Outcome } from "../tasks/ledger";
import { TaskPage } from "../tasks/page";
import { hold, keepReporting, report } from "../tasks/reports";
import { look, save, savingCutShort } from "../tasks/save";
import { clearLeftovers, inTaskTab, Stopped, usableWindow } from "../tasks/tab";
import { visit } from "../tasks/visit";
import type { BrowserTask, Task, Visit } from "../wire";
import { onMessage, send, setIdle } from "./link";

// The rest is for closing the tab and sending the result.
const SHARE_OF_LEASE = 0.75;

interface Running {
  leased: Task;
  stopping: AbortController;
  page?: TaskPage;
}

let running: Running | undefined;
let isReady = false;
let sourcesOn: string[] = [];

export function keepRunningTasks(): void {
  keepHandingOver();
  onMessage("Task", take);
  onMessage("Standing", ({ sources_on }) => {
    // What the user asks for runs while its source is off, so only the switching off stops a task.
    const source = running?.leased.source ?? "";
    if (sourcesOn.includes(source) && !sources_on.includes(source)) running?.stopping.abort(new Stopped("abandoned"));
    sourcesOn = sources_on;
  });
  onChoicesChanged(async () => {
    const { leased, stopping } = running ?? {};
    if (leased && !(await activeSite(leased.source))) stopping?.abort(new Stopped("abandoned"));
  });
  // All that a page's script may ask. No result ever comes in a letter: the worker fetches it from the tab.
  chrome.runtime.onMessage.addListener((letter, sender, answer) => {
    if (letter.kind !== "task-page") return;
    const isOurs = running?.page && sender.tab?.id === running.page.tabId && sender.frameId === 0;
    answer(isOurs ? running?.leased.task.capture : null);
  });
  chrome.windows.onCreated.addListener(offer);
  chrome.windows.onRemoved.addListener(offer);
  recover();
}

async function recover(): Promise<void> {
  const [reported, interrupted] = await Promise.all([keepReporting(), clearLeftovers()]);
  if (interrupted && interrupted !== reported) await report({ type: "Abandoned", token: interrupted });
  isReady = true;
  await offer();
}

async function offer(): Promise<void> {
  const hasWindow = (await usableWindow()) !== undefined;
  setIdle(isReady && hasWindow && !running);
}

async function take(leased: Task): Promise<void> {
  if (running || !isReady) return void send({ type: "Abandoned", token: leased.token });
  const run = { leased, stopping: new AbortController() };
  running = run;
  setIdle(false);
  const allowedMs = leased.lease_seconds * 1000 * SHARE_OF_LEASE;
  const timeout = setTimeout(() => run.stopping.abort(new Stopped("failed")), allowedMs);
  try {
    await report(await carryOut(run, performance.now() + allowedMs).catch((error) => cutShort(run, error)));
  } finally {
    clearTimeout(timeout);
    running = undefined;
    await offer();
  }
}

async function carryOut(run: Running, deadline: number): Promise<Outcome> {
  const { source, token, task } = run.leased;
  const site = await activeSite(source);
  if (!site) throw new Stopped("abandoned");
  if (!covers(site, task.url) || !staysOnOrigin(task)) throw new Stopped("failed");
  return inTaskTab(site, run.leased, run.stopping, async (tabId) => {
    run.page = new TaskPage(tabId, site, run.stopping.signal);
    const outcome = await Promise.race([work(run.page, task, deadline), whenAborted(run.stopping.signal)]).then(
      (seen): Outcome => ({ type: "Finished", token, visit: seen }),
      (error) => cutShort(run, error),
    );
    // Before the tab goes, so that a worker that is stopped at any moment leaves one or the other.
    await hold(outcome);
    return outcome;
  });
}

function work(page: TaskPage, task: BrowserTask, deadline: number): Promise<Visit> {
  if (task.test) return testCapture(page, task.url, task.test.actions);
  if (task.look) return look(page, task.url, task.look);
  return task.save ? save(page, task.url, task.save) : visit(page, task, deadline);
}

function cutShort({ leased: { token, task }, page }: Running, error: unknown): Outcome {
  // The browser's own errors have no types, and the daemon must hear of them too.
  if (!(error instanceof Stopped)) console.warn(error);
  const ending = error instanceof Stopped ? error.ending : "failed";
  if (ending === "abandoned") return { type: "Abandoned", token };
  const saving = task.save ? savingCutShort(page, ending) : undefined;
  return { type: "Finished", token, visit: { ending, url: page?.url ?? "", saving } };
}

const activeSite = async (name: string) => (await activeSites()).find((site) => site.name === name);

function staysOnOrigin({ url, fetch }: BrowserTask): boolean {
  const { origin } = new URL(url);
  return fetch.every((path) => URL.canParse(path, origin) && new URL(path, origin).origin === origin);
}

function whenAborted(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}
