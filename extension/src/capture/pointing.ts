// Clicks and hovers on links to items, and scrolling. No word on a page is ever read as feedback.

import type { Input } from "./input";
import { type CapturedSite, type Item, itemBehind } from "./items";
import type { Journey } from "./journey";
import { record } from "./sending";

const HOVER_MS = 1500;
const SCROLL_AFTER_INPUT_MS = 1000;
const SCROLL_SETTLES_MS = 500;
// A page must be scrolled this much further to be worth another event.
const SCREENS_APART = 3;

export function watchPointing(site: CapturedSite, input: Input, journey: Journey, signal: AbortSignal): void {
  const controls = ['button, [role="button"]', site.capture.cards.controls].filter(Boolean).join();
  const linkIn = (path: Element[]) => {
    const nearest = path.find((one) => one.matches(`a[href], ${controls}`));
    return nearest instanceof HTMLAnchorElement ? nearest : undefined;
  };
  const another = (link: HTMLAnchorElement | undefined): Item | undefined => {
    const visit = link && !signal.aborted && journey.look();
    const item = visit ? itemBehind(site, link) : undefined;
    return item?.id === journey.visit.item?.id ? undefined : item;
  };

  input.on(["click", "auxclick"], (event, path) => {
    const item = event instanceof MouseEvent && event.button <= 1 && another(linkIn(path));
    if (item) record("click", journey.facts(item));
  });

  let hovered: HTMLAnchorElement | undefined;
  let resting: ReturnType<typeof setTimeout> | undefined;
  input.on(["pointermove"], (event, path) => {
    const link = linkIn(path);
    // The browser also reports a move when the page slides beneath a still pointer.
    if (link === hovered || !(event instanceof MouseEvent && (event.movementX || event.movementY))) return;
    hovered = link;
    clearTimeout(resting);
    resting = setTimeout(() => {
      const item = link?.matches(":hover") && !document.hidden && another(link);
      if (item) record("hover", journey.facts(item));
    }, HOVER_MS);
  });
  input.on(["wheel", "pointerdown"], () => clearTimeout(resting));

  const noted = new WeakMap<Element, { visit: object; screens: number }>();
  let settling: ReturnType<typeof setTimeout> | undefined;
  input.on(["scroll"], (_, [inner]) => {
    const scroller = inner ?? document.scrollingElement;
    if (!scroller?.clientHeight || performance.now() - input.movedAt > SCROLL_AFTER_INPUT_MS) return;
    const { visit } = journey;
    clearTimeout(settling);
    settling = setTimeout(() => {
      const screens = Math.round((scroller.scrollTop / scroller.clientHeight) * 10) / 10;
      const last = noted.get(scroller);
      if (signal.aborted || journey.look() !== visit || !screens) return;
      if (last?.visit === visit && screens - last.screens < SCREENS_APART) return;
      noted.set(scroller, { visit, screens });
      journey.note("scroll", { area: inner ? "inner" : "page", screens });
    }, SCROLL_SETTLES_MS);
  });
}
