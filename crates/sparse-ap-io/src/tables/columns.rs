//! What every table can do, and what is read from one.

use sparse_ap::memory;

use crate::error::{Error, Result, fail};
use crate::ids::interner::Interner;
use crate::tables::request::Request;
use crate::tables::schema::Schema;

pub(crate) trait Table {
    fn schema(&self) -> &Schema;

    fn read(self: Box<Self>, request: &Request) -> Result<Columns>;
}

/// What a [`Request`] asked for.
#[derive(Default)]
pub(crate) struct Columns {
    pub rows: usize,
    /// The keys of each id column.
    pub ids: Vec<Vec<u32>>,
    /// Row by row.
    pub numbers: Vec<f64>,
    pub interner: Interner,
    width: usize,
}

impl Columns {
    pub fn new(request: &Request) -> Self {
        Self {
            ids: vec![Vec::new(); request.ids.len()],
            width: request.numbers.len(),
            ..Self::default()
        }
    }

    /// Asks for room for about `rows` rows, before any is added. That is a guess, so it cannot fail.
    pub fn expect(&mut self, rows: usize) {
        self.ids.iter_mut().for_each(|ids| *ids = memory::with_capacity(rows));
        self.numbers = memory::with_capacity(rows.saturating_mul(self.width));
    }

    /// Makes room for `more` rows.
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        self.ids.iter_mut().try_for_each(|ids| memory::reserve(ids, more))?;
        Ok(memory::reserve(&mut self.numbers, more.saturating_mul(self.width))?)
    }

    pub fn append(&mut self, other: &Self) -> Result<()> {
        self.reserve(other.rows)?;
        self.ids.iter_mut().zip(&other.ids).for_each(|(ids, more)| ids.extend_from_slice(more));
        self.numbers.extend_from_slice(&other.numbers);
        self.rows += other.rows;
        Ok(())
    }

    /// Adds an id to the `place`-th id column.
    pub fn push_id(&mut self, request: &Request, place: usize, id: &[u8]) -> Result<()> {
        let key = match request.key(id)? {
            Some(key) => key,
            None => self.interner.intern(id)?,
        };
        self.ids[place].push(key);
        Ok(())
    }

    /// Adds an id that was stored as a number.
    pub fn push_numeric_id(&mut self, request: &Request, place: usize, id: f64) -> Result<()> {
        if id.fract() != 0.0 || id.abs() >= 2f64.powi(53) {
            fail!("id {id} is not a whole number below 2^53");
        }
        self.push_id(request, place, itoa::Buffer::new().format(id as i64).as_bytes())
    }

    /// The ids of the `place`-th id column, as they were written.
    pub fn spellings(&self, place: usize) -> Vec<String> {
        self.ids[place].iter().map(|&key| self.interner.spelling(key)).collect()
    }
}

/// Drops the `0,1,2` with which pandas heads `width` unnamed columns, if it makes one row more than `rows`.
pub(crate) fn drop_numbered_header(values: &mut Vec<f64>, width: usize, rows: usize) {
    if values.len() == (rows + 1) * width
        && (0..width).all(|column| values[column] == column as f64)
    {
        values.drain(..width);
    }
}

/// Says which row of a binary table is at fault. `row` counts from 0.
pub(crate) fn in_row(row: usize) -> impl Fn(Error) -> Error {
    move |error| Error { message: format!("row {}: {}", row + 1, error.message), ..error }
}
