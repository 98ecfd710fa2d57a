import type { Site } from "../site";
import { insists, says } from "../walls";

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
} satisfies Site;
