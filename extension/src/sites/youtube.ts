import type { Site } from "../site";
import { says } from "../walls";

export default {
  name: "youtube",
  label: { zh: "YouTube", en: "YouTube" },
  matches: ["https://www.youtube.com/*"],
  wall(page) {
    if (page.location.pathname.startsWith("/sorry/")) return "challenge";
    return says(page, "yt-playability-error-supported-renderers", /not a bot|不是.{0,4}机器人/) ? "challenge" : null;
  },
  shelf: { isHome: (url) => url.pathname === "/", anchor: 'ytd-browse[page-subtype="home"] ytd-rich-grid-renderer' },
} satisfies Site;
