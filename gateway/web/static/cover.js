// A cover, fetched through the daemon so that its host learns nothing of the user.

/** @param {HTMLImageElement} image @param {string} url @param {() => void} withoutCover */
export function drawCover(image, url, withoutCover) {
  if (!url) return withoutCover();
  image.addEventListener("error", withoutCover);
  image.src = url.startsWith("data:") ? url : `/api/image-proxy?url=${encodeURIComponent(url)}`;
}
