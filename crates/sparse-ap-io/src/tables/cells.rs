//! A column of a table that we write.

use std::borrow::Cow;

use sparse_ap::NO_EXEMPLAR;

use crate::ids::names::Names;
use crate::ids::numbers::{number_text, push_real};

/// One column. Among names and counts, [`NO_EXEMPLAR`] is an empty cell.
#[derive(Clone, Debug)]
pub enum Cells<'a> {
    /// The names of these points.
    Names(&'a Names, Cow<'a, [u32]>),
    /// Whole numbers.
    Counts(Cow<'a, [u32]>),
    /// Any numbers.
    Reals(Cow<'a, [f64]>),
}

impl Cells<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Names(_, values) | Self::Counts(values) => values.len(),
            Self::Reals(values) => values.len(),
        }
    }

    #[inline]
    pub(crate) fn is_missing(&self, row: usize) -> bool {
        matches!(self, Self::Names(_, values) | Self::Counts(values) if values[row] == NO_EXEMPLAR)
    }

    #[inline]
    pub(crate) fn integer(&self, row: usize) -> Option<i128> {
        match self {
            _ if self.is_missing(row) => None,
            Self::Names(names, points) => names.integer(points[row]),
            Self::Counts(values) => Some(values[row].into()),
            Self::Reals(_) => None,
        }
    }

    pub(crate) fn text(&self, row: usize) -> Cow<'_, str> {
        match self {
            _ if self.is_missing(row) => "".into(),
            Self::Names(names, points) => names.get(points[row]),
            Self::Counts(values) => values[row].to_string().into(),
            Self::Reals(values) => number_text(values[row]).into(),
        }
    }

    /// Appends the cell if it is a number, and says whether it was.
    #[inline]
    pub(crate) fn push_number(&self, row: usize, text: &mut Vec<u8>) -> bool {
        match (self, self.integer(row)) {
            (Self::Reals(values), _) => push_real(values[row], text),
            (_, Some(id)) => match i64::try_from(id) {
                Ok(id) => text.extend_from_slice(itoa::Buffer::new().format(id).as_bytes()),
                Err(_) => text.extend_from_slice(id.to_string().as_bytes()),
            },
            (_, None) => return false,
        }
        true
    }
}
