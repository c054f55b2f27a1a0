//! Tables that we write, in each format.

use std::io::Write;

use bytemuck::Pod;
use sparse_ap::share::Ranks;

use crate::arrays::array::Array;
use crate::arrays::mat::MatWriter;
use crate::arrays::numpy::write_npy;
use crate::bytes::output::{Output, Writer};
use crate::error::Result;
use crate::ids::names::needs_escape;
use crate::ids::numbers::{number_text, push_real};
use crate::tables::cells::{Cell, Cells};
use crate::tables::merged::{OwnRows, write_with};
#[cfg(feature = "parquet")]
use crate::tables::parquet::write::write_parquet;

/// Whether text tables guard the names that a spreadsheet would run as formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Escape {
    /// Puts an apostrophe before such a name.
    #[default]
    Formulas,
    /// Writes names as they are, in quotes only where a reader could not do without.
    Nothing,
}

/// Named columns of equal length.
#[derive(Clone, Debug)]
pub struct Sheet<'a> {
    /// Each column with its heading.
    pub columns: Vec<(&'a str, Cells<'a>)>,
}

impl Sheet<'_> {
    fn rows(&self) -> usize {
        self.columns.iter().map(|(_, cells)| cells.len()).min().unwrap_or(0)
    }

    /// Writes the format that `extension` names: `csv`, `json`, `parquet`, `mat`, or else TSV.
    pub fn write(&self, extension: &str, escape: Escape, output: &mut Writer<'_>) -> Result<()> {
        let rows = OwnRows::<u8> { ranks: &Ranks::default(), count: self.rows(), keys: &[] };
        self.write_own(&rows, extension, escape, output)
    }

    /// As [`write`](Self::write), for the rows of all processes in the order of their ascending `keys`.
    /// The first has the `output`. Only a process that is alone writes `mat`.
    #[doc(hidden)]
    pub fn write_on<K: Pod + Ord>(
        &self,
        ranks: &Ranks,
        keys: &[K],
        escape: Escape,
        output: Option<&mut Output>,
    ) -> Result<()> {
        let rows = OwnRows { ranks, count: self.rows(), keys };
        write_with(ranks, output, |extension, writer| {
            self.write_own(&rows, extension, escape, writer)
        })
    }

    /// The rows follow even if the start could not be written, since other processes wait for that.
    fn write_own<K: Pod + Ord>(
        &self,
        rows: &OwnRows<'_, K>,
        extension: &str,
        escape: Escape,
        output: &mut Writer<'_>,
    ) -> Result<()> {
        match extension {
            #[cfg(not(feature = "parquet"))]
            "parquet" => crate::error::fail!("this build leaves out Parquet"),
            #[cfg(feature = "parquet")]
            "parquet" => write_parquet(&self.columns, rows, output),
            "mat" if rows.ranks.is_alone() => self.write_mat(&mut MatWriter::new(output)?),
            "json" => {
                let start = output.write_all(b"[");
                rows.write(&|row, text| self.push_json(row, text), ",".len(), output)?;
                Ok(start.and_then(|()| output.write_all(b"\n]\n"))?)
            }
            _ => {
                let delimiter = if extension == "csv" { b',' } else { b'\t' };
                let headings: Vec<_> = self.columns.iter().map(|&(heading, _)| heading).collect();
                let start =
                    writeln!(output, "{}", headings.join(&char::from(delimiter).to_string()));
                rows.write(
                    &|row, text| self.push_delimited(row, delimiter, escape, text),
                    0,
                    output,
                )?;
                Ok(start?)
            }
        }
    }

    /// Rows with spaces between their cells, and no header.
    pub(crate) fn write_bare(&self, escape: Escape, output: &mut Writer<'_>) -> Result<()> {
        let rows = OwnRows::<u8> { ranks: &Ranks::default(), count: self.rows(), keys: &[] };
        rows.write(&|row, text| self.push_delimited(row, b' ', escape, text), 0, output)
    }

    fn push_delimited(&self, row: usize, delimiter: u8, escape: Escape, text: &mut Vec<u8>) {
        for (_, cells) in &self.columns {
            match (cells, cells.get(row)) {
                // A bare quote would hide from a reader which line breaks end a row.
                (Cells::Texts(..), Cell::Text(free)) => {
                    push_name(free, delimiter, escape, free.contains('"'), text)
                }
                (_, cell) => cell.push(delimiter, escape, text),
            }
            text.push(delimiter);
        }
        text.pop();
        text.push(b'\n');
    }

    /// Appends a comma and the row as an object. Nothing fails on its way into memory.
    fn push_json(&self, row: usize, text: &mut Vec<u8>) {
        text.extend_from_slice(b",\n{");
        for (heading, cells) in &self.columns {
            write!(text, "\"{heading}\":").ok();
            match cells.get(row) {
                Cell::Empty => text.extend_from_slice(b"null"),
                Cell::Integer(id) => push_integer(id, text),
                Cell::Real(value) => serde_json::to_writer(&mut *text, &value).unwrap_or(()),
                Cell::Text(name) => serde_json::to_writer(&mut *text, name).unwrap_or(()),
            }
            text.push(b',');
        }
        text.pop();
        text.push(b'}');
    }

    /// One variable per column.
    pub fn write_mat(&self, writer: &mut MatWriter<'_>) -> Result<()> {
        let rows = self.rows();
        for (heading, cells) in &self.columns {
            let exact = |row| match cells.get(row) {
                Cell::Empty => Some(f64::NAN),
                Cell::Integer(id) => (id.unsigned_abs() < 1 << 53).then_some(id as f64),
                Cell::Real(value) => Some(value),
                Cell::Text(_) => None,
            };
            match (0..rows).map(exact).collect::<Option<Vec<_>>>() {
                Some(numbers) => writer.matrix(heading, rows, numbers)?,
                None => writer.texts(heading, (0..rows).map(|row| cells.get(row).to_string()))?,
            }
        }
        Ok(())
    }
}

