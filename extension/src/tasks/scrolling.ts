// Takes a page and its inner lists to their ends.

// Anything lower is a menu or a box of text.
const LEAST_LIST_PX = 150;

/** Whether anything is then away from its top. */
export function scrollToEnds(): boolean {
  const isList = (one: Element) =>
    one.clientHeight >= LEAST_LIST_PX &&
    one.scrollHeight > one.clientHeight &&
    /auto|scroll/.test(getComputedStyle(one).overflowY);
  const lists = [...document.querySelectorAll("body, body *")].filter(isList);
  // The browser sends scroll events with the next frame, and draws no frames in a hidden tab.
  for (const list of lists) {
    list.scrollTo({ top: list.scrollHeight, behavior: "instant" });
    if (document.hidden) list.dispatchEvent(new Event("scroll"));
  }
  scrollTo({ top: document.scrollingElement?.scrollHeight, behavior: "instant" });
  if (document.hidden) document.dispatchEvent(new Event("scroll", { bubbles: true }));
  return lists.length > 0 || scrollY > 0;
}
