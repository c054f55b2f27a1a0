//! From a cover to exemplars of which no two are within the threshold.

use sparse_ap::backtrack::{Mending, mend_distinct};
use sparse_ap::noise::{mixed, uniform};
use sparse_ap::order::Renumbered;
use sparse_ap::search::Goal;

use crate::driver::Driver;
use crate::error::Error;
use crate::instance::{Instance, nearest};
use crate::observer::Stage;

/// Passes go on only while they find exemplars for this share of the points left out. Where no result exists,
/// one point at a time would take a number of passes that grows with the graph.
const PROGRESS: f64 = 0.125;

impl Driver<'_> {
    /// Distinct exemplars near a `cover`, in the input's order, whose edges have at least the similarity `least`.
    pub fn distinct(
        &mut self,
        instance: &Instance<'_>,
        cover: &Renumbered<bool>,
        least: f64,
        is_forbidden: &[bool],
    ) -> Result<Vec<bool>, Error> {
        let (ranks, Instance { costs, similarities, preferences, .. }) = (self.ranks, instance);
        let mut best = instance.whole(ranks, Goal::AnyCount)?.independent(ranks, costs, cover)?;
        let (mut steps, mut is_proven) = (0, false);
        let is_one_way = costs.orphans(ranks, &best) > 0;
        'levels: for level in 1..=self.settings.effort {
            self.distinct_passes(instance, level, &mut best, &mut steps)?;
            // Few sets are valid then, and moves seldom lead from one to another.
            for attempt in (0..).take_while(|_| is_one_way) {
                let is_valid = costs.orphans(ranks, &best) == 0;
                if is_valid && attempt >= instance.strategy.spare_passes() * level {
                    break;
                }
                let seed = mixed(self.settings.seed, (steps + attempt) as u64);
                match self.mended(instance, level, &best, least, is_forbidden, seed)? {
                    Mending::Found(found) => {
                        let found = costs.order.renumbered(&similarities.share().picked(found));
                        if instance.is_no_worse(ranks, &found, &best) {
                            best = found;
                        }
                    }
                    Mending::Impossible => {
                        is_proven = true;
                        break 'levels;
                    }
                    Mending::GivenUp => break,
                }
                if !is_valid {
                    self.distinct_passes(instance, level, &mut best, &mut steps)?;
                }
            }
        }
        let is_exemplar = costs.order.restored(&best);
        let left_out = nearest(similarities, preferences, &is_exemplar).better_alone(preferences);
        if !ranks.any(!left_out.is_empty()) {
            return Ok(is_exemplar);
        }
        let points = similarities.share().numbers(ranks, left_out.into_iter());
        Err(Error::NotDistinct { points, is_proven, has_roles: !is_forbidden.is_empty() })
    }

    /// The passes of a `level` of effort, and further ones while they leave fewer points out.
    fn distinct_passes(
        &mut self,
        instance: &Instance<'_>,
        level: usize,
        best: &mut Renumbered<bool>,
        steps: &mut usize,
    ) -> Result<(), Error> {
        let (ranks, strategy) = (self.ranks, instance.strategy);
        let (mut pass, passes) = strategy.distinct_passes(level);
        let (mut orphans, mut done, mut failures) = (instance.costs.orphans(ranks, best), 0, 0);
        while done < passes || orphans > 0 && failures < strategy.tuning.search.failures {
            // The borders of tiles would keep some points left out.
            if done == passes && ranks.size() == 1 {
                pass.tile_points = strategy.shape.points;
            }
            (done, failures, *steps) = (done + 1, failures + 1, *steps + 1);
            let (mut found, seed) = (best.clone(), mixed(!self.settings.seed, *steps as u64));
            instance.search(Goal::AnyCount).run(ranks, &pass, &mut found, seed)?;
            let left = instance.costs.orphans(ranks, &found);
            if left as f64 <= (1.0 - PROGRESS) * orphans as f64 {
                (orphans, failures) = (left, 0);
            }
            // While there is no valid result, there is none to lose.
            if orphans > 0 || instance.is_no_worse(ranks, &found, best) {
                *best = found;
            }
            self.report(Stage::Searching, *steps, *steps + passes.saturating_sub(done))?;
        }
        Ok(())
    }

    /// Backtracks on the whole graph, from a part of the `start`.
    /// Processes that share it each do so, unless it is too large to copy.
    fn mended(
        &self,
        instance: &Instance<'_>,
        level: usize,
        start: &Renumbered<bool>,
        least: f64,
        is_forbidden: &[bool],
        seed: u64,
    ) -> Result<Mending, Error> {
        let (ranks, Instance { costs, similarities, strategy, .. }) = (self.ranks, instance);
        if ranks.size() > 1 && strategy.shape.edges > strategy.tuning.sizes.part_edges {
            return Ok(Mending::GivenUp);
        }
        let (graph, own) =
            (similarities.within(least, |s| s)?.whole(ranks)?, costs.order.restored(start));
        let flags = similarities.share().whole(ranks, own.len(), |i| u8::from(own[i]));
        // Each attempt drops another share of the exemplars, mostly a small one.
        let dropped = uniform(seed, u64::MAX).powi(2);
        let flags =
            (0..).zip(flags).map(|(k, is)| is != 0 && uniform(seed, k) >= dropped).collect();
        let forbids = |i: usize| u8::from(is_forbidden.get(i) == Some(&true));
        let forbidden = similarities.share().whole(ranks, own.len(), forbids);
        let forbidden = forbidden.into_iter().map(|is| is != 0).collect();
        let visits = strategy.backtracking(level);
        let mending = mend_distinct(&graph, flags, forbidden, visits, seed, ranks.cancel());
        ranks.check_cancel()?;
        Ok(mending?)
    }
}
