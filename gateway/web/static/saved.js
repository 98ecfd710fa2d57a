// The saved page: the two lists, one at a time.

import { call, listen, sentence } from "./api.js";
import { drawCover } from "./cover.js";
import { day } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { change, drawWith, redraw } from "./in-step.js";
import { onPress, toast } from "./shell.js";

const PAGE = 50;
const KINDS = ["favorite", "watch_later"];
let pages = 1;
let putBack = () => Promise.resolve();

const chosen = () => KINDS.find((kind) => location.hash === `#${kind}`) ?? KINDS[0];

async function draw() {
  const kind = chosen();
  const offsets = Array.from({ length: pages }, (_, page) => page * PAGE);
  /** @type {[Record<string, string[]>, ...{items: import("./shapes.js").SavedEntry[]}[]]} */
  const [keys, ...read] = await Promise.all([
    call("/saved"),
    ...offsets.map((offset) => call(`/saved/${kind}?limit=${PAGE}&offset=${offset}`)),
  ]);
  const entries = read.flatMap(({ items }) => items);
  for (const one of KINDS) {
    part(`[href="#${one}"]`).ariaCurrent = String(one === kind);
    part(`[href="#${one}"] span`).textContent = keys[one].length.toLocaleString();
    part(`[data-empty=${one}]`).hidden = one !== kind || entries.length > 0;
  }
  part("#entries").replaceChildren(...entries.map((entry) => drawEntry(entry, kind)));
  part("#more").hidden = entries.length >= keys[kind].length;
}

/** @param {import("./shapes.js").SavedEntry} entry @param {string} kind */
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
  onPress(part("button", row), async () => {
    await change(`/saved/${kind}/remove`, { item_key: entry.item_key });
    const { source_platform, content_id, content_url, title, note } = entry;
    putBack = () => change(`/saved/${kind}`, { source_platform, content_id, content_url, title, note });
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
onPress(part("#more"), () => {
  pages += 1;
  return redraw();
});
addEventListener("hashchange", () => {
  // The skip link changes the address too, and is no choice of list.
  if (location.hash === "#content")
    return history.replaceState(null, "", part(".lists [aria-current=true]").getAttribute("href"));
  pages = 1;
  look();
});
listen((frame) => ["connected", "saved.changed"].includes(frame.type) && look());
look();
