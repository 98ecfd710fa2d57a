// The switches that are not about one site.

import sites from "all-sites";
import { loadChoices, saveChoices } from "../choices";
import { el } from "../pages/dom";
import { language, t } from "../wording";
import { drawToggle, type Switch } from "./toggle";

export function drawGeneral(): HTMLElement {
  const shelved = sites.filter((site) => site.shelf).map((site) => site.label[language()]);
  const names = new Intl.ListFormat(language()).format(shelved);
  const shelf = t(
    `在${names}的首页加一排推荐，要先开启那个网站。网站读不到其中的内容。`,
    `A row of picks on the home pages of ${names}, if they are on. The site cannot read what is in it.`,
  );
  const pause = t("不记录，不找内容，也不显示首页推荐。", "Nothing is recorded, looked for or shown on any site.");
  const toggles = [
    drawToggle(t("首页推荐", "Picks on home pages"), shelf, choice("shelf")),
    drawToggle(t("暂停", "Pause"), pause, choice("paused")),
  ];
  const list = el("ul", { className: "switches" }, ...toggles.map((toggle) => el("li", {}, toggle)));
  return el("section", { className: "panel" }, el("h2", {}, t("通用", "General")), list);
}

function choice(name: "shelf" | "paused"): Switch {
  return { isOn: async () => (await loadChoices())[name], turn: (on) => saveChoices({ [name]: on }) };
}
