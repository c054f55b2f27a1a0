//! Every job on sparse, binary and single-precision rows.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sparse_ap::{Cancel, Edges, NO_EXEMPLAR, Vectors};
use sparse_ap_driver::Options;
use sparse_ap_points::{
    Error, Links, Metric, Points, Reach, assign, assign_within, cluster_points, kcenter, knn,
    silhouette, within,
};

use crate::{METRICS, descending, is_close, similarity};

struct Case {
    rows: Vec<Vec<f64>>,
    points: Points,
    metric: Metric,
}

impl Case {
    fn similarity(&self, i: u32, k: u32) -> f64 {
        similarity(self.metric, &self.rows[i as usize], &self.rows[k as usize])
    }

    fn distance(&self, i: u32, k: u32) -> f64 {
        match self.metric {
            Metric::SqEuclidean => (-self.similarity(i, k)).sqrt(),
            metric if metric.is_distance() => -self.similarity(i, k),
            _ if i == k => 0.0,
            _ => 1.0 - self.similarity(i, k),
        }
    }

    fn all(&self) -> std::ops::Range<u32> {
        0..self.rows.len() as u32
    }
}

/// Rows about topics of uneven sizes, with copies and near copies. Each has about `entries` values.
fn topics(count: usize, width: usize, entries: usize, is_binary: bool) -> Vec<Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64((count + width) as u64);
    let mut rows = vec![vec![0.0; width]; count];
    for i in 0..count {
        let topic = 40 / rng.random_range(1..=40);
        for _ in 0..=rng.random_range(0..2 * entries) {
            let column = (topic * 37 + rng.random_range(0..3 * entries) * 5) % width;
            let value =
                f64::from(rng.random_range(-1.0f32..3.0) * if i % 50 == 7 { 1000.0 } else { 1.0 });
            rows[i][column] = if is_binary { 1.0 } else { value };
        }
        if i % 9 == 8 {
            rows[i] = rows[i % 4].clone();
            rows[i][0] += if i % 2 == 0 && !is_binary { 1.0 / 1024.0 } else { 0.0 };
            rows[i][0] = f64::from(rows[i][0] as f32);
        }
    }
    rows
}

/// In no order, and with a stored zero.
fn sparse(rows: &[Vec<f64>]) -> Vectors {
    let entries = (0..).zip(rows).flat_map(|(i, row)| (0..).zip(row).map(move |(j, &x)| (i, j, x)));
    let mut entries: Vec<_> = entries.filter(|&(i, j, x)| x != 0.0 || i == j).collect();
    entries.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    Vectors::from_entries(rows.len(), &entries.into_iter().collect::<Edges>()).unwrap()
}

fn packed(rows: &[Vec<f64>]) -> Vectors {
    let byte = |bits: &[f64]| (0..).zip(bits).map(|(place, &bit)| (bit as u8) << place).sum();
    Vectors::Bits(rows.iter().flat_map(|row| row.chunks(8).map(byte)).collect())
}

fn singles(rows: &[Vec<f64>]) -> Vectors {
    Vectors::Singles(rows.concat().iter().map(|&x| x as f32).collect())
}

fn cases(count: usize) -> Vec<Case> {
    let case = |mut rows: Vec<Vec<f64>>,
                metric,
                form: fn(&[Vec<f64>]) -> Vectors,
                has_empty_rows: bool| {
        if has_empty_rows {
            [count / 3, count / 2].into_iter().for_each(|i| rows[i].fill(0.0));
        }
        let points = Points::from_vectors(form(&rows), rows[0].len(), metric, false).unwrap();
        Case { rows, points, metric }
    };
    let mut cases = Vec::new();
    for metric in METRICS {
        cases.push(case(topics(count, 90, 4, false), metric, sparse, true));
        cases.push(case(topics(count, 27, 9, false), metric, singles, false));
    }
    for metric in [Metric::Tanimoto, Metric::Hamming] {
        cases.push(case(topics(count, 77, 8, true), metric, packed, true));
    }
    if count < 200 {
        cases.push(case(topics(count, 700, 400, true), Metric::Tanimoto, singles, true));
        cases.push(case(topics(count, 4200, 5, true), Metric::Tanimoto, sparse, true));
        cases.push(case(topics(count, 300, 5, true), Metric::Cosine, packed, true));
    }
    cases
}

