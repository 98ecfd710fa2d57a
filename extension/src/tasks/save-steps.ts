// What a save does in its page. Each step finds the item and its control afresh, since the page may have moved on.

import type { Act } from "../capture/adapter";
import { actsIn } from "../capture/exchange";
import type { Site } from "../site";
import { shown } from "../walls";
import type { Save } from "../wire";
import type { Line } from "./line";

/** It is "closed" while the control's menu or dialog is still to be opened. */
export type SaveState = "saved" | "unsaved" | "closed" | "no_folder" | "guest" | "unclear";

export function saveSteps(site: Site, line: Line) {
  const { capture, saving } = site;
  /** What the site has said that it did, since the first look. */
  const done: Act[] = [];
  let isOpened = false;
  let isPressed = false;

  line.hear("write", (told) => done.push(...actsIn(site, told)));

  function find({ content_id, to }: Save): { state: SaveState; element?: HTMLElement } {
    if (!saving) return { state: "unclear" };
    if (shown(document, saving.guest).length) return { state: "guest" };
    const part = capture?.itemAt(new URL(location.href)) === content_id ? saving.partOf(content_id) : undefined;
    if (!part) return { state: "unclear" };
    // A dialog names no item, so it is this one's only if we opened it from this one's part.
    if (saving.opener && !isOpened) {
      const element = saving.opener(part);
      return { state: element ? "closed" : "unclear", element };
    }
    const control = saving.control(part, to);
    if (typeof control !== "object") return { state: control ?? "unclear" };
    return { state: control.isSaved ? "saved" : "unsaved", element: control.element };
  }

  function openSaving(wish: Save): void {
    const { state, element } = find(wish);
    if (state !== "closed") return;
    isOpened = true;
    element?.click();
  }

  return {
    saveState(wish: Save): SaveState {
      line.say("saving", true);
      return find(wish).state;
    },

    openSaving,

    openMenu(wish: Save): void {
      if (saving?.opensOnlyAMenu) openSaving(wish);
    },

    /** False only if it was certainly not pressed. */
    pressSave(wish: Save): boolean {
      const { state, element } = find(wish);
      if (isPressed || state !== "unsaved") return isPressed;
      isPressed = true;
      done.length = 0;
      element?.click();
      return true;
    },

    hasReceipt({ content_id, to }: Save): boolean {
      const deed = saving?.hasWatchLater ? to : "favorite";
      return done.some((act) => act.did === deed && act.item === content_id && !act.isUndone);
    },

    /** Some versions of a site save to the last list as soon as their dialog opens. */
    hasWritten: ({ content_id }: Save) => done.some((act) => "item" in act && act.item === content_id),
  };
}
