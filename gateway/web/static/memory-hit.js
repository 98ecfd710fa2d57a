// One thing that was found: its abstract, who said it and how it was found, opening to an overview and its full text.

import { call } from "./api.js";
import { day } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { onPress } from "./shell.js";

/**
 * @typedef {object} Hit
 * @property {string} id
 * @property {string} kind
 * @property {string} text
 * @property {string[]} said_by
 * @property {string[]} found_by
 * @property {string} at
 * @property {string} until
 * @property {string} url
 */

/** @param {Hit} hit */
export const kindOf = (hit) => part(`[name=kind] [value=${hit.kind}]`).textContent;

/** @param {Hit} hit @param {(seeds: string[]) => Promise<void>} showLinks */
export function drawHit(hit, showLinks) {
  const row = fromTemplate("hit");
  part(".abstract", row).textContent = hit.text;
  describe(part(".about", row), hit);
  if (/^https?:/.test(hit.url)) Object.assign(find("a", HTMLAnchorElement, row), { href: hit.url, hidden: false });
  onPress(part(".associate", row), () => showLinks([hit.id]));
  letOpen(row, hit.id);
  return row;
}

/** @param {HTMLElement} line @param {Hit} hit */
function describe(line, hit) {
  const words = line.dataset;
  /** @param {string[]} names */
  const listed = (names) => names.flatMap((name) => words[name] ?? []).join(words.and);
  const [when, ways] = [[hit.at, hit.until].filter(Boolean).map(day).join(" – "), listed(hit.found_by)];
  const parts = [
    kindOf(hit),
    when,
    fill(words.said, { who: listed(hit.said_by) }),
    ways && fill(words.found, { ways }),
  ];
  line.textContent = parts.filter(Boolean).join(" · ");
}

/** @param {HTMLElement} row @param {string} id */
function letOpen(row, id) {
  const [opened, toggle, whole] = [part(".opened", row), part(".open", row), part(".whole", row)];
  let offset = 0;
  /** @param {string} level @returns {Promise<{text: string, has_more: boolean, next_offset: number | null}>} */
  const read = (level) => call(`/memory/open?${new URLSearchParams({ id, level, offset: String(offset) })}`);
  onPress(toggle, async () => {
    offset = 0;
    const overview = opened.hidden ? await read("overview") : null;
    showText(opened, overview?.text ?? null);
    showText(whole, (overview?.has_more && whole.dataset.all) || null);
    toggle.ariaExpanded = String(!opened.hidden);
    toggle.textContent = toggle.dataset[opened.hidden ? "open" : "close"] ?? "";
  });
  onPress(whole, async () => {
    const { text, next_offset } = await read("full");
    opened.textContent = (offset ? opened.textContent : "") + text;
    offset = next_offset ?? 0;
    showText(whole, (offset && whole.dataset.next) || null);
    opened.focus();
  });
}