#[test]
fn rows_take_the_room_that_their_kind_needs() {
    let bytes = |vectors, width, metric| {
        Points::from_vectors(vectors, width, metric, false).unwrap().bytes()
    };
    let (reals, ones) = (topics(100, 400, 4, false), topics(100, 400, 4, true));
    assert_eq!(bytes(reals.concat().into(), 400, Metric::Euclidean), 100 * 400 * 4);
    assert_eq!(bytes(singles(&ones), 400, Metric::Hamming), 100 * 50);
    for metric in [Metric::Cosine, Metric::Tanimoto] {
        assert!(bytes(sparse(&ones), 1 << 30, metric) < 100 * 150);
    }
}

#[test]
fn neighbours_and_thresholds_are_exact() {
    // The larger count takes several parts of an index.
    for (case, step) in
        cases(150).iter().map(|case| (case, 3)).chain(cases(2200).iter().map(|case| (case, 190)))
    {
        let graph =
            knn(&case.points, 7, Links::Directed, None, &Cancel::default()).unwrap().similarities;
        let least = descending(case.all().map(|k| case.points.similarity(5, k)))[20];
        let found = within(&case.points, least, &Cancel::default()).unwrap();
        for i in case.all().step_by(step) {
            let (columns, values) = graph.row(i as usize);
            let expected =
                descending(case.all().filter(|&k| k != i).map(|k| case.similarity(i, k)));
            let sorted = descending(values.iter().copied());
            assert!((0..7).all(|j| is_close(sorted[j], expected[j])), "{:?} {i}", case.metric);
            for (&k, &value) in columns.iter().zip(values) {
                assert!(is_close(value, case.similarity(i, k)));
                assert_eq!(value, case.points.similarity(k, i));
            }
            let is_edge = |&k: &u32| {
                k != i
                    && [i, k].contains(&found.originals[k as usize])
                    && case.points.similarity(i, k) >= least
            };
            assert!(
                case.all().filter(is_edge).eq(found.similarities.row(i as usize).0.iter().copied())
            );
        }
    }
}

#[test]
fn a_tanimoto_threshold_holds_at_equality() {
    let rows = [vec![1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], vec![1.0; 10]];
    let points = Points::from_vectors(packed(&rows), 10, Metric::Tanimoto, false).unwrap();
    assert_eq!(within(&points, 0.3, &Cancel::default()).unwrap().similarities.get(0, 1), Some(0.3));
    assert_eq!(assign(&points, &points.clone(), &Cancel::default()).unwrap(), [(0, 1.0), (1, 1.0)]);
    let counts = Points::new(vec![1.0, 0.0, 0.0, 2.0], 2, Metric::Tanimoto, false);
    assert_eq!(counts.unwrap_err(), Error::NotBinary { row: 2, column: 2, value: 2.0 });
}

#[test]
fn kcenter_always_takes_the_farthest_point() {
    for case in cases(150) {
        let cover = kcenter(
            &case.points,
            Reach { clusters: Some(100), ..Reach::default() },
            &Cancel::default(),
        )
        .unwrap();
        let mut nearest = vec![f64::INFINITY; 150];
        for (place, (&centre, &radius)) in cover.centres.iter().zip(&cover.radii).enumerate() {
            assert!(place == 0 || is_close(nearest[centre as usize], cover.radii[place - 1]));
            case.all().for_each(|i| {
                nearest[i as usize] = nearest[i as usize].min(case.distance(i, centre))
            });
            assert!(
                is_close(radius, descending(nearest.iter().copied())[0]),
                "{:?} {place}",
                case.metric
            );
        }
        assert!(
            nearest.iter().zip(cover.clustering.similarities()).all(|(&d, &s)| is_close(-s, d))
        );
    }
}

#[test]
fn no_centres_beat_the_least_radius() {
    for (case, count) in cases(12).iter().zip([1, 2, 3].into_iter().cycle()) {
        let reach = Reach { clusters: Some(count), ..Reach::default() };
        let least = kcenter(&case.points, reach, &Cancel::default()).unwrap().least_radius.unwrap();
        for set in (0u32..1 << 12).filter(|set| set.count_ones() as usize == count) {
            let distance = |i| {
                case.all()
                    .filter(|k| set >> k & 1 == 1)
                    .map(|k| case.distance(i, k))
                    .fold(f64::MAX, f64::min)
            };
            assert!(case.all().any(|i| distance(i) >= least - 1e-12), "{:?}", case.metric);
        }
    }
    // From one end of an arc, the cosine's radius is 3.6 times that of the middle, which is the bound.
    let arc = Points::new(vec![1.0, 0.0, 0.8, 0.6, 0.28, 0.96], 2, Metric::Cosine, false).unwrap();
    let cover =
        kcenter(&arc, Reach { clusters: Some(1), ..Reach::default() }, &Cancel::default()).unwrap();
    assert!(is_close(cover.radii[0], 0.72) && is_close(cover.least_radius.unwrap(), 0.2));
}

