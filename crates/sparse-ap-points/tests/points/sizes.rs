//! Size limits on points, graphs and paths, beside a plain solution of the transportation problem.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use sparse_ap::{Length, Paths};
use sparse_ap_driver::{
    Error, Options, Outcome, PairSource, Problem, Similarities, Sizes, Subject, Weights, Within,
    solve,
};
use sparse_ap_points::{Links, Metric, Pairs, Points, knn};

use crate::is_close;

/// In a few groups of very unequal size, so that limits bind.
fn clumps(rng: &mut Rng, count: usize, width: usize, metric: Metric) -> Points {
    let mut values = Vec::new();
    for _ in 0..count {
        let group = (4.0 * rng.random::<f64>().powi(3)) as usize;
        values.extend((0..width).map(|j| match metric {
            Metric::Tanimoto => f64::from(rng.random_bool(if j % 4 == group { 0.8 } else { 0.1 })),
            _ => (group * (j + 1) % 5) as f64 + rng.random::<f64>(),
        }));
    }
    Points::new(values, width, metric, false).unwrap()
}

fn between(count: Option<usize>, min: Option<f64>, max: Option<f64>) -> Options {
    let mut options = Options {
        clusters: count,
        sizes: Sizes { min, max, ..Sizes::default() },
        ..Options::default()
    };
    options.tuning.pairs.fewest_points = 50;
    options.tuning.sizes.allowance = 1e5;
    options
}

fn run(
    subject: Subject<'_>,
    weights: Option<&Weights>,
    within: Option<&Within>,
    options: &Options,
) -> Result<Outcome, Error> {
    solve(&Problem::new(subject, weights, within, options)?, options, &mut ())
}

/// The best `dpsim` of the first so many `clients` for these `exemplars`. Each client in turn enters by the
/// best chain of moves, and clusters below their least size are filled first.
fn best_assignment(
    matrix: &Similarities,
    clients: usize,
    exemplars: &[u32],
    sizes: &Sizes,
) -> Option<f64> {
    let value = |i: u32, place: usize| matrix.get(i, exemplars[place]).unwrap_or(f64::NEG_INFINITY);
    let mut members = vec![Vec::new(); exemplars.len()];
    let size = |members: &[Vec<u32>], place: usize| {
        (members[place].len() + usize::from((exemplars[place] as usize) < clients)) as f64
    };
    let places = || 0..exemplars.len();
    for i in (0..clients as u32).filter(|i| !exemplars.contains(i)) {
        let mut chains: Vec<_> =
            places().map(|place| (value(i, place), vec![(i, place)])).collect();
        for from in places().cycle().take(exemplars.len().pow(2)) {
            for (&j, to) in members[from].iter().flat_map(|j| places().map(move |to| (j, to))) {
                let total = chains[from].0 - value(j, from) + value(j, to);
                if total > chains[to].0 + 1e-11 {
                    chains[to] = (total, [&chains[from].1[..], &[(j, to)]].concat());
                }
            }
        }
        let ends = places().filter(|&end| {
            chains[end].0.is_finite() && size(&members, end) < sizes.of(exemplars[end])[1]
        });
        let is_short = |end: usize| size(&members, end) < sizes.min.unwrap_or(0.0);
        let end = ends.max_by(|&a, &b| {
            is_short(a).cmp(&is_short(b)).then(chains[a].0.total_cmp(&chains[b].0))
        })?;
        for &(j, to) in &chains[end].1 {
            members.iter_mut().for_each(|members| members.retain(|&member| member != j));
            members[to].push(j);
        }
    }
    let is_filled = places().all(|place| size(&members, place) >= sizes.min.unwrap_or(0.0));
    is_filled.then(|| {
        places().flat_map(|place| members[place].iter().map(move |&i| value(i, place))).sum()
    })
}

fn assert_best_assignment(matrix: &Similarities, options: &Options, outcome: &Outcome, seed: u64) {
    let (clustering, clients) = (&outcome.clustering, matrix.points() - options.sites);
    for (&k, size) in clustering.exemplars().iter().zip(clustering.sizes()) {
        let [least, most] = options.sizes.of(k);
        assert!((least..=most).contains(&(size as f64)), "seed {seed}: a cluster of {size}");
    }
    let best = best_assignment(matrix, clients, clustering.exemplars(), &options.sizes).unwrap();
    assert!(
        is_close(clustering.scores().dpsim, best),
        "seed {seed}: {:?} for {best}",
        clustering.scores()
    );
}

