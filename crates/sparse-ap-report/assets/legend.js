// What the map's colours and marks stand for.

import { button, byId, element, grouped, isolated, link, swatch } from "./elements.js";
import { CLOSED, clusters, columns, settings } from "./result.js";

// More names than this would be no list to choose from, and the search finds each.
const MOST_LISTED = 300;

const MARKS = [
  settings.hasSites ? { sign: "□", name: "open site" } : { sign: "○", name: "exemplar" },
  columns.kept.length > 0 && { sign: "◇", name: "kept" },
  clusters.parts.has(CLOSED) && { sign: "×", name: "closed site" },
].filter(Boolean);

export class Legend {
  // `pick(key)` is called with the text of an entry's key, or with nothing if that was picked before.
  constructor(pick) {
    this.pick = pick;
    // It is one stop for Tab, and the arrows move within it.
    byId("legend").addEventListener("keydown", (event) => {
      const { previousSibling, nextSibling } = event.target.closest("li") ?? {};
      const other = { ArrowLeft: previousSibling, ArrowRight: nextSibling }[event.key];
      other?.querySelector("button")?.focus();
    });
  }

  // Some points may have no key: then the `colouring` has gaps.
  show(colouring, hasGaps, picked) {
    this.isWhole &&= colouring === this.colouring;
    this.colouring = colouring;
    const { entries, named, count, colour, gap } = colouring;
    const isListed = ([key], place) =>
      place < (this.isWhole ? MOST_LISTED : named) || String(key) === picked;
    const listed = entries.filter(isListed);
    const entry = ([key, name]) => ({ key: String(key), name, colour: colour(key) });
    const others = {
      name: `${grouped(count - listed.length)} smaller, muted`,
      colour: settings.muted,
    };
    // A saved picture shows these too.
    this.entries = [
      ...listed.map(entry),
      ...(count > listed.length ? [others] : []),
      ...(hasGaps ? [entry([null, gap])] : []),
      ...MARKS,
    ];
    const item = ({ key, name, colour, sign }, place) => {
      if (key === undefined) return element("li", {}, sign ? `${sign} ` : swatch(colour), name);
      const state = { id: `key-${key}`, "aria-pressed": key === picked, tabindex: place ? -1 : 0 };
      const pick = () => this.pick(key === picked ? undefined : key);
      const chooser = button({ class: "plain", ...state }, pick, swatch(colour), isolated(name));
      return element("li", {}, chooser);
    };
    byId("legend").replaceChildren(...this.entries.map(item));
    if (entries.length <= named) return;
    const toggle = link(
      () => {
        this.isWhole = !this.isWhole;
        this.show(colouring, hasGaps, picked);
        byId("legend-toggle").focus();
      },
      this.isWhole ? "List only the largest" : "List the smaller ones",
    );
    toggle.id = "legend-toggle";
    byId("legend").append(element("li", { class: "actions" }, toggle));
  }
}
