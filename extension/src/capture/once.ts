// A script is both registered and put into the tabs that are open already, so it can arrive in a page twice.

import sites from "all-sites";
import { covers, type Site } from "../site";

export function runOnce(name: string, run: (site: Site) => void): void {
  const mark = Symbol.for(`openbiliclaw-${name}`);
  const site = sites.find((one) => covers(one, location.href));
  if (!site || mark in globalThis) return;
  Object.defineProperty(globalThis, mark, { value: true });
  run(site);
}