#[test]
fn the_assignment_is_the_best_for_its_exemplars_on_all_pairs() {
    (0..40).into_par_iter().for_each(|seed| {
        let rng = &mut Rng::seed_from_u64(seed);
        let metrics = [
            Metric::SqEuclidean,
            Metric::Euclidean,
            Metric::Cosine,
            Metric::Tanimoto,
            Metric::Haversine,
        ];
        let metric = metrics[seed as usize % 5];
        let points = clumps(rng, 200, [2, 2, 20, 32, 2][seed as usize % 5], metric);
        let mut options = match seed / 5 % 4 {
            0 => between(Some(10), Some(20.0), Some(20.0)),
            1 => between(None, Some(12.0), Some(17.0)),
            2 => between(Some(12), Some(14.0), None),
            _ => between(Some(11), None, Some(19.0)),
        };
        if seed >= 20 {
            (options.sites, options.keep) = (40, vec![199]);
            options.sizes.min = options.sizes.min.map(|least| least - 4.0);
            options.sizes.capacities = (0..200).map(|_| rng.random_range(17..24).into()).collect();
        }
        options.tuning.sizes.exemplar_edges = 2;
        let pairs = Pairs::new(&points, Default::default());
        let outcome = run(Subject::AllPairs(&pairs), None, None, &options).unwrap();
        assert_best_assignment(&pairs.matrix("a test").unwrap(), &options, &outcome, seed);
    });
}

#[test]
fn the_assignment_is_the_best_along_paths_and_on_edges() {
    (0..4).into_par_iter().for_each(|seed| {
        let points = clumps(&mut Rng::seed_from_u64(seed), 150, 2, Metric::SqEuclidean);
        let graph = knn(&points, 70, Links::Union, None, &Default::default()).unwrap().similarities;
        let mut options = between(Some(10), Some(13.0), Some(16.0));
        options.tuning.sizes.exemplar_edges = 2;
        let length = [Length::Distance, Length::Squared { top: 0.0 }][seed as usize % 2];
        let paths = Paths::new(&graph, length, false).unwrap();
        let outcome = run(Subject::AllPairs(&paths), None, None, &options).unwrap();
        assert_best_assignment(&paths.matrix().unwrap(), &options, &outcome, seed);
        let outcome = run(Subject::Graph(&graph), None, None, &options).unwrap();
        assert_best_assignment(&graph, &options, &outcome, seed);
    });
}

/// These are too many points for the exact method.
#[test]
fn the_search_finds_the_optimum_of_small_inputs() {
    (0..12).into_par_iter().for_each(|seed| {
        let points = clumps(&mut Rng::seed_from_u64(seed), 18, 2, Metric::Euclidean);
        let matrix = points.full_matrix("a test", &Default::default()).unwrap();
        let mut options = between(Some(3), Some(5.0), Some(6.0 + (seed % 2) as f64));
        options.tuning.sizes.allowance = 2e6;
        let triples =
            (0..18).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
        let values = triples
            .filter_map(|exemplars| best_assignment(&matrix, 18, &exemplars, &options.sizes));
        let found =
            run(Subject::Graph(&matrix), None, None, &options).unwrap().clustering.scores().dpsim;
        assert!(is_close(found, values.fold(f64::MIN, f64::max)), "seed {seed}");
    });
}

#[test]
fn threads_change_nothing_and_more_effort_loses_nothing() {
    let rng = &mut Rng::seed_from_u64(0);
    let points = clumps(rng, 1500, 3, Metric::SqEuclidean);
    let weights = Weights::new((0..1500).map(|_| rng.random_range(0..5).into()).collect()).unwrap();
    let pairs = Pairs::new(&points, Default::default());
    for (weights, size) in [(None, 50.0), (Some(&weights), 100.0)] {
        let on = |threads, effort| {
            let options =
                Options { effort, ..between(Some(30), Some(0.8 * size), Some(1.2 * size)) };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                run(Subject::AllPairs(&pairs), weights, None, &options).unwrap().clustering
            })
        };
        let first = on(1, 1);
        assert_eq!(first, on(3, 1));
        assert!(on(2, 2).scores().dpsim >= first.scores().dpsim);
    }
}

#[test]
fn limits_that_do_not_bind_change_nothing() {
    let points = clumps(&mut Rng::seed_from_u64(0), 400, 2, Metric::SqEuclidean);
    let pairs = Pairs::new(&points, Default::default());
    let free = run(Subject::AllPairs(&pairs), None, None, &between(Some(12), None, None)).unwrap();
    let sizes = free.clustering.sizes().into_iter().map(|size| size as f64);
    let options = between(Some(12), sizes.clone().reduce(f64::min), sizes.reduce(f64::max));
    assert_eq!(run(Subject::AllPairs(&pairs), None, None, &options).unwrap(), free);
}

/// Each of four rows comes 300 times, so that clusters of at most 25 can all be full and cost nothing.
#[test]
fn equal_rows_are_shared_out() {
    let points =
        Points::new((0..1200).map(|i| f64::from(i % 4)).collect(), 1, Metric::Euclidean, false)
            .unwrap();
    let (pairs, within) = (Pairs::new(&points, Default::default()), Within::new(-0.5));
    let dear = Options { preference: Some((-3.0).into()), ..between(None, None, Some(25.0)) };
    for (within, options) in [
        (None, between(Some(48), None, Some(25.0))),
        (None, dear),
        (Some(&within), between(None, None, Some(25.0))),
    ] {
        let clustering = run(Subject::AllPairs(&pairs), None, within, &options).unwrap().clustering;
        assert_eq!((clustering.count(), clustering.scores().dpsim), (48, 0.0));
    }
    let most =
        run(Subject::AllPairs(&pairs), None, Some(&within), &between(Some(30), None, Some(25.0)));
    assert_eq!(most.unwrap().coverage.unwrap().covered_points, 750);
}

