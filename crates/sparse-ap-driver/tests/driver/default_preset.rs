use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use sparse_ap_driver::{Error, Options, Preference, Similarities, cluster, cluster_observed};

use crate::common::{
    Rng, Triple, is_close, knn, on_threads, optima, random_problem, tiny, verified,
};
use crate::matlab_preset::Traces;

#[test]
fn ten_thousand_tiny_problems_reach_the_optimum_with_any_number_of_exemplars() {
    (0..10_000).into_par_iter().for_each(|seed| {
        let (similarities, preferences) = tiny(seed);
        let optima = optima(&similarities, &preferences);
        let best = optima.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let count = 1 + seed as usize / 12 % similarities.points();
        for (clusters, optimum) in [(None, best), (Some(count), optima[count])] {
            let options = Options {
                clusters,
                certify: seed % 25 == 0,
                ..Options::with_preference(preferences.clone())
            };
            match cluster(&similarities, &options) {
                Ok(outcome) => {
                    assert!(is_close(verified(&similarities, &outcome), optimum), "seed {seed}");
                    assert!(
                        outcome
                            .upper_bound
                            .is_none_or(|bound| bound > optimum || is_close(bound, optimum)),
                        "seed {seed}"
                    );
                }
                Err(error) => assert!(
                    optimum.is_infinite() && matches!(error, Error::TooFewClusters { .. }),
                    "seed {seed}"
                ),
            }
        }
    });
}

