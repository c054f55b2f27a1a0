//! Numbers as files write them.

use rayon::prelude::*;

/// The values or keys of one parallel task.
pub(crate) const SCAN: usize = 1 << 16;

/// Which decimal marks a file's numbers may use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Decimal {
    Point,
    Comma,
    Either,
    /// A point, and perhaps an exponent such as `D+03`.
    Fortran,
}

impl Decimal {
    #[inline]
    pub fn parse(self, field: &[u8]) -> Option<f64> {
        if self != Self::Comma
            && let Ok(number) = fast_float2::parse(field)
        {
            return Some(number);
        }
        self.parse_unusual(field)
    }

    fn parse_unusual(self, field: &[u8]) -> Option<f64> {
        let (sign, digits) =
            field.strip_prefix("\u{2212}".as_bytes()).map_or((1.0, field), |rest| (-1.0, rest));
        let ungrouped = without_grouping(digits);
        let digits = ungrouped.as_deref().unwrap_or(digits);
        let mut buffer = [0; 64];
        let buffer = buffer.get_mut(..digits.len())?;
        for (slot, &byte) in buffer.iter_mut().zip(digits) {
            *slot = match (byte, self) {
                (b'.', Self::Comma) => return None,
                (b',', Self::Comma | Self::Either) => b'.',
                (b'd' | b'D', Self::Fortran) => b'e',
                _ => byte,
            };
        }
        fast_float2::parse::<f64, _>(buffer).ok().map(|number| sign * number)
    }
}

/// A number such as `1 234,5` or `1'234.5` without the marks between its thousands.
fn without_grouping(field: &[u8]) -> Option<Vec<u8>> {
    let groups: Vec<_> = str::from_utf8(field)
        .ok()
        .filter(|text| text.len() < 64)?
        .split([' ', '\'', '\u{a0}', '\u{202f}'])
        .collect();
    let (first, others) = groups.split_first().filter(|(_, others)| !others.is_empty())?;
    let digits =
        |group: &str| group.trim_start_matches('-').bytes().take_while(u8::is_ascii_digit).count();
    ((1..=3).contains(&digits(first)) && others.iter().all(|group| digits(group) == 3))
        .then(|| groups.concat().into())
}

/// How programs write a value that is not there.
pub(crate) fn is_missing(field: &[u8]) -> bool {
    ["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "*"]
        .iter()
        .any(|word| field.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn is_number(field: &[u8]) -> bool {
    Decimal::Either.parse(field).is_some()
}

/// Whether a column with these `fields` is meant to hold numbers.
pub(crate) fn are_mostly_numbers<'a>(fields: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
    let given = fields.filter(|field| !is_missing(field));
    // A column of amounts such as `$5` or `5%` must not pass for text and be left out.
    let is_amount = |field: &[u8]| {
        let text = String::from_utf8_lossy(field);
        is_number(text.trim_matches(['$', '€', '£', '%', ' ']).replace(',', "").as_bytes())
            && text.contains(['$', '€', '£', '%', '.'])
    };
    2 * given.clone().filter(|field| is_number(field) || is_amount(field)).count() >= given.count()
}

/// `True` and `False`, as pandas, R and spreadsheets write them.
pub(crate) fn parse_truth(field: &[u8]) -> Option<f64> {
    let truth =
        ["false", "true"].iter().position(|word| field.eq_ignore_ascii_case(word.as_bytes()));
    truth.map(|truth| truth as f64)
}

/// An integer, also as `001`, `1.0`, `1.00000000e+00` or `1e+05`. `1E5` is more likely a name.
pub(crate) fn parse_integer(field: &[u8]) -> Option<i128> {
    let text = str::from_utf8(field).ok()?;
    text.parse().ok().or_else(|| {
        let number = Decimal::Either
            .parse(field)
            .filter(|_| text.contains(['.', ',']) || field[1..].contains(&b'+'))?;
        (number.fract() == 0.0 && number.abs() < 2f64.powi(53)).then_some(number as i128)
    })
}

#[inline]
pub(crate) fn push_real(value: f64, text: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(value + 0.0);
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

/// The shortest text that reads back as the same number.
pub fn number_text(value: f64) -> String {
    let mut text = Vec::new();
    push_real(value, &mut text);
    text.into_iter().map(char::from).collect()
}

/// The least and the greatest value.
pub(crate) fn range(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(least, most): (f64, f64), value: f64| (least.min(value), most.max(value));
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The [`range`] of the finite `values` that pass a `test`, found on all threads.
pub(crate) fn finite_range(values: &[f64], test: impl Fn(f64) -> bool + Sync) -> (f64, f64) {
    let own = |chunk: &[f64]| range(chunk.iter().copied().filter(|&x| x.is_finite() && test(x)));
    values.par_chunks(SCAN).map(own).reduce(|| range([]), |a, b| (a.0.min(b.0), a.1.max(b.1)))
}
