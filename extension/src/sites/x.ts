import type { Site } from "../site";

export default {
  name: "twitter",
  label: { zh: "X", en: "X" },
  matches: ["https://x.com/*"],
} satisfies Site;
