// Who receives what, given the settings as they are now, and where the data is.

import { part } from "./dom.js";

/** @typedef {import("./settings-shapes.js").Settings} Settings */

// With no address of their own, these run on this computer.
const LOCAL_PROVIDERS = ["ollama", "llama.cpp"];
const HOST = /^https?:\/\/(?:[^/]*@)?(\[.*?\]|[^/:?#]+)/i;
const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;

/** The host, unless it is this computer or one of its files. @param {string} address @returns {string[]} */
function elsewhere(address) {
  const host = HOST.exec(address)?.[1];
  return !host || LOOPBACK.test(host) ? [] : [host];
}

/** @param {Settings["llm"]} llm */
function models({ chain, chains, instances }) {
  return [...chain, ...Object.values(chains).flat()].flatMap((name) => {
    const { provider, base_url, model } = instances[name];
    const hosts = base_url ? elsewhere(base_url) : LOCAL_PROVIDERS.includes(provider) ? [] : [provider];
    return hosts.map((host) => `${model || name} (${host})`);
  });
}

/** A SearXNG on this computer passes its searches on, so it counts too. @param {Settings["discovery"]} discovery */
function searches({ inspiration, exa, you, searxng }) {
  const services = { Exa: exa.api_key, "You.com": you.api_key, SearXNG: searxng.base_url };
  return Object.entries(services).flatMap(([name, isSetUp]) => (inspiration && isSetUp ? [name] : []));
}

/** @param {string} path */
function quoted(path) {
  return path.startsWith("/") ? `'${path.replaceAll("'", "'\\''")}'` : `"${path}"`;
}

/** @param {Settings} settings @param {import("./shapes.js").Source[]} sources */
export function drawPrivacy({ llm, embedding, discovery, data_dir }, sources) {
  const on = sources.filter(({ enabled }) => enabled);
  const followed = on.flatMap(({ subscriptions }) => subscriptions.map(({ address }) => address));
  const receivers = {
    platforms: on.filter(({ needs }) => needs !== "address").map(({ label }) => label),
    addresses: followed.flatMap(elsewhere),
    models: models(llm),
    embedding: embedding.provider === "openai" ? elsewhere(embedding.base_url) : [],
    searches: searches(discovery),
  };
  for (const [kind, names] of Object.entries(receivers)) {
    part(`[data-kind=${kind}]`).hidden = !names.length;
    part(`[data-kind=${kind}] dt`).textContent = listed([...new Set(names)]);
  }
  part("[data-kind=download]").hidden = embedding.provider !== "builtin" || Boolean(embedding.folder);
  part("#folder").textContent = data_dir;
  const commands = { export: "export --output my-data.jsonl", stop: "stop", restore: "restore FILE" };
  for (const [id, command] of Object.entries(commands)) {
    part(`#${id}`).textContent = `openbiliclaw --home ${quoted(data_dir)} ${command}`;
  }
}

/** An imported feed list may name hundreds of sites. @param {string[]} names */
function listed(names, most = 16) {
  return names.slice(0, most).join(" · ") + (names.length > most ? ` · +${names.length - most}` : "");
}
