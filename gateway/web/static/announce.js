// Tells any page that a delight or the day's picks have come, and counts on the Today tab what is new there.

import { call, overheard, sentence } from "./api.js";
import { showText } from "./dom.js";

const LOOKED_AT = "today.looked-at";
const IDS_KEPT = 200;
const MOST_COUNTED = 9;

/** @param {string} zh @param {string} en */
const t = (zh, en) => (document.documentElement.lang.startsWith("zh") ? zh : en);
const tab = document.querySelector('nav a[href="/today"]');
const badge = Object.assign(document.createElement("span"), { className: "badge", role: "img", hidden: true });
const notice = Object.assign(document.createElement("div"), { className: "announcement", role: "status" });

/** @returns {number[]} */
const lookedAt = () => JSON.parse(localStorage.getItem(LOOKED_AT) ?? "[]");

/** The Today page calls this with what it has shown, which is then no longer new. @param {{id: number}[]} cards */
export function noteLookedAt(cards) {
  const ids = new Set([...lookedAt(), ...cards.map((card) => card.id)]);
  localStorage.setItem(LOOKED_AT, JSON.stringify([...ids].slice(-IDS_KEPT)));
}

async function recount() {
  const [delights, picks] = await Promise.all([call("/delight/pending-batch"), call("/picks")]);
  const { length } = [...delights.items, ...picks.items].filter(
    (card) => !card.feedback_type && !lookedAt().includes(card.id),
  );
  showText(badge, length ? String(Math.min(length, MOST_COUNTED)) : null);
  badge.ariaLabel = t(`${length} 条新内容`, `${length} new`);
  if (!length) notice.replaceChildren();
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
  for (const type of ["connected", "delight.candidate", "delight.refreshed", "picks.ready"]) {
    overheard.addEventListener(type, update);
  }
  // The Today page was opened in another tab.
  addEventListener("storage", ({ key }) => key === LOOKED_AT && update());
  update();
}
