// One card, and the feedback given on it. Its page includes card.html, and passes frames to `hearSaved`.

import { call, newId, sentence } from "./api.js";
import { drawCover } from "./cover.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { offerSaving } from "./saving.js";
import { onPress, toast } from "./shell.js";

const TINTS = 5;
const dates = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium" });

// Feedback goes out in order, and a new batch waits for it so that the batch reflects it.
let sending = Promise.resolve();
export const feedbackSent = () => sending;

/** @param {import("./shapes.js").Rec} rec */
export function drawCard(rec) {
  const card = fromTemplate("card");
  const date = rec.published_at && dates.format(new Date(rec.published_at));
  const excerpt = rec.body_text.replace(/https?:\/\/\S+/g, "").trim();
  part("h2", card).textContent = rec.title;
  part("h2", card).title = rec.title;
  part(".byline", card).textContent = [rec.up_name, rec.platform_label, date].filter(Boolean).join(" · ");
  part(".why", card).textContent = rec.expression;
  part(".explores", card).hidden = !rec.exploring;
  for (const line of rec.why) part(".grounds ul", card).appendChild(document.createElement("li")).textContent = line;
  part(".topic", card).textContent = [rec.topic_label, clock(rec.duration)].filter(Boolean).join(" · ");
  showText(part(".excerpt", card), excerpt.length > 8 ? excerpt : null);
  showText(part(".length", card), clock(rec.duration));
  const letters = [...(rec.topic_label || rec.up_name)];
  card.dataset.tint = String(letters.reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % TINTS);
  drawCover(find("img", HTMLImageElement, card), rec.cover_url, () => card.classList.add("text-only"));
  linkUp(find("a", HTMLAnchorElement, card), rec);
  takeFeedback(card, rec);
  offerSaving(card, rec);
  offerBlock(part(".block", card), rec.up_name);
  return card;
}

/** @param {HTMLAnchorElement} link @param {import("./shapes.js").Rec} rec */
function linkUp(link, rec) {
  if (!/^https?:\/\//.test(rec.content_url)) return;
  link.href = rec.content_url;
  const opened = () => send("/recommendation-click", { recommendation_id: rec.id }, () => {});
  link.addEventListener("click", opened);
  link.addEventListener("auxclick", (event) => event.button === 1 && opened());
}

/** @param {HTMLElement} card @param {import("./shapes.js").Rec} rec */
function takeFeedback(card, rec) {
  const buttons = [...part(".actions", card).querySelectorAll("button")].filter((button) => button.value);
  const noted = part(".noted", card);
  /** @param {string} verdict */
  const show = (verdict) => {
    card.dataset.verdict = verdict;
    part(".block", card).hidden = !(verdict === "dislike" && rec.up_name);
    noted.textContent = noted.dataset[verdict] ?? "";
    for (const button of buttons) button.ariaPressed = String(button.value === verdict);
  };
  show(rec.feedback_type);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      const before = card.dataset.verdict ?? "";
      // Pressing again withdraws it.
      const verdict = before === button.value ? "" : button.value;
      show(verdict);
      send("/feedback", { recommendation_id: rec.id, feedback_type: verdict || "retraction" }, () => show(before));
    });
  }
}

/** @param {HTMLElement} button @param {string} name */
function offerBlock(button, name) {
  button.textContent = fill(button.dataset.offer, { name });
  onPress(button, async () => {
    await call("/rules", { kind: "creator", value: name });
    button.hidden = true;
    toast(fill(button.dataset.done, { name }));
  });
}

/** @param {string} path @param {object} body @param {() => void} rollBack */
function send(path, body, rollBack) {
  sending = sending
    .then(() => call(path, { ...body, request_id: newId() }))
    .catch((error) => {
      rollBack();
      toast(sentence(error));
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
