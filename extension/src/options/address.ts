// Which daemon this is. A new address or key is tried first, so a mistake leaves the old link as it was.

import { isThisComputer, pairing, tryDaemon, useDaemon } from "../daemon";
import { act, el } from "../pages/dom";
import { reconnect } from "../status";
import { t } from "../wording";

export async function drawAddress(): Promise<HTMLElement> {
  const address = el("input", { value: (await pairing()).address, required: true, spellcheck: false });
  const key = el("input", { type: "password", autocomplete: "off" });
  const field = (name: string, input: HTMLElement, hint: string) =>
    el("label", { className: "field" }, name, input, el("small", {}, hint));
  const submit = el("button", { className: "button" }, t("使用这个地址", "Use this address"));
  const told = el("p", { className: "notice", role: "alert", hidden: true });
  const addressHint = t(
    "换了地址，还没发出的记录会被丢弃。http 不加密，只在你信任的网络里用。",
    "Events that still wait are dropped when it changes. Plain http is not encrypted, so keep it to a network that you trust.",
  );
  const keyHint = t(
    "只有它在另一台电脑上时才需要。在那里运行 openbiliclaw access add-key laptop。",
    "Only for another computer. Get one there with: openbiliclaw access add-key laptop",
  );
  const form = el(
    "form",
    { className: "fields" },
    field(t("地址", "Address"), address, addressHint),
    field(t("设备密钥", "Device key"), key, keyHint),
    el("p", {}, submit),
    told,
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(submit, told, async () => {
      const problem = await moveTo(originOf(address.value), key.value.trim() || undefined);
      if (!problem) [address.value, key.value] = [(await pairing()).address, ""];
      return problem ?? t("已保存。", "Saved.");
    });
  });
  return el("section", { className: "panel" }, el("h2", {}, t("OpenBiliClaw 在哪里", "Where OpenBiliClaw runs")), form);
}

/** Gives why it could not, if the daemon itself did not say. */
async function moveTo(address: string | null, key: string | undefined): Promise<string | null> {
  const example = "http://192.168.1.5:8420";
  if (!address) return t(`地址要写成 ${example} 这样。`, `Write the address like ${example}.`);
  const isRemote = !isThisComputer(address);
  if (isRemote && !key) return t("另一台电脑需要设备密钥。", "Another computer needs a device key.");
  if (isRemote && !(await chrome.permissions.request(permissionFor(address)))) {
    return t("浏览器没有允许扩展访问这个地址。", "The browser did not let the extension reach that address.");
  }
  const before = await pairing();
  try {
    await tryDaemon(address, key);
    if (key || before.isDeviceKey || address !== before.address) await useDaemon(address, key);
  } finally {
    const kept = new URL((await pairing()).address).hostname;
    const unused = [address, before.address].filter((one) => !isThisComputer(one) && new URL(one).hostname !== kept);
    await Promise.all(unused.map((one) => chrome.permissions.remove(permissionFor(one))));
  }
  await reconnect();
  return null;
}

/** Firefox's patterns cannot name a port. */
function permissionFor(address: string): chrome.permissions.Permissions {
  const { protocol, hostname } = new URL(address);
  return { origins: [`${protocol}//${hostname}/*`] };
}

/** People paste a page's whole address, or leave out the scheme. */
function originOf(typed: string): string | null {
  const text = typed.normalize("NFKC").trim();
  const whole = text.includes("://") ? text : `http://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : null;
  // A star would ask the browser for every site.
  return url && /^https?:$/.test(url.protocol) && /^[\w.:[\]-]+$/.test(url.hostname) ? url.origin : null;
}
