// The extension's own database. Unlike `chrome.storage.local`, a content script cannot read it.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { WireEvent } from "./wire";

export interface Pairing {
  address: string;
  key: string;
  /** Whether the daemon has accepted the key. */
  isPaired: boolean;
}

export interface Waiting extends WireEvent {
  rank: number;
  /** Set while a tab may still add to it. */
  held?: { tabId: number; until: number };
}

interface Schema extends DBSchema {
  pairing: { key: "pairing"; value: Pairing };
  outbox: { key: string; value: Waiting; indexes: { age: number; expendable: number[] } };
}

let opening: Promise<IDBPDatabase<Schema>> | undefined;

export function store(): Promise<IDBPDatabase<Schema>> {
  opening ??= openDB<Schema>("openbiliclaw", 1, {
    upgrade(db) {
      db.createObjectStore("pairing");
      const outbox = db.createObjectStore("outbox", { keyPath: "event_id" });
      outbox.createIndex("age", "timestamp");
      outbox.createIndex("expendable", ["rank", "timestamp"]);
    },
  });
  return opening;
}
