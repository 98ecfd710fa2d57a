// A labelled switch that shows what is really so, whoever changed it.

import { onChoicesChanged } from "../choices";
import { el } from "../pages/dom";

export interface Switch {
  isOn(): Promise<boolean>;
  /** A permission must be requested before the first `await`, or Firefox no longer counts it as the user's wish. */
  turn(on: boolean): Promise<unknown>;
}

export function drawToggle(name: string, meaning: string, { isOn, turn }: Switch): HTMLElement {
  const input = el("input", { type: "checkbox", role: "switch", className: "switch" });
  let isTurning = false;
  const update = async () => {
    const on = await isOn();
    if (!isTurning) input.checked = on;
  };
  input.addEventListener("change", async () => {
    isTurning = true;
    try {
      await turn(input.checked);
    } finally {
      isTurning = false;
      await update();
    }
  });
  onChoicesChanged(update);
  update();
  return el("label", { className: "toggle" }, el("span", {}, name, el("small", {}, meaning)), input);
}
