// Building the extension's own pages. Text from users and platforms only ever goes in as text.

import { Refused } from "../daemon";
import { loadStatus, onStatusChanged } from "../status";
import { type Language, language, speak, t } from "../wording";

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (words: string, onclick: () => unknown, className = "button") =>
  el("button", { type: "button", className, onclick }, words);

/** Show an element with this text, or hide it if there is none. */
export function showText(element: HTMLElement, text: string): void {
  element.textContent = text;
  element.hidden = !text;
}

export function writeIn(chosen: Language | undefined): void {
  speak(chosen);
  document.documentElement.lang = t("zh-CN", "en");
}

/** A page is built once, so it loads again when the language changes. */
export async function followLanguage(): Promise<void> {
  writeIn((await loadStatus()).standing?.language);
  onStatusChanged(async () => {
    const { standing } = await loadStatus();
    if (standing && standing.language !== language()) location.reload();
  });
}

/** Run what a control asked for, once at a time, and tell what came of it. */
export async function act(control: HTMLElement, told: HTMLElement, action: () => Promise<string>): Promise<void> {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    showText(told, await action());
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    const away = t("OpenBiliClaw 没有回答。请确认它在运行。", "OpenBiliClaw did not answer. Check that it is running.");
    showText(told, error.isAway ? away : error.message);
  } finally {
    control.ariaBusy = null;
  }
}
