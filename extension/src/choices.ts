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

/** Those that are on, and that the browser still allows. None while paused. Not for content scripts. */
export async function activeSites(): Promise<Site[]> {
  const choices = await loadChoices();
  const chosen = sites.filter((site) => choices.sites[site.name] && !choices.paused);
  const allowed = await Promise.all(chosen.map((site) => chrome.permissions.contains({ origins: site.matches })));
  return chosen.filter((_, index) => allowed[index]);
}

export function onChoicesChanged(look: () => void): void {
  chrome.storage.local.onChanged.addListener(look);
  chrome.permissions.onAdded.addListener(look);
  chrome.permissions.onRemoved.addListener(look);
}
