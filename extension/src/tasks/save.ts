// Saves one item in the user's account: it reads the site's state, presses once at most, and waits for the site's word.

import type { Save, Visit } from "../wire";
import type { TaskPage } from "./page";
import type { SaveState } from "./save-steps";
import { Stopped } from "./tab";

type Outcome = NonNullable<Visit["saving"]>;

const LOADS_WITHIN_MS = 15_000;
const READABLE_WITHIN_MS = 8000;
// A page may draw its control as "not saved" before it has asked.
const STANDS_MS = 1000;
const RECEIPT_WITHIN_MS = 6000;

export async function save(page: TaskPage, url: string, wish: Save): Promise<Visit> {
  await page.open(url);
  const saving = await outcomeOf(page, wish);
  return { ending: "done", url: page.url, saving };
}

/** Presses no save control, and opens nothing that might save. */
export async function look(page: TaskPage, url: string, wish: Save): Promise<Visit> {
  await page.open(url);
  const state = await readState(page, wish, "openMenu");
  if (state === "guest") throw new Stopped("logged_out");
  return { ending: "done", url: page.url, saving: state === "saved" ? "already_saved" : "not_pressed" };
}

export function savingCutShort(page: TaskPage | undefined, ending: Visit["ending"]): Outcome {
  if (page?.mayHaveWritten) return "unknown";
  return ending === "logged_out" ? "login_required" : "not_pressed";
}

async function outcomeOf(page: TaskPage, wish: Save): Promise<Outcome> {
  const state = await readState(page, wish, "openSaving");
  if (await page.step("hasWritten", wish)) return (await page.step("hasReceipt", wish)) ? "saved" : "unknown";
  if (state === "guest") throw new Stopped("logged_out");
  if (state === "saved") return "already_saved";
  if (state === "no_folder") return "unsupported";
  if (state !== "unsaved") return "not_pressed";

  page.mayHaveWritten = true;
  if ((await page.step("pressSave", wish)) === false) return "not_pressed";
  if (await page.until(async () => (await page.step("hasReceipt", wish)) === true, RECEIPT_WITHIN_MS)) return "saved";
  // A control changes before the site has answered, so only a fresh page is believed.
  await page.reload();
  return (await readState(page, wish, "openSaving")) === "saved" ? "saved" : "unknown";
}

async function readState(page: TaskPage, wish: Save, opening: "openSaving" | "openMenu"): Promise<SaveState> {
  await page.until(({ isLoaded }) => isLoaded, LOADS_WITHIN_MS);
  const state = await steadyState(page, wish);
  if (state !== "closed") return state;
  await page.step(opening, wish);
  return steadyState(page, wish);
}

async function steadyState(page: TaskPage, wish: Save): Promise<SaveState> {
  let last: { state: SaveState; since: number } = { state: "unclear", since: 0 };
  const stands = async () => {
    const state = (await page.step("saveState", wish)) ?? "unclear";
    if (state !== last.state) last = { state, since: performance.now() };
    return state !== "unclear" && performance.now() - last.since >= STANDS_MS;
  };
  return (await page.until(stands, READABLE_WITHIN_MS)) ? last.state : "unclear";
}
