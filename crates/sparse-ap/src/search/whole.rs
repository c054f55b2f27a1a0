//! The steps that concern all points at once: those that move exemplars far, or count them.

use std::cmp::Reverse;

use crate::costs::Costs;
use crate::error::Error;
use crate::order::Renumbered;
use crate::search::distinct::Independent;
use crate::search::pass::{Pass, Search};
use crate::search::solution::Solution;
use crate::search::spread::Spread;
use crate::search::tile::Tile;
use crate::share::Ranks;

/// The whole graph, ready for a search.
pub struct Whole<'a>(WholeForm<'a>);

enum WholeForm<'a> {
    Tile(Box<Tile>),
    Spread(Spread<'a>),
}

impl<'a> Whole<'a> {
    /// Where processes share the graph, they cut it as for this `pass`.
    pub fn new(ranks: &Ranks, search: Search<'a>, pass: Pass) -> Result<Self, Error> {
        let Search { costs, opening_costs, goal, .. } = search;
        Ok(match ranks.size() {
            1 => Self(WholeForm::Tile(
                Tile::whole(ranks.cancel(), costs, &opening_costs.0, goal)?.into(),
            )),
            _ => Self(WholeForm::Spread(Spread { search, pass })),
        })
    }

    /// The nearest local optimum with `count` exemplars, or with as few more as dropping them reaches.
    pub fn recounted(
        &self,
        ranks: &Ranks,
        mut is_exemplar: Renumbered<bool>,
        count: usize,
    ) -> Result<Renumbered<bool>, Error> {
        match &self.0 {
            WholeForm::Tile(tile) => {
                let mut state = Solution::new(tile, is_exemplar.0);
                state.reach(count);
                is_exemplar.0 = state.is_exemplar;
            }
            WholeForm::Spread(spread) => spread.recounted(ranks, &mut is_exemplar.0, count)?,
        }
        ranks.check_cancel().map(|()| is_exemplar)
    }

    /// What to take off every opening cost to favour as many exemplars as these.
    pub fn neutral_discount(
        &self,
        ranks: &Ranks,
        is_exemplar: &Renumbered<bool>,
    ) -> Result<f64, Error> {
        let discount = match &self.0 {
            WholeForm::Tile(tile) => Solution::new(tile, is_exemplar.0.clone()).neutral_discount(),
            WholeForm::Spread(spread) => spread.neutral_discount(ranks, &is_exemplar.0)?,
        };
        ranks.check_cancel().map(|()| discount)
    }

    /// Exemplars without an edge between them: those of a `cover` that fit and further ones, or greedy
    /// ones alone if that is better. Where edges run one way, some points may be left without any.
    pub fn independent(
        &self,
        ranks: &Ranks,
        costs: &Costs,
        cover: &Renumbered<bool>,
    ) -> Result<Renumbered<bool>, Error> {
        let found = match &self.0 {
            WholeForm::Tile(tile) => independent(tile, costs, &cover.0),
            WholeForm::Spread(spread) => {
                let opening_costs = spread.search.opening_costs;
                let cost =
                    |found| (costs.orphans(ranks, found), costs.total(ranks, opening_costs, found));
                let mended = spread.independent(ranks, Some(&cover.0))?;
                let greedy = spread.independent(ranks, None)?;
                if cost(&mended) <= cost(&greedy) { mended } else { greedy }
            }
        };
        ranks.check_cancel().map(|()| found)
    }

    /// Takes over the parts of `other` that are better.
    pub fn recombine(
        &self,
        ranks: &Ranks,
        best: &mut Renumbered<bool>,
        other: Renumbered<bool>,
    ) -> Result<(), Error> {
        match &self.0 {
            WholeForm::Tile(tile) => {
                let mut state = Solution::new(tile, std::mem::take(&mut best.0));
                state.recombine(&Solution::new(tile, other.0));
                let is_open = |i: usize| state.is_exemplar[i] || state.is_alone(i);
                best.0 = (0..tile.points()).map(is_open).collect();
                Ok(())
            }
            WholeForm::Spread(spread) => spread.recombine(ranks, &mut best.0, &other),
        }
    }
}

fn independent(tile: &Tile, costs: &Costs, cover: &[bool]) -> Renumbered<bool> {
    let points = tile.points();
    let is_forced = |k: u32| tile.rows.span(k as usize).len() == 1;
    let mut preferred: Vec<_> =
        (0..points as u32).filter(|&k| cover[k as usize] || is_forced(k)).collect();
    preferred.sort_by_key(|&k| Reverse((is_forced(k), tile.columns.span(k as usize).len())));
    let forced = &preferred[..preferred.partition_point(|&k| is_forced(k))];
    // A point without edges must lead, so no move may open one that has an edge to it.
    let mut may_open: Vec<_> = (0..points).map(|k| !costs.is_forbidden(k)).collect();
    for &k in forced.iter().filter(|&&k| !costs.is_forbidden(k as usize)) {
        tile.columns.row(k as usize).0.iter().for_each(|&i| may_open[i as usize] = i == k);
    }
    let filled = |preferred: &[u32]| {
        let mut search = Independent::new(tile, vec![false; points], may_open.clone());
        search.fill(preferred);
        // The borders of tiles would keep some points left out.
        search.mend();
        (search.state.total(), search.state.is_exemplar)
    };
    let (mended, greedy) = rayon::join(|| filled(&preferred), || filled(forced));
    Renumbered(if mended.0 <= greedy.0 { mended.1 } else { greedy.1 })
}
