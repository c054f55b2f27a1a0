//! A round's graph where only the nearest candidates can be asked for, as with shortest paths.

use rayon::prelude::*;
use sparse_ap::Similarities;
use sparse_ap::assign::Assignment;
use sparse_ap::noise::{mixed, uniform};

use super::level::{Level, progress};
use super::probes::Standing;
use super::{AllPairs, best, lot, shortfalls, sizes};
use crate::error::Error;
use crate::flags::listed;

/// How many times as many points make another draw worth its searches.
const GROWTH: usize = 3;
/// The classes in which each point's nearest exemplars are found. With fewer, the second is too often missed.
const EXEMPLARS: usize = 4;
/// The classes of candidates for each that a point is expected to have above its floor. Few then share one.
const SPARE_CLASSES: f64 = 3.0;
/// The power of its number of edges that a candidate's chance follows. Hubs are on many shortest paths.
const HUB_POWER: f64 = 3.0;
/// The share by which the sums along two equally short paths may differ.
const ROUNDING: f64 = 1e-12;

/// Adds exemplars by lot for as long as that gains. A step takes one search, where a round would take dozens.
pub(super) fn multiplied(
    pairs: &dyn AllPairs,
    preferences: &[f64],
    is_exemplar: Vec<bool>,
    seed: u64,
) -> Result<Vec<bool>, Error> {
    let assigned =
        |flags| Ok::<_, Error>(Standing::exact(pairs, preferences, flags, 1)?.assignment);
    let mut now = assigned(is_exemplar)?;
    loop {
        let Assignment { exemplars, similarities } = &now;
        let (shortfalls, count) = (shortfalls(&now, None), listed(&now.is_exemplar()).len());
        // A point's chance is its shortfall as a share of what it would pay to lead (Meyerson 2001).
        let chance = |i: usize| shortfalls[i] / (shortfalls[i] + similarities[i] - preferences[i]);
        let seed = mixed(seed, count as u64);
        let more = assigned(best(exemplars.len(), GROWTH * count, |i| match exemplars[i] {
            k if k as usize == i || similarities[i] <= preferences[i] => f64::INFINITY,
            _ => chance(i).ln() + lot(seed, i as u32),
        }))?;
        if progress(&now, &more, None) <= 0.0 {
            return Ok(now.is_exemplar());
        }
        now = more;
    }
}

/// Each point's edges to its nearest exemplars, and to the candidates that it might join. Those are drawn
/// by their shortfalls and their edges.
pub(super) fn graph(
    pairs: &dyn AllPairs,
    assignment: &Assignment,
    is_wide: bool,
    Level { tuning, free_rounds, .. }: Level,
    seed: u64,
) -> Result<Similarities, Error> {
    let (shortfalls, sizes) = (shortfalls(assignment, None), sizes(assignment));
    // An exemplar without members needs no candidates, and says nothing of how large the clusters are.
    let alone = sizes.iter().filter(|&&size| size == 1).count();
    let clusters = sizes.iter().filter(|&&size| size > 1).count().max(1) as f64;
    let most = if is_wide { tuning.most_edges / (tuning.reach * sizes.len() as f64) } else { 0.0 };
    let each = most.min((sizes.len() - alone) as f64 / clusters).max(tuning.narrow_candidates);
    // A point that lies near its exemplar may still be the better one.
    let usual = shortfalls.iter().sum::<f64>() / sizes.len() as f64 + f64::MIN_POSITIVE;
    let chance = |i: u32| {
        (shortfalls[i as usize] + usual).sqrt().ln()
            + HUB_POWER * (1.0 + pairs.links(i) as f64).ln()
    };
    let drawn = |each: f64| {
        let wanted = alone + (clusters * each).ceil() as usize;
        let mut is_candidate = best(sizes.len(), wanted, |i| match sizes[i] {
            0 if pairs.is_candidate(i as u32) => chance(i as u32) + lot(seed, i as u32),
            0 => f64::NEG_INFINITY,
            _ => f64::INFINITY,
        });
        is_candidate.iter_mut().zip(&sizes).for_each(|(is, &size)| *is &= size == 0);
        is_candidate
    };
    // Which near candidates are missed depends on the width, so each round has its own.
    let varied = |width: f64| (width * (0.9 + 0.2 * uniform(!seed, 0))).round() as usize;
    let (near, width) = (pairs.nearest(&assignment.is_exemplar(), EXEMPLARS)?, tuning.reach * each);
    let free = free_rounds * tuning.list_width as f64;
    if is_wide && free > width {
        return Ok(pairs.nearest(&drawn(each), varied(free))?.union(&near)?);
    }
    let points = (0..sizes.len()).into_par_iter().with_min_len(1 << 12);
    let floors: Vec<_> = points.map(|i| floor(near.row(i).1)).collect();
    let edges = |each| pairs.above(&drawn(each), varied(SPARE_CLASSES * width), &floors);
    // Where hubs lead, few points would join another candidate, and there is room for many more.
    let (graph, members) = (edges(each)?, (sizes.len() - alone) as f64 / clusters);
    let more = members.min(each * width * sizes.len() as f64 / graph.edges() as f64);
    Ok(if more > GROWTH as f64 * each { edges(more)? } else { graph }.union(&near)?)
}

/// What a candidate must beat for a point with these similarities to exemplars: the second best of them, or a
/// little less than the best, since one that ties with that may take its place.
fn floor(similarities: &[f64]) -> f64 {
    let ranked = |[first, second]: [f64; 2], &s: &f64| [first.max(s), second.max(first.min(s))];
    let [first, second] = similarities.iter().fold([f64::NEG_INFINITY; 2], ranked);
    second.min(first - ROUNDING * first.abs())
}
