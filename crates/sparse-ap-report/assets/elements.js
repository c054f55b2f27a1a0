// Builds elements. Strings only ever become text nodes, so no name is read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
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

// Keeps a name's writing direction from turning the text around it.
export const isolated = (name) => element("bdi", {}, name);

// A point's text, below its id. A brief one is cut off after a few lines.
export const shownText = (text, isBrief) =>
  text ? element("div", { class: isBrief ? "text brief" : "text", dir: "auto" }, text) : undefined;

export const swatch = (colour) =>
  element("span", { class: "swatch", style: `background:${colour}` });

export const grouped = (count) => count.toLocaleString("en-US");

export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export function rounded(value) {
  if (value === null) return "";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e9)) return value.toExponential(3);
  return String(size >= 1e4 ? Math.round(value) : Number(value.toPrecision(4)));
}
