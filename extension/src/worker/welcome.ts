// Once, after installing: the page with the Connect button, and when that has been pressed, the site switches.

import { pairing } from "../daemon";
import { inTurn } from "../in-turn";
import { type Link, onStatusChanged } from "../status";

/** Which page the user has been taken to so far. */
type Welcome = { shown: "nothing" | "options" } | { shown: "pairing"; tabId: number | undefined };

const stepping = inTurn();

export function keepWelcoming(): void {
  chrome.runtime.onInstalled.addListener(async ({ reason }) => {
    if (reason !== "install" || (await pairing()).isPaired) return;
    await note({ shown: "nothing" });
    goOn();
  });
  onStatusChanged(goOn);
}

const note = (welcome: Welcome) => chrome.storage.session.set({ welcome });

/** One step at a time, or two would each open a tab. */
function goOn(): void {
  stepping(step);
}

async function step(): Promise<void> {
  const { welcome, link } = await chrome.storage.session.get<{ welcome?: Welcome; link?: Link }>(["welcome", "link"]);
  if (!welcome || !link) return;
  const pairingPage = `${(await pairing()).address}/extension`;
  if (link.state === "connected") {
    await chrome.storage.session.remove("welcome");
    if (welcome.shown === "pairing") await showSwitches(welcome.tabId, pairingPage);
  } else if (welcome.shown === "nothing" && link.state === "unpaired") {
    await note({ shown: "pairing", tabId: (await chrome.tabs.create({ url: `${pairingPage}#${link.code}` })).id });
  } else if (welcome.shown === "nothing") {
    // It says what is wrong, and leads on from there.
    await note({ shown: "options" });
    await chrome.runtime.openOptionsPage();
  }
}

async function showSwitches(tabId: number | undefined, pairingPage: string): Promise<void> {
  const tab = (await chrome.tabs.query({})).find(({ id }) => id === tabId);
  // The user may have closed that tab, or taken it somewhere else.
  if (!(tab?.pendingUrl ?? tab?.url)?.startsWith(pairingPage)) return chrome.runtime.openOptionsPage();
  await chrome.tabs.update(tabId, { url: chrome.runtime.getURL("options.html") });
}
