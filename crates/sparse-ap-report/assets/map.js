// The map: points on a canvas, with a legend and names.

import { button, byId, counted, element, isolated, rounded, swatch } from "./elements.js";
import { shownText } from "./elements.js";
import { clusterOf, colourOf, columns, groupOf, groups, isAssigned } from "./result.js";
import { isExemplar, labelNames, labelOf, misfit, names, settings, texts } from "./result.js";
import { Viewport } from "./viewport.js";

// With more points in view, each is a plain square.
const MOST_ROUND = 6000;
// More lines to exemplars would hide the points.
const MOST_JOINED = 2000;
const MOST_RINGS = 150;
const MOST_NAMED = 25;
const MOST_IN_LEGEND = 100;
const LONGEST_NAME = 24;
// In pixels: a pointer that is further from every point is on none.
const REACH = 14;
const INK = "#222831";

const hasFit = (point) => isAssigned(point) && !isExemplar(point);

function byFit() {
  const fit = (point) => misfit(columns.fit[point]);
  const fits = Float64Array.from([...names.keys()].filter(hasFit).map(fit)).sort();
  const { shades } = settings;
  const limits = shades.map(
    (_, step) => fits[Math.ceil(((step + 1) * fits.length) / shades.length) - 1],
  );
  const steps = [...shades.keys()].filter((step) => limits[step] !== limits[step - 1]);
  const bound = settings.isDistance ? "≤" : "≥";
  return {
    kind: (point) => (hasFit(point) ? limits.findIndex((limit) => fit(point) <= limit) : null),
    colour: (step) => shades[step],
    legend: steps.map((step) => [step, `${bound} ${rounded(misfit(limits[step]))}`]),
  };
}

// Each gives a point's kind or null, the colour of a kind, and the kinds that have names.
const COLOURINGS = {
  label:
    columns.label &&
    (() => ({
      kind: (point) => columns.label[point],
      colour: colourOf,
      legend: [...labelNames.entries()],
    })),
  group:
    columns.group &&
    (() => ({
      kind: (point) => columns.group[point],
      colour: colourOf,
      legend: groups.map(({ number }) => [number, `group ${number}`]),
    })),
  cluster: () => ({ kind: (point) => clusterOf[point].number, colour: colourOf, legend: [] }),
  [`${settings.measure} to the exemplar`]: byFit,
};

export class PointMap {
  // `open(point)` is called when one is clicked.
  constructor(open) {
    this.canvas = byId("canvas");
    this.pen = this.canvas.getContext("2d", { willReadFrequently: true });
    this.visible = [];
    // Listed by cluster, the smallest clusters would always lie on top.
    this.order = [...names.keys()];
    this.order.forEach((point, place, order) => {
      const other = Math.floor(((place * 0.618034) % 1) * place);
      [order[place], order[other]] = [order[other], point];
    });
    this.view = new Viewport(this.canvas, columns.places, {
      change: () => this.redraw(),
      hover: (place) => this.tell(place && this.nearest(place)),
      pick: (place, reach) => {
        const point = this.nearest(place, reach);
        if (point !== undefined) open(point);
        this.tell(point);
      },
    });
    byId("zoom-in").addEventListener("click", () => this.view.step(1));
    byId("zoom-out").addEventListener("click", () => this.view.step(-1));
    byId("zoom-reset").addEventListener("click", () => this.view.showAll());
    // The legend is one stop for Tab, and the arrows move within it.
    byId("legend").addEventListener("keydown", (event) => {
      const { previousSibling, nextSibling } = event.target.closest("li") ?? {};
      const other = { ArrowLeft: previousSibling, ArrowRight: nextSibling }[event.key];
      other?.querySelector("button")?.focus();
    });
    const choice = byId("colouring");
    const offered = Object.keys(COLOURINGS).filter((name) => COLOURINGS[name]);
    choice.append(...offered.map((name) => element("option", {}, name)));
    choice.addEventListener("change", () => this.colourBy(choice.value));
    this.colourBy(choice.value);
    const [across, up] = settings.axes ?? [];
    byId("map-hint").append(
      ...(settings.axes
        ? ["Across: ", isolated(across), ...(up ? [". Up: ", isolated(up)] : []), ". "]
        : ["Similar points lie close together; long distances mean little. "]),
      "Scroll to zoom, drag to move, and click a point to open its cluster.",
    );
  }

