// Which tab a task has open. It is stored, so that a worker that was stopped can still close it.

export interface TaskTab {
  token: string;
  tabId: number;
}

export async function taskTab(): Promise<TaskTab | undefined> {
  return (await chrome.storage.session.get<{ taskTab?: TaskTab }>("taskTab")).taskTab;
}

export const noteTaskTab = (opened: TaskTab) => chrome.storage.session.set({ taskTab: opened });

export const forgetTaskTab = () => chrome.storage.session.remove("taskTab");

/** What happens there is not the user's doing. */
export const isTaskTab = async (tabId: number | undefined) => tabId !== undefined && (await taskTab())?.tabId === tabId;
