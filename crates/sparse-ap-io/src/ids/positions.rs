//! Ids that count the points.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::error::{Error, Result, fail};
use crate::ids::names::Names;
use crate::setting::Setting;

/// How many points a size or an id may imply beyond those that the edges could name.
const MOST_UNNAMED_POINTS: usize = 20_000_000;

/// Ids that are positions: `base` is the first point, whether it occurs or not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Positions {
    pub base: u32,
    pub size: Option<usize>,
}

impl Positions {
    fn range(self) -> RangeInclusive<i128> {
        self.base.into()
            ..=i128::from(self.base) + self.size.unwrap_or(sparse_ap::MAX_POINTS) as i128 - 1
    }

    #[inline]
    pub fn point(self, id: i128) -> Result<u32> {
        if !self.range().contains(&id) {
            let (first, last) = self.range().into_inner();
            let error = Error::new(format!("id {id} is not a position from {first} to {last}"));
            return Err(if id == 0 {
                error.advise("if ids count from 0", Setting::IndexBase(Some(0)))
            } else {
                error
            });
        }
        Ok((id - i128::from(self.base)) as u32)
    }

    /// The names, given each entry's two points.
    pub fn names(self, columns: &[Vec<u32>], least_size: Option<usize>) -> Result<Names> {
        let last = || columns.iter().filter_map(|column| column.par_iter().max()).max();
        let count = self.size.unwrap_or_else(|| {
            last().map_or(0, |&last| last as usize + 1).max(least_size.unwrap_or(0))
        });
        check_size(count, columns[0].len())?;
        Ok(Names::Counted { first: self.base.into(), count })
    }
}

/// Refuses a claimed size that would take far more memory than the data behind it.
pub fn check_size(points: usize, entries: usize) -> Result<()> {
    if points > 2 * entries + MOST_UNNAMED_POINTS {
        fail!(
            "{points} points with {entries} entries exceed the limit of {MOST_UNNAMED_POINTS} points without any edge"
        );
    }
    Ok(())
}
