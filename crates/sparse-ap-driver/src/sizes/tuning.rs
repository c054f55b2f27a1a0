//! The numbers of the search under size limits.

/// How the search under size limits goes on, at effort 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SizesTuning {
    /// Each step is so many times as stiff as the last, until the loads nearly fit.
    pub growth: f64,
    /// How often the members move before the exemplars do, and after.
    pub sweeps: usize,
    /// The loads nearly fit when this share of the weight is out of bounds.
    pub overload: f64,
    /// A step must gain this share of its scale of costs for each unit of weight, or else it is the last.
    pub price: f64,
    /// Another try follows while settling costs, and the last try gained, this share of the members' shortfall.
    pub retry_price: f64,
    /// The edges that further tries may visit, whatever the size of the input.
    pub allowance: f64,
    /// Those tries end sooner after so many in a row have gained nothing.
    pub patience: f64,
    /// Each level of effort multiplies the allowance and the patience by this, and divides the prices by it.
    pub effort_factor: f64,
    /// On all pairs: where more than this share of the weight is out of bounds, a rough start does as well as a good one.
    pub rough_overload: f64,
    /// On all pairs: the steps on one set of edges.
    pub round_steps: usize,
    /// On all pairs: each point's edges to exemplars.
    pub exemplar_edges: usize,
    /// On all pairs: the candidates that a round draws from a cluster that fits.
    pub drawn: usize,
    /// On all pairs: each point's edges to candidates, for each that is drawn from a cluster.
    pub candidate_edges: usize,
}

impl Default for SizesTuning {
    fn default() -> Self {
        Self {
            growth: 1.5,
            retry_price: 0.1,
            sweeps: 2,
            overload: 0.01,
            price: 1e-2,
            allowance: 1e7,
            patience: 40.0,
            effort_factor: 8.0,
            rough_overload: 0.17,
            round_steps: 3,
            exemplar_edges: 6,
            drawn: 2,
            candidate_edges: 2,
        }
    }
}
