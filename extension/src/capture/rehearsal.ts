// The mark of a page in which capture is being tested. It lies in the extension's own world, out of the page's reach.

interface Rehearsal {
  id: string;
  /** The kernel has made its first event here. */
  isWatched?: boolean;
  /** The one scripted event that counts as input, while it is being dispatched. */
  input?: Event;
}

export const rehearsal = (): Rehearsal | undefined => Reflect.get(globalThis, Symbol.for("openbiliclaw-rehearsal"));

/** The browser copies this function into the page, so it can use nothing outside itself. */
export function beginRehearsal(id: string): boolean {
  const mark = Symbol.for("openbiliclaw-rehearsal");
  return mark in globalThis || Reflect.set(globalThis, mark, { id });
}
