// A private line between a task's two scripts in a page: events on a node that is in no document.
// They meet before the page's own scripts run, so those can neither listen nor speak on it.

import type { Answered } from "../capture/exchange";
import type { Captured } from "../wire";

const GREETING = "openbiliclaw-task";

interface Words {
  /** The parts of addresses that the task wants. Null in a tab that is not, or is no longer, a task's. */
  wanted: string[] | null;
  response: Captured;
  /** From now on, a save wants to hear of every request that is no GET. */
  saving: true;
  write: Omit<Answered, "id">;
}

export type Line = ReturnType<typeof openLine>;

export function openLine() {
  const node = document.createElement("span");
  // The page may replace any of these later.
  const [Word, { stringify, parse }] = [CustomEvent, JSON];
  let dispatchThere: ((word: Event) => boolean) | undefined;

  function answer(greeting: Event): void {
    const theirs = (greeting as MouseEvent).relatedTarget;
    if (!theirs || theirs === node || dispatchThere) return;
    dispatchThere = theirs.dispatchEvent.bind(theirs);
    removeEventListener(GREETING, answer);
    greet();
  }
  const greet = () => dispatchEvent(new MouseEvent(GREETING, { relatedTarget: node }));
  // Either script may be the first.
  addEventListener(GREETING, answer);
  greet();

  return {
    say<Name extends keyof Words>(name: Name, word: Words[Name]): void {
      dispatchThere?.(new Word(name, { detail: stringify(word) }));
    },
    hear<Name extends keyof Words>(name: Name, heard: (word: Words[Name]) => void): void {
      node.addEventListener(name, (event) => heard(parse((event as CustomEvent<string>).detail)));
    },
  };
}