impl Cell<'_> {
    /// Appends it as a cell of delimited text.
    #[inline(always)]
    pub fn push(self, delimiter: u8, escape: Escape, text: &mut Vec<u8>) {
        match self {
            Self::Empty => {}
            Self::Integer(id) => push_integer(id, text),
            Self::Real(value) => push_real(value, text),
            Self::Text(name) => push_name(name, delimiter, escape, false, text),
        }
    }
}

#[inline(always)]
fn push_integer(id: i128, text: &mut Vec<u8>) {
    match i64::try_from(id) {
        Ok(id) => text.extend_from_slice(itoa::Buffer::new().format(id).as_bytes()),
        Err(_) => text.extend_from_slice(id.to_string().as_bytes()),
    }
}

fn push_name(name: &str, delimiter: u8, escape: Escape, is_quoted: bool, text: &mut Vec<u8>) {
    let marks: &[u8] = match (escape, delimiter) {
        // Spreadsheets also split at commas or semicolons, by locale.
        (Escape::Formulas, _) => b"\"\r\n\t,;",
        (Escape::Nothing, b',') => b"\"\r\n",
        (Escape::Nothing, _) => b"\r\n\t",
    };
    let needs_quotes = is_quoted || name.bytes().any(|byte| byte == delimiter || marks.contains(&byte))
        || name.starts_with('"')
        // Our reader skips comments.
        || escape == Escape::Formulas && name.starts_with(['#', '%'])
        || name.trim() != name;
    let guard = if escape == Escape::Formulas && needs_escape(name) { "'" } else { "" };
    if needs_quotes {
        text.extend_from_slice(format!("\"{guard}{}\"", name.replace('"', "\"\"")).as_bytes());
    } else {
        text.extend_from_slice(guard.as_bytes());
        text.extend_from_slice(name.as_bytes());
    }
}

/// Numbers without a header: as `npy`, as the variable `name` of a `mat` file, or else as text.
pub(crate) fn write_array(
    array: &Array,
    name: &str,
    delimiter: &str,
    output: &mut Output,
) -> Result<()> {
    output.write_with(|extension, writer| match extension {
        "npy" => write_npy(array, writer),
        "mat" => {
            MatWriter::new(writer)?.matrix(name, array.rows, array.clone().transposed()?.values)
        }
        _ => array.values.chunks(array.columns).try_for_each(|row| {
            let cells: Vec<_> = row.iter().copied().map(number_text).collect();
            Ok(writeln!(writer, "{}", cells.join(delimiter))?)
        }),
    })
}
