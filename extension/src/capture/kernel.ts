// Watches a page for as long as the worker allows it. It is the same on every site.

import type { Site } from "../site";
import { watchActs } from "./acts";
import { Input } from "./input";
import type { CapturedSite } from "./items";
import { Journey } from "./journey";
import type { ToKernel } from "./letters";
import { watchPlayback } from "./playback";
import { watchPointing } from "./pointing";
import { ask, leaveUnanswered } from "./sending";

export function runKernel(site: Site): void {
  let running: AbortController | undefined;
  let asked = 0;
  let isPageNew = document.readyState === "loading";

  function stop(): void {
    running?.abort();
    running = undefined;
  }

  async function followWorker(): Promise<void> {
    const turn = ++asked;
    const isAllowed = await ask({ kind: "may-capture" });
    if (turn !== asked) return;
    const isFromStart = isPageNew;
    isPageNew = false;
    if (!isAllowed) return stop();
    if (running) return;
    running = new AbortController();
    if (site.capture) watch({ ...site, capture: site.capture }, running.signal, stop, isFromStart);
    offerUserName(site);
  }

  chrome.runtime.onMessage.addListener((letter: ToKernel) => {
    if (letter.kind === "capturing-changed") followWorker();
  });
  addEventListener("pageshow", (event) => event.persisted && followWorker());
  followWorker();
}

function watch(site: CapturedSite, signal: AbortSignal, stop: () => void, isFromStart: boolean): void {
  const input = new Input(site.capture, signal);
  const journey = new Journey(site, input, signal, isFromStart);
  watchPointing(site, input, journey, signal);
  watchActs(site, input, journey, signal);
  if (site.capture.player) watchPlayback(site.capture.player, input, journey, signal);
  input.on(["pagehide"], () => {
    journey.leave();
    leaveUnanswered();
    stop();
  });
}

function offerUserName(site: Site): void {
  const offer = () => {
    const name = site.userName?.(document);
    if (name) ask({ kind: "user-name", name });
  };
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", offer, { once: true });
  else offer();
}
