//! What the plots, the map and the page show of results that are made by hand.

use std::sync::LazyLock;

use sparse_ap::noise::{mixed, uniform};
use sparse_ap::{Clustering, Hierarchy, NO_EXEMPLAR, Similarities};
use sparse_ap_report::{
    Classes, Clustered, Figure, Level, Map, MapLayout, Measure, Page, SimilaritySource, Terms,
};

static NO_TERMS: LazyLock<Terms> = LazyLock::new(Terms::default);

/// Clusters of these sizes, each led by its first point.
fn clustering(sizes: &[usize]) -> Clustering {
    let mut assignment = Vec::new();
    sizes.iter().for_each(|&size| assignment.extend(vec![assignment.len() as u32; size]));
    let similarities = (0..assignment.len()).map(|i| -uniform(1, i as u64)).collect();
    Clustering::with_similarities(assignment, similarities).unwrap()
}

fn subject(clustering: &Clustering) -> Clustered<'_> {
    let name = &|point| format!("p{point}");
    Clustered {
        clustering,
        levels: &[],
        cluster_numbers: &[],
        terms: &NO_TERMS,
        weights: None,
        classes: None,
        texts: None,
        name,
        measure: Measure::SIMILARITY,
    }
}

/// Each point has `inside` random edges within its cluster, and some have one to any point.
fn planted(clustering: &Clustering, inside: u64, leaks: f64) -> Similarities {
    let (members, labels) = (clustering.members(), clustering.labels());
    let mut triples = Vec::new();
    for (i, &label) in (0..).zip(&labels) {
        let (own, key) = (&members[label as usize], u64::from(i));
        let kin = (0..inside).map(|seed| own[mixed(seed, key) as usize % own.len()]);
        let stranger =
            (uniform(99, key) < leaks).then(|| (mixed(98, key) % labels.len() as u64) as u32);
        triples.extend(kin.chain(stranger).map(|k| (i, k, -uniform(k.into(), key))));
    }
    Similarities::from_triples(labels.len(), triples).unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn a_map_keeps_communities_together_at_any_thread_count() {
    let clustering = clustering(&[900, 400, 300, 120, 60, 30, 2, 1, 1]);
    let labels = clustering.labels();
    for leaks in [0.0, 0.5] {
        let graph = planted(&clustering, 8, leaks);
        let [places, again] = [1, 3].map(|threads| {
            on_threads(threads, || MapLayout::new(&subject(&clustering), &graph).places())
        });
        assert_eq!(places, again);
        let apart =
            |i: usize, k: usize| (places[i][0] - places[k][0]).hypot(places[i][1] - places[k][1]);
        let nearest = |i: usize| {
            (0..places.len())
                .filter(|&k| k != i)
                .min_by(|&a, &b| apart(i, a).total_cmp(&apart(i, b)))
                .unwrap()
        };
        let strays = (0..places.len()).filter(|&i| labels[nearest(i)] != labels[i]).count();
        // By chance, two in three would lie next to a stranger.
        assert!(strays < places.len() / 20, "{strays} with leaks of {leaks}");
        assert!((0..places.len()).all(|i| apart(i, nearest(i)) > 0.0));
    }
}

#[test]
fn a_large_map_keeps_its_small_clusters_together() {
    let clustering = clustering(&[vec![12; 3000], vec![500, 1, 1]].concat());
    let places = MapLayout::new(&subject(&clustering), &planted(&clustering, 5, 0.1)).places();
    let median_distance = |other: &dyn Fn(usize) -> usize| {
        let apart = |i: usize| {
            (places[i][0] - places[other(i)][0]).hypot(places[i][1] - places[other(i)][1])
        };
        let mut distances: Vec<_> = (0..places.len()).map(apart).collect();
        *distances.select_nth_unstable_by(places.len() / 2, f64::total_cmp).1
    };
    let to_exemplar = median_distance(&|i| clustering.assignment()[i] as usize);
    let to_any = median_distance(&|i| mixed(7, i as u64) as usize % places.len());
    assert!(0.0 < to_exemplar && 20.0 * to_exemplar < to_any, "{to_exemplar} and {to_any}");
}

#[test]
fn the_order_goes_by_group_and_then_by_cluster() {
    let clustering = clustering(&[5, 1, 30, 2, 9, 9, 1, 14]);
    let (labels, graph) = (clustering.labels(), planted(&clustering, 3, 0.3));
    let groups: Vec<_> = labels.iter().map(|label| label % 3).collect();
    let levels = [Level { of_points: &groups, numbers: &[] }];
    let subject = Clustered { levels: &levels, ..subject(&clustering) };
    let mut order = MapLayout::new(&subject, &graph).order(&subject);
    assert!(order.is_sorted_by_key(|&i| groups[i as usize]));
    assert_eq!(order.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]).count(), 8);
    order.sort_unstable();
    assert!(order.into_iter().eq(0..71));
}

