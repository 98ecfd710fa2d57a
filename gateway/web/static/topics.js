// The portrait and the parts under it: what is said, why, and the user's own word on it.

import { call } from "./api.js";
import { fill, find, fromTemplate, part, showText } from "./dom.js";
import { evidenceIn, whyIn } from "./evidence.js";
import { change, redraw } from "./in-step.js";
import { rowsIn } from "./rows.js";
import { onPress, onSubmit } from "./shell.js";

/** @typedef {import("./shapes.js").Topic} Topic */
/** @typedef {import("./shapes.js").Said} Said */

const PORTRAIT = "personality_portrait";
const missing = find("#missing", HTMLSelectElement);
/** The editors that are open. An empty topic has a row only while its editor is. @type {Set<string>} */
const editing = new Set();
/** @type {Topic[]} */
let topics = [];

/**
 * Wires a row's form, and returns the function that keeps it told of its topic.
 * @param {HTMLElement} row
 * @param {Topic} topic
 */
function editorIn(row, topic) {
  const { target, type } = topic;
  const [form, opener] = [find("form", HTMLFormElement, row), part(".edit", row)];
  const control = /** @type {HTMLInputElement | HTMLTextAreaElement} */ (part("[name=value]", form));
  const close = () => {
    const hadFocus = form.contains(document.activeElement);
    editing.delete(target);
    form.hidden = true;
    showTopics(topics);
    if (hadFocus) (row.isConnected ? opener : missing).focus();
  };
  /** @param {string} op @param {string | number} [value] */
  const save = async (op, value) => {
    await call("/profile/edit", { target, op, value });
    await redraw();
    close();
  };
  if (type === "scalar") Object.assign(control, { type: "range", min: 0, max: 1, step: 0.05 });
  if (type === "list") control.maxLength = 40;
  control.ariaLabel = topic.label;
  control.placeholder = control.dataset[target] ?? control.dataset[type] ?? "";
  opener.addEventListener("click", () => openEditor(target));
  form.addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && close());
  part(".cancel", form).addEventListener("click", close);
  onPress(part(".reset", form), () => save("reset"));
  onSubmit(form, () => save(type === "list" ? "add" : "set", type === "scalar" ? +control.value : control.value));
  return (/** @type {Topic} */ { edited, statements: [first] }) => {
    const isOpening = editing.has(target) && form.hidden;
    form.hidden = !editing.has(target);
    opener.hidden = !form.hidden || !type;
    part(".reset", form).hidden = part(".edited", row).hidden = !edited;
    if (!isOpening) return;
    control.value = type === "scalar" ? String(first?.degree ?? 0.5) : type === "text" ? (first?.text ?? "") : "";
    control.focus();
  };
}

/** @param {string} target */
function openEditor(target) {
  editing.add(target);
  showTopics(topics);
}

/** @param {Topic} topic */
function makeTopic(topic) {
  const element = fromTemplate("facet");
  const grounds = part(".evidence", element);
  const [showEditor, showEvidence] = [editorIn(element, topic), evidenceIn(grounds)];
  /** @type {string | null} */
  let chosen = null;
  /** @param {Said} said */
  const keyOf = (said) => (topic.type === "list" ? said.text : "");
  const showStatements = rowsIn(part(".statements", element), keyOf, (first) => {
    const button = fromTemplate("statement");
    button.addEventListener("click", () => {
      chosen = chosen === keyOf(first) ? null : keyOf(first);
      show(topic);
    });
    return { element: button, show: (said) => showStatement(button, said, topic, keyOf(said) === chosen) };
  });
  /** @param {Topic} now */
  function show(now) {
    topic = now;
    const said = topic.statements.find((one) => keyOf(one) === chosen);
    showStatements(topic.statements);
    showEditor(topic);
    grounds.hidden = !said;
    if (!said) return;
    const basis = part(".basis", element);
    showText(basis, fill(basis.dataset[said.author], { sure: Math.round(said.confidence * 100) }));
    showEvidence(said.events);
  }
  element.dataset.type = topic.type;
  part("h3", element).textContent = topic.label;
  part(".edit", element).ariaLabel = `${part(".edit", element).textContent} ${topic.label}`;
  part(".remove", element).hidden = topic.type !== "list";
  onPress(part(".remove", element), () =>
    change("/profile/edit", { target: topic.target, op: "remove", value: chosen }),
  );
  return { element, show };
}

/** @param {HTMLElement} button @param {Said} said @param {Topic} topic @param {boolean} isOpen */
function showStatement(button, said, topic, isOpen) {
  part("span", button).textContent = said.text;
  part(".degree", button).hidden = topic.type !== "scalar";
  button.style.setProperty("--weight", String(said.degree));
  button.classList.toggle("own", said.author === "user" && topic.type === "list");
  button.ariaExpanded = String(isOpen);
}

/** @param {Topic} first */
function makeLetter(first) {
  const element = fromTemplate("letter");
  const [showEditor, showWhy] = [editorIn(element, first), whyIn(element)];
  /** @param {Topic} topic */
  function show(topic) {
    const [said] = topic.statements;
    element.dataset.author = said?.author ?? "nobody";
    showText(part(".prose", element), editing.has(PORTRAIT) ? null : (said?.text ?? null));
    part(".ask-why", element).hidden = !said;
    showEditor(topic);
    showWhy(said?.events ?? []);
  }
  return { element, show };
}

/** @param {Topic} topic */
const targetOf = ({ target }) => target;
const showLetter = rowsIn(part("#portrait"), targetOf, makeLetter);
const showCharacter = rowsIn(part("#character"), targetOf, makeTopic);
const showHabits = rowsIn(part("#habits"), targetOf, makeTopic);

/** @param {Topic[]} latest */
export function showTopics(latest) {
  topics = latest;
  const others = topics.filter(({ target }) => target !== PORTRAIT);
  const shown = others.filter(({ target, statements, edited }) => statements.length || edited || editing.has(target));
  /** @param {Topic} topic */
  const isHabit = ({ type }) => type === "scalar" || !type;
  const ofType = (/** @type {string} */ wanted) => shown.filter(({ type }) => type === wanted);
  showLetter(topics.filter(({ target }) => target === PORTRAIT));
  showCharacter([...ofType("list"), ...ofType("text")]);
  showHabits(shown.filter(isHabit));
  const absent = others.filter((topic) => topic.type && !shown.includes(topic));
  missing.hidden = !absent.length;
  // Replacing the options would close the menu.
  if (absent.map(targetOf).join() === missing.dataset.offered) return;
  missing.dataset.offered = absent.map(targetOf).join();
  missing.replaceChildren(missing.options[0], ...absent.map(({ label, target }) => new Option(label, target)));
}

missing.addEventListener("change", () => openEditor(missing.value));
