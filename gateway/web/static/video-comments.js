// A video's comments, their threads, and the forms that answer them.

import { day } from "./dates.js";
import { fill, find, fromTemplate, part } from "./dom.js";
import { paging, read } from "./video-paging.js";
import { sendFrom } from "./video-writing.js";

/** @typedef {import("./video-shapes.js").Remark} Remark */

/** @param {HTMLElement} review @param {string} video */
export function offerComments(review, video) {
  const order = find(".comments > select", HTMLSelectElement, review);
  sendFrom(find(".comments > form", HTMLFormElement, review), "comment", { video });
  paging(review, ".comments", (cursor) => readRemarks("comments", video, { order: order.value, cursor }));
}

/** @param {string} what @param {string} video @param {Record<string, string>} query */
async function readRemarks(what, video, query) {
  const page = await read(what, { video, ...query });
  return {
    ...page,
    next: page.next_cursor,
    rows: page.items.map((/** @type {Remark} */ one) => drawRemark(video, one)),
  };
}

/** @param {string} video @param {Remark} remark */
export function drawRemark(video, { id, thread, author, text, likes, replies, posted_at, pinned }) {
  const row = fromTemplate("remark");
  const [who, answer, summary] = [".who", ".answer", "summary"].map((name) => part(name, row));
  const form = find("form", HTMLFormElement, row);
  const box = find("textarea", HTMLTextAreaElement, row);
  const liked = likes && fill(who.dataset.likes, { n: likes, s: likes > 1 ? "s" : "" });
  who.textContent = [author, posted_at && day(posted_at), liked, pinned && who.dataset.pinned]
    .filter(Boolean)
    .join(" · ");
  part(".words", row).textContent = text;
  box.placeholder = box.ariaLabel = fill(box.dataset.text, { name: author });
  answer.addEventListener("click", () => {
    form.hidden = !form.hidden;
    answer.ariaExpanded = String(!form.hidden);
    box.focus();
  });
  sendFrom(form, "comment", { video, thread, reply_to: id });
  summary.textContent = fill(summary.dataset.text, { count: replies });
  part(".thread", row).hidden = !replies || id !== thread;
  paging(row, ".thread", (cursor) => readRemarks("replies", video, { thread, cursor }));
  return row;
}
