// Elements are built from nodes, never from markup, so that names from maps, files and models stay text.

export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. Lists are flattened, and null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export const quiet = (...children) => el("p", { className: "quiet" }, children);
export const note = (...children) => el("p", { className: "note" }, children);
export const busy = (words) => el("p", { className: "busy", role: "status" }, words);
export const button = (words, onclick, properties) => el("button", { type: "button", onclick, ...properties }, words);
export const actions = (...buttons) => el("span", { className: "actions" }, buttons);
export const failure = (error, buttons) => el("p", { className: "error", role: "alert" }, error.message, actions(buttons));
export const folded = (summary, ...children) => el("details", {}, el("summary", {}, summary), children);

export function figures(pairs) {
  const items = pairs.map(([label, value]) => el("div", {}, el("dt", {}, label), el("dd", {}, value)));
  return el("dl", { className: "figures" }, items);
}

export function table(header, rows) {
  const row = (tag, cells) => el("tr", {}, cells.map((cell, i) => el(tag, { className: i ? "figure" : "" }, cell)));
  return el("table", {}, header && el("thead", {}, row("th", header)), el("tbody", {}, rows.map((cells) => row("td", cells))));
}

export const number = (value) => (value == null ? "unknown" : Math.round(value).toLocaleString("en"));
export const percent = (share) => (share == null ? "unknown" : `${Math.round(share * 100)}%`);
export function distance(metres) {
  if (metres == null) return "unknown";
  return Math.abs(metres) < 999.5 ? `${number(metres)} m` : `${(metres / 1000).toFixed(2)} km`;
}
export function duration(seconds) {
  if (seconds == null) return "unknown";
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${Math.max(minutes, seconds && 1)} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
export const spaced = (key) => key.replace(/[_-]/g, " ");
export const words = (key) => key.charAt(0).toUpperCase() + spaced(key.slice(1));

/** Shows a slider's value in its label, in `unit`. */
export function showValue(slider, unit) {
  fill(document.querySelector(`output[for=${slider.id}]`), `${number(slider.value)} ${unit}`);
}

export function addOptions(select, values, label = words) {
  select.append(...values.map((value) => el("option", { value }, label(value))));
}
