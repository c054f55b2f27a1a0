//! Covers of points whose graph is never whole: clumps of near-copies, and updates of an earlier result.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use sparse_ap_driver::{
    CrowdTuning, Error, NO_EXEMPLAR, Options, Outcome, Problem, Subject, Within, covers, solve,
};
use sparse_ap_points::{Metric, Pairs, Points};

use crate::hashing::{sum, vector};

type Rng = Xoshiro256PlusPlus;

const SHORT_LISTS: CrowdTuning = CrowdTuning {
    fewest: 2.0,
    allowance: 0.0,
    share: 0.0,
    few: [0.0; 2],
    most_edges: 0.0,
    screened: 0.1,
};

fn run(points: &Points, within: &Within, options: &Options) -> Result<Outcome, Error> {
    let pairs = Pairs::new(points, Default::default());
    solve(&Problem::new(Subject::AllPairs(&pairs), None, Some(within), options)?, options, &mut ())
}

/// Clumps of any radius around a threshold of 1, lone rows, and copies.
fn clumps(rng: &mut Rng, count: usize, width: usize) -> Vec<f64> {
    let centres: Vec<_> =
        (0..4).map(|_| (vector(rng, width, 99, 1.5), rng.random_range(0.1..1.2))).collect();
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for i in 0..count {
        let ((centre, radius), share) =
            (&centres[rng.random_range(0..4)], rng.random_range(0.5..1.0));
        rows.push(match rng.random_range(0..10) {
            0 if i > 0 => rows[rng.random_range(0..i)].clone(),
            1 => vector(rng, width, 99, 6.0 * share),
            _ => sum(centre, &vector(rng, width, 99, radius * share)),
        });
    }
    rows.concat()
}

/// Checks every promise by looking at all pairs of a point and an exemplar.
fn check(points: &Points, within: &Within, options: &Options, outcome: &Outcome) {
    let (clustering, coverage) = (&outcome.clustering, outcome.coverage.unwrap());
    let (exemplars, least) = (clustering.exemplars(), within.similarity);
    assert!(options.keep.iter().all(|k| exemplars.contains(k)));
    for (i, &k) in (0..).zip(clustering.assignment()).filter(|&(i, &k)| i != k) {
        let best = exemplars.iter().map(|&k| points.similarity(i, k)).fold(f64::MIN, f64::max);
        match k {
            NO_EXEMPLAR => assert!(best < least && options.clusters.is_some()),
            _ if coverage.recall.is_some() => assert!(points.similarity(i, k) >= least),
            _ => assert!(best >= least && points.similarity(i, k) == best, "{i} has {k}"),
        }
    }
    let pairs = exemplars.iter().flat_map(|&a| exemplars.iter().map(move |&b| [a, b]));
    let close: Vec<_> = pairs.filter(|&[a, b]| a < b && points.similarity(a, b) >= least).collect();
    assert_eq!(coverage.close_pairs, Some(close.len()));
    assert!(!within.is_distinct || close.as_flattened().iter().all(|k| options.keep.contains(k)));
}

#[test]
fn short_lists_and_earlier_results_keep_every_promise() {
    (0..120).into_par_iter().for_each(|seed| {
        let (rng, count) = (&mut Rng::seed_from_u64(seed), 500);
        let width = [2, 5, 24][seed as usize % 3];
        let values = clumps(rng, count, width);
        let points = |count| {
            Points::new(values[..count * width].into(), width, Metric::Euclidean, false).unwrap()
        };
        let mut within = Within { is_distinct: rng.random_bool(0.4), ..Within::new(-1.0) };
        let mut options = Options {
            seed,
            exact: [None, Some(true), Some(false)][rng.random_range(0..3)],
            ..Options::default()
        };
        options.tuning.graph.work.allowance = 0.0;
        if rng.random_bool(0.3) {
            within.priorities = (0..count).map(|_| rng.random_range(0..50).into()).collect();
        }
        match rng.random_range(0..6) {
            0 => {
                options.keep = (0..count as u32).step_by([3, 90][rng.random_range(0..2)]).collect()
            }
            1 if !within.is_distinct => options.clusters = Some(rng.random_range(1..9)),
            2 | 3 => {
                let plain = Within { priorities: Vec::new(), ..within };
                let earlier = run(
                    &points(rng.random_range(50..count)),
                    &plain,
                    &Options { exact: None, ..options.clone() },
                )
                .unwrap()
                .clustering;
                (options.keep, options.earlier) =
                    (earlier.exemplars().into(), earlier.assignment().into());
                options.earlier.resize(count, NO_EXEMPLAR);
                // Hints that are wrong, and an exemplar that is no longer kept.
                options.earlier[count - 2..].copy_from_slice(&[7777, count as u32 - 2]);
                options.keep.pop();
            }
            _ => {}
        }
        options.certify = rng.random_bool(0.25);
        let whole =
            run(&points(count), &within, &Options { earlier: Vec::new(), ..options.clone() })
                .unwrap();
        (options.tuning.crowds, options.tuning.checked_pairs) = (SHORT_LISTS, 0.0);
        let outcome = run(&points(count), &within, &options)
            .unwrap_or_else(|error| panic!("{seed}: {error}"));
        check(&points(count), &within, &options, &outcome);
        let least = outcome.coverage.unwrap().least_clusters;
        assert_eq!(least.is_some(), options.certify && options.clusters.is_none(), "{seed}");
        assert!(
            least.unwrap_or(0) <= whole.clustering.count().min(outcome.clustering.count()),
            "{seed}"
        );
    });
}

