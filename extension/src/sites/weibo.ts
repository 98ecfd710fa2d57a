import type { Site } from "../site";

export default {
  name: "weibo",
  label: { zh: "微博", en: "Weibo" },
  matches: ["https://*.weibo.com/*", "https://m.weibo.cn/*"],
} satisfies Site;
