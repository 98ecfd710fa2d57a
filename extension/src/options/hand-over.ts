// Consent to copying a site's login to the daemon, and what came of it.

import { loadChoices, switchFor } from "../choices";
import { el, showText } from "../pages/dom";
import type { Site } from "../site";
import { language, t } from "../wording";
import { drawToggle } from "./toggle";

const COOKIES: chrome.permissions.Permissions = { permissions: ["cookies"] };

type Outcomes = Record<string, { account?: string; problem?: string }>;

export function drawHandOver(site: Site): HTMLElement {
  const label = site.label[language()];
  const consent = t(
    `把${label}的登录 Cookie 复制给 OpenBiliClaw，存在运行它的电脑上，用来读取你的历史、收藏和关注。` +
      "拿到这个 Cookie 的人能以你的身份登录。关掉后不再复制；已存的那份要到“设置 → 兴趣与来源”里删除。",
    `Copies your ${label} login cookie to OpenBiliClaw, which keeps it on its computer to read your history, ` +
      "favourites and followings. Whoever has that cookie can act as you there. Turning this off stops the copying; " +
      "to delete the copy, go to Settings → Interests and sources.",
  );
  const isOn = async () => Boolean((await loadChoices()).handOver[site.name]) && chrome.permissions.contains(COOKIES);
  const toggle = drawToggle(t("把登录交给 OpenBiliClaw", "Hand over my login"), consent, {
    isOn,
    turn: async (on) =>
      on ? (await chrome.permissions.request(COOKIES)) && switchFor("handOver", site, true) : stopHandingOver(site),
  });
  const told = el("p", { className: "notice", role: "status", hidden: true });
  const update = async () => {
    const outcome = (await chrome.storage.session.get<{ handOver?: Outcomes }>("handOver")).handOver?.[site.name];
    const done = t(`已交给它：${outcome?.account}`, `Handed over: ${outcome?.account}`);
    showText(told, outcome && (await isOn()) ? (outcome.problem ?? done) : "");
  };
  chrome.storage.onChanged.addListener(update);
  update();
  return el("div", { className: "fields" }, toggle, told);
}

export async function stopHandingOver(site: Site): Promise<void> {
  await switchFor("handOver", site, false);
  if (!Object.values((await loadChoices()).handOver).includes(true)) await chrome.permissions.remove(COOKIES);
}
