// The console's tree of actors, and restarting one.

import { fillTrack, keepRows, retext } from "./admin-live.js";
import { call } from "./api.js";
import { fill, find, fromTemplate, part } from "./dom.js";
import { onPress, toast } from "./shell.js";

/** @typedef {import("./admin-shapes.js").Actor} Actor */

const list = part("#actors");

/** @param {Actor} actor */
const sourceOf = (actor) => actor.name.split(".")[0];

/** @param {Actor[]} actors */
export function drawTree(actors) {
  const troubled = new Set(actors.filter((actor) => actor.is_trouble).map(sourceOf));
  /** @param {Actor} actor */
  const isLeftOut = (actor) => actor.is_off && !troubled.has(sourceOf(actor));
  // Rows are hidden rather than removed, so that each keeps its place, its focus and whether it is open.
  keepRows(list, actors, blankRow, (row, actor) => {
    row.hidden = isLeftOut(actor);
    drawActor(row, actor);
  });
  const off = part("#off-sources");
  const count = new Set(actors.filter(isLeftOut).map(sourceOf)).size;
  retext(off, fill(off.dataset.text, { count }));
  off.hidden = !count;
  part("#show-trouble").hidden = !troubled.size;
}

function blankRow() {
  const row = fromTemplate("actor");
  const button = part("button", row);
  onPress(button, async () => {
    const named = { name: row.dataset.name, label: part(".label", row).textContent };
    if (!confirm(fill(button.dataset.ask, named))) return;
    await call("/actors/restart", { name: named.name });
    toast(fill(button.dataset.done, named));
  });
  return row;
}

/** @param {HTMLElement} row @param {Actor} actor */
function drawActor(row, actor) {
  const { queue_depth: depth, queue_capacity: capacity, restarts, requested_restarts: requested } = actor;
  const [queue, crashes, counts] = [part(".queue", row), part(".crashes", row), part(".counts", row)];
  Object.assign(row.dataset, { name: actor.name, condition: actor.condition });
  row.ariaLevel = String(actor.depth + 1);
  row.classList.toggle("trouble", actor.is_trouble);
  retext(part(".label", row), actor.label);
  retext(part(".condition", row), actor.condition_label);
  retext(crashes, restarts ? fill(crashes.dataset.text, { count: restarts }) : "");
  queue.hidden = !capacity;
  queue.title = queue.ariaLabel = fill(queue.dataset.text, { depth, capacity });
  retext(part("small", queue), `${depth}/${capacity}`);
  fillTrack(queue, depth / capacity);
  retext(part("code", row), actor.name);
  retext(counts, fill(counts.dataset.text, { restarts, requested }));
  retext(part("samp", row), actor.last_error);
  part(".last-error", row).hidden = !actor.last_error;
}

part("#show-trouble").addEventListener("click", () => {
  const details = find(".trouble details", HTMLDetailsElement, list);
  details.open = true;
  details.scrollIntoView({ block: "center" });
  part("summary", details).focus();
});
