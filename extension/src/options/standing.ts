// How the link stands, and what is waiting for it.

import { pairing } from "../daemon";
import { el, showText } from "../pages/dom";
import { drawLink } from "../pages/link-state";
import { loadStatus, onStatusChanged } from "../status";
import { store } from "../store";
import { t } from "../wording";

// The outbox tells nobody when it changes.
const COUNT_EVERY_MS = 2000;

export function drawStanding(): HTMLElement {
  const [state, backlog] = [el("div", { className: "link", role: "status" }), el("p", { className: "aside" })];
  const notLearning = t(
    "OpenBiliClaw 现在不记录：还没完成初始设置，或者学习被暂停了。",
    "OpenBiliClaw is recording nothing now: its set-up is not finished, or learning is paused.",
  );
  const notice = el("p", { className: "notice", hidden: true }, notLearning);

  async function update(): Promise<void> {
    const [{ link, standing }, { address }] = await Promise.all([loadStatus(), pairing()]);
    state.replaceChildren(...drawLink(link, address));
    state.dataset.state = link.state;
    notice.hidden = link.state !== "connected" || standing?.learning !== false;
  }

  async function count(): Promise<void> {
    const events = await (await store()).count("outbox");
    const none = t("没有等待发送的记录。", "No events are waiting to be sent.");
    showText(backlog, events ? t(`${events} 条记录等待发送。`, `Events waiting to be sent: ${events}.`) : none);
  }

  onStatusChanged(update);
  setInterval(count, COUNT_EVERY_MS);
  update();
  count();
  return el("section", { className: "panel standing" }, state, notice, backlog);
}
