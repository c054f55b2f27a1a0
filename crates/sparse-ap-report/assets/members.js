// What an opened cluster or group shows.

import { counted, element, grouped, hint, isolated, joined, link, rounded } from "./elements.js";
import { shownText, tag } from "./elements.js";
import {
  CLOSED,
  columns,
  hasFit,
  isExemplar,
  kinds,
  labelNames,
  labelOf,
  labels,
} from "./result.js";
import { levels, names, roleOf, settings, texts } from "./result.js";
import { pointSheet, sheetLinks } from "./sheets.js";

// So many members are all shown. A longer list starts with the rows at its ends, and a click adds more.
const MOST_WHOLE = 50;
const ENDS = [12, 5];
const MORE = 200;
const MOST_FOUND = 50;
// The labels or groups that are named before the reader asks for all.
const MOST_TALLIED = 8;

// Such as "Labels: a (7), b (2), no label (3)".
function tallyLine(part, partition, most = MOST_TALLIED) {
  const tally = part.tally(partition);
  const name = (number) =>
    partition === labels ? labelNames[number] : `${partition.noun} ${number}`;
  const items = tally
    .slice(0, most)
    .map(([n, count]) => [isolated(name(n)), ` (${grouped(count)})`]);
  const showAll = () => line.replaceWith(tallyLine(part, partition, Infinity));
  if (tally.length > most) items.push([link(showAll, counted(tally.length - most, "other"))]);
  const without = tally.reduce((left, [, count]) => left - count, part.size);
  if (without > 0) items.push([`no label (${grouped(without)})`]);
  const opening =
    partition === labels ? "Labels: " : tally.length > 1 ? "Split between " : "All in ";
  const line = element("div", { class: "hint tally" }, opening, ...joined(items, ", "));
  return line;
}

// The `points` as rows. Those at the ends and the `found` ones are there from the start.
function foldedRows(points, found, row) {
  const gap = (from, to) => {
    if (to - from < 3) return points.slice(from, to).map(row);
    const next = Math.min(to, from + MORE);
    const fill = () => {
      const rows = [...points.slice(from, next).map(row), ...gap(next, to)];
      made.replaceWith(...rows);
      rows[0].tabIndex = -1;
      rows[0].focus();
    };
    const words = `Show ${grouped(next - from)}${next < to ? ` of ${grouped(to - from)}` : ""} more`;
    const made = element("tr", {}, element("td", { colspan: kinds.length + 2 }, link(fill, words)));
    return [made];
  };
  const [rows, first] = [[], points.length > MOST_WHOLE ? ENDS[0] : MOST_WHOLE];
  let [shown, spare] = [0, MOST_FOUND];
  points.forEach((point, rank) => {
    if (rank < first || rank >= points.length - ENDS[1] || (found.has(point) && spare-- > 0)) {
      rows.push(...gap(shown, rank), row(point));
      shown = rank + 1;
    }
  });
  return rows;
}

// `found` holds the points that must be shown. `open(point, kind)` opens its cluster or group.
export function memberList(part, found, open) {
  const { points, worst } = part.ranked();
  const others = kinds.filter((kind) => kind !== part.kind);
  const row = (point) => {
    const role = isExemplar(point) ? roleOf(point) : worst.has(point) ? "worst fit" : undefined;
    const other = (kind) =>
      element(
        "td",
        { class: "number" },
        link(() => open(point, kind), kind.of[point].number),
      );
    return element(
      "tr",
      { class: `member ${worst.has(point) ? "worst" : ""} ${found.has(point) ? "found" : ""}` },
      element("td", {}, isolated(names[point]), role && tag(role), shownText(texts?.[point])),
      labels && element("td", { class: "label" }, isolated(labelOf(point) ?? "")),
      ...others.map(other),
      element("td", { class: "number" }, hasFit(point) ? rounded(columns.fit[point]) : ""),
    );
  };
  const headings = element(
    "tr",
    {},
    element("th", {}, part.number === CLOSED ? "site" : "member"),
    labels && element("th", {}, "label"),
    ...others.map(({ noun }) => element("th", { class: "number" }, noun)),
    element("th", { class: "number", title: "to the exemplar of its cluster" }, settings.measure),
  );
  const own = new Set(part.points);
  const sheet = () => pointSheet(points.filter((point) => own.has(point)));
  const sample = `The page lists ${grouped(own.size)} of these ${counted(part.size, "point")}. For all, see ${settings.fullTable}.`;
  const partitions = [labels, ...levels].filter((other) => other && other !== part.kind);
  return [
    part.left > 0 ? hint(sample) : undefined,
    ...(part.number === CLOSED || part.size === 0
      ? []
      : partitions.map((other) => tallyLine(part, other))),
    element(
      "div",
      { class: "hint actions" },
      "Its points:",
      ...sheetLinks(part.name, "point", sheet, part.left > 0 ? `${grouped(part.left)} more` : ""),
    ),
    element(
      "table",
      {},
      element("thead", {}, headings),
      element("tbody", {}, ...foldedRows(points, found, row)),
    ),
  ];
}
