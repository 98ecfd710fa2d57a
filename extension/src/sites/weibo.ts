import type { Site } from "../site";

export default {
  name: "weibo",
  label: { zh: "微博", en: "Weibo" },
  matches: ["https://*.weibo.com/*", "https://m.weibo.cn/*"],
  wall({ location }) {
    if (/^\/(captcha|api\/geetest)\b/.test(location.pathname)) return "challenge";
    // A guest passes through `/visitor` for a cookie, and is then let in.
    const isPassport = location.hostname.startsWith("passport.") && !location.pathname.startsWith("/visitor");
    return isPassport || /^\/(newlogin|login)\b/.test(location.pathname) ? "logged_out" : null;
  },
} satisfies Site;
