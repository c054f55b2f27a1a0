//! How many points a result covers, and how large its clusters are.

use sparse_ap::Clustering;
use sparse_ap::share::Ranks;
use sparse_ap_driver::Weights;

/// The totals of a result, over all processes. Without weights, each point weighs 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Census {
    /// Whether weights were given.
    pub is_weighted: bool,
    /// The points that have an exemplar.
    pub covered: usize,
    /// The points that have none.
    pub unassigned: usize,
    /// The weight of the covered points.
    pub covered_weight: f64,
    /// The weight of those that are no exemplars, which `dpsim` sums over.
    pub joined_weight: f64,
    /// The weight of the unassigned points.
    pub unassigned_weight: f64,
    /// The weight of the lightest cluster.
    pub smallest: f64,
    /// The weight of the heaviest cluster.
    pub largest: f64,
}

impl Census {
    pub(crate) fn new(ranks: &Ranks, clustering: &Clustering, weights: Option<&Weights>) -> Self {
        let weight = |i: usize| weights.map_or(1.0, |weights| weights.values()[i]);
        let mut sums = [0.0; 5];
        for i in clustering.share().own(clustering.points()) {
            let side = usize::from(!clustering.is_member(i));
            sums[side] += 1.0;
            sums[2 + side] += weight(i);
            if side == 0 && clustering.assignment()[i] as usize != i {
                sums[4] += weight(i);
            }
        }
        let [covered, unassigned, covered_weight, unassigned_weight, joined_weight] =
            ranks.sums(sums);
        let (smallest, largest) = ranks.range(&clustering.totals_on(ranks, weight));
        let (covered, unassigned) = (covered as usize, unassigned as usize);
        let is_weighted = weights.is_some();
        Self {
            is_weighted,
            covered,
            unassigned,
            covered_weight,
            joined_weight,
            unassigned_weight,
            smallest,
            largest,
        }
    }

    /// The share of all weight that is covered.
    pub fn share(&self) -> f64 {
        self.covered_weight / (self.covered_weight + self.unassigned_weight)
    }
}
