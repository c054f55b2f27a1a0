//! Which ids and numbers to take from a table, and which are allowed.

use std::ops::RangeInclusive;

use crate::error::{Error, Result, excerpt, fail};
use crate::ids::interner::plain_key;
use crate::ids::positions::Positions;
use crate::ids::shared::SharedInterner;
use crate::setting::{Sense, Setting};
use crate::tables::filter::{Filter, Tested};
use crate::tables::schema::Schema;

/// Stands for a blank among free texts, since no id is empty and `NA` is a text like any other.
pub(crate) const BLANK_TEXT: &str = "\0";

/// Which numbers a column may hold besides the finite ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Allow {
    #[default]
    Finite,
    /// `-inf`, for a missing similarity.
    MinusInfinity,
    /// `inf`, for a missing distance.
    Infinity,
    /// Both infinities, but no NaN.
    Infinities,
    Anything,
}

impl Allow {
    /// The infinity that stands for a missing pair.
    pub fn missing(sense: Sense) -> Self {
        if sense == Sense::Distances { Self::Infinity } else { Self::MinusInfinity }
    }

    /// The value of a pair that has no edge.
    pub fn no_edge(self) -> f64 {
        if self == Self::Infinity { f64::INFINITY } else { f64::NEG_INFINITY }
    }
}

/// What to take from each row.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadPlan {
    pub ids: Vec<usize>,
    pub numbers: Vec<usize>,
    pub allow: Allow,
    /// If given, ids must be such positions, and are returned as points instead of keys.
    pub positions: Option<Positions>,
    /// A row whose second id is `*` only names its first, unless it has a real value.
    pub skips_no_hits: bool,
    /// A column that declares the direction of each edge, and what it must say in every row.
    pub direction: Option<(usize, String)>,
    /// Those of `ids` that hold labels or vectors, which may be blank.
    pub blank_ids: Vec<usize>,
    /// The one of `blank_ids` that holds free text.
    pub text: Option<usize>,
    /// The caller checks any line of counts, as one of points and edges.
    pub lists_edges: bool,
    /// Makes one value of each row's numbers.
    pub filter: Option<Filter>,
}

impl ReadPlan {
    /// Takes columns of `ids`, and of `numbers` that may be infinite or missing.
    pub fn of_any(ids: Vec<usize>, numbers: Vec<usize>) -> Self {
        Self { ids, numbers, allow: Allow::Anything, ..Self::default() }
    }

    /// The columns of numbers that are kept, rather than only tested.
    fn values(&self) -> &[usize] {
        self.filter
            .as_ref()
            .map_or(&self.numbers, |filter| &self.numbers[..filter.has_value.into()])
    }

    /// The ids that have their keys before any row is read.
    pub fn known_ids(&self) -> SharedInterner {
        SharedInterner::new(
            self.filter.as_ref().map(|filter| filter.ids.clone()).unwrap_or_default(),
        )
    }

