// Where the user is on the site, how they came there, and for how long they look.

import { covers } from "../site";
import type { Input } from "./input";
import { type CapturedSite, factsOf, type Item, isPrivate, itemAt, titlesOnPage } from "./items";
import type { Kind } from "./letters";
import { rehearsal } from "./rehearsal";
import { type Facts, record } from "./sending";
import { clean, textIn } from "./text";
import { View } from "./view";

const LOOK_EVERY_MS = 500;
// With no input and nothing playing for this long, they have walked away.
const IDLE_MS = 120_000;
// A longer gap between two looks is a computer that slept.
const LONGEST_GAP_MS = 5000;
// A tab is hidden just before it closes.
const LEAVING_MS = 1000;
const SEARCH_AFTER_PRESS_MS = 10_000;
const STEERED_WITHIN_MS = 5000;
const STEPS_KEPT = 5;

export interface Place {
  page: "item" | "search" | "home" | "other" | "private";
  /** Tells one place from the next. It is never sent. */
  key: string;
  item?: Item;
  query?: string;
}

interface Visit extends Place {
  /** When it was last in sight, if it ever was. */
  seenAt?: number;
  view?: View;
  titles?: string[];
  /** The page came here by itself, or was only loaded again, so its query is no new search. */
  isUnasked?: boolean;
  /** When the page moved on to it with no press or scroll before, as autoplay does. */
  driftedAt?: number;
}

export class Journey {
  visit: Visit;
  /** Only the kinds of page, so that no event keeps a trace of another item once that has been forgotten. */
  private path: Place["page"][] = [];
  /** A single-page site keeps the last page's titles for a while. */
  private staleTitles: string[] = [];
  private readonly searched = new Set<string | undefined>();
  private lookedAt = performance.now();
  private wasVisible = false;

  constructor(
    private readonly site: CapturedSite,
    private readonly input: Input,
    signal: AbortSignal,
    /** False if the page was opened before capture began. How the user came to it is then not ours to know. */
    isFromStart: boolean,
  ) {
    const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    this.visit = { ...this.placeNow(), isUnasked: !isFromStart || load?.type !== "navigate" };
    if (isFromStart && covers(site, document.referrer)) {
      const before = placeAt(site, document.referrer);
      this.searched.add(before.query);
      if (before.page !== "private") this.path = [before.page];
    }

    const timer = setInterval(() => this.look(), LOOK_EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    // Firefox has no such object, and makes do with the timer.
    const { navigation } = window as { navigation?: EventTarget };
    navigation?.addEventListener("currententrychange", () => this.look(), { signal });
    input.on(["visibilitychange"], () => {
      this.look();
      if (document.hidden) this.visit.view?.report({ isOpen: true, wasLeft: false });
      else input.activeAt = performance.now();
    });
    this.look();
  }

  /** Brings everything up to date. Gives the visit, unless it is private or has never been in sight. */
  look(): Visit | undefined {
    this.countDwell();
    const place = this.placeNow();
    const isDialog = this.site.capture.dialogPaths?.test(location.pathname);
    if (!isDialog && place.key !== this.visit.key) this.moveTo(place);
    if (this.visit.page === "private") return undefined;
    if (!document.hidden && document.readyState !== "loading") this.see();
    const { view } = this.visit;
    const { player } = this.site.capture;
    if (view && player && document.querySelector(`:is(${player.frame}) video`)) view.watchS ??= 0;
    view?.progress();
    return this.visit.seenAt === undefined ? undefined : this.visit;
  }

  leave(): void {
    this.countDwell();
    const { view, seenAt = -Infinity, driftedAt } = this.visit;
    // Leaving what nobody chose says nothing against it.
    view?.report({ isOpen: false, wasLeft: driftedAt === undefined && performance.now() - seenAt < LEAVING_MS });
  }

  /** The facts of an event that happens here. */
  facts(item: Item | undefined, metadata?: Record<string, unknown>): Facts {
    const path = [...this.path, this.visit.page];
    const test = rehearsal();
    if (!test) return { ...factsOf(item, metadata), context: { path } };
    test.isWatched = true;
    // With no item and no words, a test's event can teach nothing and mark nothing as seen.
    return { context: { path, self_test: test.id } };
  }

  /** Records a movement on this page. It names no title, since the page may not have its own yet. */
  note(type: Kind, metadata: Record<string, unknown>): void {
    const { item } = this.visit;
    record(type, this.facts(item && { id: item.id, url: item.url }, metadata));
  }

  private placeNow(): Place {
    const place = placeAt(this.site, location.href);
    const id = place.page === "private" ? undefined : this.site.capture.itemShown?.(document);
    return id && !place.item ? { page: "item", key: id, item: { id, url: "" } } : place;
  }

  private countDwell(): void {
    const now = performance.now();
    if (this.wasVisible && this.visit.seenAt !== undefined) {
      this.visit.seenAt = now;
      const isAttended = now - this.input.activeAt < IDLE_MS && now - this.lookedAt < LONGEST_GAP_MS;
      if (this.visit.view && isAttended) this.visit.view.dwellS += (now - this.lookedAt) / 1000;
    }
    this.lookedAt = now;
    this.wasVisible = !document.hidden;
  }

  private moveTo(place: Place): void {
    this.leave();
    if (this.visit.page !== "private") this.path = [...this.path, this.visit.page].slice(-STEPS_KEPT);
    if (this.visit.titles?.length) this.staleTitles = this.visit.titles;
    const now = performance.now();
    const driftedAt = now - this.input.steeredAt > STEERED_WITHIN_MS ? now : undefined;
    this.visit = { ...place, isUnasked: !this.input.pressWithin(SEARCH_AFTER_PRESS_MS), driftedAt };
  }

  private see(): void {
    const { visit } = this;
    const { item, query } = visit;
    visit.titles = titlesOnPage(this.site.capture);
    if (item) {
      item.title = visit.titles.find((title) => !this.staleTitles.includes(title)) ?? item.title;
      if (item.title) item.author = textIn(document, this.site.capture.about.author) || item.author;
    }
    if (visit.seenAt !== undefined) return;
    visit.seenAt = performance.now();
    this.note("snapshot", { snapshot: this.snapshot() });
    const unattended = () => (visit.driftedAt ?? -Infinity) > this.input.steeredAt || undefined;
    if (item) visit.view = new View(() => this.facts(item, { snapshot: this.snapshot(), unattended: unattended() }));
    if (!query || visit.isUnasked || this.searched.has(query)) return;
    this.searched.add(query);
    record("search", this.facts(undefined, { query }));
  }

  private snapshot(): Record<string, unknown> {
    const cards = document.querySelectorAll(this.site.capture.cards.within).length;
    return { heading: this.visit.item?.title, cards, width: innerWidth, height: innerHeight, top: Math.round(scrollY) };
  }
}

function placeAt(site: CapturedSite, address: string): Place {
  const url = new URL(address);
  if (isPrivate(site, url)) return { page: "private", key: "" };
  const item = itemAt(site, address);
  if (item) return { page: "item", key: item.id, item };
  const query = clean(site.capture.queryAt(url) ?? "");
  if (query) return { page: "search", key: `?${query}`, query };
  return { page: ["/", "/home"].includes(url.pathname) ? "home" : "other", key: url.pathname };
}
