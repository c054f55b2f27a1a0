//! A problem and a result in the terms of the search under size limits.

use sparse_ap::share::Ranks;
use sparse_ap::sizes::{Limits, Placement, cost_of};
use sparse_ap::{Clustering, NO_EXEMPLAR, Similarities};

use super::Sizes;
use crate::error::Error;
use crate::problem::Problem;
use crate::roles::Role;
use crate::subject::{Subject, ThresholdGraph};
use crate::within::Within;

/// A load may be out of bounds by this share, as ten weights of 0.1 are.
const ROUNDING: f64 = 1e-11;
/// A pass over an edge takes about as long as so many pairs of a point and an exemplar do in a search.
const PAIRS_PER_EDGE: usize = 16;
/// Problems with no more edges are as quick either way, and only a graph can be solved exactly.
const FEW_EDGES: usize = 1 << 16;

pub(super) fn limits(
    ranks: &Ranks,
    problem: &Problem<'_>,
    sizes: &Sizes,
    has_count: bool,
) -> Limits {
    let points = 0..problem.subject.points() as u32;
    let mut limits = Limits {
        clients: points.len() - problem.sites,
        weights: points.clone().map(|i| problem.weight(i)).collect(),
        opening_costs: problem
            .copy_scores
            .added_to(&problem.preferences)
            .iter()
            .map(|score| -score)
            .collect(),
        is_kept: points.clone().map(|k| problem.role(k) == Role::Kept).collect(),
        is_site: points.clone().map(|k| problem.is_joinable(k)).collect(),
        bounds: Vec::new(),
        least_similarity: f64::NEG_INFINITY,
        fallback: None,
    };
    let common_weight = limits.common_weight();
    let bounds = |k: u32| {
        let widened = |[least, most]: [f64; 2]| [least * (1.0 - ROUNDING), most * (1.0 + ROUNDING)];
        // Equal weights reach only the multiples of one.
        widened(common_weight.map_or(sizes.of(k), |weight| {
            let [least, most] = widened(sizes.of(k)).map(|bound| bound / weight);
            [least.ceil() * weight, most.floor() * weight]
        }))
    };
    limits.bounds = points.clone().map(bounds).collect();
    if let Some(within) = problem.within {
        under_threshold(ranks, &mut limits, problem, within, has_count);
    }
    for (k, opening_cost) in points.zip(&mut limits.opening_costs) {
        match problem.role(k) {
            Role::Forbidden => *opening_cost = f64::INFINITY,
            Role::Kept => *opening_cost = 0.0,
            Role::Free | Role::Favoured => {}
        }
    }
    limits
}

/// Sets costs by which the count, or with a given count the weight that is left out, outweighs the
/// priorities, and those the similarities.
fn under_threshold(
    ranks: &Ranks,
    limits: &mut Limits,
    problem: &Problem<'_>,
    within: &Within,
    has_count: bool,
) {
    let (least, points) = (within.similarity, limits.weights.len());
    let highest = match problem.subject.graph() {
        Some(graph) => ranks.range(graph.values()).1,
        None => f64::from(least > 0.0),
    };
    let range = Some(highest - least).filter(|&range| range > 0.0).unwrap_or(1.0);
    let weight = limits.weights.iter().sum::<f64>() / limits.clients as f64;
    let preferences = within.preferences(ranks, points, 0.0, range.min(1e100));
    let dearest = -preferences.iter().copied().fold(0.0, f64::min);
    if problem.has_costs {
        let costs = limits.opening_costs.iter().map(|cost| cost.abs());
        let unit = costs.filter(|&cost| cost > 0.0).fold(f64::MAX, f64::min);
        limits.opening_costs.iter_mut().for_each(|cost| *cost = *cost / unit * dearest * weight);
    } else {
        // An exemplar that is a point has no similarity to pay, so the threshold makes up for that.
        let cost = |(preference, own): (&f64, &f64)| -preference * weight - least * own;
        limits.opening_costs = preferences.iter().zip(&limits.weights).map(cost).collect();
    }
    limits.least_similarity = least;
    if has_count {
        limits.fallback = Some(dearest - least);
        limits.weights.push(0.0);
        limits.opening_costs.push(0.0);
        limits.is_kept.push(true);
        limits.is_site.push(false);
        limits.bounds.push([0.0, f64::INFINITY]);
    }
}

