// What the user should know about their models and settings, on the pages that have room for it.

import { find, part } from "./dom.js";

/** @param {string} selector @param {string[]} sentences */
export function showBanner(selector, sentences) {
  part(`${selector} span`).textContent = sentences.join(" ");
  part(selector).hidden = !sentences.length;
}

/** @param {import("./shapes.js").Status} status */
export function showStanding({ model_problems, issues, work }) {
  const embedding = work.find((line) => line.kind === "embedding");
  showBanner("#model-problems", model_problems);
  showBanner("#flaws", issues.map(({ message }) => message).slice(0, 1));
  showBanner("#download", embedding ? [embedding.message] : []);
  find("#download progress", HTMLProgressElement).value = embedding?.fraction ?? 0;
}
