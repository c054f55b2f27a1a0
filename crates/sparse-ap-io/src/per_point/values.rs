//! The type that holds values for the points.

use std::path::{Path, PathBuf};

use crate::tables::words;

/// Values for the points, by position or by id, before it is known which points there are.
#[derive(Clone, Debug)]
pub struct PerPoint<T> {
    pub(super) path: Option<PathBuf>,
    /// The heading of the values' column.
    pub(super) heading: Option<String>,
    pub(super) listed: Option<Listed<T>>,
    pub(super) named: Option<Named<T>>,
}

/// Values in the order of the points.
#[derive(Clone, Debug)]
pub(super) struct Listed<T> {
    pub values: Vec<T>,
    /// Whether the first value is a heading if there is one too many.
    pub may_have_heading: bool,
    /// Whether a single value stands for all points.
    pub may_repeat: bool,
}

/// Ids, each with its value.
#[derive(Clone, Debug)]
pub(super) struct Named<T> {
    pub ids: Vec<String>,
    pub values: Vec<T>,
    pub doubt: Doubt,
    /// Whether other processes have the other rows.
    pub is_part: bool,
}

/// What else the ids could be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Doubt {
    None,
    /// The ids count up from 0 or 1.
    RowNumbers,
    /// The ids are bare numbers.
    Values,
    /// The ids are positions from 0 if no point's id is a number.
    Positions,
}

impl<T> Listed<T> {
    pub fn new(values: Vec<T>) -> Self {
        Self { values, may_have_heading: false, may_repeat: false }
    }
}

impl<T> Named<T> {
    pub fn new(pairs: impl IntoIterator<Item = (String, T)>) -> Self {
        let (ids, values) = pairs.into_iter().unzip();
        Self { ids, values, doubt: Doubt::None, is_part: false }
    }
}

impl<T> PerPoint<T> {
    pub(super) fn new(listed: Option<Listed<T>>, named: Option<Named<T>>) -> Self {
        Self { path: None, heading: None, listed, named }
    }

    /// One value for each point, in their order.
    pub fn listed(values: Vec<T>) -> Self {
        Self::new(Some(Listed::new(values)), None)
    }

    /// Ids with their values.
    pub fn named(pairs: impl IntoIterator<Item = (String, T)>) -> Self {
        Self::new(None, Some(Named::new(pairs)))
    }

    /// Integers with their values. They are ids, or positions from 0 where no point's id is a number.
    pub fn numbered(pairs: impl IntoIterator<Item = (i128, T)>) -> Self {
        let named = Named::new(pairs.into_iter().map(|(key, value)| (key.to_string(), value)));
        Self::new(None, Some(Named { doubt: Doubt::Positions, ..named }))
    }

    /// The file that the values came from, if any.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The heading of their column, if it calls them costs.
    pub fn cost_heading(&self) -> Option<&str> {
        self.heading.as_deref().filter(|heading| words::heads_cost(heading))
    }

    /// The number of points, if the values may go by position.
    pub fn size(&self) -> Option<usize> {
        self.listed.as_ref().map(|listed| listed.values.len()).filter(|&size| size > 1)
    }
}
