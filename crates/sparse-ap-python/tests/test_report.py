"""The report, in a real browser."""

import csv
import io
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import sparse_ap

CHROMIUM = shutil.which("chromium")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
HOSTILE = [
    "</script><script>window.ran = 1</script>",
    '<img src=x onerror="window.ran = 1">',
    "<!--<script>",
    "'\"`${window.ran = 1}`\\",
    "&lt;b> <!-- omissions -->",
    "__proto__",
    "\u202eleft 中文 \U0001f600\u2028x",
    "</svg><b>]]>",
]
X, CLASSES = make_blobs([300, 150, 40, 10], n_features=5, random_state=3)
NAMES = [f"p{point}" for point in range(len(X))]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Opens `r.html`. No page may fail, complain, or ask for another file."""
    monkeypatch.chdir(tmp_path)
    page, faults, address = browser.new_page(), [], (tmp_path / "r.html").as_uri()
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on(
        "request",
        lambda request: request.url.startswith((address, "data:")) or faults.append(request),
    )

    def opened(width=1300):
        page.set_viewport_size({"width": width, "height": 1400})
        page.goto(address)
        page.wait_for_selector("tr.part")
        return page

    yield opened
    page.close()
    assert not faults


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def members(page):
    while (more := page.get_by_role("button", name=" more")).count():
        more.first.click()
    return texts(page, "tr.member td:first-child bdi")


def picture(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate("document.querySelector('canvas').toDataURL()")


def test_any_id_is_found_and_its_cluster_opens_to_its_members(visit):
    result = sparse_ap.cluster(X, n_clusters=12)
    sparse_ap.report(result, "r.html", names=NAMES)
    page = visit()
    # The first two are also part of other ids.
    for point in (1, 25, 333, 499):
        page.fill("#search", f" P{point} ")
        exemplar = result.assignment[point]
        distances = ((X - X[exemplar]) ** 2).sum(axis=1)
        expected = [i for i in np.argsort(distances) if result.assignment[i] == exemplar]
        assert texts(page, "tr.found bdi") == [NAMES[point]]
        assert texts(page, "tr.open td")[:3] == [
            str(result.labels[point]),
            NAMES[exemplar],
            str(len(expected)),
        ]
        assert members(page) == [NAMES[i] for i in expected]
        marked = int(np.ceil((len(expected) - 1) / 10))
        assert texts(page, "tr.worst bdi") == [NAMES[i] for i in expected[-marked:]]
        worst = float(texts(page, "tr.member td:last-child")[-1])
        assert worst == pytest.approx(distances[expected[-1]], rel=1e-3)
    page.fill("#search", "p49")
    assert texts(page, "#status")[0].startswith("11 matching ids")
    page.fill("#search", "nobody")
    assert not texts(page, "tr.part")


def test_every_cluster_is_reached_and_sorted_by_keyboard_in_a_narrow_window(visit):
    result = sparse_ap.cluster(X, n_clusters=47, n_groups=3, labels=CLASSES)
    sparse_ap.report(result, "r.html", names=[name + 90 * "x" for name in NAMES])
    page = visit(width=340)

    def press(selector):
        page.focus(selector)
        page.keyboard.press("Enter")

    def sizes():
        found = texts(page, "tr.part td:nth-child(3)")
        while page.is_visible("#next") and page.is_enabled("#next"):
            press("#next")
            found += texts(page, "tr.part td:nth-child(3)")
        return [int(size) for size in found]

    assert sizes() == np.bincount(result.groups).tolist()
    press("#group-2")
    assert len(members(page)) == (result.groups == 2).sum()
    press("#clusters")
    assert sizes() == sorted(np.bincount(result.labels), reverse=True)
    press("#sort-2")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert texts(page, "tr.open") == texts(page, "tr.part")[:1]
    assert page.evaluate("document.activeElement.ariaExpanded") == "true"
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert sizes() == sorted(np.bincount(result.labels))
    page.keyboard.press("/")
    page.keyboard.type("p77x")
    assert texts(page, "tr.found bdi")[0] == "p77" + 90 * "x"


def test_the_map_names_points_opens_them_and_zooms(visit):
    cross = pd.DataFrame(
        [[0, 0], [-9, 0], [9, 0], [0, -9], [0, 9]], ["middle", *"wesn"], ["east", "north"]
    )
    sparse_ap.report(sparse_ap.cluster(cross, n_clusters=5), "r.html")
    page = visit()
    whole, box = picture(page), page.locator("canvas").bounding_box()
    page.hover("canvas", position={"x": box["width"] / 2, "y": 17})
    assert texts(page, "#tip b") == ["n"]
    assert "Across: east. Up: north." in texts(page, "#map-hint")[0]
    page.mouse.wheel(0, -300)
    page.wait_for_selector("#tip", state="hidden")
    assert picture(page) != whole
    page.locator("canvas").press("0")
    assert picture(page) == whole
    page.locator("canvas").press("+")
    assert picture(page) != whole
    page.click("canvas")
    assert texts(page, "tr.found bdi") == ["middle"]


def test_names_stay_text(visit):
    edges = [(HOSTILE[i], HOSTILE[k], 9 - i) for k in (0, 4) for i in range(k + 1, k + 4)]
    for path, rows in [
        ("<i>.csv", [*edges, (*HOSTILE[3:5], 1)]),
        ("labels.csv", zip(HOSTILE, HOSTILE[::-1], strict=True)),
    ]:
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        Path(path).write_text(text.getvalue())
    line = "cluster <i>.csv --columns 1,2,3 -p 0 --merge-to 1 --labels labels.csv --report r.html"
    subprocess.run([Path(sys.executable).with_name("sparse-ap"), *line.split()], check=True)
    page = visit()
    assert page.title() == "Clusters of <i>.csv"
    assert sorted(texts(page, "#legend bdi")) == sorted(HOSTILE)
    for name, label in zip(HOSTILE, HOSTILE[::-1], strict=True):
        page.fill("#search", name)
        assert texts(page, "tr.found bdi") == [name, label]
        picture(page)
        page.locator("canvas").press("Enter")
        assert texts(page, "tr.found bdi")[0] in HOSTILE
        assert page.locator("img, i, table b, svg b").count() == 0
    assert (page.evaluate("window.ran"), page.locator("script").count()) == (None, 4)


@pytest.mark.filterwarnings("ignore:only one triangle")
def test_a_large_result_says_what_it_leaves_out(visit):
    points, hubs = np.arange(240_000), np.arange(240_000) // 1000 * 1000
    stars = sparse.coo_array((-1.0 - points % 1000, (points, hubs)), shape=(240_000, 240_000))
    result = sparse_ap.cluster(stars, affinity="precomputed", preference=-2000)
    sparse_ap.report(result, "r.html")
    page = visit()
    assert "of the 240,000 points" in texts(page, "p.omission")[0]
    page.fill("#search", "123999")
    assert texts(page, "tr.open td")[1:5] == ["123000", "1,000", "-501", "-1000"]
    assert "of these 1,000 points" in texts(page, ".inside .hint")[0]


def test_an_unpickled_result_has_a_map_only_with_its_input(visit):
    result = pickle.loads(pickle.dumps(sparse_ap.cluster(X, labels=CLASSES)))
    for given in (None, X):
        sparse_ap.report(result, "r.html", X=given)
        page = visit()
        assert page.is_visible("canvas") == (given is X)
        assert f"{result.adjusted_rand_index:.2f} adjusted Rand index" in texts(
            page, ".highlights li"
        )


@pytest.mark.parametrize("n_groups", [None, 3])
def test_labels_are_scored_as_scikit_learn_scores_them(n_groups):
    labels = pd.Series(CLASSES).map("abcd".__getitem__).astype("string").mask(X[:, 0] > 5)
    result = sparse_ap.cluster(X, labels=labels, n_groups=n_groups)
    known = labels.notna().to_numpy()
    parts = (result.groups if n_groups else result.labels)[known]
    assert 0 < known.sum() < len(X)
    assert result.adjusted_rand_index == pytest.approx(adjusted_rand_score(CLASSES[known], parts))
    assert result.purity == pytest.approx(
        contingency_matrix(CLASSES[known], parts).max(axis=0).sum() / known.sum()
    )
    assert result.labels.tolist() == sparse_ap.cluster(X).labels.tolist()


def test_what_does_not_belong_to_the_points_is_refused(tmp_path):
    result = sparse_ap.cluster(X)
    for name in ("names", "labels", "groups"):
        with pytest.raises(ValueError, match="500"):
            sparse_ap.report(result, tmp_path / "r.html", **{name: [0, 1, 1]})
    with pytest.raises(ValueError, match="500"):
        sparse_ap.plot_clusters(X[:9], result)


def test_texts_are_shown_and_found(visit):
    words = [f"sentence number {point}." for point in range(len(X))]
    words[: len(HOSTILE)] = HOSTILE
    frame = pd.DataFrame(X, columns=list("abcde")).assign(words=words)
    sparse_ap.report(sparse_ap.cluster(frame, text_column="words"), "r.html")
    page = visit()
    for wanted, point in [("NUMBER 321.", 321), (HOSTILE[0], 0)]:
        page.fill("#search", wanted)
        assert texts(page, ".member.found .text") == [words[point]]
    assert page.evaluate("window.ran") is None
