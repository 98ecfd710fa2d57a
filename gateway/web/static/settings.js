// The General settings page. Each row saves by itself, and shows what is in force whoever changed it.

import { call, listen, sentence } from "./api.js";
import { fill, find, part, showText } from "./dom.js";
import { controls, patchOf, read, valueAt, write } from "./fields.js";
import { lookAtAutostart } from "./settings-autostart.js";
import "./settings-backup.js";
import { drawPrivacy } from "./settings-privacy.js";
import { inTurn, isSaving, save } from "./settings-saving.js";
import "./shell.js";

/** @type {import("./settings-shapes.js").Settings} */
let settings;
/** How each row is drawn from the settings. @type {Map<HTMLElement, () => void>} */
const drawings = new Map();

/** @param {typeof settings} latest */
function accept(latest) {
  // The page's words come from the daemon.
  if (settings && latest.language !== settings.language) location.reload();
  settings = latest;
}

function draw() {
  for (const [row, drawRow] of drawings) if (!isSaving(row)) drawRow();
  showExploring();
}

/** @param {[string, unknown][]} values */
const put = async (values) => accept((await call("/config", patchOf(values), { method: "PUT" })).config);

/** A row with one control, named after its setting. @param {HTMLElement} row */
function plainRow(row) {
  const [control] = controls(row);
  drawings.set(row, () => write(control, valueAt(settings, control.name)));
  control.addEventListener("change", () => {
    const value = read(control);
    save(row, () => put([[control.name, value]]), draw);
  });
}

/** A switch with its times, which are empty while it is off. @param {HTMLElement} row */
function timedRow(row) {
  const toggle = find(".switch", HTMLInputElement, row);
  const times = controls(part(".times", row));
  const saved = () => times.map(({ name }) => valueAt(settings, name));
  /** @type {unknown[]} What turning it on brings back. Null is the usual time. */
  let lastOn = times.map(() => null);
  /** @param {unknown[]} values */
  const saveTimes = (values) => save(row, () => put(times.map(({ name }, at) => [name, values[at]])), draw);

  drawings.set(row, () => {
    const values = saved();
    toggle.checked = values.every(Boolean);
    part(".times", row).hidden = !toggle.checked;
    if (toggle.checked) lastOn = values;
    // Writing the same time again would lose a half-typed hour.
    for (const [at, time] of times.entries()) if (time.value !== values[at]) write(time, values[at]);
  });
  toggle.addEventListener("change", () => saveTimes(toggle.checked ? lastOn : times.map(() => "")));
  for (const time of times) {
    time.addEventListener("change", () => {
      if (!times.every(read)) return;
      // Now, since the row may be turned off before it is next drawn.
      lastOn = times.map(read);
      saveTimes(lastOn);
    });
    time.addEventListener("blur", draw);
  }
}

/** @param {HTMLElement} row */
function pauseRow(row) {
  const toggle = find(".switch", HTMLInputElement, row);
  drawings.set(row, () => write(toggle, !settings.learning));
  toggle.addEventListener("change", () => {
    const on = !toggle.checked;
    save(row, async () => (settings.learning = (await call("/learning", { on })).on), draw);
  });
}

/** A proxy of the user's own is saved only with its address, which stays in its box if it is refused. @param {HTMLElement} row */
function networkRow(row) {
  const [proxy, route] = controls(row);
  const form = part("#proxy");
  let isDraft = false;
  /** @param {boolean} wasSaved */
  const afterDraft = (wasSaved) => {
    isDraft = !wasSaved;
    draw();
  };

  drawings.set(row, () => {
    if (isDraft) return;
    write(route, settings.network.route);
    write(proxy, settings.network.proxy);
    form.hidden = route.value !== "custom";
  });
  route.addEventListener("change", () => {
    const chosen = route.value;
    form.hidden = chosen !== "custom";
    isDraft = chosen === "custom" && !settings.network.proxy;
    if (!isDraft) save(row, () => put([[route.name, chosen]]), draw);
  });
  proxy.required = true;
  proxy.addEventListener("input", () => (isDraft = true));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    // Proxy programs show their address with no scheme.
    const address = proxy.value.trim().replace(/^(?!.*:\/\/)(?=.)/, "http://");
    save(
      row,
      () =>
        put([
          [route.name, "custom"],
          [proxy.name, address],
        ]),
      afterDraft,
    );
  });
}

const adventure = find("[name='pool.adventure']", HTMLInputElement);

function showExploring() {
  const [hint, level] = [part("#exploring"), adventure.valueAsNumber];
  hint.textContent = fill(level ? hint.dataset.some : hint.dataset.none, { level });
}

async function look() {
  const [latest, { items }] = await Promise.all([call("/config"), call("/sources")]);
  const isFirst = !settings;
  accept(latest);
  draw();
  drawPrivacy(settings, items);
  part("#general").hidden = false;
  part("#unread").hidden = true;
  // The browser looked for the address's anchor while it was still hidden.
  if (isFirst) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

/** @param {() => Promise<void>} looking */
const refresh = (looking) => inTurn(() => looking().catch((error) => showText(part("#unread"), sentence(error))));

for (const row of document.querySelectorAll(".setting:not([id])")) if (row instanceof HTMLElement) plainRow(row);
timedRow(part("#picks"));
timedRow(part("#quiet"));
pauseRow(part("#pause"));
networkRow(part("#network"));
adventure.addEventListener("input", showExploring);
listen(({ type }) => {
  if (type === "connected" || type === "config_reloaded") refresh(look);
  if (type === "connected") refresh(lookAtAutostart);
});
refresh(look);
refresh(lookAtAutostart);
