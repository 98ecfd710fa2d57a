// Forms whose controls are named after settings, as in "llm.daily_tokens".

import { call, sentence } from "./api.js";
import { part, showText } from "./dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

/** @param {ParentNode} form @returns {Control[]} */
export function controls(form) {
  return [...form.querySelectorAll("input"), ...form.querySelectorAll("select")].filter(({ type }) => type !== "radio");
}

/** @param {Control} control @param {unknown} value */
export function write(control, value) {
  if (control instanceof HTMLInputElement && control.type === "checkbox") control.checked = Boolean(value);
  else control.value = Array.isArray(value) ? JSON.stringify(value) : String(value ?? "");
}

/** An empty field is null, which brings back the default. @param {Control} control @returns {unknown} */
export function read(control) {
  if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked;
  const typed = control.value.trim();
  if (!typed) return null;
  return ["number", "range"].includes(control.type) ? Number(typed) : typed;
}

/** @param {object} config @param {string} name @returns {unknown} */
export function valueAt(config, name) {
  return name.split(".").reduce((/** @type {any} */ section, key) => section[key], config);
}

/** The part of the settings that holds these names and values, and no other. @param {[string, unknown][]} values */
export function patchOf(values) {
  /** @type {Record<string, any>} */
  const patch = {};
  for (const [name, value] of values) {
    const keys = name.split(".");
    let section = patch;
    for (const key of keys.slice(0, -1)) section = section[key] ??= {};
    section[keys[keys.length - 1]] = value;
  }
  return patch;
}

/**
 * Say how something is going, beside the control that began it.
 * @param {HTMLElement} place
 * @param {"waiting" | "done" | "notice"} how
 * @param {string | null | undefined} words
 */
export function tell(place, how, words) {
  place.className = `verdict ${how}`;
  showText(place, words ?? null);
}

/** A refusal stays in view there, since it says what to change. @param {HTMLElement} place @param {() => Promise<unknown>} action */
export async function telling(place, action) {
  try {
    await action();
  } catch (error) {
    tell(place, "notice", sentence(error));
  }
}

/** @param {HTMLElement} place @param {{instance_id: string, config?: object}} draft */
export function testModel(place, draft) {
  tell(place, "waiting", part("#editor").dataset.testing);
  return telling(place, async () => {
    const { ok, message } = await call("/config/probe-service", draft);
    tell(place, ok ? "done" : "notice", message);
  });
}
