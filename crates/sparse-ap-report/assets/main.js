// Ties the address, the search, the table and the map together. Each step of the reader's changes one
// state, and all of them then show that.

import { remember, stateOfAddress } from "./address.js";
import { byId } from "./elements.js";
import { PointMap } from "./map.js";
import { offerFigures } from "./pictures.js";
import { clusters, columns } from "./result.js";
import { search } from "./search.js";
import { SEARCHED } from "./status.js";
import { PartTable } from "./table.js";

const field = byId("search");
const CLEARED = { open: undefined, point: undefined, pick: undefined, find: undefined };
let [state, lastSearch, isTyping] = [undefined, undefined, false];

function searched(text) {
  if (text && text !== lastSearch?.text) lastSearch = search(text);
  return text ? lastSearch : undefined;
}

// `movesMap` brings an open part to its middle.
function showState(next, movesMap) {
  const { open, find } = next;
  const holdsOpen = ({ parts, points }) =>
    parts.includes(open) || points.some((point) => open.kind.of[point] === open);
  // A search that would hide the open row is over.
  state = open && find && !holdsOpen(searched(find)) ? { ...next, find: undefined } : next;
  const [found, focused] = [searched(state.find), document.activeElement];
  const wasInTable = byId("table").contains(focused);
  if (field.value.trim() !== (state.find ?? "")) field.value = state.find ?? "";
  map?.show(state, found?.points, movesMap);
  table.show(state, found, map?.name);
  const successor = byId(focused.id) ?? (wasInTable && document.querySelector(".open button"));
  if (successor) successor.focus({ preventScroll: true });
}

// A step in the table. The map follows where another part opens.
function inTable(changes, isTyped = false) {
  const next = { ...state, ...changes };
  showState(next, next.open !== state.open);
  remember(state, isTyped && isTyping);
  isTyping = isTyped;
  table.reveal();
}

// A step on the map, which stays where it is.
function onMap(changes) {
  showState({ ...state, ...changes }, false);
  remember(state, false);
  isTyping = false;
}

const opening = (point, kind) => ({
  kind,
  open: kind.of[point],
  point,
  pick: undefined,
  page: undefined,
});

function openFromMap(point) {
  onMap(
    point === undefined
      ? { ...CLEARED, page: table.page > 1 ? table.page : undefined }
      : opening(point, clusters),
  );
  if (point !== undefined) table.reveal();
}

// Only what a text names for certain opens by itself.
function findTyped() {
  const find = field.value.trim() || undefined;
  const { exact, named } = searched(find) ?? {};
  const target =
    exact === undefined
      ? { kind: named?.kind ?? state.kind, open: named }
      : opening(exact, clusters);
  inTable({ ...CLEARED, page: undefined, find, ...target }, true);
}

function showAddress() {
  showState(stateOfAddress(), true);
  isTyping = false;
  if (location.hash) table.reveal();
}

byId("explorer").hidden = false;
byId("map").hidden = columns.coordinates.length === 0;
const table = new PartTable(inTable, (point, kind) => inTable(opening(point, kind)));
const map = byId("map").hidden ? undefined : new PointMap(onMap, openFromMap);
offerFigures();

field.placeholder = field.ariaLabel = `Find an ${SEARCHED.join(", ")} or “cluster 7”`;
field.addEventListener("input", findTyped);
field.addEventListener("keydown", ({ key }) => {
  if (key === "Enter" && state.find && !state.open) inTable({ open: table.list.parts[0] });
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") openFromMap(undefined);
  if (event.key !== "/" || event.target === field) return;
  event.preventDefault();
  field.focus();
});
// Otherwise the browser would scroll away from the row that a step back has opened.
addEventListener("popstate", () => setTimeout(showAddress));
showAddress();
