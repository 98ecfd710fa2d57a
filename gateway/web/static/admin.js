// The console. It only reads and holds no stream, so leaving it open never passes for the user being there.

import { drawCalls, drawFunnel, drawSources, drawTokens, period } from "./admin-figures.js";
import { keepRows, retext, whileVisible } from "./admin-live.js";
import { drawTree } from "./admin-tree.js";
import { call, sentence } from "./api.js";
import { fill, part } from "./dom.js";
import { toast } from "./shell.js";

const LIVE_EVERY_S = 2;
const FIGURES_EVERY_S = 20;

/** @param {string} verdict @param {string[]} others @param {"fine" | "trouble" | "lost"} state */
function drawVerdict(verdict, others, state) {
  part("#standing").dataset.state = state;
  retext(part("#verdict"), verdict);
  keepRows(part("#other-troubles"), others, () => document.createElement("li"), retext);
}

/** @param {import("./admin-shapes.js").Load} load */
function drawGate({ has_model, slots, lanes }) {
  const [inUse, queues] = [part("#slots"), part("#lanes")];
  part("#gate").hidden = !has_model;
  part("#no-model").hidden = has_model;
  keepRows(inUse, slots, "slot", (row, { lane, label, seconds }) => {
    row.classList.toggle("taken", lane !== "");
    retext(part("span", row), label);
    retext(part("small", row), lane && fill(inUse.dataset.text, { seconds }));
  });
  keepRows(queues, lanes, "lane", (row, { label, waiting, is_parked }) => {
    const words = is_parked && waiting ? queues.dataset.parked : queues.dataset.text;
    row.classList.toggle("queued", waiting > 0);
    retext(part("span", row), label);
    retext(part("small", row), fill(words, { count: waiting }));
  });
}

async function drawLive() {
  try {
    /** @type {import("./admin-shapes.js").Load} */
    const load = await call("/console/load");
    drawVerdict(load.verdict, load.other_troubles, load.is_fine ? "fine" : "trouble");
    drawTree(load.actors);
    drawGate(load);
  } catch (error) {
    drawVerdict(sentence(error), [], "lost");
  }
}

async function drawFigures() {
  // The verdict says when the daemon is not answering.
  await Promise.all([drawFunnel(), drawSources(), drawTokens(), drawCalls()]).catch(sentence);
}

whileVisible(drawLive, LIVE_EVERY_S);
whileVisible(drawFigures, FIGURES_EVERY_S);
period.addEventListener("change", () => drawFunnel().catch((error) => toast(sentence(error))));
