//! All that was chosen by measuring, in one value. Tests shrink it, so that small inputs reach every path.

use sparse_ap::tuning::GraphTuning;

use crate::all_pairs::PairsTuning;
use crate::covering::crowds::CrowdTuning;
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
    /// For points with very many others within a threshold.
    pub crowds: CrowdTuning,
    /// An update under a threshold searches so many pairs in a moment, rather than rely on the earlier result.
    pub checked_pairs: f64,
    /// With fewer edges, sorting the whole rows of a full matrix is quicker than rounds on parts of them.
    pub nearly_full_edges: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            pairs: PairsTuning::default(),
            graph: GraphTuning::default(),
            sizes: SizesTuning::default(),
            crowds: CrowdTuning::default(),
            checked_pairs: 2e7,
            nearly_full_edges: 400_000,
        }
    }
}

impl Tuning {
    /// For one of hundreds of blocks of points under size limits, whose members will move again. No
    /// block gets the free work of a small input, and each gets few candidates in few rounds.
    pub fn for_blocks() -> Self {
        let Self { pairs, mut graph, sizes, .. } = Self::default();
        graph.work.allowance = 0.0;
        let pairs = PairsTuning { fewest_points: 100, free_points: 0.0, restarts: 0.0, ..pairs };
        let sizes =
            SizesTuning { allowance: 0.0, rough_overload: 0.0, round_steps: 8, drawn: 1, ..sizes };
        Self { pairs: pairs.rough(), graph, sizes, ..Self::default() }
    }
}
