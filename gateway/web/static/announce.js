// Tells any page that a delight or the day's picks have come, and counts on the Today tab what is new there.

import { call, overheard, sentence } from "./api.js";
import { showText } from "./dom.js";

const MOST_COUNTED = 9;

/** @param {string} zh @param {string} en */
const t = (zh, en) => (document.documentElement.lang.startsWith("zh") ? zh : en);
const tab = document.querySelector('nav a[href="/today"]');
const badge = Object.assign(document.createElement("span"), { className: "badge", role: "img", hidden: true });
const notice = Object.assign(document.createElement("div"), { className: "announcement", role: "status" });

async function recount() {
  const { count } = await call("/new-finds");
  showText(badge, count ? String(Math.min(count, MOST_COUNTED)) : null);
  badge.ariaLabel = t(`${count} 条新内容`, `${count} new`);
  if (!count) notice.replaceChildren();
}

/** @param {string} words */
function announce(words) {
  const link = Object.assign(document.createElement("a"), { href: "/today", textContent: words });
  const close = Object.assign(document.createElement("button"), { type: "button", textContent: "×" });
  close.ariaLabel = t("关闭", "Close");
  close.addEventListener("click", () => notice.replaceChildren());
  notice.replaceChildren(link, close);
}

if (tab && !tab.hasAttribute("aria-current")) {
  const update = () => recount().catch(sentence);
  document.head.append(
    Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/static/announce.css" }),
  );
  document.body.append(notice);
  tab.append(badge);
  overheard.addEventListener("delight.candidate", () =>
    announce(t("找到一个你可能特别喜欢的", "I found something you may love")),
  );
  overheard.addEventListener("picks.ready", () => announce(t("今天的精选到了", "Today's picks are here")));
  for (const type of [
    "connected",
    "delight.candidate",
    "delight.refreshed",
    "picks.ready",
    "creator.uploaded",
    "finds.seen",
  ]) {
    overheard.addEventListener(type, update);
  }
  update();
}
