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

function aboutId({ text, holders, exact, isTold, noun }) {
  const quoted = ["“", isolated(text), "”"];
  if (holders.length > 1)
    return exact === undefined
      ? ["Several ids may be ", ...quoted, ". "]
      : ["A site has that id too. "];
  if (holders.length === 1) return [];
  if (mayBeLeftOut(text)) {
    const place = `is probably among the points that the page leaves out: look in ${settings.fullTable}`;
    return ["The id ", ...quoted, ` ${place}. `];
  }
  if (isTold) return [];
  return noun
    ? ["The page lists no ", isolated(text), ". "]
    : ["No point has the id ", ...quoted, ". "];
}

function aboutSearch(found) {
  const { points, holders, named } = found;
  if (named) return [];
  const among = columns.left_out ? " of a listed point" : "";
  const times = `It occurs ${counted(points.length, "time")} within the ${SEARCHED.join(" or ")}${among}. `;
  return [...aboutId(found), points.length > holders.length ? times : ""];
}

// The table lists parts of a `kind`. `show(part)` opens one.
export function statusOf(found, kind, show) {
  const links = (parts, name) =>
    joined(
      parts.map((part) => [link(() => show(part), name(part))]),
      ", ",
    );
  if (found) return [...aboutSearch(found), ...links(found.parts, ({ name }) => `Open ${name}`)];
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