  colourBy(name) {
    const { kind, colour, legend } = COLOURINGS[name]();
    byId("explorer").dataset.colouring = name;
    const kinds = names.map((_, point) => kind(point));
    this.colours = kinds.map((kind) => (kind === null ? settings.neutral : colour(kind)));
    const entry = ([kind, name], place) => {
      const choose = () => {
        const wasChosen = made.ariaPressed === "true";
        this.highlight(wasChosen ? undefined : this.order.filter((point) => kinds[point] === kind));
        made.ariaPressed = String(!wasChosen);
      };
      const made = button(
        { class: "plain", "aria-pressed": false, tabindex: place === 0 ? 0 : -1 },
        choose,
        swatch(colour(kind)),
        isolated(name),
      );
      return element("li", {}, made);
    };
    const more = legend.length - MOST_IN_LEGEND;
    byId("legend").replaceChildren(...legend.slice(0, MOST_IN_LEGEND).map(entry));
    if (more > 0) byId("legend").append(element("li", {}, `and ${counted(more, "other")}`));
    this.redraw();
  }

  // Fades all other points, and rings the `marked` one. Without points, none is faded.
  highlight(points, marked) {
    [this.chosen, this.marked] = [points && new Set(points), marked];
    for (const entry of byId("legend").querySelectorAll("button")) entry.ariaPressed = "false";
    this.redraw();
  }

  // No closer than leaves about a hundred points in view.
  visit(points) {
    this.view.show(points, Math.sqrt(names.length) / 8);
  }

  nearest([x, y], reach = REACH) {
    let [best, least] = [undefined, reach ** 2];
    for (const point of this.visible) {
      const squared = (this.view.x(point) - x) ** 2 + (this.view.y(point) - y) ** 2;
      if (squared < least) [best, least] = [point, squared];
    }
    return best;
  }

  tell(point) {
    const tip = byId("tip");
    tip.hidden = point === undefined;
    if (tip.hidden) return;
    const [cluster, group, label] = [clusterOf[point], groupOf(point), labelOf(point)];
    const membership = () => [
      [
        `cluster ${cluster.number}, of ${counted(cluster.size, "point")}`,
        group && `; group ${group.number}`,
      ],
      isExemplar(point)
        ? ["its exemplar"]
        : [`${settings.measure} ${rounded(columns.fit[point])} to `, isolated(names[cluster.lead])],
    ];
    const lines = [
      [element("b", {}, isolated(names[point])), shownText(texts?.[point], true)],
      ...(isAssigned(point) ? membership() : [["unassigned"]]),
      label === undefined ? [] : ["label: ", isolated(label)],
    ];
    tip.replaceChildren(...lines.map((line) => element("div", {}, ...line)));
    const beside = (place, side, room) =>
      `${Math.max(0, place + 12 + side > room ? place - 12 - side : place + 12)}px`;
    tip.style.left = beside(this.view.x(point), tip.offsetWidth, this.view.width);
    tip.style.top = beside(this.view.y(point), tip.offsetHeight, this.view.height);
  }

