// Keeps the chat apps' sections and forms in step with the daemon.

import { call, listen, sentence } from "./api.js";
import { appIn } from "./channel-app.js";
import { serviceForm } from "./channel-form.js";
import { showLogin } from "./channel-login.js";
import { find, part } from "./dom.js";
import { drawWith, redraw } from "./in-step.js";
import { toast } from "./shell.js";

const LOOK_AGAIN_MS = 5000;
const NEWS = ["connected", "config_reloaded", "channels.changed", "writes.changed"];

const apps = new Map([...document.querySelectorAll("section.app")].map(({ id }) => [id, appIn(part(`#${id}`))]));
const showQq = serviceForm("#qq-form", "/channels/qq");
const showSpeech = serviceForm("#speech-form", "/channels/speech");
const keepUp = () => redraw().catch(sentence);
let timer = 0;
let wasBridged = false;

drawWith(async () => {
  /** @type {import("./channel-shapes.js").Channels} */
  const { items, qq, speech } = await call("/channels");
  for (const app of items) {
    apps.get(app.name)?.(app);
    if (app.name === "wechat") showLogin(app);
    else foldBridge(app);
  }
  showQq(qq);
  showSpeech(speech);
  part("#managing").hidden = false;
  // No frame tells of a code that ages, or of a queue that empties.
  clearTimeout(timer);
  if (items.some(({ code, undelivered }) => code || undelivered)) timer = setTimeout(keepUp, LOOK_AGAIN_MS);
});

/** Only as the connection comes or goes, so that the user's own folding stands. @param {import("./channel-shapes.js").App} app */
function foldBridge({ state, is_set_up }) {
  const bridge = find("#bridge", HTMLDetailsElement);
  const isBridged = is_set_up && (state === "connected" || state === "off");
  const isFirst = part("#managing").hidden;
  if ((isFirst || isBridged !== wasBridged) && !part("#qq-form").dataset.edited) bridge.open = !isBridged;
  wasBridged = isBridged;
}

part("#speech-form").addEventListener("input", () => {
  const field = (/** @type {string} */ name) => find(`#speech-form [name=${name}]`, HTMLInputElement);
  field("model").required = Boolean(field("base_url").value.trim());
});
listen(({ type }) => {
  if (NEWS.includes(type)) keepUp();
});
redraw().catch((error) => toast(sentence(error)));
