// The form for one model: a provider, a key and a model's name, with the rest tucked away.

import { call, Refused } from "./api.js";
import { fill, find, part, showText } from "./dom.js";
import { controls, read, tell, telling, testModel, write } from "./fields.js";
import { onPress, onSubmit } from "./shell.js";

const MOST_OFFERED = 12;
const form = find("#editor", HTMLFormElement);
const [naming, address, key, model] = ["name", "base_url", "api_key", "model"].map((name) =>
  find(`[name=${name}]`, HTMLInputElement, form),
);
const addressField = part("#address-later .field");
const listing = part("#listing");

/** @type {Record<string, import("./shapes.js").Instance>} */
let instances = {};
/** The instance as it is saved, unless it is new. @type {import("./shapes.js").Instance | null} */
let saved = null;
/** @type {string[]} */
let offered = [];
// An answer is dropped if the provider, address or key has changed since it was asked for.
let connection = 0;

const chosen = () => find("[name=provider]:checked", HTMLInputElement, form);
/** @param {import("./shapes.js").Instance} instance */
const radioFor = ({ provider, base_url }) =>
  find(`[name=provider][value="${provider === "openai" && base_url ? "other" : provider}"]`, HTMLInputElement, form);

/** @param {import("./shapes.js").Instance} instance */
export const providerLabel = (instance) => instance.base_url || radioFor(instance).dataset.label;
export const isEditing = () => !form.hidden && !part("#after-provider").hidden;

/** @param {string | null} name @param {import("./shapes.js").Config} config */
export function openEditor(name, config) {
  instances = config.llm.instances;
  saved = name === null ? null : instances[name];
  form.reset();
  form.hidden = false;
  naming.readOnly = saved !== null;
  part("#cancel").hidden = !Object.keys(instances).length;
  part("#after-provider").hidden = part("#save").hidden = part("#test").hidden = !saved;
  if (!saved) return;
  /** @type {Record<string, unknown>} */
  const values = { ...saved, name, api_key: "" };
  for (const control of controls(form)) write(control, values[control.name] || null);
  // A price of nothing for cached tokens differs from no price.
  write(find("[name=cached_price]", HTMLInputElement), values.cached_price);
  radioFor(saved).checked = true;
  fitProvider();
}

function fitProvider() {
  const { value, dataset } = chosen();
  const kind = dataset.keyPage ? "online" : "own";
  const link = find("#key-page", HTMLAnchorElement);
  for (const words of [part("#key-title"), part("#key-label")]) words.textContent = words.dataset[kind] ?? "";
  link.href = dataset.keyPage ?? "";
  showText(link, dataset.keyPage ? fill(link.dataset.text, dataset) : null);
  address.placeholder = dataset.address ?? "";
  address.required = value === "other";
  part(dataset.keyPage ? "#address-later" : "#address-first").append(addressField);
  part("#address-later").hidden = !dataset.keyPage;
  part("#address-first").hidden = Boolean(dataset.keyPage);
  part("#after-provider").hidden = part("#save").hidden = part("#test").hidden = false;
  forgetAnswers();
}

function forgetAnswers() {
  const isMoved = saved && (chosen() !== radioFor(saved) || address.value.trim() !== saved.base_url);
  key.placeholder = (saved?.api_key && key.dataset[isMoved ? "again" : "kept"]) || "";
  connection += 1;
  offered = [];
  listing.hidden = part("#verdict").hidden = true;
  part("#offered").replaceChildren();
}

function chooseProvider() {
  // One provider's key must never go to another.
  key.value = address.value = model.value = "";
  if (!saved) naming.value = freeName(chosen().value.replace(".", "-"));
  fitProvider();
  // The arrow keys pass through every provider on the way.
  if (!chosen().matches(":focus-visible")) (address.required ? address : key).focus();
  if (!chosen().dataset.keyPage && !address.required) listModels();
}

/** @param {string} stem */
function freeName(stem) {
  let name = stem;
  for (let number = 2; Object.hasOwn(instances, name); number++) name = `${stem}-${number}`;
  return name;
}

function typed() {
  const { name, api_key, ...fields } = Object.fromEntries(controls(form).map((one) => [one.name, read(one)]));
  const provider = chosen().value === "other" ? "openai" : chosen().value;
  const instance = { provider, ...fields, vision: fields.vision || null, ...(api_key ? { api_key } : {}) };
  if (!saved && Object.hasOwn(instances, String(name))) throw new Refused(fill(form.dataset.taken, { name }));
  return { name: String(name ?? freeName("main")), instance };
}

function draft() {
  const { name, instance } = typed();
  return { instance_id: name, config: { llm: { instances: { [name]: instance } } } };
}

async function listModels() {
  // With no address, the key would go to OpenAI.
  if (!address.reportValidity()) return;
  const asked = connection;
  tell(listing, "waiting", listing.dataset.asking);
  await telling(listing, async () => {
    const { models, error } = await call("/config/discover-models", draft());
    if (asked !== connection) return;
    offered = models;
    if (!models.length) return tell(listing, "notice", error ?? listing.dataset.none);
    drawOffered();
  });
}

function drawOffered() {
  const sought = offered.includes(model.value) ? "" : model.value.trim().toLowerCase();
  const fitting = offered.filter((name) => name.toLowerCase().includes(sought));
  const count = fitting.length - MOST_OFFERED;
  part("#offered").replaceChildren(...fitting.slice(0, MOST_OFFERED).map(drawOffer));
  tell(listing, "waiting", count > 0 ? fill(listing.dataset.more, { count }) : null);
}

/** @param {string} name */
function drawOffer(name) {
  const item = document.createElement("li");
  const button = item.appendChild(document.createElement("button"));
  Object.assign(button, { type: "button", className: "chip", textContent: name });
  button.ariaPressed = String(name === model.value);
  button.addEventListener("click", () => {
    model.value = name;
    part("#verdict").hidden = true;
    for (const chip of part("#offered").querySelectorAll("button")) chip.ariaPressed = String(chip === button);
  });
  return item;
}

/** @param {(name: string, instance: object) => Promise<void>} save */
export function onSave(save) {
  onSubmit(form, () =>
    telling(part("#verdict"), async () => {
      const { name, instance } = typed();
      await save(name, instance);
      key.value = "";
    }),
  );
}

part(".providers").addEventListener("change", chooseProvider);
address.addEventListener("input", forgetAnswers);
key.addEventListener("input", (event) => {
  forgetAnswers();
  if (event instanceof InputEvent && event.inputType === "insertFromPaste") listModels();
});
model.addEventListener("input", () => {
  part("#verdict").hidden = true;
  if (offered.length) drawOffered();
});
// A browser cannot point at a bad field while it is folded away.
part("#instance-more").addEventListener("invalid", () => part("#instance-more").setAttribute("open", ""), true);
onPress(part("#list-models"), listModels);
onPress(part("#test"), async () => {
  if (form.reportValidity()) await telling(part("#verdict"), () => testModel(part("#verdict"), draft()));
});
