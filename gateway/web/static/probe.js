// The one question that the feed may ask. A dismissed one still waits on the profile page.

import { call } from "./api.js";
import { part } from "./dom.js";
import { onPress, toast } from "./shell.js";

const box = part("#probe");
let [family, domain] = ["", ""];

/** @param {import("./shapes.js").Frame} frame */
export function hearProbe(frame) {
  const [about, what] = frame.type.split(".");
  if (about !== "interest" && about !== "avoidance") return;
  if (what !== "probe") {
    // It was answered somewhere else.
    if (what !== "chat" && frame.domain === domain) box.hidden = true;
  } else if (box.hidden) {
    [family, domain] = [about, frame.domain ?? ""];
    part("strong", box).textContent = frame.question ?? "";
    part(".aside", box).textContent = frame.reason ?? "";
    box.hidden = false;
  }
}

for (const button of part(".answers", box).querySelectorAll("button")) {
  onPress(button, async () => {
    await call(`/${family}-probes/respond`, { domain, response: button.value });
    box.hidden = true;
    toast(box.dataset.done);
  });
}
part(".close", box).addEventListener("click", () => {
  box.hidden = true;
});
