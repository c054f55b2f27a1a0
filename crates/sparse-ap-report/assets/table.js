// The table of clusters or groups, a page at a time.

import { button, byId, counted, element, grouped, isolated, rounded, swatch } from "./elements.js";
import { shownText } from "./elements.js";
import { memberList } from "./members.js";
import { clusterOf, clusters, colourOf, columns, groupOf, groups } from "./result.js";
import { labelNames, names, search, settings, texts } from "./result.js";

const PAGE = 20;
const collator = new Intl.Collator("en", { numeric: true });
const PARTS = { group: groups, cluster: clusters };

// `value` orders the rows, and `cell` shows one. A narrow window hides the minor ones.
function columnsOf(kind) {
  const fit = (key) => ({
    heading: `${key} ${settings.measure}`,
    style: key === "mean" ? "number minor" : "number",
    value: (part) => part[key],
    cell: (part) => [rounded(part[key])],
  });
  return [
    { heading: kind, style: "key", value: (part) => part.number },
    {
      heading: kind === "group" ? "largest cluster" : "exemplar",
      style: "name",
      value: (part) => names[part.lead] ?? null,
      cell: (part) => [part.number === null ? "unassigned" : isolated(names[part.lead])],
    },
    {
      heading: "points",
      style: "number",
      value: (part) => part.size,
      cell: (part) => [grouped(part.size)],
    },
    fit("mean"),
    fit("worst"),
    kind === "cluster" &&
      columns.group && {
        heading: "group",
        style: "number minor",
        value: (part) => columns.group[part.lead],
        cell: (part) => [columns.group[part.lead]],
      },
    columns.label && {
      heading: "main label",
      style: "minor",
      value: (part) => labelNames[part.label] ?? null,
      cell: (part) => (part.label === null ? [] : [isolated(labelNames[part.label])]),
    },
    columns.label && {
      heading: "purity",
      style: "number minor",
      value: (part) => part.share,
      cell: (part) => (part.share === null ? [] : [`${Math.floor(100 * part.share + 1e-6)}%`]),
    },
  ].filter(Boolean);
}

const partOf = (point, kind) => (kind === "group" ? groupOf(point) : clusterOf[point]);

