//! Reads the plainest rows in one pass: ids, then numbers, with one byte between them.
//!
//! It stops at the first row with anything else about it, and leaves that to the general parser.

use crate::ids::numbers::Decimal;
use crate::tables::request::Request;
use crate::tables::text::fields::{Delimiter, Records};
use crate::tables::text::parsed::{AS_ABOVE, ParsedChunk};
use crate::tables::text::sniff::Dialect;

pub(crate) struct Plain<'a> {
    request: &'a Request,
    separators: [u8; 2],
}

impl<'a> Plain<'a> {
    /// `None` unless the request is for every column in order, with two ids or none.
    pub fn new(dialect: &Dialect, request: &'a Request) -> Option<Self> {
        let is_everything =
            request.ids.iter().chain(&request.numbers).copied().eq(0..dialect.schema.width());
        // A header among the rows is known by a word where a number belongs.
        let is_safe = dialect.decimal != Decimal::Comma
            && request.ids.len() != 1
            && (dialect.header.is_empty() || !request.numbers.is_empty());
        let separators =
            if let Delimiter::Byte(byte) = dialect.syntax.delimiter { [byte; 2] } else { *b" \t" };
        (is_everything && is_safe).then_some(Self { request, separators })
    }

    pub fn read_rows<'t>(
        &self,
        text: &'t [u8],
        records: &mut Records<'t>,
        part: &mut ParsedChunk<'t>,
    ) {
        // Lists are mostly sorted by their first id, which then need not be looked up again.
        let mut latest = (&text[..0], None);
        loop {
            let (numbers, earlier) = (part.columns.numbers.len(), latest.0);
            let Some((rest, ids)) =
                self.row(&text[records.position..], &mut latest, &mut part.columns.numbers)
            else {
                return part.columns.numbers.truncate(numbers);
            };
            for (place, (column, (id, key))) in part.columns.ids.iter_mut().zip(ids).enumerate() {
                column.push(key.unwrap_or_else(|| {
                    let repeats = place == 0 && std::ptr::eq(id, earlier);
                    if !repeats {
                        part.new_ids.push((place, part.columns.rows, records.line, id.into()));
                    }
                    if repeats { AS_ABOVE } else { 0 }
                }));
            }
            part.columns.rows += 1;
            (records.position, records.line) = (text.len() - rest.len(), records.line + 1);
        }
    }

    /// The text after the row, and its ids with their keys.
    #[inline(always)]
    fn row<'t>(
        &self,
        mut rest: &'t [u8],
        latest: &mut Id<'t>,
        numbers: &mut Vec<f64>,
    ) -> Option<(&'t [u8], [Id<'t>; 2])> {
        let mut ids = [*latest; 2];
        if !self.request.ids.is_empty() {
            let is_same = !latest.0.is_empty()
                && rest.get(latest.0.len()).is_some_and(|&byte| self.separates(byte))
                && rest.starts_with(latest.0);
            if !is_same {
                *latest = self.id(rest)?;
            }
            rest = self.after_separator(&rest[latest.0.len()..])?;
            ids = [*latest, self.id(rest)?];
            rest = &rest[ids[1].0.len()..];
        }
        for &column in &self.request.numbers {
            rest = if column == 0 { rest } else { self.after_separator(rest)? };
            let (number, len) = fast_float2::parse_partial::<f64, _>(rest)
                .ok()
                .filter(|(number, _)| number.is_finite())?;
            numbers.push(number);
            rest = &rest[len..];
        }
        Some((rest.strip_prefix(b"\n").or_else(|| rest.strip_prefix(b"\r\n"))?, ids))
    }

    #[inline(always)]
    fn separates(&self, byte: u8) -> bool {
        (byte == self.separators[0]) | (byte == self.separators[1])
    }

    #[inline(always)]
    fn after_separator<'t>(&self, rest: &'t [u8]) -> Option<&'t [u8]> {
        rest.split_first().filter(|&(&byte, _)| self.separates(byte)).map(|(_, rest)| rest)
    }

    #[inline(always)]
    fn id<'t>(&self, rest: &'t [u8]) -> Option<Id<'t>> {
        if let Some((len, number)) = leading_integer(*rest.first_chunk()?)
            .filter(|&(len, _)| rest[len] <= b' ' || self.separates(rest[len]))
        {
            let key = self
                .request
                .positions
                .map_or(Some(number), |positions| positions.point(number.into()).ok())?;
            return Some((&rest[..len], Some(key)));
        }
        let len = rest
            .iter()
            .position(|&byte| (byte as i8 <= b' ' as i8) | (byte == self.separators[0]))?;
        let id = Some(&rest[..len])
            .filter(|id| !matches!(id, [] | [b'*'] | [b'"' | b'#' | b'%', ..]))?;
        Some((id, self.request.key(id).ok()?))
    }
}

/// An id's text, and its key if that needs no table.
type Id<'t> = (&'t [u8], Option<u32>);

/// The length and value of up to seven digits without a leading zero, worked out in one register.
#[inline(always)]
fn leading_integer(bytes: [u8; 8]) -> Option<(usize, u32)> {
    const ONES: u64 = u64::MAX / 255;
    let digits = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
    let others = (digits.wrapping_add(ONES * 118) | digits) & (ONES * 128);
    let len = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&len) || len > 1 && bytes[0] == b'0' {
        return None;
    }
    let digits = digits << (64 - 8 * len);
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((len, (fours.wrapping_mul(10_000) + (fours >> 32)) as u32))
}
