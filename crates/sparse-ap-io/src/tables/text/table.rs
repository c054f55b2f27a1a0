//! Delimited text as a table, parsed by all threads while the next chunks are read.

use rayon::prelude::*;

use crate::bytes::chunks::Chunks;
use crate::error::{Error, Result};
use crate::ids::numbers::Decimal;
use crate::setting::Setting;
use crate::tables::columns::{Columns, Table};
use crate::tables::request::Request;
use crate::tables::schema::{Kind, Schema};
use crate::tables::text::fields::{Delimiter, Syntax};
use crate::tables::text::parser::Parser;
use crate::tables::text::sniff::{Dialect, sniff};

/// How text is written, where its look could mislead.
#[derive(Clone, Debug, Default)]
pub struct TextOptions {
    /// A label such as `windows-1252`. The default is UTF-8, or UTF-16 after a byte-order mark.
    pub encoding: Option<String>,
    /// Whether the first row names the columns. The default goes by its look.
    pub header: Option<bool>,
    /// Lines that start with `#` or `%` are data.
    pub has_no_comments: bool,
}

pub(crate) struct TextTable {
    chunks: Chunks,
    dialect: Dialect,
    /// The number of bytes, if known, which says how much room the rows will need.
    len: Option<u64>,
}

impl TextTable {
    pub fn new(mut chunks: Chunks, len: Option<u64>, options: &TextOptions) -> Result<Self> {
        let mut head = chunks.next(Vec::new())?;
        let sniff =
            |head: &[u8], is_whole| sniff(head, is_whole, options.header, !options.has_no_comments);
        let mut dialect = sniff(&head, chunks.is_empty())?;
        // Long comments or wide rows may leave too few rows in one chunk to judge by.
        while dialect.schema.sampled < 8 && !chunks.is_empty() && head.len() < 256 << 20 {
            let wanted = 2 * head.len();
            while head.len() < wanted && !chunks.is_empty() {
                head.extend(chunks.next(Vec::new())?);
            }
            dialect = sniff(&head, chunks.is_empty())?;
        }
        chunks.put_back(&head[dialect.start.0..]);
        Ok(Self { chunks, dialect, len })
    }

    /// Leaves this table only the `index`-th of `count` parts of its rows. `file` is the table's own,
    /// if it is neither compressed nor a pipe, so that the other parts need not be read at all.
    pub fn keep_part(
        &mut self,
        index: usize,
        count: usize,
        file: Option<std::fs::File>,
    ) -> Result<()> {
        self.len = self.len.map(|len| len / count as u64);
        self.chunks.keep_part(index, count, file, &mut self.dialect.start)
    }

    /// Rows of `width` numbers between blanks, whose first is on line `line`, counted from 0.
    pub fn of_numbers(chunks: Chunks, len: Option<u64>, width: usize, line: u64) -> Self {
        let schema = Schema::new(None, vec![Kind::Real; width], 0, |_, _| None);
        let dialect = Dialect {
            syntax: Syntax::new(Delimiter::Blanks),
            decimal: Decimal::Fortran,
            schema,
            header: Vec::new(),
            last_line: None,
            is_triangle: false,
            start: (0, line),
        };
        Self { chunks, dialect, len }
    }
}

impl Table for TextTable {
    fn schema(&self) -> &Schema {
        &self.dialect.schema
    }

    fn read(self: Box<Self>, request: &Request) -> Result<Columns> {
        let Self { mut chunks, dialect, len } = *self;
        let lines_before = chunks.skipped_lines();
        let mut next_batch = |spare: Vec<Vec<u8>>| -> Result<Vec<Vec<u8>>> {
            let buffers = spare
                .into_iter()
                .chain(std::iter::repeat(Vec::new()))
                .take(4 * rayon::current_num_threads());
            buffers.map_while(|buffer| (!chunks.is_empty()).then(|| chunks.next(buffer))).collect()
        };
        let (mut all, mut line, mut commented) = (Columns::new(request), dialect.start.1, None);
        let (mut batch, mut spare) = (next_batch(Vec::new())?, Vec::new());
        while !batch.is_empty() {
            let parse =
                |chunk| Parser { dialect: &dialect, request, known: &all.interner }.parse(chunk);
            let (next, parts) = rayon::join(
                || next_batch(spare),
                || batch.par_iter().map(|c| parse(c)).collect::<Vec<_>>(),
            );
            for (part, chunk) in parts.into_iter().zip(&batch) {
                let from_here = |error: Error| Error {
                    line: error.line.map(|within| lines_before() + line + within + 1),
                    ..error
                };
                let mut part = part.map_err(from_here)?;
                part.intern_new_ids(&mut all.interner).map_err(from_here)?;
                if let (0, Some(len)) = (all.rows, len) {
                    all.expect(
                        (part.columns.rows as f64 * 1.2 * len as f64 / chunk.len() as f64) as usize,
                    );
                }
                all.append(&part.columns)?;
                commented = commented.or(part.commented_row.map(|within| line + within + 1));
                line += part.lines;
            }
            spare = std::mem::replace(&mut batch, next?);
        }
        // Among edges, a comment is in doubt only if such names occur elsewhere.
        let is_in_doubt = || {
            request.ids.len() < 2 && !dialect.schema.is_numeric(0)
                || all.interner.texts().any(|id| id.starts_with(['#', '%']))
        };
        if let Some(line) = commented.filter(|_| is_in_doubt()) {
            let error =
                Error::new("this may be a comment or data; put a space after a comment's mark");
            return Err(error
                .advise("if all such lines are data", Setting::NoComments)
                .on_line(line));
        }
        all.interner.unescape();
        Ok(all)
    }
}
