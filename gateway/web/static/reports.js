// The reports page: one day or week at a time, named in the address.

import { call, listen, sentence } from "./api.js";
import { day } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { drawWith, redraw } from "./in-step.js";
import { toast } from "./shell.js";

/**
 * @typedef {{title: string, url: string, byline: string, summary: string}} Line
 * @typedef {{share: number, share_before: number | null, trend: string, sentence: string}} Movement
 * @typedef {{heading: string, remark: string, lines: Line[], movements: Movement[]}} Section
 * @typedef {{period: string, kind: string, label: string, first_day: string}} Listed
 * @typedef {Listed & {last_day: string, previous: string, next: string, summary: string, is_quiet: boolean,
 *   sections: Section[], markdown: string, problem: string | null}} Report
 */

const MOST_LISTED = 24;
const date = find("#date", HTMLInputElement);
const download = part("#download");
/** @type {Report | undefined} */
let shown;
let wanted = { period: named() || "today", week: false };

function named() {
  return /^#\d/.test(location.hash) ? location.hash.slice(1) : "";
}

async function draw() {
  /** @type {Report} */
  const report = await call("/reports", wanted);
  shown = report;
  history.replaceState(null, "", `#${report.period}`);
  part("#label").textContent = report.label;
  part("#summary").textContent = report.summary;
  showText(part("#problem"), report.problem);
  part("#parts").replaceChildren(...report.sections.map(drawSection));
  for (const kind of ["daily", "weekly"]) part(`[data-kind=${kind}]`).ariaPressed = String(kind === report.kind);
  part("#previous").ariaDisabled = String(!report.previous);
  part("#next").ariaDisabled = String(!report.next);
  // A date within the week stays, so that going back to the day finds it again.
  if (date.value < report.first_day || date.value > report.last_day) date.value = report.first_day;
  download.hidden = report.is_quiet;
  part("#report").hidden = false;
  await drawWritten();
}

/** @param {Section} section */
function drawSection({ heading, remark, lines, movements }) {
  const drawn = fromTemplate("part");
  part("h3", drawn).textContent = heading;
  showText(part("p", drawn), remark);
  part("ul", drawn).append(...lines.map(drawLine), ...movements.map(drawMovement));
  return drawn;
}

/** @param {Line} line */
function drawLine({ title, url, byline, summary }) {
  const row = fromTemplate("line");
  const link = find("a", HTMLAnchorElement, row);
  link.textContent = title;
  if (url) link.href = url;
  showText(part(".aside", row), byline);
  showText(part(".gist", row), summary);
  return row;
}

/** @param {Movement} movement */
function drawMovement(movement) {
  const row = fromTemplate("movement");
  row.dataset.trend = movement.trend;
  part("span", row).textContent = movement.sentence;
  part("i", row).style.width = `${movement.share * 100}%`;
  part("i + i", row).style.width = `${(movement.share_before ?? 0) * 100}%`;
  return row;
}

async function drawWritten() {
  /** @type {{items: Listed[], reports_at: string}} */
  const { items, reports_at } = await call("/reports");
  const schedule = part("#schedule");
  schedule.textContent = fill(schedule.dataset[reports_at ? "on" : "off"], { time: reports_at });
  const rows = items.slice(0, MOST_LISTED).map(({ period, kind, label, first_day }) => {
    const row = fromTemplate("listed");
    const link = find("a", HTMLAnchorElement, row);
    link.href = `#${period}`;
    link.textContent = kind === "daily" ? day(first_day) : label.split(/ \(|（/)[0];
    link.ariaCurrent = String(period === shown?.period);
    return row;
  });
  part("#written").replaceChildren(...rows);
}

/** @param {string | undefined} period */
function show(period, week = false) {
  if (!period) return;
  wanted = { period, week };
  redraw().catch((error) => toast(sentence(error)));
}

function saveMarkdown() {
  if (!shown) return;
  const href = URL.createObjectURL(new Blob([shown.markdown], { type: "text/markdown" }));
  Object.assign(document.createElement("a"), { href, download: `${shown.kind}-${shown.period}.md` }).click();
  setTimeout(URL.revokeObjectURL, 10_000, href);
}

drawWith(draw);
download.addEventListener("click", saveMarkdown);
part("#previous").addEventListener("click", () => show(shown?.previous));
part("#next").addEventListener("click", () => show(shown?.next));
part("[data-kind=daily]").addEventListener("click", () => show(date.value || "today"));
part("[data-kind=weekly]").addEventListener("click", () => show(date.value || "today", true));
// A year that is half typed is not yet a choice.
date.addEventListener("change", () => date.validity.valid && show(date.value, shown?.kind === "weekly"));
addEventListener("hashchange", () => {
  if (!named()) return;
  show(named());
  part(".choosing").scrollIntoView({ block: "nearest" });
});
listen(({ type }) => {
  // Asking for a report can write its file, so that news redraws only the list.
  if (type === "reports.changed") drawWritten().catch(sentence);
  if (type === "connected" || type === "saved.changed") show(wanted.period, wanted.week);
});
show(wanted.period);
