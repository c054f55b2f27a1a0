//! What the start of a table shows about all of it.

use std::collections::HashSet;

use crate::error::{Error, Result, excerpt, fail};
use crate::ids::numbers::range;
use crate::ids::vectors::vector_length;
use crate::note::Note;
use crate::setting::Setting;
use crate::tables::words::{self, MOST_EDGE_COLUMNS, Meaning};

/// How many rows are looked at.
pub(crate) const SAMPLE: usize = 1000;

/// What most of a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Integer,
    Real,
    Text,
    /// Dates or times, by the column's stored type.
    Time,
    Empty,
}

/// A number, or else text.
#[derive(Clone, Debug)]
pub(crate) struct SampleCell {
    /// NaN for text.
    pub number: f64,
    pub text: String,
}

impl SampleCell {
    pub fn new(number: Option<f64>, text: &[u8]) -> Self {
        let text = if number.is_some() { "".into() } else { String::from_utf8_lossy(text) };
        Self { number: number.unwrap_or(f64::NAN), text: text.into_owned() }
    }

    /// Whether it starts as `2024-01-31` does.
    fn is_date(&self) -> bool {
        let shape = self.text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        shape.take(10).eq(*b"0000-00-00")
    }

    /// A key that is equal for cells that hold the same id.
    pub fn key(&self) -> (u64, &str) {
        (self.number.to_bits(), &self.text)
    }
}

/// A first line of whole numbers, which may count what follows.
#[derive(Clone, Debug)]
pub(crate) struct Counts {
    pub numbers: Vec<f64>,
    /// Counted from 1.
    pub line: u64,
    /// Whether it may be a row too, and so stays among them until all are read.
    pub is_row: bool,
}

impl Counts {
    pub fn question(&self) -> Error {
        let message = match self.is_row {
            true => "may be a row, or may count what follows it",
            false => "is unlike the rows below it, and does not count them",
        };
        let error = Error::new(format!("this first line {message}")).on_line(self.line);
        let error = error.advise("to leave it out", Setting::Header(true));
        if self.is_row { error.advise("to keep it", Setting::Header(false)) } else { error }
    }

    /// Checks the counts against a table that lists no edges, and was read as so many `rows`.
    pub fn check_size(&self, rows: usize, width: usize, is_all_numbers: bool) -> Result<()> {
        let size = [rows.saturating_sub(self.is_row.into()), width].map(|count| count as f64);
        let is_in_doubt = match self.is_row {
            true => is_all_numbers && self.numbers == size && size[0] > size[1],
            false => self.numbers[0] != size[0],
        };
        if is_in_doubt { Err(self.question()) } else { Ok(()) }
    }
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
    /// The first cells of each sampled row.
    pub sample: Vec<Vec<SampleCell>>,
    /// Whether the rows plainly form a matrix: a triangle, or with the names of the columns.
    pub is_matrix: bool,
    /// The columns that pandas stored as its index.
    pub index: Vec<usize>,
    /// The columns of text that say true or false.
    pub truths: Vec<usize>,
    /// The column that names the rows, if the format has one.
    pub id_column: Option<usize>,
    /// The distance that a TSPLIB file declares, such as `GEO`.
    pub metric: Option<String>,
    /// Only text can leave it in doubt whether the first row is a header.
    pub is_text: bool,
    pub comments: Vec<String>,
    pub counts: Option<Counts>,
    /// What was taken to be no data.
    pub notes: Vec<Note>,
}

impl Schema {
    pub fn new(
        headers: Option<Vec<String>>,
        kinds: Vec<Kind>,
        sampled: usize,
        cell: impl Fn(usize, usize) -> Option<SampleCell>,
    ) -> Self {
        let row =
            |row| (0..MOST_EDGE_COLUMNS.min(kinds.len())).map_while(|c| cell(row, c)).collect();
        let sample = (0..sampled).map(row).collect();
        let mut schema = Self { headers, kinds, sampled, sample, ..Self::default() };
        let counts_from =
            |first: usize| (0..sampled).all(|row| schema.number(row, 0) == (first + row) as f64);
        schema.counts_up = sampled > 1 && (counts_from(0) || counts_from(1));
        schema
    }

