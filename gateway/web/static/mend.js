// The page for settings that cannot be read: each mistake, and a way to put it right.

import { call, sentence } from "./api.js";
import { find, fromTemplate, part } from "./dom.js";
import { onPress, onSubmit } from "./shell.js";

// The user may be in their editor meanwhile, and the daemon looks at the files when it is asked.
const LOOK_EVERY_MS = 2000;
let drawn = "";

/** @param {import("./shapes.js").Config} config */
function draw({ issues, data_dir }) {
  if (!issues.length) return location.replace("/");
  if (drawn === JSON.stringify(issues)) return;
  drawn = JSON.stringify(issues);
  part("#folder").textContent = data_dir;
  part("#issues").replaceChildren(...issues.map(drawIssue));
  part("#afresh").hidden = !issues.some(({ file }) => file === "config.toml");
}

/** @param {string} file @param {number} line @param {string} [text] */
const mend = (file, line, text) => call("/config/mend", { file, line, text }).then(draw);

/** @param {import("./shapes.js").Issue} issue */
function drawIssue({ file, line, message, written }) {
  const row = fromTemplate("issue");
  const typing = find("input", HTMLInputElement, row);
  part(".notice", row).textContent = message;
  part("form", row).hidden = !line;
  part("small", row).hidden = written !== null;
  part(".secrets", row).hidden = file !== "secrets.json";
  typing.value = written ?? "";
  onSubmit(part("form", row), () => mend(file, line, typing.value));
  onPress(part("[value=ignore]", row), () => mend(file, line));
  onPress(part(".secrets button", row), () => mend(file, 0));
  return row;
}

async function look() {
  await call("/config").then(draw, sentence);
  setTimeout(look, LOOK_EVERY_MS);
}

onPress(part("#afresh button"), () => mend("config.toml", 0));
look();
