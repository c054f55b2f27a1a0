//! One input at many preferences.

use sparse_ap::quantile::quantile;
use sparse_ap::{Preference, Similarities};
use sparse_ap_driver::{Observer, Options, Outcome, Subject, SweepPoint, path_matrix_for};
use sparse_ap_points::Pairs;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::reading::Purpose;

/// The preferences to try, and how to solve at each.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// Its own preference is not used.
    pub options: Options,
    /// Numbers or rules. If there are none, `steps` are chosen that run from few clusters to many.
    pub preferences: Vec<Preference>,
    /// See `preferences`.
    pub steps: usize,
}

impl Sweep {
    /// Fails where a run would, whatever its input.
    pub fn check(&self) -> Result<()> {
        self.options.check().map_err(Error::usage)?;
        if self
            .preferences
            .iter()
            .any(|rule| matches!(rule, Preference::Diagonal | Preference::PerPoint(_)))
        {
            return Err(Error::usage("a sweep needs one preference for all points"));
        }
        Ok(())
    }

    /// What its input is to be read for.
    pub fn purpose(&self) -> Purpose {
        Purpose::Clustering {
            preset: self.options.preset,
            has_preference: !self.preferences.is_empty(),
            least_size: None,
        }
    }

    /// One result for each preference, from the lowest up.
    pub fn run(&self, input: &Input, observer: &mut dyn Observer) -> Result<Vec<SweepPoint>> {
        self.check()?;
        let (data, cancel) = (&input.data, observer.cancel());
        let preferences = match &self.preferences[..] {
            [] => spread(data, self.steps),
            given => {
                given.iter().map(|rule| Ok(data.preferences(rule)?[0])).collect::<Result<_>>()?
            }
        };
        let (matrix, pairs);
        let subject = match data {
            Dataset::Graph(graph) | Dataset::Neighbours(_, graph) => Subject::Graph(graph),
            Dataset::AllPairs(points) => {
                matrix = points.matrix_for(&self.options, &cancel)?;
                pairs = Pairs { points, cancel: cancel.clone() };
                matrix.as_ref().map_or(Subject::AllPairs(&pairs), Subject::Graph)
            }
            Dataset::Paths(paths, _) => {
                matrix = path_matrix_for(paths, &self.options)?;
                matrix.as_ref().map_or(Subject::AllPairs(paths), Subject::Graph)
            }
        };
        // A rating fails only when it is cancelled, and the sweep's next step then is too.
        let rate =
            |outcome: &Outcome| Some(data.silhouette(&outcome.clustering, &cancel).ok()??.mean);
        Ok(sparse_ap_driver::sweep(subject, &preferences, &self.options, observer, rate)?)
    }
}

fn spread(data: &Dataset, count: usize) -> Vec<f64> {
    let (points, values) = (data.size().0 as f64, data.similarity_values());
    let at = |q: f64| quantile(&values, q).unwrap_or(0.0);
    let (highest, median) = (at(1.0), at(0.5));
    // A cluster pays for itself once its members' savings add up to the depth of the preference.
    let (members, last) = if data.graph().is_none_or(Similarities::is_full) {
        (points / 8.0, at(0.9))
    } else {
        (values.len() as f64 / points, at(0.75))
    };
    sparse_ap_driver::spread_preferences(
        highest - (highest - median) * members.max(4.0),
        last,
        highest,
        count,
    )
}
