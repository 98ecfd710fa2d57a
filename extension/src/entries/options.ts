// The options page: the link, the switches, and which daemon this is.

import { drawAddress } from "../options/address";
import { drawGeneral } from "../options/general";
import { drawSites } from "../options/sites";
import { drawStanding } from "../options/standing";
import { el, followLanguage } from "../pages/dom";
import { t } from "../wording";

async function draw(): Promise<void> {
  await followLanguage();
  const heading = el(
    "h1",
    {},
    el("img", { src: "mark.svg", alt: "" }),
    t("OpenBiliClaw 扩展", "OpenBiliClaw extension"),
  );
  const welcome = el("div", { className: "welcome" }, heading);
  document.body.append(el("main", {}, welcome, drawStanding(), drawGeneral(), drawSites(), await drawAddress()));
}

draw();
