// Offers the daemon the public name of whoever is logged in, on a site where a name is all that it needs.

import { call, Refused } from "../daemon";
import type { Site } from "../site";

const offering = new Set<string>();

/** Once it has been taken, or an account was there already, it is not offered again: disconnecting must last. */
export async function offerUserName({ name: source }: Site, userName: string): Promise<void> {
  const key = `offered:${source}`;
  if (offering.has(key)) return;
  offering.add(key);
  try {
    if ((await chrome.storage.local.get(key))[key] || (await chrome.storage.session.get(key))[key]) return;
    const account = await call<{ logged_in: boolean }>(`/accounts?name=${source}`);
    // If the daemon cannot check the name, the next try waits until the browser has been restarted.
    await chrome.storage.session.set({ [key]: true });
    if (!account.logged_in) await call("/accounts/cookie", { name: source, cookie: userName });
    await chrome.storage.local.set({ [key]: true });
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
  } finally {
    offering.delete(key);
  }
}