    /// Sees whether the `names` of the sampled rows are those of the columns. An empty column is
    /// then part of a triangle.
    pub fn find_matrix(&mut self, names: &[&[u8]]) {
        let headings: HashSet<_> = self.headers.iter().flatten().map(String::as_bytes).collect();
        let distinct: HashSet<_> = names.iter().copied().filter(|name| !name.is_empty()).collect();
        let is_square = self.rows.is_none_or(|rows| rows + 1 == self.width());
        let are_distinct = names.len() > 1 && distinct.len() == names.len();
        if is_square && are_distinct && distinct.is_subset(&headings) {
            self.make_matrix();
        }
    }

    /// Finds the index of pandas, under these `headings` or its usual ones. Gives its column if it has one.
    pub fn find_index(&mut self, headings: &[String]) -> Option<usize> {
        let is_index =
            |own: &str| own.starts_with("__index_level_") || headings.iter().any(|h| h == own);
        self.index = (0..self.width()).filter(|&c| self.header(c).is_some_and(is_index)).collect();
        self.index.first().copied().filter(|_| self.index.len() == 1)
    }

    pub fn make_matrix(&mut self) {
        self.is_matrix = true;
        for kind in self.kinds.iter_mut().filter(|kind| **kind == Kind::Empty) {
            *kind = Kind::Real;
        }
    }

