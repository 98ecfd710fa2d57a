// Likes, saves, follows and comments: only from a write that followed real input, and that the site said it did.

import type { Act, Capture } from "./adapter";
import { ANSWERED, actsIn, detailOf, field, isAnswered, LEFT } from "./exchange";
import type { Input, Press } from "./input";
import { type CapturedSite, type Item, itemOnCard } from "./items";
import type { Journey } from "./journey";
import { record } from "./sending";
import { clean, textIn, textOf } from "./text";

const AFTER_PRESS_MS = 5000;
// Unfollowing takes a button, a menu and a dialog, and only the first is beside the name.
const BESIDE_NAME_MS = 15_000;
// One press on Bilibili can like, give a coin, save and follow.
const ACTS_PER_PRESS = 4;
const WRITES_AWAITED = 20;

/** How things stood as a write left. */
interface Occasion {
  presses: Press[];
  /** What the latest press has led to so far. */
  led: Set<string>;
  openItem: Item | undefined;
}

export function watchActs(site: CapturedSite, input: Input, journey: Journey, signal: AbortSignal): void {
  const awaited = new Map<unknown, Occasion>();
  const ledTo = new WeakMap<Press, Set<string>>();

  function hearLeft(event: Event): void {
    const press = input.pressWithin(AFTER_PRESS_MS);
    const visit = press && journey.look();
    if (!visit) return;
    const led = ledTo.get(press) ?? new Set();
    ledTo.set(press, led);
    awaited.set(field(detailOf(event), "id"), { presses: input.presses, led, openItem: visit.item });
    if (awaited.size > WRITES_AWAITED) awaited.delete(awaited.keys().next().value);
  }

  function hearAnswered(event: Event): void {
    const told = detailOf(event);
    if (!isAnswered(told)) return;
    const occasion = awaited.get(told.id);
    awaited.delete(told.id);
    if (!occasion) return;
    for (const act of actsIn(site, told, occasion.openItem?.id)) {
      const key = JSON.stringify(act);
      if (occasion.led.has(key) || occasion.led.size >= ACTS_PER_PRESS) continue;
      occasion.led.add(key);
      recordAct(act, occasion);
    }
  }

  function recordAct(act: Act, { presses, openItem }: Occasion): void {
    const undone = { feedback_type: "retraction", retracted_action: act.did };
    if (act.did === "follow") {
      // The daemon knows a creator by name, so without one there is nothing to tell.
      const leading = act.isUndone ? presses : presses.slice(0, 1);
      const author = typeof act.name === "string" ? clean(act.name) : nameOf(site.capture, act.creatorId, leading);
      const who = { author, author_id: clean(act.creatorId ?? "") || undefined, platform: site.name };
      if (!author) return;
      record(
        act.isUndone ? "feedback" : "follow",
        journey.facts(undefined, act.isUndone ? { ...who, ...undone } : who),
      );
      return;
    }
    if (!act.item) return;
    const item = act.item === openItem?.id ? openItem : (itemOnCard(site, act.item) ?? { id: act.item, url: "" });
    const facts = (metadata?: Record<string, unknown>) => journey.facts(item, metadata);
    if ("text" in act) record("comment", facts({ comment_text: clean(act.text), comment_kind: act.did }));
    else if (act.isUndone) record("feedback", facts(undone));
    else if (act.did === "dislike") record("feedback", facts({ feedback_type: "dislike" }));
    else if (act.did === "watch_later") record("favorite", facts({ watch_later: true }));
    else if (act.did !== "vote") record(act.did, facts());
  }

  addEventListener(LEFT, hearLeft, { signal });
  addEventListener(ANSWERED, hearAnswered, { signal });
}

function nameOf({ creators = {} }: Capture, id: string | undefined, presses: Press[]): string {
  const { links, heading, near } = creators;
  const endsInId = (path: string) => path.split("/").findLast(Boolean) === id;
  if (id && location.pathname.split("/").includes(id) && heading) return textIn(document, heading);
  if (id && links) {
    const theirs = [...document.querySelectorAll<HTMLAnchorElement>(links)].filter((link) => endsInId(link.pathname));
    return theirs.map(textOf).find(Boolean) ?? "";
  }
  if (!near) return "";
  const recent = presses.filter((press) => performance.now() - press.at < BESIDE_NAME_MS);
  const byline = recent.flatMap((press) => press.path).find((one) => one.matches(near.within));
  return byline ? textIn(byline, near.name).replace(/^@/, "") : "";
}
