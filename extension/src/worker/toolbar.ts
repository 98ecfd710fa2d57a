// The toolbar button opens the panel, and its badge counts new finds or says that nothing is happening.

import { loadChoices, onChoicesChanged } from "../choices";
import { loadStatus, onStatusChanged } from "../status";
import { headline, speak, t } from "../wording";

const ACCENT = "#b0421f";
const QUIET = "#6b635a";
const MOST_COUNTED = 99;

// Firefox's name for a side panel.
declare const browser: { sidebarAction: { open(): Promise<void> } };

export function keepToolbar(): void {
  // Opening it here, and not by `openPanelOnActionClick`, is what lets the panel see the page beside it.
  chrome.action.onClicked.addListener(({ windowId }) => {
    if (chrome.sidePanel) chrome.sidePanel.open({ windowId });
    else browser.sidebarAction.open();
    chrome.storage.session.set({ toolbarPressedAt: Date.now() });
  });
  onStatusChanged(drawBadge);
  onChoicesChanged(drawBadge);
  drawBadge();
}

async function drawBadge(): Promise<void> {
  const [{ link, standing }, { paused }] = await Promise.all([loadStatus(), loadChoices()]);
  speak(standing?.language);
  if (link.state !== "connected") return show(link.state === "offline" ? "–" : "?", QUIET, headline(link));
  if (paused) return show("II", QUIET, t("已暂停", "Paused"));
  const count = standing?.new_finds;
  if (!count) return show("", ACCENT, headline(link));
  show(String(Math.min(count, MOST_COUNTED)), ACCENT, t(`${count} 条新发现`, `${count} new for you`));
}

function show(text: string, color: string, meaning: string): void {
  chrome.action.setBadgeBackgroundColor({ color });
  chrome.action.setBadgeTextColor({ color: "#fff" });
  chrome.action.setTitle({ title: `OpenBiliClaw · ${meaning}` });
  chrome.action.setBadgeText({ text });
}
