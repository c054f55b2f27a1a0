//! Prices every point as a new exemplar, and in place of its own, on a sample of the points.
//!
//! Half of the sample is even within each cluster, and half follows the shortfalls. So it holds a
//! member of every group that has a fair share of those, however small and far that group is.

use fearless_simd::dispatch;
use rayon::prelude::*;
use sparse_ap::noise::uniform;
use sparse_ap::simd::simd_level;

use super::ROWS;
use super::candidates::Round;
use crate::error::Error;

/// The candidates whose similarities to a few points stay in a core's cache.
const PIECE: usize = 256;

/// What a candidate would gain, up to a constant for each cluster.
#[derive(Clone, Copy, Default)]
pub(super) struct Price {
    pub add: f64,
    pub swap: f64,
}

impl Round<'_> {
    pub fn prices(&self) -> Result<Vec<Price>, Error> {
        let weights = self.sample(self.breadth.clients, self.seed);
        let sampled = (0..weights.len() as u32).filter(|&i| weights[i as usize] > 0.0);
        let meetings = self.meetings(self.members(), sampled);
        let pieces: Vec<_> = meetings
            .iter()
            .flat_map(|meeting| {
                meeting.members.chunks(PIECE).map(|piece| (piece, &meeting.visitors))
            })
            .collect();
        let priced =
            pieces.par_iter().map(|(piece, visitors)| self.price(piece, visitors, &weights));
        let mut prices = vec![Price::default(); weights.len()];
        for ((piece, _), priced) in pieces.iter().zip(priced.collect::<Result<Vec<_>, _>>()?) {
            piece.iter().zip(priced).for_each(|(&k, price)| prices[k as usize] = price);
        }
        Ok(prices)
    }

    /// How many points each stands for, in a sample of about so many for `each` cluster. It is systematic, so
    /// that every cluster gets its part.
    pub fn sample(&self, each: f64, seed: u64) -> Vec<f64> {
        let (mut weights, mut due) = (vec![0.0; self.shortfalls.len()], uniform(seed, u64::MAX));
        for (exemplar, members) in &self.clusters {
            weights[*exemplar as usize] = 1.0;
            for &i in members {
                let share = (self.shortfalls[i as usize] / self.usual)
                    .midpoint((members.len() as f64).recip());
                let chance = (each * share).min(1.0);
                due += chance;
                if due >= 1.0 {
                    (weights[i as usize], due) = (chance.recip(), due - 1.0);
                }
            }
        }
        weights
    }

    /// `candidates` go by cluster, and ascend within each.
    fn price(
        &self,
        candidates: &[u32],
        clients: &[u32],
        weights: &[f64],
    ) -> Result<Vec<Price>, Error> {
        let fill = self.table.columns(candidates)?;
        let home = |i: u32| self.standing.assignment.exemplars[i as usize];
        let homes: Vec<_> = candidates.iter().map(|&k| home(k)).collect();
        let (mut adds, mut losses, mut block) =
            (vec![0.0; homes.len()], vec![0.0; homes.len()], Vec::new());
        let positive = |value: f64| if value > 0.0 { value } else { 0.0 };
        for clients in clients.chunks(ROWS) {
            block.resize(clients.len() * homes.len(), 0.0);
            fill(clients, &mut block)?;
            dispatch!(simd_level(), _ => for (&i, row) in clients.iter().zip(block.chunks_mut(homes.len())) {
                // An exemplar stays where it is, unless it is swapped out and must join.
                let (first, second) = match home(i) == i {
                    true => (self.peaks[i as usize], self.standing.ranked(i)[0].1),
                    false => (self.without(i, 0), self.without(i, 1)),
                };
                let weight = weights[i as usize];
                let kin = homes.partition_point(|&k| k < home(i))..homes.partition_point(|&k| k <= home(i));
                // What a candidate gains for itself is known, and is added below.
                if let Ok(place) = candidates[kin.clone()].binary_search(&i) {
                    row[kin.start + place] = first;
                }
                for (add, &s) in adds.iter_mut().zip(&*row) {
                    *add += weight * positive(s - first);
                }
                for (loss, &s) in losses[kin.clone()].iter_mut().zip(&row[kin]) {
                    *loss += weight * positive(first - if s > second { s } else { second });
                }
            });
        }
        let price = |((&k, add), loss): ((&u32, f64), f64)| {
            let opening_cost = |k: u32| self.peaks[k as usize] - self.preferences[k as usize];
            let add = add + self.shortfalls[k as usize] + (opening_cost(home(k)) - opening_cost(k));
            Price { add, swap: add - loss }
        };
        Ok(candidates.iter().zip(adds).zip(losses).map(price).collect())
    }
}
