// The memory page: search, the links between what was found, things to remember, coverage and the log.

import { call, listen, sentence } from "./api.js";
import { day, moment } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { drawGraph, listGraph } from "./memory-graph.js";
import { drawHit } from "./memory-hit.js";
import { act, onPress, onSubmit } from "./shell.js";

/** @typedef {import("./memory-hit.js").Hit} Hit */
/** @typedef {{id: string, text: string, agent: string, at: string}} Memory */
/** @typedef {{at: string, asker: string, items: {text: string, in_prompt: boolean}[]}} Search */

const MOST_SEEDS = 16;
// More than these cannot be read as a picture.
const DRAWN = 60;
const COVERAGE_EVERY_MS = 3000;

const search = find("#search", HTMLFormElement);
const time = find("[name=time]", HTMLSelectElement);
const asOf = find("[name=as_of]", HTMLInputElement);
const depth = find("#depth", HTMLSelectElement);
/** @type {string[]} */
let found = [];
/** @type {string[]} */
let seeds = [];
let server = "";
let coverageTimer = 0;

async function runSearch() {
  const outcome = part("#outcome");
  const asked = [...new FormData(search)].map(([name, value]) => [name, String(value)]);
  outcome.textContent = outcome.dataset.busy ?? "";
  /** @type {{items: Hit[], mode: string, notes: string[]}} */
  const { items, mode, notes } = await call(`/memory/search?limit=20&${new URLSearchParams(asked)}`).finally(() =>
    outcome.replaceChildren(),
  );
  found = items.map(({ id }) => id);
  outcome.textContent = fill(outcome.dataset[items.length ? mode : "none"], { count: items.length });
  showText(part("#notes"), notes.join(" "));
  part("#hits").replaceChildren(...items.map((hit) => drawHit(hit, showLinks)));
  part("#link-all").hidden = items.length < 2;
  part("#links").hidden = true;
}

/** @param {string[]} chosen */
async function showLinks(chosen) {
  seeds = chosen;
  await drawLinks();
  part("#links").focus({ preventScroll: true });
  part("#links").scrollIntoView();
}

async function drawLinks() {
  const when = { time: time.value, as_of: asOf.disabled ? "" : asOf.value };
  /** @type {import("./memory-graph.js").Graph} */
  const graph = await call("/memory/associations", { seeds, depth: Number(depth.value), limit: DRAWN, ...when });
  const note = part("#graph-note");
  const state = graph.partial ? "partial" : graph.edges.length ? "whole" : "none";
  note.textContent = fill(note.dataset[state], { count: graph.nodes.length });
  part("#links").hidden = false;
  part("#chosen").replaceChildren();
  drawGraph(graph, (hit) => {
    part("#chosen").replaceChildren(drawHit(hit, showLinks));
    part("#chosen").scrollIntoView({ block: "nearest" });
  });
  part("#link-list").replaceChildren(...listGraph(graph));
}

async function drawMemories() {
  /** @type {{items: Memory[]}} */
  const { items } = await call("/memories");
  part("#memories").replaceChildren(...items.map(drawMemory));
  part("#no-memories").hidden = items.length > 0;
}

/** @param {Memory} memory */
function drawMemory({ id, text, agent, at }) {
  const row = fromTemplate("kept");
  const [about, forget] = [part("small", row), part("button", row)];
  part("span", row).textContent = text;
  about.textContent = agent ? `${day(at)} · ${fill(about.dataset.agent, { agent })}` : day(at);
  onPress(forget, async () => {
    if (forget.textContent !== forget.dataset.sure) return forget.replaceChildren(forget.dataset.sure ?? "");
    await call("/memories/forget", { id });
    clearFindings();
    await drawAll();
  });
  return row;
}

