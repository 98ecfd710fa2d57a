// The console's slower figures: the funnel, the sources, and what models used.

import { fillTrack, keepRows, retext } from "./admin-live.js";
import { call } from "./api.js";
import { day, moment } from "./dates.js";
import { fill, find, part } from "./dom.js";

const TOKEN_DAYS = 30;
const RECENT_CALLS = 50;
/** What each step of the funnel is a share of. @type {Record<string, string>} */
const OUT_OF = { kept: "fetched", shown: "kept", opened: "shown", liked: "shown" };
const language = document.documentElement.lang;
export const period = find("#days", HTMLSelectElement);

/** @param {number | null} count */
const figure = (count) => count?.toLocaleString(language) ?? "–";

export async function drawFunnel() {
  /** @type {import("./admin-shapes.js").Funnel} */
  const { days, total, sources } = await call(`/console/funnel?days=${period.value}`);
  if (String(days) !== period.value) return;
  part("#funnel").hidden = !sources.length;
  part("#no-funnel").hidden = sources.length > 0;
  const most = Math.max(...Object.values(total).map(Number));
  for (const [step, count] of Object.entries(total)) {
    const row = part(`.steps [data-step=${step}]`);
    const [note, share] = [part("small", row), Number(count) / Number(total[OUT_OF[step]])];
    const percent = share.toLocaleString(language, { style: "percent", maximumSignificantDigits: 2 });
    retext(part("strong", row), figure(count));
    // More can be shown in a period than was kept in it, and then a share means nothing.
    retext(note, share <= 1 ? fill(note.dataset.text, { share: percent }) : "");
    fillTrack(row, Number(count) / most);
  }
  keepRows(part("#by-source tbody"), sources, "source-steps", (row, { label, steps }) => {
    retext(part("th", row), label);
    for (const [step, count] of Object.entries(steps)) retext(part(`[data-step=${step}]`, row), figure(count));
  });
}

export async function drawSources() {
  /** @type {{items: import("./admin-shapes.js").SourceWithCounts[]}} */
  const { items } = await call("/sources");
  const [list, on] = [part("#health"), items.filter((source) => source.enabled)];
  part("#no-health").hidden = on.length > 0;
  keepRows(list, on, "source-health", (row, { label, health, available, requests_today, daily_requests }) => {
    const counts = { available: figure(available), used: figure(requests_today), limit: figure(daily_requests) };
    row.classList.toggle("trouble", !health.is_fine);
    retext(part("strong", row), label);
    retext(part(".condition", row), health.label);
    retext(part("small", row), fill(requests_today ? list.dataset.text : list.dataset.unasked, counts));
    retext(part("p", row), health.sentence);
    part("p", row).hidden = health.is_fine;
  });
}

export async function drawTokens() {
  /** @type {import("./shapes.js").Usage} */
  const { items, daily_tokens: cap, summary } = await call(`/usage?days=${TOKEN_DAYS}`);
  part("#tokens").hidden = !items.length;
  part("#no-tokens").hidden = items.length > 0;
  const days = lastDays(items.map((item) => item.day)).map((date) => ({
    date,
    tokens: items.reduce(
      (sum, one) => sum + (one.day === date ? one.spent.input_tokens + one.spent.output_tokens : 0),
      0,
    ),
  }));
  const busiest = days.reduce((most, one) => (one.tokens > most.tokens ? one : most));
  const [chart, line, top] = [part(".columns"), part(".cap"), Math.max(cap, busiest.tokens, 1)];
  chart.ariaLabel = fill(chart.dataset.text, {
    day: day(busiest.date),
    most: figure(busiest.tokens),
    cap: figure(cap),
  });
  line.style.bottom = `${(100 * cap) / top}%`;
  retext(line, fill(line.dataset.text, { cap: figure(cap) }));
  const blankBar = () => document.createElement("i");
  keepRows(part(".bars"), days, blankBar, (bar, { date, tokens }) => {
    bar.style.height = tokens ? `max(2px, ${(100 * tokens) / top}%)` : "0";
    bar.title = `${day(date)}: ${figure(tokens)}`;
  });
  retext(part("#first-day"), day(days[0].date));
  retext(part("#tokens-today"), summary);
}

/** Oldest first, up to today. The daemon's day may be ahead of a phone's. @param {string[]} known */
function lastDays(known) {
  const now = new Date();
  const lastMs = Math.max(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()), ...known.map(Date.parse));
  const before = (/** @type {number} */ days) => new Date(lastMs - days * 86_400_000).toISOString().slice(0, 10);
  return Array.from({ length: TOKEN_DAYS }, (_, index) => before(TOKEN_DAYS - 1 - index));
}

/** The usage page lists them, and opens each. */
export async function drawCalls() {
  /** @type {{items: import("./shapes.js").Call[]}} */
  const { items } = await call(`/traces?limit=${RECENT_CALLS}`);
  const tally = part("#call-tally");
  tally.hidden = part("#to-calls").hidden = !items.length;
  if (!items.length) return;
  const failed = items.filter(({ outcome }) => !["ok", "unfinished"].includes(outcome)).length;
  retext(tally, fill(tally.dataset.text, { count: items.length, failed, at: moment(items[0].at) }));
}