  redraw() {
    this.tell(undefined);
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { canvas, pen, view, chosen } = this;
    [canvas.width, canvas.height] = [view.width, view.height].map(
      (side) => side * devicePixelRatio,
    );
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.visible = this.order.filter((point) => view.shows(point));
    const radius = Math.min(4, Math.max(0.5, view.width / 6 / Math.sqrt(this.visible.length)));
    const bright = chosen ? this.visible.filter((point) => chosen.has(point)) : this.visible;
    if (chosen) this.dots(this.visible, radius, 0.2);
    if (bright.length <= MOST_JOINED) this.rays(bright.filter(isAssigned));
    this.dots(bright, chosen && bright.length <= MOST_ROUND ? Math.max(radius, 2) : radius, 1);
    const exemplars = bright.filter(isExemplar).sort((a, b) => a - b);
    if (exemplars.length <= MOST_RINGS) this.rings(exemplars, radius + 1.5, 1.2);
    const marked = this.marked === undefined ? [] : [this.marked];
    this.rings(marked, radius + 6, 2);
    const isOverview = exemplars.length > MOST_RINGS && !chosen;
    this.write([...marked, ...(isOverview ? [] : exemplars.slice(0, MOST_RINGS))]);
  }

  dots(points, radius, opacity) {
    if (points.length > MOST_ROUND) return this.squares(points, radius, opacity);
    const { pen, view } = this;
    pen.globalAlpha = opacity;
    for (const point of points) {
      const isTooPale = this.chosen?.has(point) && this.colours[point] === settings.neutral;
      pen.fillStyle = isTooPale ? INK : this.colours[point];
      pen.beginPath();
      pen.arc(view.x(point), view.y(point), radius, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 1;
  }

  // Setting the pixels is ten times as fast as drawing so many shapes.
  squares(points, radius, opacity) {
    const { pen, view } = this;
    const { width, height } = this.canvas;
    const image = pen.getImageData(0, 0, width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const pixelOf = (colour) => {
      const channels = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
      return new Uint32Array(Uint8Array.of(...channels, 255 * opacity).buffer)[0];
    };
    const { palette, shades, neutral } = settings;
    const known = new Map(
      [...palette, ...shades, neutral].map((colour) => [colour, pixelOf(colour)]),
    );
    const side = Math.ceil(2 * radius * devicePixelRatio);
    const start = (place, room) =>
      Math.max(0, Math.min(room - side, Math.round(place * devicePixelRatio - side / 2)));
    for (const point of points) {
      const pixel = known.get(this.colours[point]);
      const corner = start(view.y(point), height) * width + start(view.x(point), width);
      for (let row = 0; row < side; row++) {
        for (let column = 0; column < side; column++) pixels[corner + row * width + column] = pixel;
      }
    }
    pen.putImageData(image, 0, 0);
  }

  rays(points) {
    const { pen, view } = this;
    pen.globalAlpha = 0.25;
    for (const point of points) {
      pen.strokeStyle = this.colours[point];
      pen.beginPath();
      for (const end of [point, clusterOf[point].lead]) pen.lineTo(view.x(end), view.y(end));
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  rings(points, radius, lineWidth) {
    const { pen, view } = this;
    Object.assign(pen, { strokeStyle: INK, lineWidth });
    for (const point of points) {
      pen.beginPath();
      pen.arc(view.x(point), view.y(point), radius, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  // The names of the first points that have room.
  write(points) {
    const { pen, view } = this;
    Object.assign(pen, {
      font: "12px system-ui",
      fillStyle: INK,
      strokeStyle: "white",
      lineWidth: 3,
      lineJoin: "round",
    });
    const taken = [];
    for (const point of points) {
      const letters = [...names[point]];
      const name =
        letters.length > LONGEST_NAME
          ? `${letters.slice(0, LONGEST_NAME).join("")}…`
          : names[point];
      const { width } = pen.measureText(name);
      const [x, y] = [
        Math.min(view.x(point) + 8, view.width - width - 2),
        Math.max(view.y(point) - 7, 12),
      ];
      const overlaps = (other) =>
        Math.abs(other.y - y) < 16 && x < other.x + other.width + 6 && other.x < x + width + 6;
      if (taken.length === MOST_NAMED || taken.some(overlaps)) continue;
      taken.push({ x, y, width });
      pen.strokeText(name, x, y);
      pen.fillText(name, x, y);
    }
  }
}
