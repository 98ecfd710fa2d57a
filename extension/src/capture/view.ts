// One view of one item. The worker holds it while it grows, so that it is sent once, whatever becomes of the tab.

import type { WireEvent } from "../wire";
import { OPEN_FOR_MS } from "./letters";
import { ask, type Facts, newEvent } from "./sending";
import { rounded } from "./text";

const REPORTED_EVERY_S = 5;
// Coming back to an old tab only to close it is no second sitting.
const SECOND_SITTING_S = 15;

export class View {
  dwellS = 0;
  /** Undefined where the item has no player. */
  watchS: number | undefined;
  durationS: number | undefined;
  private readonly visitId = crypto.randomUUID();
  private event: WireEvent | undefined = newEvent("view");
  private reported = { at: Date.now(), spentS: -Infinity };

  constructor(private readonly facts: () => Facts) {}

  /** Tells the worker if there is enough to tell. */
  progress(): void {
    if (this.spentS - this.reported.spentS >= REPORTED_EVERY_S) this.report({ isOpen: true, wasLeft: false });
  }

  /** `wasLeft` is whether the user was looking at it until it ended. */
  report({ isOpen, wasLeft }: { isOpen: boolean; wasLeft: boolean }): void {
    // By now the worker has sent it, or is about to. The daemon lets a sequel with the same visit take its place.
    if (Date.now() - this.reported.at > OPEN_FOR_MS * 0.9) {
      if (this.spentS - this.reported.spentS < SECOND_SITTING_S) return;
      this.event = newEvent("view");
    }
    if (!this.event) return;
    this.reported = { at: Date.now(), spentS: this.spentS };
    const facts = this.facts();
    const event = {
      ...this.event,
      ...facts,
      metadata: { ...facts.metadata, visit: this.visitId, dwell_seconds: rounded(this.dwellS), unfinished: !wasLeft },
      watch_seconds: this.watchS === undefined ? undefined : rounded(this.watchS),
      video_duration_seconds: this.durationS,
    };
    ask({ kind: "captured", event, isOpen });
  }

  private get spentS(): number {
    return Math.max(this.dwellS, this.watchS ?? 0);
  }
}
