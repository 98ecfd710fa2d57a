// Things to talk about. Opening one while the settlement worker is busy waits, and tries again by itself.

import { call, pause, Refused, sentence } from "./api.js";
import { take } from "./chat-history.js";
import { toEnd } from "./chat-scroll.js";
import { fromTemplate, part } from "./dom.js";
import { redraw } from "./in-step.js";
import { rowsIn } from "./rows.js";
import { toast } from "./shell.js";

/** @typedef {import("./shapes.js").Confirmation} Confirmation */

// Longer than the worker gives a model to read a message.
const MOST_TRIES = 80;

const [waiting, giveUp] = [part("#agenda [role=status]"), part("#agenda .opening button")];
// Each opening, and each giving up, ends the one before.
let openings = 0;

/** @param {boolean} isWaiting */
function showWaiting(isWaiting) {
  if (giveUp.hidden === isWaiting) waiting.textContent = isWaiting ? (waiting.dataset.text ?? "") : "";
  giveUp.hidden = !isWaiting;
}

/** @param {string} ref */
export async function openTopic(ref) {
  const [mine, focused] = [++openings, document.activeElement];
  for (let tries = 1; mine === openings; tries++) {
    try {
      /** @type {import("./shapes.js").Turn} */
      const turn = await call(`/chat/pending-confirmations/${encodeURIComponent(ref)}/open`, { session: "web" });
      take(turn);
      // Someone who has gone on to something else while waiting is not interrupted.
      if (document.activeElement === focused) part(`[data-turn="${CSS.escape(turn.turn_id)}"]`).focus();
      toEnd();
      break;
    } catch (error) {
      if (!(error instanceof Refused && error.code === "dialogue_busy" && tries < MOST_TRIES)) {
        toast(sentence(error));
        break;
      }
      if (mine === openings) showWaiting(true);
      await pause(error.retryAfterS);
    }
  }
  if (mine === openings) showWaiting(false);
  await redraw();
}

/** @param {Confirmation} topic */
function makeTopic({ ref, kind, title }) {
  const element = fromTemplate("topic");
  part("small", element).textContent = part("small", element).dataset[kind] ?? "";
  part("span", element).textContent = title;
  part("button", element).addEventListener("click", () => openTopic(ref));
  return { element, show() {} };
}

const showTopics = rowsIn(part("#agenda ul"), ({ ref }) => ref, makeTopic);

/** @param {Confirmation[]} topics */
export function showAgenda(topics) {
  showTopics(topics);
  part("#agenda").hidden = !topics.length;
}

giveUp.addEventListener("click", () => {
  openings++;
  showWaiting(false);
  part("#agenda li button").focus();
});