pub(super) fn placement_of(limits: &Limits, clustering: &Clustering) -> Placement {
    let points = limits.weights.len();
    let (mut homes, mut costs) = (clustering.assignment().to_vec(), vec![0.0; points]);
    homes.resize(points, points as u32 - 1);
    for i in (0..limits.clients).filter(|&i| clustering.assignment()[i] as usize != i) {
        (homes[i], costs[i]) = match limits.fallback {
            Some(cost) if homes[i] == NO_EXEMPLAR => (points as u32 - 1, cost),
            _ => (homes[i], cost_of(clustering.similarities()[i])),
        };
    }
    Placement { homes, costs, prices: vec![0.0; points] }
}

/// A threshold's graph in which copies can lead too, unless it is not whole, or searching for so many `exemplars` is quicker.
pub(super) fn with_copies(
    found: &ThresholdGraph,
    exemplars: usize,
) -> Result<Option<Similarities>, Error> {
    let ThresholdGraph { similarities: graph, originals, is_whole: true, .. } = found else {
        return Ok(None);
    };
    let original = |i: u32| originals.get(i as usize).copied().unwrap_or(i);
    let mut copies = vec![Vec::new(); graph.points()];
    (0..graph.points() as u32).for_each(|i| copies[original(i) as usize].push(i));
    let to_originals = |i: u32| {
        // Only copies have the edge between equal rows.
        let own = copies[i as usize].get(1).and_then(|&copy| graph.get(copy, i));
        graph.edges_of(i).map(|(_, k, s)| (k, s)).chain(own.map(|s| (i, s)))
    };
    let edges = (0..graph.points() as u32)
        .flat_map(to_originals)
        .map(|(k, _)| copies[k as usize].len())
        .sum();
    if edges > FEW_EDGES.max(graph.points() * exemplars / PAIRS_PER_EDGE) {
        return Ok(None);
    }
    let copies = &copies;
    Ok(Some(Similarities::generated(graph.points(), edges, |i| {
        to_originals(i)
            .flat_map(move |(k, s)| copies[k as usize].iter().map(move |&copy| (i, copy, s)))
    })?))
}

/// Each point's similarity to its home: `-inf` if it has none, or no edge to it.
pub(super) fn similarities(subject: Subject<'_>, homes: &[u32]) -> Result<Vec<f64>, Error> {
    match subject {
        Subject::Graph(graph) | Subject::Neighbours(graph, _) => Ok((0..)
            .zip(homes)
            .map(|(i, &k)| graph.get(i, k).unwrap_or(f64::NEG_INFINITY))
            .collect()),
        Subject::AllPairs(pairs) => pairs.similarities(homes),
    }
}

/// The placement after members have gone to wherever there is room, however far, if they can and all then fits.
pub(super) fn spilled(
    subject: Subject<'_>,
    limits: &Limits,
    placement: &Placement,
    is_free: bool,
    slack: f64,
) -> Result<Option<Placement>, Error> {
    let (points, mut spilled) = (subject.points(), placement.clone());
    spilled.spill(limits, is_free, slack);
    let next = |i: usize| {
        Some(spilled.homes[i]).filter(|&home| home != placement.homes[i]).unwrap_or(NO_EXEMPLAR)
    };
    let next: Vec<_> = (0..points).map(next).collect();
    for (i, similarity) in
        similarities(subject, &next)?.into_iter().enumerate().take(limits.clients)
    {
        (spilled.homes[i], spilled.costs[i]) = match (next[i], limits.fallback) {
            (NO_EXEMPLAR, _) => continue,
            (home, _) if home as usize == i => (home, 0.0),
            (home, _) if limits.allows(i as u32, home, similarity) => (home, cost_of(similarity)),
            (_, Some(cost)) => (points as u32, cost),
            (_, None) => return Ok(None),
        };
    }
    let has_homes = spilled.homes[..limits.clients]
        .iter()
        .all(|&home| home != NO_EXEMPLAR && spilled.is_open(home));
    Ok((has_homes && spilled.fits(limits)).then_some(spilled))
}
