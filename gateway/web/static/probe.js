// The one question that the feed may ask. A dismissed one still waits on the profile page.

import { hold, undo } from "./barrier.js";
import { part } from "./dom.js";

const box = part("#probe");
let [family, domain] = ["", ""];

/** @param {import("./shapes.js").Frame} frame One about an interest or an avoidance. */
export function hearProbe(frame) {
  const [about, what] = frame.type.split(".");
  if (what !== "probe") {
    if (what === "chat" || frame.domain !== domain) return;
    // It was answered, perhaps somewhere else.
    undo("probe");
    box.hidden = true;
  } else if (box.hidden) {
    [family, domain] = [about, frame.domain ?? ""];
    part("strong", box).textContent = frame.question ?? "";
    part(".aside", box).textContent = frame.reason ?? "";
    show("undone");
    box.hidden = false;
  }
}

/** @param {import("./barrier.js").Stage} stage */
function show(stage) {
  const isAsking = stage === "undone" || stage === "failed";
  const hadFocus = box.contains(document.activeElement);
  part(".answers", box).hidden = part(".close", box).hidden = !isAsking;
  part(".answered", box).hidden = isAsking;
  part(".undo", box).hidden = stage !== "held";
  if (hadFocus) part(isAsking ? ".chip" : ".undo", box).focus();
  if (stage === "sent") box.hidden = true;
}

for (const button of part(".answers", box).querySelectorAll("button")) {
  button.addEventListener("click", () => {
    const body = { domain, response: button.value };
    part(".answered b", box).textContent = button.textContent;
    hold("probe", { path: `/${family}-probes/respond`, body, tell: (stage) => body.domain === domain && show(stage) });
  });
}
part(".undo", box).addEventListener("click", () => undo("probe"));
part(".close", box).addEventListener("click", () => {
  box.hidden = true;
});
