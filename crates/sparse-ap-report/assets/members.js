// What an opened cluster or group shows.

import { button, counted, element, grouped, isolated, rounded, shownText } from "./elements.js";
import {
  clusterOf,
  columns,
  groupOf,
  isExemplar,
  labelOf,
  names,
  ranked,
  settings,
  texts,
} from "./result.js";

// The rows at each end that a long list starts with, and those that one click adds.
const ENDS = [12, 5];
const MORE = 200;
const MOST_FOUND = 50;

// `found` holds the points that must be shown. `open(point, kind)` opens its cluster or group.
export function memberList(part, found, open) {
  const { points, worst } = ranked(part);
  const otherKind = part.kind === "group" ? "cluster" : columns.group && "group";
  const leader = settings.hasSites ? "site" : "exemplar";
  const row = (point) => {
    const tag = isExemplar(point) ? leader : worst.has(point) ? "worst fit" : undefined;
    const other = otherKind === "group" ? groupOf(point) : clusterOf[point];
    const link = () => button({ class: "plain link" }, () => open(point, otherKind), other.number);
    return element(
      "tr",
      { class: `member ${worst.has(point) ? "worst" : ""} ${found.has(point) ? "found" : ""}` },
      element(
        "td",
        {},
        isolated(names[point]),
        tag && element("span", { class: "tag" }, tag),
        shownText(texts?.[point]),
      ),
      columns.label ? element("td", {}, isolated(labelOf(point) ?? "")) : undefined,
      otherKind ? element("td", { class: "number" }, link()) : undefined,
      element("td", { class: "number" }, isExemplar(point) ? "" : rounded(columns.fit[point])),
    );
  };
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
    const made = element(
      "tr",
      {},
      element("td", { colspan: 4 }, button({ class: "plain link" }, fill, words)),
    );
    return [made];
  };
  const rows = [];
  let [shown, spare] = [0, MOST_FOUND];
  points.forEach((point, rank) => {
    if (rank < ENDS[0] || rank >= points.length - ENDS[1] || (found.has(point) && spare-- > 0)) {
      rows.push(...gap(shown, rank), row(point));
      shown = rank + 1;
    }
  });
  const headings = element(
    "tr",
    {},
    element("th", {}, "member"),
    columns.label ? element("th", {}, "label") : undefined,
    otherKind ? element("th", { class: "number" }, otherKind) : undefined,
    element("th", { class: "number", title: "to the exemplar of its cluster" }, settings.measure),
  );
  const listed = points.length - Number(settings.hasSites && part.number !== null);
  const sample = `The page lists ${grouped(listed)} of these ${counted(part.size, "point")}.`;
  return [
    listed < part.size ? element("p", { class: "hint" }, sample) : undefined,
    element("table", {}, element("thead", {}, headings), element("tbody", {}, ...rows)),
  ];
}
