//! Turns the records of one chunk into ids and numbers.

use crate::error::{Result, excerpt, fail};
use crate::ids::interner::Interner;
use crate::ids::numbers::is_missing;
use crate::tables::columns::Columns;
use crate::tables::request::Request;
use crate::tables::text::fields::{Delimiter, Record, Records};
use crate::tables::text::parsed::ParsedChunk;
use crate::tables::text::quick::Plain;
use crate::tables::text::sniff::Dialect;

pub(crate) struct Parser<'a> {
    pub dialect: &'a Dialect,
    pub request: &'a Request,
    pub known: &'a Interner,
}

impl Parser<'_> {
    pub fn parse<'a>(&self, chunk: &'a [u8]) -> Result<ParsedChunk<'a>> {
        let mut part = ParsedChunk {
            columns: Columns::new(self.request),
            new_ids: Vec::new(),
            lines: 0,
            commented_row: None,
        };
        part.columns.expect(memchr::memchr_iter(b'\n', chunk).count() + 1);
        let (mut records, mut record) =
            (Records::new(chunk, self.dialect.delimiter), Record::default());
        let quick = Plain::new(self.dialect, self.request);
        loop {
            if let Some(quick) = &quick {
                quick.read_rows(chunk, &mut records, &mut part);
            }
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
        let header = &self.dialect.header;
        header.len() == record.fields.len()
            && header.iter().zip(&record.fields).all(|(a, b)| a[..] == b[..])
            && header[0] != b"0"
    }

    fn is_shaped_like_a_row(&self, record: &Record<'_>) -> bool {
        let is_number =
            |&column: &usize| self.dialect.decimal.parse(&record.fields[column]).is_some();
        record.fields.len() == self.dialect.schema.width()
            && record.fields[0].get(1).is_some_and(|&byte| byte != b' ')
            && self.request.numbers.iter().all(is_number)
    }

    fn add<'a>(&self, record: &Record<'a>, part: &mut ParsedChunk<'a>) -> Result<()> {
        let Self { dialect, request, .. } = *self;
        if record.fields.len() != dialect.schema.width() || record.has_open_quote {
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
            let number = match dialect.decimal.parse(field(column)) {
                Some(number) => number,
                None if is_missing(field(column)) => f64::NAN,
                None if field(column).starts_with(b"{") => fail!(
                    "networkx's attributes cannot be read; use write_weighted_edgelist, or data=False"
                ),
                None => fail!(
                    "{} in {} is not a number",
                    excerpt(field(column)),
                    dialect.schema.describe(column)
                ),
            };
            part.columns.numbers.push(request.checked(number, column, &dialect.schema)?);
        }
        part.columns.rows += 1;
        Ok(())
    }

    /// A row may lack its last fields if delimiters show which those are, and may end in a comment.
    #[cold]
    fn check_uneven(&self, record: &Record<'_>) -> Result<()> {
        let (width, found) = (self.dialect.schema.width(), record.fields.len());
        if record.has_open_quote {
            fail!("a quote opens here and never closes");
        }
        let is_allowed = match record.fields.get(width) {
            Some(extra) => extra.starts_with(b"#") || extra.starts_with(b"%"),
            None => {
                self.dialect.delimiter != Delimiter::Blanks
                    && self.request.ids.iter().all(|&column| column < found)
            }
        };
        if !is_allowed {
            fail!("this row has {found} fields, but the others have {width}");
        }
        Ok(())
    }
}
