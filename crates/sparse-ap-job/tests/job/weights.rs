//! Weighted points, against brute force and against repeated points.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sparse_ap::quantile::quantile;
use sparse_ap::{Cancel, Preference, Similarities};
use sparse_ap_driver::{Options, Outcome, Preset};
use sparse_ap_job::{Dataset, Entries, Input, Job, PerPoint, Request, Sweep};
use sparse_ap_points::{Links, Metric};

fn solve(input: &Input, weights: &[f64], options: Options) -> Outcome {
    let job = Job { options, weights: Some(PerPoint::listed(weights.into())), ..Job::default() };
    job.run(input.clone().into(), &mut ()).unwrap().outcome
}

fn plane(values: Vec<f64>, metric: Metric, request: Request) -> Input {
    let request = Request { metric: Some(metric), ..request };
    crate::read_rows(&values, 2, &request, &Cancel::default()).unwrap()
}

fn are_cosines(values: &[f64]) -> bool {
    values.iter().all(|s| s.abs() <= 1.0) && values.iter().any(|&s| s != values[0])
}

/// Each point's best similarity to an exemplar that has a weight. An exemplar has its preference, and
/// what its further copies score.
fn terms(input: &Input, weights: &[f64], preference: f64, exemplars: &[u32]) -> Vec<f64> {
    let similarity = |i, k| match input.data.graph() {
        Some(graph) => graph.get(i, k),
        None => input.data.points().map(|points| points.similarity(i, k)),
    };
    let leaders = || exemplars.iter().filter(|&&k| weights[k as usize] > 0.0);
    let best = |i| leaders().filter_map(|&k| similarity(i, k)).fold(f64::NAN, f64::max);
    let all = 0..weights.len() as u32;
    let best_of = |i| all.clone().filter_map(|k| similarity(i, k)).fold(0.0, f64::max);
    let own_of = |i: u32| {
        let diagonal = input.data.graph().unwrap().diagonal();
        best_of(i).max(diagonal.iter().find(|own| own.0 == i).map_or(0.0, |own| own.1))
    };
    let copies = |i: u32| match (weights[i as usize] - 1.0, input.data.graph()) {
        (further, None) => further * similarity(i, i).unwrap().round(),
        (_, Some(graph)) if graph.values().iter().all(|&s| s <= 0.0) => 0.0,
        (further, Some(graph)) if are_cosines(graph.values()) => further,
        (further, Some(_)) if further > 0.0 => further * own_of(i),
        (further, Some(graph)) => {
            let has_value = |&k: &u32| {
                graph.edges_of(k).count() > 0 || graph.diagonal().iter().any(|own| own.0 == k)
            };
            let known = Vec::from_iter(all.clone().filter(has_value).map(own_of));
            further * quantile(&known, 0.5).unwrap_or(0.0)
        }
    };
    all.clone()
        .map(|i| if exemplars.contains(&i) { preference + copies(i) } else { best(i) })
        .collect()
}

/// NaN if some point has no exemplar.
fn netsim(input: &Input, weights: &[f64], preference: f64, exemplars: &[u32]) -> f64 {
    let factor = |i: u32| if exemplars.contains(&i) { 1.0 } else { weights[i as usize] };
    (0..).zip(terms(input, weights, preference, exemplars)).map(|(i, term)| factor(i) * term).sum()
}

fn check(input: &Input, weights: &[f64], outcome: &Outcome) -> f64 {
    let (found, preference) = (&outcome.clustering, outcome.preferences[0]);
    assert_eq!(found.similarities(), terms(input, weights, preference, found.exemplars()));
    let expected = netsim(input, weights, preference, found.exemplars());
    assert!((found.scores().netsim - expected).abs() <= 1e-9 * expected.abs());
    expected
}

