//! Which weights apply, and how other numbers for each point are matched to an input.

use sparse_ap::check_length;
use sparse_ap::share::Ranks;
use sparse_ap_driver::{Error as RunError, Weights};
use sparse_ap_io::{Missing, PerPoint, ValueKind};

use crate::error::{Error, Result, agree};
use crate::input::Input;
use crate::note::Note;

impl Input {
    /// How many times each point counts: as `given`, or else by the input's column of weights.
    /// `None` if every point counts once.
    pub(crate) fn weights(
        &self,
        ranks: &Ranks,
        given: Option<&PerPoint<f64>>,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Weights>> {
        let values = match (given, &self.weights) {
            (Some(given), _) => {
                self.numbers(ranks, given, ValueKind::WEIGHTS, Missing::Refused, notes)?
            }
            (None, Some(values)) => values.clone(),
            (None, None) => return Ok(None),
        };
        check_length("weights", self.names.len(), values.len())?;
        if !ranks.any(values.iter().any(|&value| value != 1.0)) {
            return Ok(None);
        }
        let weights = Weights::new_on(ranks, values).map(Some).map_err(|error| {
            let error = match error {
                RunError::BadWeight { point, value } => Error::input(format!(
                    "point {:?} has the weight {value}; it must be from 0 to 1e100",
                    self.names.get(point)
                )),
                other => other.into(),
            };
            given.and_then(PerPoint::path).into_iter().fold(error, Error::in_file)
        });
        agree(ranks, weights)
    }

    /// The `given` number of each point. Ids that are no points are counted in `notes`.
    pub(crate) fn numbers(
        &self,
        ranks: &Ranks,
        given: &PerPoint<f64>,
        kind: ValueKind,
        missing: Missing<f64>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<f64>> {
        let matched = given.for_points_on(ranks, &self.data.share(), kind, &self.names, missing)?;
        notes.extend(matched.note.map(Note::Reading));
        Ok(matched.values)
    }
}
