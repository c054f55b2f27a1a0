//! Kept points, candidates and sites among all pairs, beside the same problem on the matrix as a graph.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use sparse_ap_driver::{
    Error, Options, Outcome, Preference, Problem, Subject, Weights, Within, solve,
};
use sparse_ap_points::{Metric, Pairs, Points};

use crate::is_close;

/// On a grid of so many `cells` to a side, so that a coarse one gives many equal rows.
fn scattered(rng: &mut Xoshiro256PlusPlus, count: usize, cells: u32) -> Points {
    let values = (0..2 * count).map(|_| rng.random_range(0..cells).into()).collect();
    Points::new(values, 2, Metric::Euclidean, false).unwrap()
}

/// The result on all pairs, and that on their matrix.
fn both(
    points: &Points,
    weights: Option<&Weights>,
    within: Option<&Within>,
    options: &Options,
) -> [Result<Outcome, Error>; 2] {
    let pairs = Pairs::new(points, Default::default());
    let matrix = points.full_matrix("a test", &Default::default()).unwrap();
    [Subject::AllPairs(&pairs), Subject::Graph(&matrix)]
        .map(|subject| solve(&Problem::new(subject, weights, within, options)?, options, &mut ()))
}

#[test]
fn rounds_come_near_the_matrix_with_sites_and_with_candidates_of_no_weight() {
    (0..8).into_par_iter().for_each(|seed| {
        let (rng, count) = (&mut Xoshiro256PlusPlus::seed_from_u64(seed), 700);
        let (points, first) = (scattered(rng, count, 1000), [600, 200][seed as usize / 4]);
        let weight = |i| if i < first { rng.random_range(1..9).into() } else { 0.0 };
        let weights = Weights::new((0..count).map(weight).collect()).unwrap();
        let mut options = Options { keep: vec![650], ..Options::with_preference(-9000.0) };
        match seed % 2 {
            0 => options.sites = count - first,
            _ => options.candidates = Some((first as u32 - 20..count as u32).collect()),
        }
        options.clusters = (seed % 4 < 2).then_some(12);
        options.tuning.pairs.fewest_points = 100;
        let [rounds, matrix] = both(&points, Some(&weights), None, &options).map(Result::unwrap);
        let [ours, best] = [&rounds, &matrix].map(|outcome| outcome.clustering.scores().netsim);
        assert!(ours > 1.005 * best, "seed {seed}: {ours} for {best}");
        assert!(rounds.clustering.exemplars().contains(&650));
    });
}

#[test]
fn a_rule_reads_the_pairs_that_lead_to_a_site() {
    let points = scattered(&mut Xoshiro256PlusPlus::seed_from_u64(0), 60, 1000);
    for rule in [Preference::Auto, Preference::MIN, Preference::Quantile(0.9)] {
        let options = Options { sites: 9, ..Options::with_preference(rule) };
        let [pairs, matrix] = both(&points, None, None, &options).map(Result::unwrap);
        assert!(is_close(pairs.preferences[59], matrix.preferences[59]));
        assert_eq!(pairs.clustering.assignment(), matrix.clustering.assignment());
    }
}

#[test]
fn a_count_that_opens_every_candidate_has_a_preference_of_their_size() {
    let points = scattered(&mut Xoshiro256PlusPlus::seed_from_u64(0), 60, 1000);
    let three = Options { clusters: Some(3), ..Options::default() };
    for options in [
        Options { sites: 3, ..three.clone() },
        Options { candidates: Some(vec![1, 2, 3]), ..three },
    ] {
        for outcome in both(&points, None, None, &options) {
            assert_eq!(outcome.unwrap().clustering.scores().expref, 0.0);
        }
    }
}

/// So few points are solved exactly.
#[test]
fn a_threshold_keeps_the_roles_of_equal_rows_apart() {
    (0..600).into_par_iter().for_each(|seed| {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let points = scattered(rng, 11, 4);
        let sites = if seed % 5 == 0 { 5 } else { 0 };
        let mut some = |share| ((11 - sites) % 11..11).filter(|_| rng.random_bool(share)).collect();
        let options = Options {
            keep: some(0.15),
            candidates: (seed % 4 == 0).then(|| some(0.7)),
            sites: sites as usize,
            clusters: (seed % 3 == 0).then_some(1 + seed as usize % 7),
            ..Options::default()
        };
        let within = Within {
            similarity: -1.5,
            is_distinct: seed % 3 == 1 && sites == 0,
            priorities: (0..11).map(|_| rng.random_range(0..3).into()).collect(),
        };
        let merits = |outcome: Outcome| {
            let (exemplars, coverage) = (outcome.clustering.exemplars(), outcome.coverage.unwrap());
            let pairs = exemplars.iter().flat_map(|&i| exemplars.iter().map(move |&k| (i, k)));
            let close = pairs.filter(|&(i, k)| i < k && points.similarity(i, k) >= -1.5).count();
            assert_eq!(coverage.close_pairs, Some(close), "seed {seed}");
            let priority: f64 = exemplars.iter().map(|&k| within.priorities[k as usize]).sum();
            // Copies that all lead have the priority of the best of them in the search.
            (
                exemplars.len(),
                coverage.covered_points,
                options.clusters.is_none().then_some(priority),
            )
        };
        let [pairs, matrix] =
            both(&points, None, Some(&within), &options).map(|result| match result {
                Err(error @ Error::Internal(_)) => panic!("seed {seed}: {error}"),
                result => result.map(merits).ok(),
            });
        assert_eq!(pairs, matrix, "seed {seed}");
    });
}
