// One message and its reply, with the cards that it showed and the changes that it made.

import { call } from "./api.js";
import { drawCard } from "./card.js";
import { take, turnPath } from "./chat-history.js";
import { toEnd } from "./chat-scroll.js";
import { settling } from "./chat-settling.js";
import { fill, fromTemplate, part, showText } from "./dom.js";
import { rowsIn } from "./rows.js";
import { onPress } from "./shell.js";

/** @typedef {import("./shapes.js").Turn} Turn */
/** @typedef {import("./shapes.js").Deed} Deed */

/** @param {Turn} turn */
export function makeExchange({ turn_id, message, session, subject_title, payload }) {
  const element = fromTemplate("exchange");
  const [about, via, reply, activity] = [".about", ".via", ".reply", ".activity"].map((name) => part(name, element));
  const showPicks = rowsIn(part(".picks", element), ({ id }) => id, makePick);
  const makeOwnDeed = (/** @type {Deed} */ deed) => makeDeed(turn_id, deed);
  const showDeeds = rowsIn(part(".deeds", element), ({ index }) => index, makeOwnDeed);
  showText(part(".mine", element), message);
  showText(via, via.getAttribute(`data-${session}`));
  if (payload.type === "message") part(".enclosures", element).append(...payload.enclosures.map(drawEnclosure));
  showText(about, subject_title && fill(about.dataset.text, { title: subject_title }));
  onPress(part(".failure button", element), async () => {
    const again = await call(`${turnPath(turn_id)}/retry`, {});
    element.focus({ preventScroll: true });
    take(again);
    toEnd();
  });

  /** @param {Turn} turn */
  function show({ status, error, payload }) {
    if (payload.type !== "message") return;
    const isPending = status === "pending";
    // The draft is gone a moment before the whole reply can be read.
    const text = payload.text || (isPending ? reply.textContent : "");
    element.dataset.status = status;
    showGrowing(reply, text);
    showText(activity, isPending ? payload.activity || (text ? null : (activity.dataset.thinking ?? null)) : null);
    part(".needs-model", element).hidden = !payload.needs_model;
    part(".failure", element).hidden = status !== "failed";
    part(".failure span", element).textContent = error;
    showPicks(payload.items);
    showDeeds(payload.deeds);
  }
  return { element, show };
}

/** What a screen reader says of a turn that has ended. @param {Turn} turn */
export function spoken({ error, payload }) {
  if (payload.type !== "message") return "";
  const titles = payload.items.map(({ title }) => title);
  return [error, payload.text, ...titles, ...payload.deeds.map(({ summary }) => summary)].filter(Boolean).join("\n");
}

/** Words that are there already are left alone, and so stay selected. @param {HTMLElement} element @param {string} text */
function showGrowing(element, text) {
  const shown = element.textContent;
  if (!text.startsWith(shown)) element.textContent = text;
  else if (text !== shown) element.append(text.slice(shown.length));
  element.hidden = !text;
}

/** @param {import("./shapes.js").Enclosure} enclosure */
function drawEnclosure({ label, author, text }) {
  const element = fromTemplate("enclosure");
  part("figcaption", element).textContent = [label, author].filter(Boolean).join(" · ");
  part("blockquote", element).textContent = text;
  return element;
}

/** @param {import("./shapes.js").Rec} rec */
function makePick(rec) {
  const element = document.createElement("li");
  element.append(drawCard(rec));
  return { element, show() {} };
}

/** @param {string} turnId @param {Deed} deed */
function makeDeed(turnId, { index, sending }) {
  const element = fromTemplate(sending ? "sending" : "deed");
  const [label, apply, undo] = ["small", "[value=apply]", "[value=undo]"].map((name) => part(name, element));
  const { ask, noteState } = settling(element, turnId);
  for (const button of element.querySelectorAll("button")) {
    button.addEventListener("click", () => ask(`${turnPath(turnId)}/changes`, { index, action: button.value }));
  }
  /** @param {Deed} deed */
  function show({ summary, outcome, can_undo, sending }) {
    // A try that was not allowed leaves an offer as it was, with a reason.
    if (sending) showText(part(".note", element), sending.note);
    if (!noteState(outcome)) return;
    label.textContent = label.dataset[outcome] ?? "";
    part("span", element).textContent = summary;
    apply.hidden = outcome !== "offered" && outcome !== "undone";
    showText(undo, can_undo || outcome === "offered" ? (undo.dataset[outcome] ?? null) : null);
    for (const button of [apply, undo]) button.setAttribute("aria-description", summary);
  }
  return { element, show };
}
