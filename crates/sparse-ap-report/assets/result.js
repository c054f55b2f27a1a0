// The result, unpacked. A point is a row of the columns, and a site is listed like one. A part is a
// cluster or a group, and a kind holds all clusters, or all groups of one level. The unassigned points
// and the closed sites are two more parts among the clusters, with a word for a number.

import { byId } from "./elements.js";

async function unpacked(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

export const settings = JSON.parse(byId("settings").value);
export const [columns, [names, labelNames], [texts]] = await Promise.all(
  ["columns", "names", "texts"].map(unpacked),
);
export const labels = columns.partitions.find(({ noun }) => noun === "label");
export const labelOf = (point) => labelNames[labels?.numbers[point]];
export const UNASSIGNED = "unassigned";
export const CLOSED = "closed sites";

// Greater is worse, whichever way the measure runs.
export const misfit = (value) => (settings.isDistance ? value : -value);

class Part {
  constructor(kind, number) {
    Object.assign(this, { kind, number, members: [], isNumbered: typeof number === "number" });
    kind.parts.set(number, this);
  }

  get name() {
    return this.isNumbered ? `${this.kind.noun} ${this.number}` : this.number;
  }

  // Its listed points, without the site that leads them.
  get points() {
    return settings.hasSites && this.isNumbered ? this.members.slice(1) : this.members;
  }

  // Works out the figures of all its points, from the listed ones and the `rest`.
  measure([, left, fitted, mean, worst, tallies] = [null, 0, 0, 0, null, []]) {
    let [count, sum] = [fitted, fitted * mean];
    for (const point of this.members.filter(hasFit)) {
      const fit = columns.fit[point];
      [count, sum] = [count + 1, sum + fit];
      if (worst === null || misfit(fit) > misfit(worst)) worst = fit;
    }
    const [size, lead] = [this.points.length + left, this.members.find(isExemplar)];
    Object.assign(this, { size, left, worst, mean: count ? sum / count : null, tallies });
    this.lead = this.isNumbered ? (lead ?? this.members[0]) : undefined;
  }

  // The groups of one level or the labels that its points have, each with a count. The commonest is first.
  tally(partition) {
    const counts = new Map(this.tallies[columns.partitions.indexOf(partition)]);
    for (const point of this.points) {
      const number = partition.numbers[point];
      if (number !== null) counts.set(number, (counts.get(number) ?? 0) + 1);
    }
    return [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  }

  // Its exemplars, and then from the best fit to the worst. The worst tenth are marked, unless they tie with others that are best.
  ranked() {
    const fit = (point) => misfit(columns.fit[point]);
    const led = this.members.filter((point) => !isExemplar(point)).sort((a, b) => fit(a) - fit(b));
    const isWorse = (point) => hasFit(point) && (led.length === 1 || fit(point) > fit(led[0]));
    const worst = new Set(led.slice(-Math.ceil(led.length / 10)).filter(isWorse));
    return { points: this.members.filter(isExemplar).concat(led), worst };
  }
}

// `of` has each point's part, and `largest` the numbers of those with a colour of their own.
const kindOf = (noun, count, largest) => ({ noun, count, largest, parts: new Map(), of: [] });

export const clusters = kindOf(
  "cluster",
  settings.clusters,
  columns.numbers.slice(0, settings.palette.length),
);
export const isAssigned = (point) => clusters.of[point].isNumbered;
export const isExemplar = (point) => isAssigned(point) && clusters.of[point].members[0] === point;
export const isKept = (point) => isExemplar(point) && clusters.of[point].isKept === true;
export const isClosed = (point) => clusters.of[point].number === CLOSED;
export const isSite = (point) => settings.hasSites && (isExemplar(point) || isClosed(point));
export const hasFit = (point) => isAssigned(point) && !isExemplar(point);

[...columns.numbers, UNASSIGNED, CLOSED].forEach((number, row) => {
  if (columns.counts[row] === 0) return;
  const part = new Part(clusters, number);
  Object.assign(part, { row, load: columns.loads?.[row], limit: columns.limits?.[row] });
  while (part.members.length < columns.counts[row]) part.members.push(clusters.of.push(part) - 1);
});
for (const row of columns.kept) clusters.parts.get(columns.numbers[row]).isKept = true;

export const levels = columns.partitions
  .filter((partition) => partition !== labels)
  .map((partition) => {
    const level = Object.assign(partition, { parts: new Map(), of: [] });
    level.numbers.forEach((number, point) => {
      level.of[point] = level.parts.get(number) ?? new Part(level, number);
      level.of[point].members.push(point);
    });
    return level;
  });
export const kinds = [...levels, clusters];

[clusters, ...levels].forEach((kind, place) => {
  const rests = new Map(
    columns.left_out?.rests[place].map((rest) => [rest[0] ?? UNASSIGNED, rest]),
  );
  for (const part of kind.parts.values()) part.measure(rests.get(part.number));
});

// What an exemplar is called.
export const roleOf = (point) =>
  `${isKept(point) ? "kept " : ""}${settings.hasSites ? "site" : "exemplar"}`;
