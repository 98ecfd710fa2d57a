import type { Site } from "../site";
import { shown } from "../walls";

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
} satisfies Site;
