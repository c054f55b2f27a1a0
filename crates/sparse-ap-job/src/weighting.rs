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
        let mut values = match (given, &self.weights) {
            (Some(given), _) => {
                let (share, names) = (self.data.share(), self.point_names());
                let matched = given.for_points_on(
                    ranks,
                    &share,
                    ValueKind::WEIGHTS,
                    &names,
                    Missing::Refused,
                )?;
                notes.extend(matched.note.map(Note::Reading));
                matched.values
            }
            (None, Some(values)) => values.clone(),
            (None, None) => return Ok(None),
        };
        check_length("weights", self.names.len() - self.sites, values.len())?;
        // A site's weight means nothing, and at 1 it bars nobody from joining it.
        values.resize(self.names.len(), 1.0);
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
            error.in_any_file(given.and_then(PerPoint::path))
        });
        agree(ranks, weights)
    }

    /// Each point's priority, or none at all if none are `given`. Points left out come last.
    pub(crate) fn priorities(
        &self,
        ranks: &Ranks,
        given: Option<&PerPoint<f64>>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<f64>> {
        let Some(given) = given else { return Ok(Vec::new()) };
        let last = Missing::Value(f64::NEG_INFINITY);
        self.leader_numbers(ranks, given, ValueKind::PRIORITIES, last, notes)
    }

    /// The `given` number of each point, or of each site. The points before the sites then get a
    /// finite one that means nothing. Ids that are not in the input are counted in `notes`.
    pub(crate) fn leader_numbers(
        &self,
        ranks: &Ranks,
        given: &PerPoint<f64>,
        kind: ValueKind,
        missing: Missing<f64>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<f64>> {
        let kind = if self.sites > 0 { kind.of_sites() } else { kind };
        let missing = match missing {
            Missing::Usual(all) => Missing::Usual(all[self.first_leader()..].into()),
            other => other,
        };
        let names = self.leader_names();
        let matched = given.for_points_on(ranks, &self.data.share(), kind, &names, missing)?;
        notes.extend(matched.note.map(Note::Reading));
        Ok(self.after_points(matched.values))
    }

    /// The `values` of any sites, after one for each point that widens their range no further.
    fn after_points(&self, mut values: Vec<f64>) -> Vec<f64> {
        let filler = values.iter().copied().find(|value| value.abs() < -sparse_ap::NEVER);
        values.splice(..0, std::iter::repeat_n(filler.unwrap_or(0.0), self.first_leader()));
        values
    }
}
