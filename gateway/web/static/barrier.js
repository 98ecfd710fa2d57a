// The undo barrier: an answer shows at once, and nothing is written until it has stood for ten seconds.

import { call, newId, sentence } from "./api.js";
import { toast } from "./shell.js";

/** @typedef {"held" | "undone" | "sending" | "sent" | "failed"} Stage */
/** @typedef {{path: string, body: object, tell: (stage: Stage) => void}} Answer */

const HOLD_MS = 10_000;
/** By what each is about, oldest first. @type {Map<string, Answer & {timer: number}>} */
const held = new Map();
/** @type {Set<Promise<void>>} */
const underWay = new Set();

/** It replaces an answer that is still held about the same thing. @param {string} about @param {Answer} answer */
export function hold(about, answer) {
  undo(about);
  held.set(about, { ...answer, timer: setTimeout(release, HOLD_MS, about) });
  answer.tell("held");
}

/** @param {string} about The latest answer, if none is named. */
export function undo(about = [...held.keys()].at(-1) ?? "") {
  take(about)?.tell("undone");
}

/** Cards that are asked for once this is done reflect every answer. */
export function sendHeld() {
  for (const about of held.keys()) release(about);
  return Promise.all(underWay);
}

/** It leaves at once, behind nothing, and outlives the page. @param {Answer} answer */
export function send({ path, body, tell }) {
  const request = { ...body, request_id: newId() };
  const attempt = () => call(path, request, { keepalive: true });
  tell("sending");
  const sending = attempt()
    // Only the reply may have been lost. With the same id, it counts once.
    .catch(attempt)
    .then(() => tell("sent"))
    .catch((error) => {
      tell("failed");
      toast(sentence(error));
    })
    .finally(() => underWay.delete(sending));
  underWay.add(sending);
}

/** @param {string} about */
function take(about) {
  const answer = held.get(about);
  clearTimeout(answer?.timer);
  held.delete(about);
  return answer;
}

/** @param {string} about */
function release(about) {
  const answer = take(about);
  if (answer) send(answer);
}

addEventListener("pagehide", sendHeld);
// A phone may end a hidden page without another word.
document.addEventListener("visibilitychange", () => document.hidden && sendHeld());
