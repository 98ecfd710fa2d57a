// The extension's page: agreeing to one that asks to connect, and disconnecting those that did.

import { call, listen, sentence } from "./api.js";
import { moment } from "./dates.js";
import { find, fromTemplate, part } from "./dom.js";
import { change, drawWith, redraw } from "./in-step.js";
import { drawLetIn } from "./let-in.js";
import { onPress, onSubmit, toast } from "./shell.js";

/** @param {import("./access.js").Network["knocks"][number]} knock */
function drawKnock({ id, code, name, origin }) {
  const row = fromTemplate("knock");
  part("strong", row).textContent = `${code.slice(0, 3)} ${code.slice(3)}`;
  part("small", row).textContent = `${name} · ${new URL(origin).host}`;
  onPress(part("button", row), async () => {
    await change("/extension/pair", { id });
    // The code has done its work, and would hide any extension that asks later.
    history.replaceState(null, "", location.pathname);
  });
  return row;
}

async function draw() {
  /** @type {import("./access.js").Network} */
  const { knocks, keys, extensions_online } = await call("/network");
  // The extension opens this page with its own code, so that no other can take its place.
  const named = /^#(\d{6})$/.exec(location.hash)?.[1];
  const offered = knocks.filter(({ code }) => !named || code === named);
  part("#knocks").replaceChildren(...offered.map(drawKnock));
  part("#keys").replaceChildren(
    ...keys.map(({ id, name, made_at, paired }) => {
      const detail = paired ? moment(made_at) : `${part("#keys").dataset.deviceKey} · ${moment(made_at)}`;
      return drawLetIn(name, detail, () => change("/extension/keys/revoke", { id }));
    }),
  );
  part("#asking").hidden = !offered.length;
  part("#several").hidden = knocks.length < 2;
  part("#connected").hidden = !keys.length;
  part("#testing").hidden = !keys.length;
  part("#is-online").hidden = !extensions_online;
  part("#is-away").hidden = extensions_online > 0;
}

async function testCapture() {
  const [verdict, tested] = [part("#verdict"), part("#tested")];
  const platform = find("#test select", HTMLSelectElement).value;
  const url = find("#test input", HTMLInputElement).value;
  verdict.textContent = verdict.dataset.testing ?? "";
  tested.replaceChildren();
  /** @type {{detail: string, actions: {detail: string}[]}} */
  const report = await call("/extension/e2e/run", { platform, url }).catch((error) => ({
    detail: sentence(error),
    actions: [],
  }));
  verdict.textContent = report.detail;
  for (const { detail } of report.actions) tested.appendChild(document.createElement("li")).textContent = detail;
}

if (document.querySelector("#pairing")) {
  onSubmit(part("#test"), testCapture);
  drawWith(draw);
  addEventListener("hashchange", () => redraw().catch(sentence));
  listen(({ type }) => {
    if (["connected", "access.changed"].includes(type)) redraw().catch(sentence);
  });
  redraw().catch((error) => toast(sentence(error)));
}
