// The user's latest real input. A page's script cannot make any, and what is typed is not looked at.

import type { Capture } from "./adapter";
import { rehearsal } from "./rehearsal";

const PRESSES_KEPT = 6;

export interface Press {
  at: number;
  /** From the element that was pressed outwards, through shadow roots. */
  path: Element[];
  /** "" for a pointer, and "typing" for any key in a field. */
  key: string;
}

export class Input {
  /** Latest first. */
  presses: Press[] = [];
  /** Of any kind. Opening the page counts. */
  activeAt = performance.now();
  /** Of a kind that can scroll. */
  movedAt = -Infinity;

  constructor(
    private readonly capture: Capture,
    private readonly signal: AbortSignal,
  ) {
    this.on(["pointerdown", "pointerup", "keydown"], (event, path) => {
      const isTyping = path.some((one) => one.matches("input, textarea, [contenteditable]"));
      const key = event instanceof KeyboardEvent ? (isTyping ? "typing" : event.key) : "";
      // A drag belongs to where it began.
      const began = event.type === "pointerup" ? this.presses[0]?.path : undefined;
      this.presses = [{ at: performance.now(), path: began ?? path, key }, ...this.presses].slice(0, PRESSES_KEPT);
      if (/^(Arrow|Page|Home|End| )/.test(key)) this.movedAt = performance.now();
    });
    this.on(["pointerdown", "keydown", "pointermove", "wheel", "touchmove"], (event) => {
      this.activeAt = performance.now();
      if (event.type === "wheel" || event.type === "touchmove" || isOnScrollbar(event)) this.movedAt = this.activeAt;
    });
  }

  /** Hears the browser's own events before the page does, and none from a private part of it. */
  on(types: string[], hear: (event: Event, path: Element[]) => void): void {
    const unheard = ['input[type="password"]', this.capture.privateParts].filter(Boolean).join();
    const listener = (event: Event) => {
      if (!event.isTrusted && event !== rehearsal()?.input) return;
      const path = event.composedPath().filter((one) => one instanceof Element);
      if (!path.some((one) => one.matches(unheard))) hear(event, path);
      else if (event.type === "pointerdown" || event.type === "keydown") this.presses = [];
    };
    for (const type of types) addEventListener(type, listener, { capture: true, passive: true, signal: this.signal });
  }

  /** The latest press or scroll. */
  get steeredAt(): number {
    return Math.max(this.presses[0]?.at ?? -Infinity, this.movedAt);
  }

  pressWithin(ms: number): Press | undefined {
    const [latest] = this.presses;
    return latest && performance.now() - latest.at < ms ? latest : undefined;
  }
}

function isOnScrollbar(event: Event): boolean {
  if (event.type !== "pointerdown" || !(event instanceof MouseEvent && event.target instanceof Element)) return false;
  return event.target.clientWidth > 0 && event.offsetX >= event.target.clientWidth;
}
