//! What a run gives.

use sparse_ap::Clustering;

/// A valid clustering, and how it came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Each point's exemplar, and the scores.
    pub clustering: Clustering,
    /// Each point's preference. Given only a number of clusters, they are ones that favour that many.
    pub preferences: Vec<f64>,
    /// The iterations of message passing.
    pub iterations: usize,
    /// Whether message passing stopped by its rule, and not at its limit.
    pub converged: bool,
    /// How many points message passing left without an exemplar, and were given one.
    pub repaired: usize,
    /// With [`Options::certify`]: no valid result has a higher net similarity.
    pub upper_bound: Option<f64>,
}

impl Outcome {
    /// How far the net similarity may be from the best possible, as a share of its size.
    pub fn gap(&self) -> Option<f64> {
        let netsim = self.clustering.scores().netsim;
        self.upper_bound.map(|bound| {
            if bound > netsim { (bound - netsim) / netsim.abs().max(bound.abs()) } else { 0.0 }
        })
    }
}
