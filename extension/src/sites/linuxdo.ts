import type { Site } from "../site";
import { isCloudflareChallenge } from "../walls";

export default {
  name: "linuxdo",
  label: { zh: "Linux.do", en: "Linux.do" },
  matches: ["https://linux.do/*"],
  itemPaths: /^\/t\//,
  wall(page) {
    if (isCloudflareChallenge(page)) return "challenge";
    return page.location.pathname === "/login" ? "logged_out" : null;
  },
} satisfies Site;