#[test]
fn every_bar_of_a_long_tail_has_a_height() {
    let sizes = [vec![1; 50_000], vec![2; 300], vec![40, 3000]].concat();
    let svg = Figure::sizes(&clustering(&sizes)).svg().unwrap();
    let bars = svg.lines().filter(|line| line.starts_with("<rect") && line.contains("#0072B2"));
    let height = |bar: &str| bar.split("height=\"").nth(1)?.split('"').next()?.parse().ok();
    let heights: Vec<u32> = bars.filter_map(height).collect();
    assert!(heights.len() == 4 && heights.iter().all(|&height| height > 10), "{heights:?}");
}

#[test]
fn a_dendrogram_shows_the_merges_that_edges_support() {
    // A chain of 40 pairs, and 500 pairs without an edge to any other.
    let clustering = clustering(&[2; 540]);
    let links =
        (0..1079).filter(|&i| i < 79 || i % 2 == 0).map(|i| (i + 1, i, uniform(0, i.into())));
    let graph = Similarities::from_triples(1080, links).unwrap();
    let hierarchy = Hierarchy::new(&graph, &clustering).unwrap();
    let svg = Figure::dendrogram(&subject(&clustering), &hierarchy).svg().unwrap();
    assert!(svg.contains("the largest of 501 components"));
    let branch = |line: &str| {
        let (name, size) = line.strip_prefix('p')?.strip_suffix(')')?.split_once(" (")?;
        name.parse::<u32>().ok().zip(size.parse::<u32>().ok())
    };
    let branches: Vec<_> = svg.lines().filter_map(branch).collect();
    assert!(branches.len() > 20 && branches.iter().all(|&(exemplar, _)| exemplar < 80));
    assert_eq!(branches.iter().map(|&(_, size)| size).sum::<u32>(), 80);
}

fn page(subject: &Clustered<'_>, map: &Map, figures: &[Figure]) -> String {
    let page = Page {
        title: "",
        highlights: &[],
        sections: &[],
        subject,
        map: Some(map),
        figures,
        details: &[],
        full_table: "",
    };
    page.html().unwrap()
}

#[test]
fn a_page_of_100_000_points_has_at_most_5_mb_whatever_their_names() {
    let clustering = clustering(&[2; 50_000]);
    let places: Vec<_> = (0..100_000).map(|i| [uniform(2, i), uniform(3, i)]).collect();
    let map = Map::new(&places, [None, None]);
    let hash =
        |point: u32| (0..4).map(|seed| format!("{:016x}", mixed(seed, point.into()))).collect();
    let texts: Vec<_> = (0..100_000).map(hash).collect();
    let told = page(&Clustered { texts: Some(&texts), ..subject(&clustering) }, &map, &[]);
    assert!(told.len() <= 5_000_000 && told.contains("cuts texts short"));
    let long = page(&Clustered { name: &hash, ..subject(&clustering) }, &map, &[]);
    assert!(long.len() <= 5_000_000 && long.contains("cuts names short"), "{}", long.len());
    assert!(!page(&subject(&clustering), &map, &[]).contains("To stay small"));
    let groups: Vec<_> = (0..100_000).map(|i| (mixed(5, i) % 50_000) as u32).collect();
    let levels = [Level { of_points: &groups, numbers: &[] }; 12];
    let deep = page(&Clustered { levels: &levels, ..subject(&clustering) }, &map, &[]);
    assert!(
        deep.len() <= 5_000_000
            && deep.contains("levels of groups")
            && !deep.contains("cuts names")
    );
}

