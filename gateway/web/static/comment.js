// A few words about a card. They are sent directly, and stay in the box until the daemon has them.

import { call, newId } from "./api.js";
import { find, fromTemplate, part } from "./dom.js";
import { onSubmit, toast } from "./shell.js";

/** @param {HTMLElement} card @param {number} id */
export function toggleComment(card, id) {
  const form = card.querySelector("form") ?? card.appendChild(makeForm(card, id));
  show(card, Boolean(form.hidden));
}

/** @param {HTMLElement} card @param {boolean} isOpen */
function show(card, isOpen) {
  part("form", card).hidden = !isOpen;
  part(".remark", card).ariaExpanded = String(isOpen);
  part(isOpen ? "input" : ".remark", card).focus();
}

/** @param {HTMLElement} card @param {number} id */
function makeForm(card, id) {
  const form = fromTemplate("comment");
  const box = find("input", HTMLInputElement, form);
  // The same words keep their id, so sending them again never says them twice.
  let request_id = newId();
  box.addEventListener("input", () => {
    request_id = newId();
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.stopPropagation();
    show(card, false);
  });
  onSubmit(form, async () => {
    if (!box.value.trim()) return box.focus();
    await call("/feedback", { recommendation_id: id, feedback_type: "comment", note: box.value, request_id });
    box.value = "";
    show(card, false);
    toast(form.dataset.done);
  });
  return form;
}
