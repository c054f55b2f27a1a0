use sparse_ap::{Clustering, Length, Paths, Similarities};

use crate::check::check;
use crate::{Options, Outcome, Problem, Subject, Weights, Within};

/// Five points in a row, each at the distance 1 from the next.
fn chain() -> Similarities {
    Similarities::from_triples(5, (0..4).map(|i| (i, i + 1, -1.0))).unwrap().mirrored().unwrap()
}

fn outcome(problem: &Problem<'_>, assignment: [u32; 5], values: [f64; 5]) -> Outcome {
    Outcome {
        clustering: Clustering::with_similarities(assignment.into(), values.into()).unwrap(),
        preferences: problem.preferences.clone(),
        iterations: 0,
        converged: true,
        repaired: 0,
        upper_bound: None,
        proof: None,
        coverage: None,
    }
}

fn verdict(problem: &Problem<'_>, count: Option<usize>, outcome: &Outcome) -> String {
    check(&Default::default(), problem, None, count, &Default::default(), outcome)
        .map_or_else(|error| error.to_string(), |()| "valid".into())
}

#[test]
fn each_broken_promise_is_found() {
    let (graph, inf) = (chain(), f64::INFINITY);
    let at = |preferences: [f64; 5], weights| {
        let options = Options::with_preference(preferences.to_vec());
        Problem::new(Subject::Graph(&graph), weights, None, &options).unwrap()
    };
    let [heavy, weightless] =
        [[2.0; 5], [1.0, 0.0, 1.0, 1.0, 1.0]].map(|w| Weights::new(w.into()).unwrap());
    let plain = at([-1.0; 5], None);
    let (good, ones) = ([1, 1, 1, 3, 3], [-1.0; 5]);
    let cases = [
        (&plain, Some(2), good, ones, "valid"),
        (&plain, Some(3), good, ones, "not the promised number"),
        (&plain, None, [1; 5], ones, "point 3 (counting from 0) cannot reach"),
        (&plain, None, good, [-1.0, -1.0, -0.5, -1.0, -1.0], "another similarity"),
        (&plain, None, good, [-1.0, -2.0, -1.0, -1.0, -1.0], "not scored by its preference"),
        (&at([-1.0, -inf, -1.0, -1.0, -1.0], None), None, good, ones, "forbidden"),
        (&at([inf, -1.0, -1.0, -1.0, -1.0], None), None, good, ones, "to be kept"),
        (&at(ones, Some(&weightless)), None, good, ones, "weight 0"),
        (&at(ones, Some(&heavy)), None, good, ones, "the scores should be"),
    ];
    for (problem, count, assignment, values, expected) in cases {
        let found = verdict(problem, count, &outcome(problem, assignment, values));
        assert!(found.contains(expected), "{found}, not {expected}");
    }
    let unsound = Outcome { upper_bound: Some(-6.0), ..outcome(&plain, good, ones) };
    assert!(verdict(&plain, None, &unsound).contains("bound"));
}

#[test]
fn a_threshold_and_distinctness_are_checked() {
    let (graph, options) = (chain(), Options::default());
    let cases = [
        (-1.0, true, [1, 1, 1, 3, 3], "valid"),
        (-1.0, false, [1, 1, 2, 3, 3], "valid"),
        (-1.0, true, [1, 1, 2, 3, 3], "too close"),
        (-0.5, false, [1, 1, 1, 3, 3], "beyond the threshold"),
    ];
    for (least, is_distinct, assignment, expected) in cases {
        let within = Within { is_distinct, ..Within::new(least) };
        let problem = Problem::new(Subject::Graph(&graph), None, Some(&within), &options).unwrap();
        let values = std::array::from_fn(|i| if assignment[i] == i as u32 { least } else { -1.0 });
        let found = verdict(&problem, None, &outcome(&problem, assignment, values));
        assert!(found.contains(expected), "{found}, not {expected}");
    }
}

#[test]
fn the_lengths_of_paths_are_checked_also_through_other_clusters() {
    let paths = Paths::new(&chain(), Length::Distance, false).unwrap();
    let problem =
        Problem::new(Subject::AllPairs(&paths), None, None, &Options::with_preference(-9.0))
            .unwrap();
    let cases = [
        ([0; 5], [-9.0, -1.0, -2.0, -3.0, -4.0], "valid"),
        ([0, 0, 2, 0, 0], [-9.0, -1.0, -9.0, -3.0, -4.0], "valid"),
        ([0; 5], [-9.0, -1.0, -2.0, -2.5, -4.0], "point 3 (counting from 0) has another"),
    ];
    for (assignment, values, expected) in cases {
        let found = verdict(&problem, None, &outcome(&problem, assignment, values));
        assert!(found.contains(expected), "{found}, not {expected}");
    }
}