#[test]
fn odd_results_give_sound_pictures() {
    for seed in 0..60 {
        let draw = |key: u64, count: u64| (mixed(seed, key) % count) as usize;
        let sizes: Vec<_> = (0..1 + draw(0, [3, 90][draw(1, 2)]))
            .map(|i| 1 + draw(10 + i as u64, 6).pow(draw(2, 3) as u32))
            .collect();
        let (plain, scale) = (clustering(&sizes), [0.0, 1e-300, 1.0, 1e300][draw(3, 4)]);
        let fits = plain.similarities().iter().map(|fit| scale * fit.powi(9)).collect();
        let clustering = Clustering::with_similarities(plain.assignment().into(), fits).unwrap();
        let graph = planted(&clustering, draw(4, 3) as u64, draw(5, 3) as f64 / 2.0);
        let of_points: Vec<_> = (0..graph.points()).map(|i| (i % 3 > 0).then_some(0)).collect();
        let (groups, names) = (clustering.labels(), ["<a>".into()]);
        let levels = vec![Level { of_points: &groups, numbers: &[] }; draw(6, 3)];
        let subject = Clustered {
            levels: &levels,
            classes: (draw(7, 2) == 0).then_some(Classes { of_points: &of_points, names: &names }),
            ..subject(&clustering)
        };
        let layout = MapLayout::new(&subject, &graph);
        let order = layout.order(&subject);
        let map = Map::new(&layout.places(), [None, None]);
        assert!(
            map.axes.iter().flat_map(|axis| &axis.values).all(|value| value.is_finite()),
            "{seed}"
        );
        let all = |i: u32, k: u32| scale * f64::from(i.abs_diff(k));
        let pairs = if draw(8, 2) == 0 {
            SimilaritySource::Edges(&graph)
        } else {
            SimilaritySource::All(&all)
        };
        let mut figures = vec![
            Figure::scatter(&subject, &map),
            Figure::heatmap(&subject, &order, pairs),
            Figure::dendrogram(&subject, &Hierarchy::new(&graph, &clustering).unwrap()),
            Figure::sizes(&clustering),
        ];
        figures.extend(Figure::close_up(&subject, &order, pairs));
        figures.extend(Figure::fits(&subject.fits(), subject.measure));
        let html = page(&subject, &map, &figures);
        assert!(!html.lines().any(|line| line == "NaN" || line.contains("<a>")), "{seed}");
        assert_eq!(html.matches("<svg").count(), 1 + figures.len());
    }
}

#[test]
fn sites_and_unassigned_points_are_shown_as_what_they_are() {
    // Of 4 sites, the first leads 50 points, the second 7 and the third none. 3 points are unassigned.
    let mut assignment = [vec![60; 50], vec![61; 7], vec![NO_EXEMPLAR; 3]].concat();
    assignment.extend([60, 61, 62, NO_EXEMPLAR]);
    let clustering = Clustering::partial(assignment, vec![-1.0; 64], 4).unwrap();
    let edges = (0..60).flat_map(|i| (60..64).map(move |k| (i, k, -f64::from(i % k))));
    let (graph, subject) = (Similarities::from_triples(64, edges).unwrap(), subject(&clustering));
    assert_eq!(subject.fits(), [-1.0; 57]);

    let layout = MapLayout::new(&subject, &graph);
    let (order, map) = (layout.order(&subject), Map::new(&layout.places(), [None, None]));
    let mut ordered = order.clone();
    ordered.sort_unstable();
    assert_eq!(ordered, Vec::from_iter(0..63));
    let heatmap = Figure::heatmap(&subject, &order, SimilaritySource::Edges(&graph));
    let figures = [Figure::scatter(&subject, &map), Figure::sizes(&clustering), heatmap];
    let html = page(&subject, &map, &figures);
    assert!(html.contains("Heat map of 60 points and 3 open sites") && html.contains("Sizes of 3"));
    assert!(!html.contains("To stay small"));
}
