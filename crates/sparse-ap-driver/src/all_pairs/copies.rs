//! Solves for each distinct point once, weighted by its copies.

use std::ops::ControlFlow;

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::{NO_EXEMPLAR, Scores};

use super::{AllPairs, Copies};
use crate::driver::Driver;
use crate::error::Error;
use crate::flags::{listed, marked};
use crate::observer::{Observer, Step, Trace};
use crate::restricted::{Restricted, Restrictions};
use crate::roles::{Role, unless_all_free};
use crate::snapshot::{Snapshot, State};

/// Merits that differ by less than this share of what the points earn are equal.
const ROUNDING: f64 = 1e-12;

/// All points, folded into the distinct ones.
struct Folding<'a> {
    copies: Copies<'a>,
    /// For each distinct point, the copy that leads if it does.
    leaders: Vec<u32>,
    /// For each distinct point, the sum of its copies' weights.
    weights: Vec<f64>,
    /// For each distinct point, what its other copies earn by joining the leader.
    bonuses: Vec<f64>,
}

impl Driver<'_> {
    /// The assignment, and how much higher than the given preferences are some that favour as many
    /// exemplars. A `start` holds exemplars to improve on, such as those for a similar preference.
    pub fn solve_all_pairs(
        &mut self,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        start: Option<&[bool]>,
    ) -> Result<(Assignment, f64), Error> {
        let fold = |copies| Folding::new(copies, pairs, preferences, self.settings.clusters);
        let Some(folding) = pairs.copies().and_then(fold) else {
            return self.solve_in_levels(pairs, preferences, start);
        };
        let role = |&k: &u32| if pairs.is_kept(k) { Role::Kept } else { Role::Free };
        let roles = unless_all_free(self.ranks, folding.leaders.iter().map(role).collect());
        let restrictions =
            Restrictions { weights: Some(&folding.weights), roles: &roles, ..Restrictions::NONE };
        let distinct = Restricted::new(&*folding.copies.distinct, restrictions);
        let own = folding.leaders.iter().zip(&folding.bonuses);
        let folded: Vec<_> = own.map(|(&k, bonus)| preferences[k as usize] + bonus).collect();
        let start = start.map(|flags| folding.folded(flags));

        let (settings, tally) = (self.settings, self.tally);
        let state =
            self.resumed(|state| matches!(state, State::Growing { .. } | State::Searching { .. }));
        let resumed = state.map(|state| Snapshot {
            tally,
            state: with_flags(state, |flags| folding.folded(flags)),
        });
        let mut observer = Unfolding { outer: self.observer, folding: &folding, resumed };
        let mut driver = Driver::new(self.ranks, settings, &mut observer);
        let (found, raise) = driver.solve_in_levels(&distinct, &folded, start.as_deref())?;
        self.tally = driver.tally;
        // The copies of a point share its nearest exemplar.
        let is_exemplar = found.is_exemplar();
        let is_joinable = restrictions.joinable(&is_exemplar);
        let nearest = folding.copies.distinct.nearest(&is_joinable, 1)?;
        let choice = |(i, &place): (usize, &u32)| {
            let (k, similarity) = match is_exemplar[place as usize] {
                true if folding.leaders[place as usize] == i as u32 => {
                    return (i as u32, preferences[i]);
                }
                true => (place, folding.copies.similarity),
                false => match nearest.edges_of(place).next() {
                    Some((_, k, similarity)) => (k, similarity),
                    None => return (NO_EXEMPLAR, f64::NEG_INFINITY),
                },
            };
            let weight = folding.copies.weights.map_or(1.0, |weights| weights[i]);
            (folding.leaders[k as usize], (weight * similarity + 0.0).max(f64::MIN))
        };
        let places = folding.copies.places.par_iter().with_min_len(1 << 12).enumerate();
        let (exemplars, similarities) = places.map(choice).unzip();
        Ok((Assignment { exemplars, similarities }, raise))
    }
}

