// Runs the capture scripts on the sites that are on, and takes their events.

import {
  LEFT_BEHIND,
  type LeftBehind,
  OPEN_FOR_MS,
  PER_MINUTE,
  type ToKernel,
  type ToWorker,
} from "../capture/letters";
import { activeSites, onChoicesChanged } from "../choices";
import { pairing } from "../daemon";
import { inTurn } from "../in-turn";
import { covers, type Site } from "../site";
import { onStatusChanged } from "../status";
import type { WireEvent } from "../wire";
import { onMessage } from "./link";
import { hold, post, release } from "./outbox";
import { isTaskTab, wasTakenOver } from "./task-tab";
import { offerUserName } from "./user-name";

const LONGEST_EVENT = 8000;
// A closing tab's last word can come after the news that it closed.
const LAST_WORD_MS = 3000;
const LETTERS: string[] = ["may-capture", "captured", "user-name"] satisfies ToWorker["kind"][];
const OUR_SCRIPTS = /^(capture|tap):/;

type Sender = chrome.runtime.MessageSender;

export function keepCapturing(): void {
  const [reading, arranging] = [inTurn(), inTurn()];
  const arrange = () => arranging(arrangeScripts);
  chrome.runtime.onMessage.addListener((letter: ToWorker, sender, answer) => {
    if (!LETTERS.includes(letter.kind)) return;
    reading(() => read(letter, sender)).then(answer);
    return true;
  });
  chrome.tabs.onRemoved.addListener((tabId) => setTimeout(() => reading(() => release(tabId)), LAST_WORD_MS));
  // A single-page site moves on without loading, so its kernel would never ask again.
  chrome.tabs.onUpdated.addListener(async (tabId, { url }) => url && (await wasTakenOver(tabId)) && askAgain(tabId));
  // It is kept beyond the session, since the browser may next start while the daemon is away.
  onMessage("Standing", async ({ learning }) => {
    if (learning !== (await isLearning())) await chrome.storage.local.set({ learning });
  });
  chrome.storage.local.onChanged.addListener((changes) => {
    if (changes.learning) arrange();
    if (Object.entries(changes).some(([key, { newValue }]) => key.startsWith(LEFT_BEHIND) && newValue)) reading(pickUp);
  });
  reading(pickUp);
  onChoicesChanged(arrange);
  onStatusChanged(arrange);
  arrange();
}

const isLearning = async () => (await chrome.storage.local.get<{ learning: boolean }>({ learning: true })).learning;

async function watchedSites(): Promise<Site[]> {
  if (!(await pairing()).isPaired || !(await isLearning())) return [];
  return (await activeSites()).filter((site) => site.capture || site.userName);
}

/** Whether the tab is one that is watched. The browser says where a letter came from; the letter has no say. */
async function read(letter: ToWorker, { tab, url = "" }: Sender): Promise<boolean> {
  if (tab?.id === undefined || tab.incognito || (await isTaskTab(tab.id))) return false;
  const site = (await watchedSites()).find((one) => covers(one, url));
  if (!site) return false;
  // The daemon asks the site about a name, and events must not wait for that.
  if (letter.kind === "user-name" && site.userName) offerUserName(site, letter.name);
  if (letter.kind === "captured" && isOwn(site, letter.event)) {
    const event = { ...letter.event, source_platform: site.name };
    await (letter.isOpen ? hold(event, tab.id, OPEN_FOR_MS) : post([event]));
  }
  return true;
}

/** Only a kernel that was allowed to watch leaves anything, and no page can reach that storage. */
async function pickUp(): Promise<void> {
  const stored = await chrome.storage.local.get<Record<string, LeftBehind>>(null);
  for (const [key, { origin, events }] of Object.entries(stored).filter(([key]) => key.startsWith(LEFT_BEHIND))) {
    const site = (await watchedSites()).find((one) => covers(one, origin));
    if (site)
      await post(events.filter((one) => isOwn(site, one)).map((one) => ({ ...one, source_platform: site.name })));
    await chrome.storage.local.remove(key);
  }
}

function isOwn(site: Site, event: WireEvent): boolean {
  const isKnown = site.capture !== undefined && Object.hasOwn(PER_MINUTE, event.type);
  return isKnown && (!event.url || covers(site, event.url)) && JSON.stringify(event).length <= LONGEST_EVENT;
}

function scriptsFor({ name, matches, capture }: Site) {
  const script = (entry: string, world: "MAIN" | "ISOLATED") => ({
    id: `${entry}:${name}`,
    js: [`${entry}.js`],
    matches,
    world,
    runAt: "document_start" as const,
  });
  return [script("capture", "ISOLATED"), ...(capture ? [script("tap", "MAIN")] : [])];
}

// Most tabs have no kernel to hear it, and one that is asleep may never answer.
const unheard = () => undefined;
const askAgain = (tabId: number) =>
  chrome.tabs.sendMessage<ToKernel>(tabId, { kind: "capturing-changed" }).catch(unheard);

async function arrangeScripts(): Promise<void> {
  const wanted = (await watchedSites()).flatMap(scriptsFor);
  const registered = (await chrome.scripting.getRegisteredContentScripts()).map(({ id }) => id);
  const missing = wanted.filter(({ id }) => !registered.includes(id));
  const ids = registered.filter((id) => OUR_SCRIPTS.test(id) && !wanted.some((script) => script.id === id));
  if (!ids.length && !missing.length) return;
  if (ids.length) await chrome.scripting.unregisterContentScripts({ ids });
  if (missing.length) await chrome.scripting.registerContentScripts(missing);
  for (const { id } of await chrome.tabs.query({})) {
    if (id !== undefined) askAgain(id);
  }
  for (const { matches, js: files, world } of missing) {
    for (const { id: tabId } of await chrome.tabs.query({ url: matches })) {
      if (tabId !== undefined) chrome.scripting.executeScript({ target: { tabId }, files, world }).catch(unheard);
    }
  }
}
