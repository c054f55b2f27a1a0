"""What a report says in words."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import CLASSES, X
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import sparse_ap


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


def test_an_unpickled_result_has_a_map_only_with_its_input(page):
    result = pickle.loads(pickle.dumps(sparse_ap.cluster(X, labels=CLASSES)))
    for given in (None, X):
        sparse_ap.report(result, "r.html", X=given)
        assert page.open().one("canvas").is_displayed() == (given is X)
        page.find("7")
        assert page.sees("tr.found")
        index = f"{result.adjusted_rand_index:.2f} adjusted Rand index"
        assert index in page.texts(".highlights li")
        assert "median squared distance" in page.text(".highlights")


@pytest.mark.filterwarnings("ignore:.*converge")
def test_messages_that_did_not_converge_are_told(page):
    for limit in (7, 1000):
        result = sparse_ap.cluster(X[:60], preset="matlab", max_iter=limit)
        sparse_ap.report(result, "r.html")
        assert result.converged == (limit == 1000)
        assert ("not converged" in page.open().text(".story")) == (limit == 7)


def test_the_measure_and_the_conditions_are_named(page, command):
    rows = [f"a{i}\ta{i // 5 * 5}\t{40 + i}\t{100 + i}" for i in range(30) if i % 5]
    Path("hits.tsv").write_text("\n".join(["qseqid\tsseqid\tpident\tbitscore", *rows]))
    command("hits.tsv --where pident>=50 --where bitscore<129")
    story = page.open().text(".story")
    assert "pident>=50 and bitscore<129 are edges, which leaves out 9 rows" in story
    assert "a bit score of" in story
    assert "worst bit score" in page.texts("th")


def test_distances_are_positive(page, command):
    places = np.random.default_rng(0).uniform(40, 50, (80, 2))
    pd.DataFrame(places, columns=["latitude", "longitude"]).to_csv("towns.csv", index=False)
    edges = [(f"t{i}", f"t{k}", abs(i - k)) for i in range(40) for k in range(max(0, i - 4), i)]
    pd.DataFrame(edges, columns=["from", "to", "km"]).to_csv("roads.csv", index=False)
    for line in ("towns.csv --points", "roads.csv --certify"):
        command(line)
        page.open().click("td.name")
        words = page.text(".highlights, .story, #table, figure")
        assert re.search(r"a distance of [\d.]+ km", words)
        assert not re.search(r"-\d|negat", words)


def test_purity_comes_with_its_counts(page):
    points = np.r_[np.linspace(0, 1, 12), np.linspace(90, 91, 7)][:, None]
    labels = ["kinase", *11 * [None], *4 * ["ligase"], *2 * ["kinase"], None]
    sparse_ap.report(sparse_ap.cluster(points, n_clusters=2, labels=labels), "r.html")
    cells = page.open().texts("tr.part td:last-child")
    assert cells == ["1 of 1" + "11 unlabelled", "4 of 6" + "1 unlabelled"]
    assert "among 7 labelled points" in page.text(".highlights")
    page.click(page.all("td.name")[1])
    assert page.text(".tally") == "Labels: ligase (4), kinase (2), no label (1)"


def test_every_level_of_groups_is_listed_and_split_clusters_say_so(page):
    result = sparse_ap.cluster(X, n_clusters=6, n_groups=[9, 3])
    sparse_ap.report(result, "r.html")
    assert "largest cluster" not in page.open().text("#table")
    for noun, groups in result.group_levels.items():
        page.click(f"#{noun}s")
        assert page.texts("tr.part td:nth-child(3)") == [str(size) for size in np.bincount(groups)]
    counts = pd.crosstab(result.labels, result.groups)
    is_split = (counts > 0).sum(axis=1) > 1
    assert f"so {is_split.sum()} clusters are split" in page.text(".story")
    cluster = is_split.idxmax()
    own = counts.loc[cluster][lambda row: row > 0].sort_values(ascending=False, kind="stable")
    stray = np.flatnonzero((result.labels == cluster) & (result.groups == own.index[-1]))[0]
    page.find(str(stray))
    assert f"split in {len(own)}" in page.text("tr.open")
    parts = ", ".join(f"group {group} ({count})" for group, count in own.items())
    assert page.texts(".tally")[0] == f"Split between {parts}"
    assert page.texts("tr.found button")[0] == str(result.groups[stray])


def test_sites_kept_exemplars_loads_and_unassigned_points_are_shown(page):
    rng = np.random.default_rng(1)
    towns, depots, people = rng.random((200, 2)), rng.random((15, 2)), rng.integers(1, 9, 200)
    limits = {"within": 0.04, "n_clusters": 4, "max_size": 90}
    result = sparse_ap.cluster(towns, sites=depots, keep=[3], sample_weight=people, **limits)
    sparse_ap.report(result, "r.html")
    page.open()
    for cluster, site in enumerate(result.exemplars):
        row = f"tr:has(#cluster-{cluster})"
        assert f"{people[result.labels == cluster].sum()} of 90" in page.texts(f"{row} td")
        assert len(page.all(f"{row} [data-tag=kept]")) == (site == 3)
    assert {"□ open site", "◇ kept", "× closed site", "unassigned"} <= {*page.texts("#legend li")}  # noqa: RUF001
    page.click(page.link("#status", "unassigned"))
    assert page.members() == [str(point) for point in np.flatnonzero(result.labels < 0)]
    page.click(page.link("#status", "closed sites"))
    assert page.members() == [str(site) for site in range(15) if site not in result.exemplars]


def test_weights_and_a_radius_are_told_as_what_they_are(page):
    sparse_ap.report(sparse_ap.cluster(X, sample_weight=np.full(len(X), 3)), "r.html")
    story = page.open().text(".story")
    assert "weights, which add up to 1,500" in story
    assert "times the weight adds up" in story
    sparse_ap.report(sparse_ap.kcenter(X, 5), "r.html")
    story = page.open().text(".story")
    assert "k-center" in story
    assert not re.search("squared|cost", story)
