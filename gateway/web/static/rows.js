// Lists that are redrawn in place, so that what is open, focused or half typed survives the news.

/** @template T @typedef {{element: HTMLElement, show: (item: T) => void}} Row */

/**
 * Returns the function that brings the list in step with its items.
 * @template T
 * @param {HTMLElement} list
 * @param {(item: T) => string | number} keyOf
 * @param {(item: T) => Row<T>} makeRow
 * @returns {(items: T[]) => void}
 */
export function rowsIn(list, keyOf, makeRow) {
  /** @type {Map<string | number, Row<T>>} */
  const rows = new Map();
  return (items) => {
    const focused = document.activeElement;
    const keys = new Set(items.map(keyOf));
    for (const [key, { element }] of rows) {
      if (keys.has(key) || isBeingWritten(element)) continue;
      element.remove();
      rows.delete(key);
    }
    /** @type {Element | null} */
    let previous = null;
    for (const item of items) {
      const row = rows.get(keyOf(item)) ?? makeRow(item);
      rows.set(keyOf(item), row);
      if (!previous && list.firstElementChild !== row.element) list.prepend(row.element);
      else if (previous && !follows(row.element, previous)) previous.after(row.element);
      row.show(item);
      previous = row.element;
    }
    // Moving a row takes the focus from it.
    if (focused instanceof HTMLElement && document.activeElement === document.body)
      focused.focus({ preventScroll: true });
  };
}

/** @param {Element} element @param {Element} other */
function follows(element, other) {
  const isSibling = element.parentNode === other.parentNode;
  return isSibling && Boolean(other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** @param {HTMLElement} element */
function isBeingWritten(element) {
  return [...element.querySelectorAll("form")].some((form) => !form.hidden && form.querySelector("input")?.value);
}
