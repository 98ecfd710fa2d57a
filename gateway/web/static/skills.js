// The Skills page: what each skill adds and how it is doing, and its switch.

import { call, listen, sentence } from "./api.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { act, onPress } from "./shell.js";

/**
 * @typedef {object} Skill
 * @property {string} name
 * @property {string} title
 * @property {string} description
 * @property {"built_in" | "folder" | "package"} origin
 * @property {string} place
 * @property {boolean} enabled
 * @property {"off" | "on" | "parked" | "unavailable" | "unusable"} state
 * @property {string} state_label
 * @property {string} adds_label
 * @property {string | null} problem
 * @property {string} details
 */

const consent = find("#consent", HTMLDialogElement);
/** Why each could not be switched, by name. @type {Map<string, string>} */
const refusals = new Map();
// Redrawing would replace a switch that is being used.
let switching = 0;
let drawn = "";

async function drawSkills() {
  /** @type {{items: Skill[], folder: string, warning: string}} */
  const { items, folder, warning } = await call("/skills");
  const state = JSON.stringify([items, [...refusals]]);
  if (switching || state === drawn) return;
  drawn = state;
  const focused = document.activeElement?.getAttribute("name");
  part("#built-in").replaceChildren(...items.filter(({ origin }) => origin === "built_in").map(drawSkill));
  part("#added").replaceChildren(...items.filter(({ origin }) => origin !== "built_in").map(drawSkill));
  part("#folder").textContent = folder;
  part("#warning").textContent = warning;
  if (focused) document.getElementsByName(focused)[0]?.focus();
}

/** @param {Skill} skill */
function drawSkill(skill) {
  const row = fromTemplate("skill");
  const toggle = find(".switch", HTMLInputElement, row);
  const adds = part(".adds", row);
  row.dataset.state = skill.state;
  part("strong", row).textContent = skill.title;
  showText(part(".condition", row), ["on", "off"].includes(skill.state) ? null : skill.state_label);
  part(".description", row).textContent = skill.description;
  const isAdded = skill.origin !== "built_in";
  showText(adds, isAdded && skill.adds_label ? fill(adds.dataset.text, { adds: skill.adds_label }) : null);
  showText(part(".place", row), skill.origin === "package" ? skill.place : null);
  showText(part(".notice", row), refusals.get(skill.name) ?? skill.problem);
  part("pre", row).textContent = skill.details;
  part("details", row).hidden = !skill.details;
  part(".button", row).hidden = skill.state !== "parked";
  onPress(part(".button", row), () => turn(skill, true));
  const disabled = skill.state === "unusable" && !skill.enabled;
  Object.assign(toggle, { name: skill.name, checked: skill.enabled, disabled });
  toggle.addEventListener("change", () => act(toggle, () => turn(skill, toggle.checked)));
  return row;
}

/** @param {Skill} skill @param {boolean} enabled */
async function turn(skill, enabled) {
  switching += 1;
  refusals.delete(skill.name);
  try {
    const needsConsent = enabled && !skill.enabled && skill.origin !== "built_in";
    if (!needsConsent || (await isTrusted(skill))) await call("/skills/switch", { name: skill.name, enabled });
  } catch (error) {
    refusals.set(skill.name, sentence(error));
  } finally {
    switching -= 1;
    drawn = "";
  }
  await drawSkills();
}

/** @param {Skill} skill @returns {Promise<boolean>} */
function isTrusted({ title }) {
  const heading = part("#consent-title");
  heading.textContent = fill(heading.dataset.text, { title });
  consent.returnValue = "";
  consent.showModal();
  return new Promise((decided) =>
    consent.addEventListener("close", () => decided(consent.returnValue === "yes"), { once: true }),
  );
}

const redraw = () => drawSkills().catch(sentence);
listen(({ type }) => ["connected", "skills.changed"].includes(type) && redraw());
// The user may be back from putting a folder in place.
addEventListener("focus", redraw);
act(part("#built-in"), drawSkills);
