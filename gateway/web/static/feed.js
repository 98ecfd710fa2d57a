// The feed page: cards if there are any, and otherwise what is happening and what to do.

import { call, listen, sentence } from "./api.js";
import { sendHeld } from "./barrier.js";
import { drawCard } from "./card.js";
import { fill, find, part } from "./dom.js";
import { hearSaved } from "./saving.js";
import { act, onPress, toast } from "./shell.js";
import { readStages, showStages } from "./stages.js";
import { showBanner, showStanding } from "./standing.js";

// It fills whole rows of one, two, three or four.
const BATCH = 12;
const cards = part("#cards");
let looking = Promise.resolve();

/** @param {"cards" | "loading" | "no-sources" | "dry" | "error"} state */
function show(state) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.dataset.state !== state;
  part("#steering").hidden = part("#more").hidden = part("#how-found").hidden = state !== "cards";
  // The stages say what is being done, and more exactly.
  part("#working").hidden = showStages(state === "cards");
}

async function look() {
  /** @type {import("./shapes.js").Status} */
  const status = await call("/runtime-status");
  await readStages();
  showBanner("#problems", status.problems);
  showStanding(status);
  if (!cards.childElementCount) {
    const page = await call(`/recommendations?limit=${BATCH}&include_answered=true`);
    cards.append(...page.items.map(drawCard));
  }
  if (cards.childElementCount) return show("cards");
  if (!status.sources_on.length) return show("no-sources");
  // Cards never wait for the embedding model's download.
  const work = status.work.filter((line) => line.kind !== "embedding");
  if (work.length) part("#working").textContent = work.map((line) => line.message).join(" ");
  show(work.length || !status.last_refresh_at ? "loading" : "dry");
}

async function showPause() {
  part("#paused").hidden = (await call("/config")).learning;
}

async function showUploads() {
  const [{ unread }, words] = [await call("/discovery/uploads"), part("#uploads span")];
  words.textContent = fill(words.dataset.text, { unread });
  part("#uploads").hidden = !unread;
}

function lookAgain() {
  looking = looking.then(look).catch((error) => {
    part("#error").textContent = sentence(error);
    if (!cards.childElementCount) show("error");
  });
  return looking;
}

/** @param {"reshuffle" | "append"} how */
async function nextBatch(how) {
  await sendHeld();
  const { items } = await call(`/recommendations/${how}`, { limit: BATCH });
  if (!items.length) {
    toast(part("#more").dataset.dry);
    await call("/recommendations/refresh", {});
  } else if (how === "append") {
    cards.append(...items.map(drawCard));
  } else {
    cards.replaceChildren(...items.map(drawCard));
    scrollTo({ top: 0 });
  }
}

const adventure = find("#adventure", HTMLInputElement);
async function saveAdventure() {
  // The slider can move again while its last place is being saved.
  let level;
  do ({ level } = await call("/adventure", { level: adventure.valueAsNumber }));
  while (level !== adventure.valueAsNumber);
  toast(fill(adventure.dataset.done, { level }));
}

adventure.addEventListener("change", () => act(adventure, saveAdventure));
onPress(part("#reshuffle"), () => nextBatch("reshuffle"));
onPress(part("#more"), () => nextBatch("append"));
onPress(part("#retry"), lookAgain);
onPress(part("#look-again"), () => call("/recommendations/refresh", {}));
listen((frame) => {
  if (/^(interest|avoidance)\./.test(frame.type)) import("./probe.js").then(({ hearProbe }) => hearProbe(frame));
  hearSaved(frame);
  if (["connected", "config_reloaded"].includes(frame.type)) showPause().catch(sentence);
  if (["connected", "creator.uploaded"].includes(frame.type)) showUploads().catch(sentence);
  if (frame.type !== "activity.added") lookAgain();
});
lookAgain();
