// Save and More like this, for the page beside the panel. Nothing about it is sent until one is pressed.

import sites from "all-sites";
import { call, pairing, Refused } from "../daemon";
import { askWorker } from "../letters";
import { act, button, el, showText } from "../pages/dom";
import { covers } from "../site";
import { t } from "../wording";

// The daemon's limit on an address or a title.
const LONGEST = 2048;

interface Page {
  url: string;
  title: string;
}

export function drawCurrentPage(showFeed: () => Promise<void>): HTMLElement {
  const [name, told] = [el("p", { className: "name" }), el("p", { className: "aside", role: "status", hidden: true })];
  const save = button("", () => press(save, toggleSaved));
  const more = button(t("多来点这样的", "More like this"), () => press(more, askForMore));
  // By address, the keys of what was saved from here.
  const saved = new Map<string, string>();
  let page: Page | undefined;

  const press = (control: HTMLElement, action: (about: Page) => Promise<string>) =>
    act(control, told, async () => (page ? action(page) : ""));

  async function toggleSaved({ url, title }: Page): Promise<string> {
    const item_key = saved.get(url);
    if (item_key) {
      await call("/saved/favorite/remove", { item_key });
      saved.delete(url);
    } else {
      saved.set(url, (await call<{ item_key: string }>("/saved/favorite", { content_url: url, title })).item_key);
    }
    await look();
    return item_key ? t("已从收藏里移除。", "Taken out of Saved.") : t("已放进“收藏”。", "It is in Saved.");
  }

  async function askForMore(about: Page): Promise<string> {
    showText(told, t("正在找…", "Looking…"));
    const alike = await askWorker("more-like-this", about);
    if (!alike) throw new Refused("offline");
    if (alike.count) await showFeed();
    return alike.detail;
  }

  async function look(): Promise<void> {
    const [[tab], { address }] = await Promise.all([
      chrome.tabs.query({ active: true, currentWindow: true }),
      pairing(),
    ]);
    const { url = "", title = "" } = tab ?? {};
    if (url !== page?.url) showText(told, "");
    page = canBeSaved(url, address) ? { url, title: title.slice(0, LONGEST) } : undefined;
    // The browser names only pages of sites that are on, and the one on which our button was pressed.
    const whyNot = url
      ? t("这个页面不能收藏。", "This page cannot be saved.")
      : t("要收藏一个网页，先在那里点工具栏里的 OpenBiliClaw。", "To save a web page, press our toolbar button on it.");
    name.textContent = name.title = page ? title || url : whyNot;
    name.classList.toggle("aside", !page);
    save.textContent = saved.has(url) ? t("取消收藏", "Unsave") : t("收藏", "Save");
    save.disabled = more.disabled = !page;
  }

  chrome.tabs.onActivated.addListener(look);
  chrome.tabs.onUpdated.addListener(look);
  chrome.permissions.onAdded.addListener(look);
  chrome.storage.session.onChanged.addListener(({ toolbarPressedAt }) => toolbarPressedAt && look());
  look();
  const controls = el("div", { className: "buttons" }, save, more);
  return el("section", { className: "current", ariaLabel: t("当前页面", "This page") }, name, controls, told);
}

function canBeSaved(url: string, daemon: string): boolean {
  if (!/^https?:\/\//.test(url) || url.length > LONGEST) return false;
  const [at, site] = [new URL(url), sites.find((one) => covers(one, url))];
  if (!site) return at.origin !== daemon;
  // A platform's messages, home and search results are not things to keep.
  if (site.capture?.privatePages.test(at.hostname + at.pathname)) return false;
  return Boolean(site.capture?.itemAt(at) ?? site.itemPaths?.test(at.pathname));
}
