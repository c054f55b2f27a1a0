use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use sparse_ap_driver::{Outcome, Similarities};

pub type Triple = (u32, u32, f64);

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}

pub fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

/// Negative squared distances from random points of the unit square to their `k` nearest.
pub fn knn(seed: u64, points: usize, k: usize) -> Vec<Triple> {
    let mut rng = Rng::seed_from_u64(seed);
    let places: Vec<[f64; 2]> = (0..points).map(|_| [rng.random(), rng.random()]).collect();
    let reach = 3.0 * (k + 5) as f64 / points as f64;
    let row = |i: usize| {
        let similarity = |k: usize| {
            -(places[i][0] - places[k][0]).powi(2) - (places[i][1] - places[k][1]).powi(2)
        };
        let edges = (0..points).filter(|&k| k != i).map(|k| (i as u32, k as u32, similarity(k)));
        let mut edges: Vec<_> = edges.filter(|edge| edge.2 > -reach).collect();
        edges.sort_by(|a, b| b.2.total_cmp(&a.2));
        edges.into_iter().take(k)
    };
    (0..points).flat_map(row).collect()
}

/// A graph of up to 10 points, and a preference for each.
pub fn tiny(seed: u64) -> (Similarities, Vec<f64>) {
    random_problem(seed, 1..=10)
}

/// With positive, negative or mixed values: tied, alike, or spread over twelve orders of magnitude.
pub fn random_problem(seed: u64, points: RangeInclusive<u32>) -> (Similarities, Vec<f64>) {
    let mut rng = Rng::seed_from_u64(seed);
    let (points, density, shift) = (
        rng.random_range(points),
        rng.random_range(0.1..1.2),
        [-10.0, -5.0, 0.0][seed as usize % 3],
    );
    let mut value = |lowest: f64| match (seed % 4, shift + rng.random_range(lowest..10.0)) {
        (0, value) => value.round(),
        (1, value) => value.signum() * 10f64.powf(rng.random_range(-6.0..6.0)),
        (_, value) => value,
    };
    let pairs: Vec<_> =
        (0..points * points).map(|pair| (pair / points, pair % points, value(0.0))).collect();
    let preferences = (0..points).map(|_| value(-15.0)).collect();
    let known = pairs.into_iter().filter(|_| rng.random::<f64>() < density);
    (Similarities::from_triples(points as usize, known).unwrap(), preferences)
}

/// The best net similarity with each number of exemplars, by trying every set of them.
pub fn optima(similarities: &Similarities, preferences: &[f64]) -> Vec<f64> {
    let points = similarities.points();
    let mut best = vec![f64::NEG_INFINITY; points + 1];
    for set in 1u32..1 << points {
        let joined = |i: usize| {
            let (columns, values) = similarities.row(i);
            columns
                .iter()
                .zip(values)
                .filter(|&(k, _)| set >> k & 1 == 1)
                .map(|(_, &s)| s)
                .fold(f64::NEG_INFINITY, f64::max)
        };
        let netsim: f64 =
            (0..points).map(|i| if set >> i & 1 == 1 { preferences[i] } else { joined(i) }).sum();
        best[set.count_ones() as usize] = best[set.count_ones() as usize].max(netsim);
    }
    best
}

pub fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * b.abs().max(1.0) || a.is_nan() && b.is_nan()
}

/// Checks validity from the input alone, and returns the net similarity.
pub fn verified(similarities: &Similarities, outcome: &Outcome) -> f64 {
    let assignment = outcome.clustering.assignment();
    let score = |(i, &k): (usize, &u32)| {
        assert_eq!(assignment[k as usize], k, "point {i} follows a point that is no exemplar");
        let (columns, values) = similarities.row(i);
        if i == k as usize {
            outcome.preferences[i]
        } else {
            values[columns.iter().position(|&c| c == k).expect("an edge")]
        }
    };
    let netsim = assignment.iter().enumerate().map(score).sum();
    assert!(is_close(outcome.clustering.scores().netsim, netsim));
    netsim
}