/// Only ten of the candidates are large enough, or all of the sites must fill up, though they lie in a corner.
#[test]
fn on_all_pairs_a_result_is_found_wherever_the_sums_allow_one() {
    (0..12).into_par_iter().for_each(|seed| {
        let (rng, sites) = (&mut Rng::seed_from_u64(seed), if seed % 3 == 0 { 0 } else { 30 });
        let place = |j: usize| rng.random::<f64>() * if j < 600 { 1.0 } else { 0.05 };
        let points =
            Points::new((0..600 + 2 * sites).map(place).collect(), 2, Metric::Euclidean, false)
                .unwrap();
        let mut options = Options { sites, ..between(None, Some(10.0), Some(10.0)) };
        if seed % 3 < 2 {
            let capacity =
                |k: usize| if k + 10 >= points.count() { 30.0 } else { (1 + k % 29) as f64 };
            options.sizes = Sizes {
                capacities: (0..points.count()).map(capacity).collect(),
                ..Sizes::default()
            };
            options.clusters = Some(10);
        }
        options.tuning.pairs.fewest_points = [50, 640][seed as usize % 2];
        let outcome =
            run(Subject::AllPairs(&Pairs::new(&points, Default::default())), None, None, &options)
                .unwrap();
        let count = options.clusters.unwrap_or(30);
        assert_eq!(outcome.clustering.sizes(), vec![300 / count; count], "seed {seed}");
        assert!(outcome.clustering.scores().netsim.abs() < 1e4, "seed {seed}");
    });
}

#[test]
fn the_unit_of_the_features_hardly_changes_the_cost() {
    let values = clumps(&mut Rng::seed_from_u64(0), 300, 2, Metric::SqEuclidean).values();
    let [plain, huge] = [1.0, 2f64.powi(300)].map(|unit| {
        let points =
            Points::new(values.iter().map(|x| x * unit).collect(), 2, Metric::SqEuclidean, false)
                .unwrap();
        let pairs = Pairs::new(&points, Default::default());
        let outcome =
            run(Subject::AllPairs(&pairs), None, None, &between(Some(30), None, Some(12.0)));
        outcome.unwrap().clustering.scores().dpsim / (unit * unit)
    });
    assert!((huge / plain - 1.0).abs() < 0.05, "{huge} for {plain}");
}

#[test]
fn weights_that_add_up_to_a_bound_fit_it() {
    let points = clumps(&mut Rng::seed_from_u64(0), 120, 2, Metric::Euclidean);
    let (pairs, weights) =
        (Pairs::new(&points, Default::default()), Weights::new(vec![0.1; 120]).unwrap());
    let outcome =
        run(Subject::AllPairs(&pairs), Some(&weights), None, &between(None, Some(3.0), Some(3.0)));
    assert_eq!(outcome.unwrap().clustering.sizes(), [30; 4]);
}

#[test]
fn a_refusal_gives_the_arithmetic_or_the_points() {
    let refusal =
        |graph: &Similarities, options| match run(Subject::Graph(graph), None, None, &options) {
            Err(Error::ImpossibleSizes { reason, points }) => (reason, points),
            other => panic!("{other:?}"),
        };
    let points = clumps(&mut Rng::seed_from_u64(0), 100, 2, Metric::Euclidean);
    let matrix = points.full_matrix("a test", &Default::default()).unwrap();
    for (options, words) in [
        (between(Some(9), None, Some(11.0)), "9 clusters hold at most 99"),
        (between(Some(9), Some(12.0), None), "9 clusters need at least 108"),
        (between(None, Some(101.0), None), "1 cluster needs at least 101"),
        (
            between(None, Some(40.0), Some(45.0)),
            "2 clusters hold at most 90, and 3 clusters need at least 120",
        ),
    ] {
        assert_eq!(
            refusal(&matrix, options),
            (format!("the total size is 100, but {words}"), vec![])
        );
    }
    let chains =
        Similarities::from_triples(50, (1..50).filter(|&i| i != 42).map(|i| (i, i - 1, -1.0)))
            .unwrap();
    let paths = Paths::new(&chains, Length::Distance, false).unwrap();
    let mut options = between(None, Some(10.0), None);
    options.tuning.pairs.fewest_points = 10;
    let island = run(Subject::AllPairs(&paths), None, None, &options);
    assert!(
        matches!(island, Err(Error::ImpossibleSizes { points, .. }) if points.iter().copied().eq(42..50))
    );
    // Points 0 to 24 reach only two sites. The others reach all four, which have room for everyone.
    let edges = (0..40).flat_map(|i| (40..if i < 25 { 42 } else { 44 }).map(move |k| (i, k, -1.0)));
    let graph = Similarities::from_triples(44, edges).unwrap();
    let (reason, crowd) = refusal(&graph, Options { sites: 4, ..between(None, None, Some(12.0)) });
    assert!(reason.contains("total size of 25") && reason.contains("hold only 24"), "{reason}");
    assert!(crowd.into_iter().eq(0..25));
}
