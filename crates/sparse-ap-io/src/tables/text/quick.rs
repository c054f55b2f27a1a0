//! Reads plain rows quickly: fields with one byte between them, which SIMD comparisons find.
//!
//! It stops at the first row with anything else about it, and leaves that to the general parser.

use std::mem::replace;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use sparse_ap::simd::simd_level;

use crate::ids::numbers::Decimal;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::ReadRows;
use crate::tables::text::digits::{short_decimal, short_integer};
use crate::tables::text::fields::{Delimiter, Records};
use crate::tables::text::parsed::ParsedChunk;
use crate::tables::text::sniff::Dialect;
use crate::tables::text::triples::TripleParser;

/// The bytes that are compared at once.
const WINDOW: usize = 32;

pub(crate) struct Plain<'a> {
    plan: &'a ReadPlan,
    separators: [u8; 2],
    /// Where files were joined, a row that starts with this may be the header again.
    first_heading: Option<&'a [u8]>,
    /// The fields of the row at hand.
    fields: Vec<Range<usize>>,
    has_quotes: bool,
    triples: Option<TripleParser>,
    level: Level,
}

impl<'a> Plain<'a> {
    /// `None` if every row needs the general parser.
    pub fn new(dialect: &'a Dialect, plan: &'a ReadPlan) -> Option<Self> {
        let is_possible = dialect.decimal != Decimal::Comma
            && plan.direction.is_none()
            && (!dialect.syntax.is_arff || plan.ids.is_empty())
            && dialect.schema.width() > 0;
        let separators =
            if let Delimiter::Byte(byte) = dialect.syntax.delimiter { [byte; 2] } else { *b" \t" };
        is_possible.then(|| Self {
            plan,
            separators,
            first_heading: dialect.header.first().map(Vec::as_slice),
            fields: vec![0..0; dialect.schema.width()],
            has_quotes: dialect.syntax.has_quotes,
            triples: TripleParser::new(dialect, plan, separators),
            level: simd_level(),
        })
    }

    pub fn read_rows<'t>(
        &mut self,
        text: &'t [u8],
        records: &mut Records<'t>,
        part: &mut ParsedChunk<'t>,
    ) {
        if let Some(triples) = &mut self.triples {
            let ReadRows { rows, ids, numbers, .. } = &mut part.columns;
            let start = (text, records.position);
            records.position =
                dispatch!(self.level, simd => triples.read_rows(simd, start, ids, numbers));
            records.line += (ids[0].len() - replace(rows, ids[0].len())) as u64;
        }
        dispatch!(self.level, simd => self.read_rows_with(simd, text, records, part));
        let columns = &mut part.columns;
        columns.ids.iter_mut().for_each(|ids| ids.truncate(columns.rows));
        columns.numbers.truncate(columns.rows * self.plan.numbers.len());
        while part.waiting_lines.pop_if(|line| *line == records.line).is_some() {}
        part.waiting.ids.truncate(part.waiting_lines.len());
    }

    /// Ends in the middle of the first row that is not plain.
    #[inline(always)]
    fn read_rows_with<'t, S: Simd>(
        &mut self,
        simd: S,
        text: &'t [u8],
        records: &mut Records<'t>,
        part: &mut ParsedChunk<'t>,
    ) -> Option<()> {
        let plan = self.plan;
        loop {
            let next_row = self.split(simd, text, records.position)?;
            for (place, &column) in plan.ids.iter().enumerate() {
                let field = self.fields[column].clone();
                let key = if let Some(id) = short_integer(text, field.clone()) {
                    plan.positions.map_or(Some(id), |all| all.point(id.into()).ok())?
                } else {
                    let name = Some(&text[field]).filter(|name| is_plain_name(name))?;
                    match plan.key(name).ok()? {
                        Some(key) => key,
                        None => part.wait_for(name.into(), place, records.line),
                    }
                };
                part.columns.ids[place].push(key);
            }
            for &column in &plan.numbers {
                let field = self.fields[column].clone();
                let number = match short_decimal(text, field.clone()) {
                    Some(number) => number,
                    None => {
                        fast_float2::parse(&text[field]).ok().filter(|n: &f64| n.is_finite())?
                    }
                };
                part.columns.numbers.push(number);
            }
            part.columns.rows += 1;
            (records.position, records.line) = (next_row, records.line + 1);
        }
    }

    /// Finds the fields of the row at `start`, without any quotes, and gives the start of the next.
    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, text: &[u8], mut start: usize) -> Option<usize> {
        let (mut window, mut has_ended) = (start, false);
        let (mut stops, mut ends) =
            stops_in(simd, text.get(window..)?.first_chunk()?, self.separators);
        if !text[start].is_ascii_graphic()
            || matches!(text[start], b'#' | b'%')
            || text[start] == self.separators[0]
        {
            return None;
        }
        for field in &mut self.fields {
            while stops == 0 {
                window += WINDOW;
                (stops, ends) = stops_in(simd, text.get(window..)?.first_chunk()?, self.separators);
            }
            let end = window + stops.trailing_zeros() as usize;
            *field = match text[start] {
                _ if has_ended => return None,
                b'"' if self.has_quotes => unquoted(text, start..end)?,
                b'!'..=b'~' => start..end,
                _ => return None,
            };
            has_ended = ends >> stops.trailing_zeros() & 1 != 0;
            (stops, start) = (stops & (stops - 1), end + 1);
        }
        let is_header =
            self.first_heading.is_some_and(|name| text[self.fields[0].clone()] == *name);
        let has_return = text[start - 1] == b'\r' && text.get(start) == Some(&b'\n');
        (has_ended && !is_header).then_some(start + usize::from(has_return))
    }
}

/// A bit for each byte that ends a field, and for each that ends a row.
#[inline(always)]
fn stops_in<S: Simd>(simd: S, bytes: &[u8; WINDOW], [one, other]: [u8; 2]) -> (u64, u64) {
    let bytes = u8x32::load_array_ref(simd, bytes);
    let ends = bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r');
    ((bytes.simd_eq(one) | bytes.simd_eq(other) | ends).to_bitmask(), ends.to_bitmask())
}

/// Whether the general parser would trim nothing, and see no missing hit.
#[inline(always)]
fn is_plain_name(name: &[u8]) -> bool {
    name != b"*" && name.last().is_some_and(u8::is_ascii_graphic)
}

/// The inside of a field that is all within one pair of quotes.
fn unquoted(text: &[u8], field: Range<usize>) -> Option<Range<usize>> {
    let inside = field.start + 1..field.end - 1;
    let is_simple = text[field.start + 1..field.end].iter().position(|&byte| byte == b'"');
    (is_simple == Some(inside.len()) && !inside.is_empty()).then_some(inside)
}
