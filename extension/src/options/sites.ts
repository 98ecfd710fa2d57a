// One switch a site. Turning it on asks the browser for that site, and turning it off gives the site back.

import sites from "all-sites";
import { isSiteOn, onChoicesChanged, switchFor } from "../choices";
import { call } from "../daemon";
import { act, button, el } from "../pages/dom";
import type { Site } from "../site";
import { loadStatus, onStatusChanged } from "../status";
import { language, t } from "../wording";
import { drawHandOver, stopHandingOver } from "./hand-over";
import { drawToggle } from "./toggle";

export function drawSites(): HTMLElement {
  const about = t(
    "只在你开启的网站上工作。找内容时，它会用一个静音的后台标签页。私信、密码、草稿和无痕窗口从不记录。",
    "It works only on the sites that you turn on. To look for things, it uses one muted background tab. " +
      "Private messages, passwords, drafts and incognito windows are never recorded.",
  );
  const listed = sites.toSorted((one, other) => Number(!one.capture) - Number(!other.capture));
  return el(
    "section",
    { className: "panel" },
    el("h2", {}, t("网站", "Sites")),
    el("p", { className: "aside" }, about),
    el("ul", { className: "switches" }, ...listed.map(drawSite)),
  );
}

function drawSite(site: Site): HTMLElement {
  const toggle = drawToggle(site.label[language()], whatItDoes(site), {
    isOn: () => isSiteOn(site),
    async turn(on) {
      const origins = site.matches;
      if (on) return (await chrome.permissions.request({ origins })) && switchFor("sites", site, true);
      await switchFor("sites", site, false);
      if (site.handOver) await stopHandingOver(site);
      return chrome.permissions.remove({ origins });
    },
  });
  const whileOn = el("div", { className: "while-on", hidden: true }, drawSourceOffer(site));
  if (site.handOver) whileOn.append(drawHandOver(site));
  const update = async () => {
    whileOn.hidden = !(await isSiteOn(site));
  };
  onChoicesChanged(update);
  update();
  return el("li", {}, toggle, whileOn);
}

function whatItDoes(site: Site): string {
  if (site.capture)
    return t(
      "记下你看的、赞的、搜的，以及你发出的评论和弹幕。",
      "Notes what you watch, like and search for, and the comments that you post.",
    );
  if (site.userName)
    return t(
      "只读取你公开的用户名，用来导入你公开的收藏。",
      "Reads only your public user name, to import your public lists.",
    );
  return t("只替你找内容，不记录你的浏览。", "Only looks for things. Your browsing is not recorded.");
}

/** The daemon has a switch of its own, for whether it recommends from there. */
function drawSourceOffer(site: Site): HTMLElement {
  const [label, told] = [site.label[language()], el("p", { className: "notice", role: "alert", hidden: true })];
  const turnOn = button(
    t("也从这里推荐", "Recommend from it too"),
    () => act(turnOn, told, () => call("/sources/switch", { name: site.name, enabled: true }).then(() => "")),
    "chip",
  );
  const words = el("small", {}, t(`还不会推荐“${label}”的内容。`, `Nothing from ${label} is recommended yet.`));
  const offer = el("div", { className: "buttons", hidden: true }, words, turnOn, told);
  const update = async () => {
    const { link, standing } = await loadStatus();
    offer.hidden = link.state !== "connected" || !standing || standing.sources_on.includes(site.name);
  };
  onStatusChanged(update);
  update();
  return offer;
}
