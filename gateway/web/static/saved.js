// The saved page: the two lists, one at a time.

import { call, listen, sentence } from "./api.js";
import { drawCover } from "./cover.js";
import { day } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { change, drawWith, redraw } from "./in-step.js";
import { act, onPress, toast } from "./shell.js";

/**
 * @typedef {object} Standing
 * @property {string} sync_status
 * @property {string} sync_task_id
 * @property {string} sync_sentence
 * @property {string} error_code
 * @property {boolean} can_sync
 * @typedef {import("./shapes.js").SavedEntry & Standing} Entry
 */

const PAGE = 50;
const KINDS = ["favorite", "watch_later"];
const automatic = find("#automatic", HTMLInputElement);
let pages = 1;
/** @type {Map<string, HTMLElement>} */
let rows = new Map();
let putBack = () => Promise.resolve();

const chosen = () => KINDS.find((kind) => location.hash === `#${kind}`) ?? KINDS[0];

async function draw() {
  const kind = chosen();
  const offsets = Array.from({ length: pages }, (_, page) => page * PAGE);
  /** @type {[Record<string, string[]>, {enabled: boolean, warning: string}, ...{items: Entry[]}[]]} */
  const [keys, { enabled, warning }, ...read] = await Promise.all([
    call("/saved"),
    call("/saved-sync/auto"),
    ...offsets.map((offset) => call(`/saved/${kind}?limit=${PAGE}&offset=${offset}`)),
  ]);
  const entries = read.flatMap(({ items }) => items);
  for (const one of KINDS) {
    part(`[href="#${one}"]`).ariaCurrent = String(one === kind);
    part(`[href="#${one}"] span`).textContent = keys[one].length.toLocaleString();
    part(`[data-empty=${one}]`).hidden = one !== kind || entries.length > 0;
  }
  drawEntries(entries, kind);
  part("#more").hidden = entries.length >= keys[kind].length;
  part("#sync-all").hidden = part("#more").hidden && !entries.some((entry) => entry.can_sync);
  automatic.checked = enabled;
  part("#warning p").textContent = warning;
}

/** A row that is there stays, so that a sync's progress takes away neither the focus nor a press.
 * @param {Entry[]} entries @param {string} kind */
function drawEntries(entries, kind) {
  const list = part("#entries");
  const before = rows;
  rows = new Map();
  for (const entry of entries) {
    const id = JSON.stringify([kind, entry.item_key, entry.added_at, entry.title, entry.note, entry.cover_url]);
    const row = before.get(id) ?? drawEntry(entry, kind);
    rows.set(id, row);
    drawStanding(row, entry);
  }
  for (const [id, row] of before) if (!rows.has(id)) row.remove();
  for (const [index, row] of [...rows.values()].entries())
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
}

/** @param {HTMLElement} row @param {Entry} entry */
function drawStanding(row, { sync_status, sync_task_id, sync_sentence, error_code, can_sync }) {
  const standing = part(".standing", row);
  const isTrouble = error_code && error_code !== "unsupported_content_type";
  standing.dataset.status = isTrouble ? "trouble" : sync_status;
  part("span", standing).textContent = sync_sentence;
  for (const link of standing.querySelectorAll("a")) link.hidden = !link.dataset.for?.split(" ").includes(error_code);
  const button = part(".sync", row);
  if (!can_sync && button === document.activeElement) part(".name", row).focus({ preventScroll: true });
  button.hidden = !can_sync;
  if (sync_task_id) button.textContent = button.dataset.again ?? "";
}

/** @param {string} id @returns {Promise<boolean>} */
function agrees(id) {
  const dialog = find(`#${id}`, HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((answer) => {
    dialog.onclose = () => answer(dialog.returnValue === "yes");
  });
}

/** @param {Entry} entry @param {string} kind */
function drawEntry(entry, kind) {
  const row = fromTemplate("entry");
  const link = find("a", HTMLAnchorElement, row);
  const name = entry.title || entry.content_url || entry.item_key;
  link.textContent = name;
  if (/^https?:\/\//.test(entry.content_url)) link.href = entry.content_url;
  const byline = [entry.author_name, entry.platform_label, day(entry.added_at)];
  part(".byline", row).textContent = byline.filter(Boolean).join(" · ");
  showText(part(".note", row), entry.note);
  const image = find("img", HTMLImageElement, row);
  drawCover(image, entry.cover_url, () => image.remove());
  onPress(part(".sync", row), () => change(`/saved/${kind}/sync`, { item_keys: [entry.item_key] }));
  onPress(part(".remove", row), async () => {
    await change(`/saved/${kind}/remove`, { item_key: entry.item_key });
    const { source_platform, content_id, content_url, title, note } = entry;
    const again = { source_platform, content_id, content_url, title, note, local_only: true };
    putBack = () => change(`/saved/${kind}`, again);
    part("#removed span").textContent = fill(part("#removed").dataset.text, { name });
    part("#removed").hidden = false;
    part("#undo").focus({ preventScroll: true });
  });
  return row;
}

function look() {
  redraw().catch((error) => toast(sentence(error)));
}

drawWith(draw);
onPress(part("#undo"), async () => {
  await putBack();
  part("#removed").hidden = true;
});
onPress(part("#sync-all"), async () => {
  if (!(await agrees("all"))) return;
  const { items } = await call(`/saved/${chosen()}/sync`, {});
  if (!items.length) toast(part("#sync-all").dataset.none);
});
automatic.addEventListener("click", (event) => {
  // It shows only what the daemon has stored.
  event.preventDefault();
  const enabled = automatic.checked;
  act(automatic, async () => {
    if (!enabled || (await agrees("warning"))) await change("/saved-sync/auto", { enabled });
  });
});
onPress(part("#more"), () => {
  pages += 1;
  return redraw();
});
addEventListener("hashchange", () => {
  // The skip link changes the address too, and is no choice of list.
  if (location.hash === "#section")
    return history.replaceState(null, "", part(".lists [aria-current=true]").getAttribute("href"));
  pages = 1;
  look();
});
listen((frame) => ["connected", "saved.changed", "writes.changed", "config_reloaded"].includes(frame.type) && look());
look();
