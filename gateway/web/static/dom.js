// Small, typed ways into the page. Text from users and platforms only ever goes in as text.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`The page has no ${selector}`);
  return found;
}

/** @param {string} selector @param {ParentNode} [within] */
export function part(selector, within = document) {
  return find(selector, HTMLElement, within);
}

/** @param {string} id */
export function fromTemplate(id) {
  return part("*", document.importNode(find(`#${id}`, HTMLTemplateElement).content, true));
}

/**
 * Fill the {holes} of a sentence that the server translated.
 * @param {string | undefined} sentence
 * @param {Record<string, unknown>} values
 */
export function fill(sentence, values) {
  return (sentence ?? "").replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** Show an element with this text, or hide it if there is none. @param {HTMLElement} element @param {string | null} text */
export function showText(element, text) {
  element.textContent = text;
  element.hidden = !text;
}
