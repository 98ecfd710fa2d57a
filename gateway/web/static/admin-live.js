// Redrawing under a reader's hands: only while they can see it, and only what changed.

import { fromTemplate, part } from "./dom.js";

/** @param {() => Promise<void>} draw @param {number} everyS */
export function whileVisible(draw, everyS) {
  let timer = 0;
  let isDrawing = false;
  async function look() {
    clearTimeout(timer);
    if (document.hidden || isDrawing) return;
    isDrawing = true;
    try {
      await draw();
    } finally {
      isDrawing = false;
      timer = setTimeout(look, everyS * 1000);
    }
  }
  document.addEventListener("visibilitychange", look);
  look();
}

/** Setting even the same text would undo a selection in it. @param {HTMLElement} element @param {string} text */
export function retext(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Give a list one row for each item, keeping the rows that it has.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {string | (() => HTMLElement)} blank A template's id, or what makes a row.
 * @param {(row: HTMLElement, item: T) => void} update
 */
export function keepRows(list, items, blank, update) {
  while (list.children.length > items.length) list.lastElementChild?.remove();
  while (list.children.length < items.length) list.append(typeof blank === "string" ? fromTemplate(blank) : blank());
  for (const [index, item] of items.entries()) update(/** @type {HTMLElement} */ (list.children[index]), item);
}

/** The least that is not nothing stays visible. @param {HTMLElement} row @param {number} share */
export function fillTrack(row, share) {
  part(".track i", row).style.width = share > 0 ? `max(3px, ${100 * share}%)` : "0";
}
