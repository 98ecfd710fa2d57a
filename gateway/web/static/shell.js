// What every page has: the language switch, the count of things to talk about, and a place to say that something went wrong.

import { call, overheard, sentence } from "./api.js";
import { fill, find, part, showText } from "./dom.js";

let toastTimer = 0;

/** @param {string | undefined} message */
export function toast(message) {
  showText(part("#toast"), message ?? null);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(showText, 7000, part("#toast"), null);
}

/**
 * Run what a control asked for, once at a time, and tell the user if it was refused.
 * @param {HTMLElement} control
 * @param {() => Promise<unknown>} action
 */
export async function act(control, action) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    toast(sentence(error));
  } finally {
    control.ariaBusy = null;
  }
}

/** @param {HTMLElement} button @param {() => Promise<unknown>} action */
export function onPress(button, action) {
  button.addEventListener("click", () => act(button, action));
}

/** @param {HTMLElement} form @param {() => Promise<unknown>} action */
export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(part("[type=submit]", form), action);
  });
}

async function countTopics() {
  const badge = part("#to-talk-about");
  const { count } = await call("/chat/pending-confirmations?count_only=true");
  showText(badge, count ? String(count) : null);
  badge.ariaLabel = fill(badge.dataset.text, { count });
}

// There is no navigation before logging in or while the settings are unreadable, when these calls would be refused.
if (document.querySelector(".masthead nav")) {
  const language = find("#language", HTMLButtonElement);
  onPress(language, async () => {
    await call("/language", { language: language.value });
    location.reload();
  });
  const recount = () => countTopics().catch(sentence);
  for (const type of ["connected", "chat.updated", "profile_updated"]) overheard.addEventListener(type, recount);
  recount();
  import("./announce.js");
}
// Browsers offer it only over HTTPS or on this computer, and may refuse it inside a frame.
if (location.pathname === "/m") navigator.serviceWorker?.register("/worker.js").catch(() => {});
