// On a narrow screen a section's navigation scrolls sideways. Start it at the page that is open.

import { part } from "./dom.js";

const strip = part(".sections");
const current = part("[aria-current]", strip);
strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
