// The frame of the map, with round values along the axes that have a meaning.

import { shape, shortened } from "./elements.js";

// In pixels: the least room for a tick, and about the width of a letter.
const TICK_ROOM = 56;
const LETTER = 7;

// A coordinate's value at a whole `step`, with no more digits than the step has.
export function valueAt({ middle, power }, step) {
  const value = Number(`${middle + step}e${power}`);
  const isPlain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e15);
  return isPlain ? String(value) : value.toExponential();
}

// The labels along `length` pixels around a `centre`, each with its distance from the lower end.
function ticksOf(coordinate, centre, scale, length) {
  const low = centre - length / 2 / scale;
  for (let power = Math.max(1, 10 ** Math.floor(Math.log10(TICK_ROOM / scale))); ; power *= 10) {
    for (const gap of [power, 2 * power, 5 * power].filter((gap) => gap * scale >= TICK_ROOM)) {
      const first = Math.ceil((coordinate.middle + low) / gap) * gap - coordinate.middle;
      const steps = Array.from({ length: length / scale / gap + 1 }, (_, n) => first + n * gap);
      const ticks = steps.map((step) => [(step - low) * scale, valueAt(coordinate, step)]);
      const half = ([, label]) => (LETTER * (label.length + 1)) / 2;
      if (ticks.every((tick) => 2 * half(tick) < gap * scale))
        return ticks.filter((tick) => tick[0] >= half(tick) && tick[0] <= length - half(tick));
    }
  }
}

// The shapes around a `view`, whose canvas begins so far from the `left`.
export function axesOf(view, coordinates, left) {
  const { width, height } = view;
  const frame = { x: left + 0.5, y: 0.5, width: width - 1, height: height - 1 };
  const axis = (coordinate, side) => {
    const length = [width, height][side];
    if (coordinate.title === null || !(view.scales[side] > 0)) return [];
    // The upright axis is the other one turned, so that a long label takes no more room.
    const [transform, out] = side
      ? [`translate(${left} ${height}) rotate(-90)`, -1]
      : [`translate(${left} ${height})`, 1];
    const text = (x, gap, words, kind) =>
      shape("text", { x, y: out * gap + 4, class: kind }, words);
    const ticks = ticksOf(coordinate, view.centre[side], view.scales[side], length);
    const marks = ticks.map(([place]) => `M${place} 0v${4 * out}`).join("");
    return shape(
      "g",
      { transform },
      shape("path", { d: marks, stroke: "#5c6675" }),
      ...ticks.map(([place, label]) => text(place, 13, label, "tick")),
      text(length / 2, 30, shortened(coordinate.title, Math.floor(length / LETTER)), "title"),
    );
  };
  return [
    shape("rect", { ...frame, fill: "none", stroke: "#aab2bf" }),
    ...coordinates.flatMap(axis),
  ];
}
