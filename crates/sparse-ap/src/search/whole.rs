//! The steps that need all points in one tile: those that move exemplars far, or count them.

use std::cmp::Reverse;

use crate::costs::Costs;
use crate::error::Error;
use crate::order::Renumbered;
use crate::search::distinct::Independent;
use crate::search::state::State;
use crate::search::tile::{Goal, Tile};

/// The whole graph, ready for a search.
pub struct Whole(Tile);

impl Whole {
    pub fn new(costs: &Costs, leads: &Renumbered<f64>, goal: Goal) -> Result<Self, Error> {
        Tile::whole(costs, &leads.0, goal).map(Self)
    }

    /// The nearest local optimum with `count` exemplars, or with as few more as dropping them reaches.
    pub fn recounted(&self, is_exemplar: Renumbered<bool>, count: usize) -> Renumbered<bool> {
        let mut state = State::new(&self.0, is_exemplar.0);
        state.recount(count);
        state.descend_with_count();
        // Swaps may have freed exemplars that could not go before.
        while state.exemplars().count() > count {
            let before = state.exemplars().count();
            state.recount(count);
            state.descend_with_count();
            if state.exemplars().count() == before {
                break;
            }
        }
        Renumbered(state.is_exemplar)
    }

    /// What to take off every cost of leading to favour as many exemplars as these.
    pub fn neutral_discount(&self, is_exemplar: &Renumbered<bool>) -> f64 {
        State::new(&self.0, is_exemplar.0.clone()).neutral_discount()
    }

    /// Exemplars without an edge between them: those of a `cover` that fit and further ones, or greedy
    /// ones alone if that is better. Where edges run one way, some points may be left without any.
    pub fn independent(&self, cover: &Renumbered<bool>) -> Renumbered<bool> {
        let (tile, points) = (&self.0, self.0.points());
        let is_forced = |k: u32| tile.rows.view().span(k as usize).len() == 1;
        let mut preferred: Vec<_> =
            (0..points as u32).filter(|&k| cover.0[k as usize] || is_forced(k)).collect();
        preferred
            .sort_by_key(|&k| Reverse((is_forced(k), tile.columns.view().span(k as usize).len())));
        let filled = |preferred: &[u32]| {
            let mut search = Independent::new(tile, vec![false; points], vec![true; points]);
            search.fill(preferred);
            (search.state.total(), search.state.is_exemplar)
        };
        let forced = &preferred[..preferred.partition_point(|&k| is_forced(k))];
        let (mended, greedy) = rayon::join(|| filled(&preferred), || filled(forced));
        Renumbered(if mended.0 <= greedy.0 { mended.1 } else { greedy.1 })
    }

    /// Takes over the parts of `other` that are better.
    pub fn recombine(&self, best: &mut Renumbered<bool>, other: Renumbered<bool>) {
        let mut state = State::new(&self.0, std::mem::take(&mut best.0));
        state.recombine(&State::new(&self.0, other.0));
        best.0 = (0..self.0.points()).map(|i| state.is_exemplar[i] || state.is_alone(i)).collect();
    }
}
