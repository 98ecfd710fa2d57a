import type { Site } from "../site";
import { isCloudflareChallenge } from "../walls";

export default {
  name: "bangumi",
  label: { zh: "Bangumi", en: "Bangumi" },
  matches: ["https://bgm.tv/*", "https://bangumi.tv/*", "https://chii.in/*"],
  itemPaths: /^\/(subject|blog|group\/topic)\/\d/,
  wall: (page) => (isCloudflareChallenge(page) ? "challenge" : null),
  userName(page) {
    // Any other link to a user may be a stranger's.
    const own = page.querySelector<HTMLAnchorElement>(':is(.idBadgerNeue, #dock) a[href*="/user/"]');
    return /^\/user\/(\w{1,32})$/.exec(own?.pathname ?? "")?.[1];
  },
} satisfies Site;