    /// Whether a row is what search tools write for a query without a hit.
    #[inline]
    pub fn is_no_hit<'a>(
        &self,
        text: impl Fn(usize) -> &'a [u8],
        number: impl Fn(usize) -> Option<f64>,
    ) -> bool {
        let is_unset =
            |&column: &usize| number(column).is_none_or(|n| n == 0.0 || n == -1.0 || n.is_nan());
        self.skips_no_hits && text(self.ids[1]) == b"*" && self.values().iter().all(is_unset)
    }

    #[inline]
    pub fn check_direction<'a>(&self, text: impl Fn(usize) -> &'a [u8]) -> Result<()> {
        match &self.direction {
            Some((column, first)) if !text(*column).eq_ignore_ascii_case(first.as_bytes()) => {
                fail!(
                    "this edge is {}, but others are {first:?}", excerpt(text(*column)); "" => Setting::Directed, "" => Setting::Undirected
                )
            }
            _ => Ok(()),
        }
    }

    /// `None` if the id needs an interner.
    #[inline(always)]
    pub fn key(&self, id: &[u8]) -> Result<Option<u32>> {
        match (plain_key(id), self.positions) {
            (Some(key), None) => Ok(Some(key)),
            (Some(key), Some(positions)) => positions.point(key.into()).map(Some),
            (None, _) if id.is_empty() => fail!("an id is missing"),
            (None, None) => Ok(None),
            (None, Some(positions)) => positions.point_of_text(id).map(Some),
        }
    }

    /// A blank label or source is read as a missing one, since no id is empty.
    #[inline]
    pub fn spelling<'a>(&self, column: usize, id: &'a [u8]) -> &'a [u8] {
        let is_source = || self.ids.iter().skip(2).any(|&source| source == column);
        match id {
            [] if self.text == Some(column) => BLANK_TEXT.as_bytes(),
            [] if self.blank_ids.contains(&column) || is_source() => b"NA",
            _ => id,
        }
    }

    /// Adds to the `error` of a feature whose it is, and what would help.
    #[cold]
    pub fn of_point<'a>(&self, mut error: Error, text: impl Fn(usize) -> &'a [u8]) -> Error {
        if self.allow != Allow::Finite {
            return error;
        } else if let Some(&id) = self.ids.first().filter(|id| !self.blank_ids.contains(id)) {
            error.message.insert_str(0, &format!("point {}: ", excerpt(text(id))));
        }
        error.message += "; fill it in, or drop the row";
        error.advise("to leave the column out", Setting::Columns)
    }

    /// The error for some `text` where a number belongs.
    #[cold]
    pub fn no_number(&self, text: &[u8], column: usize, schema: &Schema) -> Error {
        let (text, name) = (excerpt(text), schema.describe(column));
        let error = Error::new(format!("{text} in {name} is not a number"));
        if !self.lists_edges || schema.is_numeric(column) {
            return error;
        }
        error.advise("for edges without values", schema.choice(self.ids[..2].iter().copied()))
    }

    /// A `number` of a `row`, if it is allowed. Anything is, in a row that the filter will drop.
    #[inline]
    pub fn checked(
        &self,
        number: f64,
        column: usize,
        schema: &Schema,
        row: impl Fn(usize) -> Option<f64>,
    ) -> Result<f64> {
        let fails = |(tested, range): &(Tested, RangeInclusive<f64>)| match *tested {
            Tested::Number(place) => !row(self.numbers[place]).is_some_and(|n| range.contains(&n)),
            Tested::Coverage { .. } => false,
        };
        match self.allow {
            _ if number.is_finite() => Ok(number),
            _ if self.filter.iter().flat_map(|filter| &filter.tests).any(fails) => Ok(number),
            Allow::Anything => Ok(number),
            _ if !self.values().contains(&column) => Ok(number),
            Allow::Infinities if !number.is_nan() => Ok(number),
            Allow::MinusInfinity if number < 0.0 => Ok(number),
            Allow::Infinity if number > 0.0 => Ok(number),
            Allow::MinusInfinity if number > 0.0 && self.ids.len() > 1 => fail!(
                "the value in {} is inf; write -inf for a pair that has no similarity", schema.describe(column); "if the values are distances" => Setting::Distances
            ),
            _ if number.is_nan() && self.lists_edges => fail!(
                "the value in {} is missing or NaN", schema.describe(column); "to drop such rows" => Setting::Conditions
            ),
            allow => {
                let what =
                    if number.is_nan() { "missing or NaN".into() } else { number.to_string() };
                let hint = match allow {
                    _ if self.ids.len() < 2 => "",
                    Allow::MinusInfinity => "; write -inf for a pair that has no similarity",
                    Allow::Infinity => "; write inf for a pair that has no distance",
                    _ => "",
                };
                fail!("the value in {} is {what}{hint}", schema.describe(column))
            }
        }
    }
}
