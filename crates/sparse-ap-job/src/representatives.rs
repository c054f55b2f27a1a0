//! The smallest set of exemplars that leaves no point beyond a threshold.

use sparse_ap::Clustering;
use sparse_ap_driver::{Coverage, Error as RunError, Observer, Options, Outcome, Within, cover};
use sparse_ap_io::{Missing, PerPoint, ValueKind};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;
use crate::rules::Quantity;
use crate::setting::Setting;

/// The points that an error names.
const MOST_NAMED: usize = 10;

/// What a set of representatives must be like.
#[derive(Clone, Debug)]
pub struct Representatives {
    /// In the input's own terms: a least similarity, or a greatest distance.
    pub threshold: f64,
    /// No two exemplars are within the threshold of each other.
    pub is_distinct: bool,
}

impl Representatives {
    /// The request in the terms of the solver. Unused priorities are counted in `notes`.
    pub(crate) fn resolve(
        &self,
        input: &Input,
        priorities: Option<&PerPoint<f64>>,
        notes: &mut Vec<Note>,
    ) -> Result<Within> {
        let similarity = match input.data.points() {
            Some(points) => points.space().metric.least_similarity(self.threshold)?,
            None if input.quantity == Quantity::Distances => 0.0 - self.threshold,
            None => self.threshold,
        };
        let last = Missing::Value(f64::NEG_INFINITY);
        let priorities = match priorities {
            Some(given) => input.numbers(given, ValueKind::PRIORITIES, last, notes)?,
            None => Vec::new(),
        };
        Ok(Within { similarity, is_distinct: self.is_distinct, priorities })
    }
}

/// Points without a graph get one from a range search.
pub(crate) fn represent(
    input: &Input,
    within: &Within,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(Outcome, Coverage)> {
    let named = |error: RunError| match &error {
        RunError::NotDistinct { points, .. } => {
            let share = input.data.share();
            let name = |&number: &u32| {
                let own = share.point(number).filter(|&point| share.is_own(point as usize));
                let name = share
                    .all_gather(own.map(|i| input.names.get(i)).unwrap_or_default().as_bytes());
                format!("{:?}", String::from_utf8_lossy(&name))
            };
            let names: Vec<_> = points.iter().take(MOST_NAMED).map(name).collect();
            let more = if points.len() > MOST_NAMED { ", ..." } else { "" };
            Error::input(format!("{error}: {}{more}", names.join(", "))).advise(
                "if edges count both ways",
                Setting::Reading(sparse_ap_io::Setting::Undirected),
            )
        }
        _ => error.into(),
    };
    let points = match &input.data {
        Dataset::Graph(graph) | Dataset::Neighbours(_, graph) => {
            return cover(graph, within, options, observer).map_err(named);
        }
        Dataset::AllPairs(points) => points,
        Dataset::Paths(..) => {
            return Err(Error::usage("a threshold applies to edges, and not to paths"));
        }
    };
    let found = sparse_ap_points::within(points, within.similarity, &observer.cancel())?;
    // Only the first of equal rows can lead others, so it stands in for the one with the highest priority.
    let (mut within, mut best) = (within.clone(), found.originals.clone());
    for (copy, &original) in found.originals.iter().enumerate().take(within.priorities.len()) {
        if within.priorities[copy] > within.priorities[original as usize] {
            (within.priorities[original as usize], best[original as usize]) =
                (within.priorities[copy], copy as u32);
        }
    }
    let (outcome, coverage) =
        cover(&found.similarities, &within, options, observer).map_err(named)?;
    let (mut assignment, mut similarities) =
        (outcome.clustering.assignment().to_vec(), outcome.clustering.similarities().to_vec());
    for &k in outcome.clustering.exemplars().iter().filter(|&&k| found.originals[k as usize] == k) {
        similarities.swap(k as usize, best[k as usize] as usize);
    }
    assignment
        .iter_mut()
        .filter(|k| found.originals[**k as usize] == **k)
        .for_each(|k| *k = best[*k as usize]);
    Ok((
        Outcome { clustering: Clustering::with_similarities(assignment, similarities)?, ..outcome },
        coverage,
    ))
}
