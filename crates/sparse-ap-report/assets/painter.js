// Paints the points that are in view, with lines to their exemplars, marks and names.

import { shortened } from "./elements.js";
import { clusters, isAssigned, isClosed, isExemplar, isKept, names, settings } from "./result.js";

// With more points in view, each is a plain square.
const MOST_ROUND = 6000;
// More lines to exemplars, or more marks, would hide the points.
const MOST_JOINED = 2000;
const MOST_MARKS = 150;
const MOST_NAMED = 25;
const LONGEST_NAME = 24;
const INK = "#222831";
const PALE = new Set([settings.muted, settings.neutral, ...settings.tints]);

// Paths from the middle of a mark with the radius `r`.
const RING = (r) => `m${-r} 0a${r} ${r} 0 0 0 ${2 * r} 0a${r} ${r} 0 0 0 ${-2 * r} 0`;
const SQUARE = (r) => `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z`;
const DIAMOND = (r) => `m${-r} 0l${r} ${r}l${r} ${-r}l${-r} ${-r}z`;
const CROSS = (r) => `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;

export class Painter {
  constructor(canvas, view) {
    Object.assign(this, {
      canvas,
      view,
      pen: canvas.getContext("2d", { willReadFrequently: true }),
    });
  }

  // Where some points are `chosen`, the others fade. The `marked` one gets a ring. Where the exemplars are
  // too many to name, the `landmarks()` are: pairs of a point and a name.
  paint(visible, colours, { chosen, marked, landmarks }) {
    const { canvas, pen, view } = this;
    [canvas.width, canvas.height] = [view.width, view.height].map(
      (side) => side * devicePixelRatio,
    );
    pen.scale(devicePixelRatio, devicePixelRatio);
    const radius = Math.min(4, Math.max(0.5, view.width / 6 / Math.sqrt(visible.length)));
    const bright = chosen ? visible.filter((point) => chosen.has(point)) : visible;
    const colour = (point) => colours[point];
    if (chosen) this.dots(visible, radius, 0.2, colour);
    if (bright.length <= MOST_JOINED) this.rays(bright.filter(isAssigned), colour);
    const closed = bright.filter(isClosed);
    const hasCrosses = closed.length <= MOST_JOINED;
    const dotted = hasCrosses ? bright.filter((point) => !isClosed(point)) : bright;
    const size = chosen && bright.length <= MOST_ROUND ? Math.max(radius, 2) : radius;
    // A dark edge sets chosen points apart from faded ones, where their colour is too pale for that.
    const pale = chosen ? dotted.filter((point) => PALE.has(colours[point])) : [];
    this.dots(pale, size + 1, 1, () => INK);
    this.dots(dotted, size, 1, colour);
    if (hasCrosses) this.marks(closed, 2.5, 0.7, CROSS);
    const exemplars = bright.filter(isExemplar).sort((a, b) => a - b);
    const [kept, isCrowded] = [exemplars.filter(isKept), exemplars.length > MOST_MARKS];
    if (!isCrowded) this.marks(exemplars, radius + 1.5, 1.2, settings.hasSites ? SQUARE : RING);
    if (kept.length <= MOST_MARKS) this.marks(kept, 1.5 * radius + 6, 1.2, DIAMOND);
    const own = marked === undefined ? [] : [marked];
    this.marks(own, radius + 6, 2, RING);
    const named = [...own, ...exemplars.slice(0, MOST_MARKS)].map((point) => [point, names[point]]);
    this.write(isCrowded && !chosen ? landmarks() : named);
  }

  dots(points, radius, opacity, colour) {
    if (points.length > MOST_ROUND) return this.squares(points, radius, opacity, colour);
    const { pen, view } = this;
    pen.globalAlpha = opacity;
    for (const point of points) {
      pen.fillStyle = colour(point);
      pen.beginPath();
      pen.arc(view.x(point), view.y(point), radius, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 1;
  }

  // Setting the pixels is ten times as fast as drawing so many shapes.
  squares(points, radius, opacity, colour) {
    const { pen, view } = this;
    const { width, height } = this.canvas;
    const image = pen.getImageData(0, 0, width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const pixelOf = (code) => {
      const channels = [1, 3, 5].map((at) => Number.parseInt(code.slice(at, at + 2), 16));
      return new Uint32Array(Uint8Array.of(...channels, 255 * opacity).buffer)[0];
    };
    const known = new Map();
    const side = Math.ceil(2 * radius * devicePixelRatio);
    const start = (place, room) =>
      Math.max(0, Math.min(room - side, Math.round(place * devicePixelRatio - side / 2)));
    for (const point of points) {
      const own = colour(point);
      const pixel = known.get(own) ?? known.set(own, pixelOf(own)).get(own);
      const corner = start(view.y(point), height) * width + start(view.x(point), width);
      for (let row = 0; row < side; row++) {
        for (let column = 0; column < side; column++) pixels[corner + row * width + column] = pixel;
      }
    }
    pen.putImageData(image, 0, 0);
  }

  rays(points, colour) {
    const { pen, view } = this;
    pen.globalAlpha = 0.25;
    for (const point of points) {
      pen.strokeStyle = colour(point);
      pen.beginPath();
      for (const end of [point, clusters.of[point].lead]) pen.lineTo(view.x(end), view.y(end));
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  marks(points, radius, lineWidth, outline) {
    const { pen, view } = this;
    Object.assign(pen, { strokeStyle: INK, lineWidth });
    for (const point of points)
      pen.stroke(new Path2D(`M${view.x(point)} ${view.y(point)}${outline(radius)}`));
  }

  // The first names that have room, each beside its point.
  write(pairs) {
    const { pen, view } = this;
    Object.assign(pen, {
      font: "12px system-ui",
      fillStyle: INK,
      strokeStyle: "white",
      lineWidth: 3,
      lineJoin: "round",
    });
    const taken = [];
    for (const [point, whole] of pairs) {
      const name = shortened(whole, LONGEST_NAME);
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
