//! Which ids and numbers to take from a table, and which are allowed.

use crate::error::{Result, excerpt, fail};
use crate::ids::interner::plain_key;
use crate::ids::numbers::parse_integer;
use crate::ids::positions::Positions;
use crate::tables::schema::Schema;

/// Which numbers a column may hold besides the finite ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Allow {
    #[default]
    Finite,
    /// `-inf`, for a missing similarity.
    MinusInfinity,
    /// `inf`, for a missing distance.
    Infinity,
    Anything,
}

impl Allow {
    /// The infinity that stands for a missing pair.
    pub fn missing(are_distances: bool) -> Self {
        if are_distances { Self::Infinity } else { Self::MinusInfinity }
    }
}

/// What to take from each row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    pub ids: Vec<usize>,
    pub numbers: Vec<usize>,
    pub allow: Allow,
    /// If given, ids must be such positions, and are returned as points instead of keys.
    pub positions: Option<Positions>,
}

impl Request {
    /// `None` if the id needs an [`Interner`].
    #[inline]
    pub fn key(&self, id: &[u8]) -> Result<Option<u32>> {
        match (plain_key(id), self.positions) {
            (Some(key), None) => Ok(Some(key)),
            (Some(key), Some(positions)) => positions.point(key.into()).map(Some),
            (None, _) if id.is_empty() => fail!("an id is missing"),
            (None, None) => Ok(None),
            (None, Some(positions)) => match parse_integer(id) {
                Some(id) => positions.point(id).map(Some),
                None => {
                    fail!("id {} is not a whole number, so it cannot be a position", excerpt(id))
                }
            },
        }
    }

    #[inline]
    pub fn checked(&self, number: f64, column: usize, schema: &Schema) -> Result<f64> {
        match self.allow {
            _ if number.is_finite() => Ok(number),
            Allow::Anything => Ok(number),
            Allow::MinusInfinity if number < 0.0 => Ok(number),
            Allow::Infinity if number > 0.0 => Ok(number),
            allow => {
                let what =
                    if number.is_nan() { "missing or NaN".into() } else { number.to_string() };
                let hint = match allow {
                    Allow::MinusInfinity => "; write -inf for a pair that has no similarity",
                    Allow::Infinity => "; write inf for a pair that has no distance",
                    _ => "",
                };
                fail!("the value in {} is {what}{hint}", schema.describe(column))
            }
        }
    }
}
