// The rise and fall of each field: a table whose cells are bars, all on one scale.

import { day } from "./dates.js";
import { fill, fromTemplate, part } from "./dom.js";

const WEEK_MS = 7 * 24 * 3600 * 1000;
const chart = part("#chart");
const percent = new Intl.NumberFormat(document.documentElement.lang, { style: "percent" });

/** @param {import("./shapes.js").Timeline} timeline */
export function showTimeline(timeline) {
  const { periods, series, weeks } = worthShowing(timeline);
  part("#timeline").hidden = !series.length;
  if (!series.length) return;
  const top = Math.max(...series.flatMap(({ shares }) => shares.map((share) => share ?? 0)));
  const isSingle = periods.length === 1;
  const words = part("#chart-words");
  const hasGaps = series[0].shares.includes(null);
  const told = words.dataset[weeks > 1 ? "longer" : isSingle ? "single" : "weekly"];
  words.textContent = fill(told, { weeks }) + (hasGaps ? words.dataset.gaps : "");
  chart.classList.toggle("single", isSingle);
  part("#chart-from").textContent = day(periods[0]);
  part("tbody", chart).replaceChildren(...series.map((one) => drawSeries(one, periods, top)));
}

/**
 * Leaves out the empty periods at the start, and what could not be filed, which would dwarf the rest.
 * @param {import("./shapes.js").Timeline} timeline
 */
function worthShowing({ periods, series }) {
  const filed = series.filter(({ field }) => field !== "other");
  const first = filed[0]?.shares.findIndex((share) => share !== null);
  return {
    periods: periods.slice(first),
    series: filed.map((one) => ({ ...one, shares: one.shares.slice(first) })),
    weeks: periods.length > 1 ? Math.round((Date.parse(periods[1]) - Date.parse(periods[0])) / WEEK_MS) : 1,
  };
}

/** @param {import("./shapes.js").Series} series @param {string[]} periods @param {number} top */
function drawSeries({ label, shares }, periods, top) {
  const row = fromTemplate("series");
  const bars = part(".bars", row);
  const told = shares.map((share, place) => {
    return `${day(periods[place])}: ${share === null ? chart.dataset.gap : percent.format(share)}`;
  });
  part("th", row).textContent = label;
  bars.ariaLabel = told.join("; ");
  shares.forEach((share, place) => {
    const bar = bars.appendChild(document.createElement("span"));
    bar.title = told[place];
    bar.classList.toggle("gap", share === null);
    bar.style.setProperty("--weight", String((share ?? 0) / top));
  });
  const latest = shares.at(-1) ?? null;
  part(".latest", row).textContent = latest === null ? "–" : percent.format(latest);
  return row;
}
