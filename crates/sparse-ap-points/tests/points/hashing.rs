//! The approximate search for close pairs, beside the exact one.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sparse_ap::Similarities;
use sparse_ap_driver::PairSource;
use sparse_ap_points::{Metric, Pairs, Points};

type Rng = Xoshiro256PlusPlus;
const TWINS: usize = 2500;

/// A vector of this `length`, with so many `entries` at most.
pub fn vector(rng: &mut Rng, width: usize, entries: usize, length: f64) -> Vec<f64> {
    let mut values = vec![0.0; width];
    (0..entries).for_each(|_| values[rng.random_range(0..width)] += rng.random_range(-1.0..1.0));
    let scale = length / values.iter().map(|x| x * x).sum::<f64>().sqrt();
    values.into_iter().map(|x| x * scale).collect()
}

pub fn sum(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// Rows from `draw`, each followed by one that is just under a distance of 1 away.
fn twins(width: usize, entries: usize, draw: impl Fn(&mut Rng) -> Vec<f64>) -> Points {
    let rng = &mut Rng::seed_from_u64(width as u64);
    let pair = |_| {
        let row = draw(rng);
        [sum(&row, &vector(rng, width, entries, 0.9999)), row].concat()
    };
    Points::new((0..TWINS).flat_map(pair).collect(), width, Metric::Euclidean, false).unwrap()
}

/// Checks the edges between two lists, and returns the approximate ones with their claimed recall.
fn compared(
    points: &Points,
    least: f64,
    clients: &[u32],
    candidates: &[u32],
) -> (Similarities, f64) {
    let pairs = Pairs::new(points, Default::default());
    let searches = [true, false].map(|is_exact| pairs.within(least, Some(is_exact)).unwrap());
    let [exact, found] =
        searches.each_ref().map(|search| search.edges(clients, candidates).unwrap());
    assert!(found.triples().all(|(i, k, s)| exact.get(i, k) == Some(s)));
    let recall = found.edges() as f64 / exact.edges() as f64;
    let claimed = searches[1].recall().unwrap();
    assert!(recall >= 0.999 && (0.999..=1.0).contains(&claimed), "{recall} {claimed}");
    assert_eq!(searches[0].recall(), None);
    (found, claimed)
}

#[test]
fn pairs_just_at_the_threshold_are_found_wherever_the_rows_lie() {
    let all: Vec<_> = (0..2 * TWINS as u32).collect();
    let offset = vec![1e6; 40];
    for points in [
        twins(64, 200, |rng| vector(rng, 64, 200, 4.0)),
        // Along the axes, far from the origin, and with some rows at the centre.
        twins(600, 1, |rng| vector(rng, 600, 3, 5.0)),
        twins(40, 200, |rng| sum(&offset, &vector(rng, 40, 200, 6.0))),
        twins(70, 200, |rng| {
            let length = if rng.random_bool(0.1) { rng.random_range(0.0..2.0) } else { 9.0 };
            vector(rng, 70, 200, length)
        }),
    ] {
        let (found, claimed) = compared(&points, -1.0, &all, &all);
        assert!(found.edges() >= 2 * TWINS * 999 / 1000 && claimed < 1.0);
    }
}

#[test]
fn any_two_lists_give_their_pairs_on_any_threads() {
    let rng = &mut Rng::seed_from_u64(1);
    let centres: Vec<_> = (0..900).map(|_| vector(rng, 48, 200, 1.0)).collect();
    // A tenth of the rows are one clump, in which half of the pairs are close.
    let row = |i: usize| {
        sum(&centres[if i.is_multiple_of(10) { 0 } else { i % 900 }], &vector(rng, 48, 200, 0.22))
    };
    let values: Vec<_> = (0..5000).flat_map(row).map(|x| f64::from(x as f32)).collect();
    let some =
        |step: usize| (0..5000).filter(|i| i / 7 % step == 0).map(|i| i as u32).collect::<Vec<_>>();
    for (metric, least) in
        [(Metric::Cosine, 0.953), (Metric::Correlation, 0.953), (Metric::SqEuclidean, -0.097)]
    {
        let points = Points::new(values.clone(), 48, metric, false).unwrap();
        for steps in [[1, 1], [1, 2], [9, 1], [2, 3]] {
            let [clients, candidates] = steps.map(some);
            let [one, three] = [1, 3].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| compared(&points, least, &clients, &candidates))
            });
            assert!(one.0.edges() > 1000 && one == three, "{metric:?} {steps:?}");
        }
    }
}
