// The page for connecting other agents: each snippet has a button that copies it.

import { part } from "./dom.js";
import { onPress, toast } from "./shell.js";

for (const snippet of document.querySelectorAll(".snippet")) {
  const [text, button] = [part("pre", snippet), part("button", snippet)];
  onPress(button, async () => {
    getSelection()?.selectAllChildren(text);
    const copying = navigator.clipboard?.writeText(text.textContent ?? "").then(
      () => button.dataset.done,
      () => button.dataset.byHand,
    );
    toast((await copying) ?? button.dataset.byHand);
  });
}
