// The backup button. The file is fetched first, so that a failure is a sentence and not a broken download.

import { Refused } from "./api.js";
import { fill, find, part } from "./dom.js";
import { tell, telling } from "./fields.js";

// A browser may ask where to save it before it reads the file.
const OFFERED_FOR_MS = 10 * 60_000;

const box = part("#backup");
const button = find("button", HTMLButtonElement, box);
const verdict = part(".verdict", box);

async function download() {
  const offline = () => Promise.reject(new Refused(document.body.dataset.offline));
  const response = await fetch("/backup", { method: "POST", headers: { "X-OBC-Auth": "1" } }).catch(offline);
  if (!response.ok) throw new Refused((await response.json().catch(offline)).detail);
  const href = URL.createObjectURL(await response.blob().catch(offline));
  const name = response.headers.get("Content-Disposition")?.split('"')[1] ?? "";
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), OFFERED_FOR_MS);
  const count = Number(response.headers.get("X-Left-Out"));
  tell(verdict, count ? "notice" : "done", fill(count ? box.dataset.partly : box.dataset.done, { name, count }));
}

button.addEventListener("click", async () => {
  button.disabled = true;
  tell(verdict, "waiting", box.dataset.working);
  await telling(verdict, download);
  button.disabled = false;
});
