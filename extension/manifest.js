// The manifest. It asks for no site: each is requested when the user turns it on.

/** @param {"chromium" | "firefox"} browser @param {string} version @param {import("./src/site").Site[]} sites */
export function manifest(browser, version, sites) {
  const icons = { 32: "icon-32.png", 128: "icon-128.png" };
  const shared = {
    manifest_version: 3,
    name: "OpenBiliClaw",
    description: "__MSG_description__",
    default_locale: "en",
    version,
    icons,
    incognito: "not_allowed",
    permissions: ["activeTab", "alarms", "scripting", "storage"],
    optional_permissions: ["cookies"],
    host_permissions: ["http://127.0.0.1/*", "http://localhost/*"],
    // The last two are for a daemon on another computer, and only its own address is ever requested.
    optional_host_permissions: [...sites.flatMap((site) => site.matches), "http://*/*", "https://*/*"],
    action: { default_icon: icons },
    options_ui: { page: "options.html", open_in_tab: true },
    content_security_policy: { extension_pages: "script-src 'self'; object-src 'none'" },
  };
  const shelved = sites.filter((site) => site.shelf).flatMap((site) => site.matches);
  const shelf = { resources: ["shelf.html"], matches: shelved };
  if (browser === "firefox") {
    // Mozilla counts whatever leaves the browser, even for the user's own computer.
    const sent = ["browsingActivity", "websiteActivity", "websiteContent", "searchTerms", "authenticationInfo"];
    const gecko = {
      id: "extension@openbiliclaw",
      strict_min_version: "140.0",
      data_collection_permissions: { required: sent },
    };
    return {
      ...shared,
      background: { scripts: ["worker.js"] },
      sidebar_action: { default_panel: "panel.html", default_icon: icons, open_at_install: false },
      web_accessible_resources: [shelf],
      browser_specific_settings: { gecko },
    };
  }
  return {
    ...shared,
    permissions: [...shared.permissions, "sidePanel"],
    background: { service_worker: "worker.js" },
    side_panel: { default_path: "panel.html" },
    web_accessible_resources: [shelf],
    minimum_chrome_version: "120",
  };
}
