// The life of a task's tab: opened muted in the background, and always put away.

import type { Site } from "../site";
import type { Task, Visit } from "../wire";
import { noteTaskTab, retireTaskTab, taskTab } from "../worker/task-tab";
import { forget, recall, remember, type Trace } from "./ledger";

const SCRIPTS = [
  { id: "task", js: ["task.js"], world: "ISOLATED" },
  { id: "task-main", js: ["task-main.js"], world: "MAIN" },
] as const;
// The browser restores its tabs some time after it starts the worker.
const RESTORED_WITHIN_MS = 120_000;
// A tab cannot be closed while the user is dragging any tab.
const CLOSING_TRIES = 20;
const SAME_MOMENT_MS = 100;

/** Ends a task early. One that is "abandoned" is leased again. */
export class Stopped extends Error {
  constructor(readonly ending: Exclude<Visit["ending"], "done" | undefined> | "abandoned") {
    super(ending);
  }
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** An ordinary window. None is ever opened for a task, since that would take the focus. */
export async function usableWindow(): Promise<number | undefined> {
  const windows = (await chrome.windows.getAll({ windowTypes: ["normal"] })).filter((one) => !one.incognito);
  return (windows.find((one) => one.focused) ?? windows[0])?.id;
}

/** Gives `work` a blank, muted tab, and aborts `stopping` if the user closes that or switches to it. */
export async function inTaskTab<Result>(
  site: Site,
  { token, task }: Task,
  stopping: AbortController,
  work: (tabId: number) => Promise<Result>,
): Promise<Result> {
  const windowId = await usableWindow();
  if (windowId === undefined) throw new Stopped("abandoned");
  const test = task.test?.id;
  const { id: tabId = chrome.tabs.TAB_ID_NONE } = await chrome.tabs.create({
    windowId,
    active: false,
    url: "about:blank",
  });
  const watch = watchTab(tabId, token, stopping, test !== undefined);
  try {
    await noteTaskTab({ token, tabId, test });
    await chrome.tabs.update(tabId, { muted: true });
    // Scripts cannot be registered for one tab. In any other they are told at once to stand down.
    const where = { matches: site.matches, runAt: "document_start", persistAcrossSessions: false } as const;
    await chrome.scripting.registerContentScripts(SCRIPTS.map((one) => ({ ...one, ...where, js: [...one.js] })));
    return await work(tabId);
  } finally {
    stopping.abort(new Stopped("failed"));
    await putAway(tabId, test !== undefined || watch.wasThrust());
    await unregisterScripts();
    // If the browser is quitting, it may bring the tab back.
    if (!watch.end().wentWithWindow) await forget("trace");
  }
}

/** Puts away what an earlier worker left, and gives the token of the task that it was running. */
export async function clearLeftovers(): Promise<string | undefined> {
  const [noted, trace] = await Promise.all([taskTab(), recall("trace")]);
  if (noted) await putAway(noted.tabId, noted.test !== undefined);
  // A reload of the extension empties the session's storage, but the browser remembers who muted a tab.
  for (const { id, mutedInfo } of await chrome.tabs.query({ muted: true })) {
    if (id !== undefined && mutedInfo?.extensionId === chrome.runtime.id) await putAway(id);
  }
  if (trace && !noted) await closeWhenRestored(trace);
  await unregisterScripts();
  await forget("trace");
  return noted?.token ?? trace?.token;
}

function watchTab(tabId: number, token: string, stopping: AbortController, isTest: boolean) {
  let [wentWithWindow, wasThrust, neighbourClosedAt] = [false, false, -Infinity];
  const onRemoved = (removed: number, { isWindowClosing }: chrome.tabs.OnRemovedInfo) => {
    neighbourClosedAt = performance.now();
    if (removed !== tabId) return;
    wentWithWindow = isWindowClosing;
    // A tab that the user closed must not come straight back.
    stopping.abort(new Stopped(isWindowClosing ? "abandoned" : "failed"));
  };
  const onActivated = async (shown: chrome.tabs.OnActivatedInfo) => {
    if (shown.tabId !== tabId || isTest) return;
    // The browser also shows it, unasked, when the tab beside it is closed. That news may come second.
    await sleep(SAME_MOMENT_MS);
    wasThrust = performance.now() - neighbourClosedAt < 3 * SAME_MOMENT_MS;
    stopping.abort(new Stopped(wasThrust ? "abandoned" : "failed"));
  };
  const onUpdated = (updated: number, _change: unknown, { url, index }: chrome.tabs.Tab) => {
    if (updated === tabId && url && !stopping.signal.aborted) remember("trace", { token, url, index });
  };
  chrome.tabs.onRemoved.addListener(onRemoved);
  chrome.tabs.onActivated.addListener(onActivated);
  chrome.tabs.onUpdated.addListener(onUpdated);
  return {
    wasThrust: () => wasThrust,
    end() {
      chrome.tabs.onRemoved.removeListener(onRemoved);
      chrome.tabs.onActivated.removeListener(onActivated);
      chrome.tabs.onUpdated.removeListener(onUpdated);
      return { wentWithWindow };
    },
  };
}

/** Closes it, unless the user chose to look at it. Then it gets its sound and its dialogs back. */
async function putAway(tabId: number, isUnchosen = false): Promise<void> {
  const tab = await find(tabId);
  const isTheirs = tab?.active && !isUnchosen;
  await retireTaskTab({ tabId, url: isTheirs ? (tab.url ?? "") : undefined });
  if (!isTheirs) return close(tabId);
  // Its page may be one that has none of our scripts, or one that never answers.
  chrome.tabs.sendMessage(tabId, { kind: "task-step", step: "release" }).catch(() => {});
  await chrome.tabs.update(tabId, { muted: false }).catch(() => {});
}

async function close(tabId: number): Promise<void> {
  for (let tries = 0; tries < CLOSING_TRIES && (await find(tabId)); tries++) {
    await chrome.tabs.remove(tabId).catch(() => sleep(500));
  }
}

/** Only a background tab with the same address in the same place, so never the user's own copy of the page. */
async function closeWhenRestored({ url, index }: Trace): Promise<void> {
  const isIt = (tab: chrome.tabs.Tab) => (tab.url || tab.pendingUrl) === url && tab.index === index && !tab.active;
  const stopLooking = () => chrome.tabs.onCreated.removeListener(look);
  async function look() {
    const running = (await taskTab())?.tabId;
    const id = (await chrome.tabs.query({ pinned: false })).find((tab) => isIt(tab) && tab.id !== running)?.id;
    if (id === undefined) return;
    stopLooking();
    await close(id);
  }
  chrome.tabs.onCreated.addListener(look);
  setTimeout(stopLooking, RESTORED_WITHIN_MS);
  await look();
}

async function unregisterScripts(): Promise<void> {
  const registered = await chrome.scripting.getRegisteredContentScripts({ ids: SCRIPTS.map(({ id }) => id) });
  // With no ids, it would remove everyone's.
  if (registered.length) await chrome.scripting.unregisterContentScripts({ ids: registered.map(({ id }) => id) });
}

const find = (tabId: number) => chrome.tabs.get(tabId).catch(() => undefined);
