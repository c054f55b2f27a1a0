//! Ids that count the points.

use sparse_ap::simd::greatest;

use crate::error::{Error, Result, excerpt, fail};
use crate::ids::names::Names;
use crate::ids::numbers::parse_integer;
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
    #[inline]
    pub fn point(self, id: i128) -> Result<u32> {
        let first = i128::from(self.base);
        let last = first + self.size.unwrap_or(sparse_ap::MAX_POINTS) as i128 - 1;
        if (first..=last).contains(&id) {
            return Ok((id - first) as u32);
        }
        let error = Error::new(format!("id {id} is not a position from {first} to {last}"));
        let from_zero = Setting::IndexBase(Some(0));
        Err(if id == 0 { error.advise("if ids count from 0", from_zero) } else { error })
    }

    /// As [`point`](Self::point), for an `id` in any spelling.
    pub fn point_of_text(self, id: &[u8]) -> Result<u32> {
        let Some(id) = parse_integer(id) else {
            fail!("id {} is not a whole number, so it cannot be a position", excerpt(id))
        };
        self.point(id)
    }

    /// The names, where so many `entries` mention the points below `end`.
    pub fn names(self, end: usize, entries: usize, least_size: Option<usize>) -> Result<Names> {
        let count = self.size.unwrap_or(end.max(least_size.unwrap_or(0)));
        check_size(count, entries)?;
        Ok(Names::Counted { first: self.base.into(), count })
    }
}

/// One more than the greatest key or point in the `columns`.
pub(crate) fn end_of(columns: &[Vec<u32>]) -> usize {
    columns.iter().filter_map(|keys| greatest(keys)).max().map_or(0, |key| key as usize + 1)
}

/// Refuses a claimed size that would take far more memory than the data behind it.
pub(crate) fn check_size(points: usize, entries: usize) -> Result<()> {
    if points > 2 * entries + MOST_UNNAMED_POINTS {
        fail!(
            "{points} points with {entries} entries exceed the limit of {MOST_UNNAMED_POINTS} points without any edge"
        );
    }
    Ok(())
}
