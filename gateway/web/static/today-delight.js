// One delight: its card, why it stood out, and a word about it.

import { call, newId, sentence } from "./api.js";
import { drawCard } from "./card.js";
import { moment } from "./dates.js";
import { find, fromTemplate, part } from "./dom.js";
import { onSubmit } from "./shell.js";

/** @param {import("./today-shapes.js").Delight} delight */
export function drawDelight(delight) {
  const section = fromTemplate("delight");
  part(".kicker span", section).textContent = moment(delight.delivered_at);
  part("h2", section).textContent = delight.delight_hook;
  part(".reason", section).textContent = delight.delight_reason;
  for (const line of delight.why) part("ul", section).appendChild(document.createElement("li")).textContent = line;
  offerChat(part(".about", section), delight.item_key);
  section.prepend(drawCard(delight));
  // It has been seen here, so no other client need announce it.
  if (!document.hidden) call("/delight/sent", { bvid: delight.item_key }).catch(sentence);
  return section;
}

/** @param {HTMLElement} about @param {string} bvid */
function offerChat(about, bvid) {
  const [box, reply] = [find("input", HTMLInputElement, about), part(".reply", about)];
  // The same words keep their id, so sending them again never says them twice.
  let request_id = newId();
  box.addEventListener("input", () => {
    request_id = newId();
  });
  onSubmit(part("form", about), async () => {
    const message = box.value;
    if (!message.trim()) return box.focus();
    let answer = "";
    reply.textContent = reply.dataset.waiting ?? "";
    try {
      answer = (await call("/delight/respond", { bvid, response: "chat", message, request_id })).reply;
      if (box.value === message) box.value = "";
    } finally {
      reply.textContent = answer;
      // A reply that failed can be asked for again there.
      part("a", about).hidden = false;
    }
  });
}
