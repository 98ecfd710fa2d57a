// The favourite and watch-later buttons of every card on a page, kept in step with the lists.

import { call, sentence } from "./api.js";
import { toast } from "./shell.js";

/** @type {Record<string, Set<string>>} */
const lists = { favorite: new Set(), watch_later: new Set() };
// Presses and readings go in order, so that an old reading never undoes a newer press.
let queue = Promise.resolve();
let pressesOut = 0;

/** @param {HTMLElement} card @param {import("./shapes.js").Rec} rec */
export function offerSaving(card, rec) {
  for (const button of card.querySelectorAll("[data-list]")) {
    if (!(button instanceof HTMLElement)) continue;
    button.dataset.key = rec.item_key;
    show(button);
    button.addEventListener("click", () => toggle(button.dataset.list ?? "", rec));
  }
}

/** A page that draws cards passes on the frames of its stream. @param {import("./shapes.js").Frame} frame */
export function hearSaved(frame) {
  if (["connected", "saved.changed"].includes(frame.type)) readAgain();
}

/** @param {string} kind @param {import("./shapes.js").Rec} rec */
function toggle(kind, { item_key, source_platform, content_id, content_url, title }) {
  const wasSaved = lists[kind].has(item_key);
  const item = { source_platform, content_id, content_url, title };
  mark(kind, item_key, !wasSaved);
  pressesOut += 1;
  queue = queue
    .then(() => (wasSaved ? call(`/saved/${kind}/remove`, { item_key }) : call(`/saved/${kind}`, item)))
    .catch((error) => {
      mark(kind, item_key, wasSaved);
      toast(sentence(error));
    })
    .finally(() => {
      pressesOut -= 1;
    });
  readAgain();
}

function readAgain() {
  // If the daemon is away, the stream asks again once it is back.
  queue = queue.then(readLists).catch((error) => void sentence(error));
}

async function readLists() {
  const keys = await call("/saved");
  // Another reading follows that press.
  if (pressesOut) return;
  for (const kind of Object.keys(lists)) lists[kind] = new Set(keys[kind]);
  showAll();
}

/** @param {string} kind @param {string} key @param {boolean} isSaved */
function mark(kind, key, isSaved) {
  if (isSaved) lists[kind].add(key);
  else lists[kind].delete(key);
  showAll();
}

function showAll() {
  for (const button of document.querySelectorAll("[data-list]")) if (button instanceof HTMLElement) show(button);
}

/** @param {HTMLElement} button */
function show(button) {
  const { list = "", key = "" } = button.dataset;
  button.ariaPressed = String(lists[list].has(key));
}
