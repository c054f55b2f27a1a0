// Builds elements. Strings only ever become text nodes, so no name is read as markup.

export const byId = (id) => document.getElementById(id);

export const element = (name, ...parts) => filled(document.createElement(name), ...parts);

export const shape = (name, ...parts) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), ...parts);

function filled(made, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, value);
  }
  made.append(...children.filter((child) => child !== undefined));
  return made;
}

export function button(attributes, action, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    action();
  });
  return made;
}

export const link = (action, ...children) => button({ class: "plain link" }, action, ...children);

export const hint = (...children) => element("div", { class: "hint" }, ...children);

// Its words come from the style, so that they are not copied with the id before them.
export const tag = (words) => element("span", { class: "tag", "data-tag": words });

// The items, each of which is a list, with a `separator` between them.
export const joined = (items, separator) => items.flatMap((item) => [separator, ...item]).slice(1);

// Keeps a name's writing direction from turning the text around it. A line may break between its words.
export const isolated = (name) =>
  element("bdi", {}, ...name.split(/(?<=[_|])/).flatMap((word) => [word, element("wbr", {})]));

// A point's text, below its id. A brief one is cut off after a few lines.
export const shownText = (text, isBrief) =>
  text ? element("div", { class: isBrief ? "text brief" : "text", dir: "auto" }, text) : undefined;

// A border, since printers leave backgrounds out.
export const swatch = (colour) => element("span", { class: "swatch", style: `color:${colour}` });

export const grouped = (count) => count.toLocaleString("en-US");

export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

// A sum of weights, without what rounding has added to it.
export const amount = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 10 });

export function shortened(name, length) {
  const letters = [...name];
  return letters.length > length ? `${letters.slice(0, length).join("")}…` : name;
}

export function rounded(value) {
  if (value === null) return "";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e9)) return value.toExponential(3);
  return String(size >= 1e4 ? Math.round(value) : Number(value.toPrecision(4)));
}
