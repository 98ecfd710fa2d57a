// The map of likes, the dislikes, and the panel that opens on any one of them.

import { call } from "./api.js";
import { fill, find, fromTemplate, part } from "./dom.js";
import { evidenceIn } from "./evidence.js";
import { offerToForget } from "./forget.js";
import { change, redraw } from "./in-step.js";
import { rowsIn } from "./rows.js";
import { act, onPress, onSubmit, toast } from "./shell.js";

/** @typedef {import("./shapes.js").Domain} Domain */
/** A whole field has no parent. @typedef {import("./shapes.js").Specific & {target: string, parent: string}} Interest */

const COLUMNS = 12;
const FIRST_FIELDS = 8;
const FIRST_SPECIFICS = 7;
const panel = part("#interest");
const slider = find("input", HTMLInputElement, panel);
const showEvidence = evidenceIn(panel);
/** @type {{likes: Domain[], dislikes: Domain[]}} */
let trees = { likes: [], dislikes: [] };
/** @type {Interest | undefined} */
let chosen;
let isWhole = false;
let tilesMade = 0;

/** @param {Interest} interest */
const keyOf = ({ target, parent, name }) => [target, parent, name].join("/");

/** The field itself, then its specifics. @param {string} target @param {Domain} domain @returns {Interest[]} */
function interestsOf(target, { domain, field, weight, events, user_added, specifics }) {
  const whole = { target, parent: "", name: domain, weight, events, user_added };
  return [whole, ...specifics.map((one) => ({ ...one, target, parent: field }))];
}

/** @param {Interest} interest */
function makeWord(interest) {
  const element = fromTemplate("word");
  element.addEventListener("click", () => {
    chosen = chosen && keyOf(chosen) === keyOf(interest) ? undefined : interest;
    slider.value = String(interest.weight);
    showInterests(trees);
    if (chosen) panel.scrollIntoView({ block: "nearest" });
  });
  /** @param {Interest} now */
  function show(now) {
    interest = now;
    const isChosen = Boolean(chosen && keyOf(chosen) === keyOf(now));
    element.textContent = now.name;
    element.style.setProperty("--weight", String(now.weight));
    element.classList.toggle("whole", !now.parent);
    element.classList.toggle("own", now.user_added);
    element.ariaExpanded = String(isChosen);
  }
  return { element, show };
}

/** @param {Domain} first */
function makeTile({ field }) {
  const element = fromTemplate("tile");
  const showWords = rowsIn(element, keyOf, makeWord);
  // Steps of the golden angle keep neighbours apart in colour.
  element.style.setProperty("--hue", String(32 + 137.5 * tilesMade++));
  element.dataset.field = field;
  /** @param {Domain & {span: number}} domain */
  function show(domain) {
    element.style.setProperty("--span", String(domain.span));
    const isShown = (/** @type {Interest} */ one, /** @type {number} */ place) =>
      isWhole || place <= FIRST_SPECIFICS || one.user_added || (chosen && keyOf(one) === keyOf(chosen));
    showWords(interestsOf("likes", domain).filter(isShown));
  }
  return { element, show };
}

/** Two fields in the first row and three in the others, each as wide as its weight. @param {Domain[]} domains */
function withSpans(domains) {
  const rows = [domains.slice(0, 2)];
  for (let start = 2; start < domains.length; start += 3) rows.push(domains.slice(start, start + 3));
  // Alone in its row, the slightest would be the widest.
  if (rows.length > 1 && rows.at(-1)?.length === 1) rows.push(rows.splice(-2).flat());
  return rows.flatMap((row) => {
    // A quarter of the row is the least that a name fits in.
    const least = COLUMNS / 4;
    let [spare, weight] = [COLUMNS - least * row.length, row.reduce((sum, one) => sum + one.weight, 0)];
    return row.map((domain) => {
      const extra = weight > domain.weight ? Math.round((spare * domain.weight) / weight) : spare;
      [spare, weight] = [spare - extra, weight - domain.weight];
      return { ...domain, span: least + extra };
    });
  });
}

