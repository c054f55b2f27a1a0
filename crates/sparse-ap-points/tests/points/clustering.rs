//! All pairs of uneven, far and repeated points.

use std::ops::ControlFlow;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sparse_ap_driver::{
    AllPairs, Observer, Options, Problem, Snapshot, Step, Subject, Trace, Within, cluster, solve,
};
use sparse_ap_points::{Links, Metric, Pairs, Points, cluster_points, knn};

use crate::{is_close, similarity};

/// A large group and ever smaller ones, at distances over four orders of magnitude, with their labels.
fn uneven(seed: u64, groups: usize, dimensions: usize) -> Vec<(usize, Vec<f64>)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut rows = Vec::new();
    for group in 0..groups {
        let reach = 30.0 * 10f64.powi(group as i32 % 4);
        let centre: Vec<_> = (0..dimensions).map(|_| rng.random_range(-reach..reach)).collect();
        for _ in 0..1 + 900 / (group + 1).pow(2) {
            rows.push((group, centre.iter().map(|x| x + rng.random::<f64>()).collect()));
        }
    }
    rows.shuffle(&mut rng);
    rows
}

fn points(rows: &[(usize, Vec<f64>)], metric: Metric) -> Points {
    Points::new(rows.iter().flat_map(|row| row.1.clone()).collect(), rows[0].1.len(), metric, false)
        .unwrap()
}

#[test]
fn every_far_group_gets_an_exemplar() {
    let shapes = [
        (Metric::SqEuclidean, 2),
        (Metric::Euclidean, 5),
        (Metric::Manhattan, 3),
        (Metric::SqEuclidean, 32),
    ];
    for (seed, (metric, dimensions)) in (0..).zip(shapes) {
        let rows = uneven(seed, 40, dimensions);
        let points = points(&rows, metric);
        let best_sum = |group: usize| {
            let members = || rows.iter().filter(|row| row.0 == group).map(|row| &row.1);
            let members: Vec<_> = members().collect();
            let sum = |k: &&Vec<f64>| members.iter().map(|i| similarity(metric, i, k)).sum();
            members.iter().map(sum).fold(f64::MIN, f64::max)
        };
        let planted: f64 = (0..40).map(best_sum).sum();
        let options = Options { clusters: Some(40), seed, ..Options::default() };
        let matrix = points.full_matrix("", &Default::default()).unwrap();
        for outcome in [
            cluster_points(&points, &options, &mut ()).unwrap(),
            cluster(&matrix, &options).unwrap(),
        ] {
            let dpsim = outcome.clustering.scores().dpsim;
            assert!(dpsim >= planted * (1.0 + 1e-9), "{metric:?} {dpsim} {planted}");
        }
    }
}

#[test]
fn no_point_gains_much_as_a_new_exemplar() {
    for (seed, preference) in [(1, -2.0), (2, -40.0), (3, -3000.0)] {
        let rows = uneven(seed, 30, 6);
        let outcome = cluster_points(
            &points(&rows, Metric::SqEuclidean),
            &Options::with_preference(preference),
            &mut (),
        )
        .unwrap();
        let own = |i: usize| match outcome.clustering.assignment()[i] as usize == i {
            true => 0.0,
            false => outcome.clustering.similarities()[i],
        };
        for (_, candidate) in &rows {
            let saving = |i: usize| {
                (similarity(Metric::SqEuclidean, &rows[i].1, candidate) - own(i)).max(0.0)
            };
            let gain = preference + (0..rows.len()).map(saving).sum::<f64>();
            assert!(gain < -1e-4 * outcome.clustering.scores().netsim, "{preference} {gain}");
        }
    }
}

/// Keeps all that it is told.
#[derive(Default)]
struct Diary {
    traces: Vec<Trace>,
    snapshots: Vec<Snapshot>,
    resumed: Option<Snapshot>,
}

impl Observer for Diary {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        self.traces.extend(step.trace);
        self.snapshots.extend(step.snapshot.map(|snapshot| snapshot().unwrap()));
        ControlFlow::Continue(())
    }

    fn wants_traces(&self) -> bool {
        true
    }

    fn resume(&mut self) -> Option<Snapshot> {
        self.resumed.take()
    }
}

