import { type Capture, type Exchange, toggled } from "../capture/adapter";
import type { Site } from "../site";
import { shown } from "../walls";

const DIGITS = "FcwAPNKTMug3GV5Lj7EJnHpWsx4tb8haYeviqBz6rkCy12mUSDQX9RdoZf";
// The power of 58 that each character after "BV1" stands for.
const PLACES = [2n, 4n, 6n, 5n, 7n, 3n, 8n, 1n, 0n];
const AID_LIMIT = 2n ** 51n;
// Given for "not this uploader", which says nothing about the video.
const UPLOADER_REASON = "4";

/** From either of a video's ids. Requests mostly use the older one, and addresses the newer. */
function bvid(id: string): string | undefined {
  if (/^bv1[0-9a-z]{9}$/i.test(id)) return `BV${id.slice(2)}`;
  const aid = BigInt(/^av(\d{1,16})$/i.exec(id)?.[1] ?? 0);
  if (!aid || aid >= AID_LIMIT) return undefined;
  const number = (aid | AID_LIMIT) ^ 23442827791579n;
  return `BV1${PLACES.map((place) => DIGITS[Number((number / 58n ** place) % 58n)]).join("")}`;
}

const video = ({ sent }: Pick<Exchange, "sent">) => bvid(sent("bvid")) ?? bvid(`av${sent("aid")}`);

const capture: Capture = {
  privatePages: /^(?!(www|m|search|space|t)\.)|^[^/]+\/(account|v\/pay|york|\d+\/settings?)\b/,
  itemAt({ pathname, searchParams }) {
    const inPath = /^\/(?:(?:s\/)?video\/|medialist\/play\/\w+\/)?((?:bv|av)\w+)(?:\.html|\/.*)?$/i.exec(pathname)?.[1];
    if (inPath) return bvid(inPath);
    const isPlayer = /^\/(list|festival|blackboard)\//.test(pathname);
    return isPlayer ? video({ sent: (name) => searchParams.get(name) ?? "" }) : undefined;
  },
  queryAt: (url) => (url.host === "search.bilibili.com" ? url.searchParams.get("keyword") : null),
  about: { heading: "h1.video-title", pageTitle: /^(.+)_哔哩哔哩_?bilibili/, author: "a.up-name" },
  cards: {
    within: ".bili-video-card, .video-page-card-small",
    title: ".bili-video-card__info--tit, .bili-video-card__title, .title",
    controls: '[class*="watch-later"], [class*="no-interest"]',
  },
  player: { frame: "#bilibili-player", seekBar: ".bpx-player-progress-area" },
  creators: { links: "a.up-name, a.staff-name", heading: ".upinfo .nickname, #h-name" },
  succeeded: ({ got }) => got("code") === 0,
  writes: [
    {
      path: /^\/x\/web-interface\/archive\/like$/,
      read: (write) => toggled({ did: "like", item: video(write) }, write.sent("like"), "1", "2"),
    },
    {
      path: /^\/x\/web-interface\/archive\/like\/triple$/,
      read: (write) =>
        (["like", "coin", "favorite"] as const)
          .filter((did) => write.got(`data.${did === "favorite" ? "fav" : did}`) === true)
          .map((did) => ({ did, item: video(write) })),
    },
    {
      path: /^\/x\/web-interface\/coin\/add$/,
      read(write) {
        const item = video(write);
        return write.got("data.like") === true
          ? [
              { did: "coin", item },
              { did: "like", item },
            ]
          : { did: "coin", item };
      },
    },
    {
      path: /^\/x\/v3\/fav\/resource\/deal$/,
      read({ sent }) {
        const isUndone = sent("del_media_ids") !== "";
        // Both at once is a move between folders.
        if (sent("type") !== "2" || isUndone === (sent("add_media_ids") !== "")) return undefined;
        return { did: "favorite", item: bvid(`av${sent("rid")}`), isUndone };
      },
    },
    { path: /^\/x\/v2\/history\/toview\/add$/, read: (write) => ({ did: "watch_later", item: video(write) }) },
    { path: /^\/x\/web-interface\/share\/add$/, read: (write) => ({ did: "share", item: video(write) }) },
    {
      path: /^\/x\/web-interface\/feedback\/dislike(\/cancel)?$/,
      read: ({ sent, inPath: [cancel] }) =>
        sent("goto") === "av" && sent("reason_id") !== UPLOADER_REASON
          ? { did: "dislike", item: bvid(`av${sent("id")}`), isUndone: !!cancel }
          : undefined,
    },
    {
      path: /^\/x\/relation\/modify$/,
      read: ({ sent }) => toggled({ did: "follow", creatorId: sent("fid") }, sent("act"), "1", "2"),
    },
    {
      path: /^\/x\/v2\/reply\/add$/,
      read: ({ sent }) =>
        sent("type") === "1" ? { did: "comment", item: bvid(`av${sent("oid")}`), text: sent("message") } : undefined,
    },
    {
      // Its `oid` is the id of a part, and of no video.
      path: /^\/x\/v2\/dm\/post$/,
      read: (write) => ({ did: "danmaku", item: video(write) ?? write.openItem, text: write.sent("msg") }),
    },
  ],
};

export default {
  name: "bilibili",
  label: { zh: "哔哩哔哩", en: "Bilibili" },
  matches: ["https://*.bilibili.com/*"],
  wall(page) {
    if (page.title.startsWith("验证码_") || shown(page, ".geetest_panel_box, .geetest_box").length) return "challenge";
    return page.location.hostname === "passport.bilibili.com" ? "logged_out" : null;
  },
  handOver: {
    url: "https://www.bilibili.com/",
    cookies: ["SESSDATA", "bili_jct", "DedeUserID", "DedeUserID__ckMd5", "buvid3"],
  },
  shelf: {
    isHome: (url) => url.hostname === "www.bilibili.com" && ["/", "/index.html"].includes(url.pathname),
    anchor: ".feed2, .recommended-container_floor-aside",
  },
  capture,
} satisfies Site;
