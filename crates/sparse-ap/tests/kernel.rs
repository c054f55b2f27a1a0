//! The kernel against a plain serial version of the update equations.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sparse_ap::Similarities;
use sparse_ap::gains::Gains;
use sparse_ap::messages::Messages;

type Triple = (u32, u32, f64);

/// `a(k, k) + r(k, k)` after some iterations, visiting edges in their given order and self edges last.
fn plain_beliefs(
    triples: &[Triple],
    preferences: &[f64],
    damping: f64,
    iterations: usize,
) -> Vec<f64> {
    let edges: Vec<_> =
        triples.iter().copied().chain((0..).zip(preferences).map(|(i, &p)| (i, i, p))).collect();
    let (mut rows, mut columns) =
        (vec![Vec::new(); preferences.len()], vec![Vec::new(); preferences.len()]);
    for (j, &(i, k, _)) in edges.iter().enumerate() {
        rows[i as usize].push(j);
        columns[k as usize].push(j);
    }
    let (mut a, mut r) = (vec![0.0; edges.len()], vec![0.0; edges.len()]);
    let is_own = |j: usize| j >= triples.len();
    for _ in 0..iterations {
        for row in &rows {
            let offer = |j: usize| a[j] + edges[j].2;
            let best = row
                .iter()
                .copied()
                .reduce(|best, j| if offer(j) > offer(best) { j } else { best })
                .unwrap();
            let second =
                row.iter().filter(|&&j| j != best).map(|&j| offer(j)).fold(f64::MIN, f64::max);
            for &j in row {
                r[j] = (1.0 - damping)
                    * (edges[j].2 - if j == best { second } else { offer(best) })
                    + damping * r[j];
            }
        }
        for column in &columns {
            let support = |j: usize| if is_own(j) { r[j] } else { r[j].max(0.0) };
            let total = column.iter().fold(0.0, |total, &j| total + support(j));
            for &j in column {
                let target =
                    if is_own(j) { total - support(j) } else { (total - support(j)).min(0.0) };
                a[j] = (1.0 - damping) * target + damping * a[j];
            }
        }
    }
    (triples.len()..edges.len()).map(|j| a[j] + r[j]).collect()
}

/// Rows of every length from empty to a hub's, with ties if `is_coarse`.
fn graph(rng: &mut Xoshiro256PlusPlus, points: u32, is_coarse: bool) -> Vec<Triple> {
    let mut triples = Vec::new();
    for i in 0..points {
        let share = if i % 97 == 3 { 0.9 } else { rng.random_range(0.0..20.0) / f64::from(points) };
        for k in (0..points).filter(|&k| k != i) {
            if rng.random::<f64>() < share {
                let value: f64 = rng.random_range(-10.0..2.0);
                triples.push((i, k, if is_coarse { value.round() } else { value }));
            }
        }
    }
    triples
}

fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

#[test]
fn double_precision_gives_the_same_bits_in_any_input_order() {
    for seed in 0..18 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let points = [1, 2, 9, 40, 300, 1500][seed as usize % 6];
        let mut triples = graph(rng, points, seed % 2 == 0);
        match seed / 6 {
            0 => triples.shuffle(rng),
            1 => triples.sort_by_key(|&(_, k, _)| k),
            _ => {}
        }
        let preferences: Vec<_> = (0..points).map(|_| rng.random_range(-30..-3).into()).collect();
        let expected = plain_beliefs(&triples, &preferences, 0.7, 25);
        let similarities = Similarities::from_triples(points as usize, triples).unwrap();
        for threads in [1, 3] {
            let beliefs = on_threads(threads, || {
                let mut messages = Messages::classic(&similarities, &preferences, None).unwrap();
                (0..25).for_each(|_| messages.iterate(0.7));
                messages.beliefs()
            });
            assert_eq!(beliefs, expected, "seed {seed}, {threads} threads");
        }
    }
}

#[test]
fn single_precision_follows_the_equations_up_to_a_scale() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let (triples, preferences) = (graph(rng, 700, false), vec![-12.0; 700]);
    let expected = plain_beliefs(&triples, &preferences, 0.6, 12);
    let gains =
        Gains::new(&Similarities::from_triples(700, triples).unwrap(), &preferences).unwrap();
    let mut messages = Messages::fast(&gains, 0.0, None).unwrap();
    (0..12).for_each(|_| messages.iterate(0.6));
    let scale = gains.similarity(1.0, -12.0) + 12.0;
    for (belief, expected) in gains.in_input_order(&messages.beliefs()).into_iter().zip(expected) {
        // A point without edges believes in itself without limit.
        assert!(
            (belief * scale - expected).abs() < 1e-2 || belief > 1e20 && expected > 1e300,
            "{belief} {expected}"
        );
    }
}

#[test]
fn a_hub_needs_next_to_no_padding() {
    let leaves = 200_000;
    let star = Similarities::from_triples(
        leaves + 1,
        (1..=leaves as u32).flat_map(|i| [(0, i, -1.0), (i, 0, -1.0)]),
    )
    .unwrap();
    let messages = Messages::classic(&star, &vec![-5.0; leaves + 1], None).unwrap();
    assert!(messages.traffic() < 45 * star.edges());
}
