//! Which known classes apply, and how well a result agrees with them.

use sparse_ap::{NO_EXEMPLAR, check_length};
use sparse_ap_driver::adjusted_rand_index;
use sparse_ap_io::{Labels, Matched, PerPoint};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;

impl Input {
    /// The known classes of the points: as `given`, or else by the input's column of labels. They
    /// rate a result, and never change it. What was left out goes into `notes`. Sites have none.
    pub fn labels(
        &self,
        given: Option<&PerPoint<String>>,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Labels>> {
        let names = self.point_names();
        let Matched { values: labels, note } = match (given, &self.labels) {
            (Some(given), _) => given.labels(&names)?,
            (None, Some(labels)) => Matched { values: labels.clone(), note: None },
            (None, None) => return Ok(None),
        };
        check_length("labels", names.len(), labels.classes().len().min(names.len()))?;
        let labels = labels.resized(self.names.len());
        let points = labels.unlabelled() - self.sites;
        if points == names.len() {
            return Err(Error::input("no point has a label"));
        }
        notes.extend(note.map(Note::Reading));
        notes.extend((points > 0).then_some(Note::Unlabelled { points }));
        Ok(Some(labels))
    }
}

/// How well clusters or groups match known classes, on the points that have one and are assigned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agreement {
    /// 1 if they divide the points alike, and about 0 by chance.
    pub adjusted_rand_index: f64,
    /// The share of points whose class is the commonest in their part.
    pub purity: f64,
}

impl Agreement {
    /// `parts` holds each point's cluster or group. `None` if no point with a class has either.
    pub fn new(labels: &Labels, parts: &[u32]) -> Result<Option<Self>> {
        check_length("labels", parts.len(), labels.classes().len())?;
        let pairs = parts.iter().zip(labels.classes()).filter(|(part, _)| **part != NO_EXEMPLAR);
        let mut pairs: Vec<_> = pairs.filter_map(|(&part, &class)| Some((part, class?))).collect();
        if pairs.is_empty() {
            return Ok(None);
        }
        pairs.sort_unstable();
        let commonest = |part: &[(u32, u32)]| part.chunk_by(PartialEq::eq).map(<[_]>::len).max();
        let matches: usize = pairs.chunk_by(|a, b| a.0 == b.0).filter_map(commonest).sum();
        let (parts, classes): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        Ok(Some(Self {
            adjusted_rand_index: adjusted_rand_index(&parts, &classes)?,
            purity: matches as f64 / parts.len() as f64,
        }))
    }
}
