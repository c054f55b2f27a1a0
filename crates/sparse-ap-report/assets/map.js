// The map: its controls, what it shows of a state, and what it tells of the point under the pointer.

import { axesOf, valueAt } from "./axes.js";
import { COLOURINGS } from "./colourings.js";
import { byId, counted, element, isolated, rounded, shape, shownText } from "./elements.js";
import { Legend } from "./legend.js";
import { Painter } from "./painter.js";
import { pictureLinks } from "./pictures.js";
import { clusters, columns, isAssigned, isClosed, isExemplar, labelOf, levels } from "./result.js";
import { isSite, names, roleOf, settings, texts } from "./result.js";
import { Viewport } from "./viewport.js";

// In pixels: a pointer that is further from every point is on none.
const REACH = 14;
const SIDES = ["across", "up"];

function tipLines(point) {
  const [cluster, label] = [clusters.of[point], labelOf(point)];
  const groups = levels.map((level) => `; ${level.of[point].name}`);
  const membership = () => [
    [`${cluster.name}, of ${counted(cluster.size, "point")}`, ...groups],
    isExemplar(point)
      ? [`its ${roleOf(point)}`]
      : [`${settings.measure} ${rounded(columns.fit[point])} to `, isolated(names[cluster.lead])],
  ];
  const features = columns.coordinates.slice(columns.coordinates.length > 2 ? 2 : 0);
  return [
    [element("b", {}, isolated(names[point])), shownText(texts?.[point], true)],
    ...(isAssigned(point) ? membership() : [[isClosed(point) ? "a closed site" : "unassigned"]]),
    label === undefined ? [] : ["label: ", isolated(label)],
    ...features
      .filter(({ title }) => title !== null)
      .map((feature) => [isolated(feature.title), `: ${valueAt(feature, feature.steps[point])}`]),
  ];
}