const showTiles = rowsIn(part("#map"), (/** @type {Domain & {span: number}} */ { field }) => field, makeTile);
const showDislikes = rowsIn(part("#dislikes"), keyOf, makeWord);

/** @param {typeof trees} latest */
export function showInterests(latest) {
  trees = latest;
  const likes = trees.likes.flatMap((domain) => interestsOf("likes", domain));
  // A field is itself disliked only if the user said so.
  const dislikes = trees.dislikes
    .flatMap((domain) => interestsOf("dislikes", domain))
    .filter((one) => one.parent || one.user_added);
  const key = chosen && keyOf(chosen);
  chosen = [...likes, ...dislikes].find((one) => keyOf(one) === key);
  const isShown = (/** @type {Domain} */ domain, /** @type {number} */ place) =>
    isWhole || place < FIRST_FIELDS || interestsOf("likes", domain).some((one) => one.user_added || keyOf(one) === key);
  const shown = trees.likes.filter(isShown);
  // What could not be filed says least about anyone, however much of it there is.
  const unfiled = shown.filter(({ field }) => field === "other").map((domain) => ({ ...domain, span: COLUMNS }));
  showTiles([...withSpans(shown.filter(({ field }) => field !== "other")), ...unfiled]);
  showDislikes(dislikes);
  part("#whole-map").hidden = part("#map").querySelectorAll(".word").length >= likes.length;
  part("#no-likes").hidden = likes.length > 0;
  part("#disliked").hidden = !dislikes.length;
  showPanel();
}

function showPanel() {
  panel.hidden = !chosen;
  if (!chosen) return;
  const beside = part("#interests .word[aria-expanded=true]").parentElement;
  const focused = document.activeElement;
  if (beside?.nextElementSibling !== panel) beside?.after(panel);
  if (focused instanceof HTMLElement && panel.contains(focused)) focused.focus({ preventScroll: true });
  if (focused !== slider) slider.value = String(chosen.weight);
  panel.dataset.target = chosen.target;
  part("h3", panel).textContent = chosen.name;
  part(".edited", panel).hidden = !chosen.user_added;
  showEvidence(chosen.events);
}

/** @param {HTMLElement} control @param {string} target @param {string} op @param {number} [weight] */
async function edit(control, target, op, weight) {
  if (!chosen) return;
  const { name, parent, user_added } = chosen;
  // What the user typed holds in every field, whichever one it is shown under.
  const isAnywhere = user_added && op !== "reset";
  await change("/profile/edit", { target, op, value: name, parent: isAnywhere ? "" : parent, weight });
  toast(fill(control.dataset.done, { name }));
}

async function saveWeight() {
  // The slider can move again while its last place is being saved.
  let weight;
  do {
    weight = slider.valueAsNumber;
    await edit(slider, "likes", "set", weight);
  } while (chosen && weight !== slider.valueAsNumber && document.activeElement === slider);
}

function close() {
  const word = part("#interests .word[aria-expanded=true]");
  word.click();
  word.focus();
}

slider.addEventListener("change", () => act(slider, saveWeight));
panel.addEventListener("keydown", ({ key }) => key === "Escape" && close());
part(".close", panel).addEventListener("click", close);
onPress(part("#unlike"), () => edit(part("#unlike"), "likes", "remove"));
onPress(part("#never"), () => edit(part("#never"), "dislikes", "add"));
onPress(part("#allow"), () => edit(part("#allow"), "dislikes", chosen?.user_added ? "reset" : "remove"));
onPress(part("#forget-interest"), () => {
  const field = trees.likes.find(({ domain }) => domain === chosen?.name);
  const cited = field ? interestsOf("likes", field).flatMap(({ events }) => events) : chosen?.events;
  return offerToForget(chosen?.parent ? { matching: chosen.name } : { events: [...new Set(cited)] });
});
part("#whole-map").addEventListener("click", () => {
  isWhole = true;
  showInterests(trees);
});

const form = find("#add-interest", HTMLFormElement);
onSubmit(form, async () => {
  await call("/profile/edit", { ...Object.fromEntries(new FormData(form)), op: "add" });
  find("input", HTMLInputElement, form).value = "";
  await redraw();
});
