// The ways to colour the points. Each gives a point's `key` and a key's `colour`, and
// has `entries` for a legend: pairs of a key and a name. Of all `count`, those past the first `named`
// are muted. The key null has the name `gap`. If it `hasPlaces`, the map may write those names where they lie.

import { rounded } from "./elements.js";
import { clusters, columns, hasFit, labelNames, labels, levels, misfit } from "./result.js";
import { names, settings, UNASSIGNED } from "./result.js";

// Only the largest parts have a colour of their own.
export function colourOf(kind, number) {
  if (typeof number !== "number") return settings.neutral;
  const rank = kind === clusters ? clusters.parts.get(number).row : kind.largest.indexOf(number);
  const { palette, tints, muted } = settings;
  return palette[rank] ?? (kind === clusters ? tints[rank % tints.length] : muted);
}

function byPartition(kind, key, numbers, nameOf) {
  const isSmaller = (number) => !kind.largest.includes(number);
  return {
    key,
    colour: (number) => colourOf(kind, number),
    entries: [...kind.largest, ...numbers.filter(isSmaller)].map((n) => [n, nameOf(n)]),
    named: kind.largest.length,
    count: kind.count,
    hasPlaces: true,
    gap: kind === labels ? "no label" : UNASSIGNED,
  };
}

function byParts(kind) {
  const parts = [...kind.parts.values()].filter((part) => part.isNumbered);
  const numbers = parts.sort((a, b) => b.size - a.size).map((part) => part.number);
  const key = (point) => (kind.of[point].isNumbered ? kind.of[point].number : null);
  return byPartition(kind, key, numbers, (number) => `${kind.noun} ${number}`);
}

const byLabel = () =>
  byPartition(
    labels,
    (point) => labels.numbers[point],
    [...labelNames.keys()],
    (number) => labelNames[number],
  );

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
    key: (point) => (hasFit(point) ? limits.findIndex((limit) => fit(point) <= limit) : null),
    colour: (step) => shades[step] ?? settings.neutral,
    entries: steps.map((step) => [step, `${bound} ${rounded(misfit(limits[step]))}`]),
    named: steps.length,
    count: steps.length,
    gap: clusters.parts.has(UNASSIGNED) ? "an exemplar, or unassigned" : "an exemplar",
  };
}

// The first is the usual one.
export const COLOURINGS = new Map([
  ...(labels ? [["label", byLabel]] : []),
  ...[...levels, clusters].map((kind) => [kind.noun, () => byParts(kind)]),
  [`${settings.measure} to the exemplar`, byFit],
]);
