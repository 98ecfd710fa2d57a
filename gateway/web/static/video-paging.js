// A list under a `details`, read a page at a time from when it is first opened, with a sentence on what it covers.

import { call, sentence } from "./api.js";
import { find, part, showText } from "./dom.js";
import { onPress } from "./shell.js";

/** @param {string} what @param {Record<string, string>} query */
export const read = (what, query) => call(`/videos/${what}?${new URLSearchParams(query)}`);

/**
 * A `select` in it starts the list again.
 * @param {HTMLElement} within
 * @param {string} selector
 * @param {(cursor: string) => Promise<import("./video-shapes.js").Page>} readPage
 */
export function paging(within, selector, readPage) {
  const details = find(selector, HTMLDetailsElement, within);
  const [list, covers, more] = ["ul", ".covers", ".more"].map((name) => part(`:scope > ${name}`, details));
  let cursor = "";
  let asked = 0;

  async function turn() {
    const own = ++asked;
    if (!cursor) covers.textContent = "…";
    const page = await readPage(cursor).catch(sentence);
    if (own !== asked) return;
    const isStuck = typeof page === "string" || ["not_ready", "login_needed"].includes(page.coverage);
    covers.textContent = typeof page === "string" ? page : page.covers;
    if (typeof page !== "string") {
      list.append(...page.rows);
      if (!isStuck) cursor = page.next;
    }
    showText(more, (isStuck ? more.dataset.again : cursor && more.dataset.more) ?? null);
  }

  const begin = () => details.open && !asked && turn();
  details.addEventListener("toggle", begin);
  details.querySelector(":scope > select")?.addEventListener("change", () => {
    cursor = "";
    more.hidden = true;
    list.replaceChildren();
    turn();
  });
  onPress(more, turn);
  begin();
}
