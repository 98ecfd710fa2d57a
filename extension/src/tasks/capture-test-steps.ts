// What a test of capture does in its page. Each says whether the page allowed it.

import { itemAt } from "../capture/items";
import { rehearsal } from "../capture/rehearsal";
import type { Site } from "../site";
import { scrollToEnds } from "./scrolling";

export function testSteps(site: Site) {
  const itemOf = (url: string) => site.capture && itemAt({ ...site, capture: site.capture }, url)?.id;
  const openItem = () => itemOf(location.href) ?? site.capture?.itemShown?.(document);
  return {
    isWatched: () => rehearsal()?.isWatched === true,

    showsItem: () => openItem() !== undefined,

    turnWheel: () => rehearse(document.body, new WheelEvent("wheel")) && scrollToEnds(),

    clickItem(): boolean {
      const here = openItem();
      const links = [...document.querySelectorAll<HTMLAnchorElement>("a[href]")];
      const link = links.find(({ href }) => ![undefined, here].includes(itemOf(href)));
      return link !== undefined && rehearse(link, new MouseEvent("click", { cancelable: true }));
    },
  };
}

/** The kernel hears it at the window. It goes no further, so no link is followed and no control is pressed. */
function rehearse(target: Element, input: Event): boolean {
  const test = rehearsal();
  if (!test) return false;
  input.preventDefault();
  addEventListener(input.type, () => input.stopImmediatePropagation(), { capture: true, once: true });
  test.input = input;
  target.dispatchEvent(input);
  test.input = undefined;
  return true;
}
