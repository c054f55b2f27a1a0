//! All that was chosen by measuring, in one value. Tests shrink it, so that small inputs reach every path.

use sparse_ap::tuning::GraphTuning;

use crate::all_pairs::PairsTuning;
use crate::sizes::SizesTuning;

/// The solver's tuning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// For points, full matrices and paths.
    pub pairs: PairsTuning,
    /// For sparse graphs, and those of the rounds on all pairs.
    pub graph: GraphTuning,
    /// For limits on the sizes of clusters.
    pub sizes: SizesTuning,
    /// With fewer edges, sorting the whole rows of a full matrix is quicker than rounds on parts of them.
    pub nearly_full_edges: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            pairs: PairsTuning::default(),
            graph: GraphTuning::default(),
            sizes: SizesTuning::default(),
            nearly_full_edges: 400_000,
        }
    }
}
