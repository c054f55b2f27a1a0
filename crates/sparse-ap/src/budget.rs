//! Work follows gain: the one rule by which every search decides whether to go on.
//!
//! A search has a credit of work. Each round takes its work from that credit, and adds the work that
//! its gain is worth. The search ends once nothing is left.

/// What work is worth. Each search has its own unit of work, such as a sweep over its edges or a round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// What a unit of work must gain to pay for itself.
    pub price: f64,
    /// The work that may be done without any gain. The credit starts at this, and never exceeds it.
    pub patience: f64,
}

impl Budget {
    /// What is left of a `credit` after some `work` that made this `gain`.
    pub fn left(self, credit: f64, work: f64, gain: f64) -> f64 {
        // `min` would turn a gain that is no number into a full credit, for ever.
        let earned = Some(gain / self.price).filter(|earned| !earned.is_nan());
        (credit - work + earned.unwrap_or(0.0)).min(self.patience)
    }
}
