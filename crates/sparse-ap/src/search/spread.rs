//! The steps of [`Whole`](super::Whole) where processes share the graph, so that no tile holds it.

use std::sync::Mutex;

use crate::budget::Budget;
use crate::error::Error;
use crate::noise::{mixed, uniform};
use crate::order::Renumbered;
use crate::quantile::counted_quantile;
use crate::search::pass::{Pass, Search, TileTurn};
use crate::search::solution::Solution;
use crate::search::tiling::Tiling;
use crate::share::{Ranks, Reduction};

/// A search, and the pass that cuts its graph into tiles.
pub(super) struct Spread<'a> {
    pub search: Search<'a>,
    pub pass: Pass,
}

impl Spread<'_> {
    fn on_tiles(
        &self,
        ranks: &Ranks,
        other: Option<&Renumbered<bool>>,
        is_exemplar: &mut [bool],
        work: impl Fn(TileTurn<'_>) -> Solution<'_> + Sync,
    ) -> Result<(), Error> {
        let tiling = Tiling::new(ranks, self.search.costs, self.pass.tile_points, is_exemplar, 0);
        Search { other, ..self.search }.on_tiles(ranks, &self.pass, 0, tiling, is_exemplar, work)
    }

    /// Each tile adds or drops its share of the difference, until none is left or none can.
    pub fn recounted(
        &self,
        ranks: &Ranks,
        is_exemplar: &mut [bool],
        count: usize,
    ) -> Result<(), Error> {
        let costs = self.search.costs;
        // A pass pays if it halves the difference. Where tiles are stuck, each new cut frees only a few.
        let budget = Budget { price: 0.5, patience: costs.tuning.search.failures as f64 };
        let (mut credit, mut left) = (budget.patience, usize::MAX);
        for seed in 0.. {
            let tiling = Tiling::new(ranks, costs, self.pass.tile_points, is_exemplar, seed);
            let changes = self.changes(ranks, &tiling, is_exemplar, count, seed);
            self.search.on_tiles(ranks, &self.pass, 0, tiling, is_exemplar, |task| {
                let mut state = Solution::new(task.tile, task.is_exemplar);
                let change = changes[task.number as usize];
                state.reach(state.exemplars().count().saturating_add_signed(change));
                state
            })?;
            let before =
                std::mem::replace(&mut left, costs.share.count(ranks, is_exemplar).abs_diff(count));
            credit = budget.left(credit, 1.0, 1.0 - left as f64 / before as f64);
            if left == 0 || credit <= 0.0 {
                break;
            }
        }
        Ok(())
    }

    /// For each tile, the exemplars to add. A change of the preference changes all counts by about one
    /// factor, so these go by those that it has.
    fn changes(
        &self,
        ranks: &Ranks,
        tiling: &Tiling,
        is_exemplar: &[bool],
        count: usize,
        seed: u64,
    ) -> Vec<isize> {
        let (costs, mut tiles) = (self.search.costs, vec![[0.0; 2]; tiling.tiles()]);
        for i in 0..costs.own {
            tiles[tiling.tile_of[i] as usize][usize::from(is_exemplar[i])] += 1.0;
        }
        ranks.reduce(Reduction::Doubles(tiles.as_flattened_mut()));
        let missing = count as f64 - tiles.iter().map(|tile| tile[1]).sum::<f64>();
        let weight = |&[others, exemplars]: &[f64; 2]| {
            if missing > 0.0 { f64::min(others, exemplars + 1.0) } else { exemplars }
        };
        let total = tiles.iter().map(weight).sum::<f64>().max(1.0);
        // Rounding the running sums makes the shares add up, and the lot decides who gets the odd ones.
        let rounded = |sum: f64| (missing * sum / total + uniform(seed, 0)).floor() as isize;
        let shares = tiles.iter().map(weight).scan(0.0, |sum, weight| {
            *sum += weight;
            Some(rounded(*sum) - rounded(*sum - weight))
        });
        shares.collect()
    }

    /// The median of the tiles' neutral discounts, each counted by its exemplars.
    pub fn neutral_discount(&self, ranks: &Ranks, is_exemplar: &[bool]) -> Result<f64, Error> {
        let discounts = Mutex::new(Vec::new());
        self.on_tiles(ranks, None, &mut is_exemplar.to_vec(), |task| {
            let state = Solution::new(task.tile, task.is_exemplar);
            let own = [state.neutral_discount(), 1.0 + state.exemplars().count() as f64];
            discounts.lock().iter_mut().for_each(|all| all.push(own));
            state
        })?;
        let all = ranks.gather(&discounts.into_inner().unwrap_or_default());
        Ok(counted_quantile(all.into_iter().map(<_>::into).collect(), 0.5).unwrap_or(0.0))
    }

    pub fn recombine(
        &self,
        ranks: &Ranks,
        best: &mut [bool],
        other: &Renumbered<bool>,
    ) -> Result<(), Error> {
        self.on_tiles(ranks, Some(other), best, |task| {
            let mut state = Solution::new(task.tile, task.is_exemplar);
            if let Some(other) = task.other {
                state.recombine(&Solution::new(task.tile, other));
            }
            state
        })
    }

    /// Exemplars without an edge between them, with as many of the `preferred` ones as fit. In each round
    /// the free points that would serve more than their free neighbours open (Luby 1986).
    pub fn independent(
        &self,
        ranks: &Ranks,
        preferred: Option<&[bool]>,
    ) -> Result<Renumbered<bool>, Error> {
        let costs = self.search.costs;
        let (rows, share, points) = (&costs.rows, &costs.share, costs.points());
        let mut is_exemplar = vec![false; points];
        let mut is_bound: Vec<_> = (0..points).map(|k| costs.is_forbidden(k)).collect();
        let mut free: Vec<_> = (0..costs.own).filter(|&i| !is_bound[i]).collect();
        while ranks.any(!free.is_empty()) {
            ranks.check_cancel()?;
            let pairs = || {
                let ends = |i: usize| rows.row(i).0.iter().map(move |&k| (i, k as usize));
                free.iter().flat_map(move |&i| ends(i)).filter(|&(_, k)| !is_bound[k])
            };
            let mut claims = vec![0u64; points];
            pairs().for_each(|(_, k)| claims[k] += 1);
            for &i in &free {
                // A point without edges must be an exemplar.
                let is_preferred = preferred.is_some_and(|preferred| preferred[i]);
                claims[i] +=
                    (2 * u64::from(rows.span(i).is_empty()) + u64::from(is_preferred)) << 32;
            }
            share.combine(ranks, &mut claims, |a, b| a + b);
            let key = |i: usize| (claims[i], mixed(0, share.number(i).into()));
            let mut is_beaten = vec![false; points];
            pairs().for_each(|(i, k)| is_beaten[if key(i) < key(k) { i } else { k }] = true);
            share.combine(ranks, &mut is_beaten, |a, b| a | b);
            free.iter().for_each(|&i| is_exemplar[i] = !is_beaten[i]);
            share.complete(ranks, &mut is_exemplar);
            for &i in &free {
                let ends = rows.row(i).0.iter().map(|&k| k as usize);
                is_bound[i] |= is_exemplar[i] || ends.clone().any(|k| is_exemplar[k]);
                ends.filter(|_| is_exemplar[i]).for_each(|k| is_bound[k] = true);
            }
            share.combine(ranks, &mut is_bound, |a, b| a | b);
            share.count_visits(|| 3 * free.iter().map(|&i| rows.span(i).len()).sum::<usize>());
            free.retain(|&i| !is_bound[i]);
        }
        Ok(Renumbered(is_exemplar))
    }
}
