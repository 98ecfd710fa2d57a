// The private feed of picks: its switch and its address.

import { call, sentence } from "./api.js";
import { find, part } from "./dom.js";
import { onPress, toast } from "./shell.js";

const address = find("#feed-address input", HTMLInputElement);

/** @param {{path: string}} feed */
function draw({ path }) {
  address.value = path && location.origin + path;
  part("#feed-address").hidden = !path;
  part("#feed-off").hidden = Boolean(path);
  part("#feed-local").hidden = !/^(localhost|127\..*|\[::1\])$/.test(location.hostname);
}

export const loadFeedAddress = () => call("/picks/feed").then(draw, sentence);

/** @param {string} id @param {boolean} enabled @param {string} thenFocus */
function offerSwitch(id, enabled, thenFocus) {
  onPress(part(id), async () => {
    draw(await call("/picks/feed", { enabled }));
    part(thenFocus).focus();
    toast(part(id).dataset.done);
  });
}

offerSwitch("#feed-on", true, "#feed-copy");
offerSwitch("#feed-renew", true, "#feed-copy");
offerSwitch("#feed-stop", false, "#feed-on");
onPress(part("#feed-copy"), async () => {
  const { done, byHand } = part("#feed-copy").dataset;
  address.select();
  // A page that a phone opens over plain HTTP has no clipboard.
  const copying = navigator.clipboard?.writeText(address.value).then(
    () => done,
    () => byHand,
  );
  toast((await copying) ?? byHand);
});
