// Every sentence is written in both languages where it is used. The daemon's choice wins over the browser's.

import type { Link } from "./status";
import type { Standing } from "./wire";

export type Language = Standing["language"];

let spoken: Language = navigator.language.startsWith("zh") ? "zh" : "en";

export const language = () => spoken;

export function speak(chosen: Language | undefined): void {
  spoken = chosen ?? spoken;
}

export const t = (zh: string, en: string) => (spoken === "zh" ? zh : en);

export function headline({ state }: Link): string {
  return {
    connected: t("已连接", "Connected"),
    offline: t("连不上 OpenBiliClaw", "OpenBiliClaw is not answering"),
    unpaired: t("还没有连接", "Not connected yet"),
    needs_key: t("需要设备密钥", "A device key is needed"),
    revoked: t("设备密钥已被撤销", "The device key was revoked"),
    refused: t("OpenBiliClaw 拒绝了连接", "OpenBiliClaw refused the connection"),
  }[state];
}
