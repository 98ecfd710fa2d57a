import type { Site } from "../site";

export default {
  name: "zhihu",
  label: { zh: "知乎", en: "Zhihu" },
  matches: ["https://*.zhihu.com/*"],
} satisfies Site;
