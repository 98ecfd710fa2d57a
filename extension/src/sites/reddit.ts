import { type Act, type Capture, type Exchange, fitting, toggled, voted } from "../capture/adapter";
import { parsed } from "../capture/exchange";
import type { Site } from "../site";
import { only, reading, type Saving } from "../tasks/saving";
import { says } from "../walls";

/** A vote on a comment says nothing about the post above it. */
const post = (fullName: string | undefined) => fitting(/^t3_[0-9a-z]{1,20}$/, fullName);

function operation({ sent, got }: Exchange): Act | undefined {
  const name = sent("operation");
  const input = (field: string) => sent(`variables.input.${field}`);
  if (got(`data.${name.charAt(0).toLowerCase()}${name.slice(1)}.ok`) !== true) return undefined;
  switch (name) {
    case "UpdatePostVoteState":
      return voted(post(input("postId")), input("voteState"), ["UP", "DOWN", "NONE"]);
    case "UpdatePostSaveState":
      return toggled({ did: "favorite", item: post(input("postId")) }, input("saveState"), "SAVED", "NONE");
    case "UpdateSubredditSubscriptions":
      return toggled({ did: "follow" }, input("inputs.0.subscribeState"), "SUBSCRIBED", "NONE");
    default:
      return undefined;
  }
}

/** The editor sends either Markdown, or a tree whose leaves have their words in `t`. */
function words(content: string): string {
  const leaves = (node: unknown): string[] => {
    if (typeof node !== "object" || node === null) return [];
    return "t" in node && typeof node.t === "string" ? [node.t] : Object.values(node).flatMap(leaves);
  };
  return content.startsWith('{"document"') ? leaves(parsed(content)).join(" ") : content;
}

const capture: Capture = {
  privatePages:
    /^(?!(www|old|new|sh)\.)|^[^/]+\/(chat|message|notifications|settings|prefs|login|register|password|account|mod|drafts?|((r|user)\/[^/]+\/)?submit)(\/|$)/,
  privateParts: 'rs-app, reddit-chat-host, [id*="chat-host"], auth-flow-modal',
  itemAt({ pathname }) {
    const comment = /\/comments\/\w+\/[^/]+\/(\w+)/.exec(pathname)?.[1];
    if (comment) return `t1_${comment.toLowerCase()}`;
    return post(`t3_${/\/(?:comments|gallery)\/(\w+)/.exec(pathname)?.[1]?.toLowerCase() ?? ""}`);
  },
  queryAt: (url) => (/\/search\/?$/.test(url.pathname) ? url.searchParams.get("q") : null),
  about: { heading: 'h1[slot="title"]', pageTitle: /^(.+) : (?:r\/)?\w+$/ },
  cards: { within: "shreddit-post, .thing.link", title: '[slot="title"], a.title' },
  creators: { near: { within: "shreddit-post, .masthead", name: '[data-testid="subreddit-name"], h1:not([slot])' } },
  succeeded: ({ got }) => [got("errors.0"), got("json.errors.0"), got("error")].every((fault) => fault === undefined),
  writes: [
    { path: /^\/svc\/shreddit\/graphql$/, read: operation },
    {
      path: /^\/svc\/shreddit\/(t[13]_\w+)\/create-comment$/,
      read: ({ sent, reply, inPath: [parent], openItem }) =>
        reply.includes("<shreddit-comment ")
          ? { did: "comment", item: post(parent) ?? openItem, text: words(sent("content")) }
          : undefined,
    },
    {
      // The older site. A block page can come with status 200, and is not JSON.
      path: /^\/api\/(vote|save|unsave|subscribe|comment)\/?$/,
      read({ sent, got, reply, inPath: [verb], openItem }) {
        if (!reply.startsWith("{")) return undefined;
        if (verb === "vote") return voted(post(sent("id")), sent("dir"), ["1", "-1", "0"]);
        if (verb === "subscribe") {
          const name = sent("sr_name") && `r/${sent("sr_name")}`.replace(/^r\/u_/, "");
          return toggled({ did: "follow", name }, sent("action"), "sub", "unsub");
        }
        if (verb !== "comment") return { did: "favorite", item: post(sent("id")), isUndone: verb === "unsave" };
        // The same path answers private messages, whose names begin t4.
        const item = sent("thing_id").startsWith("t1_") ? openItem : post(sent("thing_id"));
        const isPosted = got("json.data.things.0") !== undefined || got("success") === true;
        return isPosted ? { did: "comment", item, text: sent("text") } : undefined;
      },
    },
  ],
};

const menuOf = (post: Element) => only(post, "shreddit-post-overflow-menu")?.shadowRoot ?? undefined;

const saving: Saving = {
  guest: "#login-button",
  partOf: (id) => only(document, `shreddit-post[id="${id}"]`),
  opensOnlyAMenu: true,
  opener: (post) => menuOf(post)?.querySelector<HTMLElement>("button[aria-haspopup]") ?? undefined,
  control(post) {
    const entry = only(menuOf(post), '#post-overflow-save [role="menuitem"]');
    return reading(entry, entry?.textContent, { saved: /^Remove from saved$/, unsaved: /^Save$/ });
  },
};

export default {
  name: "reddit",
  label: { zh: "Reddit", en: "Reddit" },
  matches: ["https://*.reddit.com/*"],
  wall(page) {
    if (/^\/(account\/)?login\b/.test(page.location.pathname)) return "logged_out";
    // A post may quote these words, so they count only on a page without the site's own frame.
    if (page.querySelector("shreddit-app, #siteTable")) return null;
    return says(page, "body", /whoa there, pardner|blocked by network security|prove your humanity/i)
      ? "challenge"
      : null;
  },
  capture,
  saving,
} satisfies Site;
