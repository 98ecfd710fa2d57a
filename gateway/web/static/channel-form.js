// A form with an address and its key. News fills it only while the user has typed nothing into it.

import { call } from "./api.js";
import { find, part } from "./dom.js";
import { controls, tell, telling, write } from "./fields.js";
import { redraw } from "./in-step.js";
import { onSubmit } from "./shell.js";

/** Returns the function that fills it. @param {string} selector @param {string} path */
export function serviceForm(selector, path) {
  const form = find(selector, HTMLFormElement);
  const [address, key] = ["base_url", "api_key"].map((name) => find(`[name=${name}]`, HTMLInputElement, form));
  const verdict = part(".verdict", form);
  const typed = () => Object.fromEntries(new FormData(form));
  /** @type {Record<string, string>} */
  let saved = {};
  let isKeyTyped = false;

  form.addEventListener("input", ({ target }) => {
    form.dataset.edited = "true";
    isKeyTyped ||= target === key;
    // A saved key is kept only for its own address, and the field should not suggest otherwise.
    if (!isKeyTyped) key.value = address.value.trim() === saved.base_url ? saved.api_key : "";
  });
  onSubmit(form, () =>
    telling(verdict, async () => {
      const sent = typed();
      tell(verdict, "waiting", null);
      await call(path, sent);
      if (JSON.stringify(sent) === JSON.stringify(typed())) {
        delete form.dataset.edited;
        isKeyTyped = false;
      }
      await redraw();
      tell(verdict, "done", form.dataset.done);
    }),
  );

  return (/** @type {Record<string, string>} */ values) => {
    saved = values;
    if (form.dataset.edited) return;
    for (const control of controls(form)) {
      if (control.value !== values[control.name]) write(control, values[control.name]);
    }
  };
}
