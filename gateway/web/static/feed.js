// The feed page: cards if there are any, and otherwise what is happening and what to do.

import { call, listen, sentence } from "./api.js";
import { fill, find, part } from "./dom.js";
import { follow, hasCards, noteRulesChanged } from "./feed-cards.js";
import { readCounts } from "./feed-tabs.js";
import "./keys.js";
import { hearSaved } from "./saving.js";
import { act, onPress, onSubmit, toast } from "./shell.js";
import { readStages, showStages } from "./stages.js";
import { showBanner, showStanding } from "./standing.js";

let looking = Promise.resolve();
let isLookWaiting = false;
// Whether cards may have been served or answered since they were last read.
let isStale = false;

/** @param {"cards" | "loading" | "no-sources" | "dry" | "error"} state */
function show(state) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.dataset.state !== state;
  for (const one of document.querySelectorAll(".with-cards")) one.toggleAttribute("hidden", state !== "cards");
  // The stages say what is being done, and more exactly.
  part("#working").hidden = showStages(state === "cards");
}

async function look() {
  // A hidden page catches up when it is shown.
  const isNews = isStale && !document.hidden;
  [isLookWaiting, isStale] = [false, isStale && !isNews];
  /** @type {import("./shapes.js").Status} */
  const status = await call("/runtime-status");
  await readStages();
  showBanner("#problems", status.problems);
  showStanding(status);
  await follow(status, isNews);
  if (hasCards()) {
    show("cards");
    return readCounts();
  }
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
  if (isLookWaiting) return looking;
  isLookWaiting = true;
  looking = looking.then(look).catch((error) => {
    part("#error").textContent = sentence(error);
    if (hasCards()) isStale = true;
    else show("error");
  });
  return looking;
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
onSubmit(part("#search"), async () => {
  const { search } = await import("./feed-search.js");
  await search(find("#search input", HTMLInputElement).value.trim());
});
part("#search input").addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) part("#search input").blur();
});
part("#show-keys").addEventListener("click", () => find("#keys", HTMLDialogElement).showModal());
document.addEventListener("visibilitychange", () => isStale && lookAgain());
onPress(part("#retry"), lookAgain);
onPress(part("#look-again"), () => call("/recommendations/refresh", {}));
listen((frame) => {
  if (/^(interest|avoidance)\./.test(frame.type)) import("./probe.js").then(({ hearProbe }) => hearProbe(frame));
  hearSaved(frame);
  // Any card, reason or search result may quote it.
  if (frame.type === "forgotten") location.reload();
  if (["connected", "config_reloaded"].includes(frame.type)) showPause().catch(sentence);
  if (["connected", "creator.uploaded"].includes(frame.type)) showUploads().catch(sentence);
  if (frame.by_rule) noteRulesChanged();
  isStale ||= ["connected", "feed.changed"].includes(frame.type);
  if (frame.type !== "activity.added") lookAgain();
});
lookAgain();
