//! Turns the records of one chunk into ids and numbers.

use crate::error::{Error, Result, fail};
use crate::ids::numbers::{is_missing, parse_truth};
use crate::ids::shared::SharedInterner;
use crate::tables::plan::{Allow, ReadPlan};
use crate::tables::reader::ReadRows;
use crate::tables::text::fields::{Delimiter, Record, Records, Syntax};
use crate::tables::text::parsed::ParsedChunk;
use crate::tables::text::quick::Plain;
use crate::tables::text::sniff::Dialect;

pub(crate) struct Parser<'a> {
    pub dialect: &'a Dialect,
    pub plan: &'a ReadPlan,
    pub interner: &'a SharedInterner,
}

impl Parser<'_> {
    /// The rows of `chunk`, in the memory of `columns`.
    pub fn parse<'a>(&self, chunk: &'a [u8], mut columns: ReadRows) -> Result<ParsedChunk<'a>> {
        columns.clear();
        let mut part = ParsedChunk { columns, ..ParsedChunk::default() };
        let (mut records, mut record) =
            (Records::new(chunk, self.dialect.syntax), Record::default());
        let mut quick = Plain::new(self.dialect, self.plan);
        loop {
            if let Some(quick) = &mut quick {
                quick.read_rows(chunk, &mut records, &mut part);
            }
            let start = records.position;
            let has_record = records.read(&mut record);
            part.columns
                .skipped
                .add_gap(part.columns.rows, std::mem::take(&mut records.empty_rows));
            if !has_record {
                break;
            } else if record.is_comment && !self.is_named_by_its_mark(&record) {
                if self.is_shaped_like_a_row(&record) {
                    part.commented_row.get_or_insert(record.line);
                    part.columns.skipped.comments += 1;
                }
            } else if !self.repeats_header(&record) {
                let on_line = |error: Error| error.on_line(record.line);
                if records.line > record.line + 1 && !self.dialect.syntax.trusts_quotes {
                    self.check_quoted_lines(&chunk[start..records.position]).map_err(on_line)?;
                }
                self.add(&record, &mut part).map_err(on_line)?;
            }
        }
        part.lines = records.line;
        part.look_up_ids(self.interner)?;
        part.columns.filter(self.plan)?;
        Ok(part)
    }

    /// Whether this is the header again, where files were joined.
    #[inline]
    fn repeats_header(&self, record: &Record<'_>) -> bool {
        let header = &self.dialect.header;
        header.len() == record.fields.len()
            && header.iter().zip(&record.fields).all(|(a, b)| a[..] == b[..])
            && !header.iter().all(|field| self.dialect.decimal.parse(field).is_some())
    }

    fn fits(&self, record: &Record<'_>) -> bool {
        let is_number =
            |&column: &usize| self.dialect.decimal.parse(&record.fields[column]).is_some();
        record.fields.len() == self.dialect.schema.width()
            && self.plan.numbers.iter().all(is_number)
    }

    fn is_shaped_like_a_row(&self, comment: &Record<'_>) -> bool {
        let could_be_a_name = match comment.fields[0].get(1) {
            Some(&next) => next != b' ',
            None => !self.dialect.schema.is_numeric(0) && !self.plan.numbers.is_empty(),
        };
        self.fits(comment) && could_be_a_name
    }

    /// Whether a `#` or `%` starts a free text, or is the word that a vector belongs to. No comment
    /// is only numbers.
    fn is_named_by_its_mark(&self, comment: &Record<'_>) -> bool {
        self.plan.text == Some(0) && self.fits(comment)
            || comment.fields[0].len() == 1
                && self.plan.numbers.len() > 1
                && self.is_shaped_like_a_row(comment)
    }

    /// Refuses a record of several lines, if each of those would be a sound row by itself.
    #[cold]
    fn check_quoted_lines(&self, text: &[u8]) -> Result<()> {
        // Without numbers, any line of a vector, or of prose with a comma, would pass for a row.
        let is_one_text = text.starts_with(b"\"[") || memchr::memmem::find(text, b", ").is_some();
        if self.plan.numbers.is_empty() && is_one_text {
            return Ok(());
        }
        let syntax = Syntax { has_quotes: false, ..self.dialect.syntax };
        let (mut lines, mut line) = (Records::new(text, syntax), Record::default());
        while lines.read(&mut line) {
            // A quote by itself closes or opens a text that ends or starts with a line break.
            let has_bare_quote = line.fields.iter().any(|field| field[..] == *b"\"");
            if has_bare_quote || !line.is_comment && !self.fits(&line) {
                return Ok(());
            }
        }
        fail!("a quote opens here and swallows the rows below; double it, within quotes")
    }

    fn add<'a>(&self, record: &Record<'a>, part: &mut ParsedChunk<'a>) -> Result<()> {
        let Self { dialect, plan, .. } = *self;
        if record.fields.len() != dialect.schema.width() || record.fault.is_some() {
            self.check_uneven(record)?;
        }
        let field = |column: usize| record.fields.get(column).map_or(&[][..], |field| field);
        plan.check_direction(field)?;
        let cell = |column: usize| dialect.decimal.parse(field(column));
        let is_no_hit = plan.is_no_hit(field, cell);
        part.columns.skipped.no_hits += u64::from(is_no_hit);
        for (place, &column) in plan.ids.iter().enumerate() {
            let column = if is_no_hit { plan.ids[0] } else { column };
            let id = match record.fields.get(column).filter(|id| !id.is_empty()) {
                Some(id) => id.clone(),
                None => plan.spelling(column, b"").into(),
            };
            let key = plan.key(&id)?.unwrap_or_else(|| part.wait_for(id, place, record.line));
            part.columns.ids[place].push(key);
        }
        for &column in &plan.numbers {
            let truth = || {
                parse_truth(field(column))
                    .filter(|_| dialect.schema.truths.binary_search(&column).is_ok())
            };
            let number = match cell(column).or_else(truth) {
                _ if is_no_hit => plan.allow.no_edge(),
                Some(number) => number,
                None if plan.allow == Allow::Anything && field(column) == b"-" => f64::NAN,
                None if is_missing(field(column)) => f64::NAN,
                None if field(column).starts_with(b"{") => fail!(
                    "networkx's attributes cannot be read; use write_weighted_edgelist, or data=False"
                ),
                None => return Err(plan.no_number(field(column), column, &dialect.schema)),
            };
            let number = plan.checked(number, column, &dialect.schema, cell);
            part.columns.numbers.push(number.map_err(|error| plan.of_point(error, field))?);
        }
        part.columns.rows += 1;
        Ok(())
    }

    /// A row may lack its last fields if delimiters show which those are, and may end in a comment
    /// or in tags such as PAF's `tp:A:P`.
    #[cold]
    fn check_uneven(&self, record: &Record<'_>) -> Result<()> {
        let (width, found) = (self.dialect.schema.width(), record.fields.len());
        if let Some(fault) = record.fault {
            fail!("{fault}");
        }
        let is_allowed = match record.fields.get(width) {
            Some(extra) => matches!(extra[..], [b'#' | b'%', ..] | [_, _, b':', _, b':', ..]),
            None => {
                (self.dialect.syntax.delimiter != Delimiter::Blanks || self.dialect.is_triangle)
                    && self.plan.ids.iter().all(|&c| c < found || self.plan.blank_ids.contains(&c))
            }
        };
        if !is_allowed {
            fail!("this row has {found} fields, but the others have {width}");
        }
        Ok(())
    }
}
