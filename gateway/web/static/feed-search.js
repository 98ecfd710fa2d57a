// Search results, shown in place of the feed. The feed is still there, as it was left, on going back.

import { call } from "./api.js";
import { sendHeld } from "./barrier.js";
import { drawCard } from "./card.js";
import { fill, find, part } from "./dom.js";

const results = part("#results");
let leftAt = 0;

/** @param {string} text */
export async function search(text) {
  if (!text) return close();
  await sendHeld();
  /** @type {import("./feed-shapes.js").Matches} */
  const { fresh, shown, has_more } = await call("/recommendations/search", { text });
  const [heading, ask] = [part("h2", results), find("#ask", HTMLAnchorElement)];
  heading.textContent = fill(heading.dataset[fresh.length || shown.length ? "some" : "none"], { text });
  ask.href = `/chat?${new URLSearchParams({ ask: fill(ask.dataset.message, { text }) })}`;
  for (const [name, recs] of Object.entries({ fresh, shown })) {
    part(`#${name}`).hidden = !recs.length;
    part(`#${name} .cards`).replaceChildren(...recs.map(drawCard));
  }
  part("#narrow").hidden = !has_more;
  if (results.hidden) {
    leftAt = scrollY;
    // So that a phone's back button leads to the feed.
    history.pushState(null, "");
  }
  show(true);
  // This also puts a phone's keyboard away.
  heading.focus({ preventScroll: true });
}

function close() {
  if (!results.hidden) history.back();
}

/** @param {boolean} isSearching */
function show(isSearching) {
  results.hidden = !isSearching;
  part("#browsing").hidden = isSearching;
  scrollTo({ top: isSearching ? 0 : leftAt });
}

part("#back").addEventListener("click", close);
addEventListener("popstate", () => {
  if (results.hidden) return;
  find("#search", HTMLFormElement).reset();
  show(false);
});
