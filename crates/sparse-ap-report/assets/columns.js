// The columns of the table. Each has a `heading`, and gives a part's `value`, by which it is sorted, and
// perhaps a `cell` that shows more. A narrow window hides the least and then the minor ones.

import { amount, element, grouped, hint, isolated, rounded, tag } from "./elements.js";
import { clusters, columns, labelNames, labels, levels, names, settings } from "./result.js";

// A cell names no more of the groups that a cluster is split between.
const MOST_GROUPS = 2;

// A part's commonest label, how many of its points have that, and how many have any.
function mainLabel(part) {
  if (!part.main) {
    const tally = part.tally(labels);
    const [number, count] = tally[0] ?? [];
    const labelled = tally.reduce((sum, [, count]) => sum + count, 0);
    part.main = { name: labelNames[number] ?? null, count, labelled };
  }
  return part.main;
}

const fitColumn = (key, style) => ({
  key,
  heading: `${key} ${settings.measure}`,
  style: `number ${style}`,
  value: (part) => part[key] && Number(part[key].toPrecision(5)),
  cell: (part) => [rounded(part[key])],
});

const nameColumn = (kind) => ({
  key: "name",
  heading: kind !== clusters ? "example" : settings.hasSites ? "site" : "exemplar",
  style: "name",
  value: (part) => names[part.lead] ?? null,
  cell: (part) => [
    part.isNumbered ? isolated(names[part.lead]) : element("span", { class: "word" }, part.name),
    part.isKept ? tag("kept") : undefined,
  ],
});

const countColumn = (key, value) => ({
  key,
  heading: key,
  style: "number",
  value,
  cell: (part) => [grouped(value(part))],
});

const loadColumn = {
  key: "load",
  heading: columns.is_weighted ? "weight" : "load",
  style: "number",
  value: (part) => part.load ?? null,
  // The share of the limit tells which clusters are tight.
  order: ({ load, limit }) => (load === undefined ? null : load / (limit || 1)),
  more: columns.limits ? [{ heading: "limit", value: (part) => part.limit }] : [],
  cell({ load, limit }) {
    if (load === undefined || !limit) return [load === undefined ? "" : amount(load)];
    return [`${amount(load)} of ${amount(limit)}`, element("meter", { value: load, max: limit })];
  },
};

const groupColumn = (level) => ({
  key: level.noun,
  heading: level.noun,
  style: "number minor",
  value: (part) => part.tally(level)[0][0],
  more: [{ heading: `${level.noun} count`, value: (part) => part.tally(level).length }],
  cell(part) {
    const numbers = part.tally(level).map(([number]) => number);
    const shown = numbers.slice(0, MOST_GROUPS).join(", ");
    return [shown, numbers.length > 1 ? hint(`split in ${numbers.length}`) : undefined];
  },
});

const LABEL_COLUMNS = [
  {
    key: "label",
    heading: "main label",
    style: "label",
    value: (part) => mainLabel(part).name,
    cell: (part) => [isolated(mainLabel(part).name ?? "")],
  },
  {
    key: "purity",
    heading: "with that label",
    style: "number minor",
    value: (part) => mainLabel(part).count ?? null,
    order: (part) => mainLabel(part).count / mainLabel(part).labelled || null,
    more: [{ heading: "labelled", value: (part) => mainLabel(part).labelled }],
    cell(part) {
      const { count, labelled } = mainLabel(part);
      if (labelled === 0) return [];
      const others =
        labelled < part.size ? hint(`${grouped(part.size - labelled)} unlabelled`) : undefined;
      return [`${grouped(count)} of ${grouped(labelled)}`, others];
    },
  },
];

// During a search, `matches` has the points that it found in each part. A saved table adds each column's `more`.
export function columnsOf(kind, matches) {
  const isOfClusters = kind === clusters;
  return [
    { key: "number", heading: kind.noun, style: "key", value: (part) => part.number },
    nameColumn(kind),
    countColumn("points", (part) => part.size),
    matches && {
      ...countColumn("matches", (part) => matches.get(part)?.length ?? 0),
      style: "number minor",
    },
    isOfClusters && columns.loads && loadColumn,
    fitColumn("mean", labels || levels.length > 1 ? "least" : "minor"),
    fitColumn("worst", labels || columns.loads ? "minor" : ""),
    ...(isOfClusters ? levels.map(groupColumn) : []),
    ...(labels ? LABEL_COLUMNS : []),
  ].filter(Boolean);
}
