// The one WebSocket: pairing first if need be, then a heartbeat, and trying again whenever it drops.

import { activeSites, onChoicesChanged } from "../choices";
import { call, isThisComputer, knock, pairing, Refused, sessionToken } from "../daemon";
import { type Link, publishStatus } from "../status";
import type { FromExtension, ToExtension } from "../wire";

// Traffic this often also keeps the browser from putting the worker to sleep.
const HEARTBEAT_MS = 20_000;
const RETRY_MS = 2000;
// After this many quick tries the worker may sleep, and the alarm takes over.
const QUICK_TRIES = 90;

type Of<Type> = Extract<ToExtension, { type: Type }>;

const hearers = new EventTarget();
let socket: WebSocket | undefined;
let connecting: Promise<void> | undefined;
let isIdle = false;
let isAnswered = true;
let triesLeft = QUICK_TRIES;
let retry: ReturnType<typeof setTimeout> | undefined;

/** False if there is no connection. True is no promise that it arrives. */
export function send(message: FromExtension): boolean {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(message));
  return true;
}

export function onMessage<Type extends ToExtension["type"]>(type: Type, hear: (message: Of<Type>) => void): void {
  hearers.addEventListener(type, (event) => hear((event as CustomEvent<Of<Type>>).detail));
}

export function onConnected(hear: () => void): void {
  hearers.addEventListener("connected", hear);
}

/** The daemon sends a task only while this is true. */
export function setIdle(idle: boolean): void {
  isIdle = idle;
  sayHere();
}

export function keepConnected(): void {
  onMessage("Standing", (standing) => publishStatus({ standing }));
  onMessage("Problem", ({ detail }) => console.warn(detail));
  onChoicesChanged(sayHere);
  chrome.runtime.onMessage.addListener((letter, sender, done) => {
    if (!["reconnect", "try-now"].includes(letter.kind) || !sender.url?.startsWith(chrome.runtime.getURL(""))) return;
    (letter.kind === "reconnect" ? startAfresh() : connect()).then(done);
    return true;
  });
  chrome.runtime.onStartup.addListener(connect);
  chrome.alarms.onAlarm.addListener(connect);
  chrome.alarms.create("connect", { periodInMinutes: 0.5 });
  setInterval(beat, HEARTBEAT_MS);
  connect();
}

async function startAfresh(): Promise<void> {
  // An attempt that is under way may be for the address that has just been replaced.
  await connecting;
  if (socket) await lose();
  triesLeft = QUICK_TRIES;
  await connect();
}

async function connect(): Promise<void> {
  if (socket) return;
  connecting ??= attempt().finally(() => {
    connecting = undefined;
    if (!socket) tryAgainSoon();
  });
  await connecting;
}

/** What the user must do before the daemon lets the extension in, if anything. */
async function hindrance(): Promise<Link | null> {
  const { address, isPaired, isDeviceKey } = await pairing();
  if (isPaired) return null;
  if (isDeviceKey) return { state: "revoked" };
  if (!isThisComputer(address)) return { state: "needs_key" };
  const code = await knock();
  return code ? { state: "unpaired", code } : null;
}

async function attempt(): Promise<void> {
  try {
    const link = await hindrance();
    if (link) return await publishStatus({ link });
    // A refused handshake gives no reason, so a plain request finds out whether the session still stands.
    await call("/adventure");
    open(`${(await pairing()).address.replace("http", "ws")}/api/extension/socket?token=${await sessionToken()}`);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (error.code === "invalid_device_key") return attempt();
    const isAway = error.code === "offline";
    await publishStatus({ link: isAway ? { state: "offline" } : { state: "refused", detail: error.message } });
  }
}

function open(url: string): void {
  socket = new WebSocket(url);
  isAnswered = true;
  socket.onopen = () => {
    triesLeft = QUICK_TRIES;
    publishStatus({ link: { state: "connected" } });
    hearers.dispatchEvent(new Event("connected"));
    sayHere();
  };
  socket.onmessage = ({ data }) => {
    isAnswered = true;
    const message: ToExtension = JSON.parse(data);
    hearers.dispatchEvent(new CustomEvent(message.type, { detail: message }));
  };
  socket.onclose = lose;
}

function drop(): void {
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  socket = undefined;
}

function lose(): Promise<void> {
  drop();
  tryAgainSoon();
  return publishStatus({ link: { state: "offline" } });
}

function tryAgainSoon(): void {
  clearTimeout(retry);
  if (triesLeft-- > 0) retry = setTimeout(connect, RETRY_MS);
}

function beat(): void {
  // After the computer has slept, a connection can be dead and still look open.
  if (socket && !isAnswered) lose();
  isAnswered = false;
  sayHere();
}

async function sayHere(): Promise<void> {
  const sources = (await activeSites()).map((site) => site.name);
  send({ type: "Here", sources, idle: isIdle });
}
