//! Dense rows in double precision.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sparse_ap_driver::{Options, Similarities, cluster};
use sparse_ap_points::{
    Error, Links, Metric, Points, Reach, assign, cluster_points, kcenter, kcenter_graph, knn,
    silhouette, within,
};

use crate::{METRICS, descending, is_close, similarity};

/// Ten blobs, `gap` apart.
fn blobs(seed: u64, count: usize, dimensions: usize, gap: f64) -> Vec<Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let centres: Vec<Vec<f64>> =
        (0..10).map(|_| (0..dimensions).map(|_| gap * rng.random::<f64>()).collect()).collect();
    (0..count)
        .map(|i| centres[i % 10].iter().map(|centre| centre + rng.random::<f64>()).collect())
        .collect()
}

fn points(rows: &[Vec<f64>], metric: Metric) -> Points {
    Points::new(rows.concat(), rows[0].len(), metric, false).unwrap()
}

#[test]
fn exact_neighbours_are_exact_with_duplicates_and_offsets() {
    for (seed, (count, dimensions, k)) in
        (0..).zip([(1, 3, 4), (5, 3, 9), (400, 3, 7), (1100, 8, 12), (300, 8, 1), (200, 41, 30)])
    {
        for (metric, gap) in METRICS
            .into_iter()
            .map(|metric| (metric, 3.0))
            .chain([(Metric::SqEuclidean, 1e9), (Metric::Manhattan, 1e7)])
        {
            let mut rows = blobs(seed, count, dimensions, gap);
            (0..count / 4).for_each(|i| rows[i] = rows[count - 1 - i % 3].clone());
            let graph =
                knn(&points(&rows, metric), k, Links::Directed, Some(true), &Default::default())
                    .unwrap()
                    .similarities;
            for i in (0..count).step_by(7) {
                let expected = descending(
                    (0..count).filter(|&j| j != i).map(|j| similarity(metric, &rows[i], &rows[j])),
                );
                let (columns, values) = graph.row(i);
                assert_eq!(values.len(), k.min(count - 1));
                assert!(
                    descending(values.iter().copied())
                        .into_iter()
                        .zip(expected)
                        .all(|(a, b)| is_close(a, b)),
                    "{metric:?} {seed} {i}"
                );
                assert!(columns.iter().zip(values).all(|(&j, &value)| is_close(
                    value,
                    similarity(metric, &rows[i], &rows[j as usize])
                )));
            }
        }
    }
}

#[test]
fn approximate_neighbours_know_their_recall() {
    let points = points(&blobs(1, 4000, 24, 4.0), Metric::SqEuclidean);
    let [exact, approximate] = [true, false].map(|is_exact| {
        knn(&points, 10, Links::Directed, Some(is_exact), &Default::default()).unwrap()
    });
    let found = exact
        .similarities
        .triples()
        .filter(|&(i, k, _)| approximate.similarities.get(i, k).is_some())
        .count() as f64
        / 40_000.0;
    assert!(
        found >= 0.95 && (found - approximate.recall.unwrap()).abs() < 0.02,
        "{found} {:?}",
        approximate.recall
    );
}

#[test]
fn links_are_directed_joined_or_mutual() {
    let line = Points::new(vec![0.0, 1.0, 3.0], 1, Metric::Euclidean, false).unwrap();
    let pairs = |links| {
        knn(&line, 1, links, None, &Default::default())
            .unwrap()
            .similarities
            .triples()
            .map(|(i, k, _)| (i, k))
            .collect::<Vec<_>>()
    };
    assert_eq!(pairs(Links::Directed), [(0, 1), (1, 0), (2, 1)]);
    assert_eq!(pairs(Links::Union), [(0, 1), (1, 0), (1, 2), (2, 1)]);
    assert_eq!(pairs(Links::Mutual), [(0, 1), (1, 0)]);
}

#[test]
fn all_pairs_give_the_nearest_exemplar_and_come_close_to_the_bound() {
    for (metric, dimensions) in METRICS.into_iter().zip([2, 20, 3, 8, 6]) {
        let rows = blobs(2, 660, dimensions, 3.0);
        let points = points(&rows, metric);
        let outcome = cluster_points(&points, &Options::default(), &mut ()).unwrap();
        let clustering = &outcome.clustering;
        for i in (0..660).filter(|&i| clustering.assignment()[i] != i as u32) {
            let best = descending(
                clustering
                    .exemplars()
                    .iter()
                    .map(|&k| similarity(metric, &rows[i], &rows[k as usize])),
            )[0];
            assert!(is_close(clustering.similarities()[i], best));
        }
        let certified = cluster(
            &points.full_matrix("", &Default::default()).unwrap(),
            &Options { certify: true, ..Options::default() },
        )
        .unwrap();
        assert!(is_close(outcome.preferences[0], certified.preferences[0]));
        let (netsim, rival) = (clustering.scores().netsim, certified.clustering.scores().netsim);
        assert!(
            netsim <= certified.upper_bound.unwrap() && netsim > rival - 0.005 * rival.abs(),
            "{metric:?} {netsim} {rival}"
        );
    }
}

