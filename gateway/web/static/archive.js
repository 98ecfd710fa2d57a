// The archive page: its tasks, and one archived page to read.

import { call, listen, sentence } from "./api.js";
import { day } from "./dates.js";
import { find, fromTemplate, part, showText } from "./dom.js";
import { change, drawWith, redraw } from "./in-step.js";
import { act, onPress, onSubmit, toast } from "./shell.js";

/**
 * @typedef {Record<"url" | "status" | "status_label" | "note" | "title" | "topic" | "summary" | "source" | "author"
 *   | "date" | "added_at", string> & {id: number, files: string[], is_new: boolean}} Task
 * @typedef {{total: number, counts: Record<string, number>, use_chromium: boolean, items: Task[]}} Tasks
 */

const PAGE = 50;
const adding = find("#add", HTMLFormElement);
const chromium = find("#chromium", HTMLInputElement);
const query = find("#query", HTMLInputElement);
const pasting = find("#pasting", HTMLDialogElement);
const pasted = find("form", HTMLFormElement, pasting);
const removing = find("#removing", HTMLDialogElement);
const reader = part("#reader");
const chips = [...document.querySelectorAll("button[data-status]")].filter((chip) => chip instanceof HTMLElement);
let status = "";
let pages = 1;
// The tasks that the two dialogs are about, and the page that is open.
let pastingFor = 0;
let removingFor = 0;
/** @type {{task: Task, html: string} | null} */
let open = null;

/** @param {Task} task */
const nameOf = (task) => task.title || task.url;
/** @param {Task} task */
const siteOf = (task) => task.url.split("/")[2];

async function draw() {
  const number = /^#(\d+)$/.exec(location.hash)?.[1];
  const page = number ? await call(`/archive/task?id=${number}`).catch((error) => toast(sentence(error))) : null;
  const was = open;
  open = page ?? null;
  if (!open) await drawList();
  else if (JSON.stringify(open) !== JSON.stringify(was)) drawPage(open.task, open.html);
  part("#overview").hidden = Boolean(open);
  reader.hidden = !open;
  if (open && !was) part("h1", reader).focus();
  if (was && !open) document.getElementById(`task-${was.task.id}`)?.focus();
}

async function drawList() {
  const asked = `/archive?${new URLSearchParams({ status, query: query.value })}&limit=${PAGE}`;
  /** @type {Tasks[]} */
  const read = await Promise.all(Array.from({ length: pages }, (_, page) => call(`${asked}&offset=${page * PAGE}`)));
  const [{ total, counts, use_chromium }] = read;
  const all = Object.values(counts).reduce((sum, count) => sum + count);
  for (const chip of chips) {
    const count = chip.dataset.status ? counts[chip.dataset.status] : all;
    part("span", chip).textContent = count.toLocaleString();
    chip.ariaPressed = String(chip.dataset.status === status);
    chip.hidden = !count && chip.dataset.status !== status;
  }
  chromium.checked = use_chromium;
  part("#narrowing").hidden = !all && !status && !query.value;
  part("#empty").hidden = all > 0;
  part("#no-match").hidden = !all || total > 0;
  const focused = document.activeElement?.id;
  part("#tasks").replaceChildren(...read.flatMap(({ items }) => items).map(drawTask));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  part("#more").hidden = pages * PAGE >= total;
}

/** @param {Task} task */
function drawTask(task) {
  const row = fromTemplate("task");
  const isKept = task.status === "archived";
  const name = find(".name", HTMLAnchorElement, row);
  Object.assign(name, { id: `task-${task.id}`, textContent: nameOf(task) });
  Object.assign(name, isKept ? { href: `#${task.id}` } : { href: task.url, target: "_blank", rel: "noreferrer" });
  showText(part(".byline strong", row), isKept ? null : task.status_label);
  part(".byline span", row).textContent = [siteOf(task), task.topic, day(task.added_at)].filter(Boolean).join(" · ");
  showText(part(".summary", row), task.summary);
  showText(part(".note", row), isKept ? null : task.note);
  const isStuck = !isKept && Boolean(task.note);
  /** @type {[string, boolean, () => Promise<void>][]} */
  const buttons = [
    ["paste", isStuck, async () => offerPasting(task)],
    ["retry", isStuck, () => change("/archive/retry", { id: task.id })],
    ["remove", true, async () => offerRemoving(task)],
  ];
  for (const [does, isOffered, action] of buttons) {
    const button = Object.assign(part(`[data-does=${does}]`, row), { id: `${does}-${task.id}`, hidden: !isOffered });
    button.setAttribute("aria-describedby", name.id);
    onPress(button, action);
  }
  return row;
}

