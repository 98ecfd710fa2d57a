// Runs the shelf's script where it is wanted, and feeds its frame. A site's own tab is told only yes or no.

import { activeSites, loadChoices, onChoicesChanged } from "../choices";
import { call, cover, Refused } from "../daemon";
import { inTurn } from "../in-turn";
import { answer, isFrom, type Pick } from "../letters";
import { covers } from "../site";
import { loadStatus } from "../status";
import { language } from "../wording";
import { isTaskTab } from "./task-tab";

const SCRIPT = "shelf";

type Sender = chrome.runtime.MessageSender;

export function keepShelf(): void {
  const registering = inTurn();
  const registerInTurn = () => registering(register);
  onChoicesChanged(registerInTurn);
  registerInTurn();
  answer("shelf-wanted", async (_, sender) =>
    (await hasShelf(sender)) ? unlessRefused(async () => (await picks(false)).length > 0) : false,
  );
  answer("shelf-picks", ({ others }, sender) =>
    forTheFrame(sender, async () => ({
      language: (await loadStatus()).standing?.language ?? language(),
      picks: await picks(others),
    })),
  );
  answer("shelf-cover", ({ url }, sender) => forTheFrame(sender, async () => asDataAddress(await cover(url))));
  answer("shelf-opened", ({ id }, sender) =>
    forTheFrame(sender, () =>
      call("/recommendation-click", { recommendation_id: id, request_id: crypto.randomUUID() }),
    ),
  );
}

/** The feed's page as it stands, so that loading a home page again uses nothing up. */
async function picks(others: boolean): Promise<Pick[]> {
  type Page = { items: Pick[] };
  return (await (others ? call<Page>("/recommendations/reshuffle", {}) : call<Page>("/recommendations"))).items;
}

async function shelvedSites() {
  return (await loadChoices()).shelf ? (await activeSites()).filter((site) => site.shelf) : [];
}

async function register(): Promise<void> {
  const matches = (await shelvedSites()).flatMap((site) => site.matches);
  const [registered] = await chrome.scripting.getRegisteredContentScripts({ ids: [SCRIPT] });
  if (String(registered?.matches?.toSorted() ?? []) === String(matches.toSorted())) return;
  if (registered) await chrome.scripting.unregisterContentScripts({ ids: [SCRIPT] });
  if (matches.length) await chrome.scripting.registerContentScripts([{ id: SCRIPT, js: ["shelf-host.js"], matches }]);
}

async function hasShelf({ tab }: Sender): Promise<boolean> {
  return (await shelvedSites()).some((site) => covers(site, tab?.url ?? "")) && !(await isTaskTab(tab?.id));
}

async function forTheFrame<Given>(sender: Sender, give: () => Promise<Given>): Promise<Given | null> {
  return isFrom("shelf.html", sender) && (await hasShelf(sender)) ? unlessRefused(give) : null;
}

async function unlessRefused<Given>(give: () => Promise<Given>): Promise<Given | null> {
  try {
    return await give();
  } catch (error) {
    if (error instanceof Refused) return null;
    throw error;
  }
}

/** A letter can hold only text. */
function asDataAddress(image: Blob): Promise<string> {
  return new Promise((done) => {
    const reader = new FileReader();
    reader.onloadend = () => done(String(reader.result));
    reader.readAsDataURL(image);
  });
}
