// What tasks must remember when the browser restarts. No content script can read it.

import { type IDBPDatabase, openDB } from "idb";
import type { Abandoned, Finished } from "../wire";

export type Outcome = Finished | Abandoned;

/** How to know a task's tab again, since the browser gives it a new id when it restores it. */
export interface Trace {
  token: string;
  url: string;
  index: number;
}

export interface HandedOver {
  /** Of the cookies that were last offered. They cannot be had back from it. */
  digest: string;
  /** Whose login the daemon last took from us. */
  account?: string;
  refusal?: { problem: string; at: number };
}

interface Entries {
  trace: Trace;
  report: Outcome;
  [site: `handOver:${string}`]: HandedOver;
}

let opening: Promise<IDBPDatabase> | undefined;

function ledger(): Promise<IDBPDatabase> {
  opening ??= openDB("tasks", 1, { upgrade: (db) => db.createObjectStore("entries") });
  return opening;
}

export async function recall<Name extends keyof Entries>(name: Name): Promise<Entries[Name] | undefined> {
  return (await ledger()).get("entries", name);
}

export async function remember<Name extends keyof Entries>(name: Name, entry: Entries[Name]): Promise<void> {
  await (await ledger()).put("entries", entry, name);
}

export async function forget(name: keyof Entries): Promise<void> {
  await (await ledger()).delete("entries", name);
}
