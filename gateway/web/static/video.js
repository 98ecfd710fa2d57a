// The page that says whether a video is worth the user's time, and shows what is in it.

import { call, sentence } from "./api.js";
import { drawCover } from "./cover.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { drawRemark, offerComments } from "./video-comments.js";
import { paging, read } from "./video-paging.js";
import { sendFrom } from "./video-writing.js";

/** @typedef {import("./video-shapes.js").Worth} Worth */

const box = find("#asking input", HTMLInputElement);
let asked = 0;

/** The address always holds the video, so reloading and going back both work. @param {string} video */
function go(video) {
  if (video !== inAddress()) history.pushState(null, "", `?${new URLSearchParams({ video })}`);
  show();
}

const inAddress = () => new URLSearchParams(location.search).get("video") ?? "";

async function show() {
  const [own, video, waiting] = [++asked, inAddress(), part("#waiting")];
  box.value = video;
  part("#result").replaceChildren();
  showText(part("#problem"), null);
  waiting.textContent = video && (waiting.dataset.text ?? "");
  if (!video) return;
  const language = document.documentElement.lang.slice(0, 2);
  /** @type {Worth | string} */
  const worth = await call("/videos/worth-it", { video, language }).catch(sentence);
  if (own !== asked) return;
  waiting.textContent = "";
  if (typeof worth === "string") showText(part("#problem"), worth);
  else part("#result").append(drawReview(worth));
}

/** @param {Worth} worth */
function drawReview(worth) {
  const review = fromTemplate("review");
  const video = worth.video.url;
  /** @param {string} name @param {HTMLElement[]} rows */
  const list = (name, rows) => {
    part(`${name} ul`, review).append(...rows);
    part(name, review).hidden = rows.length === 0;
  };
  drawHeader(part("header", review), worth);
  part(".judgement", review).dataset.verdict = worth.verdict;
  part(".judgement h3", review).textContent = worth.verdict_label;
  showText(part(".summary", review), worth.summary);
  part(".method", review).textContent = worth.method;
  list(".judgement", worth.reasons.map(drawSentence));
  list(".moments", worth.moments.map(drawTimed));
  list(".chapters", worth.chapters.map(drawTimed));
  list(
    ".top",
    worth.comments.map((one) => drawRemark(video, one)),
  );
  list(".seen", worth.rests_on.map(drawSentence));
  list(".unseen-parts", worth.not_seen.map(drawSentence));
  const inPart = { video, part: String(worth.part) };
  paging(review, ".frames", async () => {
    const board = await read("storyboard", inPart);
    return { ...board, next: "", rows: board.frames.map(drawFrame) };
  });
  offerSubtitles(review, inPart);
  offerComments(review, video);
  sendFrom(find(".share form", HTMLFormElement, review), "message", { video });
  return review;
}

/** @param {HTMLElement} header @param {Worth} worth */
function drawHeader(header, { video, part: number, parts }) {
  const chosen = parts.find((one) => one.number === number) ?? parts[0];
  const [about, cover] = [part(".about", header), find("img", HTMLImageElement, header)];
  const select = find("select", HTMLSelectElement, header);
  Object.assign(part("a", header), { href: chosen.url, textContent: video.title });
  const minutes = Math.max(Math.round(chosen.duration_seconds / 60), 1);
  about.textContent = fill(about.dataset.text, { author: video.author, minutes });
  drawCover(cover, video.cover_url, () => cover.remove());
  select.append(...parts.map((one) => new Option(`P${one.number} ${one.title}`, one.url, false, one === chosen)));
  select.hidden = parts.length < 2;
  select.addEventListener("change", () => go(select.value));
}

/** @param {HTMLElement} review @param {Record<string, string>} inPart */
function offerSubtitles(review, inPart) {
  const select = find(".subtitles > select", HTMLSelectElement, review);
  paging(review, ".subtitles", async (start) => {
    const page = await read("subtitles", { ...inPart, track: select.value, start: start || "1", limit: "100" });
    /** @type {import("./video-shapes.js").Track[]} */
    const tracks = select.length ? [] : page.tracks;
    select.append(...tracks.map(({ label, language }) => new Option(label, language, false, language === page.track)));
    select.hidden = select.length < 2;
    return { ...page, next: String(page.next_start ?? ""), rows: page.lines.map(drawTimed) };
  });
}

/** @param {string} textContent */
const drawSentence = (textContent) => Object.assign(document.createElement("li"), { textContent });

/** @param {import("./video-shapes.js").Timed} timed */
function drawTimed({ clock, url, text, quote }) {
  const row = fromTemplate("timed");
  const under = part("small", row);
  Object.assign(part("a", row), { href: url, textContent: clock });
  part("span", row).textContent = text;
  showText(under, quote ? fill(under.dataset.text, { quote }) : null);
  return row;
}

/** @param {import("./video-shapes.js").Frame} frame */
function drawFrame({ clock, url, sheet_url, left, top, width, height }) {
  const row = fromTemplate("frame");
  const canvas = Object.assign(find("canvas", HTMLCanvasElement, row), { width, height });
  const sheet = new Image();
  find("a", HTMLAnchorElement, row).href = url;
  part("span", row).textContent = clock;
  sheet.addEventListener("load", () => canvas.getContext("2d")?.drawImage(sheet, -left, -top));
  drawCover(sheet, sheet_url, () => {});
  return row;
}

part("#asking").addEventListener("submit", (event) => {
  event.preventDefault();
  go(box.value.trim());
});
addEventListener("popstate", () => inAddress() !== box.value && show());
show();
