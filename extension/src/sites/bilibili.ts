import type { Site } from "../site";

export default {
  name: "bilibili",
  label: { zh: "哔哩哔哩", en: "Bilibili" },
  matches: ["https://*.bilibili.com/*"],
} satisfies Site;
