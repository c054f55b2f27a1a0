// Saves a plot or the map as SVG or PNG, with its title and its legend.

import { element, link, shape, shortened } from "./elements.js";
import { download } from "./sheets.js";

// In pixels.
const TITLE_ROOM = 34;
const LINE = 17;
const PADDING = 8;
const LONGEST_ENTRY = 80;
// A PNG has this many pixels for each of those.
const SHARPNESS = 2;

function widthOf(text, font) {
  const pen = Object.assign(element("canvas", {}).getContext("2d"), { font });
  return Math.ceil(pen.measureText(text).width);
}

// XML can hold no control characters.
const printable = (text) => text.replace(/[\p{Cc}\ufffe\uffff]/gu, " ");

// The `body` is an SVG element with a width and a height. Each entry of the `legend` has a `name`, and
// a `colour` or a `sign`.
function framed({ title, body, legend = [], notes = [] }) {
  const [inner, tall] = [body.width, body.height].map((side) => side.baseVal.value);
  const shown = legend.map(({ name }) => ` ${shortened(name, LONGEST_ENTRY)}`);
  const widest = (texts) => Math.max(0, ...texts.map((text) => widthOf(text, "12px sans-serif")));
  const column = widest(shown) + 2 * LINE;
  const room = Math.max(inner, widthOf(title, "bold 15px sans-serif"), widest(notes), column);
  const [width, perRow] = [room + 2 * PADDING, Math.floor(room / column)];
  const rows = Math.ceil(legend.length / perRow);
  const down = (row) => TITLE_ROOM + tall + (row + 1) * LINE;
  const entry = ({ colour, sign }, place) =>
    shape(
      "text",
      { x: PADDING + column * Math.floor(place / rows), y: down(place % rows) },
      shape("tspan", { fill: colour }, sign ?? "●"),
      shown[place],
    );
  const height = down(rows + notes.length);
  return shape(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      "font-family": "sans-serif",
      "font-size": 12,
    },
    shape("rect", { width, height, fill: "white" }),
    shape("text", { x: PADDING, y: 22, "font-size": 15, "font-weight": "bold" }, title),
    shape("g", { transform: `translate(${PADDING} ${TITLE_ROOM})` }, body),
    ...legend.map(entry),
    ...notes.map((note, row) => shape("text", { x: PADDING, y: down(rows + row) }, note)),
  );
}

async function pngOf(markup) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(markup)}` });
  await image.decode();
  const [width, height] = [image.width, image.height].map((side) => SHARPNESS * side);
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((done) => canvas.toBlob(done));
}

// `picture()` gives what `framed` takes.
export function pictureLinks(picture) {
  const save = async (extension) => {
    const shown = picture();
    const markup = printable(new XMLSerializer().serializeToString(framed(shown)));
    const blob =
      extension === "png" ? await pngOf(markup) : new Blob([markup], { type: "image/svg+xml" });
    download(shortened(shown.title, 60), extension, blob);
  };
  return ["svg", "png"].map((kind) => link(() => save(kind), `Save ${kind.toUpperCase()}`));
}

export function offerFigures() {
  for (const figure of document.querySelectorAll("figure")) {
    const [caption, svg] = ["figcaption", "svg"].map((name) => figure.querySelector(name));
    const title = caption.textContent;
    const links = pictureLinks(() => ({ title, body: svg.cloneNode(true) }));
    figure.append(element("div", { class: "hint actions" }, ...links));
  }
}
