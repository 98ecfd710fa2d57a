// The login dialog: a QR code, or whatever the source asks to have pasted.

import { call, pause, sentence } from "./api.js";
import { fill, find, part, showText } from "./dom.js";
import { onSubmit } from "./shell.js";

const POLL_EVERY_S = 2;
const dialog = find("#login", HTMLDialogElement);
const picture = find("#qr", HTMLImageElement);
const cookie = find("#cookie", HTMLInputElement);
const state = part("#qr-state");
let source = "";
let attempts = 0;

/**
 * Resolves when the dialog closes, logged in or not.
 * @param {import("./shapes.js").Source} chosen
 * @param {import("./shapes.js").Account} account
 */
export function openLogin(chosen, { has_qr_code, login_with }) {
  const pasting = find("#pasting", HTMLDetailsElement);
  source = chosen.name;
  part("#login-title").textContent = fill(part("#login-title").dataset.text, chosen);
  part("#scanning").hidden = part("summary", pasting).hidden = pasting.open = !has_qr_code;
  pasting.hidden = !login_with;
  part("label", pasting).textContent = login_with;
  showText(part("#cookie-error"), null);
  dialog.showModal();
  if (has_qr_code) offerCode();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

async function offerCode() {
  const attempt = ++attempts;
  const wanted = () => dialog.open && attempt === attempts;
  picture.hidden = part("#new-qr").hidden = true;
  state.textContent = "…";
  try {
    const { key, image } = await call("/accounts/qr", { name: source });
    let now = "waiting";
    while (wanted() && now !== "done") {
      picture.src = image;
      picture.hidden = now === "expired";
      state.textContent = state.dataset[now] ?? "";
      if (now === "expired") break;
      await pause(POLL_EVERY_S);
      if (wanted()) now = (await call("/accounts/qr/poll", { name: source, key })).state;
    }
    if (now === "done") dialog.close();
  } catch (error) {
    picture.hidden = true;
    state.textContent = sentence(error);
  }
  if (wanted()) part("#new-qr").hidden = false;
}

part("#new-qr").addEventListener("click", offerCode);
dialog.addEventListener("close", () => {
  cookie.value = "";
  attempts++;
});
onSubmit(part("#cookie-form"), () =>
  call("/accounts/cookie", { name: source, cookie: cookie.value }).then(
    () => dialog.close(),
    (error) => showText(part("#cookie-error"), sentence(error)),
  ),
);
