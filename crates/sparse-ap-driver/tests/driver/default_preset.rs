use rand::SeedableRng;
use rand::seq::SliceRandom;
use sparse_ap_driver::{Error, Options, Preference, Similarities, cluster, cluster_observed};

use crate::common::{Rng, Triple, is_close, knn, on_threads, optima, tiny, verified};
use crate::matlab_preset::Traces;

#[test]
fn tiny_graphs_reach_the_optimum_and_the_bound_never_falls_below_it() {
    for seed in 0..600 {
        let (similarities, preferences) = tiny(seed);
        let optimum =
            optima(&similarities, &preferences).into_iter().fold(f64::NEG_INFINITY, f64::max);
        let options = Options { certify: seed % 2 == 0, ..Options::with_preference(preferences) };
        let outcome = on_threads(1, || cluster(&similarities, &options)).unwrap();
        assert!(is_close(verified(&similarities, &outcome), optimum), "seed {seed}");
        assert!(outcome.upper_bound.is_none_or(|bound| bound >= optimum - 1e-12), "seed {seed}");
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
                >= optimum - 1e-12,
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
    assert!(outcome.gap().unwrap() < 0.0025);
}

#[test]
fn neither_threads_nor_line_order_matter() {
    for (points, k, effort) in [(9000, 12, 1), (200, 8, 2), (700, 699, 1)] {
        let mut triples = knn(2, points, k);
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
fn a_very_low_preference_still_minds_the_similarities() {
    let line = (0..81)
        .map(|pair| (pair / 9, pair % 9))
        .map(|(i, k): (u32, u32)| (i, k, -f64::from(i.abs_diff(k))));
    let similarities = Similarities::from_triples(9, line).unwrap();
    for preference in [-1e3, -1e18, -1e300, f64::NEG_INFINITY] {
        assert_eq!(
            cluster(&similarities, &Options::with_preference(preference))
                .unwrap()
                .clustering
                .exemplars(),
            [4]
        );
    }
}

#[test]
fn joining_beats_standing_alone_on_a_tie() {
    let similarities =
        Similarities::from_triples(6, (0..36).map(|pair| (pair / 6, pair % 6, 2.0))).unwrap();
    assert_eq!(
        cluster(&similarities, &Options::default()).unwrap().clustering.exemplars().len(),
        1
    );
}

#[test]
fn given_options_override_the_preset_and_every_trace_is_valid() {
    let similarities = Similarities::from_triples(400, knn(4, 400, 6)).unwrap();
    let mut traces = Traces::default();
    let outcome = cluster_observed(
        &similarities,
        &Options { max_iterations: Some(7), ..Options::default() },
        &mut traces,
    )
    .unwrap();
    assert_eq!((outcome.iterations, outcome.converged, traces.0.len()), (7, false, 7));
    for trace in traces.0 {
        let rescored = sparse_ap_driver::Clustering::new(
            &similarities,
            &outcome.preferences,
            trace.assignment,
        )
        .unwrap();
        assert_eq!(rescored.scores(), trace.scores);
    }
    let error =
        cluster(&similarities, &Options { damping: Some(1.0), ..Options::default() }).unwrap_err();
    assert!(matches!(error, Error::BadOption { value, .. } if value == "1"));
}
