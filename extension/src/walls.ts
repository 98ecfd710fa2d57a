// How adapters tell that a page stands between the user and its content. Pages keep hidden templates of these.

const CLOSERS = '[class*="close" i], [aria-label*="close" i], [aria-label*="关闭"]';

export function shown(page: Document, selector: string): Element[] {
  const strictly = { checkOpacity: true, checkVisibilityCSS: true };
  return [...page.querySelectorAll(selector)].filter((element) => element.checkVisibility(strictly));
}

/** A dialog that is showing, and that offers no way to close it. */
export function insists(page: Document, dialog: string): boolean {
  return shown(page, dialog).some((element) => !element.querySelector(CLOSERS));
}

export function says(page: Document, selector: string, words: RegExp): boolean {
  return shown(page, selector).some((element) => words.test(element.textContent));
}

/** Its title is in the visitor's language, and ordinary pages load its scripts too, so neither tells. */
export function isCloudflareChallenge(page: Document): boolean {
  const marks = "#challenge-form, #challenge-stage, #challenge-running, #challenge-error-text, #cf-error-details";
  const scripts = [...page.scripts];
  return !!page.querySelector(marks) || scripts.some((script) => /window\._cf_chl_opt\s*=/.test(script.text));
}
