//! What the start of a table shows about all of it.

use crate::error::{Error, Result, excerpt};
use crate::note::Note;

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
    pub fn notes(&self) -> Vec<Note> {
        let ends = self.skipped.first().zip(self.skipped.last());
        ends.map(|(&first, &last)| Note::Preamble { first, last }).into_iter().collect()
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
