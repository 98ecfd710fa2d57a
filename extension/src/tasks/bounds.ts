// How much a task brings back. The daemon takes 8 MiB in a request, and 16 MiB in a frame.

export const RESULT_BYTES = 6 * 2 ** 20;
/** Of that, for a page's state, and again for its HTML. */
export const PART_BYTES = 2.5 * 2 ** 20;

export const bytesOf = (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length;

/** As many of the first ones as fit. */
export function fitting<Part>(parts: Part[], bytes: number): Part[] {
  let left = bytes;
  return parts.filter((part) => {
    left -= bytesOf(part);
    return left >= 0;
  });
}
