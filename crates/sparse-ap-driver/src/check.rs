//! Checks that a result keeps every promise. It reads the problem's own data by plain loops and calls
//! nothing of the solvers, so that a fault of theirs cannot hide itself.

use rayon::prelude::*;

use crate::error::Error;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::roles::Role;
use crate::sizes::Sizes;
use crate::subject::{Subject, ThresholdGraph};
use sparse_ap::share::Ranks;
use sparse_ap::{NO_EXEMPLAR, Similarities};

/// The share of a value, or of a sum's terms, by which two ways of working it out may differ.
const ROUNDING: f64 = 1e-9;
/// Points per parallel task.
const GRAIN: usize = 1 << 14;

/// Fails unless the `outcome` is valid, and has `count` exemplars if that is given. Points under a
/// threshold have their close pairs in the `threshold_graph`.
pub(crate) fn check(
    ranks: &Ranks,
    problem: &Problem<'_>,
    threshold_graph: Option<&ThresholdGraph>,
    count: Option<usize>,
    sizes: &Sizes,
    outcome: &Outcome,
) -> Result<(), Error> {
    let (share, clustering) = (problem.subject.share(), &outcome.clustering);
    let (assignment, values) = (clustering.assignment(), clustering.similarities());
    let recomputed = match problem.subject {
        Subject::AllPairs(pairs) => pairs.recomputed(clustering)?,
        Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
            let edge = |(i, &k): (usize, &u32)| graph.get(i as u32, k).unwrap_or(f64::NEG_INFINITY);
            assignment.par_iter().with_min_len(GRAIN).enumerate().map(edge).collect()
        }
    };
    let graph = threshold_graph.map(|found| &found.similarities).or(problem.subject.graph());
    let mut loads = vec![0.0; if sizes.is_empty() { 0 } else { assignment.len() }];
    for i in (0..loads.len()).filter(|&i| assignment[i] != NO_EXEMPLAR) {
        loads[assignment[i] as usize] += problem.weight(i as u32);
    }
    let fits = |k: u32, more: f64| {
        loads.get(k as usize).is_none_or(|load| {
            let [least, most] = sizes.of(k);
            (least * (1.0 - ROUNDING)..=most * (1.0 + ROUNDING)).contains(&(load + more))
        })
    };
    // Only room beyond what rounding could explain shows that a point was wrongly left out.
    let has_room = |k: u32, i: usize| {
        let margin = 2.0 * ROUNDING * loads.get(k as usize).unwrap_or(&0.0);
        fits(k, problem.weight(i as u32) * (1.0 + ROUNDING) + margin)
    };
    let judge = |(mut fault, mut totals): (Option<_>, [f64; 7]), i: usize| {
        let broken = match assignment[i] {
            NO_EXEMPLAR => {
                wrongly_left_out(problem, graph, count, assignment, i, |k| has_room(k, i))
            }
            k if k as usize == i && !fits(k, 0.0) => {
                Some("leads a cluster whose size is beyond the limits")
            }
            _ => broken_promise(problem, outcome, i, recomputed[i]),
        };
        fault = fault.or(broken.map(|promise| (share.number(i), promise)));
        let [exemplars, expref, dpsim, expref_size, dpsim_size, members, covered] = &mut totals;
        if assignment[i] as usize == i {
            *exemplars += 1.0;
            *expref += values[i];
            *expref_size += values[i].abs();
        } else if assignment[i] != NO_EXEMPLAR {
            let term = weight(problem, i) * values[i];
            *dpsim += term;
            *dpsim_size += term.abs();
        }
        if assignment[i] != NO_EXEMPLAR && !is_site(problem, i) {
            *members += 1.0;
            *covered += problem.weight(i as u32);
        }
        (fault, totals)
    };
    let judge_own = |sums, i| if share.is_own(i) { judge(sums, i) } else { sums };
    let points = (0..assignment.len()).into_par_iter();
    let parts: Vec<_> = points.fold_chunks_with(GRAIN, (None, [0.0; 7]), judge_own).collect();
    let mut fault = parts.iter().find_map(|part| part.0);
    let totals = std::array::from_fn(|place| parts.iter().map(|part| part.1[place]).sum());
    if problem.within.is_some_and(|within| within.is_distinct) {
        let close = close_exemplar(problem, graph, threshold_graph, assignment);
        fault = fault.or(close.map(|i| (share.number(i), "is too close to another exemplar")));
    }
    let [exemplars, expref, dpsim, expref_size, dpsim_size, members, covered] = ranks.sums(totals);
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
        None if clustering.sites() != problem.sites => {
            "the result has other sites than the input".into()
        }
        None if outcome.coverage.is_some_and(|claimed| {
            claimed.covered_points != members as usize
                || !agree(claimed.covered_weight, covered, covered)
                || claimed.most_weight.is_some_and(|most| most < claimed.covered_weight)
        }) =>
        {
            format!("{members} points of weight {covered} are covered, but {:?}", outcome.coverage)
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
    let role = |point: usize| problem.role(point as u32);
    if k == i && (role(i) == Role::Forbidden || problem.sites > 0 && !is_site(problem, i)) {
        Some("is forbidden to be an exemplar, but is one")
    } else if k == i {
        let expected =
            if preference.is_finite() { preference + problem.copy_scores.of(i) } else { 0.0 };
        (value != expected).then_some("is not scored by its preference")
    } else if role(i) == Role::Kept {
        Some("is to be kept, but is no exemplar")
    } else if is_site(problem, i) {
        Some("is a site, but has joined another")
    } else if assignment.get(k) != Some(&(k as u32)) {
        Some("has joined a point that is no exemplar")
    } else if !may_be_joined(problem, k) {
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

/// What is wrong with point `i` having no exemplar. A closed site has none, and where a `count` is to
/// cover the most, neither has a point that is beyond the threshold of all that `have_room` for it.
fn wrongly_left_out(
    problem: &Problem<'_>,
    graph: Option<&Similarities>,
    count: Option<usize>,
    assignment: &[u32],
    i: usize,
    have_room: impl Fn(u32) -> bool,
) -> Option<&'static str> {
    if problem.role(i as u32) == Role::Kept {
        return Some("is to be kept, but is no exemplar");
    } else if is_site(problem, i) {
        return None;
    }
    let (Some(within), Some(_)) = (problem.within, count) else {
        return Some("has no exemplar");
    };
    let covers = |(_, k, s): (u32, u32, f64)| {
        s >= within.similarity
            && assignment[k as usize] == k
            && may_be_joined(problem, k as usize)
            && have_room(k)
    };
    graph?.edges_of(i as u32).any(covers).then_some("has no exemplar, but one within the threshold")
}

/// An exemplar that has another within the threshold, unless both are kept. The first of equal rows
/// stands for them all.
fn close_exemplar(
    problem: &Problem<'_>,
    graph: Option<&Similarities>,
    threshold_graph: Option<&ThresholdGraph>,
    assignment: &[u32],
) -> Option<usize> {
    let (graph, least) = (graph?, problem.within?.similarity);
    let is_kept = |k: usize| problem.role(k as u32) == Role::Kept;
    // For each first row, an exemplar among its copies.
    let mut open = vec![None; assignment.len()];
    for i in (0..assignment.len()).filter(|&i| assignment[i] as usize == i) {
        let original = threshold_graph.map_or(i, |found| found.originals[i] as usize);
        if open[original].replace(i).is_some_and(|other| !(is_kept(i) && is_kept(other))) {
            return Some(i);
        }
    }
    (0..assignment.len()).find_map(|row| {
        let i = open[row]?;
        let is_close = |(_, k, s): (u32, u32, f64)| {
            s >= least && open[k as usize].is_some_and(|k| !(is_kept(i) && is_kept(k)))
        };
        graph.edges_of(row as u32).any(is_close).then_some(i)
    })
}

fn is_site(problem: &Problem<'_>, point: usize) -> bool {
    point + problem.sites >= problem.subject.points()
}

/// A point of weight 0 leads others only if it was named.
fn may_be_joined(problem: &Problem<'_>, k: usize) -> bool {
    weight(problem, k) > 0.0 || problem.role(k as u32) == Role::Kept || problem.are_named
}

fn weight(problem: &Problem<'_>, point: usize) -> f64 {
    problem.weights.map_or(1.0, |weights| weights.values()[point])
}

fn agree(a: f64, b: f64, size: f64) -> bool {
    a == b || (a - b).abs() <= ROUNDING * size
}
