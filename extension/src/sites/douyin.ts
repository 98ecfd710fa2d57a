import type { Site } from "../site";

export default {
  name: "douyin",
  label: { zh: "抖音", en: "Douyin" },
  matches: ["https://*.douyin.com/*"],
} satisfies Site;
