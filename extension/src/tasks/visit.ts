// One `BrowserTask`, step by step.

import type { BrowserTask, Visit } from "../wire";
import { bytesOf, fitting, PART_BYTES, RESULT_BYTES } from "./bounds";
import type { TaskPage } from "./page";
import { stateAsJson } from "./state";
import { Stopped } from "./tab";

const ARRIVES_WITHIN_MS = 15_000;
const SETTLED_MS = 1000;
// One response often leads to the next, so it waits longer while any kind is still to come.
const SETTLED_WITHOUT_ALL_MS = 4000;
const PRESSABLE_WITHIN_MS = 5000;
const NEXT_PAGE_WITHIN_MS = 3000;
const BARREN_SCROLLS = 2;
const SCROLL_GAP_MS = 2500;
const FETCH_GAP_MS = 1500;
// For the last scroll, and for reading the page.
const FINISHING_MS = 12_000;

/** `deadline` is on the clock of `performance.now`. A long list is cut short rather than miss it. */
export async function visit(page: TaskPage, task: BrowserTask, deadline: number): Promise<Visit> {
  await page.open(task.url);
  if (task.press) await press(page, task.press);
  await awaitContent(page, task);
  await scroll(page, task.scrolls, deadline - FINISHING_MS);
  await fetchEach(page, task);
  await page.rest(0);
  const state = task.state ? await readState(page, task.state) : "";
  const html = task.html ? ((await page.step("html", task.html)) ?? "") : "";
  const responses = fitting(page.responses, RESULT_BYTES - bytesOf([state, html]));
  return { ending: "done", url: page.url, responses, state, html };
}

async function press(page: TaskPage, selector: string): Promise<void> {
  // A button that the server drew does nothing until the page's scripts have run.
  await page.until(({ isLoaded }) => isLoaded && page.quietMs > SETTLED_MS, ARRIVES_WITHIN_MS);
  if (await page.until(() => has(page, selector), PRESSABLE_WITHIN_MS)) await page.step("press", selector);
}

/** What never comes is no failure here. Only the source knows whether the page needed it. */
async function awaitContent(page: TaskPage, { capture, html, state }: BrowserTask): Promise<void> {
  if (capture.length) {
    if (!(await page.until(() => page.responses.length > 0 || page.isFull, ARRIVES_WITHIN_MS))) return;
    const hasAll = () => capture.every((part) => page.responses.some(({ url }) => url.includes(part)));
    await page.until(() => page.quietMs > (hasAll() ? SETTLED_MS : SETTLED_WITHOUT_ALL_MS), ARRIVES_WITHIN_MS);
  } else if (html) {
    await page.until(() => has(page, html), ARRIVES_WITHIN_MS);
    await page.rest(SETTLED_MS);
  } else if (state) {
    await page.until(async () => (await readState(page, state)) !== "", ARRIVES_WITHIN_MS);
  }
}

async function scroll(page: TaskPage, times: number, lastAt: number): Promise<void> {
  for (let done = 0, barren = 0; done < times && barren < BARREN_SCROLLS; done++) {
    if (done) await page.until(() => page.quietMs > SCROLL_GAP_MS, SCROLL_GAP_MS);
    if (page.isFull || performance.now() > lastAt) return;
    const before = page.responses.length;
    await page.step("scroll");
    barren = (await page.until(() => page.responses.length > before, NEXT_PAGE_WITHIN_MS)) ? 0 : barren + 1;
  }
}

async function fetchEach(page: TaskPage, task: BrowserTask): Promise<void> {
  const { origin } = new URL(task.url);
  for (const [done, path] of task.fetch.entries()) {
    if (done) await page.rest(FETCH_GAP_MS);
    // A guest may be passing through the site's login host, which hands out a cookie.
    await page.until(({ url }) => new URL(url).origin === origin && page.quietMs > SETTLED_MS, ARRIVES_WITHIN_MS);
    const response = await page.step("fetch", new URL(path, origin).href);
    if (response) page.keep(response);
    if (!response || page.isFull) throw new Stopped("failed");
    // The source reads the reason from this one, and asking on would only make it worse.
    if (response.status === 429) return;
  }
}

const has = async (page: TaskPage, selector: string) => (await page.step("has", selector)) === true;

async function readState({ tabId }: TaskPage, name: string): Promise<string> {
  const reading = { target: { tabId }, world: "MAIN", injectImmediately: true } as const;
  // It fails if the page is moving on to another, which then has no state to give.
  const [frame] = await chrome.scripting.executeScript({ ...reading, func: stateAsJson, args: [name] }).catch(() => []);
  return typeof frame?.result === "string" && bytesOf(frame.result) <= PART_BYTES ? frame.result : "";
}