impl<'a> Folding<'a> {
    /// `None` where two copies might both lead.
    fn new(
        copies: Copies<'a>,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        clusters: Option<usize>,
    ) -> Option<Self> {
        let weight = |i: usize| copies.weights.map_or(1.0, |weights| weights[i]);
        // What a point gains by leading, rather than joining a copy of itself.
        let merit = |i: usize| preferences[i] - weight(i) * copies.similarity;
        let count = copies.distinct.points();
        let (mut leaders, mut weights, mut second) =
            (vec![NO_EXEMPLAR; count], vec![0.0; count], f64::NEG_INFINITY);
        for (i, &place) in copies.places.iter().enumerate() {
            let leader = &mut leaders[place as usize];
            let mut loser = i as u32;
            let rank = |i: usize| (pairs.is_kept(i as u32), weight(i) > 0.0, merit(i));
            if *leader == NO_EXEMPLAR || rank(i) > rank(*leader as usize) {
                std::mem::swap(leader, &mut loser);
            }
            if loser != NO_EXEMPLAR && pairs.is_kept(loser) {
                return None;
            }
            second = second.max(if loser == NO_EXEMPLAR { second } else { merit(loser as usize) });
            weights[place as usize] += weight(i);
        }
        let is_sound = match clusters {
            Some(wanted) => {
                let slack = |i: usize| ROUNDING * (1.0 + weight(i) + weight(0)) * copies.similarity;
                wanted <= weights.iter().filter(|&&weight| weight > 0.0).count()
                    && (0..preferences.len()).all(|i| (merit(i) - merit(0)).abs() <= slack(i))
            }
            None => second <= 0.0,
        };
        let bonus = |(&k, total): (&u32, &f64)| (total - weight(k as usize)) * copies.similarity;
        let bonuses = leaders.iter().zip(&weights).map(bonus).collect();
        is_sound.then_some(Self { copies, leaders, weights, bonuses })
    }

    fn folded(&self, is_exemplar: &[bool]) -> Vec<bool> {
        let places = self.copies.places.iter().zip(is_exemplar);
        marked(self.leaders.len(), places.filter(|&(_, &is)| is).map(|(&place, _)| place))
    }

    fn unfolded(&self, is_exemplar: &[bool]) -> Vec<bool> {
        let leaders = listed(is_exemplar).into_iter().map(|place| self.leaders[place as usize]);
        marked(self.copies.places.len(), leaders)
    }

    fn trace(&self, Trace { assignment, scores }: Trace) -> Trace {
        let exemplars = (0..).zip(&assignment).filter(|&(place, &k)| place == k);
        let bonus: f64 = exemplars.map(|(_, &k)| self.bonuses[k as usize]).sum();
        let leader = |&place: &u32| {
            self.leaders.get(assignment[place as usize] as usize).copied().unwrap_or(NO_EXEMPLAR)
        };
        Trace {
            assignment: self.copies.places.iter().map(leader).collect(),
            scores: Scores { dpsim: scores.dpsim + bonus, expref: scores.expref - bonus, ..scores },
        }
    }
}

fn with_flags(mut state: State, change: impl Fn(&[bool]) -> Vec<bool>) -> State {
    if let State::Growing { is_exemplar, .. } | State::Searching { is_exemplar, .. } = &mut state {
        *is_exemplar = change(is_exemplar);
    }
    state
}

/// Turns the traces and snapshots of the distinct points into those of all.
struct Unfolding<'a> {
    outer: &'a mut dyn Observer,
    folding: &'a Folding<'a>,
    resumed: Option<Snapshot>,
}

impl Observer for Unfolding<'_> {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        let folding = self.folding;
        let snapshot = step.snapshot.map(|snapshot| {
            move || {
                let Snapshot { tally, state } = snapshot()?;
                Ok(Snapshot { tally, state: with_flags(state, |flags| folding.unfolded(flags)) })
            }
        });
        let trace = step.trace.map(|trace| folding.trace(trace));
        self.outer.observe(Step {
            trace,
            snapshot: snapshot.as_ref().map(|snapshot| snapshot as _),
            ..step
        })
    }

    fn wants_traces(&self) -> bool {
        self.outer.wants_traces()
    }

    fn resume(&mut self) -> Option<Snapshot> {
        self.resumed.take()
    }
}
