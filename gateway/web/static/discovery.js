// The Discovery page: hit rates, tracked creators and the latest queries.

import { call, listen, sentence } from "./api.js";
import { moment } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { drawInspiration } from "./inspiration.js";
import { toast } from "./shell.js";

const FIRST_ROWS = 8;

/** @param {(string | number)[]} facts */
const joined = (facts) => facts.filter(Boolean).join(" · ");

/** @param {string} id @param {HTMLElement[]} rows */
function list(id, rows) {
  const [place, more] = [part(id), part(`${id} > button`)];
  const shown = place.dataset.whole ? rows : rows.slice(0, FIRST_ROWS);
  part("ul", place).replaceChildren(...shown);
  part("p", place).hidden = rows.length > 0;
  more.hidden = shown.length === rows.length;
  more.onclick = () => {
    place.dataset.whole = "true";
    list(id, rows);
  };
}

/** @param {import("./shapes.js").Tally} tally @param {string[]} facts */
function drawTally(tally, ...facts) {
  const row = fromTemplate("tally");
  const { label, queries, served, hits, misses, hit_rate } = tally;
  /** @param {string} name */
  const say = (name) => fill(row.dataset[name], { ...tally });
  part("strong", row).textContent = label;
  part("small", row).textContent = joined([...facts, queries && say("yield"), misses && say("misses")]);
  part(".hits", row).textContent = say(served ? "hits" : "unshown");
  part("b", row).textContent = hit_rate === null ? say("few") : `${Math.round(100 * hit_rate)}%`;
  find("progress", HTMLProgressElement, row).value = served && hits / served;
  part(".rate", row).style.visibility = served ? "" : "hidden";
  row.classList.toggle("few", hit_rate === null);
  return row;
}

/** @param {import("./shapes.js").Review["creators"][number]} creator */
function drawCreator({ source_label, every_hours, checked_at, tally }) {
  const { hours, days, checked } = fromTemplate("tally").dataset;
  const often =
    every_hours < 48 ? fill(hours, { count: every_hours }) : fill(days, { count: Math.round(every_hours / 24) });
  return drawTally(tally, source_label, often, checked_at && fill(checked, { when: moment(checked_at) }));
}

/** @param {import("./shapes.js").PastQuery} query */
function drawPast({ at, label, source_label, strategy_label, origin_label, state, state_label }) {
  const row = fromTemplate("past");
  row.dataset.state = state;
  part("strong", row).textContent = label;
  part(".ending", row).textContent = state_label;
  part("small", row).textContent = joined([moment(at), source_label, strategy_label, origin_label]);
  return row;
}

/** @param {import("./shapes.js").Review} review */
function drawReview({ sources, strategies, queries, creators, recent, inspiration_problems }) {
  const rows = {
    "#sources": sources.map((tally) => drawTally(tally)),
    "#strategies": strategies.map((tally) => drawTally(tally)),
    "#queries": queries.map(({ tally, source_label, origin_label }) => drawTally(tally, source_label, origin_label)),
    "#creators": creators.map(drawCreator),
    "#recent": recent.map(drawPast),
  };
  for (const [id, some] of Object.entries(rows)) list(id, some);
  const [problems, why] = [part("#search-problems"), inspiration_problems.join(" ")];
  showText(problems, why && fill(problems.dataset.text, { why }));
}

/** @param {string} path @param {(answer: any) => void} draw */
const load = (path, draw) => call(path).then(draw, (error) => toast(sentence(error)));

listen(({ type }) => {
  if (["connected", "refresh.pool_updated"].includes(type)) load("/discovery/review", drawReview);
});
load("/config", drawInspiration);
