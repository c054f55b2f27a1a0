//! Delimited text as a table, parsed by all threads while the next chunks are read.

mod chunks;
mod fields;
mod quick;
mod sniff;

use std::borrow::Cow;

use rayon::prelude::*;

pub(crate) use chunks::Chunks;
pub(crate) use fields::{Decimal, Delimiter, Record, Records, is_missing, parse_integer};
use sniff::Layout;

use crate::error::{Error, Result, excerpt, fail};
use crate::interner::Interner;
use crate::table::{Columns, Kind, Request, Schema, Table};

/// How text is written, where its look could mislead.
#[derive(Clone, Debug, Default)]
pub struct TextOptions {
    /// A label such as `windows-1252`. The default is UTF-8, or UTF-16 after a byte-order mark.
    pub encoding: Option<String>,
    /// Whether the first row names the columns. The default goes by its look.
    pub header: Option<bool>,
}

pub(crate) struct TextTable {
    chunks: Chunks,
    layout: Layout,
    /// The number of bytes, if known, which says how much room the rows will need.
    len: Option<u64>,
}

impl TextTable {
    pub fn new(mut chunks: Chunks, len: Option<u64>, has_header: Option<bool>) -> Result<Self> {
        let mut head = chunks.next(Vec::new())?;
        let mut layout = sniff::sniff(&head, chunks.is_empty(), has_header)?;
        // Long comments or wide rows may leave too few rows in one chunk to judge by.
        while layout.schema.sampled < 8 && !chunks.is_empty() && head.len() < 256 << 20 {
            let wanted = 2 * head.len();
            while head.len() < wanted && !chunks.is_empty() {
                head.extend(chunks.next(Vec::new())?);
            }
            layout = sniff::sniff(&head, chunks.is_empty(), has_header)?;
        }
        chunks.put_back(&head[layout.start.0..]);
        Ok(Self { chunks, layout, len })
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
        self.chunks.keep_part(index, count, file, &mut self.layout.start)
    }

    /// Rows of `width` numbers between blanks, whose first is on line `line`, counted from 0.
    pub fn of_numbers(chunks: Chunks, len: Option<u64>, width: usize, line: u64) -> Self {
        let schema = Schema::new(None, vec![Kind::Real; width], 0, |_, _| None);
        let (delimiter, decimal) = (Delimiter::Blanks, Decimal::Point);
        Self {
            chunks,
            layout: Layout { delimiter, decimal, schema, header: Vec::new(), start: (0, line) },
            len,
        }
    }
}

impl Table for TextTable {
    fn schema(&self) -> &Schema {
        &self.layout.schema
    }

    fn read(self: Box<Self>, request: &Request) -> Result<Columns> {
        let Self { mut chunks, layout, len } = *self;
        let lines_before = chunks.skipped_lines();
        let mut next_batch = |spare: Vec<Vec<u8>>| -> Result<Vec<Vec<u8>>> {
            let buffers = spare
                .into_iter()
                .chain(std::iter::repeat(Vec::new()))
                .take(4 * rayon::current_num_threads());
            buffers.map_while(|buffer| (!chunks.is_empty()).then(|| chunks.next(buffer))).collect()
        };
        let (mut all, mut line, mut commented) = (Columns::new(request), layout.start.1, None);
        let (mut batch, mut spare) = (next_batch(Vec::new())?, Vec::new());
        while !batch.is_empty() {
            let parse =
                |chunk| Parser { layout: &layout, request, known: &all.interner }.parse(chunk);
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
                    all.reserve(
                        (part.columns.rows as f64 * 1.2 * len as f64 / chunk.len() as f64) as usize,
                    );
                }
                all.append(&part.columns);
                commented = commented.or(part.commented_row.map(|within| line + within + 1));
                line += part.lines;
            }
            spare = std::mem::replace(&mut batch, next?);
        }
        // Among edges, a comment is in doubt only if such names occur elsewhere.
        let is_in_doubt = || {
            request.ids.len() < 2 && !layout.schema.is_numeric(0)
                || all.interner.texts().any(|id| id.starts_with(['#', '%']))
        };
        if let Some(line) = commented.filter(|_| is_in_doubt()) {
            let message = "this may be a comment or data; put names that start with # or % in quotes, or a space after a comment's mark";
            return Err(Error::new(message).on_line(line));
        }
        all.interner.unescape();
        Ok(all)
    }
}

/// Stands for the key in the row above, while that is still to be looked up.
const AS_ABOVE: u32 = u32::MAX;

/// One chunk's rows. Its lines count from 0.
struct Part<'a> {
    columns: Columns,
    /// Ids that were not known yet, as column, row, line and text. One thread numbers them, in order.
    new_ids: Vec<(usize, usize, u64, Cow<'a, [u8]>)>,
    lines: u64,
    /// The first comment that has the shape of a row.
    commented_row: Option<u64>,
}

