// What an adapter says about its site. The build loads each one too, so none may touch the page as it loads.

import type { Capture } from "./capture/adapter";
import type { Saving } from "./tasks/saving";

export interface Site {
  /** The daemon's name for the source. */
  name: string;
  label: { zh: string; en: string };
  /** Match patterns: what the user is asked to allow, and where the scripts run. */
  matches: string[];
  /** What stands between the user and this page's content, if anything. A task stops there. */
  wall?(page: Document): "challenge" | "logged_out" | null;
  /** Without it, nothing that the user does there is recorded. */
  capture?: Capture;
  /** Without it, nothing is saved in the user's account there. */
  saving?: Saving;
  /** Where nothing is captured: the paths of pages that can be saved. */
  itemPaths?: RegExp;
  /** The public name of whoever is logged in, where that is all that the daemon needs to connect their account. */
  userName?(page: Document): string | undefined;
  /** The cookies that the daemon's source logs in with. They are read only with the user's consent. */
  handOver?: { url: string; cookies: string[] };
  /** Where our picks can go: just before the first element that matches `anchor`. */
  shelf?: { isHome(url: URL): boolean; anchor: string };
}

export function covers(site: Site, url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  const hosts = site.matches.map((pattern) => pattern.split("/")[2] ?? "");
  const fits = (host: string) => (host.startsWith("*.") ? `.${hostname}`.endsWith(host.slice(1)) : hostname === host);
  return protocol === "https:" && hosts.some(fits);
}