#[test]
fn new_points_find_their_exemplar_in_any_other_storage() {
    for case in cases(150) {
        let (width, is_empty) =
            (case.rows[0].len(), |i: &usize| case.rows[*i].iter().all(|&x| x == 0.0));
        let chosen: Vec<_> = (0..150).step_by(11).filter(|i| !is_empty(i)).collect();
        let rows: Vec<_> = chosen.iter().map(|&i| case.rows[i].clone()).collect();
        for form in [sparse, singles] {
            let exemplars = Points::from_vectors(form(&rows), width, case.metric, false).unwrap();
            for (i, (place, value)) in
                (0..).zip(assign(&case.points, &exemplars, &Cancel::default()).unwrap())
            {
                let best = descending(chosen.iter().map(|&k| case.similarity(i, k as u32)))[0];
                assert!(
                    is_close(value, best)
                        && is_close(case.similarity(i, chosen[place as usize] as u32), best),
                    "{:?}",
                    case.metric
                );
            }
        }
    }
}

/// Checks the first `old` points as exemplars of all, against every pair.
fn assert_assigned_exactly(points: &Points, old: u32) {
    let (exemplars, cancel) = (points.subset(&Vec::from_iter(0..old)), Cancel::default());
    let first_best = |i| {
        let all = (0..old).map(|k| (k, points.similarity(i, k)));
        all.reduce(|best, other| if other.1 > best.1 { other } else { best }).unwrap()
    };
    let (expected, space): (Vec<_>, _) =
        ((0..points.count() as u32).map(first_best).collect(), points.space());
    assert_eq!(assign(points, &exemplars, &cancel).unwrap(), expected, "{space:?}");
    // Each threshold is met exactly by some point.
    let values = descending(expected[old as usize..].iter().map(|best| best.1));
    for least in [0, values.len() / 8, values.len() / 2].map(|place| values[place]) {
        let admitted = |&best: &(u32, f64)| {
            if best.1 >= least { best } else { (NO_EXEMPLAR, f64::NEG_INFINITY) }
        };
        let found = assign_within(points, &exemplars, Some(least), &cancel).unwrap();
        assert_eq!(found, Vec::from_iter(expected.iter().map(admitted)), "{space:?} {least}");
    }
}

#[test]
fn a_new_point_gets_the_first_of_its_best_exemplars_with_any_threshold() {
    cases(400).iter().for_each(|case| assert_assigned_exactly(&case.points, 250));
    // Few values make many ties. The widths reach the tree, wide tiles and a prefix.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    for (width, old) in [(2, 300), (8, 1100), (20, 150), (128, 1100)] {
        let mut values = Vec::from_iter((0..old * width).map(|_| rng.random_range(1..5) as f64));
        for _ in 0..150 {
            let start = rng.random_range(0..old) * width;
            values.extend_from_within(start..start + width);
            *values.last_mut().unwrap() += 0.5;
        }
        let metrics = METRICS.into_iter().filter(|&metric| metric != Metric::Correlation);
        for metric in metrics.chain((width == 2).then_some(Metric::Haversine)) {
            let points = Points::new(values.clone(), width, metric, false).unwrap();
            assert_assigned_exactly(&points, old as u32);
        }
    }
}

