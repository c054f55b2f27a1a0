//! What a run gives.

use sparse_ap::{Clustering, Scores};

/// A valid clustering, and how it came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Each point's exemplar, and the scores.
    pub clustering: Clustering,
    /// Each point's preference. Given only a number of clusters, they are ones that favour that many.
    /// `inf` and `-inf` name a kept and a forbidden point, and count as 0 in the scores. Roles that
    /// the options name leave the preferences as they are.
    pub preferences: Vec<f64>,
    /// The iterations of message passing.
    pub iterations: usize,
    /// Whether message passing stopped by its rule, and not at its limit.
    pub converged: bool,
    /// How many points message passing left without an exemplar, and were given one.
    pub repaired: usize,
    /// With `certify`: no valid result has a higher net similarity.
    pub upper_bound: Option<f64>,
    /// What that bound says of the result.
    pub proof: Option<Proof>,
    /// Under a threshold.
    pub coverage: Option<Coverage>,
}

impl Outcome {
    /// See [`Proof::gap`].
    pub fn gap(&self) -> Option<f64> {
        self.proof.map(|proof| proof.gap)
    }
}

/// How near a result is to its upper bound. Preferences that keep a point have no part in this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proof {
    /// How far the net similarity may be from the best possible, as a share of its size.
    pub gap: f64,
    /// Whether only rounding separates the two.
    pub is_optimal: bool,
}

/// A smaller gap is the margin that the bound leaves for rounding.
const NO_GAP: f64 = 1e-9;
/// Beside huge preferences that margin could hide any similarities, so it must be small beside those too.
const NO_GAP_IN_SIMILARITIES: f64 = 1e-6;

impl Proof {
    pub(crate) fn new(Scores { netsim, dpsim, .. }: Scores, bound: f64) -> Self {
        let slack = bound - netsim;
        let gap = if slack > 0.0 { slack / netsim.abs().max(bound.abs()) } else { 0.0 };
        let hides_nothing = dpsim == 0.0 || slack <= NO_GAP_IN_SIMILARITIES * dpsim.abs();
        Self { gap, is_optimal: gap < NO_GAP && hides_nothing }
    }
}

/// What is known of a result under a threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    /// The pairs of exemplars that are within the threshold of each other. `None` where the run has not
    /// seen them all, and they are too many to count.
    pub close_pairs: Option<usize>,
    /// Unless the search was exact: an estimate of the share of the close pairs that it found.
    pub recall: Option<f64>,
    /// With `certify`: no valid result has fewer exemplars.
    pub least_clusters: Option<usize>,
    /// The points that are in a cluster: all but the sites, unless the number of clusters was given.
    pub covered_points: usize,
    /// Their total weight, or their number where there are no weights.
    pub covered_weight: f64,
    /// With `certify` and a given number of clusters: no result covers more weight.
    pub most_weight: Option<f64>,
}
