"""What can be taken out of a report."""

import base64
import csv
import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from samples import CLASSES, HOSTILE, NAMES, X

import sparse_ap

FORMULAS = ["=1+1", "+x", "-x", "@x", "'=x"]
IDS = [*FORMULAS, *HOSTILE, "a,b", "two\nlines", *NAMES][: len(X)]


def rows_of(text, delimiter):
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


def guarded(name):
    return f"'{name}" if name in FORMULAS else name


def test_a_cluster_a_group_and_all_points_leave_whole(page):
    result = sparse_ap.cluster(X, n_clusters=5, n_groups=2, labels=CLASSES)
    sparse_ap.report(result, "r.html", names=IDS)
    page.open()

    def check(rows, is_wanted):
        expected = [
            (
                guarded(IDS[i]),
                guarded(IDS[result.assignment[i]]),
                result.labels[i],
                result.groups[i],
            )
            for i in np.flatnonzero(is_wanted)
        ]
        found = [(r["point"], r["exemplar"], int(r["cluster"]), int(r["group"])) for r in rows]
        assert sorted(found) == sorted(expected)

    for noun, parts in [("cluster", result.labels), ("group", result.groups)]:
        page.find(f"{noun} {parts[0]}")
        assert len(page.all("tr.member")) < (parts == parts[0]).sum()
        check(rows_of(page.copied(".inside"), "\t"), parts == parts[0])
        path = page.saved(".inside", "Save CSV")
        assert path.name == f"{noun}-{parts[0]}.csv"
        check(rows_of(path.read_text("utf-8-sig"), ","), parts == parts[0])
    selected = "(getSelection().selectAllChildren(arguments[0]), getSelection().toString())"
    assert "exemplar" not in page.run(selected, page.one(".inside tbody"))
    page.find("")
    rows = rows_of(
        page.saved("#table-actions > :last-child", "Save CSV").read_text("utf-8-sig"), ","
    )
    check(rows, result.labels >= 0)
    distances = {row["point"]: row["squared distance"] for row in rows}
    for i in np.flatnonzero(result.assignment != np.arange(len(X))):
        assert float(distances[guarded(IDS[i])]) == pytest.approx(-result.similarities[i], rel=1e-4)


def test_the_table_leaves_with_all_its_pages(page):
    result = sparse_ap.cluster(X, n_clusters=47, labels=CLASSES)
    sparse_ap.report(result, "r.html", names=NAMES)
    table = pd.read_csv(page.open().saved("#table-actions", "Save CSV")).sort_values("cluster")
    assert table["exemplar"].tolist() == [NAMES[k] for k in result.exemplars]
    assert table["points"].tolist() == np.bincount(result.labels).tolist()
    assert (
        table["with that label"].tolist()
        == pd.crosstab(result.labels, CLASSES).max(axis=1).tolist()
    )
    copied = pd.read_csv(io.StringIO(page.copied("#table-actions")), sep="\t")
    assert copied.sort_values("cluster").equals(table)


def test_a_figure_is_saved_with_its_title_and_its_legend(page):
    labels = np.array([*HOSTILE[:2], "a\x01b", "plain"])[CLASSES]
    frame = pd.DataFrame(X[:, :2], columns=["length", "width"])
    sparse_ap.report(sparse_ap.cluster(frame, labels=labels), "r.html")
    page.open()
    for scope, title in [("#map-actions", "#map-title"), ("figure", "figcaption")]:
        svg = ElementTree.parse(page.saved(scope, "Save SVG")).getroot()
        words = " ".join(svg.itertext())
        assert page.texts(title)[0] in words
        assert all(name in words for name in (HOSTILE[0][:20], "a b", "plain"))
        assert svg.find(".//{*}image") is not None
        assert svg.find(".//{*}script") is None
        png = page.saved(scope, "Save PNG").read_bytes()
        assert png[1:4] == b"PNG"
        assert len(png) > 20_000
        assert int.from_bytes(png[16:20], "big") == 2 * int(svg.get("width"))


def test_in_print_titles_stay_with_their_plots_and_the_legend_has_colours(page):
    def sheets():
        pdf = io.BytesIO(base64.b64decode(page.driver.print_page()))
        return pytest.importorskip("pypdf").PdfReader(pdf).pages

    result = sparse_ap.cluster(X, n_clusters=70, labels=CLASSES)
    sparse_ap.report(result, "r.html", figures=6 * [sparse_ap.plot_sizes(result)])
    page.open()
    for gap in (0, 110, 220):
        page.run(f"document.querySelector('.figures').style.paddingTop = '{gap}px'")
        texts = ["".join(sheet.extract_text().split()) for sheet in sheets()]
        titles = [text.count("Sizesof70clusters") for text in texts]
        assert titles == [text.count("pointsinacluster") for text in texts]
        assert sum(titles) == 7
    page.run("document.querySelector('.figures').remove()")
    inks = {
        tuple(round(255 * float(channel)) for channel in operands)
        for sheet in sheets()
        for operands, operator in sheet.get_contents().operations
        if operator in (b"rg", b"RG")
    }
    assert {(0xE6, 0x9F, 0x00), (0x00, 0x9E, 0x73), (0xD5, 0x5E, 0x00)} <= inks
