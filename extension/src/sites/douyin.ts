import { type Capture, type Exchange, fitting, toggled } from "../capture/adapter";
import type { Site } from "../site";
import { only, reading, type Saving } from "../tasks/saving";
import { insists, shown } from "../walls";

const ID = /^\d{1,25}$/;
const CURRENT = '[data-e2e="feed-active-video"]';

const video = ({ sent }: Exchange) => fitting(ID, sent("aweme_id"));

function unescaped(text: string): string | null {
  return new URLSearchParams(`text=${text.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("text");
}

const capture: Capture = {
  privatePages: /^(?!www\.)|^[^/]+\/(chat|im|messages?|login|passport|settings?|creator[\w-]*)(\/|$)/,
  privateParts: '[data-e2e^="im-"], [data-e2e="login-modal"], #login-panel-new',
  itemAt: (url) =>
    fitting(ID, url.searchParams.get("modal_id") || /\/(?:video|note|slides)\/(\d+)/.exec(url.pathname)?.[1]),
  itemShown: (page) => fitting(ID, page.querySelector(CURRENT)?.getAttribute("data-e2e-vid")),
  queryAt: (url) => unescaped(/^(?:\/\w+)?\/search\/([^/]+)/.exec(url.pathname)?.[1] ?? ""),
  about: {
    heading: `${CURRENT} [data-e2e="video-desc"], [data-e2e="detail-video-info"] h1`,
    author: `${CURRENT} [data-e2e="feed-video-nickname"]`,
  },
  cards: { within: '[data-aweme-id], [data-e2e="scroll-list"] li', title: '[data-e2e="video-desc"]' },
  player: { frame: `${CURRENT}, [data-e2e="player-container"]`, seekBar: ".xgplayer-progress" },
  creators: { near: { within: `${CURRENT}, [data-e2e="user-detail"]`, name: '[data-e2e="feed-video-nickname"], h1' } },
  succeeded: ({ got }) => got("status_code") === 0,
  writes: [
    {
      path: /^\/aweme\/v\d\/web\/commit\/item\/digg\/?$/,
      read: (write) => toggled({ did: "like", item: video(write) }, write.sent("type"), "1", "0"),
    },
    {
      path: /^\/aweme\/v\d\/web\/aweme\/collect\/?$/,
      read: (write) => toggled({ did: "favorite", item: video(write) }, write.sent("action"), "1", "0"),
    },
    {
      path: /^\/aweme\/v\d\/web\/commit\/dislike\/item\/?$/,
      read: (write) => ({ did: "dislike", item: video(write) }),
    },
    {
      path: /^\/aweme\/v\d\/web\/commit\/follow\/user\/?$/,
      read: ({ sent }) => toggled({ did: "follow", creatorId: sent("sec_user_id") }, sent("type"), "1", "0"),
    },
    {
      path: /^\/aweme\/v\d\/web\/comment\/publish\/?$/,
      read: (write) => ({ did: "comment", item: video(write), text: write.sent("text") }),
    },
  ],
};

const saving: Saving = {
  guest: '[data-e2e="login-modal"], #login-panel-new',
  partOf: (id) => only(document, `${CURRENT}[data-e2e-vid="${id}"]`),
  control(video) {
    const button = only(video, '[data-e2e="video-player-collect"]');
    return reading(button, button?.dataset.e2eState, { saved: /-is-collected$/, unsaved: /-no-collect(ed)?$/ });
  },
};

export default {
  name: "douyin",
  label: { zh: "抖音", en: "Douyin" },
  matches: ["https://*.douyin.com/*"],
  wall(page) {
    const puzzle = '#captcha_container, iframe[src*="/verifycenter/captcha"]';
    if (page.title === "验证码中间页" || shown(page, puzzle).length) return "challenge";
    return insists(page, '[data-e2e="login-modal"]') ? "logged_out" : null;
  },
  capture,
  saving,
} satisfies Site;
