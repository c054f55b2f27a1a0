//! A column of a table that we write.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use sparse_ap::NO_EXEMPLAR;

use crate::ids::names::Names;
use crate::ids::numbers::number_text;

/// One column. Among names, texts and counts, [`NO_EXEMPLAR`] is an empty cell.
#[derive(Clone, Debug)]
pub enum Cells<'a> {
    /// The names of these points.
    Names(&'a Names, Cow<'a, [u32]>),
    /// The texts of these points.
    Texts(&'a [String], Cow<'a, [u32]>),
    /// Whole numbers.
    Counts(Cow<'a, [u32]>),
    /// Any numbers.
    Reals(Cow<'a, [f64]>),
}

impl Cells<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Names(_, values) | Self::Texts(_, values) | Self::Counts(values) => values.len(),
            Self::Reals(values) => values.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Reals(values) => Cell::Real(values[row]),
            Self::Names(_, values) | Self::Texts(_, values) | Self::Counts(values)
                if values[row] == NO_EXEMPLAR =>
            {
                Cell::Empty
            }
            Self::Counts(values) => Cell::Integer(values[row].into()),
            Self::Texts(texts, points) => Cell::Text(&texts[points[row] as usize]),
            Self::Names(Names::Texts(ids), points) => Cell::Text(&ids[points[row] as usize]),
            Self::Names(names, points) => {
                names.integer(points[row]).map_or(Cell::Empty, Cell::Integer)
            }
        }
    }
}

/// What a column has in one row.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Cell<'a> {
    Empty,
    Integer(i128),
    Real(f64),
    Text(&'a str),
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Empty => Ok(()),
            Self::Integer(id) => id.fmt(f),
            Self::Real(value) => f.write_str(&number_text(value)),
            Self::Text(text) => f.write_str(text),
        }
    }
}