#[test]
fn small_inputs_reach_the_weighted_optimum() {
    for seed in 0..60 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let count = rng.random_range(2..10u32);
        let mut weights: Vec<_> =
            (0..count).map(|_| [0.0, 0.25, 1.0, 3.0, 1000.0][rng.random_range(0..5)]).collect();
        weights[1] = 2.0;
        let options = Options { preference: Some((-8.0).into()), ..Options::default() };
        let input = if seed % 2 == 0 {
            let metric =
                [Metric::SqEuclidean, Metric::Manhattan, Metric::Cosine][seed as usize % 3];
            plane(
                (0..2 * count).map(|_| rng.random_range(1..6).into()).collect(),
                metric,
                Request::default(),
            )
        } else {
            let mut edge = || {
                (
                    rng.random_range(0..count),
                    rng.random_range(0..count),
                    rng.random_range(-9.0..3.0),
                )
            };
            let entries = Entries::Listed((0..3 * count).map(|_| edge()).collect());
            let purpose = Job { options: options.clone(), ..Job::default() }.purpose();
            let (sense, is_directed) = (Some(sparse_ap_job::Sense::Similarities), Some(true));
            let options = sparse_ap_io::GraphOptions { sense, is_directed, ..Default::default() };
            let listing =
                sparse_ap_io::Listing::in_memory(entries, count as usize, &options).unwrap();
            Input::from_listing(listing, is_directed, purpose).unwrap()
        };
        let subset = |bits: u32| (0..count).filter(|i| bits >> i & 1 == 1).collect::<Vec<_>>();
        let netsims = (1..1 << count).map(|bits| netsim(&input, &weights, -8.0, &subset(bits)));
        let optimum = netsims.fold(f64::NAN, f64::max);
        let outcome = solve(&input, &weights, Options { certify: true, ..options.clone() });
        assert!((check(&input, &weights, &outcome) - optimum).abs() < 1e-6, "{seed}");
        assert!(outcome.upper_bound.unwrap() >= optimum - 1e-9, "{seed}");
        check(
            &input,
            &weights,
            &solve(&input, &weights, Options { preset: Preset::Matlab, ..options }),
        );
    }
}

#[test]
fn a_rule_counts_points_as_if_they_were_repeated() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let rows: Vec<[f64; 2]> = (0..9).map(|_| rng.random()).collect();
    let counts = [3, 0, 1, 2, 0, 4, 1, 1, 2];
    let repeated = rows.iter().zip(counts).flat_map(|(row, count)| row.repeat(count)).collect();
    let repeated = plane(repeated, Metric::Euclidean, Request::default());
    for q in [0.0, 0.13, 0.5, 0.77, 0.9, 1.0] {
        let options = Options { preference: Some(Preference::Quantile(q)), ..Options::default() };
        let input = plane(rows.concat(), Metric::Euclidean, Request::default());
        let found =
            solve(&input, &counts.map(|count| count as f64), options.clone()).preferences[0];
        let expected = solve(&repeated, &vec![1.0; repeated.points()], options).preferences[0];
        assert!((found - expected).abs() < 1e-12, "{q}");
    }
}

#[test]
fn all_pairs_without_a_matrix_come_close_to_a_run_with_one() {
    let cases = [
        (Metric::SqEuclidean, Some(6)),
        (Metric::Euclidean, Some(1)),
        (Metric::Cosine, None),
        (Metric::Manhattan, None),
    ];
    for (seed, (metric, clusters)) in (0..).zip(cases) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let values: Vec<f64> = (0..1400).map(|_| rng.random_range(-1.0..1.0)).collect();
        // Half count for nothing, and those on one side for far more than the others.
        let weight = |row: &[f64]| f64::from(rng.random_range(0..2)) * (4.0 * row[0]).exp();
        let weights: Vec<_> = values.chunks(2).map(weight).collect();
        let input = plane(values, metric, Request::default());
        let matrix = input.data.points().unwrap().full_matrix("", &Cancel::default()).unwrap();
        let full = Input { data: Dataset::Graph(matrix), ..input.clone() };
        let options = Options { preference: Some((-9.0).into()), clusters, ..Options::default() };
        let [found, best] = [&input, &full]
            .map(|input| check(input, &weights, &solve(input, &weights, options.clone())));
        assert!(found >= best - 0.02 * best.abs(), "{metric:?} {found} {best}");
    }
}

