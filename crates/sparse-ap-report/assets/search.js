// Finds ids, texts, labels, and the numbers of clusters and groups.

import { clusters, columns, isKept, kinds, labelNames, labels, names, texts } from "./result.js";

let lowerNames, lowerTexts;

// Gives the `points` whose id, text or label holds the text, in any case; the `exact` one with that id;
// the `parts` with that number; and the one that it has `named`, as "group 3" does.
export function search(text) {
  lowerNames ??= names.map((name) => name.toLowerCase());
  lowerTexts ??= texts?.map((own) => own.toLowerCase().replace(/\s+/g, " "));
  const [wanted, points] = [text.toLowerCase().replace(/\s+/g, " "), []];
  const isCutShort = (name) => name.endsWith("…") && wanted.startsWith(name.slice(0, -1));
  const holds = (name) => name.includes(wanted) || isCutShort(name);
  const isLabel = labelNames.map((name) => holds(name.toLowerCase()));
  lowerNames.forEach((name, point) => {
    const isTold = lowerTexts?.[point].includes(wanted) || isLabel[labels?.numbers[point]];
    const isId = name.includes(text.toLowerCase()) || isCutShort(name);
    if (isId || isTold || (wanted === "kept" && isKept(point))) points.push(point);
  });
  const exact =
    points.find((point) => names[point] === text) ??
    points.find((point) => lowerNames[point] === text.toLowerCase());
  const [, noun, digits] = wanted.match(/^(?:(cluster|group\d*?) ?)?#?(\d+)$/) ?? [];
  const numbered = kinds.filter((kind) => digits && (noun ?? kind.noun) === kind.noun);
  const parts = [
    ...numbered.map((kind) => kind.parts.get(Number(digits))),
    clusters.parts.get(wanted),
  ].filter(Boolean);
  return { text, points, exact, parts, named: digits && !noun ? undefined : parts[0] };
}

// Whether a point that the page leaves out may have this id. `left_out.rs` has made the filter.
export function mayBeLeftOut(id) {
  if (!columns.left_out) return false;
  const { filter, probes } = columns.left_out;
  const mix = (hash, byte) => Math.imul(hash ^ byte, 0x01000193);
  let hash = new TextEncoder().encode(id).reduce(mix, 0x811c9dc5);
  return Array.from({ length: probes }).every(() => {
    hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
    return filter[(hash >>> 5) % filter.length] & (1 << hash);
  });
}
