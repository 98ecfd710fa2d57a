// A page's own data as JSON. The browser copies this function into the page, so it can use nothing outside itself.

export function stateAsJson(name: string): string {
  // Parts that are shared are copied each time, which could go on almost for ever.
  let valuesLeft = 500_000;
  const above = new Set<object>();

  function plain(value: unknown): unknown {
    if (valuesLeft-- < 0) throw new RangeError("the page's state is too large");
    if (typeof value === "bigint") return String(value);
    if (typeof value === "function") return undefined;
    if (typeof value !== "object" || value === null) return value;
    if (above.has(value) || value instanceof EventTarget) return undefined;
    above.add(value);
    const copy = copyOf(value as Record<string, unknown>);
    above.delete(value);
    return copy;
  }

  function copyOf(value: Record<string, unknown>): unknown {
    // Vue keeps a ref's value beside its list of watchers. A computed one has no raw value.
    if (value.__v_isRef) return plain("_rawValue" in value ? value._rawValue : value.value);
    if (Array.isArray(value)) return Array.from(value, plain);
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, plain(part)]));
  }

  return JSON.stringify(plain(Reflect.get(window, name))) ?? "";
}
