// Logging in to WeChat: a QR code, and the digits that the phone may show.

import { call, sentence } from "./api.js";
import { find, part } from "./dom.js";
import { redraw } from "./in-step.js";
import { toast } from "./shell.js";

const MOST_RENEWALS = 3;
const panel = part("#scanning");
const picture = find("#qr", HTMLImageElement);
const verify = find("#verify", HTMLFormElement);
const digits = find("input", HTMLInputElement, verify);
const state = part("#qr-state");
let attempts = 0;
let isLoggedIn = false;
/** @type {(digits: string) => void} */
let giveDigits = () => {};

/** @param {import("./channel-shapes.js").App} app */
export function showLogin({ is_set_up, enabled, owner }) {
  const scan = part("#scan");
  scan.textContent = scan.dataset[enabled || owner ? "again" : "first"] ?? "";
  isLoggedIn = is_set_up;
  showPanel(!panel.hidden);
}

/** @param {boolean} isOpen */
function showPanel(isOpen) {
  panel.hidden = !isOpen;
  part("#scan-offer").hidden = isOpen || isLoggedIn;
  part("#rescan").hidden = isOpen || !isLoggedIn;
}

/** @param {string} now */
function showStep(now) {
  const words = state.dataset[now] ?? "";
  if (state.textContent !== words) state.textContent = words;
  state.classList.toggle("notice", now === "wrong_code" || now === "failed");
  picture.hidden = now !== "waiting" && now !== "renewed";
  verify.hidden = now !== "needs_code" && now !== "wrong_code";
  part("#new-qr").hidden = now !== "expired" && now !== "failed";
}

/** @returns {Promise<string>} */
function askForDigits() {
  verify.reset();
  digits.focus();
  return new Promise((resolve) => {
    giveDigits = resolve;
  });
}

/** One QR code, to its end. The daemon holds each poll, so there is no pause here. @param {string} waiting @param {() => boolean} wanted */
async function followCode(waiting, wanted) {
  const { key, image } = await call("/channels/wechat/qr", {});
  if (wanted()) picture.src = image;
  let now = "waiting";
  while (wanted() && now !== "done" && now !== "expired") {
    showStep(now === "waiting" ? waiting : now);
    const verify_code = verify.hidden ? "" : await askForDigits();
    if (verify_code) showStep("scanned");
    now = (await call("/channels/wechat/qr/poll", { key, verify_code })).state;
  }
  return now;
}

async function logIn() {
  const attempt = ++attempts;
  const wanted = () => attempt === attempts;
  showStep("starting");
  showPanel(true);
  part("#stop-scanning").focus();
  try {
    let end = await followCode("waiting", wanted);
    for (let n = 0; n < MOST_RENEWALS && end === "expired" && wanted(); n++) end = await followCode("renewed", wanted);
    if (!wanted()) return;
    showStep(end);
    if (end !== "done") return;
    await redraw();
    showPanel(false);
    toast(state.dataset.done);
  } catch (error) {
    const why = sentence(error);
    if (!wanted()) return;
    showStep("failed");
    state.textContent = why;
  }
}

for (const button of ["#scan", "#rescan", "#new-qr"]) part(button).addEventListener("click", logIn);
part("#stop-scanning").addEventListener("click", () => {
  attempts++;
  showPanel(false);
  part(isLoggedIn ? "#rescan" : "#scan").focus();
});
verify.addEventListener("submit", (event) => {
  event.preventDefault();
  giveDigits(digits.value);
});
