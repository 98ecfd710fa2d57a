// Dated notes on what is changing, and the log of changes to the profile.

import { call } from "./api.js";
import { day } from "./dates.js";
import { fill, fromTemplate, part, showText } from "./dom.js";
import { whyIn } from "./evidence.js";
import { change, redraw } from "./in-step.js";
import { rowsIn } from "./rows.js";
import { onPress } from "./shell.js";

const FIRST_LINES = 4;
const PAGE = 20;
let wanted = FIRST_LINES;

/** @param {import("./shapes.js").Note} note */
function makeNote(note) {
  const element = fromTemplate("note");
  const [mood, showWhy] = [part(".mood", element), whyIn(element)];
  element.dataset.trend = note.trend;
  part(".what", element).textContent = note.observation;
  onPress(part(".deny", element), () => change("/profile/verdict", { claim: note.claim, agrees: false }));
  /** @param {typeof note} now */
  function show(now) {
    note = now;
    part("time", element).textContent = day(note.date);
    part(".deny", element).hidden = note.claim === null;
    showText(mood, note.emotion_guess && fill(mood.dataset.text, { mood: note.emotion_guess }));
    showWhy(note.events);
  }
  return { element, show };
}

/** @param {import("./shapes.js").Update} update */
function makeLine({ id, created_at, summary, reasoning }) {
  const element = fromTemplate("log-line");
  const showWhy = whyIn(element);
  part("time", element).textContent = day(created_at);
  part(".what", element).textContent = summary;
  part(".reason", element).textContent = reasoning;
  onPress(part(".undo", element), () => change("/profile/undo", { id }));
  /** @param {import("./shapes.js").Update} now */
  function show({ undone, events }) {
    element.classList.toggle("undone", undone);
    part(".undo", element).hidden = undone;
    part(".edited", element).hidden = !undone;
    showWhy(events);
  }
  return { element, show };
}

const showNotes = rowsIn(part("#notes ul"), ({ observation }) => observation, makeNote);
const showLines = rowsIn(part("#log ul"), ({ id }) => id, makeLine);

/** The summary, with as much of the log as is in view. All of it is read again, since forgetting removes lines. */
export async function readSummary() {
  /** @type {import("./shapes.js").Summary} */
  let summary = await call(`/profile-summary?limit=${Math.min(wanted, PAGE)}`);
  const lines = summary.recent_cognition_updates;
  while (summary.has_more_cognition_updates && lines.length < wanted) {
    const limit = Math.min(wanted - lines.length, PAGE);
    summary = await call(`/profile-summary?limit=${limit}&cursor=${summary.next_cognition_cursor}`);
    lines.push(...summary.recent_cognition_updates);
  }
  return { ...summary, recent_cognition_updates: lines };
}

/** @param {import("./shapes.js").Summary} summary */
export function showChanges({ recent_awareness, recent_cognition_updates, has_more_cognition_updates }) {
  showNotes(recent_awareness);
  showLines(recent_cognition_updates);
  part("#notes").hidden = !recent_awareness.length;
  part("#log").hidden = part("[href='#log']").hidden = !recent_cognition_updates.length;
  part("#more-log").hidden = !has_more_cognition_updates;
}

onPress(part("#more-log"), () => {
  wanted += PAGE / 2;
  return redraw();
});
