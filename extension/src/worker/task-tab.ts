// Which tab a task has open. It is stored, so that a worker that was stopped can still close it.

import { beginRehearsal } from "../capture/rehearsal";

export interface TaskTab {
  token: string;
  tabId: number;
  /** The id of the test of capture that it is for, if any. */
  test?: string;
}

/** With a `url`, the user switched to it there, and it was left open for them. */
interface FormerTab {
  tabId: number;
  url?: string;
}

interface Kept {
  taskTab: TaskTab | null;
  formerTaskTabs: FormerTab[];
}

const REMEMBERED = 20;

const load = () => chrome.storage.session.get<Kept>({ taskTab: null, formerTaskTabs: [] });

export const taskTab = async () => (await load()).taskTab;

export const noteTaskTab = (opened: TaskTab) => chrome.storage.session.set({ taskTab: opened });

/** It stays known, because what a page says as it closes arrives after it has gone. */
export async function retireTaskTab(former: FormerTab): Promise<void> {
  const formerTaskTabs = [former, ...(await load()).formerTaskTabs].slice(0, REMEMBERED);
  await chrome.storage.session.set({ taskTab: null, formerTaskTabs });
}

export const wasTakenOver = async (tabId: number) =>
  (await load()).formerTaskTabs.some((tab) => tab.tabId === tabId && tab.url !== undefined);

/** What happens there is not the user's doing. A tab that they took over is theirs once it is on another page. */
export async function isTaskTab(tabId: number | undefined): Promise<boolean> {
  if (tabId === undefined) return false;
  const { taskTab, formerTaskTabs } = await load();
  if (taskTab?.tabId === tabId && taskTab.test) return !(await markAsTest(tabId, taskTab.test));
  const former = formerTaskTabs.find((tab) => tab.tabId === tabId);
  if (former?.url === undefined) return former !== undefined || taskTab?.tabId === tabId;
  return (await chrome.tabs.get(tabId).catch(() => undefined))?.url === former.url;
}

/** A test's tab is watched, but each page there only once it bears the mark, so no event of its passes for the user's. */
function markAsTest(tabId: number, test: string): Promise<boolean> {
  const marking = { target: { tabId }, injectImmediately: true };
  return chrome.scripting.executeScript({ ...marking, func: beginRehearsal, args: [test] }).then(
    ([frame]) => frame?.result === true,
    () => false,
  );
}