export class PartTable {
  // `show(points, marked, shouldMove)` is told what has been opened or found.
  constructor(show) {
    Object.assign(this, { show, found: undefined, opened: undefined, marked: undefined, first: 0 });
    const tab = (kind) =>
      button(
        { id: `${kind}s` },
        () => this.switchTo(kind),
        kind === "group" ? "Groups" : "Clusters",
      );
    if (groups.length > 0) byId("tabs").append(tab("group"), tab("cluster"));
    byId("previous").addEventListener("click", () => this.turn(-1));
    byId("next").addEventListener("click", () => this.turn(1));
    const field = byId("search");
    if (texts) field.placeholder = field.ariaLabel = "Find an id or some text";
    field.addEventListener("input", () => this.find(field.value.trim()));
    field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && this.found?.length > 0)
        this.open(this.marked ?? this.found[0], this.kind);
    });
    this.list(groups.length > 0 ? "group" : "cluster");
    this.draw();
  }

  // Chooses and sorts the rows. A part without a value comes last either way.
  list(kind, sorting = kind === this.kind ? this.sorting : { column: 2, way: -1 }) {
    Object.assign(this, { kind, sorting, columns: columnsOf(kind), first: 0 });
    const holding = this.found && new Set(this.found.map((point) => partOf(point, kind)));
    const { value } = this.columns[sorting.column];
    const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    const order = (a, b) =>
      a === null || b === null ? (a === null) - (b === null) : sorting.way * compare(a, b);
    this.rows = PARTS[kind].filter((part) => holding?.has(part) ?? true);
    const isLast = (part) => part.number === null;
    this.rows.sort((a, b) => isLast(a) - isLast(b) || order(value(a), value(b)));
  }

  switchTo(kind) {
    this.list(kind);
    this.choose(undefined);
  }

  sortBy(column) {
    const startsHigh = this.columns[column].style?.includes("number");
    const way = column === this.sorting.column ? -this.sorting.way : startsHigh ? -1 : 1;
    this.list(this.kind, { column, way });
    this.draw();
  }

  turn(pages) {
    this.first += pages * PAGE;
    this.draw();
  }

  find(text) {
    const { points, best } = text ? search(text) : {};
    this.found = points;
    this.list(text ? "cluster" : this.kind);
    if (best === undefined) return this.choose(undefined);
    // Other ids may hold the text too, but the cluster of this one comes first.
    this.rows = [clusterOf[best], ...this.rows.filter((part) => part !== clusterOf[best])];
    this.choose(clusterOf[best], best, true);
  }

  // Turns to the point's cluster or group, and opens it.
  open(point, kind, shouldMove = true) {
    const part = partOf(point, kind);
    if (!this.found?.includes(point)) [this.found, byId("search").value] = [undefined, ""];
    if (!this.found || kind !== this.kind) this.list(kind);
    this.first = PAGE * Math.floor(this.rows.indexOf(part) / PAGE);
    const wasInTable = byId("table").contains(document.activeElement);
    this.choose(part, point, shouldMove);
    if (wasInTable) byId(`${kind}-${part.number}`).focus();
  }

  choose(part, marked, shouldMove) {
    [this.opened, this.marked] = [part, marked];
    this.draw();
    this.show(part?.members ?? this.found, marked, shouldMove);
  }

  row(part, found) {
    const isOpen = part === this.opened;
    const toggle = () => this.choose(isOpen ? undefined : part, undefined, !isOpen);
    const attributes = {
      class: "plain",
      id: `${part.kind}-${part.number}`,
      "aria-expanded": isOpen,
    };
    const key = button(attributes, toggle, swatch(colourOf(part.number)), part.number ?? "–");
    const cells = this.columns.map(({ style, cell }) =>
      element("td", { class: style }, ...(cell?.(part) ?? [key])),
    );
    const matches = isOpen || !this.found ? [] : part.members.filter((point) => found.has(point));
    if (matches.length > 0 && matches[0] !== part.lead) {
      const more = matches.length > 1 ? ` and ${grouped(matches.length - 1)} more` : "";
      cells[1].append(
        element("span", { class: "hint" }, " has ", isolated(names[matches[0]]), more),
      );
    }
    const text = shownText(texts?.[matches[0] ?? part.lead], true);
    if (text && !isOpen) cells[1].append(text);
    const made = element("tr", { class: isOpen ? "part open" : "part" }, ...cells);
    // A click that selects a name to copy it leaves the row as it is.
    made.addEventListener("click", () => getSelection().isCollapsed && toggle());
    if (!isOpen) return [made];
    const shown = this.marked === undefined ? found : new Set([this.marked]);
    const inside = memberList(part, shown, (point, kind) => this.open(point, kind));
    return [
      made,
      element("tr", {}, element("td", { class: "inside", colspan: cells.length }, ...inside)),
    ];
  }

  draw() {
    const { kind, rows, first, sorting } = this;
    const heading = ({ heading, style }, column) => {
      const way =
        column === sorting.column ? (sorting.way > 0 ? "ascending" : "descending") : undefined;
      const sorter = button(
        { class: "plain", id: `sort-${column}` },
        () => this.sortBy(column),
        heading,
      );
      return element("th", { class: style, scope: "col", "aria-sort": way }, sorter);
    };
    const [page, found, focused] = [
      rows.slice(first, first + PAGE),
      new Set(this.found),
      document.activeElement.id,
    ];
    byId("table").className = `${kind}s`;
    byId("table").replaceChildren(
      element("thead", {}, element("tr", {}, ...this.columns.map(heading))),
      element("tbody", {}, ...page.flatMap((part) => this.row(part, found))),
    );
    for (const tab of byId("tabs").children) tab.ariaPressed = String(tab.id === `${kind}s`);
    const count = counted(rows.filter((part) => part.number !== null).length, kind);
    byId("status").textContent = !this.found
      ? `Click a ${kind} to see its members, or a heading to sort.`
      : `${counted(found.size, texts ? "matching point" : "matching id")} in ${count}.`;
    byId("pager").hidden = rows.length <= PAGE;
    const last = first + page.filter((part) => part.number !== null).length;
    byId("range").textContent =
      last > first ? `${grouped(first + 1)} to ${grouped(last)} of ${count}` : "unassigned";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE >= rows.length;
    if (focused) byId(focused)?.focus({ preventScroll: true });
  }
}
