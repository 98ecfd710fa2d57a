// Keeps a page in step with the daemon: one drawing at a time, and at most one more waiting.

import { call } from "./api.js";

let draw = () => Promise.resolve();
let latest = Promise.resolve();
let isWaiting = false;

/** @param {() => Promise<void>} drawing */
export function drawWith(drawing) {
  draw = drawing;
}

export function redraw() {
  if (isWaiting) return latest;
  isWaiting = true;
  const begin = () => {
    isWaiting = false;
    return draw();
  };
  latest = latest.then(begin, begin);
  return latest;
}

/** @param {string} path @param {object} body */
export async function change(path, body) {
  await call(path, body);
  await redraw();
}