#[test]
fn repeated_rows_count_as_often_as_they_occur() {
    let distinct = &uneven(4, 12, 3)[..9];
    let rows: Vec<_> =
        (1..=700usize).map(|i| distinct[(700 / i).min(i % 40) % 9].clone()).collect();
    let value = |metric, i: usize, k: u32| similarity(metric, &rows[i].1, &rows[k as usize].1);
    let firsts: Vec<_> = distinct
        .iter()
        .map(|row| rows.iter().position(|other| other == row).unwrap() as u32)
        .collect();
    for (metric, preference, clusters) in [
        (Metric::SqEuclidean, -20.0, None),
        (Metric::Cosine, 0.99, None),
        (Metric::Euclidean, -1.0, Some(4)),
    ] {
        let netsim = |set: u32| {
            let exemplars: Vec<_> =
                (0..9).filter(|k| set >> k & 1 == 1).map(|k| firsts[k]).collect();
            let own = |i: usize| match exemplars.contains(&(i as u32)) {
                true => preference,
                false => exemplars.iter().map(|&k| value(metric, i, k)).fold(f64::MIN, f64::max),
            };
            (0..700).map(own).sum::<f64>()
        };
        let sets = (1u32..1 << 9)
            .filter(|set| clusters.is_none_or(|count| set.count_ones() as usize == count));
        let optimum = sets.map(netsim).fold(f64::MIN, f64::max);
        let (options, mut diary) =
            (Options { clusters, ..Options::with_preference(preference) }, Diary::default());
        let outcome = cluster_points(&points(&rows, metric), &options, &mut diary).unwrap();
        assert!(is_close(outcome.clustering.scores().netsim, optimum), "{metric:?}");
        assert!(!diary.traces.is_empty());
        for Trace { assignment, scores } in diary.traces {
            let joined = (0..700).filter(|&i| assignment[i] != i as u32);
            let dpsim: f64 = joined.map(|i| value(metric, i, assignment[i])).sum();
            assert!((scores.dpsim - dpsim).abs() <= 1e-4 * dpsim.abs(), "{metric:?}");
        }
    }
    // Copies lead side by side where that pays, or where so many must.
    let count = |options| {
        cluster_points(&points(&rows, Metric::SqEuclidean), &options, &mut ())
            .unwrap()
            .clustering
            .exemplars()
            .len()
    };
    assert_eq!(count(Options::with_preference(1.0)), 700);
    assert_eq!(count(Options { clusters: Some(30), ..Options::default() }), 30);
}

#[test]
fn neither_threads_nor_resuming_change_the_result() {
    let mut rows = uneven(5, 25, 20);
    rows.extend_from_within(..300);
    let (points, options) = (points(&rows, Metric::SqEuclidean), Options::with_preference(-8.0));
    let mut diary = Diary::default();
    let expected = cluster_points(&points, &options, &mut diary).unwrap();
    assert!(diary.snapshots.len() > 1);
    for (threads, snapshot) in [1, 3, 5].into_iter().cycle().zip(diary.snapshots) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut observer = Diary { resumed: Some(snapshot), ..Diary::default() };
        assert_eq!(
            pool.install(|| cluster_points(&points, &options, &mut observer)).unwrap(),
            expected
        );
    }
}

#[test]
fn earlier_searches_change_no_later_one() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    // Few values make many ties.
    let values = (0..400 * 700).map(|_| f64::from(rng.random_range(0..2u8))).collect();
    let points = Points::new(values, 700, Metric::SqEuclidean, false).unwrap();
    let pairs = Pairs::new(&points, Default::default());
    let mut is_exemplar: Vec<_> = (0..400).map(|k| k % 2 == 0).collect();
    pairs.nearest(&is_exemplar, 4).unwrap();
    for changes in [0, 2, 40, 7, 1, 90, 400] {
        (0..changes).for_each(|_| is_exemplar[rng.random_range(0..400)] ^= true);
        let found = pairs.nearest(&is_exemplar, 1).unwrap();
        let fresh = Pairs::new(&points, Default::default());
        assert_eq!(found, fresh.nearest(&is_exemplar, 1).unwrap());
        for i in (0..400).step_by(9) {
            let others = (0..400).filter(|&k| k != i && is_exemplar[k as usize]);
            let best = others.map(|k| points.similarity(i, k)).fold(f64::MIN, f64::max);
            assert_eq!(found.row(i as usize).1, [best]);
        }
    }
}

#[test]
fn rounds_on_a_sample_keep_far_groups_and_tell_of_all_points() {
    let rows = uneven(8, 6, 3);
    let points = points(&rows, Metric::SqEuclidean);
    let value = |i: usize, k: usize| similarity(Metric::SqEuclidean, &rows[i].1, &rows[k].1);
    let members = |group| (0..rows.len()).filter(|&i| rows[i].0 == group).collect::<Vec<_>>();
    let best_sum = |members: Vec<usize>| {
        members.iter().map(|&k| members.iter().map(|&i| value(i, k)).sum()).fold(f64::MIN, f64::max)
    };
    let planted: f64 = (0..6).map(members).map(best_sum).sum();
    for clusters in [None, Some(6)] {
        let mut options = Options { clusters, ..Options::with_preference(-400.0) };
        options.tuning.pairs.most_members = 20.0;
        let mut diary = Diary::default();
        let expected = cluster_points(&points, &options, &mut diary).unwrap();
        assert!(is_close(expected.clustering.scores().dpsim, planted), "{clusters:?}");
        assert!(!diary.traces.is_empty());
        for Trace { assignment, scores } in diary.traces {
            let dpsim: f64 = (0..rows.len()).map(|i| value(i, assignment[i] as usize)).sum();
            assert!((scores.dpsim - dpsim).abs() <= 1e-4 * dpsim.abs());
        }
        for snapshot in diary.snapshots {
            let mut observer = Diary { resumed: Some(snapshot), ..Diary::default() };
            assert_eq!(cluster_points(&points, &options, &mut observer).unwrap(), expected);
        }
    }
}

