// Ties the map and the table together.

import { byId } from "./elements.js";
import { PointMap } from "./map.js";
import { columns } from "./result.js";
import { PartTable } from "./table.js";

byId("explorer").hidden = false;
byId("map").hidden = !columns.places;

const table = new PartTable((points, marked, shouldMove) => {
  map?.highlight(points, marked);
  if (shouldMove) map?.visit(points);
});
const map = columns.places && new PointMap((point) => table.open(point, "cluster", false));

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
