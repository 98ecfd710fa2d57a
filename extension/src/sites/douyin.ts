import type { Site } from "../site";
import { insists, shown } from "../walls";

export default {
  name: "douyin",
  label: { zh: "抖音", en: "Douyin" },
  matches: ["https://*.douyin.com/*"],
  wall(page) {
    const puzzle = '#captcha_container, iframe[src*="/verifycenter/captcha"]';
    if (page.title === "验证码中间页" || shown(page, puzzle).length) return "challenge";
    return insists(page, '[data-e2e="login-modal"]') ? "logged_out" : null;
  },
} satisfies Site;