    /// The sampled cells of a column.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &SampleCell> + Clone {
        self.sample.iter().filter_map(move |row| row.get(column))
    }

    /// The sampled ids of some columns.
    pub fn ids(&self, columns: &[usize]) -> HashSet<(u64, &str)> {
        columns.iter().flat_map(|&column| self.column(column)).map(SampleCell::key).collect()
    }

    /// The different pairs of ids that stand in a row, in any of these pairs of `columns`.
    pub fn pairs(&self, columns: &[[usize; 2]]) -> HashSet<[(u64, &str); 2]> {
        let cells = columns.iter().flat_map(|&[a, b]| self.column(a).zip(self.column(b)));
        cells.map(|(a, b)| [a.key(), b.key()]).collect()
    }

    /// How many sampled rows repeat an id of the column `end`, if each id has one value in `column`.
    pub fn repeats(&self, end: usize, column: usize) -> Option<usize> {
        let (ids, pairs) = (self.ids(&[end]).len(), self.pairs(&[[end, column]]).len());
        (ids == pairs).then(|| self.column(end).count() - ids)
    }

    /// The sampled numbers of a column.
    pub fn numbers(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.column(column).map(|cell| cell.number).filter(|number| number.is_finite())
    }

    /// NaN for text, and outside the sample.
    pub fn number(&self, row: usize, column: usize) -> f64 {
        self.sample.get(row).and_then(|row| row.get(column)).map_or(f64::NAN, |cell| cell.number)
    }

    /// Whether a column holds points in time, by its type, or by its heading and its values.
    pub fn holds_times(&self, column: usize) -> bool {
        let (least, most) = range(self.numbers(column));
        let all_within = |from: f64, to: f64| from <= least && least <= most && most < to;
        // From 1985 to 2100, in seconds, milliseconds, microseconds or nanoseconds.
        let is_unix =
            || [1.0, 1e3, 1e6, 1e9].iter().any(|unit| all_within(5e8 * unit, 4.1e9 * unit));
        match self.header(column).map(words::meaning) {
            _ if self.kinds[column] == Kind::Time => true,
            _ if self.kinds[column] == Kind::Text => {
                self.column(column).next().is_some_and(SampleCell::is_date)
            }
            Some(Some(Meaning::Date)) => true,
            Some(Some(Meaning::Time)) => is_unix() || all_within(19e6, 21e6),
            Some(_) => false,
            None => self.is_text && self.kinds[column] == Kind::Integer && is_unix(),
        }
    }

    /// The length of the vectors, if the column holds some as text.
    pub fn vector_length(&self, column: usize) -> Option<usize> {
        let cells = self.column(column).map(|cell| cell.text.as_bytes());
        (self.kinds[column] == Kind::Text).then(|| vector_length(cells))?
    }

    /// `sym`, `asym` or `bip`, if the table starts as those of KONECT do.
    pub fn konect_kind(&self) -> Option<&str> {
        let kind = self.comments.first()?.strip_prefix("% ")?.split(' ').next();
        kind.filter(|kind| ["sym", "asym", "bip"].contains(kind))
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

    /// The columns that hold anything, less a first one whose heading says that it numbers the rows.
    pub fn data_columns(&self) -> Vec<usize> {
        let has_row_numbers = self.header(0).is_some_and(words::is_row_number);
        self.used().into_iter().filter(|&column| column > 0 || !has_row_numbers).collect()
    }

    pub fn describe_all(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.describe(column)).collect()
    }

    pub fn describe(&self, column: usize) -> String {
        match self.header(column).filter(|header| !header.is_empty()) {
            Some(header) => format!("column {} ({})", column + 1, excerpt(header.as_bytes())),
            None => format!("column {}", column + 1),
        }
    }

    /// The first headings, for a message. Empty without a header.
    pub fn headings(&self) -> String {
        /// Enough for the widest tables of pairs, such as those of somalier.
        const MOST_LISTED: usize = 20;
        let mut headers = Vec::from_iter(self.headers.iter().flatten());
        // The places of a vector share one heading.
        headers.dedup();
        let listed = headers.iter().take(MOST_LISTED).map(|header| excerpt(header.as_bytes()));
        let listed = listed.collect::<Vec<_>>().join(", ");
        match headers.len().saturating_sub(MOST_LISTED) {
            0 => listed,
            others => format!("{listed} and {others} more"),
        }
    }

    /// The option that chooses these `columns`, by heading where that can be typed as it is.
    pub fn choice(&self, columns: impl IntoIterator<Item = usize>) -> Setting {
        let name = |column: usize| {
            let is_plain = |heading: &&str| {
                heading.starts_with(char::is_alphabetic)
                    && heading.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
                    && self.find(heading) == Ok(column)
            };
            self.header(column).filter(is_plain).map_or((column + 1).to_string(), String::from)
        };
        Setting::TheseColumns(columns.into_iter().map(name).collect())
    }

    /// The column with this number from 1, this heading, or this name among BLAST's fields.
    pub fn find(&self, name: &str) -> Result<usize> {
        let headers = self.headers.as_deref().unwrap_or_default();
        // R calls unnamed columns V1, V2 and so on.
        let number = name.strip_prefix('V').filter(|_| headers.is_empty()).unwrap_or(name).parse();
        if let Ok(number @ 1..) = number
            && number <= self.width()
        {
            return Ok(number - 1);
        }
        let named = || headers.iter().position(|header| header == name);
        let bare = name.trim().trim_start_matches('#');
        let loosely = || headers.iter().position(|header| header.eq_ignore_ascii_case(bare));
        let commented = || {
            let words = self.comments.last()?.split(['#', '%', ' ', ',']).filter(|w| !w.is_empty());
            let is_header = headers.is_empty() && words.clone().count() == self.width();
            words.clone().position(|word| word == name).filter(|_| is_header)
        };
        let as_field = || {
            let field = words::hit_field(name)?;
            headers.iter().position(|header| words::hit_field(header) == Some(field))
        };
        if let Some(column) = named().or_else(loosely).or_else(commented).or_else(as_field) {
            return Ok(column);
        }
        let known = if headers.is_empty() { "no header".into() } else { self.headings() };
        fail!("there is no column {name:?}; the table has {} columns, with {known}", self.width())
    }
}
