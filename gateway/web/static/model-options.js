// "More settings" on the Model page. Only what the user has touched is sent.

import { call } from "./api.js";
import { find, part } from "./dom.js";
import { controls, patchOf, read, tell, telling, valueAt, write } from "./fields.js";
import { onSubmit } from "./shell.js";

const form = find("#options", HTMLFormElement);
const verdict = part("#options-verdict");
const embedder = find("[name='embedding.provider']", HTMLSelectElement);
const folder = find("[name='embedding.folder']", HTMLInputElement);
/** @type {Set<EventTarget | null>} */
const touched = new Set();

/** @param {import("./shapes.js").Config} config */
export function drawOptions(config) {
  const names = Object.keys(config.llm.instances);
  for (const control of controls(form).filter((one) => !touched.has(one))) {
    const value = valueAt(config, control.name);
    if (Array.isArray(value)) control.replaceChildren(...chainOptions(value, names));
    write(control, value);
  }
  // The page offers the folder as a choice of its own. In the settings it is the built-in model with a folder.
  if (!touched.has(embedder) && embedder.value === "builtin" && folder.value) embedder.value = "folder";
  part("#jobs").hidden = names.length < 2;
  showWhatApplies();
}

/** @param {string[]} own @param {string[]} names */
function chainOptions(own, names) {
  const inTurn = names.map((first) => [first, ...names.filter((name) => name !== first)]);
  const chains = [[], own, ...names.map((name) => [name]), ...inTurn];
  const labels = new Map(chains.map((chain) => [JSON.stringify(chain), chain.join(" → ")]));
  return [...labels].map(([value, label]) => new Option(label || part("#jobs").dataset.usual, value));
}

function showWhatApplies() {
  for (const field of form.querySelectorAll("label")) {
    if (!field.dataset.when) continue;
    const [name, value] = field.dataset.when.split("=");
    field.hidden = find(`[name="${name}"]`, HTMLSelectElement).value !== value;
  }
  folder.required = embedder.value === "folder";
}

function changes() {
  const changed = controls(form).filter((one) => touched.has(one));
  const patch = patchOf(changed.map((one) => [one.name, one.closest("#jobs") ? JSON.parse(one.value) : read(one)]));
  if (touched.has(embedder) && embedder.value === "builtin") patch.embedding.folder = null;
  if (touched.has(embedder) && embedder.value === "folder") patch.embedding.provider = "builtin";
  return patch;
}

form.addEventListener("input", ({ target }) => {
  touched.add(target);
  verdict.hidden = true;
  showWhatApplies();
});
// A saved key shows as a mask, which pasting should replace and not extend.
const serverKey = find("[name='embedding.api_key']", HTMLInputElement);
serverKey.addEventListener("focus", () => serverKey.select());
onSubmit(form, () =>
  telling(verdict, async () => {
    const { config, message } = await call("/config", changes(), { method: "PUT" });
    touched.clear();
    drawOptions(config);
    tell(verdict, "done", message);
  }),
);
if (location.hash === "#more") part("#more").setAttribute("open", "");
