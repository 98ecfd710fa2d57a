import { type Capture, fitting, toggled, voted } from "../capture/adapter";
import type { Site } from "../site";
import { OUR_FOLDER, only, reading, rowNamed, type Saving } from "../tasks/saving";
import { insists } from "../walls";

const item = (kind = "", number = "") =>
  fitting(/^(answer|article|question|pin|zvideo):\d{1,25}$/, `${kind === "p" ? "article" : kind}:${number}`);

const capture: Capture = {
  privatePages:
    /^(?!(www|zhuanlan)\.)|^[^/]+\/(messages|inbox|notifications|settings|account|sign(in|up)|creator|drafts?)(\/|$)|\/(write|edit)\/?$/,
  privateParts: '.ChatBoxModal, .Chat, [class^="Messages-"], .signFlowModal, .AnswerForm',
  itemAt(url) {
    const last = [...url.pathname.matchAll(/\/(answer|article|question|pin|zvideo|p)s?\/(\d+)/g)].at(-1);
    return item(last?.[1], last?.[2]);
  },
  queryAt: (url) => (url.pathname === "/search" ? url.searchParams.get("q") : null),
  about: { heading: "h1.QuestionHeader-title, h1.Post-Title, h1.ZVideo-title", pageTitle: /^(.+) - 知乎$/ },
  cards: { within: ".ContentItem, .HotItem", title: ".ContentItem-title, .HotItem-title" },
  creators: { links: "a.UserLink-link", heading: ".ProfileHeader-name" },
  // Some writes answer with no body, but none with a page.
  succeeded: ({ got, reply }) => got("error") === undefined && got("success") !== false && !/^\s*</.test(reply),
  writes: [
    {
      path: /^\/api\/v4\/(answer|article)s\/(\d+)\/voters$/,
      read: ({ sent, inPath }) =>
        voted(item(...inPath), sent("type"), ["up", "down", "neutral"]) ??
        voted(item(...inPath), sent("voting"), ["1", "-1", "0"]),
    },
    {
      path: /\/collections\/contents\/(\w+)\/(\d+)$/,
      read({ sent, inPath }) {
        const isUndone = sent("remove_collections") !== "";
        const isMove = isUndone === (sent("add_collections") !== "");
        return isMove ? undefined : { did: "favorite", item: item(...inPath), isUndone };
      },
    },
    {
      path: /^\/api\/v4\/favlists\/\d+\/items$/,
      read: ({ sent, method }) =>
        toggled({ did: "favorite", item: item(sent("item_type"), sent("item_id")) }, method, "POST", "DELETE"),
    },
    {
      path: /^\/api\/v4\/collections\/\d+\/contents(?:\/(\d+))?$/,
      read: ({ sent, method, inPath: [id = sent("content_id")] }) =>
        toggled({ did: "favorite", item: item(sent("content_type"), id) }, method, "POST", "DELETE"),
    },
    {
      path: /^\/api\/v4\/members\/([\w.-]+)\/followers$/,
      read: ({ method, inPath: [creatorId] }) => toggled({ did: "follow", creatorId }, method, "POST", "DELETE"),
    },
    {
      path: /^\/api\/v4\/(?:comment_v5\/)?(answer|article)s\/(\d+)\/comments?$/,
      read({ sent, inPath, method }) {
        const { body } = new DOMParser().parseFromString(sent("content").replaceAll("</p>", " </p>"), "text/html");
        return method === "POST" ? { did: "comment", item: item(...inPath), text: body.textContent } : undefined;
      },
    },
  ],
};

const saving: Saving = {
  guest: ".signFlowModal",
  partOf: (id) => only(document, id.startsWith("answer:") ? `.AnswerItem[name="${id.split(":")[1]}"]` : ".Post-Main"),
  opener: (content) => content.querySelector<HTMLElement>('button[aria-label="收藏"]') ?? undefined,
  control() {
    const row = rowNamed(".Favlists-item", ".Favlists-itemNameText", [OUR_FOLDER]);
    if (!(row instanceof Element)) return row;
    const button = only(row, ".Favlists-updateButton");
    return reading(button, button?.textContent, { saved: /^已收藏$/, unsaved: /^收藏$/ });
  },
};

export default {
  name: "zhihu",
  label: { zh: "知乎", en: "Zhihu" },
  matches: ["https://*.zhihu.com/*"],
  wall(page) {
    const { pathname } = page.location;
    if (pathname.startsWith("/account/unhuman") || /^安全验证( - 知乎)?$/.test(page.title)) return "challenge";
    return /^\/sign(in|up)\b/.test(pathname) || insists(page, ".signFlowModal") ? "logged_out" : null;
  },
  capture,
  saving,
} satisfies Site;
