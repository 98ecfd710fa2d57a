import type { Site } from "../site";
import { isCloudflareChallenge } from "../walls";

export default {
  name: "twitter",
  label: { zh: "X", en: "X" },
  matches: ["https://x.com/*"],
  wall(page) {
    if (page.location.pathname.startsWith("/account/access") || isCloudflareChallenge(page)) return "challenge";
    return /^\/(login|i\/flow\/(login|signup))(\/|$)/.test(page.location.pathname) ? "logged_out" : null;
  },
} satisfies Site;
