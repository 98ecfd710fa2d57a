// The receipts page: what each account may do, what was sent, and the writes whose outcome is unknown.

import { call, listen, sentence } from "./api.js";
import { moment } from "./dates.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { act, onPress, toast } from "./shell.js";

/**
 * @typedef {{action: string, label: string, allowed: boolean}} Permission
 * @typedef {{outlet: string, label: string, account: string | null, actions: Permission[]}} Outlet
 * @typedef {Record<"id" | "outlet" | "outlet_label" | "account" | "action" | "action_label" | "target" | "text"
 *   | "title" | "url" | "state" | "sentence" | "receipt" | "made_at", string> & {can_check: boolean}} Write
 */

const PAGE = 50;
const CHAT_APPS = ["wechat", "qq"];
let pages = 1;

async function drawAccounts() {
  /** @type {{items: Outlet[]}} */
  const { items } = await call("/writes/permissions");
  part("#accounts").replaceChildren(...items.map(drawAccount));
}

/** @param {Outlet} outlet */
function drawAccount({ outlet, label, account, actions }) {
  const group = fromTemplate("account");
  part("strong", group).textContent = label;
  part(".aside", group).textContent = account;
  part(".connect", group).hidden = account !== null || CHAT_APPS.includes(outlet);
  part(".pair", group).hidden = account !== null || !CHAT_APPS.includes(outlet);
  for (const { action, label, allowed } of account === null ? [] : actions) {
    const row = group.appendChild(fromTemplate("permission"));
    const box = find("input", HTMLInputElement, row);
    part("span", row).textContent = label;
    box.checked = allowed;
    box.addEventListener("change", () =>
      call("/writes/permissions", { outlet, action, allowed: box.checked }).catch((error) => {
        box.checked = !box.checked;
        toast(sentence(error));
      }),
    );
  }
  return group;
}

async function drawWrites() {
  const asked = Array.from({ length: pages }, (_, n) => call(`/writes?limit=${PAGE}&offset=${n * PAGE}`));
  /** @type {{total: number, items: Write[]}[]} */
  const [unknown, ...record] = await Promise.all([call("/writes?state=unknown&limit=200"), ...asked]);
  const all = record.flatMap(({ items }) => items);
  part("#unknown ul").replaceChildren(...(unknown?.items ?? []).map(drawWrite));
  part("#unknown").hidden = !unknown?.total;
  part("#record ul").replaceChildren(...all.filter(({ state }) => state !== "unknown").map(drawWrite));
  part("#none").hidden = all.length > 0;
  part("#more").hidden = all.length >= (record[0]?.total ?? 0);
}

/** @param {Write} write */
function drawWrite(write) {
  const row = fromTemplate("write");
  const [state, subject, byline] = [part(".outcome", row), part(".subject", row), part(".byline", row)];
  row.dataset.state = write.state;
  part("strong", row).textContent = `${write.outlet_label} · ${write.action_label}`;
  state.textContent = state.dataset[write.state] ?? write.state;
  if (/^https?:/.test(write.url)) {
    Object.assign(part("a", subject), { href: write.url, textContent: write.title || write.url });
  } else {
    showText(subject, write.target ? write.title : (subject.dataset.forgotten ?? null));
  }
  showText(part("blockquote", row), write.text);
  showText(part(".sentence", row), write.receipt ? null : write.sentence);
  const isToSomeone = ["message", "share"].includes(write.action) && write.target;
  byline.textContent = [
    moment(write.made_at),
    write.account,
    isToSomeone && fill(byline.dataset.to, write),
    write.receipt && fill(byline.dataset.receipt, write),
  ]
    .filter(Boolean)
    .join(" · ");
  offerChoices(row, write);
  return row;
}

/** @param {HTMLElement} row @param {Write} write */
function offerChoices(row, { id, outlet, state, can_check }) {
  const [check, declare] = [part(".check", row), part(".declare", row)];
  part(".choices", row).hidden = state !== "unknown";
  check.hidden = !can_check || CHAT_APPS.includes(outlet);
  part(".look", row).hidden = !CHAT_APPS.includes(outlet);
  onPress(check, async () => {
    toast((await call("/writes/check", { id })).sentence);
    await drawWrites();
  });
  onPress(declare, async () => {
    if (confirm(declare.dataset.sure)) await call("/writes/undelivered", { id }).then(drawWrites);
  });
}

onPress(part("#more"), () => {
  pages += 1;
  return drawWrites();
});
act(part("#accounts"), drawAccounts);
act(part("#record"), drawWrites);
listen(({ type }) => {
  if (type === "writes.changed" || type === "forgotten") drawWrites().catch(sentence);
});