#[test]
fn cosines_with_weights_score_as_repeated_rows_do() {
    for (seed, clusters) in (0..20).zip([None, Some(2)].into_iter().cycle()) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let rows: Vec<[f64; 2]> = (0..6).map(|_| rng.random()).collect();
        let counts = [1, 4, 1, 2, 1, 3];
        let repeated = rows.iter().zip(counts).flat_map(|(row, count)| row.repeat(count)).collect();
        let options = Options { preference: Some(0.9.into()), clusters, ..Options::default() };
        let netsim = |values, weights: &[f64]| {
            let input = plane(values, Metric::Cosine, Request::default());
            solve(&input, weights, options.clone()).clustering.scores().netsim
        };
        let weighted = netsim(rows.concat(), &counts.map(|count| count as f64));
        assert!((weighted - netsim(repeated, &[1.0; 12])).abs() < 1e-9, "{seed}");
    }
}

#[test]
fn a_heavy_point_leads_among_cosines() {
    let values =
        (0..700).flat_map(|i| <[f64; 2]>::from((f64::from(i) / 700.0).sin_cos())).collect();
    let weights: Vec<_> = (0..700).map(|i| if i == 100 { 1e7 } else { 1.0 }).collect();
    let input = plane(values, Metric::Cosine, Request::default());
    let matrix = input.data.points().unwrap().full_matrix("", &Cancel::default()).unwrap();
    for input in [Input { data: Dataset::Graph(matrix), ..input.clone() }, input] {
        let found = solve(&input, &weights, Options { clusters: Some(1), ..Options::default() });
        assert_eq!(found.clustering.exemplars(), [100]);
    }
}

#[test]
fn a_weightless_point_takes_no_cluster_from_two_families_of_percentages() {
    let identity = |i: u32, k: u32| if i / 3 == k / 3 { 99 - 4 * i.abs_diff(k) } else { 55 };
    let pairs = (0..36).map(|pair| (pair / 6, pair % 6)).filter(|(i, k)| i != k);
    let graph = Similarities::from_triples(6, pairs.map(|(i, k)| (i, k, identity(i, k).into())));
    let named = plane(vec![0.0; 12], Metric::SqEuclidean, Request::default());
    let input = Input { data: Dataset::Graph(graph.unwrap()), ..named };
    let options = Options { clusters: Some(2), ..Options::default() };
    let found = solve(&input, &[0.0, 1.0, 1.0, 1.0, 1.0, 1.0], options).clustering;
    assert!(matches!(found.exemplars(), [1 | 2, 4]), "{:?}", found.exemplars());
}

#[test]
fn a_sweep_of_cosines_runs_from_few_clusters_to_many_at_any_common_weight() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let input = plane((0..120).map(|_| rng.random()).collect(), Metric::Cosine, Request::default());
    let counts = |weight: f64| {
        let weights = Some(PerPoint::listed(vec![weight; 60]));
        let rows = Sweep { weights, ..Request::default().sweep().unwrap() }.run(&input, &mut ());
        Vec::from_iter(rows.unwrap().iter().map(|row| row.clusters))
    };
    let plain = counts(1.0);
    assert!(plain[0] < plain[9], "{plain:?}");
    assert_eq!([counts(1.0 / 64.0), counts(128.0)], [plain.clone(), plain.clone()]);
    let weights = Some(PerPoint::listed((0..60).map(|i| if i < 3 { 1e3 } else { 1.0 }).collect()));
    let rows = Sweep { weights, ..Request::default().sweep().unwrap() }.run(&input, &mut ());
    assert!(rows.unwrap()[9].clusters >= plain[9]);
}

#[test]
fn the_weighted_median_leads_a_path() {
    let values = (0..800).flat_map(|i| [f64::from(i), 0.0]).collect();
    let paths = Request {
        neighbors: Some(2),
        links: Some(Links::Union),
        paths: true,
        ..Request::default()
    };
    let input = plane(values, Metric::Euclidean, paths);
    let weights: Vec<_> = (0..800).map(|i| if i < 699 { 0.0 } else { 2.0 }).collect();
    let options = Options { clusters: Some(1), ..Options::default() };
    let found = solve(&input, &weights, options);
    assert_eq!(found.clustering.exemplars(), [749]);
    assert_eq!(found.clustering.scores().dpsim, -2.0 * 50.0 * 51.0);
}
