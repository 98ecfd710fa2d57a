// The history page: what was opened, shown and removed, one list at a time.

import { call, listen, sentence } from "./api.js";
import { send } from "./barrier.js";
import { drawCover } from "./cover.js";
import { day } from "./dates.js";
import { find, fromTemplate, part, showText } from "./dom.js";
import { change, drawWith, redraw } from "./in-step.js";
import { rowsIn } from "./rows.js";
import { onPress, toast } from "./shell.js";

/** @typedef {import("./feed-shapes.js").HistoryItem} HistoryItem */
/** @typedef {import("./feed-shapes.js").History} History */

const PAGE = 50;
const CATEGORIES = ["clicked", "shown", "removed"];
const NEWS = ["connected", "feed.changed", "saved.changed", "activity.added"];
let pages = 1;

const chosen = () => CATEGORIES.find((category) => location.hash === `#${category}`) ?? CATEGORIES[0];
const showRows = rowsIn(part("#entries"), ({ item_key }) => item_key, makeRow);

/** @param {string} category @param {number} limit @returns {Promise<History>} */
const read = (category, limit, cursor = "") =>
  call(`/content-history?${new URLSearchParams({ category, limit: String(limit), cursor })}`);

async function draw() {
  const category = chosen();
  const firsts = await Promise.all(CATEGORIES.map((one) => read(one, one === category ? PAGE : 1)));
  let { items, next_cursor } = firsts[CATEGORIES.indexOf(category)];
  for (let page = 1; page < pages && next_cursor; page += 1) {
    const next = await read(category, PAGE, next_cursor);
    [items, next_cursor] = [[...items, ...next.items], next.next_cursor];
  }
  for (const [at, one] of CATEGORIES.entries()) {
    part(`[href="#${one}"]`).ariaCurrent = String(one === category);
    part(`[href="#${one}"] span`).textContent = firsts[at].total.toLocaleString();
    part(`[data-empty=${one}]`).hidden = one !== category || items.length > 0;
  }
  const days = items.map(({ occurred_at }) => day(occurred_at));
  showRows(items.map((item, at) => ({ ...item, startsDay: days[at] === days[at - 1] ? null : days[at] })));
  part("#more").hidden = !next_cursor;
}

/** @param {HistoryItem} item */
function makeRow({ item_key, title, content_url, cover_url, recommendation_id }) {
  const element = fromTemplate("entry");
  const [link, image] = [find("a", HTMLAnchorElement, element), find("img", HTMLImageElement, element)];
  link.textContent = title || content_url || item_key;
  if (/^https?:\/\//.test(content_url)) {
    const opened = () => send({ path: "/recommendation-click", body: { recommendation_id, content_url }, tell() {} });
    link.href = content_url;
    link.addEventListener("click", opened);
    link.addEventListener("auxclick", (event) => event.button === 1 && opened());
  }
  drawCover(image, cover_url, () => image.remove());
  const showRemovals = rowsIn(
    part("ul", element),
    ({ context }) => context,
    (/** @type {import("./feed-shapes.js").Removal} */ { context }) => makeRemoval(item_key, context),
  );
  /** @param {HistoryItem & {startsDay: string | null}} now */
  function show({ author_name, platform_label, occurred_at, contexts, startsDay }) {
    const time = new Date(occurred_at).toLocaleTimeString(document.documentElement.lang, { timeStyle: "short" });
    showText(part("h2", element), startsDay);
    part(".aside", element).textContent = [author_name, platform_label, time].filter(Boolean).join(" · ");
    showRemovals(contexts);
  }
  return { element, show };
}

/** @param {string} item_key @param {string} context */
function makeRemoval(item_key, context) {
  const element = fromTemplate("removal");
  const [button, done] = [part("button", element), part("[tabindex]", element)];
  part("span", element).textContent = element.dataset[context] ?? "";
  onPress(button, async () => {
    await change("/content-history/restore", { item_key, context });
    done.focus({ preventScroll: true });
  });
  /** @param {import("./feed-shapes.js").Removal} removal */
  function show({ restored }) {
    button.hidden = restored;
    done.hidden = !restored;
  }
  return { element, show };
}

function look() {
  redraw().catch((error) => toast(sentence(error)));
}

drawWith(draw);
onPress(part("#more"), () => {
  pages += 1;
  return redraw();
});
addEventListener("hashchange", () => {
  pages = 1;
  look();
});
listen((frame) => NEWS.includes(frame.type) && look());
look();
