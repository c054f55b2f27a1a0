use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use sparse_ap_driver::{
    Coverage, Error, Options, Outcome, Problem, Similarities, Subject, Within, solve,
};

use crate::common::{Rng, knn, on_threads, random_problem};

/// The count, minus the priorities, and minus the similarities: lower is better. `None` if not valid.
fn rank(
    similarities: &Similarities,
    within: &Within,
    leads: impl Fn(usize) -> bool,
) -> Option<[f64; 3]> {
    let mut rank = [0.0; 3];
    for i in 0..similarities.points() {
        let (columns, values) = similarities.row(i);
        let offers = columns
            .iter()
            .zip(values)
            .filter(|&(&k, &s)| s >= within.similarity && leads(k as usize));
        match (leads(i), offers.map(|(_, &s)| s).reduce(f64::max)) {
            (true, Some(_)) if within.is_distinct => return None,
            (true, _) => {
                (rank[0], rank[1]) =
                    (rank[0] + 1.0, rank[1] - within.priorities.get(i).unwrap_or(&0.0))
            }
            (false, best) => rank[2] -= best?,
        }
    }
    Some(rank)
}

/// Checks the threshold, distinctness and the reported figures from the input alone.
fn checked(
    similarities: &Similarities,
    within: &Within,
    (outcome, coverage): &(Outcome, Coverage),
) -> [f64; 3] {
    let leads = outcome.clustering.is_exemplar();
    let rank = rank(similarities, within, |k| leads[k]).expect("a valid cover");
    let scores = outcome.clustering.scores();
    assert!(
        (scores.dpsim + rank[2]).abs() <= 1e-9 * rank[2].abs(),
        "some point is not with its best exemplar"
    );
    assert!((scores.expref - rank[0] * within.similarity).abs() <= 1e-9 * scores.expref.abs());
    let close = similarities
        .triples()
        .filter(|&(i, k, s)| s >= within.similarity && leads[i as usize] && leads[k as usize]);
    let close: std::collections::BTreeSet<_> =
        close.map(|(i, k, _)| (i.min(k), i.max(k))).collect();
    assert_eq!(coverage.close_pairs.unwrap(), close.len());
    rank
}

fn cover(
    graph: &Similarities,
    within: &Within,
    options: &Options,
) -> Result<(Outcome, Coverage), Error> {
    let problem = Problem::new(Subject::Graph(graph), None, Some(within), options)?;
    solve(&problem, options, &mut ()).map(|outcome| (outcome.clone(), outcome.coverage.unwrap()))
}

fn problem(seed: u64, points: std::ops::RangeInclusive<u32>) -> (Similarities, Within) {
    let (similarities, _) = random_problem(4 * seed + 2 * (seed % 2), points);
    let rng = &mut Rng::seed_from_u64(seed);
    let similarities = if rng.random() { similarities.mirrored().unwrap() } else { similarities };
    let values = similarities.matrix().into_raw_storage().2;
    let similarity = values.get(rng.random_range(0..=values.len())).copied().unwrap_or(0.0);
    let count = if rng.random() { similarities.points() } else { 0 };
    let priorities = (0..count).map(|_| rng.random_range(100..105).into()).collect();
    (similarities, Within { similarity, is_distinct: rng.random(), priorities })
}

/// How many of these problems miss the optimum, which is found by trying every set.
fn misses(seeds: u64, points: std::ops::RangeInclusive<u32>) -> usize {
    let is_missed = |&seed: &u64| {
        let (similarities, within) = problem(seed, points.clone());
        let ranks = (1u32..1 << similarities.points())
            .filter_map(|set| rank(&similarities, &within, |k| set >> k & 1 == 1));
        let best = ranks.min_by(|a, b| a.partial_cmp(b).unwrap());
        let options = Options { certify: seed % 8 == 0, ..Options::default() };
        match (cover(&similarities, &within, &options), best) {
            (Ok(found), Some(best)) => {
                assert!(
                    found.1.least_clusters.is_none_or(|least| least as f64 <= best[0]),
                    "seed {seed}"
                );
                checked(&similarities, &within, &found)
                    .iter()
                    .zip(best)
                    .any(|(a, b)| (a - b).abs() > 1e-4)
            }
            (Err(Error::NotDistinct { points, is_proven, .. }), best) => {
                assert!(!(points.is_empty() || is_proven && best.is_some()), "seed {seed}");
                best.is_some()
            }
            (other, _) => panic!("seed {seed}: {other:?}"),
        }
    };
    (0..seeds).into_par_iter().filter(is_missed).count()
}

#[test]
fn tiny_covers_are_optimal() {
    assert_eq!(misses(2000, 1..=10), 0);
}

#[test]
fn small_covers_are_nearly_always_optimal() {
    let missed = misses(200, 13..=14);
    assert!(missed <= 4, "{missed}");
}

/// Takes the uncovered point that covers most, again and again.
fn greedy(similarities: &Similarities) -> f64 {
    let (mut is_covered, mut count) = (vec![false; similarities.points()], 0.0);
    let reach = |i: usize| similarities.row(i).0.iter().map(|&k| k as usize).chain([i]);
    while let Some(best) = (0..is_covered.len())
        .filter(|&i| !is_covered[i])
        .max_by_key(|&i| reach(i).filter(|&k| !is_covered[k]).count())
    {
        reach(best).for_each(|k| is_covered[k] = true);
        count += 1.0;
    }
    count
}

#[test]
fn covers_beat_the_greedy_one_at_any_thread_count() {
    let similarities =
        Similarities::from_triples(4000, knn(20, 4000, 28)).unwrap().mirrored().unwrap();
    let most = greedy(&similarities);
    for is_distinct in [false, true] {
        let within = Within { is_distinct, ..Within::new(-1.0) };
        let [one, three] = [1, 3].map(|threads| {
            on_threads(threads, || cover(&similarities, &within, &Options::default())).unwrap()
        });
        assert!(one == three && checked(&similarities, &within, &one)[0] < 0.9 * most);
    }
}

#[test]
fn distinct_exemplars_are_found_on_a_directed_graph_but_not_on_an_odd_cycle() {
    let (within, options) = (Within { is_distinct: true, ..Within::new(-1.0) }, Options::default());
    let triples = knn(21, 800, 6);
    let similarities = Similarities::from_triples(800, triples.clone()).unwrap();
    checked(&similarities, &within, &cover(&similarities, &within, &options).unwrap());
    let cycle = (0..5).map(|i| (800 + i, 800 + (i + 1) % 5, 0.0));
    let similarities = Similarities::from_triples(805, triples.into_iter().chain(cycle)).unwrap();
    let Err(Error::NotDistinct { points, is_proven, .. }) = cover(&similarities, &within, &options)
    else {
        panic!()
    };
    assert!(is_proven && points.iter().any(|&point| point >= 800));
}

/// Making any leaf an exemplar drops every hub, so each such move reads the whole graph.
#[test]
fn hubs_that_share_their_leaves_are_the_distinct_exemplars() {
    let edges = (0..5).flat_map(|hub| (5..3000).map(move |leaf| (hub, leaf, 0.0)));
    let similarities = Similarities::from_triples(3000, edges).unwrap().mirrored().unwrap();
    let within = Within { is_distinct: true, ..Within::new(0.0) };
    let (outcome, _) = cover(&similarities, &within, &Options::default()).unwrap();
    assert_eq!(outcome.clustering.exemplars(), [0, 1, 2, 3, 4]);
}
