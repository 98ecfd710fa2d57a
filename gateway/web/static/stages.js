// Set-up's progress on the feed: every stage while there are no cards, and one line once there are.

import { call } from "./api.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";

/** @typedef {import("./shapes.js").Stage} Stage */

/** @type {Stage[]} */
let stages = [];
let isCompleted = false;

export async function readStages() {
  if (isCompleted) return;
  /** @type {{initialized: boolean, completed: boolean, stages: Stage[]}} */
  const status = await call("/init-status");
  isCompleted = status.completed;
  stages = status.initialized && !isCompleted ? status.stages : [];
}

/** Returns whether the whole list is in view. @param {boolean} hasCards */
export function showStages(hasCards) {
  const [list, line] = [part("#stages"), part("#stage-line")];
  const withStatus = (/** @type {string} */ wanted) => stages.find(({ status }) => status === wanted);
  const current = withStatus("failed") ?? withStatus("running") ?? withStatus("pending");
  list.hidden = hasCards || !current;
  line.hidden = !hasCards || !current;
  list.replaceChildren(...(list.hidden ? [] : stages.map(drawStage)));
  if (line.hidden || !current) return !list.hidden;
  const label = fill(line.dataset.text, { ...current, total: stages.length });
  line.replaceChildren(drawStage({ ...current, label }));
  return false;
}

/** @param {Stage} stage */
function drawStage({ n, label, status, detail, fraction }) {
  const row = fromTemplate("stage");
  const [mark, progress] = [part(".mark", row), find("progress", HTMLProgressElement, row)];
  row.dataset.status = status;
  mark.ariaLabel = mark.dataset[status] ?? null;
  part("strong", row).textContent = progress.ariaLabel = label;
  showText(part(".detail", row), detail);
  progress.hidden = fraction === null;
  progress.value = fraction ?? 0;
  for (const link of row.querySelectorAll("a")) link.hidden = status !== "failed" || link.dataset.stage !== String(n);
  return row;
}