impl Part<'_> {
    fn intern_new_ids(&mut self, interner: &mut Interner) -> Result<()> {
        // This only brings their slots into the cache.
        interner.find_all(self.new_ids.iter().map(|(.., id)| &**id));
        for (column, row, line, id) in &self.new_ids {
            self.columns.ids[*column][*row] =
                interner.intern(id).map_err(|error| error.on_line(*line))?;
        }
        if let Some(keys) = self.columns.ids.first_mut().filter(|_| interner.len() > 0) {
            (1..keys.len()).for_each(|row| {
                if keys[row] == AS_ABOVE {
                    keys[row] = keys[row - 1]
                }
            });
        }
        Ok(())
    }
}

struct Parser<'a> {
    layout: &'a Layout,
    request: &'a Request,
    known: &'a Interner,
}

impl Parser<'_> {
    fn parse<'a>(&self, chunk: &'a [u8]) -> Result<Part<'a>> {
        let mut part = Part {
            columns: Columns::new(self.request),
            new_ids: Vec::new(),
            lines: 0,
            commented_row: None,
        };
        part.columns.reserve(memchr::memchr_iter(b'\n', chunk).count() + 1);
        let (mut records, mut record) =
            (Records::new(chunk, self.layout.delimiter), Record::default());
        let quick = quick::Plain::new(self.layout, self.request);
        loop {
            quick.iter().for_each(|quick| quick.read_rows(chunk, &mut records, &mut part));
            if !records.read(&mut record) {
                break;
            } else if record.is_comment {
                if part.commented_row.is_none() && self.is_shaped_like_a_row(&record) {
                    part.commented_row = Some(record.line);
                }
            } else if !self.repeats_header(&record) {
                self.add(&record, &mut part).map_err(|error| error.on_line(record.line))?;
            }
        }
        part.lines = records.line;
        let mut keys = self.known.find_all(part.new_ids.iter().map(|(.., id)| &**id)).into_iter();
        part.new_ids.retain(|&(column, row, ..)| {
            keys.next().flatten().map(|key| part.columns.ids[column][row] = key).is_none()
        });
        Ok(part)
    }

    #[inline]
    fn repeats_header(&self, record: &Record<'_>) -> bool {
        let header = &self.layout.header;
        header.len() == record.fields.len()
            && header.iter().zip(&record.fields).all(|(a, b)| a[..] == b[..])
            && header[0] != b"0"
    }

    fn is_shaped_like_a_row(&self, record: &Record<'_>) -> bool {
        let is_number =
            |&column: &usize| self.layout.decimal.parse(&record.fields[column]).is_some();
        record.fields.len() == self.layout.schema.width()
            && record.fields[0].get(1).is_some_and(|&byte| byte != b' ')
            && self.request.numbers.iter().all(is_number)
    }

    fn add<'a>(&self, record: &Record<'a>, part: &mut Part<'a>) -> Result<()> {
        let Self { layout, request, .. } = *self;
        if record.fields.len() != layout.schema.width() || record.has_open_quote {
            self.check_uneven(record)?;
        }
        let field = |column: usize| record.fields.get(column).map_or(&[][..], |field| field);
        for (place, &column) in request.ids.iter().enumerate() {
            let key = request.key(field(column))?.unwrap_or_else(|| {
                part.new_ids.push((
                    place,
                    part.columns.rows,
                    record.line,
                    record.fields[column].clone(),
                ));
                0
            });
            part.columns.ids[place].push(key);
        }
        for &column in &request.numbers {
            let number = match layout.decimal.parse(field(column)) {
                Some(number) => number,
                None if is_missing(field(column)) => f64::NAN,
                None if field(column).starts_with(b"{") => fail!(
                    "networkx's attributes cannot be read; use write_weighted_edgelist, or data=False"
                ),
                None => fail!(
                    "{} in {} is not a number",
                    excerpt(field(column)),
                    layout.schema.describe(column)
                ),
            };
            part.columns.numbers.push(request.checked(number, column, &layout.schema)?);
        }
        part.columns.rows += 1;
        Ok(())
    }

    /// A row may lack its last fields if delimiters show which those are, and may end in a comment.
    #[cold]
    fn check_uneven(&self, record: &Record<'_>) -> Result<()> {
        let (width, found) = (self.layout.schema.width(), record.fields.len());
        if record.has_open_quote {
            fail!("a quote opens here and never closes");
        }
        let is_allowed = match record.fields.get(width) {
            Some(extra) => extra.starts_with(b"#") || extra.starts_with(b"%"),
            None => {
                self.layout.delimiter != Delimiter::Blanks
                    && self.request.ids.iter().all(|&column| column < found)
            }
        };
        if !is_allowed {
            fail!("this row has {found} fields, but the others have {width}");
        }
        Ok(())
    }
}