#[test]
fn a_clump_with_more_pairs_than_the_limit_gets_one_exemplar_of_the_highest_priority() {
    let (rng, count, others) = (&mut Rng::seed_from_u64(1), 30_000, 200);
    let centre = vector(rng, 20, 99, 9.0);
    let row = |i| {
        if i < others { vector(rng, 20, 99, 30.0) } else { sum(&centre, &vector(rng, 20, 40, 0.4)) }
    };
    let points =
        Points::new((0..count).flat_map(row).collect(), 20, Metric::Euclidean, false).unwrap();
    let priorities = (0..count).map(|i| f64::from(i == 12_345)).collect();
    let (within, options) = (Within { priorities, ..Within::new(-1.0) }, Options::default());
    for (is_distinct, exact) in [(false, true), (false, false), (true, true)] {
        let (within, options) = (
            Within { is_distinct, ..within.clone() },
            Options { exact: Some(exact), ..options.clone() },
        );
        let clustering = run(&points, &within, &options).unwrap().clustering;
        assert!(clustering.exemplars().iter().copied().eq((0..others as u32).chain([12_345])));
    }
}

#[test]
fn a_sweep_gives_what_each_threshold_gives_alone() {
    (0..8).into_par_iter().for_each(|seed| {
        let values = clumps(&mut Rng::seed_from_u64(seed), 500, 5);
        let points = Points::new(values, 5, Metric::Euclidean, false).unwrap();
        let (pairs, thresholds) = (Pairs::new(&points, Default::default()), [-1.5, -1.0, -0.4]);
        let (within, mut options) =
            (Within { is_distinct: seed < 4, ..Within::new(0.0) }, Options::default());
        options.tuning.graph.work.allowance = 0.0;
        if seed % 2 == 0 {
            options.tuning.crowds = SHORT_LISTS;
        }
        let mut swept = Vec::new();
        let record = |outcome| swept.push(outcome);
        covers(Subject::AllPairs(&pairs), None, &within, &thresholds, &options, &mut (), record)
            .unwrap();
        let alone =
            |similarity| run(&points, &Within { similarity, ..within.clone() }, &options).unwrap();
        assert_eq!(swept, thresholds.map(alone));
    });
}

#[test]
fn a_clump_is_led_by_its_medoid() {
    let line = Points::new((0..10_001).map(f64::from).collect(), 1, Metric::SqEuclidean, false);
    let outcome = run(&line.unwrap(), &Within::new(-1e9), &Options::default()).unwrap();
    assert_eq!(outcome.clustering.exemplars(), [5000]);
}

#[test]
fn a_point_that_was_edited_moves_to_its_best_exemplar() {
    let points = Points::new(vec![0.0, 1.5, 0.9], 1, Metric::Euclidean, false).unwrap();
    let mut options = Options { keep: vec![0, 1], earlier: vec![0, 1, 0], ..Options::default() };
    for checked_pairs in [0.0, options.tuning.checked_pairs] {
        options.tuning.checked_pairs = checked_pairs;
        let outcome = run(&points, &Within::new(-1.0), &options).unwrap();
        assert_eq!(outcome.clustering.assignment(), [0, 1, 1]);
    }
}
