// A press that the settlement worker carries out. While the worker is busy it answers "processing", and we look again.

import { call, pause, sentence } from "./api.js";
import { take, turnPath } from "./chat-history.js";
import { part } from "./dom.js";
import { redraw } from "./in-step.js";
import { toast } from "./shell.js";

// Half a minute in all.
const LOOK_AFTER_S = [1, 2, 5, 5, 5, 5, 7];

/** For a card or a change: an element with a state, buttons and a `.progress`. @param {HTMLElement} element @param {string} turnId */
export function settling(element, turnId) {
  const progress = part(".progress", element);
  /** The press that awaits its result. @type {object | null} */
  let awaited = null;

  /** @param {object | null} press @param {"processing" | "overdue"} [words] */
  function show(press, words) {
    awaited = press;
    progress.textContent = (words && progress.dataset[words]) ?? "";
    // Unlike `disabled`, this leaves the focus where it is.
    for (const button of element.querySelectorAll("button")) button.ariaDisabled = press && "true";
  }

  /** @param {object} press */
  async function lookUntilSettled(press) {
    show(press, "processing");
    for (const seconds of LOOK_AFTER_S) {
      await pause(seconds);
      if (awaited !== press) return;
      await call(turnPath(turnId)).then(take, sentence);
    }
    if (awaited === press) show(null, "overdue");
  }

  /** @param {string} path @param {object} press */
  async function ask(path, press) {
    if (awaited) return;
    show(press);
    try {
      const { outcome } = await call(path, press);
      if (outcome === "processing" && awaited === press) await lookUntilSettled(press);
    } catch (error) {
      toast(sentence(error));
    }
    await redraw();
    if (awaited === press) show(null);
  }

  /** A new state ends the wait, wherever it came from. @param {string} state @returns {boolean} Whether it is new. */
  function noteState(state) {
    if (state === element.dataset.state) return false;
    element.dataset.state = state;
    // The button that has the focus may be about to go.
    if (element.contains(document.activeElement)) element.focus({ preventScroll: true });
    show(null);
    return true;
  }

  return { ask, noteState };
}
