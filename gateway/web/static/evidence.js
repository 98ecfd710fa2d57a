// The events behind something that the profile says. Each links out, and can be forgotten.

import { call, sentence } from "./api.js";
import { part, showText } from "./dom.js";
import { offerToForget } from "./forget.js";
import { drawHappening } from "./happening.js";
import { rowsIn } from "./rows.js";
import { onPress } from "./shell.js";

const MOST_EVENTS = 100;

/** @param {import("./shapes.js").Happening} happening */
function makeRow(happening) {
  const element = drawHappening(happening);
  onPress(part("button", element), () => offerToForget({ events: [happening.id] }));
  return { element, show() {} };
}

/**
 * Returns the function that lists these events there.
 * @param {HTMLElement} within
 * @returns {(events: number[]) => Promise<void>}
 */
export function evidenceIn(within) {
  const [list, status] = [part(".happenings", within), part(".evidence-status", within)];
  const showRows = rowsIn(list, ({ id }) => id, makeRow);
  /** @type {string | null} */
  let wanted = null;
  return async (events) => {
    const named = events.slice(0, MOST_EVENTS).join();
    if (named === wanted) return;
    wanted = named;
    if (!list.childElementCount) showText(status, status.dataset.loading ?? null);
    try {
      const { items } = await call(`/profile/evidence?events=${named}`);
      if (named !== wanted) return;
      showRows(items);
      showText(status, items.length ? null : (status.dataset.none ?? null));
    } catch (error) {
      wanted = null;
      showRows([]);
      showText(status, sentence(error));
    }
  };
}

/**
 * The same for a row's "why", which loads nothing until it is opened.
 * @param {HTMLElement} row
 * @returns {(events: number[]) => void}
 */
export function whyIn(row) {
  const [button, grounds] = [part(".ask-why", row), part(".evidence", row)];
  const showEvidence = evidenceIn(grounds);
  /** @type {number[]} */
  let cited = [];
  button.addEventListener("click", () => {
    grounds.hidden = !grounds.hidden;
    button.ariaExpanded = String(!grounds.hidden);
    if (!grounds.hidden) showEvidence(cited);
  });
  return (events) => {
    cited = events;
    if (!grounds.hidden) showEvidence(cited);
  };
}
