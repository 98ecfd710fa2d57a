import type { Site } from "../site";
import { insists } from "../walls";

export default {
  name: "zhihu",
  label: { zh: "知乎", en: "Zhihu" },
  matches: ["https://*.zhihu.com/*"],
  wall(page) {
    const { pathname } = page.location;
    if (pathname.startsWith("/account/unhuman") || /^安全验证( - 知乎)?$/.test(page.title)) return "challenge";
    return /^\/sign(in|up)\b/.test(pathname) || insists(page, ".signFlowModal") ? "logged_out" : null;
  },
} satisfies Site;
