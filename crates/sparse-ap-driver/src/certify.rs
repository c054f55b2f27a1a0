//! Proves how far a result can be from the best, and uses that work to improve it.

use sparse_ap::bound::{Bound, upper_bound};
use sparse_ap::costs::Costs;
use sparse_ap::noise::mixed;
use sparse_ap::order::Renumbered;
use sparse_ap::search::Goal;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, Similarities};

use crate::count::{highest, raised, unpruned};
use crate::driver::Driver;
use crate::error::Error;
use crate::instance::{Instance, nearest};
use crate::observer::Stage;
use crate::options::{Preset, Settings};
use crate::outcome::{Outcome, Proof};
use crate::snapshot::State;
use crate::strategy::Aim;

impl Driver<'_> {
    /// Adds an upper bound to the `outcome`. Under the default preset the result may also get better.
    pub fn certified(
        &mut self,
        similarities: &Similarities,
        outcome: Outcome,
    ) -> Result<Outcome, Error> {
        let ranks = self.ranks;
        let (count, mut clustering, given) =
            (self.settings.clusters, outcome.clustering, &outcome.preferences);
        let costs = if count.is_some() {
            unpruned(ranks, similarities, self.settings.tuning.graph)?
        } else {
            Costs::new(ranks, similarities, given, self.settings.tuning.graph)?
        };
        // This start owes nothing to the outcome, so that more effort cannot make the roundings worse.
        let (preferences, start) = match count {
            // The steps for a fixed count start from preferences that favour it.
            Some(count) => {
                let highest = highest(ranks, similarities, given);
                let usual = raised(&raised(given, -highest), self.usual_level(similarities)?);
                let instance = Instance::new(ranks, similarities, &costs, &usual, Aim::Final);
                let whole = instance.whole(ranks, Goal::SameCount)?;
                let start = self.reach_count(&instance, &whole, count)?;
                (raised(&usual, costs.difference(whole.neutral_discount(ranks, &start)?)), start)
            }
            None => (
                given.clone(),
                self.rough(&Instance::new(ranks, similarities, &costs, given, Aim::Quick), 1)?,
            ),
        };
        let instance = Instance::new(ranks, similarities, &costs, &preferences, Aim::Final);
        let relaxation = self.relax(&instance, count, &start)?;
        let bound =
            upper_bound(ranks, similarities, given, &relaxation.prices(&preferences), count);

        if self.settings.preset == Preset::Default {
            let is_exemplar =
                costs.order.restored(&self.with_roundings(&instance, &relaxation, count, start)?);
            let other = nearest(similarities, given, &is_exemplar);
            if other.scores(ranks, similarities.share()).netsim > clustering.scores().netsim {
                clustering = other.into_clustering(ranks, similarities.share())?;
            }
        }
        let bound = checked_bound(ranks, bound, &clustering)?;
        let proof = Some(Proof::new(clustering.scores(), bound));
        Ok(Outcome { upper_bound: Some(bound), proof, clustering, ..outcome })
    }

    pub fn relax<'a>(
        &mut self,
        instance: &Instance<'a>,
        count: Option<usize>,
        start: &Renumbered<bool>,
    ) -> Result<Bound<'a>, Error> {
        let ranks = self.ranks;
        let mut relaxation = Bound::new(ranks, instance.costs, instance.preferences, count, start)?;
        let steps = instance.strategy.bound_steps();
        let mut done = 0;
        if let Some((resumed, state)) = self.resumed_bound.take() {
            relaxation.resume(&state)?;
            done = resumed;
        }
        let searched = self.searched.take();
        for step in done..steps {
            relaxation.step(ranks, 1.0 - step as f64 / steps as f64);
            let Some((passes, is_exemplar)) = &searched else {
                self.report(Stage::Bounding, step + 1, steps)?;
                continue;
            };
            self.report_state(Stage::Bounding, [step + 1, steps], None, || {
                let (is_exemplar, relaxation) = (is_exemplar.clone(), relaxation.state());
                Ok(State::Bounding { passes: *passes, is_exemplar, steps: step + 1, relaxation })
            })?;
        }
        Ok(relaxation)
    }

    /// `best`, with the parts in which local optima near the relaxed solution are better.
    fn with_roundings(
        &mut self,
        instance: &Instance<'_>,
        relaxation: &Bound<'_>,
        count: Option<usize>,
        mut best: Renumbered<bool>,
    ) -> Result<Renumbered<bool>, Error> {
        let ranks = self.ranks;
        let tries =
            instance.strategy.roundings(self.settings.effort, relaxation.is_nearly_whole(ranks));
        if tries == 0 {
            return Ok(best);
        }
        let whole = instance
            .whole(ranks, if count.is_some() { Goal::SameCount } else { Goal::AnyCount })?;
        let settings = self.settings.plain(1);
        for draw in 0..tries as u64 {
            let settings = Settings { seed: mixed(settings.seed, draw), ..settings };
            let rounded = relaxation.rounded(ranks, settings.seed);
            let mut near = self.aside(settings, |driver| driver.search(instance, rounded))?;
            if let Some(count) = count {
                near = whole.recounted(ranks, near, count)?;
            }
            if count.is_none_or(|count| instance.count(ranks, &near) == count) {
                whole.recombine(ranks, &mut best, near)?;
            }
        }
        Ok(best)
    }
}

/// A bound below a valid result is wrong, unless the rounding of that result's sum explains it.
fn checked_bound(ranks: &Ranks, bound: f64, clustering: &Clustering) -> Result<f64, Error> {
    let (netsim, terms) = (clustering.scores().netsim, clustering.similarities());
    let share = clustering.share();
    let size = ranks.sum(share.own(terms.len()).map(|i| terms[i].abs()).sum());
    let rounding = share.whole_points(terms.len()) as f64 * f64::EPSILON * size;
    if bound < netsim - rounding {
        return Err(Error::Internal(format!(
            "the bound {bound} is below the net similarity {netsim}"
        )));
    }
    // A sum that overflowed both ways proves nothing.
    Ok(if bound.is_nan() { f64::INFINITY } else { bound.max(netsim) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_below_the_result_is_an_internal_error() {
        let clustering = Clustering::with_similarities(vec![0, 0], vec![-2.0, -1.0]).unwrap();
        assert_eq!(checked_bound(&Ranks::default(), -2.5, &clustering), Ok(-2.5));
        assert_eq!(checked_bound(&Ranks::default(), (-3.0f64).next_down(), &clustering), Ok(-3.0));
        assert!(matches!(
            checked_bound(&Ranks::default(), -3.000001, &clustering),
            Err(Error::Internal(_))
        ));
    }
}
