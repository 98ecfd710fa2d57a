// A tab for each platform, with how many more cards it has waiting.

import { call } from "./api.js";
import { fromTemplate, part } from "./dom.js";

const row = part("#tabs");
/** @type {Map<string, string>} */
const labels = new Map([["", row.dataset.all ?? ""]]);
/** @type {Map<string, HTMLElement>} */
const tabs = new Map();
/** By platform. "" is all of them. @type {Record<string, number>} */
let counts = {};
/** @type {import("./shapes.js").Rec[]} */
let drawn = [];
let chosen = "";
/** @type {(tab: HTMLElement, waiting: number) => void} */
let onChoice = () => {};

export const chosenTab = () => chosen;

/** @param {string} platform */
export function chooseTab(platform) {
  chosen = platform;
}

/** @param {typeof onChoice} hear */
export function onTab(hear) {
  onChoice = hear;
}

export async function readCounts() {
  /** @type {import("./feed-shapes.js").Availability} */
  const { total_available, by_platform } = await call("/recommendations/platform-availability");
  const unnamed = Object.keys(by_platform).filter((platform) => !labels.has(platform));
  if (unnamed.length) {
    /** @type {{items: import("./shapes.js").Source[]}} */
    const { items } = await call("/sources");
    for (const platform of unnamed) {
      const other = platform === "web" ? row.dataset.web : platform;
      labels.set(platform, items.find(({ name }) => name === platform)?.label ?? other ?? "");
    }
  }
  counts = { "": total_available, ...by_platform };
  showTabs(drawn);
}

/** Show the tabs, and only the chosen one's cards. @param {typeof drawn} recs Those in #cards, in order. */
export function showTabs(recs) {
  drawn = recs;
  for (const [at, { source_platform, platform_label }] of recs.entries()) {
    labels.set(source_platform, platform_label);
    part("#cards").children[at].toggleAttribute("hidden", chosen !== "" && source_platform !== chosen);
  }
  const platforms = new Set(["", chosen, ...Object.keys(counts), ...recs.map((rec) => rec.source_platform)]);
  // By name, so that a tab is in the same place every day.
  for (const platform of platforms) {
    if (tabs.has(platform)) continue;
    const next = [...tabs.keys()].sort().find((other) => other > platform);
    tabs.set(platform, row.insertBefore(makeTab(platform), (next && tabs.get(next)) || null));
  }
  for (const [platform, tab] of tabs) {
    tab.hidden = !platforms.has(platform);
    tab.ariaPressed = String(platform === chosen);
    part("small", tab).textContent = "" in counts ? (counts[platform] ?? 0).toLocaleString() : "";
  }
}

/** @param {string} platform */
function makeTab(platform) {
  const tab = fromTemplate("tab");
  tab.prepend(labels.get(platform) ?? platform);
  tab.addEventListener("click", () => {
    chosen = platform;
    onChoice(tab, counts[platform] ?? 0);
  });
  return tab;
}
