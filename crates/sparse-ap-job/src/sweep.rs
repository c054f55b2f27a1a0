//! One input at many preferences.

use sparse_ap::quantile::quantile;
use sparse_ap::share::Ranks;
use sparse_ap::{Preference, Similarities};
use sparse_ap_driver::{Observer, Options, Outcome, SweepPoint, sweep};
use sparse_ap_io::PerPoint;
use sparse_ap_points::quick_silhouette;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::leaders::Leaders;
use crate::purpose::Purpose;

/// The preferences to try, and how to solve at each.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// Its own preference is not used.
    pub options: Options,
    /// Numbers or rules. If there are none, `steps` are chosen that run from few clusters to many.
    pub preferences: Vec<Preference>,
    /// See `preferences`.
    pub steps: usize,
    /// How many times each point counts.
    pub weights: Option<PerPoint<f64>>,
    /// Who may lead.
    pub leaders: Leaders,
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
        let weights = input.weights(&Ranks::default(), self.weights.as_ref(), &mut Vec::new())?;
        let scale = weights.as_ref().map_or(1.0, |weights| {
            let of_points = &weights.values()[..input.names.len() - input.sites];
            of_points.iter().sum::<f64>() / of_points.len() as f64
        });
        let (alone, options) = (&Ranks::default(), self.options.clone());
        let options =
            self.leaders.add_to(alone, input, weights.as_ref(), options, &mut Vec::new())?;
        let resolve =
            |rule| Ok(data.weighted_preferences(&Ranks::default(), weights.as_ref(), rule)?[0]);
        let preferences: Vec<_> = match &self.preferences[..] {
            [] => spread(data, self.steps).into_iter().map(|level| scale * level).collect(),
            given => given.iter().map(resolve).collect::<Result<_>>()?,
        };
        // A rating fails only when it is cancelled, and the sweep's next step then is too.
        let rate = |found: &Outcome| {
            Some(
                quick_silhouette(data.points()?, &found.clustering.member_labels(), &cancel)
                    .ok()??
                    .mean,
            )
        };
        Ok(data.with_subject(&cancel, |subject| {
            sweep(subject, weights.as_ref(), &preferences, &options, observer, rate)
        })?)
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
