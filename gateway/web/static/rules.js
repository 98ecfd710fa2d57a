// The rules page: add a rule, remove one, and see what each has hidden.

import { call } from "./api.js";
import { fill, find, fromTemplate, part } from "./dom.js";
import { act, onPress, onSubmit } from "./shell.js";

const form = find("#rule-form", HTMLFormElement);

async function drawRules() {
  /** @type {{items: import("./shapes.js").Rule[]}} */
  const { items } = await call("/rules");
  part("#rule-list").replaceChildren(...items.reverse().map(drawRule));
  part("#no-rules").hidden = items.length > 0;
}

/** @param {import("./shapes.js").Rule} rule */
function drawRule({ id, wording, hidden }) {
  const row = fromTemplate("rule");
  const summary = part("summary", row);
  part("strong", row).textContent = wording;
  summary.textContent = fill(summary.dataset.text, { count: hidden.length });
  for (const { title, url } of hidden) {
    const link = part("ul", row).appendChild(document.createElement("li")).appendChild(document.createElement("a"));
    link.textContent = title;
    if (url) Object.assign(link, { href: url, target: "_blank", rel: "noopener noreferrer" });
  }
  onPress(part("button", row), () => call("/rules/remove", { id }).then(drawRules));
  return row;
}

async function offerSources() {
  /** @type {{items: import("./shapes.js").Source[]}} */
  const { items } = await call("/sources");
  part("[name=source]").append(
    ...items.filter(({ enabled }) => enabled).map(({ label, name }) => new Option(label, name)),
  );
}

const kind = find("[name=kind]", HTMLSelectElement);
kind.addEventListener("change", () => {
  part("#asking").textContent = part("#asking").dataset[kind.value] ?? "";
  part("[name=value]").inputMode = /^(min|max)_/.test(kind.value) ? "numeric" : "text";
});
onSubmit(form, async () => {
  await call("/rules", Object.fromEntries(new FormData(form)));
  find("[name=value]", HTMLInputElement).value = "";
  await drawRules();
});
act(form, () => Promise.all([drawRules(), offerSources()]));
