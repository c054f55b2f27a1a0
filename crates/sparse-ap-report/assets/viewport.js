// Which part of a plane a canvas shows, and how the mouse, fingers and keys change that.

const MARGIN = 16;
const MOST_ZOOM = 1e4;
// A pointer that moves fewer pixels than this has clicked.
const SLIP = 5;
const STEP = 1.6;
const LEAST_IN_VIEW = 100;
// Where the points would fill less than one part in so many of one side, that axis is stretched.
const THINNEST = 6;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Viewport {
  // `on` has `change()`, and `hover(place)` and `pick(place)` with places in pixels.
  constructor(canvas, on) {
    Object.assign(this, { canvas, on, pointers: new Map(), moved: 0 });
    new ResizeObserver(() => this.changed()).observe(canvas);
    canvas.addEventListener("wheel", (event) => this.roll(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerleave", () => on.hover());
    canvas.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      this.moved = this.pointers.size > 1 ? SLIP : 0;
    });
    canvas.addEventListener("pointerup", (event) => {
      this.pointers.delete(event.pointerId);
      if (this.moved < SLIP) on.pick([event.offsetX, event.offsetY]);
    });
  }

  // Lays two coordinates along the axes. All places are in their steps.
  lay(coordinates) {
    [this.xs, this.ys] = coordinates.map(({ steps }) => steps);
    this.whole = this.bounds(this.xs.keys());
    const [across, up] = coordinates.map(({ power, unit }) => 10 ** power / unit);
    const [width, height] = this.whole.sides;
    const flatness = width && height ? (width * across) / (height * up) : 1;
    // How much longer a distance is drawn upwards than across, and the same for a step.
    this.stretch = flatness > THINNEST || flatness < 1 / THINNEST ? flatness : 1;
    this.aspect = width && height ? (this.stretch * up) / across : 1;
    this.showAll();
  }

  bounds(points) {
    let [left, right, low, high] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const point of points) {
      left = Math.min(left, this.xs[point]);
      right = Math.max(right, this.xs[point]);
      low = Math.min(low, this.ys[point]);
      high = Math.max(high, this.ys[point]);
    }
    return { centre: [(left + right) / 2, (low + high) / 2], sides: [right - left, high - low] };
  }

  scaleFor({ sides }) {
    const room = [this.width, this.height].map((side) => side - 2 * MARGIN);
    return Math.min(room[0] / (sides[0] || 1), room[1] / (this.aspect * sides[1] || 1));
  }

  measure() {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const scale = this.zoom * this.scaleFor(this.whole);
    this.scales = [scale, scale * this.aspect];
    // Until the map is zoomed, a finger on it scrolls the page.
    this.canvas.style.touchAction = this.zoom > 1 ? "none" : "pan-y";
  }

  changed() {
    this.measure();
    this.on.change();
  }

  x(point) {
    return this.width / 2 + (this.xs[point] - this.centre[0]) * this.scales[0];
  }

  y(point) {
    return this.height / 2 - (this.ys[point] - this.centre[1]) * this.scales[1];
  }

  shows(point) {
    const x = this.x(point);
    const y = this.y(point);
    return x >= 0 && x <= this.width && y >= 0 && y <= this.height;
  }

  middle() {
    return [this.width / 2, this.height / 2];
  }

  showAll() {
    [this.centre, this.zoom] = [this.whole.centre, 1];
    this.changed();
  }

  // With some of their surroundings, and no closer than leaves some other points in view.
  show(points) {
    const bounds = this.bounds(points);
    const [x, y] = bounds.centre;
    const reach = (_, point) => Math.hypot(this.xs[point] - x, (this.ys[point] - y) * this.aspect);
    const reaches = Float64Array.from(this.xs, reach).sort();
    const side = 2 * reaches[Math.min(LEAST_IN_VIEW, reaches.length - 1)];
    const scale = Math.min(
      0.6 * this.scaleFor(bounds),
      this.scaleFor({ sides: [side, side / this.aspect] }),
    );
    this.zoom = scale / this.scaleFor(this.whole);
    this.centre = bounds.centre;
    if (this.zoom > 1) this.changed();
    else this.showAll();
  }

  pan(dx, dy) {
    this.centre = [this.centre[0] - dx / this.scales[0], this.centre[1] + dy / this.scales[1]];
    this.changed();
  }

  // The place `[x, y]` stays where it is.
  magnify(factor, [x, y] = this.middle()) {
    const most = Math.max(MOST_ZOOM, ...this.whole.sides);
    const zoom = Math.min(this.zoom * factor, most);
    if (zoom <= 1) return this.showAll();
    const shift = 1 - zoom / this.zoom;
    this.zoom = zoom;
    this.measure();
    this.pan(shift * (x - this.width / 2), shift * (y - this.height / 2));
  }

  step(direction) {
    this.magnify(STEP ** direction);
  }

  roll(event) {
    // With nothing left to zoom out of, the page scrolls on.
    if (event.deltaY > 0 && this.zoom === 1) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.magnify(Math.exp(-pixels / (event.ctrlKey ? 100 : 300)), [event.offsetX, event.offsetY]);
  }

  move(event) {
    const [place, last] = [[event.offsetX, event.offsetY], this.pointers.get(event.pointerId)];
    if (!last) return this.on.hover(place);
    const other = [...this.pointers.values()].find((each) => each !== last);
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    this.pointers.set(event.pointerId, place);
    this.moved += apart(place, last);
    if (other) this.magnify(apart(place, other) / (apart(last, other) || 1), other);
    else this.pan(place[0] - last[0], place[1] - last[1]);
  }

  press(event) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) this.pan(...ARROWS[key].map((way) => (way * this.width) / 10));
    else if (key === "+" || key === "=") this.step(1);
    else if (key === "-") this.step(-1);
    else if (key === "0") this.showAll();
    else if (key === "Enter") this.on.pick(this.middle(), Infinity);
    else return;
    event.preventDefault();
  }
}
