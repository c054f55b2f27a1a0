//! Which weights apply, and what they mean for each kind of input.

use sparse_ap::{Preference, check_length};
use sparse_ap_driver::{Error as RunError, Observer, Options, Outcome, Weights, cluster_weighted};
use sparse_ap_io::WeightFile;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;
use crate::ranks::all_agree;

/// How many times each point counts. Its similarity to its exemplar is multiplied by that.
#[derive(Clone, Debug, Default)]
pub enum Weighting {
    /// By the input's column of weights if it has one, and otherwise once.
    #[default]
    Own,
    /// One weight for each point.
    Listed(Vec<f64>),
    /// As a file says.
    File(WeightFile),
}

impl Weighting {
    /// `None` if every point counts once.
    pub(crate) fn of(&self, input: &Input) -> Result<Option<Weights>> {
        let share = &input.data.share();
        let values = match (self, &input.weights) {
            (Self::Own, None) => return Ok(None),
            (Self::Own, Some(values)) | (Self::Listed(values), _) => values.clone(),
            (Self::File(file), _) => all_agree(share, file.for_points(&input.names))?,
        };
        check_length("weights", input.names.len(), values.len())?;
        if !share.all_any(values.iter().any(|&value| value != 1.0)) {
            return Ok(None);
        }
        let weights = Weights::all_new(values, share).map(Some).map_err(|error| {
            let error = match error {
                RunError::BadWeight { point, value } => Error::input(format!(
                    "point {:?} has the weight {value}; it must be from 0 to 1e100",
                    input.names.get(point)
                )),
                other => other.into(),
            };
            match self {
                Self::File(WeightFile { path: Some(path), .. }) => error.in_file(path),
                _ => error,
            }
        });
        all_agree(share, weights)
    }

    pub(crate) fn note(&self, input: &Input) -> Option<Note> {
        let Self::File(file) = self else { return None };
        Some(input.data.share().all_total(file.strangers(&input.names)))
            .filter(|&ids| ids > 0)
            .map(|ids| Note::UnusedWeights { ids })
    }
}

impl Dataset {
    /// Each point's preference. A rule reads the input's own similarities, and on all pairs of
    /// points it counts each point as often as its weight says.
    pub(crate) fn weighted_preferences(
        &self,
        weights: Option<&Weights>,
        preference: &Preference,
    ) -> Result<Vec<f64>> {
        let (Self::AllPairs(points), Some(weights)) = (self, weights) else {
            return self.preferences(preference);
        };
        let q = match preference {
            Preference::Auto => 0.5,
            &Preference::Quantile(q) => q,
            given => return self.preferences(given),
        };
        Ok(vec![points.weighted_quantile(weights, q)?; points.count()])
    }

    pub(crate) fn cluster_weighted(
        &self,
        weights: Option<&Weights>,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Outcome> {
        let Some(weights) = weights else { return self.cluster(options, observer) };
        let preferences = self.weighted_preferences(Some(weights), options.preference())?;
        let cancel = observer.cancel();
        self.with_subject(options, &cancel, |subject| {
            cluster_weighted(subject, weights, preferences, options, observer)
        })
    }
}
