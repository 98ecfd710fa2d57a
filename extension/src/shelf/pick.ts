// One pick on the shelf.

import { askWorker, type Pick } from "../letters";
import { el } from "../pages/dom";

export function drawPick(pick: Pick): HTMLElement {
  const cover = el("span", { className: "cover" }, pick.platform_label);
  const link = el("a", { target: "_blank", rel: "noreferrer" }, cover, el("strong", {}, pick.title));
  const reason = el("p", { className: "aside", title: pick.expression }, pick.expression);
  if (/^https?:\/\//.test(pick.content_url)) {
    const opened = () => askWorker("shelf-opened", { id: pick.id });
    link.href = pick.content_url;
    link.addEventListener("click", opened);
    link.addEventListener("auxclick", (event) => event.button === 1 && opened());
  }
  if (pick.cover_url) drawCover(cover, pick.cover_url);
  return el("li", {}, link, reason);
}

async function drawCover(place: HTMLElement, url: string): Promise<void> {
  const src = url.startsWith("data:") ? url : await askWorker("shelf-cover", { url });
  if (!src) return;
  const image = el("img", { src, alt: "", onload: () => place.replaceChildren(image) });
}
