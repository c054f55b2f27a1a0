// Rows that leave the page: as a copy for pasting, or as a CSV file.

import { byId, counted, element, link } from "./elements.js";
import { clusters, columns, hasFit, isAssigned, labelOf, labels, levels } from "./result.js";
import { names, settings, texts } from "./result.js";

// In milliseconds.
const NOTICE_TIME = 7000;
let noticeTimer;

function notify(words) {
  Object.assign(byId("notice"), { textContent: words, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => byId("notice").toggleAttribute("hidden", true), NOTICE_TIME);
}

export function download(name, extension, blob) {
  const href = URL.createObjectURL(blob);
  const stem = name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
  element("a", { href, download: `${stem}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), NOTICE_TIME);
}

// As in the command's tables, a text that a spreadsheet would run as a formula gets an apostrophe.
function cellText(value, isFile) {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^'*[=+\-@\t\r]/.test(value) && !/^-[1-9]\d*$/.test(value) ? `'${value}` : value;
  return isFile || /["\t\r\n,;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const lines = (rows, isFile) =>
  rows.map((row) => `${row.map((cell) => cellText(cell, isFile)).join(isFile ? "," : "\t")}\n`);

// `fields` have a `heading`, and give each item's `value`.
export const sheetOf = (fields, items) => [
  fields.map(({ heading }) => heading),
  ...items.map((item) => fields.map(({ value }) => value(item))),
];

export function pointSheet(points) {
  const ofCluster = (value) => (point) => (isAssigned(point) ? value(clusters.of[point]) : null);
  const fields = [
    { heading: "point", value: (point) => names[point] },
    { heading: "exemplar", value: ofCluster(({ lead }) => names[lead]) },
    { heading: "cluster", value: ofCluster(({ number }) => number) },
    { heading: settings.measure, value: (point) => (hasFit(point) ? columns.fit[point] : null) },
    ...levels.map(({ noun, numbers }) => ({ heading: noun, value: (point) => numbers[point] })),
    labels && { heading: "label", value: labelOf },
    texts && { heading: "text", value: (point) => texts[point] },
  ];
  return sheetOf(fields.filter(Boolean), points);
}

// Links that copy and save a `sheet()`, whose rows are each a `noun`. Any `lack` says what the page leaves out.
export function sheetLinks(name, noun, sheet, lack) {
  const tell = (verb, count) => {
    const lacks = lack && ` The page leaves out ${lack}: see ${settings.fullTable}.`;
    const isCut = document.querySelector(".omission.cut")
      ? " Long names or texts are cut short."
      : "";
    notify(`${verb} ${counted(count, noun)}.${lacks}${isCut}`);
  };
  const copy = async (rows, count) => {
    try {
      await navigator.clipboard.writeText(lines(rows, false).join(""));
      tell("Copied", count);
    } catch {
      notify("The browser does not let this page copy. Save the CSV file instead.");
    }
  };
  const withSheet = (action) => () => {
    const rows = sheet();
    action(rows, rows.length - 1);
  };
  const save = (rows, count) => {
    // Without the mark, Excel does not take the file for UTF-8.
    download(name, "csv", new Blob(["\ufeff", lines(rows, true).join("")], { type: "text/csv" }));
    tell("Saved", count);
  };
  const copyIds = ([, ...rows], count) =>
    copy(
      rows.map(([id]) => [id]),
      count,
    );
  return [
    link(withSheet(copy), "Copy"),
    noun === "point" ? link(withSheet(copyIds), "Copy ids") : undefined,
    link(withSheet(save), "Save CSV"),
  ];
}
