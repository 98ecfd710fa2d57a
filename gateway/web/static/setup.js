// The set-up page: interests, a history file, and the way on to the feed.

import { call, listen, sentence } from "./api.js";
import { fill, find, fromTemplate, part } from "./dom.js";
import { act, onPress, onSubmit, toast } from "./shell.js";
import { anySourceOn, drawSources } from "./sources.js";

const typing = find("#interest", HTMLInputElement);
const chooser = find("#file", HTMLInputElement);
const progress = find("#import-progress", HTMLProgressElement);
const suggestions = part("#suggestions").querySelectorAll("button");
let importing = Promise.resolve();
let wasSyncing = false;

/** @param {{items: import("./shapes.js").Interest[]}} interests */
function drawInterests({ items }) {
  const names = (/** @type {boolean} */ typed) => items.filter((item) => item.typed === typed).map(({ name }) => name);
  part("#typed").replaceChildren(...names(true).map(drawTyped));
  for (const button of suggestions) button.hidden = names(true).includes(button.value);
  part("#gathered span").textContent = names(false).slice(0, 10).join(" · ");
  part("#gathered").hidden = !names(false).length;
}

/** @param {string} name */
function drawTyped(name) {
  const chip = fromTemplate("typed-interest");
  const remove = part("button", chip);
  part("span", chip).textContent = name;
  remove.ariaLabel = fill(remove.dataset.label, { name });
  onPress(remove, () => call("/interests/remove", { interests: [name] }).then(drawInterests));
  return chip;
}

/** @param {string} text */
const addInterests = (text) => call("/interests", { interests: [text] }).then(drawInterests);

async function addTyped() {
  const text = typing.value;
  if (!text.trim()) return;
  await addInterests(text);
  if (typing.value === text) typing.value = "";
}

/** @param {File} file */
async function importFile(file) {
  const line = document.createElement("li");
  progress.removeAttribute("value");
  progress.hidden = false;
  try {
    const result = await call(`/import/upload?name=${encodeURIComponent(file.name)}`, file);
    line.textContent = [fill(part("#imports").dataset.summary, { ...result, name: file.name }), ...result.notes].join(
      " ",
    );
    line.className = result.status === "complete" ? "done" : "notice";
  } catch (error) {
    line.textContent = sentence(error);
    line.className = "notice";
  }
  progress.hidden = true;
  part("#imports").append(line);
  await redraw();
}

/** @param {FileList | null | undefined} files */
function importFiles(files) {
  for (const file of files ?? []) importing = importing.then(() => importFile(file));
  chooser.value = "";
}

const redraw = () =>
  Promise.all([call("/interests").then(drawInterests), drawSources()]).catch((error) => toast(sentence(error)));

onSubmit(part("#interest-form"), addTyped);
for (const button of suggestions) onPress(button, () => addInterests(button.value));
chooser.addEventListener("change", () => importFiles(chooser.files));
// Anywhere on the page, because a near miss would make the browser leave it for the file.
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  importFiles(event.dataTransfer.files);
});
// Words left in the box count as added, so that a source turned on next already knows them.
part("#sources").addEventListener("change", () => act(part("#interest-form button"), addTyped));
onPress(part("#finish"), async () => {
  await addTyped();
  await importing;
  if (await anySourceOn()) return location.assign("/web");
  part("#sources").scrollIntoView({ behavior: "smooth" });
  toast(part("#finish").dataset.noSource);
});
listen((frame) => {
  const fraction = frame.work?.find((line) => line.kind === "import")?.fraction;
  if (fraction) progress.value = fraction;
  if (frame.work) {
    const isSyncing = frame.work.some((line) => line.kind === "account");
    if (wasSyncing && !isSyncing) redraw();
    wasSyncing = isSyncing;
  }
  if (
    ["connected", "config_reloaded", "profile_updated", "refresh.pool_updated", "refresh.failed"].includes(frame.type)
  )
    redraw();
});
redraw();
