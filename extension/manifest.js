// The manifest. It asks for no site: each is requested when the user turns it on.

/** @param {"chromium" | "firefox"} browser @param {string} version @param {string[]} sitePatterns */
export function manifest(browser, version, sitePatterns) {
  const shared = {
    manifest_version: 3,
    name: "OpenBiliClaw",
    version,
    icons: { 32: "icon-32.png", 128: "icon-128.png" },
    incognito: "not_allowed",
    permissions: ["alarms", "scripting", "storage"],
    host_permissions: ["http://127.0.0.1/*", "http://localhost/*"],
    // The last two are for a daemon on another computer, and only its own address is ever requested.
    optional_host_permissions: [...sitePatterns, "http://*/*", "https://*/*"],
    content_security_policy: { extension_pages: "script-src 'self'; object-src 'none'" },
  };
  if (browser === "firefox") {
    const gecko = { id: "extension@openbiliclaw", strict_min_version: "128.0" };
    return { ...shared, background: { scripts: ["worker.js"] }, browser_specific_settings: { gecko } };
  }
  return { ...shared, background: { service_worker: "worker.js" }, minimum_chrome_version: "120" };
}
