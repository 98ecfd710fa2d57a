// Saves each change as it is made, one at a time, and says in its row how that went.

import { sentence } from "./api.js";
import { fill, part } from "./dom.js";
import { tell } from "./fields.js";

const SAVED_SHOWN_MS = 4000;
const words = part("#general").dataset;
/** The newest change of each row that is not answered yet. @type {Map<HTMLElement, object>} */
const unanswered = new Map();
/** @type {Map<HTMLElement, number>} */
const fading = new Map();
/** @type {Promise<unknown>} */
let line = Promise.resolve();

/** Reading waits in the same line as saving, so that an old answer never covers a newer one. @param {() => Promise<unknown>} step */
export function inTurn(step) {
  line = line.then(step, step);
}

/** @param {HTMLElement} row */
export const isSaving = (row) => unanswered.has(row);

/**
 * @param {HTMLElement} row
 * @param {() => Promise<unknown>} saving
 * @param {(wasSaved: boolean) => void} draw Shows what is in force, which takes back a change that failed.
 */
export function save(row, saving, draw) {
  const verdict = part(".verdict", row);
  unanswered.set(row, saving);
  inTurn(async () => {
    const why = await saving().then(() => null, sentence);
    if (unanswered.get(row) !== saving) return;
    unanswered.delete(row);
    clearTimeout(fading.get(row));
    if (why) tell(verdict, "notice", fill(words.failed, { why }));
    else {
      tell(verdict, "done", words.saved);
      fading.set(row, setTimeout(tell, SAVED_SHOWN_MS, verdict, "done", null));
    }
    draw(!why);
  });
}
