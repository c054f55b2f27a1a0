// The line above the table, which says what a search has found, or else how to read the rows.

import { counted, grouped, isolated, joined, link } from "./elements.js";
import {
  CLOSED,
  clusters,
  columns,
  labels,
  levels,
  settings,
  texts,
  UNASSIGNED,
} from "./result.js";
import { mayBeLeftOut } from "./search.js";

export const SEARCHED = ["id", texts && "text", labels && "label"].filter(Boolean);

function aboutId(text) {
  if (!mayBeLeftOut(text)) return ["No point has the id “", isolated(text), "”. "];
  const place = `” is probably among the points that the page leaves out: look in ${settings.fullTable}. `;
  return ["The id “", isolated(text), place];
}

function aboutSearch({ text, points, exact, named }, kind, count) {
  if (named || (exact !== undefined && points.length === 1)) return [];
  const listed = columns.left_out ? "listed point" : "point";
  const matches = `${counted(points.length, listed)} in ${counted(count, kind.noun)}`;
  const verb = points.length === 1 ? "has" : "have";
  const holding = `${matches} ${verb} that within the ${SEARCHED.join(" or ")}. `;
  return [...(exact === undefined ? aboutId(text) : []), points.length > 0 ? holding : ""];
}

// The table lists `count` parts of a `kind`. `show(part)` opens one.
export function statusOf(found, kind, count, show) {
  const links = (parts, name) =>
    joined(
      parts.map((part) => [link(() => show(part), name(part))]),
      ", ",
    );
  if (found)
    return [
      ...aboutSearch(found, kind, count),
      ...links(found.parts, ({ name }) => `Open ${name}`),
    ];
  const reading =
    kind !== clusters
      ? "The example is a member: the exemplar of its largest cluster, if it has any. "
      : levels.length > 0
        ? "A cluster may be split between groups. "
        : "";
  const others = [UNASSIGNED, CLOSED].flatMap((word) => clusters.parts.get(word) ?? []);
  return [
    `Click a row to see its members, or a heading to sort. ${reading}`,
    ...links(others, ({ name, size }) => `Open ${name} (${grouped(size)})`),
  ];
}
