// The daemon's routes and its stream.

const LOGGED_OUT = 4401;

/** A failure with a sentence that can be shown as it is. */
export class Refused extends Error {
  // For the few refusals that a page tells apart, or tries again after.
  code = "";
  retryAfterS = 0;
}

/** For requests that may be sent twice. A page that a phone opens over plain HTTP has no `randomUUID`. */
export const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("-");

/** @param {number} seconds */
export const pause = (seconds) => new Promise((resume) => setTimeout(resume, seconds * 1000));

/**
 * @param {string} path
 * @param {object | File} [body] With none, this is a GET.
 * @param {RequestInit} [options] Such as another `method`, or `keepalive` while the page is being left.
 * @returns {Promise<any>}
 */
export async function call(path, body, options = {}) {
  const sent = body instanceof File ? body : JSON.stringify(body);
  const offline = () => Promise.reject(new Refused(document.body.dataset.offline));
  const request = { headers: { "X-OBC-Auth": "1" }, ...(body && { method: "POST", body: sent }), ...options };
  const response = await fetch(`/api${path}`, request).catch(offline);
  const answer = await response.json().catch(offline);
  if (response.ok) return answer;
  // The page's own route leads to the login page, and back.
  if (answer.error === "auth_required") location.reload();
  const detail = answer.detail ?? answer.error;
  const words = Array.isArray(detail) ? detail.map((fault) => fault.msg).join("; ") : (detail.message ?? detail);
  const retryAfterS = Number(response.headers.get("Retry-After"));
  throw Object.assign(new Refused(words), { code: answer.error ?? "", retryAfterS });
}

/** The sentence of a refusal. Anything else is a bug, and is thrown on. @param {unknown} error */
export function sentence(error) {
  if (error instanceof Refused) return error.message;
  throw error;
}

/** Each frame that the page hears is also an event here, by its type, for what has no stream of its own. */
export const overheard = new EventTarget();

/**
 * Hear the stream's frames. "connected" also comes after a reconnection, when anything may have changed.
 * @param {(frame: import("./shapes.js").Frame) => void} hear
 */
export function listen(hear) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/runtime-stream`);
  /** @type {typeof hear} */
  const pass = (frame) => {
    overheard.dispatchEvent(new Event(frame.type));
    hear(frame);
  };
  socket.onopen = () => pass({ type: "connected" });
  socket.onmessage = (message) => pass(JSON.parse(message.data));
  socket.onclose = async ({ code }) => {
    if (code === LOGGED_OUT) return location.reload();
    await pause(3);
    // A refused handshake gives no reason, and a session may have ended while this device slept.
    const status = await call("/auth/status").catch(sentence);
    if (status.authenticated === false) location.reload();
    else listen(hear);
  };
}
