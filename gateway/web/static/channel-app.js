// What every chat app's section has: how it stands, the one-time code, and its owner's switches.

import { call, sentence } from "./api.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { change, redraw } from "./in-step.js";
import { rowsIn } from "./rows.js";
import { act, onPress, toast } from "./shell.js";

/** @typedef {import("./channel-shapes.js").App} App */
/** @typedef {import("./channel-shapes.js").Push} Push */

const TROUBLED = ["retrying", "needs_user", "broken"];

/** Returns the function that draws it. @param {HTMLElement} section Its id is the app's name. */
export function appIn(section) {
  const name = section.id;
  const own = (/** @type {string} */ selector) => part(selector, section);
  /** @param {string} selector @param {Record<string, unknown>} values */
  const say = (selector, values) => sayOnce(own(selector), fill(own(selector).dataset.text, values));
  const language = document.documentElement.lang.slice(0, 2);
  const askForCode = () => change("/channels/code", { name, language });
  const ensureCode = () => change("/channels/code", { name, language, keep_fresh: true });
  const showPower = switchFor(own(".heading"), (enabled) => call("/channels/switch", { name, enabled }));
  const makeOwnPush = (/** @type {Push} */ push) => makePush(name, push);
  const showPushes = rowsIn(own(".pushes"), ({ action }) => action, makeOwnPush);
  // Only the first code comes unasked. Renewing one that was guessed at would give a stranger endless tries.
  let hadCode = false;

  onPress(own(".renew"), askForCode);
  onPress(own(".another"), askForCode);
  onPress(own(".disconnect"), async () => {
    if (confirm(own(".disconnect").dataset.sure)) await change("/channels/disconnect", { name });
  });

  return (/** @type {App} */ app) => {
    const { enabled, is_set_up, owner, code, undelivered } = app;
    const isConnected = app.state === "connected";
    const needsCode = isConnected && !owner && !code;
    if (needsCode && !hadCode) act(own(".renew"), ensureCode);
    const shown = {
      ".power": is_set_up || enabled,
      ".pairing": isConnected && (code || (needsCode && hadCode)),
      ".offered": code,
      ".lapsed": !code,
      ".owned": owner,
      ".undelivered": undelivered,
      ".leaving": is_set_up || enabled || owner,
      ".another": isConnected && owner && !code,
    };
    hadCode = enabled && (hadCode || needsCode || Boolean(code));
    for (const [selector, isShown] of Object.entries(shown)) own(selector).hidden = !isShown;
    showStanding(own(".standing"), app);
    showPower(enabled);
    showPushes(app.pushes);
    sayOnce(own(".code"), code);
    say(".lasts", { minutes: Math.max(1, Math.round(app.code_lasts_s / 60)) });
    say(".owner", { owner });
    say(".undelivered", { undelivered, problem: app.problem ?? "" });
  };
}

/** @param {HTMLElement} line @param {App} app */
function showStanding(line, { name, enabled, is_set_up, state, sentence }) {
  // The daemon's sentence about an expired login would send the user to this very page.
  const hasExpired = name === "wechat" && enabled && !is_set_up;
  const ours = hasExpired ? line.dataset.expired : !enabled && !is_set_up && line.dataset.unset;
  sayOnce(line, ours || sentence);
  line.classList.toggle("done", state === "connected");
  line.classList.toggle("notice", TROUBLED.includes(state));
}

/** The same words again would be read out again, and lose their selection. @param {HTMLElement} element @param {string} text */
function sayOnce(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} outlet @param {Push} push */
function makePush(outlet, { action, label }) {
  const element = fromTemplate("push");
  const showAllowed = switchFor(element, (allowed) => call("/writes/permissions", { outlet, action, allowed }));
  showText(part("span", element), label);
  return { element, show: (/** @type {Push} */ { allowed }) => showAllowed(allowed) };
}

/**
 * Returns the function that draws it, which leaves it alone while the user's choice is on its way.
 * @param {HTMLElement} holder
 * @param {(on: boolean) => Promise<unknown>} send
 */
function switchFor(holder, send) {
  const box = find("input", HTMLInputElement, holder);
  let unanswered = 0;
  box.addEventListener("change", async () => {
    const on = box.checked;
    unanswered += 1;
    await send(on).catch((error) => {
      box.checked = !on;
      toast(sentence(error));
    });
    unanswered -= 1;
    await redraw().catch(sentence);
  });
  return (/** @type {boolean} */ on) => {
    if (!unanswered) box.checked = on;
  };
}