/** They may quote what has just been forgotten. */
function clearFindings() {
  for (const shown of ["#hits", "#outcome", "#chosen", "#link-list"]) part(shown).replaceChildren();
  for (const shown of ["#links", "#link-all", "#notes"]) part(shown).hidden = true;
  find("#graph", SVGElement).replaceChildren();
}

async function drawCoverage() {
  const { words, meaning } = await call("/memory/status");
  const count = Object.values(words.indexed).reduce((sum, more) => sum + more, 0);
  const [byWords, byMeaning, cut] = [part("#by-words"), part("#by-meaning"), part("#cut")];
  byWords.textContent = fill(byWords.dataset[words.complete ? "whole" : "part"], { count, waiting: words.waiting });
  showText(byMeaning, meaning.state === "off" ? null : fill(byMeaning.dataset.text, meaning));
  showText(cut, meaning.cut && meaning.state !== "off" ? fill(cut.dataset.text, meaning) : null);
  const bar = { max: meaning.eligible || 1, value: meaning.embedded, hidden: meaning.state !== "working" };
  Object.assign(part("#embedded"), bar);
  part("#detail").textContent = meaning.detail;
  server = meaning.server;
  const canStart = ["not_started", "stopped", "waiting", "failing"].includes(meaning.state);
  const canStop = meaning.state === "working" || (server && !["not_started", "stopped"].includes(meaning.state));
  const [start, stop] = [part("#start"), part("#stop")];
  showText(start, (canStart && start.dataset[meaning.state === "not_started" ? "remote" : "local"]) || null);
  showText(stop, (canStop && stop.dataset[server ? "remote" : "local"]) || null);
  clearTimeout(coverageTimer);
  if (meaning.state === "working" || !words.complete) {
    coverageTimer = setTimeout(() => drawCoverage().catch(sentence), COVERAGE_EVERY_MS);
  }
}

async function drawLog() {
  /** @type {{items: Search[]}} */
  const { items } = await call("/memory/log?limit=8");
  const log = part("#log");
  // One that is being read is not closed under the reader.
  if (!log.querySelector("[open]")) log.replaceChildren(...items.map(drawSearch));
}

/** @param {Search} line */
function drawSearch(line) {
  const words = part("#log").dataset;
  const row = document.createElement("li");
  const heading = fill(words[line.asker], { ...line, at: moment(line.at) });
  if (!line.items.length) return Object.assign(row, { textContent: heading, className: "aside" });
  const details = row.appendChild(document.createElement("details"));
  details.appendChild(document.createElement("summary")).textContent = heading;
  const list = details.appendChild(document.createElement("ul"));
  for (const { text, in_prompt } of line.items) {
    const one = list.appendChild(document.createElement("li"));
    if (in_prompt) one.appendChild(document.createElement("strong")).textContent = words.used ?? "";
    one.append(text || (words.gone ?? ""));
  }
  return row;
}

const drawAll = () => Promise.all([drawMemories(), drawCoverage(), drawLog()]);

time.addEventListener("change", () => {
  asOf.disabled = part("#day").hidden = time.value !== "as_of";
});
search.addEventListener("change", ({ target }) => {
  if (target !== part("[name=text]", search) && search.checkValidity()) search.requestSubmit();
});
onSubmit(search, runSearch);
onPress(part("#link-all"), () => showLinks(found.slice(0, MOST_SEEDS)));
depth.addEventListener("change", () => act(depth, drawLinks));
onSubmit(part("#remember"), async () => {
  const text = find("#remember input", HTMLInputElement);
  await call("/memories", { text: text.value, own_words: true });
  text.value = "";
  await drawMemories();
});
onPress(part("#start"), () => call("/memory/prepare", { server }).then(drawCoverage));
onPress(part("#stop"), () => call("/memory/prepare", { start: false }).then(drawCoverage));
listen(({ type }) => {
  if (type === "forgotten") clearFindings();
  if (["connected", "memory.changed", "forgotten"].includes(type)) drawAll().catch(sentence);
});
act(part("#memories"), drawAll);
