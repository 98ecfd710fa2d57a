// Text from a page, cleaned and bounded.

const LONGEST = 200;
// Control characters, halves of emoji, and the marks that turn text around.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu;

export function clean(text: string): string {
  const spaced = text.slice(0, LONGEST * 20).replace(/\s+/g, " ");
  return [...spaced.replace(UNPRINTABLE, "").trim()].slice(0, LONGEST).join("");
}

/** The words of the first match that is showing and has any. Nothing that can be typed into is ever read. */
export function textIn(root: ParentNode, selector: string | undefined): string {
  return (selector && [...root.querySelectorAll(selector)].map(textOf).find(Boolean)) || "";
}

export function textOf(element: Element): string {
  const fields = "textarea, [contenteditable]";
  if (!(element instanceof HTMLElement) || element.closest(fields) || element.querySelector(fields)) return "";
  return element.checkVisibility() ? clean(element.textContent) : "";
}

export const rounded = (seconds: number) => Math.round(seconds * 10) / 10;
