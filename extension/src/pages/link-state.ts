// Says how the link stands and what to do about it, for the panel and the options page.

import type { Link } from "../status";
import { headline, t } from "../wording";
import { el } from "./dom";

export function drawLink(link: Link, address: string): Node[] {
  const drawn = [el("h2", {}, headline(link)), el("p", {}, advice(link, address))];
  if (link.state !== "unpaired") return drawn;
  const opening = { className: "button primary", href: `${address}/extension#${link.code}`, target: "_blank" };
  return [
    ...drawn,
    el("p", { className: "code" }, `${link.code.slice(0, 3)} ${link.code.slice(3)}`),
    el("a", opening, t("去连接", "Open that page")),
  ];
}

function advice(link: Link, address: string): string {
  const addKey = "openbiliclaw access add-key laptop";
  switch (link.state) {
    case "connected":
      return address;
    case "offline":
      return t(
        `请确认它在 ${address} 运行。它一回来，这里会自己连上。`,
        `Check that it is running at ${address}. This connects by itself once it is back.`,
      );
    case "unpaired":
      return t(
        "在 OpenBiliClaw 的页面上，点这个数字旁边的“连接”。",
        "On OpenBiliClaw's page, press Connect beside this number.",
      );
    case "needs_key":
      return t(
        `${address} 在另一台电脑上。在那里运行 ${addKey}，把密钥填进扩展的选项。`,
        `${address} is another computer. Run ${addKey} there, and paste the key into the extension's options.`,
      );
    case "revoked":
      return t(
        `${address} 不再接受它。在那里运行 ${addKey}，把新密钥填进扩展的选项。`,
        `${address} no longer accepts it. Run ${addKey} there, and paste the new key into the extension's options.`,
      );
    case "refused":
      return link.detail;
  }
}
