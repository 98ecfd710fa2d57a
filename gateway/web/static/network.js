// The password, the switch that opens the network, the QR code, and who is let in.

import { call, listen, sentence } from "./api.js";
import { moment } from "./dates.js";
import { find, part, showText } from "./dom.js";
import { change, drawWith, redraw } from "./in-step.js";
import { drawLetIn } from "./let-in.js";
import { onPress, onSubmit, toast } from "./shell.js";

const addresses = find("#entrance select", HTMLSelectElement);

drawWith(async () => {
  /** @type {import("./access.js").Network} */
  const network = await call("/network");
  const { has_password, env_managed, open, host_is_fixed, entrances, sessions } = network;
  const shown = {
    "#managing": true,
    "#no-password": !has_password,
    "#has-password": has_password,
    "#fixed-password": env_managed,
    "#password": !env_managed,
    "#remove-password": has_password && !env_managed,
    "#is-closed": !open,
    "#is-open": open,
    "#fixed-host": host_is_fixed,
    "#open": !open && !host_is_fixed,
    "#close": open && !host_is_fixed,
    "#scanning": open,
    "#no-address": !entrances.length,
    "#entrance": entrances.length > 0,
    "#devices": sessions.length > 0,
  };
  for (const [selector, isShown] of Object.entries(shown)) part(selector).hidden = !isShown;
  find("#open", HTMLButtonElement).disabled = !has_password;
  showText(part("#problem"), network.problem);
  const chosen = addresses.value;
  addresses.replaceChildren(
    ...entrances.map(({ url, qr_code }) => new Option(url, qr_code, false, qr_code === chosen)),
  );
  showCode();
  part("#sessions").replaceChildren(
    ...sessions.map(({ id, label, began_at }) =>
      drawLetIn(label, moment(began_at), () => change("/network/sessions/end", { id })),
    ),
  );
  part("#origins").replaceChildren(
    ...network.allowed_origins.map((origin) =>
      drawLetIn(origin, "", () => change("/network/origins", { origin, allowed: false })),
    ),
  );
});

function showCode() {
  if (addresses.value) find("#entrance img", HTMLImageElement).src = addresses.value;
}

/** @param {string} selector @param {string} path @param {object} more */
function sendForm(selector, path, more) {
  const form = find(selector, HTMLFormElement);
  onSubmit(form, async () => {
    await change(path, { ...Object.fromEntries(new FormData(form)), ...more });
    form.reset();
    toast(form.dataset.done);
  });
}

addresses.addEventListener("change", showCode);
sendForm("#password", "/auth/admin", { enabled: true });
sendForm("#origin", "/network/origins", { allowed: true });
onPress(part("#remove-password"), () => change("/auth/admin", { enabled: false }));
onPress(part("#open"), () => change("/network", { open: true }));
onPress(part("#close"), () => change("/network", { open: false }));
onPress(part("#end-all"), () => change("/network/sessions/end", {}));
listen(({ type }) => {
  if (["connected", "config_reloaded", "access.changed"].includes(type)) redraw().catch(sentence);
});
redraw().catch((error) => toast(sentence(error)));
