// Finds ids, texts, labels, and the numbers of clusters and groups.

import { clusters, columns, isKept, isSite, kinds, labelNames, labels } from "./result.js";
import { names, texts } from "./result.js";

let lowerNames, lowerTexts;

// Whether the page has cut a name short that may have been the `whole` one.
const isStartOf = (whole, name) => name.endsWith("…") && whole.startsWith(name.slice(0, -1));

// The points that have an `id` for certain, or else those whose own is cut short and may be that.
function holdersOf(id, points) {
  const lower = id.toLowerCase();
  const tests = [
    (point) => names[point] === id,
    (point) => lowerNames[point] === lower,
    (point) => isStartOf(lower, lowerNames[point]),
  ];
  return tests.map((test) => points.filter(test)).find((found) => found.length > 0) ?? [];
}

// Gives the `points` whose id, text or label holds the text, in any case, and whether any `isTold` by
// the last two; the `holders` of that id, and the `exact` one to open; the `parts` with that number;
// and if the text has a `noun`, as "group 3" has, the part that it has `named`.
export function search(text) {
  lowerNames ??= names.map((name) => name.toLowerCase());
  lowerTexts ??= texts?.map((own) => own.toLowerCase().replace(/\s+/g, " "));
  const [lower, points] = [text.toLowerCase(), []];
  const words = lower.replace(/\s+/g, " ");
  const holds = (name) => name.includes(lower) || isStartOf(lower, name);
  const isLabel = labelNames.map((name) => holds(name.toLowerCase()));
  const tells = (point) =>
    lowerTexts?.[point].includes(words) ||
    isLabel[labels?.numbers[point]] ||
    (words === "kept" && isKept(point));
  lowerNames.forEach((name, point) => {
    if (holds(name) || tells(point)) points.push(point);
  });
  const holders = holdersOf(text, points);
  // A site may have the id of a point.
  const own = holders.filter((point) => holders.length === 1 || !isSite(point));
  const [, noun, digits] = words.match(/^(?:(cluster|group\d*?) ?)?#?(\d+)$/) ?? [];
  const numbered = kinds.filter((kind) => digits && (noun ?? kind.noun) === kind.noun);
  const parts = [
    ...numbered.map((kind) => kind.parts.get(Number(digits))),
    clusters.parts.get(words),
  ].filter(Boolean);
  const named = digits && !noun ? undefined : parts[0];
  const exact = own.length === 1 ? own[0] : undefined;
  return { text, points, isTold: points.some(tells), holders, exact, parts, noun, named };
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
