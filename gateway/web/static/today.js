// The Today page: delights, the day's picks and collections.

import { call, listen, sentence } from "./api.js";
import { drawCard } from "./card.js";
import { day } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { drawWith, redraw } from "./in-step.js";
import { hearSaved } from "./saving.js";
import { onPress, toast } from "./shell.js";
import { drawDelight } from "./today-delight.js";
import { loadFeedAddress } from "./today-reader.js";
import { loadUploads } from "./today-uploads.js";
import { hearVerdicts } from "./verdicts.js";

/** @typedef {import("./today-shapes.js").Picks} Picks */
/** @typedef {import("./today-shapes.js").Collection} Collection */

const CHANGES = /^(connected|feed\.changed|delight\.|picks\.|collections\.|creator\.|profile_updated|config_reloaded)/;
const days = find("#day", HTMLSelectElement);
// "" is the latest, whichever day that is by now.
let chosenDay = "";
let foundNothing = false;

/**
 * Draw what is new and leave the rest alone, with its focus and anything typed. What the user has just turned down
 * keeps its place, so that they can take that back.
 * @template {{id: number}} T
 * @param {HTMLElement} place @param {T[]} items @param {(item: T) => HTMLElement} draw
 */
function keepUp(place, items, draw) {
  const drawn = new Map([...place.children].map((child) => [Number(child.getAttribute("data-id")), child]));
  const turnedDown = '[data-verdict^="dis"]';
  for (const [id, child] of drawn) {
    const stays = items.some((item) => item.id === id) || child.matches(`${turnedDown}, :has(${turnedDown})`);
    if (!stays) child.remove();
  }
  /** @type {Element | null} */
  let next = null;
  for (const item of items.toReversed()) {
    next = drawn.get(item.id) ?? place.insertBefore(draw(item), next);
    next.setAttribute("data-id", String(item.id));
  }
}

/** @param {Picks} picks */
function drawPicks(picks) {
  const [cards, words] = [part("#picks .cards"), part("#no-picks p")];
  if (cards.dataset.day !== picks.day) cards.replaceChildren();
  cards.dataset.day = picks.day;
  keepUp(cards, picks.items, drawCard);
  const listed = [...new Set([picks.today, ...picks.days])];
  if (listed.join() !== [...days.options].map((option) => option.value).join()) {
    days.replaceChildren(...listed.map((one, at) => new Option(at ? day(one) : days.dataset.today, one)));
  }
  days.value = picks.day;
  days.hidden = listed.length < 2;
  const state = foundNothing ? "dry" : !picks.picks_at ? "off" : picks.is_due ? "due" : "later";
  words.textContent = fill(words.dataset[state], { time: picks.picks_at });
  part("#pick-help").hidden = !foundNothing;
  part("#pick-time").hidden = foundNothing;
  part("#no-picks").hidden = picks.items.length > 0 || picks.day !== picks.today;
  part("#date").textContent = new Date(`${picks.today}T12:00`).toLocaleDateString(document.documentElement.lang, {
    weekday: "long",
    month: "long",
    day: "numeric",
  });
}

/** @param {Collection[]} collections */
function drawCollections(collections) {
  keepUp(part("#collections"), collections, () => fromTemplate("collection"));
  for (const { id, title, introduction, items } of collections) {
    const section = part(`#collections > [data-id="${id}"]`);
    part(":scope > h2", section).textContent = title;
    part(".introduction", section).textContent = introduction;
    keepUp(part(".cards", section), items, drawCard);
  }
}

async function draw() {
  const askedAtMs = performance.now();
  /** @type {[{items: import("./today-shapes.js").Delight[]}, Picks, {items: Collection[]}]} */
  const [delights, picks, collections] = await Promise.all([
    call("/delight/pending-batch"),
    call(`/picks?day=${chosenDay}`),
    call("/collections"),
  ]);
  keepUp(part("#delights"), delights.items, drawDelight);
  drawPicks(picks);
  drawCollections(collections.items);
  hearVerdicts([...delights.items, ...picks.items, ...collections.items.flatMap((one) => one.items)], askedAtMs);
  part("#picks").hidden = part("#extras").hidden = false;
  if (!document.hidden && (await call("/new-finds")).count) await call("/new-finds/seen", {});
}

drawWith(() =>
  draw().then(
    () => showText(part("#problem"), null),
    (error) => showText(part("#problem"), sentence(error)),
  ),
);
days.addEventListener("change", () => {
  chosenDay = days.value;
  redraw();
});
onPress(part("#pick-now"), async () => {
  foundNothing = !(await call("/picks", {})).items.length;
  await redraw();
});
onPress(part("#collect-now"), async () => {
  const newest = () => document.querySelector("#collections > *");
  const before = newest();
  await call("/collections", {});
  await redraw();
  if (newest() === before) toast(part("#collect-now").dataset.none);
  else newest()?.scrollIntoView({ block: "center" });
});
// A page that was left open overnight.
document.addEventListener("visibilitychange", () => document.hidden || redraw());
listen((frame) => {
  hearSaved(frame);
  if (CHANGES.test(frame.type)) redraw();
  if (["connected", "creator.uploaded"].includes(frame.type)) loadUploads();
  if (["connected", "config_reloaded"].includes(frame.type)) loadFeedAddress();
});
redraw();
