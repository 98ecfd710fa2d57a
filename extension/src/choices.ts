// What the user has switched on in the extension. Everything starts off.

import sites from "all-sites";
import type { Site } from "./site";

export interface Choices {
  /** By the site's name. */
  sites: Record<string, boolean>;
  /** Nothing is captured and no task is run. */
  paused: boolean;
  /** Our picks on the home pages that can show them. */
  shelf: boolean;
  /** By the site's name: whether its login may be handed to the daemon. */
  handOver: Record<string, boolean>;
}

const UNTOUCHED: Choices = { sites: {}, paused: false, shelf: false, handOver: {} };

export const loadChoices = () => chrome.storage.local.get<Choices>(UNTOUCHED);

export const saveChoices = (changed: Partial<Choices>) => chrome.storage.local.set(changed);

/** Under a lock, so that two switches pressed together do not undo each other. */
export async function switchFor(choice: "sites" | "handOver", site: Site, on: boolean): Promise<void> {
  await navigator.locks.request(choice, async () =>
    saveChoices({ [choice]: { ...(await loadChoices())[choice], [site.name]: on } }),
  );
}

/** Whether it is on, and the browser still allows it. Not for content scripts. */
export async function isSiteOn(site: Site): Promise<boolean> {
  return Boolean((await loadChoices()).sites[site.name]) && chrome.permissions.contains({ origins: site.matches });
}

/** Those that are on. None while paused. Not for content scripts. */
export async function activeSites(): Promise<Site[]> {
  const [{ paused }, ...areOn] = await Promise.all([loadChoices(), ...sites.map(isSiteOn)]);
  return sites.filter((_, index) => areOn[index] && !paused);
}

export function onChoicesChanged(look: () => void): void {
  chrome.storage.local.onChanged.addListener(
    (changes) => Object.keys(changes).some((key) => key in UNTOUCHED) && look(),
  );
  chrome.permissions.onAdded.addListener(look);
  chrome.permissions.onRemoved.addListener(look);
}
