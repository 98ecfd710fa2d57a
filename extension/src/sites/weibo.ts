import type { Capture, Deed, Write } from "../capture/adapter";
import type { Site } from "../site";

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** The desktop site writes a post's number in base 62: from the right, four characters for each seven digits. */
function post(id = ""): string | undefined {
  if (/^[1-9]\d{11,19}$/.test(id)) return id;
  if (!/^[1-9a-z][0-9a-z]{8,10}$/i.test(id)) return undefined;
  const value = (group: string) => [...group].reduce((sum, digit) => sum * 62 + DIGITS.indexOf(digit), 0);
  const groups = [id.slice(0, -8), id.slice(-8, -4), id.slice(-4)].map(value);
  if (groups.some((group) => group >= 10 ** 7)) return undefined;
  return groups.map((group, index) => String(group).padStart(index ? 7 : 1, "0")).join("");
}

function write(path: RegExp, did: Deed, isUndone = false): Write {
  return { path, read: ({ sent }) => ({ did, item: post(sent("id")), isUndone }) };
}

const capture: Capture = {
  privatePages:
    /^(?!((www\.|s\.)?weibo\.com|m\.weibo\.cn)\/)|^[^/]+\/(chat|messages?|msg|at|comment\/(in|out)box|set|settings?|(new)?login|signup|manage|upload)\b/,
  dialogPaths: /^\/compose\//,
  itemAt: (url) => post(/^\/(?:detail|status|comment|\d+)\/(\w+)\/?$/.exec(url.pathname)?.[1]),
  queryAt({ host, pathname, searchParams }) {
    if (host === "s.weibo.com") return searchParams.get("q");
    return pathname === "/search" ? new URLSearchParams(searchParams.get("containerid") ?? "").get("q") : null;
  },
  about: { heading: 'article [class*="wbtext"], .weibo-text', author: 'article a[class*="head_name"]' },
  cards: { within: "article, .card-wrap", title: '[class*="wbtext"], .weibo-text, p.txt' },
  player: { frame: "article .video-js", seekBar: ".vjs-progress-control" },
  succeeded: ({ got }) => got("ok") === 1,
  // The desktop site is under /ajax, and the mobile one under /api. "destory" is the site's own spelling.
  writes: [
    write(/^\/(ajax\/statuses\/setLike|api\/attitudes\/create)$/, "like"),
    write(/^\/(ajax\/statuses\/cancelLike|api\/attitudes\/destroy)$/, "like", true),
    write(/^\/ajax\/statuses\/createFavorites$/, "favorite"),
    write(/^\/ajax\/statuses\/destoryFavorites$/, "favorite", true),
    write(/^\/(ajax\/statuses\/normal_repost|api\/statuses\/repost)$/, "share"),
    {
      path: /^\/(?:ajax|api)\/friendships\/(create|destory|destroy)$/,
      read: ({ sent, got, inPath: [verb] }) => ({
        did: "follow",
        creatorId: sent("friend_uid") || sent("uid"),
        name: got("screen_name") ?? got("data.screen_name"),
        isUndone: verb !== "create",
      }),
    },
    {
      path: /^\/(ajax|api)\/comments\/(create|reply)$/,
      read: ({ sent }) => ({ did: "comment", item: post(sent("id")), text: sent("comment") || sent("content") }),
    },
  ],
  creators: { links: 'a[class*="head_name"]' },
};

export default {
  name: "weibo",
  label: { zh: "微博", en: "Weibo" },
  matches: ["https://*.weibo.com/*", "https://m.weibo.cn/*"],
  wall({ location }) {
    if (/^\/(captcha|api\/geetest)\b/.test(location.pathname)) return "challenge";
    // A guest passes through `/visitor` for a cookie, and is then let in.
    const isPassport = location.hostname.startsWith("passport.") && !location.pathname.startsWith("/visitor");
    return isPassport || /^\/(newlogin|login)\b/.test(location.pathname) ? "logged_out" : null;
  },
  capture,
} satisfies Site;
