// The Model page: the saved models in their order, the editor for one, and the other settings.

import { call, listen, sentence } from "./api.js";
import { fill, fromTemplate, part } from "./dom.js";
import { testModel } from "./fields.js";
import { isEditing, onSave, openEditor, providerLabel } from "./model-editor.js";
import { drawOptions } from "./model-options.js";
import { onPress, toast } from "./shell.js";
import { showStanding } from "./standing.js";

/** @type {import("./shapes.js").Config} */
let config;
/** Each model's row, kept between drawings so that its test's verdict stays. @type {Map<string, HTMLElement>} */
const rows = new Map();

/** @param {import("./shapes.js").Config} latest */
function draw(latest) {
  if (JSON.stringify(latest) === JSON.stringify(config)) return;
  config = latest;
  const names = [...new Set([...config.llm.chain, ...Object.keys(config.llm.instances)])];
  for (const name of rows.keys()) if (!names.includes(name)) rows.delete(name);
  part("#instances").replaceChildren(...names.map(drawInstance));
  drawOptions(config);
  if (!isEditing()) showList();
}

function showList() {
  part("#saved").hidden = !rows.size;
  part("#editor").hidden = true;
  if (!rows.size) edit(null);
}

/** @param {string | null} name */
function edit(name) {
  part("#saved").hidden = true;
  openEditor(name, config);
}

/** @param {object} llm */
const save = async (llm) => draw((await call("/config", { llm }, { method: "PUT" })).config);

/** @param {string} name */
function drawInstance(name) {
  const row = rows.get(name) ?? newRow(name);
  const { chain, chains, instances } = config.llm;
  const [role, details, place] = [part(".role", row), part(".aside", row), chain.indexOf(name)];
  const hasJob = Object.values(chains).some((own) => own.includes(name));
  const key = instances[name].api_key ? details.dataset.key : details.dataset.noKey;
  part("strong", row).textContent = instances[name].model || name;
  role.textContent = role.dataset[place === 0 ? "first" : place > 0 ? "spare" : hasJob ? "jobs" : "unused"] ?? "";
  details.textContent = [name, providerLabel(instances[name]), key].join(" · ");
  part("[value=up]", row).hidden = place < 1;
  part("[value=use]", row).hidden = place >= 0;
  return row;
}

/** @param {string} name */
function newRow(name) {
  const row = fromTemplate("instance");
  const remove = part("[value=remove]", row);
  onPress(part("[value=test]", row), () => testModel(part(".verdict", row), { instance_id: name }));
  onPress(part("[value=edit]", row), async () => edit(name));
  onPress(part("[value=use]", row), () => save({ chain: [...config.llm.chain, name] }));
  onPress(part("[value=up]", row), () => {
    const chain = config.llm.chain.filter((other) => other !== name);
    chain.splice(config.llm.chain.indexOf(name) - 1, 0, name);
    return save({ chain });
  });
  onPress(remove, async () => confirm(fill(remove.dataset.sure, { name })) && save({ instances: { [name]: null } }));
  rows.set(name, row);
  return row;
}

async function lookAtStatus() {
  /** @type {import("./shapes.js").Status} */
  const status = await call("/runtime-status");
  showStanding(status);
  part("#embedding-state").textContent = status.embedding;
}

/** @param {Promise<unknown>} looking */
const reporting = (looking) => looking.catch((error) => toast(sentence(error)));

onSave(async (name, instance) => {
  const isNew = !Object.hasOwn(config.llm.instances, name);
  await save({ instances: { [name]: instance }, ...(isNew && { chain: [...config.llm.chain, name] }) });
  showList();
  scrollTo({ top: 0 });
  // So that a mistake shows now, and not at the next refill.
  part("[value=test]", rows.get(name)).click();
});
onPress(part("#add"), async () => edit(null));
onPress(part("#cancel"), async () => showList());
listen(({ type }) => {
  if (["connected", "config_reloaded"].includes(type)) reporting(call("/config").then(draw));
  reporting(lookAtStatus());
});
reporting(call("/config").then(draw));