#[test]
fn compact_rows_are_as_small_as_the_raw_ones_and_change_no_similarity() {
    let compacted = |points: &Points| {
        let rows = points.clone().into_compact_rows().unwrap();
        let restored = Points::prepared(rows.clone(), points.space().clone()).unwrap();
        // Sparse rows are brought to length 1 again, which may change their last bit.
        let is_same = |a, b| if points.is_dense() { a == b } else { is_close(a, b) };
        let mut pairs = (0..60).flat_map(|i| (0..i).map(move |k| (i, k)));
        assert!(pairs.all(|(i, k)| is_same(restored.similarity(i, k), points.similarity(i, k))));
        rows
    };
    cases(60).iter().for_each(|case| drop(compacted(&case.points)));
    let (wide, narrow) = (topics(60, 40, 30, false), topics(60, 5, 30, false));
    let bytes = Vectors::Bytes((0..60 * 40).map(|place| (place * place % 251) as u8).collect());
    for (raw, width, metric, standardize) in [
        (singles(&wide), 40, Metric::Correlation, false),
        (singles(&wide), 40, Metric::Euclidean, true),
        (singles(&narrow), 5, Metric::Manhattan, false),
        (bytes.clone(), 40, Metric::Cosine, false),
        (bytes, 40, Metric::SqEuclidean, true),
        (packed(&topics(60, 40, 9, true)), 40, Metric::Tanimoto, false),
    ] {
        let points = Points::from_vectors(raw.clone(), width, metric, standardize).unwrap();
        assert!(compacted(&points) == raw, "{metric:?} {standardize}");
    }
}

#[test]
fn the_mean_of_a_set_is_that_of_its_rows_in_any_storage() {
    for case in cases(60) {
        let (set, width) = (vec![3, 14, 15, 20], case.rows[0].len());
        let is_binary = matches!(case.metric, Metric::Tanimoto | Metric::Hamming);
        let mean = |j: usize| {
            let mean = set.iter().map(|&i| case.points.row(i)[j]).sum::<f64>() / 4.0;
            if is_binary { mean.round() } else { mean }
        };
        let expected: Vec<_> = (0..width).map(mean).collect();
        let means = case.points.means(&[vec![0], set]).unwrap();
        let (found, best) = (means.row(1), similarity(case.metric, &expected, &expected));
        assert!(
            (similarity(case.metric, &found, &expected) - best).abs() < 1e-5,
            "{:?}",
            case.metric
        );
    }
}

#[test]
fn standardising_sparse_rows_keeps_them_sparse_and_their_distances_right() {
    let rows = topics(60, 90, 4, false);
    let deviation = |j: usize| {
        let mean = rows.iter().map(|row| row[j]).sum::<f64>() / 60.0;
        (rows.iter().map(|row| (row[j] - mean).powi(2)).sum::<f64>() / 60.0).sqrt()
    };
    let scaled =
        |i: usize| (0..90).map(|j| rows[i][j] / deviation(j).max(1e-300)).collect::<Vec<_>>();
    let points = Points::from_vectors(sparse(&rows), 90, Metric::Euclidean, true).unwrap();
    assert!(!points.is_dense());
    assert!((1..60).all(|k| is_close(
        points.similarity(0, k as u32),
        similarity(Metric::Euclidean, &scaled(0), &scaled(k))
    )));
}

#[test]
fn all_pairs_and_the_silhouette_agree_with_plain_versions() {
    for case in cases(700) {
        let options = Options { clusters: Some(14), ..Options::default() };
        let clustering = cluster_points(&case.points, &options, &mut ()).unwrap().clustering;
        assert_eq!(clustering.exemplars().len(), 14);
        let labels = clustering.labels();
        let mut ratings = 0.0;
        for i in case.all() {
            let own = labels[i as usize] as usize;
            if clustering.assignment()[i as usize] != i {
                let best =
                    descending(clustering.exemplars().iter().map(|&k| case.similarity(i, k)))[0];
                assert!(is_close(clustering.similarities()[i as usize], best), "{:?}", case.metric);
            }
            let (mut sums, mut sizes) = ([0.0; 14], [0.0; 14]);
            for k in case.all().filter(|&k| k != i) {
                let shortfall =
                    f64::from(!case.metric.is_distance()) - case.points.similarity(i, k);
                sums[labels[k as usize] as usize] +=
                    if case.metric == Metric::SqEuclidean { shortfall.sqrt() } else { shortfall };
                sizes[labels[k as usize] as usize] += 1.0;
            }
            let outside =
                (0..14).filter(|&c| c != own).map(|c| sums[c] / sizes[c]).fold(f64::MAX, f64::min);
            let inside = sums[own] / sizes[own];
            ratings += if inside.is_nan() { 0.0 } else { (outside - inside) / outside.max(inside) };
        }
        // The quick one takes single precision at this size.
        for rate in [silhouette, sparse_ap_points::quick_silhouette] {
            let mean = rate(&case.points, &labels, &Cancel::default()).unwrap().unwrap().mean;
            assert!((mean - ratings / 700.0).abs() < 1e-6, "{:?} {mean}", case.metric);
        }
    }
}
