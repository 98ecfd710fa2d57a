// Runs among the page's own scripts, from before the first of them, to see the responses that a task wants.

import { hush } from "../tasks/hush";
import { openLine } from "../tasks/line";
import { watchTraffic } from "../traffic";
import type { Captured } from "../wire";

const line = openLine();
// The first response may beat the worker's answer, so until then all are held, here in the page.
const early: Captured[] = [];
let wanted: string[] | null | undefined;
let isSaving = false;
let unhush: (() => void) | undefined;

const isWanted = (url: string) => wanted === undefined || (wanted ?? []).some((part) => url.includes(part));

function pass(response: Captured): void {
  if (wanted === undefined) early.push(response);
  else if (isWanted(response.url)) line.say("response", response);
}

const watchAgain = watchTraffic(({ method, url }, readBody) => {
  if (isSaving && wanted && method !== "GET") {
    const body = readBody().catch(() => "");
    return async (reply) => line.say("write", { method, url, body: await body, ...reply });
  }
  return isWanted(url) ? ({ status, reply }) => status && pass({ url, status, body: reply }) : undefined;
});
for (const moment of ["DOMContentLoaded", "load"]) addEventListener(moment, () => wanted?.length && watchAgain());

line.hear("saving", () => {
  isSaving = true;
  watchAgain();
});

line.hear("wanted", (parts) => {
  wanted = parts;
  early.splice(0).forEach(pass);
  if (parts) unhush = hush();
  else unhush?.();
});