#[test]
fn new_points_are_scaled_like_the_fitted_ones() {
    let fitted = Points::new(vec![0.0, 0.0, 1.0, 1000.0], 2, Metric::SqEuclidean, true).unwrap();
    assert_eq!(fitted.values(), [-1.0, -1.0, 1.0, 1.0]);
    let new = Points::in_space(vec![1.0, 250.0], 2, fitted.space().clone()).unwrap();
    assert_eq!(assign(&new, &fitted, &Default::default()).unwrap(), [(1, -2.25)]);
}

#[test]
fn new_points_of_another_metric_are_refused() {
    let rows = |metric| {
        let values = (0..400).map(|place| f64::from(1 + place * 37 % 80)).collect();
        Points::new(values, 2, metric, false).unwrap()
    };
    for fitted in [Metric::Haversine, Metric::Cosine] {
        let error = assign(&rows(Metric::Euclidean), &rows(fitted), &Default::default());
        assert!(error.unwrap_err().to_string().contains("another metric"));
    }
}

#[test]
fn kcenter_equals_a_plain_version_and_is_within_twice_the_optimum() {
    for seed in 0..60 {
        let (rows, count) = (blobs(seed, 11, 2, 2.0), 1 + seed as usize % 4);
        let distance = |i: usize, centres: &[usize]| {
            -descending(centres.iter().map(|&k| similarity(Metric::Euclidean, &rows[i], &rows[k])))
                [0]
        };
        let radius = |centres: &[usize]| descending((0..11).map(|i| distance(i, centres)))[0];
        let mut expected = vec![0];
        while expected.len() < count {
            expected.push((0..11).find(|&i| distance(i, &expected) == radius(&expected)).unwrap());
        }
        let sets = (0u32..1 << 11).filter(|set| set.count_ones() as usize == count);
        let optimum = sets
            .map(|set| radius(&(0..11).filter(|k| set >> k & 1 == 1).collect::<Vec<_>>()))
            .fold(f64::INFINITY, f64::min);
        let reach = Reach { clusters: Some(count), ..Reach::default() };
        let graph = points(&rows, Metric::Euclidean).full_matrix("", &Default::default()).unwrap();
        for cover in [
            kcenter(&points(&rows, Metric::SqEuclidean), reach, &Default::default()).unwrap(),
            kcenter_graph(&graph, reach, &Default::default()).unwrap(),
        ] {
            assert!(cover.centres.iter().map(|&k| k as usize).eq(expected.iter().copied()));
            assert!(
                is_close(cover.radii[count - 1], radius(&expected))
                    && cover.radii[count - 1] <= 2.0 * optimum
            );
        }
    }
}

#[test]
fn kcenter_follows_paths_and_stops_at_a_radius() {
    let path = Similarities::from_triples(9, (1..9).map(|i| (i - 1, i, -1.0)))
        .unwrap()
        .mirrored()
        .unwrap();
    let cover =
        kcenter_graph(&path, Reach { radius: Some(2.0), ..Reach::default() }, &Default::default())
            .unwrap();
    assert_eq!((cover.centres, cover.radii), (vec![0, 8, 4], vec![8.0, 4.0, 2.0]));
}

#[test]
fn the_silhouette_has_its_known_value() {
    let line = Points::new(vec![0.0, 1.0, 5.0], 1, Metric::SqEuclidean, false).unwrap();
    assert!(is_close(
        silhouette(&line, &[0, 0, 1], &Default::default()).unwrap().unwrap().mean,
        (4.0 / 5.0 + 3.0 / 4.0) / 3.0
    ));
    assert_eq!(silhouette(&line, &[0, 0, 0], &Default::default()).unwrap(), None);
}

