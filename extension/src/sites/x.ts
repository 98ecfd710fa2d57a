import { type Capture, type Deed, fitting, type Write } from "../capture/adapter";
import type { Site } from "../site";
import { only, reading, type Saving } from "../tasks/saving";
import { isCloudflareChallenge } from "../walls";

const OPEN_POST = 'article[tabindex="-1"]';

const post = (id: string | undefined) => fitting(/^\d{1,25}$/, id);

function operation(name: string, did: Deed, { isUndone = false, field = "tweet_id" } = {}): Write {
  return {
    path: new RegExp(`/graphql/[^/]+/${name}$`),
    read: ({ sent, got }) => (got("data") ? { did, item: post(sent(`variables.${field}`)), isUndone } : undefined),
  };
}

const capture: Capture = {
  privatePages:
    /^[^/]+\/(messages|settings|account|login|logout|notifications|compose\/articles|i\/(chat|flow|grok|oauth2))(\/|$)/,
  privateParts: '[data-testid="DMDrawer"], [data-testid^="chat-drawer"], [data-testid="GrokDrawer"]',
  dialogPaths: /^\/compose\/(post|tweet)/,
  itemAt: (url) => post(/\/status(?:es)?\/(\d+)/.exec(url.pathname)?.[1]),
  queryAt: (url) => (url.pathname === "/search" ? url.searchParams.get("q") : null),
  about: { heading: `${OPEN_POST} [data-testid="tweetText"]`, author: `${OPEN_POST} [data-testid="User-Name"] a` },
  cards: { within: 'article[data-testid="tweet"]', title: '[data-testid="tweetText"]' },
  player: { frame: `${OPEN_POST} [data-testid="videoPlayer"]`, seekBar: '[data-testid="scrubber"]' },
  succeeded: ({ got }) => got("errors.0") === undefined,
  writes: [
    operation("FavoriteTweet", "like"),
    operation("UnfavoriteTweet", "like", { isUndone: true }),
    operation("CreateBookmark", "favorite"),
    operation("DeleteBookmark", "favorite", { isUndone: true }),
    operation("CreateRetweet", "share"),
    operation("DeleteRetweet", "share", { isUndone: true, field: "source_tweet_id" }),
    {
      // A post that answers none names no item, and is left alone.
      path: /\/graphql\/[^/]+\/CreateTweet$/,
      read({ sent, got }) {
        if (!got("data.create_tweet.tweet_results.result")) return undefined;
        const item = post(sent("variables.reply.in_reply_to_tweet_id"));
        return { did: "comment", item, text: sent("variables.tweet_text") };
      },
    },
    {
      path: /\/1\.1\/friendships\/(create|destroy)\.json$/,
      read({ got, inPath: [verb] }) {
        const creatorId = String(got("screen_name") ?? "");
        return { did: "follow", creatorId, name: got("name"), isUndone: verb === "destroy" };
      },
    },
  ],
};

const saving: Saving = {
  guest: '[data-testid="login"], [data-testid="loginButton"]',
  // A post's own link is the one around its time. Any other may be quoted by a reply.
  partOf: (id) => only(document, `article[data-testid="tweet"]:has(a[href$="/status/${id}"] time)`),
  control(post) {
    const button = only(post, '[data-testid="bookmark"], [data-testid="removeBookmark"]');
    return reading(button, button?.dataset.testid, { saved: /^removeBookmark$/, unsaved: /^bookmark$/ });
  },
};

export default {
  name: "twitter",
  label: { zh: "X", en: "X" },
  matches: ["https://x.com/*"],
  wall(page) {
    if (page.location.pathname.startsWith("/account/access") || isCloudflareChallenge(page)) return "challenge";
    return /^\/(login|i\/flow\/(login|signup))(\/|$)/.test(page.location.pathname) ? "logged_out" : null;
  },
  capture,
  saving,
} satisfies Site;
