import { type Capture, fitting } from "../capture/adapter";
import type { Site } from "../site";
import { only, reading, type Saving } from "../tasks/saving";
import { insists, says } from "../walls";

const note = (id = "") => fitting(/^[0-9a-f]{24}$/, id.toLowerCase());

const capture: Capture = {
  privatePages: /^(?!www\.)|^[^/]+\/(chat|im|messages?|notification|login|website-login|settings?|publish)(\/|$)/,
  privateParts: '.login-container, [class*="xhs-im"]',
  itemAt: (url) =>
    note(/^\/(?:explore|discovery\/item|search_result|user\/profile\/\w+)\/(\w+)/.exec(url.pathname)?.[1]),
  linkNeeds: ["xsec_token", "xsec_source"],
  queryAt(url) {
    const keyword = url.pathname.startsWith("/search_result") ? url.searchParams.get("keyword") : null;
    // Its own search box escapes the words twice.
    return keyword && /^([\w.~-]|%[0-9A-F]{2})+$/.test(keyword)
      ? new URLSearchParams(`k=${keyword}`).get("k")
      : keyword;
  },
  about: { heading: "#detail-title", pageTitle: /^(.+) - 小红书$/, author: "#noteContainer .author-wrapper .username" },
  cards: { within: "section.note-item", title: ".title" },
  player: { frame: "#noteContainer .player-container", seekBar: ".xgplayer-progress" },
  creators: { links: "a.name", heading: ".user-name" },
  succeeded: ({ got }) => got("success") !== false && (got("code") ?? (got("success") ? 0 : -1)) === 0,
  writes: [
    {
      // Here "dislike" withdraws a like.
      path: /^\/api\/sns\/web\/v\d\/note\/(dis)?like$/,
      read: ({ sent, inPath: [dis] }) => ({ did: "like", item: note(sent("note_oid")), isUndone: !!dis }),
    },
    {
      path: /^\/api\/sns\/web\/v\d\/note\/(un)?collect$/,
      read: ({ sent, inPath: [un] }) => ({
        did: "favorite",
        item: note(sent(un ? "note_ids" : "note_id")),
        isUndone: !!un,
      }),
    },
    {
      path: /^\/api\/sns\/web\/v\d\/user\/(un)?follow$/,
      read: ({ sent, inPath: [un] }) => ({ did: "follow", creatorId: sent("target_user_id"), isUndone: !!un }),
    },
    {
      path: /^\/api\/sns\/web\/v\d\/comment\/post$/,
      read: ({ sent }) => ({ did: "comment", item: note(sent("note_id")), text: sent("content") }),
    },
  ],
};

const saving: Saving = {
  guest: ".login-container, .side-bar .login-btn",
  partOf: () => only(document, "#noteContainer"),
  control(note) {
    const button = only(note, ".collect-wrapper");
    const icon = button?.querySelector<SVGUseElement>("use")?.href.baseVal;
    return reading(button, icon, { saved: /#collected$/, unsaved: /#collect$/ });
  },
};

export default {
  name: "xiaohongshu",
  label: { zh: "小红书", en: "Xiaohongshu" },
  matches: ["https://*.xiaohongshu.com/*"],
  wall(page) {
    const { pathname } = page.location;
    // A note may hold the same words, and it opens in a dialog too.
    const dialogs = ':is([role="dialog"], .reds-modal, [class*="captcha"]):not(:has(#noteContainer))';
    if (pathname.startsWith("/website-login/") || says(page, dialogs, /安全验证|操作频繁|请勿频繁操作/))
      return "challenge";
    const isWithheld = !page.querySelector("section.note-item") && says(page, "body *", /^\s*登录后查看搜索结果\s*$/);
    return pathname === "/login" || isWithheld || insists(page, ".login-container") ? "logged_out" : null;
  },
  capture,
  saving,
} satisfies Site;
