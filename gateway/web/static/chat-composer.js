// Writing and sending. The words stay in the box until the daemon has them.

import { call, newId, sentence } from "./api.js";
import { sendHeld } from "./barrier.js";
import { take } from "./chat-history.js";
import { toEnd } from "./chat-scroll.js";
import { fill, find, part, showText } from "./dom.js";
import { onPress, onSubmit } from "./shell.js";

// Safari ends a composition before it reports the Enter that ended it, and marks that key only with this code.
const IME_KEY_CODE = 229;
const COUNTED_FROM = 0.9;

const form = find("#composer", HTMLFormElement);
const box = find("textarea", HTMLTextAreaElement, form);
const unsent = part("#unsent");
const limit = Number(box.dataset.limit);
const lengthOf = (/** @type {string} */ text) => [...text.trim()].length;

// The same words go out under the same id until they are known to have arrived, so they are never said twice.
/** @type {{message: string, turn_id: string} | null} */
let inDoubt = JSON.parse(sessionStorage.getItem("chat-in-doubt") ?? "null");

/** @param {typeof inDoubt} turn */
function doubt(turn) {
  inDoubt = turn;
  sessionStorage.setItem("chat-in-doubt", JSON.stringify(turn));
}

/** @param {string} message @returns {Promise<boolean>} Whether it arrived. */
async function send(message) {
  if (inDoubt?.message !== message) doubt({ message, turn_id: newId() });
  // The reply may bring cards, which should reflect the answers just given.
  await sendHeld();
  try {
    take(await call("/chat/turns", { ...inDoubt, session: "web" }));
  } catch (error) {
    showText(unsent, fill(unsent.dataset.text, { why: sentence(error) }));
    return false;
  }
  doubt(null);
  showText(unsent, null);
  toEnd();
  return true;
}

function noteWriting() {
  const length = lengthOf(box.value);
  showText(part("#length"), length > limit * COUNTED_FROM ? `${length} / ${limit}` : null);
  box.ariaInvalid = String(length > limit);
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
  // A reload, as for the language switch, loses nothing.
  sessionStorage.setItem("chat-draft", box.value);
}

/** @param {string} [opening] Put into the box if it is empty. */
export function startWriting(opening = "") {
  box.value ||= opening;
  box.focus();
  noteWriting();
}

onSubmit(form, async () => {
  const written = box.value;
  const over = lengthOf(written) - limit;
  box.focus();
  if (over > 0) return showText(unsent, fill(unsent.dataset.long, { limit, over }));
  if (!written.trim() || !(await send(written.trim()))) return;
  // Whatever was typed meanwhile stays.
  if (box.value.startsWith(written)) box.setRangeText("", 0, written.length);
  noteWriting();
});
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE) return;
  event.preventDefault();
  form.requestSubmit();
});
box.addEventListener("input", noteWriting);
for (const example of part("#examples").querySelectorAll("button")) {
  onPress(example, async () => {
    if (example.dataset.opening || (await send(example.textContent))) startWriting(example.dataset.opening);
  });
}
// A link may bring words along. They join the draft, and are never sent by themselves.
const written = [sessionStorage.getItem("chat-draft"), new URLSearchParams(location.search).get("ask")];
box.value = [...new Set(written)].filter(Boolean).join("\n");
noteWriting();
