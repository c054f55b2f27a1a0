"""Finding things in a report, and staying with them."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import CLASSES, HOSTILE, NAMES, WINDOWS, X
from scipy import sparse

import sparse_ap

Keys = pytest.importorskip("selenium.webdriver").Keys


def test_any_id_is_found_and_its_cluster_opens_to_its_members(page):
    result = sparse_ap.cluster(X, n_clusters=12)
    sparse_ap.report(result, "r.html", names=NAMES)
    page.open()
    # The first two are also part of other ids.
    for point in (1, 25, 333, 499):
        page.find(f" P{point} ")
        exemplar = result.assignment[point]
        distances = ((X - X[exemplar]) ** 2).sum(axis=1)
        expected = [i for i in np.argsort(distances) if result.assignment[i] == exemplar]
        assert page.texts("tr.found bdi") == [NAMES[point]]
        row = [str(result.labels[point]), NAMES[exemplar], str(len(expected))]
        assert page.texts("tr.open td")[:3] == row
        assert page.members() == [NAMES[i] for i in expected]
        marked = int(np.ceil((len(expected) - 1) / 10))
        assert page.texts("tr.worst bdi") == [NAMES[i] for i in expected[-marked:]]
        worst = float(page.texts("tr.member td:last-child")[-1])
        assert worst == pytest.approx(distances[expected[-1]], rel=1e-3)
    page.find("p49")
    assert page.text("#status").startswith("It occurs 11 times")
    page.find("499")
    assert page.text("#status").startswith("No point has the id “499”. It occurs 1 time")
    assert not page.all("tr.open")
    page.find("nobody")
    assert not page.all("tr.part")


def test_labels_texts_and_numbers_are_found(page):
    words = [f"sentence number {point}." for point in range(len(X))]
    words[: len(HOSTILE)] = HOSTILE
    frame = pd.DataFrame(X, NAMES, list("abcde")).assign(words=words)
    labels = np.array(["ant", "bee", "cat", "Dog"])[CLASSES]
    result = sparse_ap.cluster(frame, text_column="words", labels=labels, n_groups=[4, 2])
    sparse_ap.report(result, "r.html")
    page.open()
    for wanted, point in [("NUMBER 321.", 321), (HOSTILE[0], 0)]:
        page.find(wanted)
        page.one("#search").send_keys(Keys.ENTER)
        assert page.texts(".member.found .text") == [words[point]]
    assert page.run("window.ran") is None
    page.find("dog")
    assert page.text("#status").startswith("It occurs 10 times")
    levels = result.group_levels | {"cluster": result.labels}
    for noun, number in [("cluster", 11), ("group", 2), ("group2", 1)]:
        page.find(f"{noun.title()} {number}")
        assert set(page.members()) == set(np.array(NAMES)[levels[noun] == number])
    page.find("3")
    page.click(page.link("#status", "Open group 3"))
    assert len(page.members()) == (result.groups == 3).sum()


def test_every_cluster_is_reached_and_sorted_by_keyboard_in_a_narrow_window(page):
    result = sparse_ap.cluster(X, n_clusters=47, n_groups=3, labels=CLASSES)
    sparse_ap.report(result, "r.html", names=[name + 90 * "x" for name in NAMES])
    page.open(width=340)

    def press(selector):
        page.one(selector).send_keys(Keys.ENTER)

    def sizes():
        found = page.texts("tr.part td:nth-child(3)")
        while page.one("#next").is_displayed() and page.one("#next").is_enabled():
            press("#next")
            found += page.texts("tr.part td:nth-child(3)")
        return [int(size) for size in found]

    assert sizes() == np.bincount(result.groups).tolist()
    press("#group-2")
    assert len(page.members()) == (result.groups == 2).sum()
    press("#clusters")
    assert sizes() == sorted(np.bincount(result.labels), reverse=True)
    press("#sort-points")
    page.mouse().send_keys(Keys.TAB, Keys.TAB, " ").perform()
    assert page.texts("tr.open") == page.texts("tr.part")[:1]
    assert page.run("document.activeElement.ariaExpanded") == "true"
    assert page.run("document.documentElement.scrollWidth") <= 340
    assert sizes() == sorted(np.bincount(result.labels))
    page.mouse().send_keys("/p77x", Keys.ENTER).perform()
    assert page.texts("tr.found bdi")[0] == "p77" + 90 * "x"


@pytest.mark.parametrize("window", WINDOWS)
def test_what_opens_is_inside_the_window(page, window):
    labels = [f"a_label_of_several_words_{label}" for label in CLASSES]
    result = sparse_ap.cluster(X, n_clusters=47, labels=labels)
    sparse_ap.report(result, "r.html", names=NAMES)
    page.open(*window)
    assert page.one("td.label").size["width"] >= 100
    for step in range(8):
        canvas = page.one("canvas")
        page.run("arguments[0].scrollIntoView({block: 'end'})", canvas)
        canvas.send_keys("0++", *step * [[Keys.LEFT, Keys.UP][step % 2]])
        page.picture()
        canvas.send_keys(Keys.ENTER)
        assert page.sees("tr.open")
        assert page.sees("tr.found")
    for point in np.argsort(result.similarities)[[50, 60, 300]]:
        page.run("scrollTo(0, 0)")
        page.find(NAMES[point])
        assert page.sees("tr.open")
        assert page.sees("tr.found")
        assert page.sees("#search")
    page.find("")
    page.click(page.all("td.name")[-1])
    assert page.sees("tr.open")
    assert page.sees("tr.member")
    page.click("#next")
    assert page.sees("tr.part")
    assert page.sees("#next")


def test_the_address_links_to_what_is_open_and_back_returns(page):
    result = sparse_ap.cluster(X, n_clusters=47, n_groups=3)
    sparse_ap.report(result, "r.html", names=[f"{name} &#=%" for name in NAMES])
    page.open().click("#group-1")
    page.one("#search").send_keys("p77 &#=%")
    address, row = page.driver.current_url, page.texts("tr.open")
    assert f"#cluster={result.labels[77]}&" in address
    page.driver.back()
    page.wait(lambda: page.all("tr.open #group-1"))
    assert page.sees("tr.open")
    assert page.one("#search").get_property("value") == ""
    page.driver.back()
    page.wait(lambda: not page.all("tr.open"))
    page.open(address=address)
    assert (page.texts("tr.open"), page.texts("tr.found bdi")) == (row, ["p77 &#=%"])
    assert page.sees("tr.open")
    page.open(
        address=address.split("#")[0] + "#cluster=99&sort=x&page=-3&colour=x&up=length&pick=x"
    )
    assert len(page.all("tr.part")) == 20


def test_names_stay_text(page, command):
    edges = [(HOSTILE[i], HOSTILE[k], 9 - i) for k in (0, 4) for i in range(k + 1, k + 4)]
    for path, rows in [
        ("<i>.csv", [("from", "to", "<b>score</b>"), *edges, (*HOSTILE[3:5], 1)]),
        ("labels.csv", zip(HOSTILE, HOSTILE[::-1], strict=True)),
    ]:
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        Path(path).write_text(text.getvalue())
    command("<i>.csv --columns 1,2,3 -p 0 --merge-to 1 --labels labels.csv")
    assert page.open().driver.title == "Clusters of <i>.csv"
    assert sorted(page.texts("#legend bdi")) == sorted(HOSTILE)
    assert "worst <b>score</b>" in page.texts("th")
    for name, label in zip(HOSTILE, HOSTILE[::-1], strict=True):
        page.find(name)
        assert page.texts("tr.found bdi") == [name, label]
        page.picture()
        page.one("canvas").send_keys(Keys.ENTER)
        assert page.texts("tr.found bdi")[0] in HOSTILE
        assert not page.all("img, i, .story b, table b, svg b")
    assert (page.run("window.ran"), len(page.all("script"))) == (None, 4)


@pytest.mark.filterwarnings("ignore:only one triangle")
def test_a_large_result_says_what_it_leaves_out(page):
    # 30 stars of 1,000 points, and then 99,000 of 3, of which little but the ends has room.
    hubs = np.r_[np.arange(30_000) // 1000 * 1000, 30_000 + np.arange(297_000) // 3 * 3]
    points = np.arange(len(hubs))
    stars = sparse.coo_array((hubs - points - 1.0, (points, hubs)), shape=2 * [len(hubs)])
    labels = np.where(points % 10 == 0, "rare", "usual")
    result = sparse_ap.cluster(stars, affinity="precomputed", preference=-2000, labels=labels)
    sparse_ap.report(result, "r.html")
    assert "of the 327,000 points" in page.open().text("p.omission")
    page.find("23999")
    row = ["23000", "1,000", "1", "-501", "-1000", "usual", "900 of 1,000"]
    assert page.texts("tr.open td")[1:] == row
    assert "of these 1,000 points" in page.texts(".inside .hint")[0]
    listed = page.members()
    assert len(page.copied(".inside", "Copy ids").split()) == len(listed)
    assert f"leaves out {1000 - len(listed)} more" in page.text("#notice")
    for point in [point for point in map(str, range(23_001, 23_009)) if point not in listed]:
        page.find(point)
        assert "leaves out: look in the result's table()" in page.text("#status")
        assert not page.all("tr.open")
    page.find("rare")
    page.saved("#table-actions > :last-child", "Save CSV")
    assert "leaves out what else may match" in page.text("#notice")
    page.find("327001")
    assert page.text("#status").startswith("No point has the id")
    page.find("30002")
    assert page.texts("tr.member td:first-child") == ["30000", "30002"]
    assert page.texts("tr.worst td:first-child") == ["30002"]


def test_an_id_that_is_cut_short_is_found_whole(page):
    names = [f"{name}:{500 * 'x'}" for name in NAMES]
    sparse_ap.report(sparse_ap.cluster(X), "r.html", names=names)
    page.open().find(names[77])
    assert page.text("tr.found bdi") == names[77][:400] + "…"
    assert page.text("#status") == ""


def test_a_site_does_not_hide_the_point_with_its_id(page):
    result = sparse_ap.cluster(X, sites=X[::-50], n_clusters=10, labels=CLASSES)
    sparse_ap.report(result, "r.html")
    assert "no label" not in page.open().text("#legend, figure")
    page.find("4")
    assert page.texts("tr.open td")[0] == str(result.labels[4])
    assert page.text("#status").startswith("A site has that id too.")
    ids = page.copied("#table-actions > :last-child", "Copy ids").split()
    assert sorted(map(int, ids)) == [point for point in range(len(X)) if "4" in str(point)]
