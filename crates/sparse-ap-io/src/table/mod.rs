//! Text, Parquet and arrays as one kind of thing: rows, from which ids and numbers are taken.

pub(crate) mod parquet;
pub(crate) mod words;

use std::path::Path;

use crate::arrays::Workspace;
use crate::error::{Error, Result, excerpt, fail};
use crate::ids::Positions;
use crate::interner::{Interner, plain_key};
use crate::source::{Format, Source};
use crate::text::{Chunks, TextOptions, TextTable, parse_integer};

pub(crate) trait Table {
    fn schema(&self) -> &Schema;

    fn read(self: Box<Self>, request: &Request) -> Result<Columns>;
}

/// What a file holds.
pub(crate) enum Content {
    Table(Box<dyn Table>),
    Arrays(Workspace),
    MatrixMarket(Chunks, Option<u64>),
    Sap(Source),
}

impl Content {
    pub fn open(path: &Path, text: &TextOptions) -> Result<Self> {
        let source = Source::open(path)?;
        let len = source.len;
        let chunks = |source: Source| Chunks::new(source.stream, text.encoding.as_deref());
        Ok(match source.format {
            Format::Text => {
                Self::Table(Box::new(TextTable::new(chunks(source)?, len, text.header)?))
            }
            Format::Parquet => {
                Self::Table(Box::new(parquet::ParquetTable::new(source.into_bytes()?)?))
            }
            Format::MatrixMarket => Self::MatrixMarket(chunks(source)?, len),
            Format::Npy => Self::Arrays(Workspace::from_npy(source.stream)?),
            Format::Npz => Self::Arrays(Workspace::from_npz(&source.into_bytes()?)?),
            Format::Mat => Self::Arrays(Workspace::from_mat(&source.into_bytes()?)?),
            Format::Sap => Self::Sap(source),
        })
    }

    /// The table, or the array that is called `chosen`, has one of the `usual` names, or is alone.
    pub fn into_table(self, chosen: Option<&str>, usual: &[&str]) -> Result<Box<dyn Table>> {
        match self {
            Self::Table(table) => Ok(table),
            Self::Arrays(mut workspace) => {
                Ok(Box::new(workspace.take_dense(chosen, usual)?.into_table()))
            }
            Self::MatrixMarket(..) | Self::Sap(_) => {
                fail!("this file holds a graph, but a table is needed here")
            }
        }
    }
}

/// What most of a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Integer,
    Real,
    Text,
    Empty,
}

/// What the first rows say about a table.
#[derive(Clone, Debug, Default)]
pub(crate) struct Schema {
    pub headers: Option<Vec<String>>,
    pub kinds: Vec<Kind>,
    /// The number of rows, if it is known before reading them all.
    pub rows: Option<usize>,
    pub sampled: usize,
    /// Whether the first column counts 0, 1, 2 or 1, 2, 3.
    pub counts_up: bool,
    /// The top left corner, up to 3 x 3, with NaN for text.
    pub corner: Vec<Vec<f64>>,
    /// Only text can leave it in doubt whether the first row is a header.
    pub is_text: bool,
    pub comments: Vec<String>,
    /// The lines that were taken as a title or a header.
    pub skipped: Vec<u64>,
}

impl Schema {
    pub fn new(
        headers: Option<Vec<String>>,
        kinds: Vec<Kind>,
        sampled: usize,
        cell: impl Fn(usize, usize) -> Option<f64>,
    ) -> Self {
        let counts_from =
            |first: usize| (0..sampled).all(|row| cell(row, 0) == Some((first + row) as f64));
        let counts_up = sampled > 1 && !kinds.is_empty() && (counts_from(0) || counts_from(1));
        let row = |row| {
            (0..kinds.len().min(3)).map(|column| cell(row, column).unwrap_or(f64::NAN)).collect()
        };
        let corner = (0..sampled.min(3)).map(row).collect();
        Self { headers, kinds, sampled, counts_up, corner, ..Self::default() }
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.kinds.len()
    }

    pub fn header(&self, column: usize) -> Option<&str> {
        Some(self.headers.as_ref()?.get(column)?)
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        matches!(self.kinds[column], Kind::Integer | Kind::Real)
    }

    /// The columns that hold anything.
    pub fn used(&self) -> Vec<usize> {
        (0..self.width()).filter(|&column| self.kinds[column] != Kind::Empty).collect()
    }

    /// What was taken to be no data.
    pub fn notes(&self) -> Vec<String> {
        match self.skipped[..] {
            [] => Vec::new(),
            [line] => vec![format!("line {line} is a header or a title (see --no-header)")],
            [first, .., last] => vec![format!("lines {first} to {last} are a title and a header")],
        }
    }

    pub fn describe(&self, column: usize) -> String {
        match self.header(column).filter(|header| !header.is_empty()) {
            Some(header) => format!("column {} ({})", column + 1, excerpt(header.as_bytes())),
            None => format!("column {}", column + 1),
        }
    }

    /// The column with this heading, or else this number, counted from 1.
    pub fn find(&self, name: &str) -> Result<usize> {
        let headers = self.headers.as_deref().unwrap_or_default();
        let numbered = name
            .parse()
            .ok()
            .filter(|number| (1..=self.width()).contains(number))
            .map(|n: usize| n - 1);
        let named = || headers.iter().position(|header| header == name);
        let loosely = || headers.iter().position(|header| header.eq_ignore_ascii_case(name.trim()));
        let commented = || {
            let words: Vec<_> = self
                .comments
                .last()?
                .split(['#', '%', ' ', ','])
                .filter(|word| !word.is_empty())
                .collect();
            words
                .iter()
                .position(|&word| word == name)
                .filter(|_| headers.is_empty() && words.len() == self.width())
        };
        numbered.or_else(named).or_else(loosely).or_else(commented).ok_or_else(|| {
            let known = if headers.is_empty() {
                "no header".into()
            } else {
                format!("{:?}", &headers[..headers.len().min(20)])
            };
            Error::new(format!(
                "there is no column {name:?}; the table has {} columns, with {known}",
                self.width()
            ))
        })
    }
}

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

    /// Makes room for about `rows` rows, before any is added.
    pub fn reserve(&mut self, rows: usize) {
        self.ids.iter_mut().for_each(|ids| *ids = sparse_ap::memory::with_capacity(rows));
        self.numbers = sparse_ap::memory::with_capacity(rows.saturating_mul(self.width));
    }

    pub fn append(&mut self, other: &Self) {
        self.ids.iter_mut().zip(&other.ids).for_each(|(ids, more)| ids.extend_from_slice(more));
        self.numbers.extend_from_slice(&other.numbers);
        self.rows += other.rows;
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
    move |error| Error::new(format!("row {}: {}", row + 1, error.message))
}