#[test]
fn no_swap_improves_repeated_directions() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    let distinct: Vec<_> = (0..400)
        .map(|_| (0, vec![rng.random_range(-1.0..9.0), rng.random_range(-5.0..5.0)]))
        .collect();
    let rows: Vec<_> = (0..1200)
        .map(|i| distinct[if i < 400 { i } else { 400 / rng.random_range(2..400) }].clone())
        .collect();
    let options = Options { clusters: Some(8), ..Options::default() };
    let found =
        cluster_points(&points(&rows, Metric::Cosine), &options, &mut ()).unwrap().clustering;
    let column = |row: &(usize, Vec<f64>)| -> Vec<_> {
        rows.iter().map(|other| 1.0 - similarity(Metric::Cosine, &other.1, &row.1)).collect()
    };
    let columns: Vec<_> = found.exemplars().iter().map(|&k| column(&rows[k as usize])).collect();
    let nearest = |dropped: usize| -> Vec<_> {
        (0..1200)
            .map(|i| {
                (0..8).filter(|&j| j != dropped).map(|j| columns[j][i]).fold(f64::MAX, f64::min)
            })
            .collect()
    };
    let (cost, without): (f64, Vec<_>) = (nearest(8).iter().sum(), (0..8).map(nearest).collect());
    for added in distinct.iter().map(column) {
        assert!(without.iter().all(|rest| {
            rest.iter().zip(&added).map(|(a, b)| a.min(*b)).sum::<f64>() > 0.999 * cost
        }));
    }
}

#[test]
fn distinct_exemplars_are_found_for_neighbour_lists_that_take_several_tiles() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let values = (0..9000 * 6).map(|_| (0..4).map(|_| rng.random::<f64>()).sum()).collect();
    let points = Points::new(values, 6, Metric::SqEuclidean, false).unwrap();
    let graph = knn(&points, 15, Links::Directed, None, &Default::default()).unwrap().similarities;
    let within = Within { is_distinct: true, ..Within::new(-100.0) };
    let options = Options::default();
    let problem = Problem::new(Subject::Graph(&graph), None, Some(&within), &options).unwrap();
    let found = solve(&problem, &options, &mut ()).unwrap().clustering;
    let leads = found.is_exemplar();
    for (i, &k) in (0..).zip(found.assignment()) {
        let has_exemplar = graph.row(i as usize).0.iter().any(|&k| leads[k as usize]);
        assert!(has_exemplar != (i == k) && (i == k || graph.get(i, k).is_some()));
    }
}

#[test]
fn the_matlab_preset_takes_the_exact_median_of_many_points() {
    let line: Vec<_> = (0..2002).map(|i| f64::from(i).sqrt()).collect();
    let pairs = line.iter().enumerate().flat_map(|(i, a)| line[..i].iter().map(move |b| b - a));
    let mut values: Vec<_> = pairs.collect();
    let middle = values.len() / 2;
    let median = *values.select_nth_unstable_by(middle, f64::total_cmp).1;
    let preset = sparse_ap_driver::Preset::Matlab;
    let options = Options { preset, max_iterations: Some(1), ..Options::default() };
    let points = Points::new(line, 1, Metric::Manhattan, false).unwrap();
    assert_eq!(cluster_points(&points, &options, &mut ()).unwrap().preferences[0], median);
}

#[test]
fn more_effort_never_ends_worse() {
    for (seed, dimensions) in [(0, 2), (1, 8), (2, 24)] {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let values: Vec<f64> = (0..300 * dimensions).map(|_| rng.random()).collect();
        let points = Points::new(values, dimensions, Metric::SqEuclidean, false).unwrap();
        for clusters in [None, Some(4), Some(40)] {
            let netsims = [1, 2, 3].map(|effort| {
                let mut options = Options { clusters, effort, seed, ..Options::default() };
                let tuning = &mut options.tuning.pairs;
                (tuning.fewest_points, tuning.free_points) = (0, 0.0);
                (tuning.candidates, tuning.list_width) = (6.0, 12);
                let work = &mut options.tuning.graph.work;
                (work.allowance, work.per_level) = (0.0, 3.0);
                cluster_points(&points, &options, &mut ()).unwrap().clustering.scores().netsim
            });
            assert!(netsims.is_sorted(), "{netsims:?} in {dimensions}-D with {clusters:?}");
        }
    }
}
