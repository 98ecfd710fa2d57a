import type { Site } from "../site";
import { isCloudflareChallenge } from "../walls";

export default {
  name: "bangumi",
  label: { zh: "Bangumi", en: "Bangumi" },
  matches: ["https://bgm.tv/*", "https://bangumi.tv/*", "https://chii.in/*"],
  wall: (page) => (isCloudflareChallenge(page) ? "challenge" : null),
} satisfies Site;
