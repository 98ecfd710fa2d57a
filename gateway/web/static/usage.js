// The usage page: today against the cap, each day by job, and every call as it was sent.

import { call } from "./api.js";
import { fill, find, fromTemplate, part } from "./dom.js";
import { act, onPress } from "./shell.js";

const FIRST_CALLS = 10;
const ALL_CALLS = 200;
const language = document.documentElement.lang;
const days = find("#days", HTMLSelectElement);

/** @param {string} tag @param {string} text @param {string} [className] */
const element = (tag, text, className = "") =>
  Object.assign(document.createElement(tag), { textContent: text, className });

/** Large counts are rounded, so that the table fits a phone. @param {number} count */
const short = (count) =>
  count.toLocaleString(language, count < 10_000 ? {} : { notation: "compact", maximumSignificantDigits: 3 });

async function drawUsage() {
  /** @type {import("./shapes.js").Usage} */
  const { today_tokens, daily_tokens, summary, total, items } = await call(`/usage?days=${days.value}`);
  find("#today", HTMLProgressElement).value = daily_tokens ? today_tokens / daily_tokens : 1;
  part("#today-words").textContent = summary;
  part("#usage").hidden = part("#usage-note").hidden = !items.length;
  part("#no-usage").hidden = items.length > 0;
  const rows = items.flatMap(({ day, job_label, spent }, index) => [
    ...(day === items[index - 1]?.day ? [] : [dayRow(day)]),
    figuresRow(job_label, spent),
  ]);
  part("#usage tbody").replaceChildren(...rows);
  part("#usage tfoot").replaceChildren(figuresRow(part("#usage").dataset.total ?? "", total));
}

/** @param {string} day */
function dayRow(day) {
  const row = element("tr", "", "day");
  const name = new Date(`${day}T12:00`).toLocaleDateString(language, {
    month: "long",
    day: "numeric",
    weekday: "short",
  });
  row.append(Object.assign(element("th", name), { colSpan: 6 }));
  return row;
}

/** @param {string} label @param {import("./shapes.js").Spent} spent */
function figuresRow(label, { calls, input_tokens, cached_tokens, output_tokens, cost }) {
  const row = element("tr", "");
  const counts = [calls, input_tokens, cached_tokens, output_tokens].map(short);
  const price = cost ? cost.toFixed(cost < 1 ? 4 : 2) : "–";
  row.append(element("th", label), ...[...counts, price].map((figure) => element("td", figure)));
  return row;
}

/** @param {number} limit */
async function drawCalls(limit) {
  /** @type {{items: import("./shapes.js").Call[]}} */
  const { items } = await call(`/traces?limit=${limit}`);
  part("#calls").replaceChildren(...items.map(drawCall));
  part("#no-calls").hidden = items.length > 0;
  part("#all-calls").hidden = limit === ALL_CALLS || items.length < limit;
}

/** @param {import("./shapes.js").Call} made */
function drawCall({ id, at, job_label, instance, model, outcome, outcome_label, seconds, spent }) {
  const row = fromTemplate("call");
  const [details, facts] = [find("details", HTMLDetailsElement, row), part("small", row)];
  part("strong", row).textContent = job_label;
  part(".outcome", row).textContent = outcome_label;
  part(".outcome", row).classList.toggle("failed", outcome !== "ok");
  facts.textContent = fill(facts.dataset.text, {
    at: new Date(at).toLocaleString(language, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }),
    model: `${instance} / ${model}`,
    tokens: (spent.input_tokens + spent.output_tokens).toLocaleString(language),
    seconds,
  });
  details.addEventListener("toggle", () => details.open && act(details, () => drawTrace(id, part(".sent", row))));
  return row;
}

/** @param {number} id @param {HTMLElement} place */
async function drawTrace(id, place) {
  /** @type {import("./shapes.js").Trace} */
  const { sections, trimmed, reply, problem } = await call(`/trace?id=${id}`);
  const texts = [...sections, ...(reply ? [{ name: "reply", text: reply }] : [])];
  place.replaceChildren(
    ...(problem ? [element("p", problem, "notice")] : []),
    ...trimmed.map(({ message }) => element("p", message)),
    ...texts.flatMap(({ name, text }) => [element("h3", place.dataset[name] ?? name), element("pre", text)]),
  );
}

days.addEventListener("change", () => act(days, drawUsage));
onPress(part("#all-calls"), () => drawCalls(ALL_CALLS));
act(days, () => Promise.all([drawUsage(), drawCalls(FIRST_CALLS)]));
