// The daemon's routes and its stream.

/** A failure with a sentence that can be shown as it is. */
export class Refused extends Error {}

/**
 * @param {string} path
 * @param {object | File} [body] With none, this is a GET.
 * @param {"POST" | "PUT"} [method]
 * @returns {Promise<any>}
 */
export async function call(path, body, method = "POST") {
  const sent = body instanceof File ? body : JSON.stringify(body);
  const offline = () => Promise.reject(new Refused(document.body.dataset.offline));
  const response = await fetch(`/api${path}`, body ? { method, body: sent } : {}).catch(offline);
  const answer = await response.json().catch(offline);
  if (response.ok) return answer;
  const detail = answer.detail ?? answer.error;
  throw new Refused(Array.isArray(detail) ? detail.map((fault) => fault.msg).join("; ") : detail);
}

/** The sentence of a refusal. Anything else is a bug, and is thrown on. @param {unknown} error */
export function sentence(error) {
  if (error instanceof Refused) return error.message;
  throw error;
}

/**
 * Hear the stream's frames. "connected" also comes after a reconnection, when anything may have changed.
 * @param {(frame: import("./shapes.js").Frame) => void} hear
 */
export function listen(hear) {
  const socket = new WebSocket(`ws://${location.host}/api/runtime-stream`);
  socket.onopen = () => hear({ type: "connected" });
  socket.onmessage = (message) => hear(JSON.parse(message.data));
  socket.onclose = () => setTimeout(listen, 3000, hear);
}