export class PointMap {
  // `go(changes)` changes the state, and `open(point)` opens a point's cluster, or with none clears the selection.
  constructor(go, open) {
    this.visible = [];
    // Listed by cluster, the smallest clusters would always lie on top.
    this.shuffled = [...names.keys()];
    this.shuffled.forEach((point, place, order) => {
      const other = Math.floor(((place * 0.618034) % 1) * place);
      [order[place], order[other]] = [order[other], point];
    });
    this.view = new Viewport(byId("canvas"), {
      change: () => this.redraw(),
      hover: (place) => this.tell(place && this.nearest(place)),
      pick: (place, reach) => {
        const point = this.nearest(place, reach);
        open(point);
        this.tell(point);
      },
    });
    this.painter = new Painter(byId("canvas"), this.view);
    this.legend = new Legend((pick) => go({ pick, open: undefined, point: undefined }));
    const actions = {
      clear: () => open(undefined),
      "zoom-in": () => this.view.step(1),
      "zoom-out": () => this.view.step(-1),
      "zoom-reset": () => this.view.showAll(),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
    byId("colour").append(
      ...[...COLOURINGS.keys()].map((name) => element("option", { value: name }, name)),
    );
    byId("colour").addEventListener("change", ({ target }) =>
      go({ colour: target.value, pick: undefined }),
    );
    const option = ({ title }, value) =>
      element("option", { value }, title ?? `neighbours ${value + 1}`);
    for (const side of SIDES) {
      byId(side).append(...columns.coordinates.map(option));
      byId(side).addEventListener("change", ({ target }) => go({ [side]: target.value }));
    }
    byId("coordinates").hidden = columns.coordinates.length === 2;
    byId("map-actions").append(...pictureLinks(() => this.picture()));
    // A sheet of paper has another width, and gets no frame of its own to draw in.
    matchMedia("print").addEventListener("change", () => {
      this.view.measure();
      this.draw();
    });
  }

  // `found` holds the points of a search. The map goes to an open part if it `shouldMove`.
  show(state, found, shouldMove) {
    this.colourBy(COLOURINGS.has(state.colour) ? state.colour : byId("colour").options[0].value);
    this.lay(
      SIDES.map(
        (side, usual) => columns.coordinates[Number(state[side])] ?? columns.coordinates[usual],
      ),
    );
    const picked =
      state.pick &&
      this.order.filter((point) => String(this.keys[point]) === state.pick && !isSite(point));
    const chosen = state.open?.members ?? (picked || found);
    [this.chosen, this.marked] = [chosen?.length > 0 ? new Set(chosen) : undefined, state.point];
    this.legend.show(this.colouring, this.hasGaps, state.pick);
    byId("clear").disabled = !chosen;
    const stress = state.open ? `, with ${state.open.name}` : "";
    byId("map-title").textContent = `Points by ${this.name}${stress}`;
    if (shouldMove && state.open) this.view.show(chosen);
    else if (shouldMove) this.view.showAll();
    this.redraw();
  }

  colourBy(name) {
    if (name === this.name) return;
    const colouring = COLOURINGS.get(name)();
    const keys = names.map((_, point) => colouring.key(point));
    const named = new Set(colouring.entries.slice(0, colouring.named).map(([key]) => key));
    const layers = [false, true].map((isOnTop) =>
      this.shuffled.filter((point) => named.has(keys[point]) === isOnTop),
    );
    Object.assign(this, { name, colouring, keys, order: layers[0].concat(layers[1]) });
    this.colours = keys.map(colouring.colour);
    this.hasGaps = keys.some((key, point) => key === null && !isSite(point));
    byId("colour").value = name;
  }

  lay(coordinates) {
    if (coordinates.every((coordinate, side) => coordinate === this.coordinates?.[side])) return;
    this.coordinates = coordinates;
    SIDES.forEach((side, place) => {
      byId(side).value = columns.coordinates.indexOf(coordinates[place]);
    });
    const isTitled = coordinates.some(({ title }) => title !== null);
    byId("frame").classList.toggle("titled", isTitled);
    this.view.lay(coordinates);
    const { stretch } = this.view;
    const times = rounded(Number(Math.max(stretch, 1 / stretch).toPrecision(2)));
    const isEven = coordinates[0].unit === coordinates[1].unit;
    this.notes = [
      !isTitled && "Similar points lie close together; long distances mean little.",
      stretch !== 1 &&
        `Distances ${stretch > 1 ? "upwards" : "across"} are drawn ${times} times too long.`,
      stretch === 1 &&
        !isEven &&
        "The axes have different scales, so that equal distances look equal.",
    ].filter(Boolean);
    byId("map-note").textContent = this.notes.join(" ");
  }

  nearest([x, y], reach = REACH, points = this.visible) {
    let [best, least] = [undefined, reach ** 2];
    for (const point of points) {
      const squared = (this.view.x(point) - x) ** 2 + (this.view.y(point) - y) ** 2;
      if (squared < least) [best, least] = [point, squared];
    }
    return best;
  }

  tell(point) {
    const [tip, left] = [byId("tip"), byId("canvas").offsetLeft];
    tip.hidden = point === undefined;
    if (tip.hidden) return;
    tip.replaceChildren(...tipLines(point).map((line) => element("div", {}, ...line)));
    const beside = (place, side, room) =>
      `${Math.max(0, place + 12 + side > room ? place - 12 - side : place + 12)}px`;
    tip.style.left = beside(left + this.view.x(point), tip.offsetWidth, left + this.view.width);
    tip.style.top = beside(this.view.y(point), tip.offsetHeight, this.view.height);
  }

  redraw() {
    this.tell(undefined);
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { view, chosen, marked } = this;
    if (view.width === 0) return;
    this.visible = this.order.filter((point) => view.shows(point));
    this.painter.paint(this.visible, this.colours, {
      chosen,
      marked,
      landmarks: () => this.landmarks(),
    });
    const { clientWidth, clientHeight } = byId("frame");
    byId("axes").setAttribute("viewBox", `0 0 ${clientWidth} ${clientHeight}`);
    byId("axes").replaceChildren(...axesOf(view, this.coordinates, byId("canvas").offsetLeft));
  }

  // For each part with a colour of its own: its name, and the point in view that is nearest to its middle.
  landmarks() {
    const { view, keys, colouring } = this;
    const entries = colouring.hasPlaces ? colouring.entries.slice(0, colouring.named) : [];
    const members = new Map(entries.map(([key]) => [key, []]));
    for (const point of this.visible) members.get(keys[point])?.push(point);
    return entries.flatMap(([key, name]) => {
      const points = members.get(key);
      const median = (place) => Float64Array.from(points, place).sort()[points.length >> 1];
      const middle = [median((point) => view.x(point)), median((point) => view.y(point))];
      return points.length > 0 ? [[this.nearest(middle, Infinity, points), name]] : [];
    });
  }

  picture() {
    const [body, canvas, frame] = [byId("axes").cloneNode(true), byId("canvas"), byId("frame")];
    const { width, height } = this.view;
    body.setAttribute("width", frame.clientWidth);
    body.setAttribute("height", frame.clientHeight);
    body.prepend(shape("image", { x: canvas.offsetLeft, width, height, href: canvas.toDataURL() }));
    const title = byId("map-title").textContent;
    return { title, body, legend: this.legend.entries, notes: this.notes };
  }
}
