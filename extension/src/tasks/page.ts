// The worker's hold on the page in a task's tab. All waiting is done here, as a hidden page's timers are throttled.

import { covers, type Site } from "../site";
import type { Captured } from "../wire";
import { bytesOf, RESULT_BYTES } from "./bounds";
import type { Sight, Steps } from "./steps";
import { Stopped, sleep } from "./tab";

const LOOK_EVERY_MS = 250;
// A page may show its login form for a moment, until it finds that the user is logged in.
const WALL_STANDS_MS = 1500;
// Some sites pass the tab through another for a cookie, which sends it straight back.
const AWAY_MS = 5000;

export class TaskPage {
  readonly responses: Captured[] = [];
  url = "";
  /** No more responses fit in a result. */
  isFull = false;
  /** From here on, the site may have been asked to save something. */
  mayHaveWritten = false;
  private bytes = 0;
  private document = 0;
  private loadedAt = 0;
  private changedAt = 0;

  constructor(
    readonly tabId: number,
    private readonly site: Site,
    private readonly signal: AbortSignal,
  ) {}

  /** Since the last response, or since the page loaded. */
  get quietMs(): number {
    return performance.now() - this.changedAt;
  }

  async open(url: string): Promise<void> {
    // Chromium can drop a navigation that begins while the blank page is still loading.
    while ((await chrome.tabs.get(this.tabId)).status === "loading") await sleep(LOOK_EVERY_MS / 5);
    this.signal.throwIfAborted();
    await chrome.tabs.update(this.tabId, { url });
  }

  /** Resolves once the new page has been parsed. */
  async reload(): Promise<void> {
    const before = this.document;
    this.signal.throwIfAborted();
    await chrome.tabs.reload(this.tabId);
    await this.until((sight) => sight.document !== before);
  }

  /** Whether it came true in time. Either way the page is then the site's own, has loaded, and shows no wall. */
  async until(isSo: (sight: Sight) => boolean | Promise<boolean>, patienceMs = Infinity): Promise<boolean> {
    const start = performance.now();
    let [openAt, presentAt] = [start, start];
    for (; ; await sleep(LOOK_EVERY_MS)) {
      const sight = await this.look();
      const now = performance.now();
      const tab = sight ? undefined : await chrome.tabs.get(this.tabId);
      if (!tab || tab.status === "loading") presentAt = now;
      if (!sight?.wall) openAt = now;
      if (tab && now - presentAt > AWAY_MS)
        throw new Stopped(covers(this.site, tab.url ?? "") ? "failed" : "left_site");
      if (sight?.wall && now - openAt > WALL_STANDS_MS) throw new Stopped(sight.wall);
      if (!sight?.isParsed || sight.wall) continue;
      if (await isSo(sight)) return true;
      if (now - Math.max(start, this.loadedAt) > patienceMs) return false;
    }
  }

  /** Lets time pass, with an eye on the page. */
  async rest(ms: number): Promise<void> {
    const end = performance.now() + ms;
    await this.until(() => performance.now() >= end);
  }

  /** Nothing if the page is between two documents, or is not one of the site's. */
  async step<Name extends keyof Steps>(
    step: Name,
    argument?: Parameters<Steps[Name]>[0],
  ): Promise<Awaited<ReturnType<Steps[Name]>> | undefined> {
    this.signal.throwIfAborted();
    const letter = { kind: "task-step", step, argument };
    return (await chrome.tabs.sendMessage(this.tabId, letter, { frameId: 0 }).catch(() => null)) ?? undefined;
  }

  /** What follows a response that did not fit is dropped too, or a list with a gap could pass for complete. */
  keep(response: Captured): void {
    this.bytes += bytesOf(response);
    this.isFull = this.bytes > RESULT_BYTES;
    if (!this.isFull) this.responses.push(response);
    this.changedAt = performance.now();
  }

  private async look(): Promise<Sight | undefined> {
    const sight = await this.step("look");
    if (!sight || !covers(this.site, sight.url)) return undefined;
    this.url = sight.url;
    if (sight.document !== this.document || !sight.isParsed) this.loadedAt = this.changedAt = performance.now();
    this.document = sight.document;
    for (const response of sight.responses) {
      // A page that reloads gives the same again, and a list at its end may too.
      if (!this.responses.some(({ url, body }) => url === response.url && body === response.body)) this.keep(response);
    }
    return sight;
  }
}