/// These are too large for the exact solver, so they test the search.
#[test]
fn small_problems_reach_the_optimum() {
    let missed = (0..240).into_par_iter().filter(|&seed| {
        let (similarities, preferences) = random_problem(seed, 13..=14);
        let optima = optima(&similarities, &preferences);
        let feasible: Vec<_> =
            (0..optima.len()).filter(|&count| optima[count].is_finite()).collect();
        let clusters = (seed % 5 < 2).then(|| feasible[seed as usize / 5 % feasible.len().min(4)]);
        let optimum =
            clusters.map_or(optima.iter().copied().fold(f64::MIN, f64::max), |count| optima[count]);
        let outcome =
            cluster(&similarities, &Options { clusters, ..Options::with_preference(preferences) })
                .unwrap();
        (verified(&similarities, &outcome) - optimum).abs() > 1e-6 * optimum.abs()
    });
    let missed: Vec<_> = missed.collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn many_small_components_each_get_their_optimum() {
    let parts: Vec<_> = (0..2000).map(|part| tiny(4 * part + 2)).collect();
    let (mut triples, mut preferences, mut optimum) = (Vec::new(), Vec::new(), 0.0);
    for (similarities, own) in &parts {
        let first = preferences.len() as u32;
        triples.extend(similarities.triples().map(|(i, k, s)| (first + i, first + k, s)));
        preferences.extend(own);
        optimum += optima(similarities, own).into_iter().fold(f64::MIN, f64::max);
    }
    let similarities = Similarities::from_triples(preferences.len(), triples).unwrap();
    let netsim = verified(
        &similarities,
        &cluster(&similarities, &Options::with_preference(preferences)).unwrap(),
    );
    assert!((netsim - optimum).abs() < 1e-4, "{netsim} for {optimum}");
}

#[test]
fn a_point_that_must_never_lead_does_so_only_where_it_has_to() {
    let triples = knn(9, 600, 8);
    let similarities = Similarities::from_triples(600, triples).unwrap();
    let is_allowed = |k: usize| k.is_multiple_of(2);
    assert!((0..600).all(|i| is_allowed(i) || similarities.row(i).0.iter().any(|&k| is_allowed(k as usize))));
    for (allowed, clusters) in [(-0.01, None), (-1e9, None), (-0.01, Some(150))] {
        let preferences: Vec<_> =
            (0..600).map(|k| if is_allowed(k) { allowed } else { f64::NEG_INFINITY }).collect();
        let outcome =
            cluster(&similarities, &Options { clusters, ..Options::with_preference(preferences) })
                .unwrap();
        assert!(
            outcome.clustering.exemplars().iter().all(|&k| is_allowed(k as usize)),
            "{allowed}"
        );
    }
}

#[test]
fn certifying_never_gives_a_worse_result() {
    for (points, k, clusters) in [(300, 6, None), (300, 6, Some(70)), (700, 699, None)] {
        let similarities = Similarities::from_triples(points, knn(10, points, k)).unwrap();
        let [plain, certified] = [false, true].map(|certify| {
            verified(
                &similarities,
                &cluster(&similarities, &Options { certify, clusters, ..Options::default() })
                    .unwrap(),
            )
        });
        assert!(certified >= plain);
    }
}

/// Each point of a ring knows its two neighbours, so the relaxation needs a third of them.
#[test]
fn the_bound_reaches_the_relaxation_at_a_very_low_preference() {
    let ring =
        Similarities::from_triples(301, (0..301).map(|i| (i, (i + 1) % 301, -f64::from(i % 5))))
            .unwrap()
            .mirrored()
            .unwrap();
    let outcome =
        cluster(&ring, &Options { certify: true, ..Options::with_preference(-1e9) }).unwrap();
    assert!((outcome.upper_bound.unwrap() / -1e9 - 301.0 / 3.0).abs() < 0.1);
    assert_eq!(outcome.clustering.exemplars().len(), 101);
}

#[test]
fn scaling_by_a_hundred_changes_no_cluster() {
    let triples = knn(11, 1200, 10);
    let [plain, scaled] = [1.0, 100.0].map(|scale| {
        let similarities =
            Similarities::from_triples(1200, triples.iter().map(|&(i, k, s)| (i, k, s * scale)))
                .unwrap();
        cluster(&similarities, &Options::default()).unwrap().clustering.assignment().to_vec()
    });
    assert!(plain == scaled);
}

#[test]
fn traces_and_limits_are_those_of_the_users_problem() {
    for (points, k, clusters) in [(700, 699, None), (700, 699, Some(9)), (500, 8, Some(90))] {
        let similarities = Similarities::from_triples(points, knn(12, points, k)).unwrap();
        let options = Options {
            clusters,
            max_iterations: Some(150),
            convergence_iterations: Some(150),
            ..Options::with_preference(-0.5)
        };
        let mut traces = Traces::default();
        let outcome = cluster_observed(&similarities, &options, &mut traces).unwrap();
        assert_eq!((outcome.iterations, traces.0.len()), (150, 150));
        for trace in traces.0 {
            let rescored = sparse_ap_driver::Clustering::new(
                &similarities,
                &outcome.preferences,
                trace.assignment,
            )
            .unwrap();
            assert_eq!(rescored.scores(), trace.scores);
            assert!(clusters.is_none_or(|count| rescored.exemplars().len() == count));
        }
    }
}

#[test]
fn the_bound_holds_for_a_poor_result_too() {
    for seed in 0..300 {
        let (similarities, preferences) = tiny(seed);
        let optimum =
            optima(&similarities, &preferences).into_iter().fold(f64::NEG_INFINITY, f64::max);
        let poor = Options {
            preset: sparse_ap_driver::Preset::Matlab,
            max_iterations: Some(1),
            certify: true,
            ..Options::with_preference(preferences)
        };
        assert!(
            on_threads(1, || cluster(&similarities, &poor)).unwrap().upper_bound.unwrap()
                >= optimum - 1e-9,
            "seed {seed}"
        );
    }
}

#[test]
fn the_proven_gap_at_the_median_is_small() {
    let similarities = Similarities::from_triples(2000, knn(1, 2000, 15)).unwrap();
    let outcome = cluster(
        &similarities,
        &Options { certify: true, ..Options::with_preference(Preference::MEDIAN) },
    )
    .unwrap();
    assert!(outcome.gap().unwrap() < 0.0005);
}

#[test]
fn neither_threads_nor_line_order_matter() {
    let scattered = |j: u32| (j / 12, j.wrapping_mul(2_654_435_761) % 10_007, -f64::from(j % 97));
    let graphs = [
        (9000, knn(2, 9000, 12), 1),
        (200, knn(2, 200, 8), 2),
        (700, knn(2, 700, 699), 1),
        (10_007, (0..120_084).map(scattered).collect(), 1),
    ];
    for (points, mut triples, effort) in graphs {
        let run = |threads, triples: &[Triple]| {
            let similarities = Similarities::from_triples(points, triples.iter().copied()).unwrap();
            on_threads(threads, || {
                cluster(&similarities, &Options { effort, ..Options::default() })
            })
            .unwrap()
        };
        let expected = run(1, &triples);
        triples.shuffle(&mut Rng::seed_from_u64(0));
        assert!(run(2, &triples) == expected && run(5, &triples) == expected, "{points} points");
    }
}

#[test]
fn quality_survives_scale_shift_and_forbidden_pairs() {
    let triples = knn(3, 1500, 10);
    let plain = Similarities::from_triples(1500, triples.iter().copied()).unwrap();
    let forbidden: Vec<_> = (0..20).map(|i| (i, 1499 - i, -1e300)).collect();
    for preference in [Preference::Auto, Preference::MEDIAN] {
        let expected = cluster(&plain, &Options::with_preference(preference.clone())).unwrap();
        for (scale, shift, extra) in
            [(1e-200, 0.0, &[][..]), (1e200, 0.0, &[]), (1e4, 1e9, &[]), (1.0, 0.0, &forbidden)]
        {
            let changed = triples
                .iter()
                .map(|&(i, k, s)| (i, k, s * scale + shift))
                .chain(extra.iter().copied());
            let outcome = cluster(
                &Similarities::from_triples(1500, changed).unwrap(),
                &Options::with_preference(preference.clone()),
            )
            .unwrap();
            let rescored = sparse_ap_driver::Clustering::new(
                &plain,
                &expected.preferences,
                outcome.clustering.assignment().into(),
            )
            .unwrap();
            let ratio = rescored.scores().netsim / expected.clustering.scores().netsim;
            assert!((ratio - 1.0).abs() < 0.01, "{ratio} at scale {scale}, shift {shift}");
        }
    }
}

#[test]
fn a_narrow_kernel_reaches_the_optimum_across_hundreds_of_orders_of_magnitude() {
    (0..60).into_par_iter().for_each(|seed| {
        let (points, mut rng) = (14, Rng::seed_from_u64(seed));
        let kernel = |(i, k, _): Triple| (i, k, 10f64.powf(rng.random_range(-250.0..0.0)));
        let triples = Vec::from_iter(knn(seed, points, 4).into_iter().map(kernel));
        let graph = Similarities::from_triples(points, triples).unwrap();
        let optima = optima(&graph, &vec![0.0; points]);
        let best = optima.iter().copied().fold(0.0, f64::max);
        for (clusters, optimum) in [(None, best), (Some(7), optima[7])] {
            let options = Options { clusters, certify: true, ..Options::with_preference(0.0) };
            let outcome = cluster(&graph, &options).unwrap();
            assert!(verified(&graph, &outcome) >= optimum * (1.0 - 1e-6), "seed {seed}");
            assert!(outcome.upper_bound.unwrap() <= optimum * 1.01, "seed {seed}");
        }
    });
}

#[test]
fn pairs_that_must_go_together_leave_the_others_as_well_served_at_any_size() {
    let others = |size: f64| {
        let mut triples = knn(5, 300, 6);
        triples.iter_mut().step_by(600).for_each(|triple| triple.2 = size);
        let graph = Similarities::from_triples(300, triples.iter().copied()).unwrap();
        let preference = 2.0 * triples.iter().map(|triple| triple.2).fold(0.0, f64::min);
        let found = cluster(&graph, &Options::with_preference(preference)).unwrap().clustering;
        let scores = found.similarities().iter();
        assert_eq!(scores.clone().filter(|&&score| score == size).count(), 3);
        scores.filter(|&&score| score != size).sum::<f64>()
    };
    let expected = others(1e8);
    for size in [1e20, 1e30, 1e100, 1e300] {
        assert!((others(size) / expected - 1.0).abs() < 0.005, "{size}");
    }
}

/// Nine points are for the exact solver, 41 for the search, and 701 for the rounds on all pairs.
const SIZES: [u32; 3] = [9, 41, 701];

fn full_matrix(points: u32, similarity: impl Fn(u32, u32) -> f64) -> Similarities {
    let pairs = (0..points * points).map(|pair| (pair / points, pair % points));
    Similarities::from_triples(points as usize, pairs.map(|(i, k)| (i, k, similarity(i, k))))
        .unwrap()
}

#[test]
fn a_very_low_preference_still_minds_the_similarities() {
    for points in SIZES {
        let line = full_matrix(points, |i, k| -f64::from(i.abs_diff(k)));
        for preference in [-1e6, -1e18, -1e300, f64::NEG_INFINITY] {
            let outcome = cluster(&line, &Options::with_preference(preference)).unwrap();
            assert_eq!(outcome.clustering.exemplars(), [points / 2], "{preference}");
        }
    }
}

#[test]
fn joining_beats_standing_alone_on_a_tie() {
    for points in SIZES {
        let outcome = cluster(&full_matrix(points, |_, _| 2.0), &Options::default()).unwrap();
        assert_eq!(outcome.clustering.count(), 1, "{points} points");
    }
}

#[test]
fn given_options_override_the_preset() {
    let similarities = Similarities::from_triples(400, knn(4, 400, 6)).unwrap();
    let mut traces = Traces::default();
    let outcome = cluster_observed(
        &similarities,
        &Options { max_iterations: Some(7), ..Options::default() },
        &mut traces,
    )
    .unwrap();
    assert_eq!((outcome.iterations, outcome.converged, traces.0.len()), (7, false, 7));
    let error =
        cluster(&similarities, &Options { damping: Some(1.0), ..Options::default() }).unwrap_err();
    assert!(matches!(error, Error::BadOption { value, .. } if value == "1"));
}
