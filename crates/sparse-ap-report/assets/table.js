// The table of clusters or groups, a page at a time.

import { colourOf } from "./colourings.js";
import { columnsOf } from "./columns.js";
import { button, byId, counted, element, grouped, hint, isolated } from "./elements.js";
import { shownText, swatch } from "./elements.js";
import { memberList } from "./members.js";
import { CLOSED, clusters, isSite, kinds, names, settings, texts } from "./result.js";
import { pointSheet, sheetLinks, sheetOf } from "./sheets.js";
import { statusOf } from "./status.js";

const PAGE = 20;
const collator = new Intl.Collator("en", { numeric: true });
const tabName = ({ noun }) =>
  noun === "cluster" ? "Clusters" : `Groups ${noun.replace("group", "")}`.trim();

// The rows that a search leaves of a `kind`, in order. A `sort` is a column's key, with a minus if it falls.
function listOf(kind, found, sort) {
  const matches =
    found && new Map(found.parts.filter((part) => part.kind === kind).map((part) => [part, []]));
  for (const point of found?.points ?? []) {
    const part = kind.of[point];
    if (!matches.has(part)) matches.set(part, []);
    matches.get(part).push(point);
  }
  const shown = columnsOf(kind, matches);
  const columnOf = (word) => shown.find(({ key }) => key === word?.replace(/^-/, ""));
  const word = [sort, "-matches", "-points"].find(columnOf);
  const [column, way] = [columnOf(word), word.startsWith("-") ? -1 : 1];
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  // A part without a value comes last either way.
  const order = (a, b) =>
    a === null || b === null ? (a === null) - (b === null) : way * compare(a, b);
  const tier = (part) =>
    part === kind.of[found?.exact] ? 0 : found?.parts.includes(part) ? 1 : part.isNumbered ? 2 : 3;
  const value = column.order ?? column.value;
  const rows = [...(matches?.keys() ?? kind.parts.values())].map((part) => [
    part,
    tier(part),
    value(part),
  ]);
  rows.sort(
    (a, b) =>
      a[1] - b[1] || order(a[2], b[2]) || b[0].size - a[0].size || a[0].number - b[0].number,
  );
  return { kind, found, sort, matches, shown, column, way, parts: rows.map(([part]) => part) };
}

export class PartTable {
  // `go(changes)` changes the state, and `open(point, kind)` opens a point's cluster or group.
  constructor(go, open) {
    Object.assign(this, { go, open });
    const tab = (kind) => button({ id: `${kind.noun}s` }, () => this.turn({ kind }), tabName(kind));
    if (kinds.length > 1) byId("tabs").append(...kinds.map(tab));
    byId("previous").addEventListener("click", () => this.turn({ page: this.page - 1 }));
    byId("next").addEventListener("click", () => this.turn({ page: this.page + 1 }));
  }

  turn(changes) {
    this.go({ open: undefined, point: undefined, page: undefined, ...changes });
  }

  // `found` is the result of any search. A row shows its colour only while the map has that `colouring`.
  show(state, found, colouring) {
    const { kind, sort, open } = state;
    if (kind !== this.list?.kind || found !== this.list.found || sort !== this.list.sort)
      this.list = listOf(kind, found, sort);
    const { parts, shown } = this.list;
    const wanted = open ? Math.floor(parts.indexOf(open) / PAGE) + 1 : Math.floor(state.page) || 1;
    this.page = Math.max(1, Math.min(wanted, Math.ceil(parts.length / PAGE)));
    const first = (this.page - 1) * PAGE;
    const page = parts.slice(first, first + PAGE);
    byId("table").replaceChildren(
      element("thead", {}, element("tr", {}, ...shown.map((column) => this.heading(column)))),
      element(
        "tbody",
        {},
        ...page.flatMap((part) => this.row(part, state, colouring === kind.noun)),
      ),
    );
    byId("table").hidden = parts.length === 0;
    for (const tab of byId("tabs").children) tab.ariaPressed = String(tab.id === `${kind.noun}s`);
    const numbered = parts.filter((part) => part.isNumbered);
    const show = (part) => this.go({ kind: part.kind, open: part, point: undefined });
    byId("status").replaceChildren(...statusOf(found, kind, show));
    byId("pager").hidden = parts.length <= PAGE;
    const last = Math.min(first + PAGE, numbered.length);
    byId("range").textContent =
      last > first
        ? `${grouped(first + 1)} to ${grouped(last)} of ${counted(numbered.length, kind.noun)}`
        : "";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE >= parts.length;
    this.offer(numbered);
  }

