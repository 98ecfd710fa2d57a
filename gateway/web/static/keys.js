// Shortcuts as in feed readers. A key presses the control marked with it: the current card's, or else the page's.

import { undo } from "./barrier.js";

/** @param {string} selector @param {ParentNode} within */
const inView = (selector, within = document) =>
  [...within.querySelectorAll(selector)].filter((one) => one instanceof HTMLElement).filter((one) => one.offsetParent);

/** @param {HTMLElement} card */
function isOnScreen(card) {
  const { top, bottom, height } = card.getBoundingClientRect();
  return bottom > height / 2 && top < innerHeight;
}

/** @param {HTMLElement | undefined} current @param {number} step */
function move(current, step) {
  const cards = inView(".card");
  const next = current ? cards[cards.indexOf(current) + step] : cards.find(isOnScreen);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
  if (!next && step > 0) inView("#more")[0]?.click();
}

/** @param {KeyboardEvent} event @returns {boolean} Whether it was a shortcut. */
function press({ key, target, repeat }) {
  const name = key.toLowerCase();
  // One that was scrolled away from is not answered unseen.
  const [card] = inView(".card:is(:focus, :has(:focus))").filter(isOnScreen);
  if (name === "j" || name === "k") move(card, name === "j" ? 1 : -1);
  else if (repeat) return false;
  else if (name === "u") undo();
  else {
    const marked = `[data-press="${CSS.escape(name === "enter" && target === card ? "o" : name)}"]`;
    const [control] = [...(card ? inView(marked, card) : []), ...inView(`${marked}:not(.card *)`)];
    if (control instanceof HTMLInputElement) control.focus();
    else control?.click();
    return Boolean(control);
  }
  return true;
}

addEventListener("keydown", (event) => {
  const isTyping =
    event.isComposing || inView("input:focus:not([type=range])").length || document.querySelector("dialog[open]");
  if (!(isTyping || event.ctrlKey || event.metaKey || event.altKey) && press(event)) event.preventDefault();
});
