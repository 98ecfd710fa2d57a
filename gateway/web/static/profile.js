// The profile page: reads the profile, hands each part to its section, and does so again on any news.

import { call, listen, sentence } from "./api.js";
import { readSummary, showChanges } from "./changes.js";
import { find, part } from "./dom.js";
import { offerSources } from "./forget.js";
import { drawWith, redraw } from "./in-step.js";
import { showInterests } from "./interests.js";
import { showQuestions } from "./questions.js";
import { act, onPress, toast } from "./shell.js";
import { showTimeline } from "./timeline.js";
import { showTopics } from "./topics.js";

const NEWS = /^(connected|profile_updated|config_reloaded|init_|interest\.|avoidance\.)/;
const pause = find("#pause", HTMLInputElement);
const gate = find("[name=gate]", HTMLSelectElement);

/** @param {"ready" | "empty" | "error"} state */
function show(state) {
  for (const name of ["loading", "empty", "error", "ready"]) part(`#${name}`).hidden = name !== state;
}

async function draw() {
  /** @type {[import("./shapes.js").Summary, import("./shapes.js").Timeline, import("./shapes.js").Config]} */
  const [summary, timeline, config] = await Promise.all([readSummary(), call("/profile/timeline"), call("/config")]);
  const isFirst = !part("#loading").hidden;
  showTopics(summary.topics);
  showInterests(summary);
  showTimeline(timeline);
  showQuestions(summary);
  showChanges(summary);
  part("#portrait").classList.toggle("has-model", config.llm.chain.length > 0);
  part("#paused").hidden = summary.learning;
  if (!pause.ariaBusy) pause.checked = !summary.learning;
  if (!gate.ariaBusy) gate.value = config.soul.gate;
  // Someone who paused before setting up still needs the switch.
  show(summary.initialized || !summary.learning ? "ready" : "empty");
  // The browser looked for the address's anchor while it was still hidden.
  if (isFirst) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

drawWith(() =>
  draw().catch((error) => {
    part("#error p").textContent = sentence(error);
    if (part("#ready").hidden) show("error");
  }),
);

pause.addEventListener("change", async () => {
  const on = !pause.checked;
  await act(pause, () => call("/learning", { on }).then(() => (part("#paused").hidden = on)));
  pause.checked = !part("#paused").hidden;
});
gate.addEventListener("change", () =>
  act(gate, async () => toast((await call("/config", { soul: { gate: gate.value } }, { method: "PUT" })).message)),
);
const forgetting = find("#forget", HTMLDetailsElement);
forgetting.addEventListener("toggle", () => forgetting.open && act(part("summary", forgetting), offerSources));
onPress(part("#error button"), redraw);
listen(({ type }) => NEWS.test(type) && redraw());
redraw();
