import type { Site } from "../site";
import { says } from "../walls";

export default {
  name: "reddit",
  label: { zh: "Reddit", en: "Reddit" },
  matches: ["https://*.reddit.com/*"],
  wall(page) {
    if (/^\/(account\/)?login\b/.test(page.location.pathname)) return "logged_out";
    // A post may quote these words, so they count only on a page without the site's own frame.
    if (page.querySelector("shreddit-app, #siteTable")) return null;
    return says(page, "body", /whoa there, pardner|blocked by network security|prove your humanity/i)
      ? "challenge"
      : null;
  },
} satisfies Site;
