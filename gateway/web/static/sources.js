// The sources, in groups. Each is drawn once and then updated, so that nothing being typed is lost.

import { call } from "./api.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { act, onPress, onSubmit } from "./shell.js";
import { openLogin } from "./source-login.js";

/** @type {Map<string, HTMLElement>} */
const drawn = new Map();
let switching = Promise.resolve();
// While a switch is being saved, what the daemon says of it is out of date.
let unsaved = 0;

export async function drawSources() {
  /** @type {{items: import("./shapes.js").Source[]}} */
  const { items } = await call("/sources");
  for (const source of items) update(drawn.get(source.name) ?? create(source), source);
  const inBrowser = items.filter(({ needs }) => needs === "extension");
  const folded = find("[data-needs=extension]", HTMLDetailsElement);
  // Only at first, so that it stays as the user leaves it.
  if (folded.hidden) folded.open = inBrowser.some(({ enabled }) => enabled);
  folded.hidden = !inBrowser.length;
  part("#extension-names").textContent = inBrowser.map(({ label }) => label).join(" · ");
}

export async function anySourceOn() {
  await switching;
  return (await call("/runtime-status")).sources_on.length > 0;
}

/** @param {string} path @param {object} body */
const change = (path, body) => call(path, body).finally(drawSources);

/** @param {HTMLInputElement} toggle @param {string} path @param {string} name */
function onSwitch(toggle, path, name) {
  toggle.addEventListener("change", () => {
    const enabled = toggle.checked;
    const save = () => call(path, { name, enabled }).finally(() => unsaved--);
    unsaved++;
    switching = switching.then(() => act(toggle, () => save().finally(drawSources)));
  });
}

/** @param {import("./shapes.js").Source} source */
function create(source) {
  const { name, label, account } = source;
  const box = fromTemplate("source");
  const toggle = find(".switch", HTMLInputElement, box);
  const program = part(".program span", box);
  part("strong", box).textContent = toggle.ariaLabel = label;
  part(".about", box).textContent = source.summary;
  part(".program", box).hidden = !source.program;
  program.textContent = fill(program.dataset.text, source);
  onSwitch(toggle, "/sources/switch", name);
  onSwitch(find(".program input", HTMLInputElement, box), "/sources/program", name);
  part(".account", box).hidden = !account;
  if (account) onPress(part(".log-in", box), () => openLogin(source, account).then(drawSources));
  onPress(part(".connect", box), () => change("/accounts/cookie", { name }));
  onPress(part(".sync", box), () => change("/accounts/sync", { name }));
  onPress(part(".log-out", box), () => change("/accounts/logout", { name }));
  drawn.set(name, box);
  part(`[data-needs=${source.needs}] .source-list`).append(box);
  return box;
}

/** @param {HTMLElement} box @param {import("./shapes.js").Source} source */
function update(box, source) {
  const { account, health } = source;
  const usage = part(".usage", box);
  // The box for addresses stands for all of these, until one has something in it. But an address may need a program.
  box.hidden = source.needs === "address" && !(source.subscriptions.length || source.enabled || source.program);
  box.dataset.state = health.state;
  if (!unsaved) {
    find(".switch", HTMLInputElement, box).checked = source.enabled;
    find(".program input", HTMLInputElement, box).checked = source.use_program;
  }
  showText(part(".health", box), source.enabled ? health.label : null);
  showText(part(".notice", box), health.is_fine ? null : health.sentence);
  showText(usage, source.enabled || source.requests_today ? fill(usage.dataset.text, source) : null);
  if (account) updateAccount(box, account);
  part(".subscriptions", box).replaceChildren(...source.subscriptions.map(drawSubscription));
}

/** @param {HTMLElement} box @param {import("./shapes.js").Account} account */
function updateAccount(box, account) {
  const [who, state] = [part(".who", box), part(".login-state", box)];
  const asksForSomething = account.has_qr_code || Boolean(account.login_with);
  who.textContent = fill(account.logged_in ? who.dataset.in : who.dataset.out, account);
  state.textContent = state.dataset[account.logged_in ? "in" : "out"] ?? "";
  showText(part(".synced", box), account.last_sync?.sentence ?? null);
  part(".log-in", box).hidden = account.logged_in || !asksForSomething;
  part(".connect", box).hidden = account.logged_in || asksForSomething;
  part(".sync", box).hidden = part(".log-out", box).hidden = !account.logged_in;
}

/** @param {import("./shapes.js").Subscription} subscription */
function drawSubscription({ id, title, address, problem }) {
  const row = fromTemplate("subscription");
  part("strong", row).textContent = title;
  part(".aside", row).textContent = problem ?? address;
  row.classList.toggle("failing", Boolean(problem));
  onPress(part("button", row), () => change("/subscriptions/remove", { id }));
  return row;
}

onSubmit(part("#address-form"), async () => {
  const address = find("#address", HTMLInputElement);
  const { source } = await change("/subscriptions", { address: address.value });
  address.value = "";
  find("details", HTMLDetailsElement, drawn.get(source)).open = true;
});
