import type { Site } from "../site";

export default {
  name: "bangumi",
  label: { zh: "Bangumi", en: "Bangumi" },
  matches: ["https://bgm.tv/*", "https://bangumi.tv/*", "https://chii.in/*"],
} satisfies Site;
