// The shelf itself, inside its frame. Firefox gives such a frame no storage, so everything comes from the worker.

import { askWorker } from "../letters";
import { button, el, writeIn } from "../pages/dom";
import { drawPick } from "../shelf/pick";
import { t } from "../wording";

async function draw(): Promise<void> {
  const first = await askWorker("shelf-picks", { others: false });
  if (!first) return;
  writeIn(first.language);
  const [row, told] = [el("ul", {}, ...first.picks.map(drawPick)), el("p", { className: "aside", role: "status" })];
  const others = button(t("换一批", "Show others"), showOthers, "plain");
  const heading = el("h1", {}, el("img", { src: "mark.svg", alt: "" }), t("为你挑的", "Picked for you"));
  document.body.append(el("main", {}, el("header", {}, heading, told, others), row));

  async function showOthers(): Promise<void> {
    if (others.ariaBusy) return;
    others.ariaBusy = "true";
    const next = await askWorker("shelf-picks", { others: true });
    others.ariaBusy = null;
    const none = next ? t("暂时没有别的了。", "There are no others yet.") : t("没有连上。", "Not connected.");
    told.textContent = next?.picks.length ? "" : none;
    if (!next?.picks.length) return;
    row.replaceChildren(...next.picks.map(drawPick));
    row.scrollTo(0, 0);
  }
}

draw();
