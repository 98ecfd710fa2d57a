// Keeps the shelf's frame in its place on a home page. The frame is of the extension's origin, closed to the site.

import sites from "all-sites";
import { askWorker } from "../letters";
import { covers } from "../site";

const LOOK_AFTER_MS = 200;
const FRAME_STYLE = "display: block; width: 100%; height: 292px; margin: 12px 0 20px; border: 0; border-radius: 12px";

const shelf = sites.find((site) => covers(site, location.href))?.shelf;
const host = document.createElement("div");
// Asked once for each arrival at the home page.
let isWanted: Promise<boolean | null> | undefined;
let isLookDue = false;

const anchor = () => (shelf?.isHome(new URL(location.href)) ? document.querySelector(shelf.anchor) : null);

async function place(): Promise<void> {
  isLookDue = false;
  isWanted = anchor() ? (isWanted ?? askWorker("shelf-wanted", {})) : undefined;
  const before = (await isWanted) && anchor();
  if (!before) host.remove();
  // Moving a frame loads it again, so it stays put if the site only adds something in between.
  else if (host.parentNode !== before.parentNode) before.before(host);
}

function lookSoon(): void {
  if (!isLookDue) setTimeout(place, LOOK_AFTER_MS);
  isLookDue = true;
}

const frame = Object.assign(document.createElement("iframe"), {
  src: chrome.runtime.getURL("shelf.html"),
  title: "OpenBiliClaw",
});
frame.style.cssText = FRAME_STYLE;
host.style.cssText = "box-sizing: border-box; width: 100%; grid-column: 1 / -1";
host.attachShadow({ mode: "closed" }).append(frame);
// A single-page site changes its address with no event that we could hear, but never without changing its page.
new MutationObserver(lookSoon).observe(document, { childList: true, subtree: true, attributeFilter: ["hidden"] });
chrome.storage.local.onChanged.addListener(() => {
  isWanted = undefined;
  lookSoon();
});
place();
