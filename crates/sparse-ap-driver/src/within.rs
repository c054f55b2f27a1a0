//! A threshold, the options that go with it, and the preferences that rank its results.

use rayon::prelude::*;
use sparse_ap::Preference;
use sparse_ap::share::Ranks;

use crate::error::{Error, refuse, require};
use crate::options::{Options, Preset};

/// One exemplar fewer outweighs this many changes of the priority, each over its whole range.
const EXEMPLAR_IN_PRIORITIES: f64 = 1e3;
/// The least step in priority outweighs this many changes of a similarity, each over its whole range.
const STEP_IN_SIMILARITIES: f64 = 1e2;
/// Finer steps, as a share of the priorities' range, would round the similarities away.
const FINEST_STEP: f64 = 1e-4;

/// What the exemplars within a threshold must be like.
#[derive(Clone, Debug, PartialEq)]
pub struct Within {
    /// Every point has at least this similarity to its exemplar.
    pub similarity: f64,
    /// No two exemplars have that similarity, in either direction, unless both are kept.
    pub is_distinct: bool,
    /// One for each point, or none. Where the count allows, their sum over the exemplars is highest.
    /// Points with `-inf` come last.
    pub priorities: Vec<f64>,
}

impl Within {
    /// With exemplars that may be close, and without priorities.
    pub fn new(similarity: f64) -> Self {
        Self { similarity, is_distinct: false, priorities: Vec::new() }
    }

    /// Fails where a cover with these `options` would, whatever its input.
    pub fn check(&self, options: &Options) -> Result<(), Error> {
        require("the threshold", "a finite number", self.similarity, self.similarity.is_finite())?;
        for &priority in &self.priorities {
            require("a priority", "a finite number", priority, priority < f64::INFINITY)?;
        }
        let (has_count, has_sites) = (options.clusters.is_some(), options.sites > 0);
        let has_costs = options.preference.is_some();
        let is_rule =
            matches!(options.preference, Some(Preference::Auto | Preference::Quantile(_)));
        refuse(&[
            (options.preset == Preset::Matlab, "the MATLAB preset takes no threshold"),
            (
                has_costs && (!has_sites || is_rule),
                "a threshold sets the number of clusters, so it goes with no preference, unless that is what each site costs",
            ),
            (
                has_costs && has_count,
                "a threshold with a number of clusters covers the most, so it goes with no preference",
            ),
            (
                has_costs && !self.priorities.is_empty(),
                "the sites' preferences choose among them, so they take no priorities",
            ),
            (
                has_costs && options.certify,
                "no bound is proved for a threshold with sites that have preferences",
            ),
            (
                self.is_distinct && has_count,
                "distinct exemplars cover every point, so they go with no given number of clusters",
            ),
            (
                self.is_distinct && !options.sizes.is_empty(),
                "distinct exemplars take no limits on the sizes, since a full cluster's other points could have no exemplar",
            ),
            (
                options.sizes.min.is_some(),
                "a threshold takes no least size, since a point with no other within it must be alone",
            ),
            (self.is_distinct && has_sites, "distinct exemplars must be points, and not sites"),
        ])?;
        options.check()
    }

    /// Preferences that order results by count, then by priority, and then by similarities of this `range`.
    pub(crate) fn preferences(
        &self,
        ranks: &Ranks,
        points: usize,
        lowest: f64,
        range: f64,
    ) -> Vec<f64> {
        let mut levels: Vec<_> =
            self.priorities.iter().copied().filter(|priority| priority.is_finite()).collect();
        levels.par_sort_unstable_by(f64::total_cmp);
        levels.dedup();
        let mut levels = ranks.gather(&thinned(levels));
        levels.sort_unstable_by(f64::total_cmp);
        levels.dedup();
        let levels = thinned(levels);
        // Each step is at least the finest, so that no outlier makes the other priorities equal.
        let spread = levels.last().zip(levels.first()).map_or(0.0, |(last, first)| last - first);
        let steps: Vec<_> =
            levels.windows(2).map(|pair| ((pair[1] - pair[0]) / spread).max(FINEST_STEP)).collect();
        let mut heights = vec![0.0];
        steps.iter().for_each(|step| heights.push(heights[heights.len() - 1] + step));
        let least = steps.iter().copied().fold(1.0, f64::min);
        let height = |&priority: &f64| match levels.partition_point(|&level| level < priority) {
            _ if priority == f64::NEG_INFINITY => -least,
            0 => 0.0,
            above => {
                let below = above - 1;
                heights[below]
                    + steps[below] * (priority - levels[below]) / (levels[above] - levels[below])
            }
        };
        let weight = range * STEP_IN_SIMILARITIES / least;
        let place = |i: usize| self.priorities.get(i).map_or(0.0, height);
        (0..points).map(|i| lowest - weight * (EXEMPLAR_IN_PRIORITIES - place(i))).collect()
    }
}

/// Of too many sorted `levels` for the finest step, the ends and others evenly between them.
fn thinned(levels: Vec<f64>) -> Vec<f64> {
    let (most, last) = (FINEST_STEP.recip() as usize, levels.len().saturating_sub(1));
    if last <= most {
        levels
    } else {
        (0..=most).map(|place| levels[place * last / most]).collect()
    }
}
