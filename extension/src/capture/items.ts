// Items as a page shows them: behind links, and on cards.

import { covers, type Site } from "../site";
import type { Capture } from "./adapter";
import type { Facts } from "./sending";
import { clean, textIn } from "./text";

export type CapturedSite = Site & { capture: Capture };

export interface Item {
  id: string;
  /** Empty if the id alone must do. */
  url: string;
  title?: string;
  author?: string;
}

export const isPrivate = ({ capture }: CapturedSite, url: URL) => capture.privatePages.test(url.host + url.pathname);

export function itemAt(site: CapturedSite, address: string): Item | undefined {
  if (!covers(site, address)) return undefined;
  const url = new URL(address);
  const id = isPrivate(site, url) ? undefined : site.capture.itemAt(url);
  if (!id) return undefined;
  const link = new URL(url.origin + url.pathname);
  for (const name of site.capture.linkNeeds ?? []) {
    const value = url.searchParams.get(name);
    if (value) link.searchParams.set(name, value);
  }
  return { id, url: site.capture.itemAt(link) === id ? link.href : "" };
}

/** The daemon keeps the first title that it hears, so none is better than a link's own "12:30" or "Read more". */
export function itemBehind(site: CapturedSite, link: HTMLAnchorElement): Item | undefined {
  const item = itemAt(site, link.href);
  const card = link.closest(site.capture.cards.within);
  if (!item || !card) return item;
  // A card's own link comes before any that its text quotes.
  const own = [...card.querySelectorAll("a")].map((one) => itemAt(site, one.href)).find(Boolean);
  return own?.id === item.id ? { ...item, title: textIn(card, site.capture.cards.title) } : item;
}

export function itemOnCard(site: CapturedSite, id: string): Item | undefined {
  const links = [...document.querySelectorAll<HTMLAnchorElement>(`:is(${site.capture.cards.within}) a[href]`)];
  const found = links.filter((link) => itemAt(site, link.href)?.id === id).map((link) => itemBehind(site, link));
  // The longest link is the one with a token, if the site needs one.
  return found.sort((one, other) => (other?.url.length ?? 0) - (one?.url.length ?? 0))[0];
}

/** The titles that an item's page offers, best first. */
export function titlesOnPage({ about }: Capture): string[] {
  const withoutUnread = document.title.replace(/^\(\d[^)]*\) /, "");
  return [textIn(document, about.heading), clean(about.pageTitle?.exec(withoutUnread)?.[1] ?? "")].filter(Boolean);
}

/** With no item there is no address either, since the daemon would make an item of it. */
export function factsOf(item: Item | undefined, metadata: Record<string, unknown> = {}): Facts {
  if (!item) return { metadata };
  const author = item.author || undefined;
  return { url: item.url, title: item.title, metadata: { content_id: item.id, author, ...metadata } };
}
