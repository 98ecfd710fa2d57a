import type { Site } from "../site";

export default {
  name: "youtube",
  label: { zh: "YouTube", en: "YouTube" },
  matches: ["https://www.youtube.com/*"],
} satisfies Site;