  // The links that take all pages of the table out, and the points: those of a search, or all.
  offer(parts) {
    const { kind, found, shown } = this.list;
    const fields = shown.flatMap((column) => [column, ...(column.more ?? [])]);
    const table = () => sheetOf(fields, parts);
    const all = () =>
      [...clusters.parts.values()]
        .filter((part) => part.number !== CLOSED)
        .flatMap((part) => part.points);
    const points = () => pointSheet(found?.points.filter((point) => !isSite(point)) ?? all());
    const lack = (count) =>
      count === 0 ? "" : found ? "what else may match" : `${grouped(count)} more`;
    const links = (words, ...sheet) => element("span", {}, words, ...sheetLinks(...sheet));
    const left = found ? settings.leftOut : kind.count - parts.length;
    byId("table-actions").replaceChildren(
      links("This table:", tabName(kind), "row", table, lack(left)),
      links(
        found ? "The matches:" : "All points:",
        "points",
        "point",
        points,
        lack(settings.leftOut),
      ),
    );
  }

  // Brings the open row and its marked point into the window, or else the first row.
  reveal() {
    const [rows, edges] = [byId("rows"), (shown) => shown.getBoundingClientRect()];
    if (edges(byId("map")).top === edges(byId("list")).top)
      byId("frame").scrollIntoView({ block: "nearest" });
    byId("list").scrollIntoView({ block: "nearest" });
    const headings = byId("table").tHead.offsetHeight;
    rows.style.setProperty("--headings", `${headings}px`);
    rows.scrollTop = 0;
    const [open, marked] = [".open", ".found"].map((style) => rows.querySelector(style));
    if (!open) return;
    // As far as shows all of a row, but not so far that its top passes under the `cover`.
    const scrollFor = (row, cover) =>
      Math.min(edges(row).bottom - rows.clientHeight, edges(row).top - cover) - edges(rows).top;
    // The open row sticks below the headings, so it stays in view however far the marked one is.
    const wanted = [open.nextSibling, marked].filter(Boolean);
    const cover = headings + open.offsetHeight;
    rows.scrollTop = Math.ceil(Math.max(...wanted.map((row) => scrollFor(row, cover))));
  }

  heading(column) {
    const { key, heading, style } = column;
    const way = column === this.list.column ? this.list.way : undefined;
    const falls = way ? way > 0 : style.includes("number");
    const sort = () => this.turn({ sort: falls ? `-${key}` : key });
    const sorter = button({ class: "plain", id: `sort-${key}` }, sort, heading);
    const order = way && (way > 0 ? "ascending" : "descending");
    return element("th", { class: style, scope: "col", "aria-sort": order }, sorter);
  }

  row(part, { open, point }, isColoured) {
    const isOpen = part === open;
    const toggle = () => this.turn(isOpen ? { page: this.page } : { open: part, pick: undefined });
    const key = button(
      { class: "plain", id: `${part.kind.noun}-${part.number}`, "aria-expanded": isOpen },
      toggle,
      isColoured ? swatch(colourOf(part.kind, part.number)) : undefined,
      part.isNumbered ? part.number : "–",
    );
    const cells = this.list.shown.map(({ style, cell }) =>
      element("td", { class: style }, ...(cell?.(part) ?? [key])),
    );
    const matches = this.list.matches?.get(part) ?? [];
    if (!isOpen && matches.length > 0 && matches[0] !== part.lead)
      cells[1].append(hint("has ", isolated(names[matches[0]])));
    const text = shownText(texts?.[matches[0] ?? part.lead], true);
    if (text && !isOpen) cells[1].append(text);
    const made = element("tr", { class: isOpen ? "part open" : "part" }, ...cells);
    // A click that selects a name to copy it leaves the row as it is.
    made.addEventListener("click", () => getSelection().isCollapsed && toggle());
    if (!isOpen) return [made];
    const inside = memberList(part, new Set(point === undefined ? matches : [point]), this.open);
    return [
      made,
      element("tr", {}, element("td", { class: "inside", colspan: cells.length }, ...inside)),
    ];
  }
}
