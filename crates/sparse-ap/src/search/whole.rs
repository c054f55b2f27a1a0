//! The steps that need all points in one tile: those that move exemplars far, or count them.

use crate::costs::Costs;
use crate::error::Error;
use crate::order::Renumbered;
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

    /// Takes over the parts of `other` that are better.
    pub fn recombine(&self, best: &mut Renumbered<bool>, other: Renumbered<bool>) {
        let mut state = State::new(&self.0, std::mem::take(&mut best.0));
        state.recombine(&State::new(&self.0, other.0));
        best.0 = (0..self.0.points()).map(|i| state.is_exemplar[i] || state.is_alone(i)).collect();
    }
}
