// The side panel: the daemon's own pages in a frame, under a bar for the page that the user is on.

import { activeSites, loadChoices, onChoicesChanged, saveChoices } from "../choices";
import { button, el, followLanguage } from "../pages/dom";
import { drawCurrentPage } from "../panel/current-page";
import { drawStage } from "../panel/stage";
import { loadStatus, onStatusChanged } from "../status";
import { t } from "../wording";

async function draw(): Promise<void> {
  await followLanguage();
  const stage = drawStage();
  const currentPage = drawCurrentPage(() => stage.show("feed"));
  const [standsAt, news] = [el("span", { className: "aside" }), button("", () => stage.show("today"), "chip")];
  const pause = button("", async () => saveChoices({ paused: !(await loadChoices()).paused }), "plain");
  const sites = button(t("网站开关", "Sites"), () => chrome.runtime.openOptionsPage(), "plain");
  document.body.append(
    el("header", {}, el("div", { className: "bar" }, standsAt, news, pause, sites), currentPage),
    stage.place,
  );

  async function update(): Promise<void> {
    const [{ link, standing }, { paused }, { length }] = await Promise.all([
      loadStatus(),
      loadChoices(),
      activeSites(),
    ]);
    const count = link.state === "connected" ? standing?.new_finds : 0;
    const on = length ? t(`已开启 ${length} 个网站`, `Sites on: ${length}`) : t("还没有开启网站", "No site is on yet");
    standsAt.textContent = paused ? t("已暂停", "Paused") : on;
    pause.textContent = paused ? t("继续", "Resume") : t("暂停", "Pause");
    news.textContent = t(`${count} 条新发现`, `${count} new`);
    news.hidden = !count;
    currentPage.hidden = link.state !== "connected";
  }
  onStatusChanged(update);
  onChoicesChanged(update);
  await update();
}

draw();
