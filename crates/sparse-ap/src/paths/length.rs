//! How similarities become lengths that add up along a path, and how a sum becomes a similarity.

use crate::share::Ranks;
use crate::similarities::Similarities;

/// A value that exceeds a limit by less than this share of the values' size is a rounding error.
const ROUNDING: f64 = 1e-5;

/// What a graph's similarities stand for. A path of one edge keeps that edge's similarity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// Every edge has the length 1, and a path's similarity is minus their number.
    Hops,
    /// Minus a distance.
    Distance,
    /// `top` minus a squared distance: 0 for squared distances themselves, and 1 for cosines.
    Squared {
        /// The similarity of points that coincide.
        top: f64,
    },
}

impl Length {
    /// Values up to 0 are negated distances, which `are_squared` or not. Positive ones are cosines if
    /// they lie within -1 and 1, scores with the largest as their top if not, and hops if all are equal.
    pub fn of(similarities: &Similarities, are_squared: bool) -> Self {
        Self::of_on(&Ranks::default(), similarities, are_squared)
    }

    /// As [`of`](Self::of), where processes may share the graph.
    #[doc(hidden)]
    pub fn of_on(ranks: &Ranks, similarities: &Similarities, are_squared: bool) -> Self {
        let (low, high) = ranks.range(similarities.values());
        let positive = || similarities.values().iter().filter(|&&value| value > 0.0).count();
        let is_rounding = || {
            high <= -ROUNDING * low
                && 2 * ranks.total(positive()) < ranks.total(similarities.edges())
        };
        if (low, high) == (-1.0, -1.0) && !are_squared {
            Self::Hops
        } else if high <= 0.0 || is_rounding() {
            if are_squared { Self::Squared { top: 0.0 } } else { Self::Distance }
        } else if low == high {
            Self::Hops
        } else if low.abs().max(high) <= 1.0 + ROUNDING {
            Self::Squared { top: 1.0 }
        } else {
            Self::Squared { top: high }
        }
    }

    /// The length of an edge.
    #[inline]
    pub(super) fn of_edge(self, similarity: f64) -> f64 {
        match self {
            Self::Hops => 1.0,
            Self::Distance => (0.0 - similarity).max(0.0),
            Self::Squared { top } => (top - similarity).max(0.0).sqrt(),
        }
    }

    /// By how much a path of this `length` is less similar than one of none.
    #[inline]
    pub fn cost(self, length: f64) -> f64 {
        if let Self::Squared { .. } = self { length * length } else { length }
    }

    /// The length of a path of this [`cost`](Self::cost).
    pub fn of_cost(self, cost: f64) -> f64 {
        if let Self::Squared { .. } = self { cost.sqrt() } else { cost }
    }

    /// The similarity of a path's ends.
    #[inline]
    pub fn similarity(self, length: f64) -> f64 {
        (if let Self::Squared { top } = self { top } else { 0.0 }) - self.cost(length)
    }
}

/// The median of some of the positive `lengths`, or 1.
pub(super) fn usual_length(lengths: &[f64]) -> f64 {
    const SAMPLE: usize = 32;
    let some = lengths.iter().step_by(lengths.len() / SAMPLE + 1);
    let mut sample: Vec<_> = some.copied().filter(|&length| length > 0.0).collect();
    sample.sort_unstable_by(f64::total_cmp);
    sample.get(sample.len() / 2).copied().unwrap_or(1.0)
}
