// Like, not for me and dismiss. A card that is on the page twice has one verdict.

import { hold, undo } from "./barrier.js";
import { part } from "./dom.js";

/**
 * What the daemon has, what is on its way there, and what can still be undone. "" is no verdict.
 * @typedef {{stored: string, sending?: string, held?: string, hasFailed?: boolean, sentAtMs: number}} Standing
 * @type {Map<number, Standing>}
 */
const standings = new Map();

/** @param {number} id */
export const standingOf = (id) => standings.get(id) ?? { stored: "", sentAtMs: -Infinity };
const shown = (/** @type {Standing} */ { held, sending, stored }) => held ?? sending ?? stored;

/** @param {HTMLElement} card @param {import("./shapes.js").Rec} rec */
export function takeVerdicts(card, rec) {
  card.dataset.rec = String(rec.id);
  hearVerdicts([rec]);
  paint(card, standingOf(rec.id));
  for (const button of buttonsOf(card)) button.addEventListener("click", () => press(rec.id, button.value));
  part(".undo", card).addEventListener("click", () => undo(`card ${rec.id}`));
}

/**
 * Show what the daemon says, except over an answer given here that it cannot have known of.
 * @param {import("./shapes.js").Rec[]} recs
 */
export function hearVerdicts(recs, askedAtMs = performance.now()) {
  for (const { id, feedback_type } of recs) {
    if (standingOf(id).sentAtMs <= askedAtMs) change(id, { stored: feedback_type });
  }
}

/** @param {number} id @param {string} pressed */
function press(id, pressed) {
  // Pressing again withdraws it.
  const verdict = shown(standingOf(id)) === pressed ? "" : pressed;
  undo(`card ${id}`);
  if (verdict === shown(standingOf(id))) return;
  /** @param {import("./barrier.js").Stage} stage */
  const tell = (stage) => {
    const changes = {
      held: { held: verdict, hasFailed: false },
      undone: { held: undefined },
      sending: { held: undefined, sending: verdict },
      sent: { sending: undefined, stored: verdict, sentAtMs: performance.now() },
      failed: { sending: undefined, hasFailed: true },
    };
    change(id, changes[stage]);
  };
  const body = { recommendation_id: id, feedback_type: verdict || "retraction" };
  hold(`card ${id}`, { path: "/feedback", body, tell });
}

/** @param {number} id @param {Partial<Standing>} changes */
function change(id, changes) {
  standings.set(id, { ...standingOf(id), ...changes });
  for (const card of document.querySelectorAll(`[data-rec="${id}"]`)) {
    if (card instanceof HTMLElement) paint(card, standingOf(id));
  }
}

/** @param {HTMLElement} card @param {Standing} standing */
function paint(card, standing) {
  const [verdict, isHeld] = [shown(standing), standing.held !== undefined];
  const [words, undoing] = [part(".noted span", card), part(".undo", card)];
  card.dataset.verdict = verdict;
  card.classList.toggle("unsent", Boolean(standing.hasFailed));
  const said = words.dataset[standing.hasFailed ? "failed" : verdict || (isHeld ? "withdrawn" : "")] ?? "";
  // A screen reader would say it again.
  if (words.textContent !== said) words.textContent = said;
  if (!isHeld && undoing === document.activeElement) card.focus({ preventScroll: true });
  undoing.hidden = !isHeld;
  for (const button of buttonsOf(card)) button.ariaPressed = String(button.value === verdict);
}

/** @param {HTMLElement} card */
const buttonsOf = (card) => [...card.querySelectorAll("button")].filter((button) => button.value);
