// Inspiration mode's settings, on the Discovery page. The switch saves at once, and the services on request.

import { call } from "./api.js";
import { find, part } from "./dom.js";
import { controls, read, tell, telling, valueAt, write } from "./fields.js";
import { onSubmit } from "./shell.js";

const form = part("#inspiration");
const verdict = part("#verdict");
const toggle = find("[name=inspiration]", HTMLInputElement);
const services = [...part("details", form).querySelectorAll("input")];

/** @param {{discovery: any}} config @param {import("./fields.js").Control[]} [some] */
export function drawInspiration({ discovery }, some = controls(form)) {
  for (const control of some) write(control, valueAt(discovery, control.name));
}

/** @param {object} discovery @param {HTMLInputElement[]} sent */
async function save(discovery, sent) {
  const { config, message } = await call("/config", { discovery }, { method: "PUT" });
  drawInspiration(config, sent);
  tell(verdict, "done", message);
}

toggle.addEventListener("change", () => {
  const inspiration = toggle.checked;
  return telling(verdict, () =>
    save({ inspiration }, [toggle]).catch((error) => {
      toggle.checked = !inspiration;
      throw error;
    }),
  );
});
onSubmit(form, () => {
  const typed = services.map((input) => {
    const [service, key] = input.name.split(".");
    return [service, { [key]: read(input) }];
  });
  return telling(verdict, () => save(Object.fromEntries(typed), services));
});
// A saved key shows as a mask, which pasting should replace and not extend.
for (const input of services) input.addEventListener("focus", () => input.select());
