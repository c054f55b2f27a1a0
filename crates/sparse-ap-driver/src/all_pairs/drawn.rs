//! A round's graph where only the nearest candidates can be asked for, as with shortest paths.

use sparse_ap::Similarities;
use sparse_ap::assign::Assignment;
use sparse_ap::noise::uniform;

use super::{AllPairs, best};
use crate::error::Error;
use crate::options::Settings;

/// A point's edges should reach the candidates of about this many clusters: if they lie apart, and if they touch.
const REACH_IF_APART: f64 = 1.1;
const REACH_IF_TOUCHING: f64 = 2.4;
/// Edges per point in a narrow round.
const NARROW: usize = 12;
/// The most edges of a wide one, for each level of effort.
const WIDE_EDGES: usize = 4_000_000;

/// Each point's edges to its nearest exemplars and candidates.
pub(super) fn graph(
    pairs: &dyn AllPairs,
    assignment: &Assignment,
    is_wide: bool,
    settings: Settings,
) -> Result<Similarities, Error> {
    let is_exemplar = assignment.is_exemplar();
    let (points, clusters) = (is_exemplar.len(), is_exemplar.iter().filter(|&&is| is).count());
    let to_exemplars = pairs.nearest(&is_exemplar, 3)?;
    let members = || (0..points).filter(|&i| !is_exemplar[i]);
    let top = members().map(|i| assignment.similarities[i]).fold(f64::NEG_INFINITY, f64::max);
    // Edges into other clusters are of use only where clusters touch.
    let cost = |i: usize| (top - assignment.similarities[i]).max(0.0);
    let usual_cost = (0..points)
        .filter(|&i| settings.clusters.is_none() || !is_exemplar[i])
        .map(cost)
        .sum::<f64>()
        / points as f64;
    let has_choice = |&i: &usize| {
        to_exemplars
            .row(i)
            .1
            .iter()
            .filter(|&&s| s > assignment.similarities[i] - 3.0 * usual_cost)
            .count()
            > 1
    };
    let touching = (4.0 * members().filter(has_choice).count() as f64 / points as f64).min(1.0);
    let reach = REACH_IF_APART + touching * (REACH_IF_TOUCHING - REACH_IF_APART);
    let widest = if is_wide { (WIDE_EDGES * settings.effort / points).max(NARROW) } else { NARROW };
    let width = ((reach * points as f64 / clusters as f64) as usize).clamp(NARROW, widest);
    let wanted = ((clusters * (width + 1)) as f64 / reach) as usize;
    // The largest of `u^(1/w)` are a sample with weights `w` (Efraimidis and Spirakis 2006).
    let is_candidate = best(points, wanted, |i| match is_exemplar[i] {
        true => f64::INFINITY,
        false if !pairs.is_candidate(i as u32) => f64::NEG_INFINITY,
        false => uniform(settings.seed, i as u64).ln() / cost(i).sqrt(),
    });
    Ok(pairs.nearest(&is_candidate, width)?.union(&to_exemplars)?)
}
