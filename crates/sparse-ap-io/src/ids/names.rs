//! The ids by which users know their points.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use crate::error::{Result, fail};
use crate::ids::numbers::parse_integer;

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

    /// A function from an id, as another file may write it, to its point.
    pub fn finder(&self) -> impl Fn(&str) -> Option<u32> + '_ {
        let (mut texts, mut integers) = (HashMap::new(), HashMap::new());
        // Of rows that share an id, the first is entered last, and so is found.
        let points = 0..self.len() as u32;
        match self {
            Self::Counted { .. } => {}
            Self::Integers(ids) => integers.extend(ids.iter().copied().zip(points).rev()),
            Self::Texts(ids) => texts.extend(ids.iter().map(String::as_str).zip(points).rev()),
        }
        move |id| match self {
            Self::Counted { first, count } => {
                let point = u32::try_from(parse_integer(id.as_bytes())?.checked_sub(*first)?).ok();
                point.filter(|&point| (point as usize) < *count)
            }
            Self::Integers(_) => integers.get(&parse_integer(id.as_bytes())?).copied(),
            Self::Texts(_) => texts.get(id).copied(),
        }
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
