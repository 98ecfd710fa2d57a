import { type Capture, fitting, voted } from "../capture/adapter";
import type { Site } from "../site";
import { OUR_FOLDER, only, reading, rowNamed, type Saving } from "../tasks/saving";
import { says } from "../walls";

const video = (id: string | null | undefined) => fitting(/^[\w-]{11}$/, id);

const capture: Capture = {
  privatePages: /^[^/]+\/(account\w*|signin\w*|upload|live_chat\w*|paid_memberships|verify\w*)(\/|$)/,
  itemAt: (url) => video(/^\/(?:shorts|live|embed|v)\/([^/]+)/.exec(url.pathname)?.[1] ?? url.searchParams.get("v")),
  queryAt: (url) => (url.pathname === "/results" ? url.searchParams.get("search_query") : null),
  about: { pageTitle: /^(.+) - YouTube$/, author: "#owner ytd-channel-name a" },
  cards: {
    within: "ytd-rich-item-renderer, ytd-video-renderer, ytd-compact-video-renderer, yt-lockup-view-model",
    title: "#video-title, h3",
  },
  player: {
    frame: "#movie_player, #shorts-player",
    seekBar: ".ytp-progress-bar-container",
    advert: ":is(#movie_player, #shorts-player).ad-showing",
  },
  creators: {
    near: {
      within: "#owner, ytd-channel-renderer, yt-page-header-renderer",
      name: "ytd-channel-name #text, ytd-channel-name a, h1",
    },
  },
  succeeded: ({ got }) => got("responseContext") !== undefined && got("error") === undefined,
  writes: [
    {
      path: /^\/youtubei\/v1\/like\/(\w+)$/,
      read: ({ sent, inPath: [vote = ""] }) =>
        voted(video(sent("target.videoId")), vote, ["like", "dislike", "removelike"]),
    },
    {
      path: /^\/youtubei\/v1\/subscription\/(un)?subscribe$/,
      read: ({ sent, inPath: [un] }) => ({ did: "follow", creatorId: sent("channelIds.0"), isUndone: !!un }),
    },
    {
      path: /^\/youtubei\/v1\/browse\/edit_playlist$/,
      read({ sent, got }) {
        // The queue is a temporary playlist.
        if (got("status") !== "STATUS_SUCCEEDED" || sent("playlistId").startsWith("TL")) return undefined;
        const added = video(sent("actions.0.addedVideoId"));
        // Taking a video off Watch later only says that it has been watched.
        if (sent("playlistId") === "WL") return { did: "watch_later", item: added };
        return { did: "favorite", item: added ?? video(sent("actions.0.removedVideoId")), isUndone: !added };
      },
    },
    {
      // The request names its video only in a form that is not public.
      path: /^\/youtubei\/v1\/comment\/create_comment(?:_reply)?$/,
      read: ({ sent, got, openItem }) =>
        got("actionResult.status") === "STATUS_FAILED"
          ? undefined
          : { did: "comment", item: openItem, text: sent("commentText") },
    },
  ],
};

const saving: Saving = {
  guest: 'ytd-masthead a[href*="/ServiceLogin"]',
  hasWatchLater: true,
  partOf: (id) => only(document, `ytd-watch-flexy[video-id="${id}"]`),
  opener: (watching) =>
    [...watching.querySelectorAll<HTMLElement>("ytd-watch-metadata button")].find((button) =>
      /^(Save to playlist|保存到播放列表)$/.test(button.ariaLabel ?? ""),
    ),
  control(_, to) {
    const row = rowNamed(
      "ytd-playlist-add-to-option-renderer, toggleable-list-item-view-model",
      "#label, .yt-list-item-view-model__title, .ytListItemViewModelTitle",
      to === "watch_later" ? ["Watch later", "稍后观看"] : [OUR_FOLDER],
    );
    if (!(row instanceof Element)) return row;
    const box = only(row, "[aria-checked], [aria-pressed]");
    return reading(box, box?.ariaChecked ?? box?.ariaPressed, { saved: /^true$/, unsaved: /^false$/ });
  },
};

export default {
  name: "youtube",
  label: { zh: "YouTube", en: "YouTube" },
  matches: ["https://www.youtube.com/*"],
  wall(page) {
    if (page.location.pathname.startsWith("/sorry/")) return "challenge";
    return says(page, "yt-playability-error-supported-renderers", /not a bot|不是.{0,4}机器人/) ? "challenge" : null;
  },
  shelf: { isHome: (url) => url.pathname === "/", anchor: 'ytd-browse[page-subtype="home"] ytd-rich-grid-renderer' },
  capture,
  saving,
} satisfies Site;
