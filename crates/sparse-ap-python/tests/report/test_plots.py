"""What the map and the plots of a report show."""

import numpy as np
import pandas as pd
import pytest
from samples import WINDOWS
from scipy import sparse

import sparse_ap

Keys = pytest.importorskip("selenium.webdriver").Keys
Select = pytest.importorskip("selenium.webdriver.support.select").Select

# The words of any plot that reach beyond it.
CUT_OFF = """[...document.querySelectorAll("svg text")].filter((text) => {
  const [own, plot] = [text, text.closest("svg")].map((each) => each.getBoundingClientRect());
  return own.width > 0 && (own.left < plot.left - 1 || own.right > plot.right + 1
    || own.top < plot.top - 1 || own.bottom > plot.bottom + 1);
}).map((text) => text.textContent)"""
RNG = np.random.default_rng(0)
SHOPPERS = pd.DataFrame(
    {
        "income": RNG.integers(20_000, 140_000, 200),
        "score": RNG.integers(1, 100, 200),
        "age": RNG.integers(18, 70, 200),
    }
)


def ticks(page, side):
    return [float(text) for text in page.texts(f"#axes g:nth-of-type({side}) .tick")]


def words(page, figure):
    return [text.strip() for text in page.texts(f"figure:nth-of-type({figure}) text")]


def families(count):
    """Separate cliques of 2 to 40 points, and each point's clique."""
    sizes = 2 + 38 // np.arange(1, count + 1) ** 0.5
    blocks = [RNG.uniform(1, 2, 2 * [int(size)]) for size in sizes]
    graph = sparse.block_diag([block + block.T for block in blocks], format="csr")
    return graph, np.repeat(np.arange(count), sizes.astype(int))


