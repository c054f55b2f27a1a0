//! The rounds on all pairs, with a tuning that lets small inputs reach every kind of round.

use std::ops::ControlFlow;

use rand::{RngExt, SeedableRng};
use sparse_ap::{Length, Paths};
use sparse_ap_driver::{
    Observer, Options, Outcome, Problem, Similarities, Snapshot, Step, Subject, Weights, solve,
};

use crate::common::{Rng, knn, on_threads};

/// Options that take any input in rounds, with no free work.
fn in_rounds(mut options: Options) -> Options {
    let tuning = &mut options.tuning.pairs;
    (tuning.fewest_points, tuning.free_points) = (0, 0.0);
    (tuning.candidates, tuning.list_width) = (6.0, 12);
    let work = &mut options.tuning.graph.work;
    (work.allowance, work.per_level) = (0.0, 3.0);
    options
}

/// A preference and a count, for large clusters and for small ones.
fn questions(seed: u64, preferences: [f64; 2]) -> impl Iterator<Item = Options> {
    let counts = [4, 40].map(|count| Options { clusters: Some(count), ..Options::default() });
    let questions = preferences.map(Options::with_preference).into_iter().chain(counts);
    questions.map(move |options| in_rounds(Options { seed, ..options }))
}

fn paths(seed: u64, points: usize) -> Paths {
    let graph = Similarities::from_triples(points, knn(seed, points, 7)).unwrap();
    Paths::new(&graph, Length::Squared { top: 0.0 }, false).unwrap()
}

fn solved(subject: Subject<'_>, weights: Option<&Weights>, options: &Options) -> Outcome {
    solve(&Problem::new(subject, weights, None, options).unwrap(), options, &mut ()).unwrap()
}

/// Keeps every snapshot of a run, which starts from the one that it is given.
#[derive(Default)]
struct Recorder {
    start: Option<Snapshot>,
    snapshots: Vec<Snapshot>,
}

impl Observer for Recorder {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        self.snapshots.extend(step.snapshot.map(|snapshot| snapshot().unwrap()));
        ControlFlow::Continue(())
    }

    fn resume(&mut self) -> Option<Snapshot> {
        self.start.take()
    }
}

fn assert_effort_never_loses(subject: Subject<'_>, options: &Options) {
    let netsims = [1, 2, 3].map(|effort| {
        solved(subject, None, &Options { effort, ..options.clone() }).clustering.scores().netsim
    });
    assert!(netsims.is_sorted(), "{netsims:?} with {options:?}");
}

#[test]
fn more_effort_never_ends_worse_along_paths() {
    for seed in 0..3 {
        let paths = paths(seed, 200);
        for options in questions(seed, [-1.0, -0.02]) {
            assert_effort_never_loses(Subject::AllPairs(&paths), &options);
        }
    }
}

#[test]
fn more_effort_never_ends_worse_on_a_full_matrix() {
    let (points, mut rng) = (650, Rng::seed_from_u64(0));
    let values = (0..points * points).map(|_| -rng.random::<f64>()).collect();
    let matrix = Similarities::from_dense(points, values).unwrap();
    for options in questions(1, [-10.0, -0.6]) {
        assert_effort_never_loses(Subject::Graph(&matrix), &options);
    }
}

#[test]
fn every_level_ends_the_same_when_resumed_and_on_any_threads() {
    let (paths, full) = (paths(5, 200), Similarities::from_triples(650, knn(5, 650, 649)).unwrap());
    for subject in [Subject::AllPairs(&paths), Subject::Graph(&full)] {
        for options in questions(2, [-1.0, -0.02]) {
            let options = Options { effort: 2, ..options };
            let problem = Problem::new(subject, None, None, &options).unwrap();
            let mut whole = Recorder::default();
            let outcome = on_threads(3, || solve(&problem, &options, &mut whole));
            assert!(outcome.is_ok() && whole.snapshots.len() > 2);
            for snapshot in whole.snapshots {
                let mut rest = Recorder { start: Some(snapshot), ..Recorder::default() };
                assert!(
                    on_threads(1, || solve(&problem, &options, &mut rest)) == outcome,
                    "{options:?}"
                );
            }
        }
    }
}

#[test]
fn a_long_chain_finds_its_weighted_median_beside_many_lone_points() {
    let (length, lone) = (301, 400);
    let links = (1..length).map(|i| (i - 1, i, -1.0));
    let graph = Similarities::from_triples(length as usize + lone, links).unwrap();
    let paths = Paths::new(&graph, Length::Hops, false).unwrap();
    // The 75 points before the median weigh as much as the 225 after it.
    let weights = (0..graph.points()).map(|i| if i < 76 { 3.0 } else { 1.0 });
    let weights = Weights::new(weights.collect()).unwrap();
    let options = Options { clusters: Some(1 + lone), ..Options::default() };
    let outcome = solved(Subject::AllPairs(&paths), Some(&weights), &options);
    assert_eq!(outcome.clustering.assignment()[0], 75);
}
