//! The covers of one input at many thresholds.

use std::sync::OnceLock;

use crate::error::Error;
use crate::observer::Observer;
use crate::options::Options;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::solve::solve;
use crate::subject::Subject;
use crate::weights::Weights;
use crate::within::Within;

/// Solves for each of these least `similarities` in place of that of `within`, and hands the outcomes
/// to `record` in that order. They ascend, so the loosest comes first, and its search serves the others.
pub fn covers(
    subject: Subject<'_>,
    weights: Option<&Weights>,
    within: &Within,
    similarities: &[f64],
    options: &Options,
    observer: &mut dyn Observer,
    mut record: impl FnMut(Outcome),
) -> Result<(), Error> {
    if !similarities.is_sorted() {
        return Err(Error::Unsupported("thresholds must run from loose to tight".into()));
    }
    let known = OnceLock::new();
    for &similarity in similarities {
        let within = Within { similarity, ..within.clone() };
        let mut problem = Problem::new(subject, weights, Some(&within), options)?;
        problem.known = Some(&known);
        record(solve(&problem, options, observer)?);
    }
    Ok(())
}
