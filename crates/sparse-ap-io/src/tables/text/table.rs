//! Delimited text as a table, parsed by all threads while the next chunks are read and the last
//! ones are stored.

use rayon::prelude::*;

use crate::bytes::chunks::{ChunkBatch, Chunks};
use crate::error::{Error, Result};
use crate::ids::numbers::Decimal;
use crate::setting::Setting;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::{ReadRows, TableReader};
use crate::tables::schema::{Kind, Schema};
use crate::tables::text::fields::{Delimiter, Syntax};
use crate::tables::text::parser::Parser;
use crate::tables::text::sniff::{Dialect, Sniff, TextOptions};

/// Enough that threads seldom wait for the last chunk of a batch.
const CHUNKS_PER_THREAD: usize = 4;
/// Long comments or wide rows may leave fewer rows in one chunk, which are too few to judge by.
const FEWEST_SAMPLED: usize = 8;
/// The search for those rows ends after so many bytes.
const LONGEST_HEAD: usize = 256 << 20;

pub(crate) struct TextTable {
    chunks: Chunks,
    dialect: Dialect,
}

impl TextTable {
    pub fn new(mut chunks: Chunks, options: &TextOptions, sniff: Sniff) -> Result<Self> {
        let mut head = chunks.next()?;
        let mut dialect = sniff(&head, chunks.is_empty(), options)?;
        while !chunks.is_empty()
            && (dialect.schema.sampled < FEWEST_SAMPLED && head.len() < LONGEST_HEAD
                || dialect.end.is_some())
        {
            let wanted = 2 * head.len();
            while head.len() < wanted && !chunks.is_empty() {
                head.extend(chunks.next()?);
            }
            dialect = sniff(&head, chunks.is_empty(), options)?;
        }
        chunks.put_back(&head[dialect.start.0..dialect.end.unwrap_or(head.len())]);
        Ok(Self { chunks, dialect })
    }

    /// Rows of `width` numbers between blanks, whose first is on line `line`, counted from 0.
    pub fn of_numbers(chunks: Chunks, width: usize, line: u64) -> Self {
        let schema = Schema::new(None, vec![Kind::Real; width], 0, |_, _| None);
        let dialect = Dialect {
            syntax: Syntax::new(Delimiter::Blanks),
            decimal: Decimal::Fortran,
            schema,
            header: Vec::new(),
            end: None,
            is_triangle: false,
            start: (0, line),
        };
        Self { chunks, dialect }
    }
}

impl TableReader for TextTable {
    fn schema(&self) -> &Schema {
        &self.dialect.schema
    }

    fn keep_part(&mut self, index: usize, count: usize) -> Result<bool> {
        if self.dialect.end.is_some() {
            return Ok(false);
        }
        self.chunks.keep_part(index, count, &mut self.dialect.start.1).map(|()| true)
    }

    fn read(self: Box<Self>, plan: &ReadPlan) -> Result<ReadRows> {
        let Self { mut chunks, dialect } = *self;
        let width = CHUNKS_PER_THREAD * rayon::current_num_threads();
        let (mut all, interner) = (ReadRows::new(plan), plan.known_ids());
        let (mut line, mut commented) = (dialect.start.1, None);
        let (mut batch, mut next) = (ChunkBatch::default(), ChunkBatch::default());
        // The rows of the batch before, and those of the one before that, whose memory is reused.
        let (mut parsed, mut spare) = (Vec::<ReadRows>::new(), Vec::new());
        chunks.refill(&mut batch, width)?;
        while let texts @ [_, ..] = &batch.chunks()[..] {
            spare.resize_with(texts.len(), || ReadRows::new(plan));
            let parser = Parser { dialect: &dialect, plan, interner: &interner };
            let parse = |(text, columns)| parser.parse(text, columns);
            let ((refilled, appended), parts) = rayon::join(
                || rayon::join(|| chunks.refill(&mut next, width), || all.append(&parsed)),
                || texts.par_iter().copied().zip(spare).map(parse).collect::<Vec<_>>(),
            );
            appended?;
            spare = std::mem::take(&mut parsed);
            for (part, text) in parts.into_iter().zip(texts) {
                let from_here = |error: Error| Error {
                    line: error.line.map(|within| chunks.skipped_lines() + line + within + 1),
                    ..error
                };
                let part = part.map_err(from_here)?;
                if let (0, Some(len)) = (all.rows + parsed.len(), chunks.len) {
                    // The first chunk predicts the number of rows, and a fifth more spares a regrowth.
                    let share = text.len().max(1) as f64 / len as f64;
                    all.expect((part.columns.rows as f64 * 1.2 / share) as usize);
                }
                commented = commented.or(part.commented_row.map(|within| line + within + 1));
                line += part.lines;
                parsed.push(part.columns);
            }
            refilled?;
            std::mem::swap(&mut batch, &mut next);
        }
        all.append(&parsed)?;
        drop((batch, next, parsed, spare));
        all.interner = interner.finish(&mut all.ids);
        // Among edges, a comment is in doubt only if such names occur elsewhere.
        let is_in_doubt = || {
            plan.ids.len() < 2 && !dialect.schema.is_numeric(0)
                || all.interner.par_texts().any(|id| id.starts_with(['#', '%']))
        };
        if let Some(line) = commented.filter(|_| is_in_doubt()) {
            let error =
                Error::new("this may be a comment or data; put a space after a comment's mark");
            return Err(error
                .advise("if all such lines are data", Setting::NoComments)
                .on_line(line));
        }
        if let Some(counts) = dialect.schema.counts.as_ref().filter(|_| !plan.lists_edges) {
            counts.check_size(all.rows, dialect.schema.width(), plan.ids.is_empty())?;
        }
        all.interner.unescape();
        Ok(all)
    }
}
