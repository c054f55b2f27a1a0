//! The few edges, out of all pairs, that the search under size limits works on.

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::noise::uniform;
use sparse_ap::sizes::{Limits, Placement};
use sparse_ap::{NEVER, NO_EXEMPLAR, Similarities};

use crate::error::Error;
use crate::flags::listed;
use crate::subject::PairSource;

/// For each of so many `points`, whether it is an exemplar that others may join.
pub(super) fn joinable(limits: &Limits, placement: &Placement, points: usize) -> Vec<bool> {
    (0..points).map(|k| limits.is_site[k] && placement.is_open(k as u32)).collect()
}

/// All pairs, and the limits on their clusters.
#[derive(Clone, Copy)]
pub(super) struct LimitedPairs<'a> {
    pub pairs: &'a dyn PairSource,
    pub limits: &'a Limits,
}

impl LimitedPairs<'_> {
    /// Each point's edges to the `count` exemplars that suit it best at their prices.
    pub fn to_exemplars(self, placement: &Placement, count: usize) -> Result<Similarities, Error> {
        let sites = listed(&joinable(self.limits, placement, self.pairs.points()));
        let priced: Vec<_> = sites.into_iter().map(|k| (k, placement.prices[k as usize])).collect();
        match priced.len() {
            0 => Ok(Similarities::from_triples(self.pairs.points(), [])?),
            len => self.pairs.priced(&priced, count.min(len), self.limits.least_similarity),
        }
    }

    /// Draws so many candidates from each cluster, and more from one that overflows. Each point gets
    /// `count` edges to the nearest of them and the exemplars, whatever the prices. Equal points would all
    /// choose the same, so the members of an overflowing cluster also get its candidates dealt out to them.
    pub fn to_candidates(
        self,
        placement: &Placement,
        to_exemplars: &Similarities,
        [drawn, count]: [usize; 2],
        seed: u64,
    ) -> Result<[Similarities; 2], Error> {
        let (limits, points) = (self.limits, self.pairs.points());
        let home = |i: u32| match placement.homes[i as usize] {
            NO_EXEMPLAR => {
                let nearest = to_exemplars.edges_of(i).max_by(|a, b| a.2.total_cmp(&b.2));
                nearest.map_or(i, |(_, k, _)| k)
            }
            home => home,
        };
        let is_candidate = |&k: &u32| limits.is_site[k as usize] && !placement.is_open(k);
        let mut lots: Vec<_> = (0..points as u32)
            .into_par_iter()
            .filter(is_candidate)
            .map(|k| (home(k), uniform(seed, k.into()).to_bits(), k))
            .collect();
        lots.par_sort_unstable();
        // Where capacities differ, a lot would seldom find the few that are large.
        for cluster in lots.chunk_by_mut(|a, b| a.0 == b.0) {
            let capacity = |place: &usize| limits.bounds[cluster[*place].2 as usize][1];
            let roomiest = (0..cluster.len()).max_by(|a, b| capacity(a).total_cmp(&capacity(b)));
            cluster.swap(0, roomiest.unwrap_or(0));
        }
        let (loads, mut is_drawn) = (placement.loads(limits), joinable(limits, placement, points));
        let mut decks = vec![&lots[..0]; loads.len()];
        for cluster in lots.chunk_by(|a, b| a.0 == b.0) {
            let home = cluster[0].0 as usize;
            let parts = match home < points {
                true => (loads[home] / limits.bounds[home][1]).round().max(1.0),
                false => (0..points as u32).filter(|&k| placement.is_open(k)).count() as f64,
            };
            let cluster = &cluster[..cluster.len().min((parts * drawn as f64) as usize)];
            cluster.iter().for_each(|&(.., k)| is_drawn[k as usize] = true);
            if parts > 1.0 || loads[home] > limits.bounds[home][1] {
                decks[home] = cluster;
            }
        }
        let deal = |i: usize| {
            let deck = decks.get(placement.homes[i] as usize).copied().unwrap_or_default();
            let card = deck.get((uniform(!seed, i as u64) * deck.len() as f64) as usize);
            card.map_or(NO_EXEMPLAR, |&(.., k)| k)
        };
        let dealt: Vec<_> = (0..points).map(deal).collect();
        let near = match is_drawn.contains(&true) {
            true => self.pairs.nearest(&is_drawn, count)?,
            false => Similarities::from_triples(points, [])?,
        };
        let similarities = self.pairs.similarities(&dealt)?;
        let edge = |i: u32| {
            let (k, similarity) = (dealt[i as usize], similarities[i as usize]);
            (similarity > f64::NEG_INFINITY).then_some((i, k, similarity)).into_iter()
        };
        Ok([near, Similarities::generated(points, points, edge)?])
    }

    /// Hands each cluster to its medoid, where that may lead it and does better.
    pub fn recentre(self, placement: &mut Placement) -> Result<(), Error> {
        let (limits, points) = (self.limits, self.pairs.points());
        if limits.clients < points {
            return Ok(());
        }
        let (homes, weights) = (&placement.homes, &limits.weights[..points]);
        let exemplar = |i: usize| if (homes[i] as usize) < points { homes[i] } else { i as u32 };
        let assignment = Assignment {
            exemplars: (0..points).map(exemplar).collect(),
            similarities: (0..points).map(|i| -weights[i] * placement.costs[i]).collect(),
        };
        let preferences: Vec<_> =
            (0..points).map(|k| (-limits.opening_costs[k]).max(NEVER)).collect();
        let is_medoid = self.pairs.weighted_medoids(&assignment, &preferences, weights)?;
        let (loads, mut heirs) = (placement.loads(limits), vec![NO_EXEMPLAR; homes.len()]);
        for k in (0..points).filter(|&k| is_medoid[k] && exemplar(k) as usize != k) {
            let home = homes[k] as usize;
            let has_room = limits.bounds[k][1] >= limits.bounds[home][1].min(loads[home]);
            if limits.is_site[k] && !limits.is_kept[home] && has_room {
                heirs[home] = k as u32;
            }
        }
        let next: Vec<_> = (0..points).map(|i| heirs[homes[i] as usize]).collect();
        let similarities = self.pairs.similarities(&next)?;
        for i in (0..points).filter(|&i| next[i] as usize != i) {
            if !limits.allows(i as u32, next[i], similarities[i]) {
                heirs[homes[i] as usize] = NO_EXEMPLAR;
            }
        }
        for (i, similarity) in similarities.into_iter().enumerate() {
            let (home, heir) = (placement.homes[i], heirs[placement.homes[i] as usize]);
            if heir as usize == i {
                (placement.homes[i], placement.costs[i]) = (heir, 0.0);
                placement.prices[i] = placement.prices[home as usize];
            } else if heir != NO_EXEMPLAR {
                (placement.homes[i], placement.costs[i]) = (heir, -similarity);
            }
        }
        Ok(())
    }
}
