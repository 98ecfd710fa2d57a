// The links between memories, drawn in a column for each step from where they start, and the same as a list.

import { find, part } from "./dom.js";
import { kindOf } from "./memory-hit.js";

/** @typedef {import("./memory-hit.js").Hit} Hit */
/** @typedef {{source: string, target: string, label: string}} Edge */
/** @typedef {{nodes: {item: Hit, depth: number}[], edges: Edge[], partial: boolean}} Graph */
/** @typedef {{item: Hit, depth: number, row: number, via: Edge | undefined, button: HTMLButtonElement}} Place */

// In pixels.
const [HEIGHT, ROW, GAP, NARROWEST, MARGIN] = [62, 70, 32, 150, 4];

/** Each hangs from the link that first reached it, level with the first that hangs from it. @param {Graph} graph */
function layOut({ nodes, edges }) {
  /** @type {Place[]} */
  const places = [];
  const linked = nodes.map((node) => ({
    ...node,
    via: node.depth ? edges.find(({ target }) => target === node.item.id) : undefined,
  }));
  let row = 0;
  /** @param {typeof linked[number]} node */
  const place = (node) => {
    places.push({ ...node, row, button: document.createElement("button") });
    const children = linked.filter(({ via }) => via?.source === node.item.id);
    if (children.length) children.forEach(place);
    else row += 1;
  };
  linked.filter(({ depth }) => !depth).forEach(place);
  return { places, rows: row };
}

/** @param {string} name @param {Record<string, string | number>} attributes */
function shape(name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return made;
}

/** @param {Graph} graph @param {(hit: Hit) => void} choose */
export function drawGraph(graph, choose) {
  const { places, rows } = layOut(graph);
  const columns = 1 + Math.max(...places.map(({ depth }) => depth));
  const width = Math.max(NARROWEST, Math.floor((part("#canvas").clientWidth - 2 * MARGIN) / columns) - GAP);
  /** @param {Place} place */
  const corner = ({ depth, row }) => ({ x: MARGIN + depth * (width + GAP), y: MARGIN + row * ROW });
  const byId = new Map(places.map((place) => [place.item.id, place]));
  const lines = graph.edges.flatMap((edge) => {
    const [from, to] = [byId.get(edge.source), byId.get(edge.target)];
    if (!from || !to) return [];
    const [left, right] = from.depth <= to.depth ? [corner(from), corner(to)] : [corner(to), corner(from)];
    // Two of one column are joined by a bow on their right.
    const isBow = left.x === right.x;
    const [start, end] = [left.x + width, isBow ? right.x + width : right.x];
    const bend = start + (isBow ? 0.9 : 0.5) * GAP;
    const [y1, y2] = [left.y + HEIGHT / 2, right.y + HEIGHT / 2];
    const line = shape("path", { d: `M${start} ${y1}C${bend} ${y1} ${bend} ${y2} ${end} ${y2}` });
    line.classList.toggle("across", to.via !== edge);
    return [{ line, ends: [from, to] }];
  });
  const boxes = places.map((place) => {
    const box = shape("foreignObject", { ...corner(place), width, height: HEIGHT });
    const { button } = place;
    box.append(label(place));
    button.tabIndex = place === places[0] ? 0 : -1;
    button.addEventListener("focus", () => {
      for (const other of places) other.button.tabIndex = other === place ? 0 : -1;
      for (const { line, ends } of lines) line.classList.toggle("lit", ends.includes(place));
    });
    button.addEventListener("click", () => choose(place.item));
    button.addEventListener("keydown", (event) => {
      const next = beside(place, places, event.key);
      if (event.key.startsWith("Arrow")) event.preventDefault();
      next?.button.focus();
    });
    return box;
  });
  const picture = find("#graph", SVGElement);
  picture.setAttribute("width", String(columns * (width + GAP) + 2 * MARGIN));
  picture.setAttribute("height", String(rows * ROW));
  picture.replaceChildren(...lines.map(({ line }) => line), ...boxes);
}

/** @param {Place} place */
function label({ button, item, via }) {
  Object.assign(button, { type: "button", className: via ? "node" : "node seed", title: item.text });
  button.appendChild(document.createElement("small")).textContent = [via?.label, kindOf(item)]
    .filter(Boolean)
    .join(" · ");
  button.appendChild(document.createElement("span")).textContent = item.text;
  return button;
}

/** Up and down its column, or along a link. @param {Place} place @param {Place[]} places @param {string} key */
function beside(place, places, key) {
  const column = places.filter(({ depth }) => depth === place.depth);
  return {
    ArrowUp: column[column.indexOf(place) - 1],
    ArrowDown: column[column.indexOf(place) + 1],
    ArrowLeft: places.find(({ item }) => item.id === place.via?.source),
    ArrowRight: places.find(({ via }) => via?.source === place.item.id),
  }[key];
}

/** @param {Graph} graph */
export function listGraph({ nodes, edges }) {
  const texts = new Map(nodes.map(({ item }) => [item.id, item.text]));
  return nodes.flatMap(({ item, depth }) => {
    const own = edges.filter(({ source }) => source === item.id);
    if (depth && !own.length) return [];
    const row = Object.assign(document.createElement("li"), { textContent: item.text });
    const list = row.appendChild(document.createElement("ul"));
    for (const { target, label } of own) {
      const end = list.appendChild(document.createElement("li"));
      end.append(Object.assign(document.createElement("strong"), { textContent: label }), texts.get(target) ?? "");
    }
    return [row];
  });
}
