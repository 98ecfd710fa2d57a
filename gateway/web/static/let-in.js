// One device, extension or page that is let in, with the way to remove it.

import { fromTemplate, part } from "./dom.js";
import { onPress } from "./shell.js";

/** @param {string} name @param {string} detail @param {() => Promise<unknown>} remove */
export function drawLetIn(name, detail, remove) {
  const row = fromTemplate("let-in");
  part("strong", row).textContent = name;
  part("small", row).textContent = detail;
  onPress(part("button", row), remove);
  return row;
}
