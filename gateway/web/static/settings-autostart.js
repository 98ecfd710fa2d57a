// The switch for starting at login. It shows what is really installed.

import { call } from "./api.js";
import { find, part } from "./dom.js";
import { isSaving, save } from "./settings-saving.js";

const row = part("#autostart");
const toggle = find(".switch", HTMLInputElement, row);
/** @type {import("./settings-shapes.js").Autostart} */
let installed;

function draw() {
  toggle.checked = installed.enabled;
  part("#autostart-state").textContent = installed.message;
}

export async function lookAtAutostart() {
  const { can_manage } = await call("/auth/status");
  installed = await call("/autostart-status");
  toggle.disabled = !can_manage || installed.state === "unsupported";
  part("#autostart-remote").hidden = can_manage;
  if (!isSaving(row)) draw();
}

toggle.addEventListener("change", () => {
  const enabled = toggle.checked;
  save(row, async () => (installed = await call("/autostart/apply", { enabled })), draw);
});
