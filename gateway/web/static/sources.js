// The list of sources. Each is drawn once and then updated, so that nothing being typed is lost.

import { call } from "./api.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { openLogin } from "./login.js";
import { act, onPress, onSubmit } from "./shell.js";

/** @type {Map<string, HTMLElement>} */
const drawn = new Map();
let switching = Promise.resolve();
// While a switch is being saved, what the daemon says of it is out of date.
let unsaved = 0;

export async function drawSources() {
  /** @type {{items: import("./shapes.js").Source[]}} */
  const { items } = await call("/sources");
  for (const source of items) update(drawn.get(source.name) ?? create(source), source);
}

export async function anySourceOn() {
  await switching;
  return (await call("/runtime-status")).sources_on.length > 0;
}

/** @param {string} path @param {object} body */
const change = (path, body) => call(path, body).finally(drawSources);

/** @param {import("./shapes.js").Source} source */
function create({ name, label, summary, subscribes_to }) {
  const box = fromTemplate("source");
  const toggle = find(".switch", HTMLInputElement, box);
  const address = find("form input", HTMLInputElement, box);
  part("strong", box).textContent = label;
  part(".summary", box).textContent = summary;
  part("form", box).hidden = subscribes_to !== "addresses";
  toggle.addEventListener("change", () => {
    const enabled = toggle.checked;
    const save = () => call("/sources/switch", { name, enabled }).finally(() => unsaved--);
    unsaved++;
    switching = switching.then(() => act(toggle, () => save().finally(drawSources)));
  });
  onSubmit(part("form", box), async () => {
    await change("/subscriptions", { address: address.value });
    address.value = "";
  });
  onPress(part(".log-in", box), () => openLogin(name).then(drawSources));
  onPress(part(".log-out", box), () => change("/accounts/logout", { name }));
  drawn.set(name, box);
  part("#source-list").append(box);
  return box;
}

/** @param {HTMLElement} box @param {import("./shapes.js").Source} source */
function update(box, source) {
  const { account } = source;
  const usage = part(".usage", box);
  const standing = part(".account span", box);
  // Files are added from the command line, so an empty source of files has nothing to offer here.
  box.hidden = source.subscribes_to === "files" && !source.subscriptions.length;
  if (!unsaved) find(".switch", HTMLInputElement, box).checked = source.enabled;
  showText(part(".notice", box), source.problem);
  showText(usage, source.requests_today ? fill(usage.dataset.text, source) : null);
  part(".account", box).hidden = !account;
  part(".log-in", box).hidden = Boolean(account?.logged_in);
  part(".log-out", box).hidden = !account?.logged_in;
  standing.textContent = account?.logged_in ? fill(standing.dataset.in, account) : (standing.dataset.out ?? "");
  part(".subscriptions", box).replaceChildren(...source.subscriptions.map(drawSubscription));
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
