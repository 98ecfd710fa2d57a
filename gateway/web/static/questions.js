// What waits for the user's word, a few at a time, and the hypotheses that they have confirmed.

import { call } from "./api.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { whyIn } from "./evidence.js";
import { change, redraw } from "./in-step.js";
import { rowsIn } from "./rows.js";
import { onPress, onSubmit, toast } from "./shell.js";

/**
 * A claim takes a verdict. A guess has no claim, and is answered by its name.
 * @typedef {{kind: string, name: string, reason: string, events: number[], claim?: number | null, ref?: string}} Question
 */

const AT_A_TIME = 3;
let room = AT_A_TIME;
/** @type {string[]} */
let asked = [];

/** @param {Question} question */
const keyOf = ({ kind, name }) => `${kind}/${name}`;

/** @param {Question} question */
function makeQuestion(question) {
  const element = fromTemplate("question");
  const { kind, name } = question;
  const [heading, showWhy] = [part("h3", element), whyIn(element)];
  const isGuess = kind === "interest" || kind === "avoidance";
  heading.textContent = fill(heading.dataset[kind] ?? "{name}", { name });
  part(".kind", element).textContent = part(".kind", element).dataset[kind] ?? "";
  for (const button of part(".answers", element).querySelectorAll("button")) {
    button.textContent = button.dataset[kind] ?? button.textContent;
    button.hidden = !isGuess && ["defer", "chat"].includes(button.value);
    if (!["confirm", "reject", "defer"].includes(button.value)) continue;
    onPress(button, async () => {
      find("input", HTMLInputElement, element).value = "";
      if (isGuess) await change(`/${kind}-probes/respond`, { domain: name, response: button.value });
      else await change("/profile/verdict", { claim: question.claim, agrees: button.value === "confirm" });
      toast(button.dataset.done);
    });
  }
  offerTalk(element, question);
  /** @param {Question} now */
  function show(now) {
    question = now;
    showText(part(".reason", element), now.reason);
    showWhy(now.events);
    const toChat = find(".to-chat", HTMLAnchorElement, element);
    toChat.hidden = !now.ref;
    toChat.href = `/chat?about=${encodeURIComponent(now.ref ?? "")}`;
  }
  return { element, show };
}

/** @param {HTMLElement} row @param {Question} question */
function offerTalk(row, { kind, name }) {
  const [form, input] = [find("form", HTMLFormElement, row), find("input", HTMLInputElement, row)];
  const opener = part("[value=chat]", row);
  opener.addEventListener("click", () => {
    form.hidden = !form.hidden;
    opener.ariaExpanded = String(!form.hidden);
    input.focus();
  });
  onSubmit(form, async () => {
    const message = input.value;
    const { reply } = await call(`/${kind}-probes/respond`, { domain: name, response: "chat", message });
    for (const line of [message, reply ?? form.dataset.lapsed]) {
      part(".talk", row).appendChild(document.createElement("li")).textContent = line;
    }
    input.value = "";
  });
}

/** @param {import("./shapes.js").Insight} insight */
function makeConfirmed(insight) {
  const element = fromTemplate("confirmed-insight");
  const showWhy = whyIn(element);
  part("p", element).textContent = insight.hypothesis;
  onPress(part(".retract", element), () => change("/profile/verdict", { claim: insight.claim, agrees: false }));
  return { element, show: (/** @type {typeof insight} */ { events }) => showWhy(events) };
}

const showAsked = rowsIn(part("#asked"), keyOf, makeQuestion);
const showConfirmed = rowsIn(part("#confirmed ul"), ({ claim }) => claim, makeConfirmed);

/** One of each kind in turn. @param {import("./shapes.js").Summary} summary @returns {Question[]} */
function waiting({ proposals, active_insights, speculative_interests, speculative_avoidances }) {
  /** @param {string} kind @param {import("./shapes.js").Probe[]} probes */
  const guesses = (kind, probes) =>
    probes.map(({ domain, reason, events }) => ({ kind, name: domain, reason, events }));
  const kinds = [
    proposals.map(({ label, ref, statements: [{ text, events, claim }] }) => {
      return { kind: "proposal", name: `${label} · ${text}`, reason: "", events, claim, ref };
    }),
    active_insights
      .filter(({ validated }) => !validated)
      .map(({ hypothesis: name, events, claim, ref }) => ({ kind: "insight", name, reason: "", events, claim, ref })),
    guesses("interest", speculative_interests),
    guesses("avoidance", speculative_avoidances),
  ];
  const turns = kinds.flatMap((some) => some.map((question, turn) => ({ question, turn })));
  return turns.sort((one, other) => one.turn - other.turn).map(({ question }) => question);
}

/** @param {import("./shapes.js").Summary} summary */
export function showQuestions(summary) {
  const all = waiting(summary);
  // Those in view stay where they are, whatever has arrived.
  const staying = asked.flatMap((key) => all.filter((one) => keyOf(one) === key));
  const shown = [...new Set([...staying, ...all])].slice(0, room);
  const confirmed = summary.active_insights.filter(({ validated }) => validated);
  const more = part("#more-questions");
  asked = shown.map(keyOf);
  showAsked(shown);
  showConfirmed(confirmed);
  showText(more, all.length > room ? fill(more.dataset.text, { count: all.length - room }) : null);
  part("#questions").hidden = part("[href='#questions']").hidden = !part("#asked").childElementCount;
  part("#confirmed").hidden = !confirmed.length;
}

onPress(part("#more-questions"), () => {
  room += AT_A_TIME;
  return redraw();
});
