//! Moves the exemplars.

use rayon::prelude::*;

use super::SizedSearch;
use super::plan::{Move, Plan};
use crate::error::Error;
use crate::noise::draw;

/// A task plans moves on at least so many edges, which repays its own plan.
const GRAIN: usize = 1 << 14;
/// A site cannot replace one that so many times its clients may join, and trying that for all of a hub's takes quadratic time.
const MOST_OUTREACH: usize = 32;

/// The moves of one kind, with what each would gain, the best first.
type Ranked = Vec<(f64, Move)>;

impl SizedSearch<'_> {
    /// Tries every site as a new exemplar, beside the others or in place of one, and tries to close every
    /// exemplar. The count changes only if it `is_free`. Returns the gain.
    pub fn relocate(&mut self, is_free: bool) -> Result<f64, Error> {
        let [adds, drops, swaps] = self.proposals();
        self.cancel.check()?;
        self.work += 3.0 * self.edges() as f64;
        let mut plan = Plan::new(self.sites.len());
        let singles = [&adds, &drops].into_iter().filter(|_| is_free).flatten();
        let mut gainful: Ranked = singles.chain(&swaps).copied().filter(|m| m.0 > 0.0).collect();
        gainful.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut gain = 0.0;
        for (_, change) in gainful {
            gain += self.attempt(&mut plan, change).max(0.0);
        }
        gain += self.pair_up(&mut plan, &adds, &drops);
        self.unlist_closed();
        Ok(gain)
    }

    fn proposals(&self) -> [Ranked; 3] {
        let propose = |plan: &mut Plan, k: usize| {
            let site = Some(k as u32);
            let [add, drop] =
                [Move { opened: site, closed: None }, Move { opened: None, closed: site }];
            if self.cancel.is_requested() {
                [None; 3]
            } else if self.is_possible(drop) {
                [None, Some((self.plan(plan, drop), drop)), None]
            } else if self.is_possible(add) {
                let gain = self.plan(plan, add);
                let clients = |k: usize| self.columns.span(k).len() + 1;
                let rival = plan
                    .rival
                    .filter(|&rival| clients(rival as usize) <= MOST_OUTREACH * clients(k));
                let swap = rival.map(|rival| Move { closed: Some(rival), ..add });
                [Some((gain, add)), None, swap.map(|swap| (self.plan(plan, swap), swap))]
            } else {
                [None; 3]
            }
        };
        let tasks = (self.edges() / GRAIN).clamp(1, 8 * rayon::current_num_threads());
        let is_site = |&k: &usize| !self.columns.span(k).is_empty() || self.is_lone_candidate(k);
        let mut sites: Vec<_> = (0..self.sites.len()).filter(is_site).collect();
        // The members of a cluster have nearly the same neighbours, which then stay in cache.
        sites.par_sort_by_cached_key(|&k| self.placement.homes[k]);
        let length = sites.len() / tasks;
        let sites = sites.into_par_iter().with_min_len(length);
        let found: Vec<_> = sites.map_init(|| Plan::new(self.sites.len()), propose).collect();
        [0, 1, 2].map(|kind| {
            let moves = found.iter().filter_map(|moves| moves[kind]);
            let mut ranked: Ranked = moves.filter(|m| m.0 > f64::NEG_INFINITY).collect();
            ranked.par_sort_by(|a, b| b.0.total_cmp(&a.0));
            ranked
        })
    }

    /// Whether a site that no other client can join is worth a plan: an exemplar, or a point that may do better alone.
    fn is_lone_candidate(&self, site: usize) -> bool {
        self.placement.is_open(site as u32) || self.limits.fits(site, self.limits.weights[site])
    }

    fn is_possible(&self, Move { opened, closed }: Move) -> bool {
        let limits = self.limits;
        let can_open = |k: usize| {
            limits.opening_costs[k].is_finite() && limits.weights[k] <= limits.bounds[k][1]
        };
        opened.is_none_or(|k| !self.placement.is_open(k) && can_open(k as usize))
            && closed.is_none_or(|k| self.placement.is_open(k) && !limits.is_kept[k as usize])
    }

    /// What a move gains as things stand.
    fn gain(&self, plan: &mut Plan, change: Move) -> f64 {
        if self.is_possible(change) { self.plan(plan, change) } else { f64::NEG_INFINITY }
    }

    /// Makes a move if it gains anything.
    fn attempt(&mut self, plan: &mut Plan, change: Move) -> f64 {
        let gain = self.gain(plan, change);
        if gain > 0.0 {
            self.apply(plan, change);
        }
        gain
    }

    /// Moves exemplars from where they are needed least to where they are needed most, however far that is.
    fn pair_up(
        &mut self,
        plan: &mut Plan,
        mut adds: &[(f64, Move)],
        mut drops: &[(f64, Move)],
    ) -> f64 {
        let mut total = 0.0;
        while let ([(add_gain, add), other_adds @ ..], [(drop_gain, drop), other_drops @ ..]) =
            (adds, drops)
            && add_gain + drop_gain > 0.0
        {
            // Earlier moves may have taken away what either half promised.
            let promised = add_gain + drop_gain;
            if add_gain - self.gain(plan, *add) > 0.5 * promised {
                adds = other_adds;
            } else if drop_gain - self.gain(plan, *drop) > 0.5 * promised {
                drops = other_drops;
            } else {
                total += self.attempt(plan, Move { closed: drop.closed, ..*add }).max(0.0);
                (adds, drops) = (other_adds, other_drops);
            }
        }
        total
    }

    /// Makes about `count` moves by lot, whatever they cost. The count changes only if it `is_free`.
    pub fn shake(&mut self, count: usize, is_free: bool, seed: u64) {
        let mut plan = Plan::new(self.sites.len());
        let closed: Vec<_> = (0..self.sites.len() as u32)
            .filter(|&k| self.is_possible(Move { opened: Some(k), closed: None }))
            .filter(|&k| !self.columns.span(k as usize).is_empty())
            .collect();
        let open = self.placement.exemplars();
        for step in 0..count as u64 {
            let lot = |key: u64, count: usize| draw(seed, 3 * step + key, count);
            let drawn = |sites: &[u32], key| sites.get(lot(key, sites.len())).copied();
            let (opened, closed) = (drawn(&closed, 0), drawn(&open, 1));
            let add = Move { opened, closed: None };
            let change = match lot(2, 4) {
                0 if is_free => add,
                1 if is_free => Move { opened: None, closed },
                0 | 2 => Move { opened, closed },
                _ if self.gain(&mut plan, add).is_finite() => Move { opened, closed: plan.rival },
                _ => continue,
            };
            let keeps_count = change.opened.is_some() == change.closed.is_some();
            if (is_free || keeps_count) && self.gain(&mut plan, change).is_finite() {
                self.apply(&plan, change);
            }
        }
        self.unlist_closed();
    }
}
