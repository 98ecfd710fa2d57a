// Which daemon this is, and the key and short session that let the extension in. For the worker and our own pages.

import { type Pairing, store } from "./store";

const PATIENCE_MS = 15_000;
const RENEWED_BEFORE_S = 3600;

/** The daemon did not answer, or answered no. `code` is its name for the refusal, or "offline". */
export class Refused extends Error {
  constructor(
    readonly code: string,
    detail = "",
  ) {
    super(detail || code);
  }
}

export async function pairing(): Promise<Pairing> {
  const kept = await (await store()).get("pairing", "pairing");
  if (kept) return kept;
  // A download from the daemon's own page carries that daemon's address.
  const { address } = await (await fetch(chrome.runtime.getURL("daemon.json"))).json();
  const first = { address, key: newKey(), isPaired: false };
  const writing = (await store()).transaction("pairing", "readwrite").store;
  const raced = await writing.get("pairing");
  if (!raced) await writing.put(first, "pairing");
  return raced ?? first;
}

/** With no device key, it asks to be paired. What waited for another daemon is not sent to this one. */
export async function useDaemon(address: string, deviceKey?: string): Promise<void> {
  if ((await pairing()).address !== address) await (await store()).clear("outbox");
  await keep({ address, key: deviceKey ?? newKey(), isPaired: deviceKey !== undefined });
}

/** Ask to be paired. Gives the code that the daemon's page shows, or null once the user has agreed there. */
export async function knock(): Promise<string | null> {
  const asking = await pairing();
  const { paired, code } = await request<{ paired: boolean; code: string }>("/extension/knock", { key: asking.key });
  if (paired) await keep({ ...asking, isPaired: true });
  return paired ? null : code;
}

export async function sessionToken(): Promise<string> {
  type Session = { token: string; expires_at: number };
  const { session } = await chrome.storage.session.get<{ session?: Session }>("session");
  if (session && session.expires_at - RENEWED_BEFORE_S > Date.now() / 1000) return session.token;
  const { address, key, isPaired } = await pairing();
  if (!isPaired) throw new Refused("unpaired");
  try {
    const fresh = await request<Session>("/auth/extension-token", { key });
    await chrome.storage.session.set({ session: fresh });
    return fresh.token;
  } catch (error) {
    if (error instanceof Refused && error.code === "invalid_device_key") await useDaemon(address);
    throw error;
  }
}

/** A route of the daemon's API. With no body, it is a GET. */
export async function call<Answer>(path: string, body?: object): Promise<Answer> {
  try {
    return await request(path, body, await sessionToken());
  } catch (error) {
    if (!(error instanceof Refused && error.code === "auth_required")) throw error;
    await chrome.storage.session.remove("session");
    return request(path, body, await sessionToken());
  }
}

async function request<Answer>(path: string, body?: object, token?: string): Promise<Answer> {
  const offline = () => Promise.reject(new Refused("offline"));
  const response = await fetch(`${(await pairing()).address}/api${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    credentials: "omit",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(offline);
  const answer = await response.json().catch(offline);
  if (response.ok) return answer;
  throw new Refused(answer.error ?? "refused", typeof answer.detail === "string" ? answer.detail : "");
}

async function keep(changed: Pairing): Promise<void> {
  await (await store()).put("pairing", changed, "pairing");
  await chrome.storage.session.remove("session");
}

function newKey(): string {
  const hex = (bytes: number) =>
    [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return `obc_ext_${hex(4)}.${hex(32)}`;
}
