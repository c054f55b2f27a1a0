//! Packs the members into their bounds with no regard for edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Limits, Placement};
use crate::assign::NO_EXEMPLAR;
use crate::noise::mixed;
use crate::quantile::key_of;

impl Placement {
    /// Changes as few exemplars as it takes for their bounds to hold `slack` times the total weight, if any do. The
    /// count changes only if it `is_free`. The members of those that close are left without a home.
    fn reseat(&mut self, limits: &Limits, is_free: bool, slack: f64) {
        let (loads, total) = (self.loads(limits), limits.total_weight());
        let most = |k: u32| limits.bounds[k as usize][1].min(total);
        let can_lead = |k: u32| {
            limits.weights[k as usize].max(limits.bounds[k as usize][0])
                <= limits.bounds[k as usize][1]
        };
        let room = |k: u32| if can_lead(k) { most(k) } else { f64::MIN };
        let exemplars = self.exemplars();
        let mut capacity: f64 = exemplars.iter().map(|&k| most(k)).sum();
        let (mut count, floor) = (exemplars.len() as f64, limits.bounds[0][0]);
        // Each list has its first choice last.
        let mut open: Vec<_> =
            exemplars.into_iter().filter(|&k| !limits.is_kept[k as usize]).collect();
        open.sort_by_key(|&k| Reverse((key_of(room(k)), key_of(loads[k as usize]))));
        let is_candidate = |&k: &u32| {
            !self.is_open(k)
                && limits.opening_costs[k as usize].is_finite()
                && limits.is_site[k as usize]
                && can_lead(k)
        };
        let mut closed: Vec<_> = (0..loads.len() as u32).filter(is_candidate).collect();
        closed.sort_by_key(|&k| {
            (key_of(most(k)), key_of(-limits.opening_costs[k as usize]), mixed(0, k.into()))
        });
        loop {
            let (worst, best) = (open.last().copied(), closed.last().copied());
            let is_unfit = worst.is_some_and(|k| !can_lead(k));
            let [dropped, added] = match (worst, best) {
                (Some(_), _) if is_free && (count * floor > total || is_unfit) => {
                    [open.pop(), None]
                }
                (_, Some(_))
                    if is_free && capacity < slack * total && (count + 1.0) * floor <= total =>
                {
                    [None, closed.pop()]
                }
                (Some(worst), Some(best))
                    if is_unfit || capacity < slack * total && most(best) > most(worst) =>
                {
                    [open.pop(), closed.pop()]
                }
                _ => break,
            };
            if let Some(k) = dropped {
                (self.homes[k as usize], capacity, count) =
                    (NO_EXEMPLAR, capacity - most(k), count - 1.0);
            }
            if let Some(k) = added {
                (self.homes[k as usize], capacity, count) = (k, capacity + most(k), count + 1.0);
            }
        }
    }

    /// Takes the dearest members out of clusters that overflow, and as many more as the starved clusters
    /// need. Then the heaviest first go where most is missing, or else where most room is. Costs stay as they were,
    /// and prices go. Exemplars change only to hold `slack` times the total weight, and their count only if it `is_free`.
    pub fn spill(&mut self, limits: &Limits, is_free: bool, slack: f64) {
        self.prices.fill(0.0);
        self.reseat(limits, is_free, slack);
        let (mut loads, exemplars) = (vec![0.0; self.homes.len()], self.exemplars());
        let has_home = |&i: &usize| self.homes[i] != NO_EXEMPLAR && self.is_open(self.homes[i]);
        let (mut members, mut loose): (Vec<_>, Vec<_>) = (0..limits.clients).partition(has_home);
        members.iter().for_each(|&i| loads[self.homes[i] as usize] += limits.weights[i]);
        members.retain(|&i| !self.is_open(i as u32));
        members.sort_by(|&a, &b| self.costs[b].total_cmp(&self.costs[a]));
        let short = |k: u32, load: f64| (limits.bounds[k as usize][0] - load).max(0.0);
        let mut missing: f64 = exemplars.iter().map(|&k| short(k, loads[k as usize])).sum();
        missing -= loose.iter().map(|&i| limits.weights[i]).sum::<f64>();
        for is_for_starved in [false, true] {
            loose.extend(members.extract_if(.., |&mut i| {
                let (home, weight) = (self.homes[i] as usize, limits.weights[i]);
                let [least, most] = limits.bounds[home];
                let can_spare = missing > 0.0 && loads[home] - weight >= least;
                let goes =
                    weight > 0.0 && if is_for_starved { can_spare } else { loads[home] > most };
                if goes {
                    missing += short(home as u32, loads[home] - weight)
                        - short(home as u32, loads[home])
                        - weight;
                    loads[home] -= weight;
                }
                goes
            }));
        }
        loose.sort_by(|&a, &b| limits.weights[b].total_cmp(&limits.weights[a]));
        let need = |k: u32, load: f64| {
            (key_of(short(k, load)), key_of(limits.bounds[k as usize][1] - load), k)
        };
        let mut neediest: BinaryHeap<_> =
            exemplars.iter().map(|&k| need(k, loads[k as usize])).collect();
        for i in loose {
            if let Some(mut top) = neediest.peek_mut() {
                let k = top.2;
                loads[k as usize] += limits.weights[i];
                (self.homes[i], *top) = (k, need(k, loads[k as usize]));
            }
        }
    }
}
