//! Checks that a result keeps every promise. It reads the problem's own data by plain loops and calls
//! nothing of the solvers, so that a fault of theirs cannot hide itself.

use rayon::prelude::*;

use crate::error::Error;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::restricted::Role;
use crate::subject::{Subject, ThresholdGraph};
use sparse_ap::share::Ranks;

/// The share of a value, or of a sum's terms, by which two ways of working it out may differ.
const ROUNDING: f64 = 1e-9;

/// Fails unless the `outcome` is valid, and has `count` exemplars if that is given. Points under a
/// threshold have their close pairs in the `threshold_graph`.
pub(crate) fn check(
    ranks: &Ranks,
    problem: &Problem<'_>,
    threshold_graph: Option<&ThresholdGraph>,
    count: Option<usize>,
    outcome: &Outcome,
) -> Result<(), Error> {
    let (share, clustering) = (problem.subject.share(), &outcome.clustering);
    let (assignment, values) = (clustering.assignment(), clustering.similarities());
    let recomputed = match problem.subject {
        Subject::AllPairs(pairs) => pairs.recomputed(clustering)?,
        Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
            let edge = |(i, &k): (usize, &u32)| graph.get(i as u32, k).unwrap_or(f64::NEG_INFINITY);
            assignment.par_iter().with_min_len(1 << 14).enumerate().map(edge).collect()
        }
    };
    let (mut fault, mut totals) = (None, [0.0; 5]);
    for i in share.own(assignment.len()) {
        let broken = broken_promise(problem, outcome, i, recomputed[i]);
        fault = fault.or(broken.map(|promise| (share.number(i), promise)));
        let [exemplars, expref, dpsim, expref_size, dpsim_size] = &mut totals;
        if assignment[i] as usize == i {
            *exemplars += 1.0;
            *expref += values[i];
            *expref_size += values[i].abs();
        } else {
            let term = weight(problem, i) * values[i];
            *dpsim += term;
            *dpsim_size += term.abs();
        }
    }
    if problem.within.is_some_and(|within| within.is_distinct) {
        let close = close_exemplar(problem, threshold_graph, assignment);
        fault = fault.or(close.map(|i| (share.number(i), "is too close to another exemplar")));
    }
    let [exemplars, expref, dpsim, expref_size, dpsim_size] = ranks.sums(totals);
    let scores = clustering.scores();
    let fault = match fault {
        Some((point, promise)) => format!("point {point} (counting from 0) {promise}"),
        None if exemplars as usize != count.unwrap_or(clustering.count()) => {
            format!("the result has {exemplars} exemplars, which is not the promised number")
        }
        None if !agree(scores.expref, expref, expref_size)
            || !agree(scores.dpsim, dpsim, dpsim_size)
            || scores.netsim != scores.expref + scores.dpsim =>
        {
            format!("the scores should be {expref} and {dpsim}, but are {scores:?}")
        }
        None if outcome.upper_bound.is_some_and(|bound| bound < scores.netsim) => {
            "the bound is below the net similarity".into()
        }
        None => String::new(),
    };
    // Every process fails if one does, and with the same words.
    let own = if fault.is_empty() { fault } else { fault + "\n" };
    match String::from_utf8_lossy(&ranks.gather(own.as_bytes())).lines().next() {
        Some(fault) => Err(Error::Internal(fault.into())),
        None => Ok(()),
    }
}

/// What is wrong with point `i`, whose true `similarity` to its exemplar is given.
fn broken_promise(
    problem: &Problem<'_>,
    outcome: &Outcome,
    i: usize,
    similarity: f64,
) -> Option<&'static str> {
    let (assignment, value) =
        (outcome.clustering.assignment(), outcome.clustering.similarities()[i]);
    let (k, preference) = (assignment[i] as usize, outcome.preferences[i]);
    let role = |point: usize| problem.roles.get(point).copied().unwrap_or(Role::Free);
    if k == i && role(i) == Role::Forbidden {
        Some("is forbidden to be an exemplar, but is one")
    } else if k == i {
        let expected = if preference.is_finite() { preference } else { 0.0 };
        (value != expected).then_some("is not scored by its preference")
    } else if role(i) == Role::Kept {
        Some("is to be kept, but is no exemplar")
    } else if assignment.get(k) != Some(&(k as u32)) {
        Some("has joined a point that is no exemplar")
    } else if weight(problem, k) == 0.0 && role(k) != Role::Kept {
        Some("has joined a point of weight 0")
    } else if similarity == f64::NEG_INFINITY {
        Some("cannot reach its exemplar")
    } else if !agree(value, similarity, similarity.abs()) {
        Some("has another similarity to its exemplar than the input gives")
    } else {
        let is_beyond = problem.within.is_some_and(|within| similarity < within.similarity);
        is_beyond.then_some("is beyond the threshold of its exemplar")
    }
}

/// An exemplar that has another within the threshold. The first of equal rows stands for them all.
fn close_exemplar(
    problem: &Problem<'_>,
    threshold_graph: Option<&ThresholdGraph>,
    assignment: &[u32],
) -> Option<usize> {
    let graph = threshold_graph.map(|found| &found.similarities).or(problem.subject.graph())?;
    let least = problem.within?.similarity;
    let mut is_open = vec![false; assignment.len()];
    for i in (0..assignment.len()).filter(|&i| assignment[i] as usize == i) {
        let original = threshold_graph.map_or(i, |found| found.originals[i] as usize);
        if std::mem::replace(&mut is_open[original], true) {
            return Some(i);
        }
    }
    (0..assignment.len()).filter(|&i| is_open[i]).find(|&i| {
        let (columns, values) = graph.row(i);
        columns.iter().zip(values).any(|(&k, &s)| s >= least && is_open[k as usize])
    })
}

fn weight(problem: &Problem<'_>, point: usize) -> f64 {
    problem.weights.map_or(1.0, |weights| weights.values()[point])
}

fn agree(a: f64, b: f64, size: f64) -> bool {
    a == b || (a - b).abs() <= ROUNDING * size
}
