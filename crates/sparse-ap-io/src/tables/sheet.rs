//! Tables that we write, in each format.

use std::io::Write;
use std::ops::Range;

use rayon::prelude::*;

use crate::arrays::array::Array;
use crate::arrays::mat::MatWriter;
use crate::arrays::numpy::write_npy;
use crate::bytes::output::Writer;
use crate::error::Result;
use crate::ids::names::needs_escape;
use crate::ids::numbers::number_text;
use crate::tables::cells::Cells;
use crate::tables::write_parquet::write_parquet;

/// Rows that one thread formats at a time.
pub(crate) const ROWS_PER_TASK: usize = 1 << 12;

/// Appends the text of a row.
pub(crate) type PushRow<'a> = dyn Fn(usize, &mut Vec<u8>) + Sync + 'a;

/// Whether text tables guard the names that a spreadsheet would run as formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Escape {
    /// Puts an apostrophe before such a name.
    #[default]
    Formulas,
    /// Writes names as they are.
    Nothing,
}

/// Named columns of equal length.
#[derive(Clone, Debug)]
pub struct Sheet<'a> {
    /// Each column with its heading.
    pub columns: Vec<(&'a str, Cells<'a>)>,
}

impl Sheet<'_> {
    pub(crate) fn rows(&self) -> usize {
        self.columns.iter().map(|(_, cells)| cells.len()).min().unwrap_or(0)
    }

    /// Writes the format that `extension` names: `csv`, `json`, `parquet`, `mat`, or else TSV.
    pub fn write(&self, extension: &str, escape: Escape, output: &mut Writer<'_>) -> Result<()> {
        match extension {
            "parquet" => write_parquet(&self.columns, self.rows(), output),
            "mat" => self.write_mat(&mut MatWriter::new(output)?),
            _ => self.write_text(extension, escape, output, |push, skipped, output| {
                self.write_parallel(push, skipped, output)
            }),
        }
    }

    /// Writes `json`, `csv`, or else TSV. `write_rows` writes what the function that it gets makes of
    /// each row, less so many bytes at the start. It is called even after a failure, since other
    /// processes may be waiting for it.
    pub(crate) fn write_text(
        &self,
        extension: &str,
        escape: Escape,
        output: &mut Writer<'_>,
        write_rows: impl FnOnce(&PushRow<'_>, usize, &mut Writer<'_>) -> Result<()>,
    ) -> Result<()> {
        if extension == "json" {
            let start = output.write_all(b"[");
            write_rows(&|row, text| self.push_json(row, text), ",".len(), output)?;
            return Ok(start.and_then(|()| output.write_all(b"\n]\n"))?);
        }
        let delimiter = if extension == "csv" { b',' } else { b'\t' };
        let headings: Vec<_> = self.columns.iter().map(|&(heading, _)| heading).collect();
        let start = writeln!(output, "{}", headings.join(&char::from(delimiter).to_string()));
        write_rows(&|row, text| self.push_delimited(row, delimiter, escape, text), 0, output)?;
        Ok(start?)
    }

    /// Delimited rows without a header.
    pub fn write_rows(&self, delimiter: u8, escape: Escape, output: &mut Writer<'_>) -> Result<()> {
        self.write_parallel(
            &|row, text| self.push_delimited(row, delimiter, escape, text),
            0,
            output,
        )
    }

    fn push_delimited(&self, row: usize, delimiter: u8, escape: Escape, text: &mut Vec<u8>) {
        for (_, cells) in &self.columns {
            cells.push(row, delimiter, escape, text);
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
            if let Cells::Reals(values) = cells {
                serde_json::to_writer(&mut *text, &values[row]).ok();
            } else if cells.is_missing(row) {
                text.extend_from_slice(b"null");
            } else if !cells.push_number(row, text) {
                serde_json::to_writer(&mut *text, &cells.text(row)).ok();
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
            let exact = |row| {
                let id = cells.integer(row).filter(|id| id.unsigned_abs() < 1 << 53);
                id.map(|id| id as f64).or(cells.is_missing(row).then_some(f64::NAN))
            };
            match (cells, (0..rows).map(exact).collect::<Option<Vec<_>>>()) {
                (Cells::Reals(values), _) => {
                    writer.matrix(heading, rows, values.iter().copied())?
                }
                (_, Some(numbers)) => writer.matrix(heading, rows, numbers)?,
                (_, None) => writer.texts(heading, (0..rows).map(|row| cells.text(row)))?,
            }
        }
        Ok(())
    }

    fn write_parallel(
        &self,
        push: &PushRow<'_>,
        mut skipped: usize,
        output: &mut Writer<'_>,
    ) -> Result<()> {
        let rows = self.rows();
        let tasks: Vec<Range<usize>> = (0..rows)
            .step_by(ROWS_PER_TASK)
            .map(|start| start..rows.min(start + ROWS_PER_TASK))
            .collect();
        // One batch is written while the next is formatted.
        let width = 4 * rayon::current_num_threads();
        let (mut texts, mut finished) = (Vec::new(), Vec::new());
        let mut write = |texts: &[Vec<u8>]| {
            texts
                .iter()
                .try_for_each(|text| output.write_all(&text[std::mem::take(&mut skipped)..]))
        };
        for batch in tasks.chunks(width) {
            texts.resize(batch.len(), Vec::new());
            let format_all = || {
                (batch, &mut texts).into_par_iter().for_each(|(rows, text)| {
                    text.clear();
                    rows.clone().for_each(|row| push(row, text))
                })
            };
            rayon::join(|| write(&finished), format_all).0?;
            std::mem::swap(&mut texts, &mut finished);
        }
        Ok(write(&finished)?)
    }
}

impl Cells<'_> {
    /// Appends a cell of delimited text.
    #[inline]
    pub(crate) fn push(&self, row: usize, delimiter: u8, escape: Escape, text: &mut Vec<u8>) {
        if !self.is_missing(row) && !self.push_number(row, text) {
            push_name(&self.text(row), delimiter, escape, text);
        }
    }
}

fn push_name(name: &str, delimiter: u8, escape: Escape, text: &mut Vec<u8>) {
    // Spreadsheets also split at commas or semicolons, by locale, and our reader skips comments.
    let needs_quotes = name.bytes().any(|byte| byte == delimiter || b"\"\r\n\t,;".contains(&byte))
        || name.starts_with(['#', '%'])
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
    extension: &str,
    delimiter: &str,
    output: &mut Writer<'_>,
) -> Result<()> {
    match extension {
        "npy" => write_npy(array, output),
        "mat" => {
            MatWriter::new(output)?.matrix(name, array.rows, array.clone().transposed()?.values)
        }
        _ => array.values.chunks(array.columns).try_for_each(|row| {
            let cells: Vec<_> = row.iter().copied().map(number_text).collect();
            Ok(writeln!(output, "{}", cells.join(delimiter))?)
        }),
    }
}