def test_the_map_names_points_opens_them_zooms_and_clears(page):
    cross = pd.DataFrame(
        [[0, 0], [-9, 0], [9, 0], [0, -9], [0, 9]], ["middle", *"wesn"], ["east", "north"]
    )
    sparse_ap.report(sparse_ap.cluster(cross, points=True, n_clusters=5), "r.html")
    whole, canvas = page.open(height=1400).picture(), page.one("canvas")
    page.mouse().move_to_element_with_offset(canvas, 0, 17 - canvas.size["height"] // 2).perform()
    assert page.texts("#tip b") == ["n"]
    assert page.texts("#tip > div")[-2:] == ["east: 0", "north: 9"]
    assert page.texts("#axes .title") == ["east", "north"]
    canvas.send_keys("+")
    assert page.picture() != whole
    canvas.send_keys("0")
    assert page.picture() == whole
    for clear in (
        lambda: page.click("#clear"),
        lambda: canvas.send_keys(Keys.ESCAPE),
        lambda: page.mouse().move_to_element_with_offset(canvas, 90, 90).click().perform(),
    ):
        page.click(canvas)
        assert page.texts("tr.found bdi") == ["middle"]
        assert page.picture() != whole
        clear()
        assert page.picture() == whole


def test_standardised_features_are_drawn_in_their_own_units(page):
    result = sparse_ap.cluster(SHOPPERS[["income", "score"]], standardize=True)
    sparse_ap.report(result, "r.html", figures=[sparse_ap.plot_clusters(None, result)])
    assert {40_000, 120_000} <= {*ticks(page.open(), 1)}
    assert {20, 80} <= {*ticks(page, 2)}
    assert {"40000", "120000", "20", "80"} <= {*words(page, len(page.all("figure")))}
    sparse_ap.report(sparse_ap.cluster(SHOPPERS, standardize=True), "r.html")
    assert page.open().texts("#axes .title")[0] == "principal component 1"
    Select(page.one("#across")).select_by_visible_text("age")
    page.picture()
    assert {20, 60} <= {*ticks(page, 1)}
    page.mouse().move_to_element(page.one("canvas")).perform()
    page.one("canvas").send_keys(Keys.ENTER)
    point = int(page.text("tr.found bdi"))
    values = [f"{heading}: {value}" for heading, value in SHOPPERS.loc[point].items()]
    assert page.texts("#tip > div")[-3:] == values


def test_a_stretched_axis_says_so(page):
    for columns, is_stretched in [(["income", "score"], True), (["age", "score"], False)]:
        sparse_ap.report(sparse_ap.cluster(SHOPPERS[columns], points=True), "r.html")
        assert ("times too long" in page.open().text("#map-note")) == is_stretched


@pytest.mark.parametrize("window", WINDOWS)
def test_ticks_and_names_lie_inside_their_plots(page, window):
    names = [f"a_rather_long_name_of_{point}" for point in range(200)]
    labels = [f"类别 WITH A LONG NAME, NUMBER {point % 25}" for point in range(200)]
    for scale in (1e-9, 1, 1e12):
        points = (SHOPPERS[["income", "score"]] + 1e7) * scale
        result = sparse_ap.cluster(points, n_clusters=30, labels=labels)
        merge, scatter = sparse_ap.merge(None, result, 4), sparse_ap.plot_clusters(None, result)
        sparse_ap.report(result, "r.html", names=names, groups=merge, figures=[scatter])
        page.open(*window)
        for keys in ("0", 12 * "+"):
            page.one("canvas").send_keys(keys)
            assert page.picture()
            assert ticks(page, 1)
            assert ticks(page, 2)
            assert page.run(CUT_OFF) == []


def test_a_dendrogram_makes_no_branches_of_rounding(page, command):
    # A ring of equal cliques, whose merges differ only by what keeps their heights apart.
    inside = [(5 * c + i, 5 * c + k, 1) for c in range(8) for i in range(5) for k in range(i)]
    between = [(5 * c, 5 * c + 6, 0.1) for c in range(0, 8, 2)]
    pd.DataFrame(inside + between, columns=["source", "target", "similarity"]).to_csv(
        "pairs.csv", index=False
    )
    command("pairs.csv --clusters 8 --merge-to 4")
    assert page.open().run(CUT_OFF) == []
    branches = page.all("figure:nth-of-type(2) polyline[stroke-width='2']")
    assert "merges of 8 clusters" in page.texts("figcaption")[1]
    assert len(branches) == 12
    assert max(page.run("arguments[0].getBBox().width", branch) for branch in branches) < 1


def test_of_many_groups_the_largest_are_named_and_the_rest_muted(page):
    graph, family = families(900)
    labels = [f"family {number % 77}" for number in family]
    result = sparse_ap.cluster(graph, affinity="precomputed", n_groups="auto", labels=labels)
    sparse_ap.report(result, "r.html")
    assert page.open().texts("figcaption")[0] == "Heat map of the 20 largest of 900 groups"
    assert {*(f"group {number}" for number in range(20)), "all others"} <= {*words(page, 1)}
    assert any("by rank" in text for text in words(page, 1))
    assert "57 smaller, muted" in page.texts("#legend li")
    assert all(entry.is_displayed() for entry in page.all("#legend li"))
    colours = [each.value_of_css_property("color") for each in page.all("#legend .swatch")]
    assert len(set(colours)) == len(colours) == 21
    page.click("#legend-toggle")
    assert sorted(page.texts("#legend bdi")) == sorted(set(labels))
    before = page.picture()
    page.click(page.all("#legend bdi")[-1])
    assert page.picture() != before


def test_a_heat_map_names_its_clusters_and_each_band_where_it_lies(page):
    result = sparse_ap.cluster(SHOPPERS, n_clusters=5, n_groups=2, labels=SHOPPERS.age > 40)
    sparse_ap.report(result, "r.html")
    names = {f"cluster {number}: {exemplar}" for number, exemplar in enumerate(result.exemplars)}
    assert names <= {*words(page.open(), 1)}
    captions = dict(zip(words(page, 1), page.all("figure:nth-of-type(1) text"), strict=True))
    script = """(([caption]) => {
      const box = caption.getBoundingClientRect();
      return new Set([...caption.parentNode.querySelectorAll("rect[fill^='#']")].filter((bar) => {
        const { top, bottom } = bar.getBoundingClientRect();
        return top < box.top + box.height / 2 && bottom > box.top + box.height / 2;
      }).map((bar) => bar.getAttribute("fill"))).size })(arguments)"""
    colours = [page.run(script, captions[noun]) for noun in ("cluster", "group", "label")]
    assert colours == [5, 2, 2]


def test_an_outlier_does_not_keep_the_map_from_an_open_cluster(page):
    points = np.r_[RNG.normal(size=(300, 2)), [[1e6, 1e6]]]
    result = sparse_ap.cluster(points, n_clusters=4)
    sparse_ap.report(result, "r.html")
    page.open().click(f"#cluster-{result.labels[0]}")
    assert 0 < max(map(abs, ticks(page, 1))) < 10
