// One thing that the user did.

import { day } from "./dates.js";
import { find, fromTemplate, part } from "./dom.js";

/** @param {import("./shapes.js").Happening} happening */
export function drawHappening({ at, did, subject, url }) {
  const row = fromTemplate("happening");
  const link = find("a", HTMLAnchorElement, row);
  part("small", row).textContent = `${day(at)} · ${did}`;
  link.textContent = subject || url;
  if (/^https?:\/\//.test(url)) link.href = url;
  return row;
}
