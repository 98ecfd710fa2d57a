// The chat page: reads the conversation, hands each part to its section, and does so again on any news.

import { call, listen, sentence } from "./api.js";
import { openTopic, showAgenda } from "./chat-agenda.js";
import { makeAsking } from "./chat-asking.js";
import { startWriting } from "./chat-composer.js";
import { makeExchange, spoken } from "./chat-exchange.js";
import { forgetVersions, onChange, readEarlier, readHistory } from "./chat-history.js";
import { keepingPlace } from "./chat-scroll.js";
import { moment } from "./dates.js";
import { find, part, showText } from "./dom.js";
import { drawWith, redraw } from "./in-step.js";
import { rowsIn } from "./rows.js";
import { hearSaved } from "./saving.js";
import { onPress } from "./shell.js";

/** @typedef {import("./shapes.js").Turn} Turn */

const NEWS = /^(connected|chat\.updated|profile_updated|config_reloaded|model_status)$/;
// The time is shown where the conversation had paused for this long.
const PAUSE_MS = 30 * 60_000;

/** @param {Turn} turn */
function makeRow(turn) {
  const { element, show } = turn.payload.type === "message" ? makeExchange(turn) : makeAsking(turn);
  element.dataset.turn = turn.turn_id;
  const time = find("time", HTMLTimeElement, element);
  /** @param {Turn & {isAfterPause: boolean}} now */
  function showRow(now) {
    time.dateTime = now.created_at;
    showText(time, now.isAfterPause ? moment(now.created_at) : null);
    show(now);
  }
  return { element, show: showRow };
}

const showRows = rowsIn(part("#turns"), ({ turn_id }) => turn_id, makeRow);
/** @type {Set<string>} */
let awaited = new Set();

/** A screen reader hears each reply once, when it is whole. @param {Turn[]} turns */
function announce(turns) {
  const ended = turns.filter((turn) => awaited.has(turn.turn_id) && turn.status !== "pending");
  if (ended.length) part("#heard").replaceChildren(ended.map(spoken).join("\n"));
  awaited = new Set(turns.filter((turn) => turn.status === "pending").map((turn) => turn.turn_id));
}

onChange(({ items, has_more, has_model, anchor_turn_id }) => {
  const times = items.map((turn) => Date.parse(turn.created_at));
  const anchor = items.find((turn) => turn.turn_id === anchor_turn_id);
  keepingPlace(() => {
    part("#loading").hidden = part("#error").hidden = true;
    part("#empty").hidden = items.length > 0;
    part("#earlier").hidden = !has_more;
    part("main").dataset.model = String(has_model);
    showRows(items.map((turn, at) => ({ ...turn, isAfterPause: !at || times[at] - times[at - 1] > PAUSE_MS })));
  });
  part("#anchor").hidden = !anchor;
  part("#anchor button").textContent = anchor?.subject_title ?? "";
  part("#anchor button").dataset.card = anchor_turn_id;
  announce(items);
});

async function draw() {
  const [{ items }] = await Promise.all([call("/chat/pending-confirmations"), readHistory()]);
  showAgenda(items);
}

drawWith(() =>
  draw().catch((error) => {
    part("#error p").textContent = sentence(error);
    if (!part("#loading").hidden) part("#error").hidden = false;
    part("#loading").hidden = true;
  }),
);

part("#anchor button").addEventListener("click", () => {
  part(`[data-turn="${CSS.escape(part("#anchor button").dataset.card ?? "")}"]`).focus();
});
onPress(part("#error button"), redraw);
onPress(part("#earlier"), async () => {
  await readEarlier();
  if (part("#earlier").hidden) part("#scroller").focus({ preventScroll: true });
});
listen((frame) => {
  hearSaved(frame);
  if (frame.type === "connected") forgetVersions();
  if (NEWS.test(frame.type)) redraw();
});

// On a phone, the keyboard would cover the conversation.
if (matchMedia("(pointer: fine)").matches) startWriting();
const about = new URLSearchParams(location.search).get("about");
history.replaceState(null, "", location.pathname);
await redraw();
if (about) await openTopic(about);
