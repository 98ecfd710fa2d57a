import type { Site } from "../site";

export default {
  name: "xiaohongshu",
  label: { zh: "小红书", en: "Xiaohongshu" },
  matches: ["https://*.xiaohongshu.com/*"],
} satisfies Site;
