// What the tap tells the kernel. It passes through the page, so it is read as a stranger's word.

import { covers, type Site } from "../site";
import type { Act, Exchange, Write } from "./adapter";

/** The names of two DOM events, whose details are JSON: `{id}` as a write leaves, and `Answered` after it. */
export const LEFT = "openbiliclaw-write-left";
export const ANSWERED = "openbiliclaw-write-answered";
export const LONGEST_DETAIL = 1_000_000;

export interface Answered {
  id: string;
  method: string;
  url: string;
  body: string;
  status: number;
  reply: string;
}

export function writeAt(site: Site, method: string, url: string): Write | undefined {
  if (!["POST", "PUT", "DELETE"].includes(method) || !covers(site, url)) return undefined;
  return site.capture?.writes.find((write) => write.path.test(new URL(url).pathname));
}

export function detailOf(event: Event): unknown {
  const { detail } = event as CustomEvent<unknown>;
  return typeof detail === "string" && detail.length <= LONGEST_DETAIL ? parsed(detail) : undefined;
}

export function isAnswered(told: unknown): told is Answered {
  const areText = ["id", "method", "url", "body", "reply"].every((name) => typeof field(told, name) === "string");
  return areText && typeof field(told, "status") === "number";
}

/** What the site said that it did, if this is one of the adapter's writes and it succeeded. */
export function actsIn(site: Site, told: Omit<Answered, "id">, openItem?: string): Act[] {
  const write = writeAt(site, told.method, told.url);
  if (!write || told.status < 200 || told.status >= 300) return [];
  const exchange = exchangeOf(told, write, openItem);
  return site.capture?.succeeded(exchange) ? [write.read(exchange) ?? []].flat() : [];
}

function exchangeOf(told: Omit<Answered, "id">, write: Write, openItem: string | undefined): Exchange {
  const url = new URL(told.url);
  const body = parsed(told.body) ?? Object.fromEntries(new URLSearchParams(told.body));
  const reply = parsed(told.reply);
  return {
    method: told.method,
    inPath: write.path.exec(url.pathname)?.slice(1) ?? [],
    sent(name) {
      const value = field(body, name) ?? url.searchParams.get(name);
      return typeof value === "string" || typeof value === "number" ? String(value) : "";
    },
    got: (name) => field(reply, name),
    reply: told.reply,
    openItem,
  };
}

export function field(tree: unknown, name: string): unknown {
  const inside = (part: unknown, key: string) =>
    typeof part === "object" && part !== null && Object.hasOwn(part, key) ? Reflect.get(part, key) : undefined;
  return name.split(".").reduce(inside, tree);
}

/** Undefined for what is not JSON. A whole number too long to be exact becomes text, as it is someone's id. */
export function parsed(json: string): unknown {
  const quoted = json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|[\d.eE+-]+/gs, (token) =>
    /^\d{16,}$/.test(token) ? `"${token}"` : token,
  );
  try {
    return JSON.parse(quoted);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
