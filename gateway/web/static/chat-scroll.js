// The reader's place: the end while they are at the end, and otherwise whatever they are reading.

import { part } from "./dom.js";

const NEAR_END_PX = 40;
const [scroller, jump] = [part("#scroller"), part("#to-latest")];
let isAtEnd = true;
let lastTop = 0;

export function toEnd() {
  scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
  isAtEnd = jump.hidden = true;
}

/** Only moving up leaves the end. Growing text moves the end away, too, but that is not the reader's doing. */
function notePlace() {
  const isNear = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
  isAtEnd = jump.hidden = isNear || (isAtEnd && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
}

/** Safari does not anchor the scroll, and no browser does at the very top. @param {() => void} change */
export function keepingPlace(change) {
  notePlace();
  const edge = scroller.getBoundingClientRect().top;
  const rows = isAtEnd ? [] : [...part("#turns").children];
  const mark = rows.find((row) => row.getBoundingClientRect().bottom > edge)?.lastElementChild;
  const [before, neighbour] = [mark?.getBoundingClientRect().top ?? 0, mark?.parentElement?.nextElementSibling];
  change();
  if (isAtEnd) toEnd();
  // A row that has moved to the end is not followed there.
  else if (mark?.isConnected && (!neighbour || mark.parentElement?.nextElementSibling === neighbour))
    scroller.scrollTop += mark.getBoundingClientRect().top - before;
}

scroller.addEventListener("scroll", notePlace);
jump.addEventListener("click", () => {
  toEnd();
  scroller.focus();
});
const sizes = new ResizeObserver(() => {
  notePlace();
  if (isAtEnd) toEnd();
});
sizes.observe(scroller);
sizes.observe(part("#thread"));
