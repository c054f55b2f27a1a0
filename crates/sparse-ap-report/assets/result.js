// The result, unpacked. A point is a row of the columns, and a part is a cluster or a group.
// An open site is listed like a point. Unassigned points are one more cluster, without a number or a lead.

import { byId } from "./elements.js";

async function unpacked(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function partsOf(kind, columns) {
  return columns.number.map((number, row) => ({
    kind,
    number,
    size: columns.size[row],
    mean: columns.mean[row],
    worst: columns.worst[row],
    label: columns.label[row] ?? null,
    share: columns.share[row] ?? null,
    members: [],
  }));
}

export const settings = JSON.parse(byId("settings").value);
export const [columns, [names, labelNames]] = await Promise.all(["columns", "names"].map(unpacked));
export const texts = byId("texts").textContent ? await unpacked("texts") : undefined;
export const clusters = partsOf("cluster", columns.clusters);
export const groups = columns.groups ? partsOf("group", columns.groups) : [];
export const groupByNumber = new Map(groups.map((group) => [group.number, group]));
export const clusterOf = [];
export const groupOf = (point) => groupByNumber.get(columns.group?.[point]);
export const isAssigned = (point) => clusterOf[point].number !== null;
export const isExemplar = (point) => isAssigned(point) && clusterOf[point].members[0] === point;
export const labelOf = (point) => labelNames[columns.label?.[point]];
export const colourOf = (kind) =>
  kind === null ? settings.neutral : settings.palette[kind % settings.palette.length];

// Greater is worse, whichever way the measure runs.
export const misfit = (value) => (settings.isDistance ? value : -value);

clusters.forEach((cluster, row) => {
  for (let rank = 0; rank < columns.counts[row]; rank++) {
    const point = clusterOf.push(cluster) - 1;
    cluster.members.push(point);
    groupOf(point)?.members.push(point);
  }
});
for (const part of clusters.concat(groups)) {
  if (part.number !== null) part.lead = part.members.find(isExemplar) ?? part.members[0];
}

// Its exemplars, and then from the best fit to the worst. The worst tenth are marked, unless they tie with the best.
export function ranked(part) {
  const fit = (point) => misfit(columns.fit[point]);
  const led = part.members.filter((point) => !isExemplar(point)).sort((a, b) => fit(a) - fit(b));
  const worst = led.slice(-Math.ceil(led.length / 10)).filter((point) => fit(point) > fit(led[0]));
  return { points: part.members.filter(isExemplar).concat(led), worst: new Set(worst) };
}

let lowerNames, lowerTexts;

// The points whose id or text holds the text, in any case, and the one that it plainly names.
export function search(text) {
  lowerNames ??= names.map((name) => name.toLowerCase());
  lowerTexts ??= texts?.map((own) => own.toLowerCase().replace(/\s+/g, " "));
  const [wanted, points] = [text.toLowerCase(), []];
  const isCutShort = (name) => name.endsWith("…") && wanted.startsWith(name.slice(0, -1));
  const holds = (name) => name.includes(wanted) || isCutShort(name);
  lowerNames.forEach((name, point) => {
    if (holds(name) || (texts && holds(lowerTexts[point]))) points.push(point);
  });
  const exact =
    points.find((point) => names[point] === text) ??
    points.find((point) => lowerNames[point] === wanted);
  return { points, best: points.length === 1 ? points[0] : exact };
}
