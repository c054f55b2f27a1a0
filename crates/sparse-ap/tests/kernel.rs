//! The kernel against a plain serial version of the update equations.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sparse_ap::Similarities;
use sparse_ap::costs::Costs;
use sparse_ap::messages::Messages;
use sparse_ap::offers::{Offers, Pace};
use sparse_ap::share::Ranks;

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
fn the_classic_kernel_gives_the_same_bits_in_any_input_order_and_after_resuming() {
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
                let new = || Messages::new(&similarities, &preferences, None).unwrap();
                let (mut first, mut second) = (new(), new());
                (0..10).for_each(|_| first.iterate(&Ranks::default(), 0.7));
                second.resume(first.state().unwrap()).unwrap();
                (10..25).for_each(|_| second.iterate(&Ranks::default(), 0.7));
                second.beliefs(&Ranks::default())
            });
            assert_eq!(beliefs, expected, "seed {seed}, {threads} threads");
        }
    }
}

/// On a tree, affinity propagation is exact, so any schedule must end with the same exemplars.
#[test]
fn offers_end_where_the_equations_do_on_trees() {
    for seed in 0..40 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        // Edges one way only: two points with edges both ways would make a loop.
        let edge = |i: u32| {
            let (parent, value) =
                (rng.random_range(0..i.min(1 + seed as u32)), rng.random_range(-10.0..0.0));
            if rng.random() { (i, parent, value) } else { (parent, i, value) }
        };
        let triples: Vec<_> = (1..120).map(edge).collect();
        let preferences: Vec<_> = (0..120).map(|_| rng.random_range(-20.0..-4.0)).collect();
        let expected = plain_beliefs(&triples, &preferences, 0.5, 300);
        let costs = Costs::new(
            &Ranks::default(),
            &Similarities::from_triples(120, triples).unwrap(),
            &preferences,
            Default::default(),
        )
        .unwrap();
        let mut offers = Offers::new(
            &Ranks::default(),
            &costs,
            &costs.opening_costs(&Ranks::default(), &preferences),
            None,
        );
        for _ in 0..100 {
            offers.sweep(
                &Ranks::default(),
                Pace {
                    damping: 0.25,
                    commitment: 1.0,
                    rise: 3.0,
                    tolerance: 0.005,
                    longest_rest: 3,
                },
            );
        }
        for (is_exemplar, belief) in
            costs.order.restored(&offers.exemplars()).into_iter().zip(expected)
        {
            // A price that moves very little stays, so a near tie may go either way.
            assert!(is_exemplar == (belief > 0.0) || belief.abs() < 0.3, "seed {seed}: {belief}");
        }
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
    let preferences = vec![-5.0; leaves + 1];
    let messages = Messages::new(&star, &preferences, None).unwrap();
    assert!(messages.traffic() < 45 * star.edges());
}
