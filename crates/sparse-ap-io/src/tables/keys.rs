//! The keys of ids that are stored as numbers or as text, in a table whose columns have types.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::error::{Result, fail};
use crate::ids::interner::{IDS_PER_TASK, PLAIN_KEYS};
use crate::ids::lookup::NO_KEY;
use crate::ids::numbers::number_text;
use crate::ids::shared::{SharedInterner, Waiting, settle};
use crate::tables::plan::ReadPlan;

/// An id, or a text to show, as it is stored.
#[derive(Clone, Copy)]
pub(crate) enum Id<'a> {
    Integer(i128),
    Real(f64),
    Text(&'a [u8]),
}

impl Id<'_> {
    /// NaN is a blank.
    #[inline]
    pub fn of_number(number: f64) -> Self {
        if number.is_nan() { Self::Text(b"") } else { Self::Real(number) }
    }
}

impl ReadPlan {
    /// The key of an `id` in a `column`. `intern` gives that of one which is not its own.
    #[inline(always)]
    fn key_by<'a>(
        &self,
        column: usize,
        id: Id<'a>,
        intern: impl FnOnce(Cow<'a, [u8]>) -> Result<u32>,
    ) -> Result<u32> {
        let plain = |key: u32| self.positions.map_or(Ok(key), |all| all.point(key.into()));
        let text: Cow<'a, [u8]> = match id {
            Id::Text(text) => self.spelling(column, text).into(),
            Id::Integer(id) if (0..PLAIN_KEYS.into()).contains(&id) => return plain(id as u32),
            Id::Integer(id) => itoa::Buffer::new().format(id).as_bytes().to_vec().into(),
            Id::Real(id) if f64::from(id as u32) == id && (id as u32) < PLAIN_KEYS => {
                return plain(id as u32);
            }
            Id::Real(id) if self.text == Some(column) => number_text(id).into_bytes().into(),
            Id::Real(id) if id.fract() != 0.0 || id.abs() >= 2f64.powi(53) => {
                fail!(
                    "the id {id} is not a whole number below 2^53; if it is an id, read its column as text"
                )
            }
            Id::Real(id) => (id as i64).to_string().into_bytes().into(),
        };
        self.key(&text)?.map_or_else(|| intern(text), Ok)
    }

    /// The key of one `id` in a `column`.
    pub fn key_of(&self, column: usize, id: Id<'_>, interner: &SharedInterner) -> Result<u32> {
        self.key_by(column, id, |text| interner.lock().intern(&text))
    }

    /// Fills in the `keys` of some rows of a `column`, much faster than [`key_of`](Self::key_of).
    /// Where that would fail, the key is [`NO_KEY`].
    pub fn fill_keys<'a>(
        &self,
        column: usize,
        id: impl Fn(usize) -> Id<'a>,
        interner: &SharedInterner,
        keys: &mut [u32],
    ) {
        let (mut waiting, mut above) = (Waiting { ids: Vec::with_capacity(keys.len()) }, NO_KEY);
        for (row, key) in keys.iter_mut().enumerate() {
            above = match id(row) {
                // Most ids that are text start with a letter, and this spares them all other tests.
                Id::Text(name @ [b'A'..=u8::MAX, ..]) if self.positions.is_none() => {
                    waiting.key(name.into(), above)
                }
                id => {
                    self.key_by(column, id, |text| Ok(waiting.key(text, above))).unwrap_or(NO_KEY)
                }
            };
            *key = above;
        }
        settle(keys, &interner.keys(&waiting.ids));
    }

    /// As [`fill_keys`](Self::fill_keys), for so many `rows` on all threads.
    pub fn all_keys<'a>(
        &self,
        column: usize,
        rows: usize,
        id: impl Fn(usize) -> Id<'a> + Sync,
        interner: &SharedInterner,
    ) -> Result<Vec<u32>> {
        let mut keys = sparse_ap::memory::zeroed(rows)?;
        keys.par_chunks_mut(IDS_PER_TASK).enumerate().for_each(|(task, keys)| {
            self.fill_keys(column, |row| id(task * IDS_PER_TASK + row), interner, keys)
        });
        Ok(keys)
    }
}
