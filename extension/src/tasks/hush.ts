// Keeps a task's page from opening dialogs and windows, even where the user lets the site show pop-ups.

// What a browser answers when it blocks one.
const BLOCKED = { alert: undefined, confirm: false, prompt: null, print: undefined, open: null };

/** Gives the function that undoes it. */
export function hush(): () => void {
  let isHushed = true;

  function block(owner: object, name: string, answer: unknown, applies = (_self: unknown) => true): void {
    const blocking = new Proxy<() => unknown>(Reflect.get(owner, name), {
      apply: (original, self, given) => (isHushed && applies(self) ? answer : Reflect.apply(original, self, given)),
    });
    Reflect.set(owner, name, blocking);
  }

  for (const [name, answer] of Object.entries(BLOCKED)) block(window, name, answer);
  // A link that is in no document sends its click to no listener of ours.
  block(HTMLElement.prototype, "click", undefined, leadsOut);
  addEventListener("click", (event) => isHushed && event.composedPath().some(leadsOut) && event.preventDefault(), true);
  return () => {
    isHushed = false;
  };
}

const leadsOut = (link: unknown) =>
  link instanceof HTMLAnchorElement && (link.hasAttribute("download") || !["", "_self", "_top"].includes(link.target));
