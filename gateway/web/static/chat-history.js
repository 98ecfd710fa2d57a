// The turns that the page holds. They come by several routes, in any order, and the newest version of each wins.

import { call, pause, sentence } from "./api.js";
import { redraw } from "./in-step.js";

/** @typedef {import("./shapes.js").Turn} Turn */
/** @typedef {import("./shapes.js").Turns} Turns */

const PAGE = 30;
const FOLLOW_AGAIN_S = 2;

/** @type {Map<string, Turn>} */
const held = new Map();
// Those that came while the history was being read, which may be too new for it.
/** @type {Set<string>} */
const cameMeanwhile = new Set();
/** @type {Omit<Turns, "items">} */
let standing = { has_more: false, has_model: true, anchor_turn_id: "" };
// The number of the earliest turn that was asked for.
let reach = Number.MAX_SAFE_INTEGER;
let isFollowing = false;
/** @type {(history: Turns) => void} */
let tell = () => {};

const inOrder = () => [...held.values()].sort((one, other) => one.number - other.number);

/** @param {string} id */
export const turnPath = (id) => `/chat/turns/${encodeURIComponent(id)}`;

/** @param {typeof tell} listener */
export function onChange(listener) {
  tell = listener;
}

/** A daemon that has started again counts them from the beginning. */
export function forgetVersions() {
  for (const turn of held.values()) turn.version = 0;
}

/** @param {...Turn} turns */
export function take(...turns) {
  for (const turn of turns) {
    cameMeanwhile.add(turn.turn_id);
    if (turn.version >= (held.get(turn.turn_id)?.version ?? 0)) held.set(turn.turn_id, turn);
  }
  tell({ ...standing, items: inOrder() });
  if (!isFollowing) follow();
}

/** All that is shown is read again, since any turn may have changed or been forgotten. */
export async function readHistory() {
  cameMeanwhile.clear();
  /** @type {Turns} */
  let page = await call(`/chat/turns?limit=${PAGE}`);
  const { items, has_model, anchor_turn_id } = page;
  const lacksAnchor = () => anchor_turn_id && !items.some((turn) => turn.turn_id === anchor_turn_id);
  reach = Math.min(reach, items[0]?.number ?? reach);
  while (page.has_more && (items[0].number > reach || lacksAnchor())) {
    page = await call(`/chat/turns?limit=${PAGE}&before=${items[0].number}`);
    items.unshift(...page.items);
  }
  reach = Math.min(reach, items.find((turn) => turn.turn_id === anchor_turn_id)?.number ?? reach);
  const wanted = items.filter((turn) => turn.number >= reach);
  const staying = new Set([...cameMeanwhile, ...wanted.map((turn) => turn.turn_id)]);
  for (const id of held.keys()) if (!staying.has(id)) held.delete(id);
  standing = { has_more: page.has_more || wanted.length < items.length, has_model, anchor_turn_id };
  take(...wanted);
}

export async function readEarlier() {
  /** @type {Turns} */
  const { items, has_more } = await call(`/chat/turns?limit=${PAGE}&before=${reach}`);
  reach = Math.min(reach, items[0]?.number ?? reach);
  standing = { ...standing, has_more };
  take(...items);
}

/** Turns are answered in order, so one request at a time sees every reply grow. */
async function follow() {
  const next = () => inOrder().find((turn) => turn.status === "pending");
  isFollowing = true;
  let version = 0;
  for (let turn = next(); turn; turn = next()) {
    try {
      /** @type {Turn} */
      const now = await call(`${turnPath(turn.turn_id)}/follow?version=${version}`);
      version = now.status === "pending" ? now.version : 0;
      // Only a restart makes the answer older than what was held when it was asked for.
      if (now.version < turn.version) forgetVersions();
      take(now);
    } catch (error) {
      // The daemon is away, or the turn was forgotten.
      sentence(error);
      await pause(FOLLOW_AGAIN_S);
      await redraw();
    }
  }
  isFollowing = false;
}
