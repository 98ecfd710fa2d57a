// The daemon's pages while there is a link, and otherwise why there is none.

import { pairing, Refused, sessionToken } from "../daemon";
import { button, el } from "../pages/dom";
import { drawLink } from "../pages/link-state";
import { loadStatus, onStatusChanged, reconnect, tryNow } from "../status";
import { t } from "../wording";

// The worker slows down after a while. Someone who is looking should not have to wait for it.
const RETRY_MS = 5000;

type Page = "feed" | "today";

export function drawStage(): { place: HTMLElement; show(page: Page): Promise<void> } {
  const place = el("main");
  let drawn = "";

  async function show(page: Page): Promise<void> {
    try {
      const [{ address }, token] = await Promise.all([pairing(), sessionToken()]);
      const src = `${address}/panel?${new URLSearchParams({ token, page })}`;
      if (drawn === "connected") place.replaceChildren(el("iframe", { src, title: "OpenBiliClaw" }));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      await reconnect();
    }
  }

  async function update(): Promise<void> {
    const [{ link, standing }, { address }] = await Promise.all([loadStatus(), pairing()]);
    const wanted = link.state === "connected" ? link.state : JSON.stringify([link, address]);
    if (wanted === drawn) return;
    drawn = wanted;
    if (link.state === "connected") return show(standing?.new_finds ? "today" : "feed");
    const state = el("div", { className: "state", role: "status" }, ...drawLink(link, address));
    if (link.state !== "unpaired") state.append(button(t("选项", "Options"), () => chrome.runtime.openOptionsPage()));
    place.replaceChildren(state);
  }

  onStatusChanged(update);
  update();
  setInterval(() => drawn !== "connected" && tryNow(), RETRY_MS);
  return { place, show };
}
