// Runs on a site's pages while a task is open there. In any tab but the task's, it asks once and does nothing.

import sites from "all-sites";
import { covers } from "../site";
import { openLine } from "../tasks/line";
import { type Steps, stepsOn } from "../tasks/steps";
import type { Captured } from "../wire";

const line = openLine();

function serve(wanted: string[] | null): void {
  const site = sites.find((one) => covers(one, location.href));
  const unsent: Captured[] = [];
  line.hear("response", (response) => unsent.push(response));
  line.say("wanted", wanted ?? null);
  if (!site || !wanted) return;

  // Muting is not enough: a site counts what plays as watched.
  const pause = ({ target }: Event) => target instanceof HTMLMediaElement && target.pause();
  addEventListener("play", pause, true);
  for (const media of document.querySelectorAll<HTMLMediaElement>("video, audio")) media.pause();

  const steps = stepsOn(site, line, unsent, () => {
    removeEventListener("play", pause, true);
    line.say("wanted", null);
  });
  chrome.runtime.onMessage.addListener((letter, _sender, answer) => {
    if (letter.kind !== "task-step") return;
    const take = async () => steps[letter.step as keyof Steps](letter.argument);
    take().then(answer, () => answer(null));
    return true;
  });
}

chrome.runtime.sendMessage({ kind: "task-page" }).then(serve, () => serve(null));
