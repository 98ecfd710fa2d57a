// With the user's consent, gives the daemon a site's login cookies. They are never logged or kept here.

import sites from "all-sites";
import { activeSites, loadChoices, onChoicesChanged } from "../choices";
import { call, Refused } from "../daemon";
import { inTurn } from "../in-turn";
import type { Site } from "../site";
import { loadStatus } from "../status";
import { onMessage } from "../worker/link";
import { forget, recall, remember } from "./ledger";

// The daemon checks each offer with the site, so one that it refused is not made again soon.
const RETRY_AFTER_MS = 30 * 60_000;
// A login sets several cookies, one after another.
const SETTLED_MS = 1000;
const PROBLEMS = {
  away: { zh: "连上 OpenBiliClaw 后会自动继续。", en: "This carries on once OpenBiliClaw is connected." },
  notAllowed: {
    zh: "请先开启这个网站，允许读取 Cookie，并确认没有暂停。",
    en: "Switch this site on, allow its cookies to be read, and see that the extension is not paused.",
  },
  noLogin: { zh: "请先在这个浏览器里登录这个网站。", en: "Log in to the site in this browser first." },
  withdrawn: {
    zh: "你在 OpenBiliClaw 里退出或更换了这个账号。要重新交给它，请把这个开关关掉再打开。",
    en: "You logged out or changed the account in OpenBiliClaw. To hand it over again, switch this off and on.",
  },
};

type Outcome = { account: string } | { problem: string };

const looking = inTurn();
let settling: ReturnType<typeof setTimeout> | undefined;

export function keepHandingOver(): void {
  const watchCookies = () => {
    // The API is not there until the permission is given.
    if (chrome.cookies && !chrome.cookies.onChanged.hasListener(onCookie))
      chrome.cookies.onChanged.addListener(onCookie);
  };
  watchCookies();
  chrome.permissions.onAdded.addListener(watchCookies);
  onChoicesChanged(look);
  // One comes on connecting and with every heartbeat, which is how a log-out in the daemon shows.
  onMessage("Standing", look);
}

function onCookie({ cookie }: chrome.cookies.CookieChangeInfo): void {
  if (!sites.some((site) => site.handOver?.cookies.includes(cookie.name))) return;
  clearTimeout(settling);
  settling = setTimeout(look, SETTLED_MS);
}

function look(): void {
  looking(publishOutcomes);
}

async function publishOutcomes(): Promise<void> {
  const consents = (await loadChoices()).handOver;
  const language = (await loadStatus()).standing?.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
  const outcomes: Record<string, Outcome> = {};
  for (const site of sites.filter((one) => one.handOver)) {
    try {
      if (consents[site.name]) outcomes[site.name] = await handOver(site, language);
      else await forget(`handOver:${site.name}`);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      outcomes[site.name] = { problem: error.isAway ? PROBLEMS.away[language] : error.message };
    }
  }
  await chrome.storage.session.set({ handOver: outcomes });
}

async function handOver(site: Site, language: "zh" | "en"): Promise<Outcome> {
  const isAllowed =
    (await activeSites()).includes(site) && (await chrome.permissions.contains({ permissions: ["cookies"] }));
  if (!isAllowed) return { problem: PROBLEMS.notAllowed[language] };
  const before = await recall(`handOver:${site.name}`);
  if (before?.account) {
    // The daemon keeps the name of a login that expired, and drops that of one that the user ended.
    const { name } = await call<{ name: string }>(`/accounts?name=${site.name}`);
    if (name !== before.account) return { problem: PROBLEMS.withdrawn[language] };
    // A new login would also switch the source back on.
    if (!(await loadStatus()).standing?.sources_on.includes(site.name)) return { account: name };
  }
  const cookie = await loginOf(site);
  if (!cookie) return { problem: PROBLEMS.noLogin[language] };
  const digest = await digestOf(cookie);
  if (before?.digest === digest) {
    if (!before.refusal) return { account: before.account ?? "" };
    if (Math.abs(Date.now() - before.refusal.at) < RETRY_AFTER_MS) return { problem: before.refusal.problem };
  }
  try {
    const { account_name } = await call<{ account_name: string }>("/accounts/cookie", { name: site.name, cookie });
    await remember(`handOver:${site.name}`, { digest, account: account_name });
    return { account: account_name };
  } catch (error) {
    if (!(error instanceof Refused) || error.isAway) throw error;
    await remember(`handOver:${site.name}`, { ...before, digest, refusal: { problem: error.message, at: Date.now() } });
    return { problem: error.message };
  }
}

/** As a Cookie header. Nothing without the first of the site's cookies, which is the session. */
async function loginOf({ handOver }: Site): Promise<string> {
  if (!handOver) return "";
  const found = await Promise.all(handOver.cookies.map((name) => chrome.cookies.get({ url: handOver.url, name })));
  return found[0] ? found.flatMap((one) => (one ? `${one.name}=${one.value}` : [])).join("; ") : "";
}

async function digestOf(text: string): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).join();
}
