//! Packs the members into their bounds with no regard for edges.

use std::collections::BinaryHeap;

use super::{Limits, Placement};
use crate::quantile::key_of;

impl Placement {
    /// Takes the dearest members out of clusters that overflow, and as many more as the starved clusters
    /// need. Then the heaviest first go where most is missing, or else where most room is. Costs stay as they were, and prices go.
    pub fn spill(&mut self, limits: &Limits) {
        self.prices.fill(0.0);
        let (mut loads, exemplars) = (self.loads(limits), self.exemplars());
        let mut members: Vec<_> =
            (0..limits.clients).filter(|&i| !self.is_open(i as u32)).collect();
        members.sort_by(|&a, &b| self.costs[b].total_cmp(&self.costs[a]));
        let short = |k: u32, load: f64| (limits.bounds[k as usize][0] - load).max(0.0);
        let mut missing: f64 = exemplars.iter().map(|&k| short(k, loads[k as usize])).sum();
        let mut loose = Vec::new();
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
