// Forgetting: the form that names what, and the dialog that previews it, asks, and tells the result.

import { call, sentence } from "./api.js";
import { fill, find, part, showText } from "./dom.js";
import { drawHappening } from "./happening.js";
import { redraw } from "./in-step.js";
import { onPress, onSubmit } from "./shell.js";

const dialog = find("#forgetting", HTMLDialogElement);
const form = find("#forget-form", HTMLFormElement);
const sources = find("[name=source]", HTMLSelectElement, form);
let selection = {};

/** @param {"preview" | "nothing" | "working" | "done" | "failed"} step */
function show(step) {
  dialog.dataset.step = step;
  for (const one of dialog.querySelectorAll("[data-steps]")) {
    if (one instanceof HTMLElement) one.hidden = !one.dataset.steps?.split(" ").includes(step);
  }
}

/** @param {import("./shapes.js").Forgotten} found */
function showCounts(found) {
  const counted = /** @type {const} */ (["events", "claims", "items", "cards", "saved", "archives", "backups"]);
  for (const name of counted) {
    part(`[data-count=${name}] strong`, dialog).textContent = found[name].toLocaleString();
    part(`[data-count=${name}]`, dialog).hidden = !found[name];
  }
  const kept = part("#kept");
  showText(kept, found.kept.length ? fill(kept.dataset.text, { kept: found.kept.join("; ") }) : null);
}

/** @param {object} chosen */
export async function offerToForget(chosen) {
  /** @type {import("./shapes.js").Forgotten} */
  const found = await call("/forget/preview", chosen);
  selection = chosen;
  showCounts(found);
  part("#examples").replaceChildren(...found.examples.map(drawHappening));
  part("#only-examples").hidden = found.examples.length >= found.events;
  show(found.events || found.items || found.claims || found.cards ? "preview" : "nothing");
  dialog.showModal();
}

async function forget() {
  show("working");
  try {
    showCounts(await call("/forget", selection));
    const isFromForm = "since" in selection;
    if (isFromForm) form.reset();
    await Promise.all([redraw(), offerSources()]);
    show("done");
  } catch (error) {
    part("#forget-problem").textContent = sentence(error);
    show("failed");
  }
  // A second Escape closes a dialog whatever the page says, and the result must still be seen.
  if (!dialog.open) dialog.showModal();
  part("#forget-close").focus();
}

export async function offerSources() {
  /** @type {[{counts: Record<string, number>}, {items: import("./shapes.js").Source[]}]} */
  const [{ counts }, { items }] = await Promise.all([call("/forget/sources"), call("/sources")]);
  const chosen = sources.value;
  const options = Object.entries(counts).map(([name, count]) => {
    const label = sources.dataset[name] ?? items.find((source) => source.name === name)?.label ?? name;
    return new Option(`${label} (${count})`, name, false, name === chosen);
  });
  sources.replaceChildren(sources.options[0], ...options);
}

onSubmit(form, () => offerToForget(Object.fromEntries(new FormData(form))));
onPress(part("#forget-now"), forget);
for (const id of ["#forget-cancel", "#forget-close"]) part(id).addEventListener("click", () => dialog.close());
dialog.addEventListener("cancel", (event) => dialog.dataset.step === "working" && event.preventDefault());
dialog.addEventListener("close", () => part("#examples").replaceChildren());
