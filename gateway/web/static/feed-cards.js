// The feed's cards: batches that are asked for here, and following what is done elsewhere.

import { call } from "./api.js";
import { sendHeld } from "./barrier.js";
import { drawCard } from "./card.js";
import { part } from "./dom.js";
import { chooseTab, chosenTab, onTab, showTabs } from "./feed-tabs.js";
import { act, onPress, toast } from "./shell.js";
import { hearVerdicts, standingOf } from "./verdicts.js";

/** @typedef {import("./shapes.js").Rec} Rec */

// It fills whole rows of one, two, three or four.
const BATCH = 12;
// News that follows a request of ours this closely is about that request.
const ECHO_MS = 1500;
const READING_MS = 120_000;
// The daemon lists the last 100 cards, less those that are hidden.
const CUT_SHORT_FROM = 50;

/** The daemon's page as last heard of, and the cards in view. They differ while a new page is on offer. */
let [page, drawn] = /** @type {Rec[][]} */ ([[], []]);
let [servedAtMs, activeAtMs] = [-Infinity, -Infinity];
let isOfOneTab = false;
let haveRulesChanged = false;
let queue = Promise.resolve();

export const hasCards = () => drawn.length > 0;

/** One at a time, so that a batch of our own is never taken for another page's. @param {() => Promise<void>} step */
function inTurn(step) {
  queue = queue.then(step, step);
  return queue;
}

/** Reading the page is costly and may serve cards, so it is done only with cause.
 * @param {import("./shapes.js").Status} status @param {boolean} isNews */
export function follow(status, isNews) {
  return inTurn(async () => {
    const ownAtMs = Math.max(servedAtMs, ...drawn.map(({ id }) => standingOf(id).sentAtMs));
    const unanswered = page.filter(({ id, feedback_type }) => !(isDrawn(id) ? standingOf(id).stored : feedback_type));
    const agrees = status.recommendation_count === page.at(-1)?.id && status.unread_count === unanswered.length;
    const isEcho = agrees && performance.now() - ownAtMs < ECHO_MS && !haveRulesChanged;
    if (!hasCards() || (isNews && !isEcho)) await readPage(status);
  });
}

/** A rule hides cards without changing any count. */
export function noteRulesChanged() {
  haveRulesChanged = true;
}

const isDrawn = (/** @type {number} */ id) => drawn.some((rec) => rec.id === id);

/** @param {import("./shapes.js").Status} status */
async function readPage(status) {
  const askedAtMs = performance.now();
  haveRulesChanged = false;
  page = (await call(`/recommendations?limit=${BATCH}&include_answered=true`)).items;
  if (!hasCards() || page.at(-1)?.id !== status.recommendation_count) servedAtMs = performance.now();
  hearVerdicts(page, askedAtMs);
  const unseen = page.filter(({ id }) => !isDrawn(id));
  if (!page.length || unseen.length < page.length) {
    dropHidden();
    add(unseen);
  } else if (hasCards() && isBeingRead()) part("#newer").hidden = false;
  else takeUp();
}

/** A card that its own page no longer lists has been hidden by a rule, unless the list was cut short. */
function dropHidden() {
  const oldest = page.length > CUT_SHORT_FROM ? page[0].id : 0;
  const stays = (/** @type {Rec} */ { id }) => id < oldest || page.some((rec) => rec.id === id);
  const cards = [...part("#cards").children];
  for (const [at, rec] of drawn.entries()) if (!stays(rec)) cards[at].remove();
  drawn = drawn.filter(stays);
}

function isBeingRead() {
  const isInUse = part("#browsing").hidden || document.querySelector(".comment:not([hidden])");
  return isInUse || scrollY > 0 || performance.now() - activeAtMs < READING_MS;
}

function takeUp() {
  chooseTab("");
  replace(page, false);
}

/** @param {Rec[]} recs @param {boolean} ofOneTab */
function replace(recs, ofOneTab) {
  [page, drawn, isOfOneTab] = [recs, [], ofOneTab];
  part("#cards").replaceChildren();
  add(recs);
  scrollTo({ top: 0 });
}

/** @param {Rec[]} recs */
function add(recs) {
  drawn = [...drawn, ...recs];
  part("#cards").append(...recs.map(drawCard));
  part("#newer").hidden = page.every(({ id }) => isDrawn(id));
  showTabs(drawn);
}

/** @param {"reshuffle" | "append"} how @returns {Promise<boolean>} Whether there were any. */
async function nextBatch(how, limit = BATCH) {
  let items = /** @type {Rec[]} */ ([]);
  const [source_platform, minutes, light] = [chosenTab(), isOn("#brief") ? 10 : 0, isOn("#light")];
  await sendHeld();
  await inTurn(async () => {
    ({ items } = await call(`/recommendations/${how}`, { limit, source_platform, minutes, light }));
    servedAtMs = performance.now();
    if (items.length && how === "reshuffle") return replace(items, source_platform !== "");
    page = [...page, ...items];
    isOfOneTab &&= source_platform !== "";
    add(items);
  });
  if (items.length) return true;
  toast(part("#more").dataset[minutes || light ? "unfit" : "dry"]);
  await call("/recommendations/refresh", {});
  return false;
}

const isOn = (/** @type {string} */ chip) => part(chip).ariaPressed === "true";

for (const chip of [part("#brief"), part("#light")]) {
  onPress(chip, async () => {
    let staysOn = false;
    const wasOn = chip.ariaPressed === "true";
    chip.ariaPressed = String(!wasOn);
    try {
      staysOn = (await nextBatch("reshuffle")) && !wasOn;
    } finally {
      // It is not left on above cards that were picked without it.
      chip.ariaPressed = String(staysOn);
    }
  });
}
onTab((tab, waiting) => {
  showTabs(drawn);
  scrollTo({ top: 0 });
  const inTab = part("#cards").querySelectorAll(".card:not([hidden])").length;
  const wanted = isOfOneTab && !chosenTab() ? BATCH : BATCH - inTab;
  if (wanted > 0 && waiting) act(tab, () => nextBatch("append", wanted));
});
onPress(part("#reshuffle"), () => nextBatch("reshuffle"));
onPress(part("#more"), () => nextBatch("append"));
onPress(part("#newer"), () => inTurn(async () => takeUp()));
for (const type of ["pointermove", "pointerdown", "keydown"]) {
  addEventListener(type, () => {
    activeAtMs = performance.now();
  });
}
