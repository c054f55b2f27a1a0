//! The fewest exemplars that a graph allows.

use sparse_ap::Similarities;

use crate::cover::Within;
use crate::error::Error;

use crate::run::{Heard, Run};
use crate::solver::assign;

/// The fewest clusters that leave every point an edge to its exemplar.
#[derive(Clone, Debug, PartialEq)]
pub struct Floor {
    /// The exemplars of the result with the fewest clusters that was found.
    pub is_exemplar: Vec<bool>,
    /// Their number.
    pub found: usize,
    /// No valid result has fewer.
    pub proven: usize,
}

impl Run<'_> {
    /// With a `wanted` number, this stops as soon as that is reached, and tries harder while it is
    /// neither reached nor proved impossible.
    pub fn floor(
        &mut self,
        similarities: &Similarities,
        wanted: Option<usize>,
    ) -> Result<Floor, Error> {
        let (points, lowest) =
            (similarities.points(), similarities.all_values().range().0.min(0.0));
        let fewest = |run: &mut Self, effort: usize| -> Result<_, Error> {
            let wants_bound = |found| wanted.is_none_or(|wanted| found > wanted);
            let (is_exemplar, proven) =
                run.inner(run.settings.plain(effort), Heard::ProgressOnly, |run| {
                    run.fewest(similarities, &Within::new(lowest), wants_bound)
                })?;
            let is_exemplar =
                assign(similarities, &vec![lowest; points], &is_exemplar).is_exemplar();
            Ok(Floor {
                found: similarities.share().all_count(&is_exemplar),
                is_exemplar,
                proven: proven.unwrap_or(1),
            })
        };
        let floor = fewest(self, self.settings.effort)?;
        if self.settings.effort == 1
            && wanted.is_some_and(|wanted| (floor.proven..floor.found).contains(&wanted))
        {
            fewest(self, 2)
        } else {
            Ok(floor)
        }
    }
}
