// One card, and the feedback given on it. Its page includes card.html, and passes frames to `hearSaved`.

import { call } from "./api.js";
import { send } from "./barrier.js";
import { drawCover } from "./cover.js";
import { day } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { offerSaving } from "./saving.js";
import { onPress, toast } from "./shell.js";
import { takeVerdicts } from "./verdicts.js";

const TINTS = 5;
const compact = new Intl.NumberFormat(document.documentElement.lang, { notation: "compact" });

/** @param {import("./shapes.js").Rec} rec */
export function drawCard(rec) {
  const card = fromTemplate("card");
  const excerpt = rec.body_text.replace(/https?:\/\/\S+/g, "").trim();
  part("h2", card).textContent = rec.title;
  part("h2", card).title = rec.title;
  part(".byline", card).textContent = [rec.up_name, rec.platform_label].filter(Boolean).join(" · ");
  showFacts(part(".facts", card), rec);
  showText(part(".remarks", card), rec.remarks.join(" · "));
  part(".why", card).textContent = rec.expression;
  part(".explores", card).hidden = !rec.exploring;
  for (const line of rec.why) part(".grounds ul", card).appendChild(document.createElement("li")).textContent = line;
  part(".topic", card).textContent = [rec.topic_label, clock(rec.duration)].filter(Boolean).join(" · ");
  showText(part(".excerpt", card), excerpt.length > 8 && !rec.title.includes(excerpt) ? excerpt : null);
  showText(part(".length", card), clock(rec.duration));
  const letters = [...(rec.topic_label || rec.up_name)];
  card.dataset.tint = String(letters.reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % TINTS);
  drawCover(find("img", HTMLImageElement, card), rec.cover_url, () => card.classList.add("text-only"));
  linkUp(find("a", HTMLAnchorElement, card), rec);
  const href = `/video?video=${encodeURIComponent(rec.item_key)}`;
  if (rec.in_depth) Object.assign(part(".in-depth", card), { href, hidden: false });
  takeVerdicts(card, rec);
  offerSaving(card, rec);
  offerBlock(part(".block", card), rec.up_name);
  onPress(part(".remark", card), async () => (await import("./comment.js")).toggleComment(card, rec.id));
  return card;
}

/** The date, and the two counters that say most. @param {HTMLElement} line @param {import("./shapes.js").Rec} rec */
function showFacts(line, rec) {
  const seen = rec.content_type === "video" ? "plays" : "views";
  const counters = Object.entries({ [seen]: rec.view_count, likes: rec.like_count, comments: rec.comment_count })
    .filter(([, count]) => count > 0)
    .map(([name, count]) => fill(line.dataset[name], { n: compact.format(count), s: count > 1 ? "s" : "" }));
  showText(line, [...counters.slice(0, 2), ...(rec.published_at ? [day(rec.published_at)] : [])].join(" · "));
}

/** @param {HTMLAnchorElement} link @param {import("./shapes.js").Rec} rec */
function linkUp(link, rec) {
  if (!/^https?:\/\//.test(rec.content_url)) return;
  link.href = rec.content_url;
  const opened = () => send({ path: "/recommendation-click", body: { recommendation_id: rec.id }, tell() {} });
  link.addEventListener("click", opened);
  link.addEventListener("auxclick", (event) => event.button === 1 && opened());
}

/** @param {HTMLElement} button @param {string} name */
function offerBlock(button, name) {
  button.hidden = !name;
  button.textContent = fill(button.dataset.offer, { name });
  onPress(button, async () => {
    await call("/rules", { kind: "creator", value: name });
    button.hidden = true;
    toast(fill(button.dataset.done, { name }));
  });
}

/** @param {number} seconds */
function clock(seconds) {
  if (!seconds) return "";
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${lead}:${two(seconds % 60)}`;
}
