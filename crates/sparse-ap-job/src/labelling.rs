//! Which known classes apply, and how well a result agrees with them.

use sparse_ap::check_length;
use sparse_ap_driver::adjusted_rand_index;
use sparse_ap_io::{LabelFile, Labels};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;

/// The classes that points are known to have. They rate a result, and never change it.
#[derive(Clone, Debug, Default)]
pub enum Labelling {
    /// Those in the input's column of labels, if it has one.
    #[default]
    Own,
    /// One for each point.
    Listed(Labels),
    /// As a file says.
    File(LabelFile),
}

impl Labelling {
    /// The labels of the input's points, if there are any. What was left out goes into `notes`.
    pub fn of(&self, input: &Input, notes: &mut Vec<Note>) -> Result<Option<Labels>> {
        let (labels, note) = match (self, &input.labels) {
            (Self::Own, None) => return Ok(None),
            (Self::Own, Some(labels)) | (Self::Listed(labels), _) => (labels.clone(), None),
            (Self::File(file), _) => file.for_points(&input.names)?,
        };
        check_length("labels", input.names.len(), labels.classes().len())?;
        let points = labels.unlabelled();
        if points == input.names.len() {
            return Err(Error::input("no point has a label"));
        }
        notes.extend(note.map(Note::Reading));
        notes.extend((points > 0).then_some(Note::Unlabelled { points }));
        Ok(Some(labels))
    }
}

/// How well clusters or groups match known classes, on the points that have one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agreement {
    /// 1 if they divide the points alike, and about 0 by chance.
    pub adjusted_rand_index: f64,
    /// The share of points whose class is the commonest in their part.
    pub purity: f64,
}

impl Agreement {
    /// `parts` holds each point's cluster or group.
    pub fn new(labels: &Labels, parts: &[u32]) -> Result<Self> {
        check_length("labels", parts.len(), labels.classes().len())?;
        let pairs = parts.iter().zip(labels.classes());
        let mut pairs: Vec<_> = pairs.filter_map(|(&part, &class)| Some((part, class?))).collect();
        if pairs.is_empty() {
            return Err(Error::input("no point has a label"));
        }
        pairs.sort_unstable();
        let commonest = |part: &[(u32, u32)]| part.chunk_by(PartialEq::eq).map(<[_]>::len).max();
        let matches: usize = pairs.chunk_by(|a, b| a.0 == b.0).filter_map(commonest).sum();
        let (parts, classes): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        Ok(Self {
            adjusted_rand_index: adjusted_rand_index(&parts, &classes)?,
            purity: matches as f64 / parts.len() as f64,
        })
    }
}
