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

  /** There was no answer, rather than a no. */
  get isAway(): boolean {
    return ["offline", "unpaired"].includes(this.code);
  }
}

/** A device key was typed in. Any other is of the extension's own making. */
type Kept = Pairing & { isDeviceKey?: boolean };

/** Only there can it be paired by a click. */
export const isThisComputer = (address: string) => ["127.0.0.1", "localhost"].includes(new URL(address).hostname);

export async function pairing(): Promise<Kept> {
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
  const isDeviceKey = deviceKey !== undefined;
  await keep({ address, key: deviceKey ?? newKey(), isPaired: isDeviceKey, isDeviceKey });
}

/** Throws unless a daemon answers there, and takes the key if one is given. Nothing is kept. */
export async function tryDaemon(address: string, deviceKey?: string): Promise<void> {
  const { service } = await request<{ service?: string }>(`${address}/api/ping`);
  if (service !== "openbiliclaw-api") throw new Refused("offline");
  if (deviceKey) await request(`${address}/api/auth/extension-token`, { key: deviceKey });
}

/** Ask to be paired. Gives the code that the daemon's page shows, or null once the user has agreed there. */
export async function knock(): Promise<string | null> {
  const asking = await pairing();
  type Knocked = { paired: boolean; code: string };
  const { paired, code } = await request<Knocked>(`${asking.address}/api/extension/knock`, { key: asking.key });
  if (paired && (await isStill(asking))) await keep({ ...asking, isPaired: true });
  return paired ? null : code;
}

export async function sessionToken(): Promise<string> {
  type Session = { token: string; expires_at: number };
  const { session } = await chrome.storage.session.get<{ session?: Session }>("session");
  if (session && session.expires_at - RENEWED_BEFORE_S > Date.now() / 1000) return session.token;
  const asking = await pairing();
  if (!asking.isPaired) throw new Refused("unpaired");
  try {
    const fresh = await request<Session>(`${asking.address}/api/auth/extension-token`, { key: asking.key });
    if (!(await isStill(asking))) throw new Refused("offline");
    await chrome.storage.session.set({ session: fresh });
    return fresh.token;
  } catch (error) {
    // The key is never tried again, which would get this computer locked out.
    if (error instanceof Refused && error.code === "invalid_device_key" && (await isStill(asking))) {
      await keep({ ...asking, key: newKey(), isPaired: false });
    }
    throw error;
  }
}

/** A route of the daemon's API. With no body, it is a GET. */
export async function call<Answer>(path: string, body?: object): Promise<Answer> {
  const url = `${(await pairing()).address}/api${path}`;
  try {
    return await request(url, body, await sessionToken());
  } catch (error) {
    if (!(error instanceof Refused && error.code === "auth_required")) throw error;
    await chrome.storage.session.remove("session");
    return request(url, body, await sessionToken());
  }
}

/** By way of the daemon, so that its host learns nothing of the user. */
export async function cover(url: string): Promise<Blob> {
  const proxy = `${(await pairing()).address}/api/image-proxy?url=${encodeURIComponent(url)}`;
  const response = await ask(proxy, undefined, await sessionToken());
  if (!response.ok) throw new Refused("refused");
  return response.blob().catch(offline);
}

const offline = () => Promise.reject(new Refused("offline"));

/** The user may have chosen another daemon while this one was answering. */
const isStill = async (asked: Kept) => (await pairing()).key === asked.key;

function ask(url: string, body?: object, token?: string): Promise<Response> {
  return fetch(url, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    credentials: "omit",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(offline);
}

async function request<Answer>(url: string, body?: object, token?: string): Promise<Answer> {
  const response = await ask(url, body, token);
  const answer = await response.json().catch(offline);
  if (response.ok) return answer;
  throw new Refused(answer.error ?? "refused", typeof answer.detail === "string" ? answer.detail : "");
}

async function keep(changed: Kept): Promise<void> {
  await (await store()).put("pairing", changed, "pairing");
  await chrome.storage.session.remove("session");
}

function newKey(): string {
  const hex = (bytes: number) =>
    [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return `obc_ext_${hex(4)}.${hex(32)}`;
}
