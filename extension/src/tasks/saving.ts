// What an adapter says about its site's save control. Whatever is in doubt is left undefined, and is not pressed.

import { shown } from "../walls";
import type { Save } from "../wire";

/** Where a site asks which list. We never make it, nor choose another, which might be public. */
export const OUR_FOLDER = "OpenBiliClaw";

export interface Control {
  element: HTMLElement;
  isSaved: boolean;
}

export interface Saving {
  /** A CSS selector of what only someone who is logged out is shown. */
  guest: string;
  /** Without one, both of our lists go to the site's favourites. */
  hasWatchLater?: boolean;
  /** The item's own part of its page. */
  partOf(id: string): Element | undefined;
  /** Where the control is in a menu or a dialog, what opens that. */
  opener?(part: Element): HTMLElement | undefined;
  /** Any other opener is the site's own Save button, which may save by itself. */
  opensOnlyAMenu?: boolean;
  control(part: Element, to: Save["to"]): Control | "no_folder" | undefined;
}

export function only(within: ParentNode | undefined, selector: string): HTMLElement | undefined {
  const found = within?.querySelectorAll<HTMLElement>(selector);
  return found?.length === 1 ? found[0] : undefined;
}

/** A sign that says neither is never taken to mean "not saved". */
export function reading(
  element: HTMLElement | undefined,
  sign: string | null | undefined,
  { saved, unsaved }: { saved: RegExp; unsaved: RegExp },
): Control | undefined {
  const said = sign?.trim() ?? "";
  return element && (saved.test(said) || unsaved.test(said)) ? { element, isSaved: saved.test(said) } : undefined;
}

/** In the open dialog. Of two lists with one name, neither is chosen. */
export function rowNamed(rows: string, label: string, names: string[]): Element | "no_folder" | undefined {
  const labelled = shown(document, rows).filter((row) => row.querySelector(label));
  const named = labelled.filter((row) => names.includes(row.querySelector(label)?.textContent.trim() ?? ""));
  if (labelled.length && !named.length) return "no_folder";
  return named.length === 1 ? named[0] : undefined;
}
