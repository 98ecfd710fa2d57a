import type { Site } from "../site";

export default {
  name: "reddit",
  label: { zh: "Reddit", en: "Reddit" },
  matches: ["https://*.reddit.com/*"],
} satisfies Site;
