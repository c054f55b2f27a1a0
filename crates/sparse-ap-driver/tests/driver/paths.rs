//! Results on shortest paths, against Floyd and Warshall's matrix.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use sparse_ap::{Length, Paths, Preference, Similarities};
use sparse_ap_driver::{Error, Options, Outcome, Problem, Subject, cluster, solve};

/// With so many points more, each alone, a graph is too large for its matrix and is solved in rounds.
const PADDING: usize = 640;

fn cluster_paths(paths: &Paths, options: &Options) -> Result<Outcome, Error> {
    solve(&Problem::new(Subject::AllPairs(paths), None, None, options)?, options, &mut ())
}

/// `distances[i][k]` along the edges from `i` to `k`.
fn all_distances(points: usize, edges: &[(u32, u32, f64)], is_directed: bool) -> Vec<Vec<f64>> {
    let mut d = vec![vec![f64::INFINITY; points]; points];
    (0..points).for_each(|i| d[i][i] = 0.0);
    for &(i, k, length) in edges {
        let ways = [(i as usize, k as usize), (k as usize, i as usize)];
        for &(i, k) in &ways[..2 - usize::from(is_directed)] {
            d[i][k] = d[i][k].min(length);
        }
    }
    for via in 0..points {
        let onward = d[via].clone();
        for row in &mut d {
            let first = row[via];
            row.iter_mut().zip(&onward).for_each(|(d, rest)| *d = d.min(first + rest));
        }
    }
    d
}

fn paths_of(points: usize, edges: &[(u32, u32, f64)], power: i32, is_directed: bool) -> Paths {
    let triples = edges.iter().map(|&(i, k, length)| (i, k, -length.powi(power)));
    let graph = Similarities::from_triples(points, triples).unwrap();
    Paths::new(&graph, Length::of(&graph, power == 2), is_directed).unwrap()
}

fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-12 * a.abs().min(b.abs())
}

#[test]
fn every_point_joins_its_nearest_exemplar_on_random_graphs() {
    for seed in 0..120 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let points = rng.random_range(1..70usize);
        let (is_directed, power, count) =
            (seed % 3 == 0, 1 + seed as i32 % 2, rng.random_range(0..3 * points));
        let mut edge = |_| {
            let spread = 10f64.powf(rng.random_range(-6.0..6.0));
            let length = [0.0, 1.0, rng.random(), spread][rng.random_range(0..=seed as usize % 4)];
            (rng.random_range(0..points as u32), rng.random_range(0..points as u32), length)
        };
        let edges: Vec<_> = (0..count).map(&mut edge).collect();
        let d = all_distances(points, &edges, is_directed);
        let similarity = |i: usize, k: u32| -d[i][k as usize].powi(power);
        let paths = paths_of(points, &edges, power, is_directed);

        // The first point of each part that no path leaves.
        let is_root = |&i: &usize| {
            (0..points).all(|k| d[i][k].is_infinite() || k >= i && d[k][i].is_finite())
        };
        let components = (0..points).filter(is_root).count();
        assert_eq!(paths.roots().len(), components, "{seed}");
        let theirs: Vec<_> = (0..points).map(|_| rng.random_range(0..points as u32)).collect();
        for (i, value) in paths.similarities(&theirs).unwrap().into_iter().enumerate() {
            assert!(is_close(value, similarity(i, theirs[i])), "{seed}");
        }
        for clusters in [None, Some(components), Some(points.min(components + 3))] {
            for padding in [0, PADDING] {
                let clusters = clusters.map(|count| count + padding);
                let options = Options { clusters, ..Options::with_preference(-2.0) };
                let outcome = cluster_paths(
                    &paths_of(points + padding, &edges, power, is_directed),
                    &options,
                );
                let found = outcome.unwrap_or_else(|error| panic!("{seed}: {error}")).clustering;
                assert!(clusters.is_none_or(|count| count == found.exemplars().len()), "{seed}");
                for i in (0..points).filter(|&i| found.assignment()[i] != i as u32) {
                    let real = found.exemplars().iter().filter(|&&k| (k as usize) < points);
                    let offers = real.map(|&k| similarity(i, k));
                    let best = offers.fold(f64::NEG_INFINITY, f64::max);
                    assert!(is_close(similarity(i, found.assignment()[i]), best), "{seed}");
                    assert!(is_close(found.similarities()[i], best), "{seed}");
                }
            }
        }
        if components > 1 {
            let options = Options { clusters: Some(components - 1), ..Options::default() };
            let error = cluster_paths(&paths, &options).unwrap_err();
            assert_eq!(error, Error::TooManyComponents { wanted: components - 1, components });
        }
    }
}

#[test]
fn a_search_with_floors_finds_just_the_paths_above_them() {
    for seed in 0..60 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (points, is_directed) = (rng.random_range(2..60u32), seed % 2 == 0);
        // Whole lengths make ties, and sums without rounding.
        let mut edge = |_| {
            let [i, k] = [(); 2].map(|()| rng.random_range(0..points));
            (i, k, f64::from(rng.random_range(1..6u8)))
        };
        let edges: Vec<_> = (0..3 * points).map(&mut edge).collect();
        let (count, power) = (points as usize, 1 + (seed % 4 / 2) as i32);
        let d = all_distances(count, &edges, is_directed);
        let similarity = |i: u32, k: u32| -d[i as usize][k as usize].powi(power);
        let floors: Vec<_> = (0..points).map(|i| similarity(i, 0).max(similarity(i, 1))).collect();
        let is_candidate: Vec<bool> = (0..points).map(|_| rng.random()).collect();

        let pairs = (0..points).flat_map(|i| (0..points).map(move |k| (i, k, similarity(i, k))));
        let is_wanted = |&(i, k, s): &(u32, u32, f64)| {
            i != k && is_candidate[k as usize] && s > floors[i as usize]
        };
        let paths = paths_of(count, &edges, power, is_directed);
        let found = paths.above(&is_candidate, count, &floors).unwrap();
        assert!(found.triples().eq(pairs.filter(is_wanted)), "{seed}");
    }
}

#[test]
fn rounds_come_near_the_result_on_the_matrix_at_any_thread_count() {
    let (side, mut rng) = (26, Xoshiro256PlusPlus::seed_from_u64(1));
    let points = (side * side) as usize;
    let steps =
        (0..side * side).flat_map(|i| [(i, i + side), (i, i + u32::from(i % side < side - 1))]);
    let edges: Vec<_> = steps
        .filter(|&(_, k)| k < side * side)
        .map(|(i, k)| (i, k, rng.random_range(0.2..2.0)))
        .collect();
    let (paths, d) = (paths_of(points, &edges, 1, false), all_distances(points, &edges, false));
    let matrix = Similarities::from_dense(points, d.concat().iter().map(|d| -d).collect()).unwrap();
    for rule in [Preference::Auto, Preference::MIN, Preference::Quantile(0.9)] {
        assert!(is_close(paths.preferences(&rule).unwrap()[0], rule.resolve(&matrix).unwrap()[0]));
    }
    for clusters in [None, Some(1), Some(12)] {
        let options = Options { clusters, ..Options::with_preference(-30.0) };
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| cluster_paths(&paths, &options).unwrap().clustering)
        });
        let full = cluster(&matrix, &options).unwrap().clustering.scores().netsim;
        assert!(one == three && one.scores().netsim > 1.015 * full, "{clusters:?}");
    }
}
