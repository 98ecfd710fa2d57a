// A hypothesis or a question, as it was put to the user, and what became of it.

import { startWriting } from "./chat-composer.js";
import { settling } from "./chat-settling.js";
import { fromTemplate, part } from "./dom.js";

/** @typedef {import("./shapes.js").Turn} Turn */

const FINAL = ["confirmed", "rejected", "revised", "resolved"];

/** @param {Turn} turn */
export function makeAsking({ turn_id, payload: { type } }) {
  const element = fromTemplate("asking");
  const { ask, noteState } = settling(element, turn_id);
  const [isQuestion, id] = [type === "question", encodeURIComponent(turn_id)];
  const [kind, verdict] = [part("small", element), part(".verdict", element)];
  kind.textContent = kind.dataset[isQuestion ? "confusion" : "hypothesis"] ?? "";

  part(".answers", element).addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement) || target.ariaDisabled) return;
    if (isQuestion) ask(`/chat/questions/${id}/answer`, { answer: target.value });
    else ask(`/chat/cards/${id}/action`, { action: target.value });
    if (target.value === "discuss") startWriting();
  });

  /** @param {Turn} turn */
  function show({ reply, payload }) {
    if (payload.type === "message" || !noteState(payload.state)) return;
    const { state, answers = [] } = payload;
    const given = state === "resolved" ? answers.find(({ answer }) => answer === payload.answer) : undefined;
    part("h2", element).textContent = isQuestion ? reply : payload.title;
    part(".going-by", element).replaceChildren(...payload.evidence_refs.map(makeEvidence));
    part(".choices", element).replaceChildren(...answers.map(makeChoice));
    verdict.textContent = given?.label ?? verdict.dataset[state] ?? "";
    part(".answers", element).hidden = FINAL.includes(state);
    part("[value=confirm]", element).hidden = part("[value=reject]", element).hidden = isQuestion;
    part("[value=discuss]", element).hidden = isQuestion || state === "discussing";
    part("[value=defer]", element).hidden = state === "deferred";
  }
  return { element, show };
}

/** @param {string} label */
function makeEvidence(label) {
  return Object.assign(document.createElement("li"), { textContent: label, title: label });
}

/** @param {{answer: string, label: string}} choice */
function makeChoice({ answer, label }) {
  return Object.assign(fromTemplate("choice"), { value: answer, textContent: label });
}
