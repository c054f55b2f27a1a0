//! The ids by which users know their points.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use crate::error::{Result, fail};
use crate::ids::numbers::parse_integer;

/// An integer id, and the width to which zeros or a plus fill it: 0 if none do, and negative after
/// a plus. It is an array so that processes can exchange it.
pub(super) type Numeral = [i128; 2];

/// `None` for a name. `1.0e+00` is only how a program prints 1, but the zero of `02101` is meant.
pub(super) fn numeral(id: &str) -> Option<Numeral> {
    let width = match id.trim_start_matches('-').as_bytes() {
        _ if id.parse::<i128>().is_err() => 0,
        [b'+', ..] => -i128::from(u8::try_from(id.len()).ok()?),
        [b'0', _, ..] => u8::try_from(id.len()).ok()?.into(),
        _ => 0,
    };
    Some([parse_integer(id.as_bytes())?, width])
}

/// One id for each point.
#[derive(Clone, Debug, PartialEq)]
pub enum Names {
    /// `first`, `first + 1`, and so on.
    Counted {
        /// The first id.
        first: i128,
        /// The number of points.
        count: usize,
    },
    /// Any integers.
    Integers(Vec<i128>),
    /// Any text.
    Texts(Vec<String>),
}

impl Names {
    /// Names in the given order.
    pub fn from_integers(ids: Vec<i128>) -> Self {
        if ids.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])) {
            Self::Counted { first: ids.first().copied().unwrap_or(1), count: ids.len() }
        } else {
            Self::Integers(ids)
        }
    }

    /// Names in the given order: integers if all of them plainly are.
    pub fn from_texts(ids: Vec<String>) -> Self {
        let plain = |id: &String| id.parse().ok().filter(|number: &i128| number.to_string() == *id);
        ids.iter().map(plain).collect::<Option<_>>().map_or(Self::Texts(ids), Self::from_integers)
    }

    /// The ids as they were written, which are texts if `are_filled`.
    pub(super) fn from_numerals(ids: &[Numeral], are_filled: bool) -> Self {
        let spelling = |&[id, width]: &Numeral| match width {
            0.. => format!("{id:0width$}", width = width as usize),
            _ => format!("{id:+0width$}", width = -width as usize),
        };
        match are_filled {
            true => Self::Texts(ids.iter().map(spelling).collect()),
            false => Self::Integers(ids.iter().map(|id| id[0]).collect()),
        }
    }

    /// The same ids as numbers if all are integers, with leading zeros or without.
    pub(crate) fn as_numbers(&self) -> Cow<'_, Self> {
        let Self::Texts(ids) = self else { return Cow::Borrowed(self) };
        let numbers: Option<_> = ids.iter().map(|id| id.parse().ok()).collect();
        numbers.map_or(Cow::Borrowed(self), |ids| Cow::Owned(Self::from_integers(ids)))
    }

    /// Whether some id is no integer.
    pub(crate) fn has_words(&self) -> bool {
        matches!(*self.as_numbers(), Self::Texts(_))
    }

    /// Whether the ids are consecutive integers, however those are spelt.
    pub(crate) fn counts_up(&self) -> bool {
        matches!(*self.as_numbers(), Self::Counted { .. })
    }

    /// Whether some id is a number, so that a number from the user is no position.
    pub(crate) fn has_numbers(&self) -> bool {
        let is_number = |id: &String| id.bytes().all(|byte| byte.is_ascii_digit());
        !matches!(self, Self::Texts(ids) if !ids.iter().any(is_number))
    }

    /// Whether ascending integers include one in two spellings, such as `7` and `007`.
    pub(crate) fn has_two_spellings(&self) -> bool {
        matches!((self, &*self.as_numbers()), (Self::Texts(_), Self::Integers(ids)) if ids.windows(2).any(|two| two[0] == two[1]))
    }

    /// As [`from_texts`](Self::from_texts), but refuses a name that occurs twice.
    pub(crate) fn distinct(ids: Vec<String>) -> Result<Self> {
        let mut rows = HashMap::with_capacity(ids.len());
        for (row, id) in (1..).zip(&ids) {
            if let Some(earlier) = rows.insert(id, row) {
                fail!("rows {earlier} and {row} have the same id, {id:?}");
            }
        }
        Ok(Self::from_texts(ids))
    }

    /// These names, and then some `others`, which may repeat them.
    pub fn followed_by(self, others: Self) -> Self {
        let integers = |names: &Self| -> Option<Vec<_>> {
            (0..names.len() as u32).map(|point| names.integer(point)).collect()
        };
        let texts = |names: Self| match names {
            Self::Texts(ids) => ids,
            _ => (0..names.len() as u32).map(|point| names.get(point).into()).collect(),
        };
        match (integers(&self), integers(&others)) {
            (Some(first), Some(second)) => Self::from_integers([first, second].concat()),
            _ => Self::Texts(texts(self).into_iter().chain(texts(others)).collect()),
        }
    }

    /// The names in a `range` of places.
    ///
    /// # Panics
    /// If the range goes beyond the names, as indexing a slice does.
    pub fn part(&self, range: Range<usize>) -> Cow<'_, Self> {
        Cow::Owned(match self {
            _ if range == (0..self.len()) => return Cow::Borrowed(self),
            Self::Counted { first, .. } => Self::Counted {
                first: first.saturating_add(range.start as i128),
                count: range.len(),
            },
            Self::Integers(ids) => Self::from_integers(ids[range].into()),
            Self::Texts(ids) => Self::from_texts(ids[range].into()),
        })
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        match self {
            Self::Counted { count, .. } => *count,
            Self::Integers(ids) => ids.len(),
            Self::Texts(ids) => ids.len(),
        }
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A point's id.
    ///
    /// # Panics
    /// If `point` is out of range, as indexing a slice does.
    pub fn get(&self, point: u32) -> Cow<'_, str> {
        match self {
            Self::Texts(ids) => ids[point as usize].as_str().into(),
            _ => self.integer(point).unwrap_or_default().to_string().into(),
        }
    }

    #[inline]
    pub(crate) fn integer(&self, point: u32) -> Option<i128> {
        match self {
            Self::Counted { first, .. } => Some(first.saturating_add(point.into())),
            Self::Integers(ids) => Some(ids[point as usize]),
            Self::Texts(_) => None,
        }
    }

    /// A function from an id to its point. Another file may write integers in another way.
    pub fn finder(&self) -> impl Fn(&str) -> Option<u32> + '_ {
        let (mut texts, mut integers) = (HashMap::new(), HashMap::new());
        // Of rows that share an id, the first is entered last, and so is found.
        let (points, numbers) = (0..self.len() as u32, self.as_numbers());
        if let Self::Texts(ids) = self {
            texts.extend(ids.iter().map(String::as_str).zip(points.clone()).rev());
        }
        if let Self::Integers(ids) = &*numbers {
            integers.extend(ids.iter().copied().zip(points).rev());
        }
        let by_number = move |id: &str| match *numbers {
            Self::Counted { first, count } => {
                let point = u32::try_from(parse_integer(id.as_bytes())?.checked_sub(first)?).ok();
                point.filter(|&point| (point as usize) < count)
            }
            _ => integers.get(&parse_integer(id.as_bytes())?).copied(),
        };
        move |id| texts.get(id).copied().or_else(|| by_number(id))
    }
}

/// Whether a spreadsheet would run the name, or would after [`unescaped`] has taken apostrophes off.
pub(crate) fn needs_escape(name: &str) -> bool {
    name.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// The name without the apostrophe that guards it in a table, if it has one.
pub(crate) fn unescaped(name: &str) -> Option<&str> {
    name.strip_prefix('\'').filter(|name| needs_escape(name))
}

/// Whether stored `bytes` are no text, but a key such as a hash.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes.contains(&0) || str::from_utf8(bytes).is_err()
}
