//! Exactly K exemplars.
//!
//! With the count fixed, a shift of all preferences changes nothing. So the solver finds the shift that
//! favours about K, solves that problem, adds or drops what is missing, and goes on by swaps.

use sparse_ap::costs::Costs;
use sparse_ap::order::Renumbered;
use sparse_ap::search::{Goal, Whole};
use sparse_ap::share::Ranks;
use sparse_ap::tuning::GraphTuning;
use sparse_ap::{NEVER, Preference, Similarities};

use crate::driver::Driver;
use crate::error::Error;
use crate::floor::Floor;
use crate::instance::{Instance, nearest};
use crate::strategy::Aim;

/// A level of the preference aims this share below the count, and may miss that by as much. Any tile can
/// add an exemplar, but dropping one may need those of other tiles.
const LEVEL_TOLERANCE: f64 = 0.005;
/// How often the opening costs are doubled to come down to a count. By then the problem is a cover.
const LOWER_LEVELS: usize = 4;
/// A step of the secant method goes at most this many times as far as the last, since counts are noisy.
const LONGEST_STEP: f64 = 4.0;

/// The exemplars that the search of a graph found.
pub(crate) struct Found {
    pub is_exemplar: Vec<bool>,
    /// For a given count: how much higher than the given preferences are some that favour it.
    pub raise: f64,
}

/// How the search of a graph begins.
#[derive(Clone, Copy)]
pub(crate) struct Start<'a> {
    /// Exemplars to improve on. Their number may differ from a given count.
    pub is_exemplar: Option<&'a [bool]>,
    /// Whether messages propose other exemplars.
    pub passes_messages: bool,
}

/// Costs of every edge, since any may be needed.
pub(crate) fn unpruned(
    ranks: &Ranks,
    similarities: &Similarities,
    tuning: GraphTuning,
) -> Result<Costs, Error> {
    let lowest = ranks.range(similarities.values()).0.min(0.0);
    Ok(Costs::new(ranks, similarities, &vec![lowest; similarities.points()], tuning)?)
}

/// The highest preference of a point that has the choice between leading and joining, or else of any.
/// A kept point's says nothing about the level of the others.
pub(crate) fn highest(ranks: &Ranks, similarities: &Similarities, preferences: &[f64]) -> f64 {
    let highest = |values: &[f64]| ranks.range(values).1;
    let can_join = |&i: &usize| !similarities.row(i).0.is_empty();
    let joining: Vec<_> = (0..preferences.len()).filter(can_join).map(|i| preferences[i]).collect();
    Some(highest(&joining)).filter(|&level| level > NEVER).unwrap_or_else(|| highest(preferences))
}

pub(crate) fn raised(preferences: &[f64], raise: f64) -> Vec<f64> {
    preferences.iter().map(|preference| preference + raise).collect()
}

