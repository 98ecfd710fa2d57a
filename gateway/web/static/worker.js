// The installed app's service worker. It keeps nothing personal: only the page that says the computer is away.

const KEPT = ["/offline", "/static/style.css", "/static/offline.js", "/static/mark.svg"];

const keep = async () => (await caches.open("offline")).addAll(KEPT);

addEventListener("install", (/** @type {any} */ event) => event.waitUntil(keep()));
addEventListener("fetch", (/** @type {any} */ event) => {
  // A side panel's frame would lose its session by coming this way.
  if (event.request.destination === "iframe") return;
  const kept = event.request.mode === "navigate" ? "/offline" : new URL(event.request.url).pathname;
  if (!KEPT.includes(kept)) return;
  const fromCache = async () => (await caches.match(kept, { ignoreVary: true })) ?? Response.error();
  event.respondWith(fetch(event.request).catch(fromCache));
});