#[test]
fn near_duplicates_among_wide_rows_are_all_found() {
    for (seed, metric) in (0..).zip(METRICS) {
        let mut rows = blobs(seed, 900, 70, 3.0);
        // Twins that differ in the first features, in the last ones, and barely.
        for i in 0..90 {
            rows[i] = rows[899 - i].clone();
            rows[i][[0, 69, 35][i % 3]] += [0.5, 0.5, 1e-7][i % 3] * (1 + i) as f64 / 90.0;
        }
        let points = points(&rows, metric);
        let least = points.similarity(45, 899 - 45);
        let pairs = (0..900).flat_map(|i| (0..900).map(move |k| (i, k))).filter(|(i, k)| i != k);
        let expected: Vec<_> = pairs
            .map(|(i, k)| (i, k, points.similarity(i, k)))
            .filter(|edge| edge.2 >= least)
            .collect();
        let found = within(&points, least, &Default::default()).unwrap();
        assert!(expected.len() > 60 && found.similarities.triples().eq(expected), "{metric:?}");
    }
}

#[test]
fn a_threshold_gives_exactly_the_pairs_within_it() {
    let shapes = [(1, 3), (5, 3), (400, 3), (1400, 8), (300, 8), (250, 41)];
    for (seed, (count, dimensions)) in (0..).zip(shapes) {
        let wide = [(Metric::SqEuclidean, 1e9), (Metric::Manhattan, 1e7)];
        for (metric, gap) in METRICS.into_iter().map(|metric| (metric, 3.0)).chain(wide) {
            let mut rows = blobs(seed, count, dimensions, gap);
            (0..count / 8).for_each(|i| rows[2 * i] = rows[count - 1 - i % 3].clone());
            rows[count / 2][0] += 1e6;
            let (points, all) = (points(&rows, metric), 0..count as u32);
            let first = |row| rows.iter().position(|other| other == row).unwrap() as u32;
            let originals: Vec<_> = rows.iter().map(first).collect();
            // Each threshold is the similarity of some pair, which must then be an edge.
            let values = descending(all.clone().map(|k| points.similarity(0, k)));
            for least in [values[0], values[count / 12], values[count / 5]] {
                let is_edge = |&(i, k, value): &(u32, u32, f64)| {
                    let original = originals[k as usize];
                    i != k && value >= least && (original == k || original == i)
                };
                let pairs = all.clone().flat_map(|i| all.clone().map(move |k| (i, k)));
                let expected = pairs.map(|(i, k)| (i, k, points.similarity(i, k))).filter(is_edge);
                let found = within(&points, least, &Default::default()).unwrap();
                assert_eq!(found.originals, originals);
                assert!(found.similarities.triples().eq(expected), "{metric:?} {seed} {least}");
            }
        }
    }
}

#[test]
fn a_threshold_is_in_the_unit_of_its_metric() {
    let rows = [vec![3.0, 0.0], vec![0.0, 4.0], vec![-0.0, 4.0]];
    for (metric, threshold, stricter) in [
        (Metric::SqEuclidean, 25.0, 24.9),
        (Metric::Euclidean, 5.0, 4.9),
        (Metric::Manhattan, 7.0, 6.9),
        (Metric::Cosine, 0.0, 0.1),
    ] {
        let edges = [threshold, stricter].map(|threshold| {
            let least = metric.least_similarity(threshold).unwrap();
            within(&points(&rows, metric), least, &Default::default()).unwrap().similarities.edges()
        });
        assert_eq!(edges, [5, 2], "{metric:?}");
    }
    for (metric, threshold) in
        [(Metric::Euclidean, -1.0), (Metric::Cosine, 95.0), (Metric::Manhattan, f64::NAN)]
    {
        assert!(matches!(metric.least_similarity(threshold), Err(Error::BadThreshold { .. })));
    }
}

#[test]
fn too_many_edges_are_refused_but_copies_are_not() {
    for dimensions in [2, 20] {
        // Only points of one blob are near each other.
        let spread = points(&blobs(1, 100_000, dimensions, 1e4), Metric::Euclidean);
        let error = within(&spread, -5.0, &Default::default()).unwrap_err();
        let Error::TooManyWithin { edges, points: 100_000 } = error else { panic!("{error}") };
        assert!(edges.abs_diff(100_000 * 9_999) < 100_000_000, "{edges}");
        let copies =
            Points::new(vec![1.5; 100_000 * dimensions], dimensions, Metric::Cosine, false);
        let found = within(&copies.unwrap(), 1.0, &Default::default()).unwrap();
        assert_eq!(found.similarities.edges(), 2 * 99_999);
    }
}