impl Driver<'_> {
    /// A preference to start from. A site earns it in place of nothing, so that must be a cost.
    pub fn usual_level(&self, similarities: &Similarities) -> Result<f64, Error> {
        let level = Preference::Auto.resolve_on(self.ranks, similarities)?[0];
        Ok(match self.settings.sites {
            0 => level,
            _ => level - self.ranks.range(similarities.values()).1.max(0.0),
        })
    }

    pub fn solve_count(
        &mut self,
        similarities: &Similarities,
        given: &[f64],
        count: usize,
        aim: Aim,
        start: Start<'_>,
    ) -> Result<Found, Error> {
        let ranks = self.ranks;
        let costs = unpruned(ranks, similarities, self.settings.tuning.graph)?;
        // Subtracting first keeps the differences between very low preferences.
        let highest = highest(ranks, similarities, given);
        let (relative, usual) = (raised(given, -highest), self.usual_level(similarities)?);
        let preferences = raised(&relative, usual);
        let instance = Instance::new(ranks, similarities, &costs, &preferences, aim);
        let whole = instance.whole(ranks, Goal::SameCount)?;
        let optimum = instance.exact(ranks, Some(count))?;
        let first = match (&optimum, start.is_exemplar) {
            (Some(optimum), _) => optimum.clone(),
            (None, Some(is_exemplar)) => {
                whole.recounted(ranks, costs.order.renumbered(is_exemplar), count)?
            }
            (None, None) => self.reach_count(&instance, &whole, count)?,
        };

        let guess = usual + costs.difference(whole.neutral_discount(ranks, &first)?);
        let level = self.tried_level(&instance, &relative, [guess, usual], count)?;
        let preferences = raised(&relative, level);
        let instance = instance.at(ranks, &preferences);
        let recounted = |is_exemplar| -> Result<_, Error> {
            let found = whole.recounted(ranks, is_exemplar, count)?;
            Ok(if instance.count(ranks, &found) == count { found } else { first.clone() })
        };
        let (done, mut best) = match self.resumed_search(&instance)? {
            Some((0, proposal)) => (0, recounted(proposal)?),
            Some(resumed) => resumed,
            None if start.passes_messages => {
                let scored = if self.settings.finds_preference { &preferences } else { given };
                let assign = |proposal: &Renumbered<bool>| {
                    let valid = costs.order.restored(&recounted(proposal.clone())?);
                    Ok(nearest(similarities, scored, &valid))
                };
                let proposal = self.propose_traced(&instance, 1, assign)?.exemplars();
                // Beside an earlier result, a search from the proposal finds nothing that later ones miss.
                let near = match start.is_exemplar {
                    Some(_) => instance.descended(ranks, proposal)?,
                    None => self.aside(self.settings.plain(1), |driver| {
                        driver.search(&instance, proposal)
                    })?,
                };
                let tries = if start.is_exemplar.is_some() { 0 } else { LOWER_LEVELS };
                let mut best = self
                    .counted(&instance, &whole, near, count, tries)?
                    .unwrap_or_else(|| first.clone());
                whole.recombine(ranks, &mut best, first.clone())?;
                (0, best)
            }
            None => (0, first.clone()),
        };
        self.run_passes(&instance, done, &mut best, |best, proposal, step, seed| {
            if let Some(proposal) = proposal {
                whole.recombine(ranks, best, recounted(proposal)?)?;
            }
            instance.search(Goal::SameCount).run(ranks, step, best, seed)?;
            *best = whole.recounted(ranks, best.clone(), count)?;
            Ok(())
        })?;
        let best = optimum.unwrap_or(best);
        Ok(Found { is_exemplar: costs.order.restored(&best), raise: level - highest })
    }

    /// Exactly `count` exemplars, from some that are `near` that number. Close to the floor none can simply
    /// go, so further `tries` start from ever lower preferences.
    fn counted(
        &mut self,
        instance: &Instance<'_>,
        whole: &Whole<'_>,
        near: Renumbered<bool>,
        count: usize,
        tries: usize,
    ) -> Result<Option<Renumbered<bool>>, Error> {
        let Instance { similarities, preferences, .. } = *instance;
        let (ranks, mut preferences) = (self.ranks, preferences.to_vec());
        let mut found = whole.recounted(ranks, near, count)?;
        for _ in 0..tries {
            if instance.count(ranks, &found) == count {
                break;
            }
            let depth =
                ranks.range(similarities.values()).1 - highest(ranks, similarities, &preferences);
            preferences = raised(&preferences, -depth.abs());
            let lower = instance.at(ranks, &preferences);
            found = whole.recounted(ranks, self.rough(&lower, 1)?, count)?;
        }
        Ok((instance.count(ranks, &found) == count).then_some(found))
    }

    /// What to add to the `relative` preferences to favour `count` exemplars: the `guess`, or where that
    /// is too rough, the best of some steps of the secant method from there and from the `usual` level.
    fn tried_level(
        &mut self,
        instance: &Instance<'_>,
        relative: &[f64],
        [guess, usual]: [f64; 2],
        count: usize,
    ) -> Result<f64, Error> {
        let ranks = self.ranks;
        if !instance.strategy.needs_level_trials() {
            return Ok(guess);
        }
        // Each level with how much too large its clusters are, which is nearly linear in it.
        let (mut tried, mut level) = (Vec::<(f64, f64)>::new(), guess);
        for _ in 0..instance.costs.tuning.search.failures {
            let preferences = raised(relative, level);
            let there = instance.at(ranks, &preferences);
            let found = there.count(ranks, &self.rough(&there, 1)?);
            tried.push((level, count as f64 / found as f64 - 1.0 - LEVEL_TOLERANCE));
            level = match tried[..] {
                [.., (_, excess)] if excess.abs() <= LEVEL_TOLERANCE => break,
                [.., (a, at_a), (b, at_b)] if at_a != at_b => {
                    b + (a - b) * (at_b / (at_b - at_a)).clamp(-LONGEST_STEP, LONGEST_STEP)
                }
                [_] => usual,
                _ => break,
            };
        }
        let best = tried.into_iter().min_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        Ok(best.map_or(guess, |(level, _)| level))
    }

    /// Any `count` exemplars that leave no point without one.
    pub fn reach_count(
        &mut self,
        instance: &Instance<'_>,
        whole: &Whole<'_>,
        count: usize,
    ) -> Result<Renumbered<bool>, Error> {
        let ranks = self.ranks;
        if let Some(optimum) = instance.exact(ranks, Some(count))? {
            return Ok(optimum);
        }
        let greedy = whole.recounted(ranks, self.rough(instance, 1)?, count)?;
        if instance.count(ranks, &greedy) == count {
            return Ok(greedy);
        }
        // Dropping exemplars one by one gets stuck well above the fewest that will do.
        let Floor { is_exemplar, found, proven } = self.floor(instance.similarities, count)?;
        let covering =
            whole.recounted(ranks, instance.costs.order.renumbered(&is_exemplar), count)?;
        if instance.count(ranks, &covering) == count {
            Ok(covering)
        } else {
            Err(Error::TooFewClusters {
                wanted: count,
                found: found.min(instance.count(ranks, &greedy)),
                proven,
            })
        }
    }
}
