// Acts on a page in sight, and leaves the events to the kernel. Only the daemon can say whether they arrived.

import type { CaptureTest, Visit } from "../wire";
import type { TaskPage } from "./page";

const READY_WITHIN_MS = 15_000;
const POSSIBLE_WITHIN_MS = 3000;
// The kernel waits for a scroll to settle.
const NOTICED_WITHIN_MS = 2000;
// A view is sent when its tab closes, so there is nothing more to do for it.
const STEPS = { scroll: "turnWheel", click: "clickItem", view: "showsItem" } as const;

export async function testCapture(page: TaskPage, url: string, actions: CaptureTest["actions"]): Promise<Visit> {
  await page.open(url);
  await bringForward(page.tabId);
  await page.until(async () => (await page.step("isWatched")) === true, READY_WITHIN_MS);
  await page.until(({ isLoaded }) => isLoaded, READY_WITHIN_MS);
  const performed: CaptureTest["actions"] = [];
  for (const action of actions) {
    const perform = async () => action === "snapshot" || (await page.step(STEPS[action])) === true;
    if (await page.until(perform, POSSIBLE_WITHIN_MS)) performed.push(action);
  }
  await page.rest(NOTICED_WITHIN_MS);
  return { ending: "done", url: page.url, performed };
}

async function bringForward(tabId: number): Promise<void> {
  const { windowId } = await chrome.tabs.get(tabId);
  const [front] = await chrome.tabs.query({ windowId, active: true });
  // The browser goes back to a tab's opener when it closes.
  await chrome.tabs.update(tabId, { active: true, openerTabId: front?.id === tabId ? undefined : front?.id });
  await chrome.windows.update(windowId, { focused: true });
}
