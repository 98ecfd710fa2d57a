// The lessons page: what was learned, teaching more, and the connection to OpenViking.

import { call, listen, sentence } from "./api.js";
import { day } from "./dates.js";
import { fill, find, fromTemplate, part } from "./dom.js";
import { controls, patchOf, read, tell, telling, valueAt, write } from "./fields.js";
import { act, onPress, onSubmit } from "./shell.js";

/**
 * @typedef {object} Lesson
 * @property {number} id
 * @property {string} text
 * @property {string} kind
 * @property {string} about
 * @property {string} learned_from
 * @property {number} times
 * @property {string} at
 * @property {string | null} retired
 */

const SHOWN_AT_FIRST = 8;
const sharing = find("#openviking", HTMLFormElement);
const state = part("#state");
let shown = SHOWN_AT_FIRST;
/** The last answer, so that an equal one leaves the rows, and the focus, where they are. */
let drawn = "";
/** A refused setting stays in view until the next try. */
let isRefused = false;

async function drawLessons() {
  /** @type {{items: Lesson[]}} */
  const { items } = await call("/lessons?retired=true&limit=500");
  const answer = JSON.stringify([items, shown]);
  if (answer === drawn) return;
  drawn = answer;
  const live = items.filter(({ retired }) => !retired);
  const retired = items.filter(({ retired }) => retired);
  part("#live").replaceChildren(...live.slice(0, shown).map(drawLesson));
  part("#retired ul").replaceChildren(...retired.map(drawLesson));
  part("#no-lessons").hidden = items.length > 0;
  part("#more").hidden = live.length <= shown;
  part("#retired").hidden = retired.length === 0;
  count(part("#more"), live.length);
  count(part("#retired summary"), retired.length);
}

/** @param {HTMLElement} label @param {number} count */
function count(label, count) {
  label.textContent = fill(label.dataset.text, { count });
}

/** @param {Lesson} lesson */
function drawLesson({ id, text, kind, about, learned_from, times, at, retired }) {
  const row = fromTemplate("lesson");
  const words = part("small", row).dataset;
  const subject = learned_from === "taught" && about;
  const facts = [
    words[kind],
    words[learned_from],
    subject,
    times > 1 && fill(words.times, { times }),
    day(at),
    retired,
  ];
  part("p", row).textContent = text;
  part("small", row).textContent = facts.filter(Boolean).join(" · ");
  part(".stale", row).hidden = Boolean(retired);
  onPress(part(".stale", row), () => call("/lessons/stale", { id }).then(drawLessons));
  onPress(part(".remove", row), () => call("/lessons/remove", { id }).then(drawLessons));
  return row;
}

/** @param {object} config */
function drawSettings(config) {
  for (const control of controls(sharing)) write(control, valueAt(config, control.name));
}

async function drawState() {
  const standing = await call("/lessons/sharing");
  if (isRefused) return;
  const copies = standing.state === "connected" ? `\n${fill(sharing.dataset.copies, standing)}` : "";
  const how = standing.state === "failing" ? "notice" : standing.state === "off" ? "waiting" : "done";
  tell(state, how, standing.message + copies);
}

onSubmit(part("#teach"), async () => {
  const text = find("[name=text]", HTMLInputElement);
  await call("/lessons", { text: text.value });
  text.value = "";
  await drawLessons();
});
onPress(part("#more"), () => {
  shown = Number.MAX_SAFE_INTEGER;
  return drawLessons();
});
onSubmit(sharing, () =>
  telling(state, async () => {
    isRefused = true;
    tell(state, "waiting", sharing.dataset.checking);
    const patch = patchOf(controls(sharing).map((control) => [control.name, read(control)]));
    drawSettings((await call("/config", patch, { method: "PUT" })).config);
    isRefused = false;
    await drawState();
  }),
);

let isStale = false;
let isDrawing = false;
/** Changes come in bursts, and each drawing of the state asks the server. */
async function redraw() {
  isStale = true;
  if (isDrawing) return;
  isDrawing = true;
  while (isStale) {
    isStale = false;
    await Promise.all([drawLessons(), drawState()]).catch(sentence);
  }
  isDrawing = false;
}

act(sharing, () => Promise.all([call("/config").then(drawSettings), drawLessons()]));
listen(({ type }) => ["connected", "lessons.changed"].includes(type) && redraw());
