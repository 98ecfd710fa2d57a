// What the kernel must be told about a site. Every plain string here is a CSS selector.

export interface Capture {
  /** Tested on host and path together. Messages, logins, settings and editors: nothing there is recorded. */
  privatePages: RegExp;
  /** The same, where it opens over another page. */
  privateParts?: string;
  /** Paths that only open a dialog, so that the visit beneath goes on. */
  dialogPaths?: RegExp;
  /** The id that the daemon gives to the item at this address. */
  itemAt(url: URL): string | undefined;
  /** For a feed whose address does not follow its current item. */
  itemShown?(page: Document): string | undefined;
  /** The query parameters without which an item's link does not open. All others are dropped. */
  linkNeeds?: string[];
  queryAt(url: URL): string | null | undefined;
  /** On an item's page. Failing `heading`, the title is the group that `pageTitle` finds in the document's. */
  about: { heading?: string; pageTitle?: RegExp; author?: string };
  /** `controls` lie inside a card's link without opening it. Buttons need not be named. */
  cards: { within: string; title: string; controls?: string };
  /** The item's own player, so no preview. `advert` matches something only while one is playing. */
  player?: { frame: string; seekBar: string; advert?: string };
  /** Where a creator's name is: in links that end in their id, on their own page, or beside what was pressed. */
  creators?: { links?: string; heading?: string; near?: { within: string; name: string } };
  /** Whether the reply to a write says that it was done. Its HTTP status has been checked already. */
  succeeded(exchange: Exchange): boolean;
  writes: Write[];
}

export interface Write {
  path: RegExp;
  read(exchange: Exchange): Act | Act[] | undefined;
}

/** A request of the site's own, with its reply. Fields are named as in "variables.input.0.id". */
export interface Exchange {
  method: string;
  /** The groups of the write's `path`. */
  inPath: string[];
  /** A field of the body, or else of the query, or "". */
  sent(field: string): string;
  /** A field of the reply, if that is JSON. */
  got(field: string): unknown;
  reply: string;
  /** The item that was open as the request left. */
  openItem: string | undefined;
}

/** A "vote" is only ever undone, where one request withdraws a like or a dislike without saying which. */
export type Deed = "like" | "dislike" | "vote" | "favorite" | "watch_later" | "coin" | "share";

export type Act =
  | { did: Deed; item: string | undefined; isUndone?: boolean }
  | { did: "comment" | "danmaku"; item: string | undefined; text: string }
  | { did: "follow"; creatorId?: string; name?: unknown; isUndone?: boolean };

/** For a request that does or undoes `act` by the value of one field. Any other value means neither. */
export function toggled<Done extends Act>(act: Done, value: string, on: string, off: string): Done | undefined {
  return value === on || value === off ? { ...act, isUndone: value === off } : undefined;
}

/** For a request whose one field says up, down or neither. */
export function voted(item: string | undefined, value: string, [up, down, neither]: string[]): Act | undefined {
  if (value === neither) return { did: "vote", item, isUndone: true };
  return value === up || value === down ? { did: value === up ? "like" : "dislike", item } : undefined;
}

export const fitting = (shape: RegExp, text: string | null | undefined) =>
  text && shape.test(text) ? text : undefined;