/** @param {Task} task @param {string} html */
function drawPage(task, html) {
  part("h1", reader).textContent = nameOf(task);
  const facts = [siteOf(task), task.author, task.date, task.topic, reader.dataset[task.source]];
  part(".byline", reader).textContent = facts.filter(Boolean).join(" · ");
  showText(part(".note", reader), task.note);
  find("#original", HTMLAnchorElement).href = task.url;
  for (const link of reader.querySelectorAll("a[data-file]")) {
    const file = link.getAttribute("data-file") ?? "";
    Object.assign(link, { href: `/archive/${task.id}/${file}`, hidden: !task.files.includes(file) });
  }
  // The daemon made this from Markdown, with every tag in the text escaped and only web links kept.
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const link of body.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
  for (const picture of body.querySelectorAll(".picture")) {
    picture.prepend(`${reader.dataset.picture}${picture.textContent ? " · " : ""}`);
  }
  for (const wide of body.querySelectorAll("pre, table")) wide.setAttribute("tabindex", "0");
  part("#body").replaceChildren(...body.childNodes);
}

/** @param {Task} task */
function offerPasting(task) {
  // Closing the dialog by mistake must not lose what was pasted.
  if (pastingFor !== task.id) {
    pasted.reset();
    find("[name=title]", HTMLInputElement, pasted).value = task.title;
  }
  pastingFor = task.id;
  find("a", HTMLAnchorElement, pasted).href = task.url;
  showText(part("#paste-problem"), null);
  pasting.showModal();
}

/** @param {Task} task */
function offerRemoving(task) {
  removingFor = task.id;
  part("#doomed").textContent = nameOf(task);
  removing.showModal();
}

function look() {
  redraw().catch((error) => toast(sentence(error)));
}

/** @param {string} chosen */
function narrow(chosen) {
  status = chosen;
  pages = 1;
  look();
}

drawWith(draw);
onSubmit(adding, async () => {
  /** @type {Task} */
  const task = await call("/archive", Object.fromEntries(new FormData(adding)));
  if (!task.is_new) toast(adding.dataset.known);
  adding.reset();
  query.value = "";
  narrow("");
});
onSubmit(pasted, async () => {
  try {
    await change("/archive/text", { id: pastingFor, ...Object.fromEntries(new FormData(pasted)) });
    pastingFor = 0;
    pasting.close();
  } catch (error) {
    showText(part("#paste-problem"), sentence(error));
  }
});
onPress(part("#remove"), () => {
  removing.close();
  return change("/archive/remove", { id: removingFor });
});
onPress(part("#replace"), async () => open && offerPasting(open.task));
onPress(part("#more"), () => {
  pages += 1;
  return redraw();
});
chromium.addEventListener("change", () =>
  act(chromium, () =>
    call("/config", { library: { use_chromium: chromium.checked } }, { method: "PUT" }).finally(look),
  ),
);
query.addEventListener("input", () => narrow(status));
for (const chip of chips) chip.addEventListener("click", () => narrow(chip.dataset.status ?? ""));
for (const dialog of [pasting, removing]) part("[data-close]", dialog).addEventListener("click", () => dialog.close());
addEventListener("hashchange", () => {
  // The skip link changes the address too, and does not leave the page that is open.
  if (location.hash === "#section" && open) return history.replaceState(null, "", `#${open.task.id}`);
  look();
});
listen((frame) => ["connected", "archive.changed", "config_reloaded"].includes(frame.type) && look());
look();
