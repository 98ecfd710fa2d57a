// What tracked creators have published lately.

import { call, sentence } from "./api.js";
import { send } from "./barrier.js";
import { day } from "./dates.js";
import { find, fromTemplate, part } from "./dom.js";
import { onPress } from "./shell.js";

const FIRST_ROWS = 6;
let mostRows = FIRST_ROWS;

/** @param {import("./shapes.js").Upload} upload */
function drawUpload({ title, content_url, up_name, platform_label, published_at, is_read }) {
  const row = fromTemplate("upload");
  const [link, mark] = [find("a", HTMLAnchorElement, row), part(".explores", row)];
  link.textContent = title;
  mark.hidden = is_read;
  const facts = [up_name, platform_label, published_at && day(published_at)];
  part("small", row).textContent = facts.filter(Boolean).join(" · ");
  if (!/^https?:\/\//.test(content_url)) return row;
  link.href = content_url;
  const opened = () => {
    mark.hidden = true;
    send({ path: "/recommendation-click", body: { content_url, title, up_name }, tell() {} });
  };
  link.addEventListener("click", opened);
  link.addEventListener("auxclick", (event) => event.button === 1 && opened());
  return row;
}

/** @param {{unread: number, items: import("./shapes.js").Upload[]}} uploads */
function draw({ unread, items }) {
  part("#uploads ul").replaceChildren(...items.slice(0, mostRows).map(drawUpload));
  part("#uploads").hidden = !items.length;
  part("#mark-read").hidden = !unread;
  part("#more-uploads").hidden = items.length <= mostRows;
}

export const loadUploads = () => call("/discovery/uploads").then(draw, sentence);

onPress(part("#mark-read"), async () => draw(await call("/discovery/uploads/read", {})));
onPress(part("#more-uploads"), async () => {
  mostRows = Infinity;
  draw(await call("/discovery/uploads"));
});
