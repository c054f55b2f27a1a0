//! Works out from the start of a text how its table is written, and where its data begin.

use crate::error::{Error, Result, excerpt, fail};
use crate::ids::numbers::{Decimal, is_missing, parse_integer};
use crate::setting::Setting;
use crate::tables::schema::{Kind, Schema};
use crate::tables::text::fields::{Delimiter, Record, Records};
use crate::tables::words;

/// How many records are looked at.
const SAMPLE: usize = 1000;

/// How a table is written.
pub(crate) struct Dialect {
    pub delimiter: Delimiter,
    pub decimal: Decimal,
    pub schema: Schema,
    /// The header's fields, so that it is known again where files were joined.
    pub header: Vec<Vec<u8>>,
    /// The byte and the line, both from 0, at which the data begin.
    pub start: (usize, u64),
}

struct Line<'a> {
    record: Record<'a>,
    start: (usize, u64),
    end: (usize, u64),
}

impl Line<'_> {
    fn field(&self, column: usize) -> &[u8] {
        self.record.fields.get(column).map_or(&[], |field| field)
    }

    fn width(&self) -> usize {
        self.record.fields.len()
    }

    fn texts(&self) -> Vec<String> {
        self.record.fields.iter().map(|field| String::from_utf8_lossy(field).into_owned()).collect()
    }
}

/// `has_header` overrides what the first row looks like.
pub(crate) fn sniff(text: &[u8], is_whole: bool, has_header: Option<bool>) -> Result<Dialect> {
    if text.contains(&0) {
        fail!(
            "this is not text in UTF-8, nor a format that can be read"; "for UTF-16" => Setting::Encoding("utf-16le")
        );
    }
    let delimiter = delimiter_of(text);
    let (comments, lines) = sample(text, delimiter);
    let body = later_half(&lines);
    let width = usual_width(body);
    let is_numeric: Vec<_> = (0..width).map(|column| is_mostly_numbers(body, column)).collect();
    let preamble = match has_header {
        Some(has_header) => {
            let titles = lines.iter().take_while(|line| line.width() + 1 < width).count();
            (titles + usize::from(has_header)).min(lines.len())
        }
        None => {
            (0..lines.len()).find(|&row| is_data(&lines, row, &is_numeric)).unwrap_or(lines.len())
        }
    };
    let (above, data) = lines.split_at(preamble);
    let header = without_units(above)
        .last()
        .filter(|line| line.width() + 1 >= width && has_header != Some(false));
    let start = data.first().map_or((text.len(), 0), |line| line.start);
    let width = header.map_or(width, |header| {
        if delimiter == Delimiter::Blanks { width } else { width.max(header.width()) }
    });
    let commented = || {
        comments
            .iter()
            .rfind(|line| line.start < start)
            .and_then(|line| commented_header(line, width))
    };
    let mut headers =
        header.filter(|line| line.width() <= width).map(Line::texts).or_else(commented);
    if let Some(headers) = headers.as_mut().filter(|headers| headers.len() < width) {
        // R leaves its row names without a heading.
        headers.insert(0, String::new());
    }
    let decimal = decimal_mark(data, delimiter)?;
    let kinds = (0..width).map(|column| kind_of(data, column)).collect();
    let mut schema = Schema::new(headers, kinds, data.len(), |row, column| {
        decimal.parse(data[row].field(column))
    });
    schema.rows = (is_whole && lines.len() < SAMPLE).then_some(data.len());
    schema.is_text = true;
    schema.comments = comments.iter().map(|line| line.texts().join(" ")).collect();
    schema.skipped = above.iter().map(|line| line.record.line + 1).collect();
    let header = header
        .map_or(Vec::new(), |line| line.record.fields.iter().map(|field| field.to_vec()).collect());
    Ok(Dialect {
        delimiter,
        decimal,
        schema,
        header,
        start: above.last().map_or((0, 0), |line| line.end),
    })
}

/// The lines above the data, less a last one that only gives units for the one before it.
fn without_units<'a, 'b>(above: &'a [Line<'b>]) -> &'a [Line<'b>] {
    let is_unit = |field: &[u8]| field.len() < 4 || matches!(field, [b'(' | b'[', ..]);
    match above {
        [.., names, units]
            if names.width() >= units.width()
                && units.record.fields.iter().all(|field| is_unit(field))
                && !words::heads_edges(&units.texts())
                && !names.record.fields.iter().any(|field| field.is_empty())
                && (0..names.width())
                    .any(|c| !units.field(c).first().is_some_and(u8::is_ascii_alphanumeric)) =>
        {
            &above[..above.len() - 1]
        }
        _ => above,
    }
}

/// The first comments, and the first other lines.
fn sample(text: &[u8], delimiter: Delimiter) -> (Vec<Line<'_>>, Vec<Line<'_>>) {
    let (mut records, mut comments, mut lines) =
        (Records::new(text, delimiter), Vec::new(), Vec::new());
    while lines.len() < SAMPLE {
        let mut line = Line {
            record: Record::default(),
            start: (records.position, records.line),
            end: (0, 0),
        };
        if !records.read(&mut line.record) {
            break;
        }
        line.end = (records.position, records.line);
        if !line.record.is_comment {
            lines.push(line);
        } else if comments.len() < SAMPLE {
            comments.push(line);
        }
    }
    (comments, lines)
}

/// The lines that are least likely to be titles.
fn later_half<'a, 'b>(lines: &'a [Line<'b>]) -> &'a [Line<'b>] {
    &lines[lines.len() / 2..]
}

fn usual_width(lines: &[Line<'_>]) -> usize {
    let mut widths: Vec<_> = lines.iter().map(Line::width).collect();
    widths.sort_unstable();
    widths.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

fn is_number(field: &[u8]) -> bool {
    Decimal::Either.parse(field).is_some()
}

fn is_mostly_numbers(lines: &[Line<'_>], column: usize) -> bool {
    let given = || lines.iter().map(|line| line.field(column)).filter(|field| !is_missing(field));
    // A column of amounts such as `$5` or `5%` must not pass for text and be left out.
    let is_amount = |field: &[u8]| {
        let text = String::from_utf8_lossy(field);
        is_number(text.trim_matches(['$', '€', '£', '%', ' ']).replace(',', "").as_bytes())
            && text.contains(['$', '€', '£', '%', '.'])
    };
    2 * given().filter(|field| is_number(field) || is_amount(field)).count() >= given().count()
}

fn delimiter_of(text: &[u8]) -> Delimiter {
    let by_blanks = sample(text, Delimiter::Blanks).1;
    let by_blanks = later_half(&by_blanks);
    let is_all_numbers =
        by_blanks.iter().all(|line| line.record.fields.iter().all(|field| is_number(field)));
    let mut with_two = None;
    for byte in *b"\t;,|" {
        if !text.contains(&byte) {
            continue;
        }
        let lines = sample(text, Delimiter::Byte(byte)).1;
        let width = usual_width(later_half(&lines));
        // Tabs and spaces may be mixed, or several tabs may line columns up.
        let is_ragged =
            |line: &Line<'_>| line.width() != width || (1..width).any(|c| line.field(c).is_empty());
        let is_even = by_blanks.iter().all(|line| line.width() == by_blanks[0].width());
        if byte == b'\t'
            && is_even
            && (is_all_numbers || by_blanks[0].width() == 3)
            && later_half(&lines).iter().any(is_ragged)
        {
            return Delimiter::Blanks;
        }
        // In `gi|1|a gi|2|b 7`, the bars belong to the names.
        if width > 2
            && (byte != b'|'
                || !is_even
                || by_blanks[0].width() == 1
                || by_blanks[0].field(1) == b"|")
        {
            return Delimiter::Byte(byte);
        } else if width == 2 {
            with_two.get_or_insert(byte);
        }
    }
    let Some(byte) = with_two else { return Delimiter::Blanks };
    let is_triple = |line: &Line<'_>| {
        line.width() == 3
            && is_number(line.field(2))
            && (0..2).all(|c| !line.field(c).contains(&byte) || byte == b'|')
    };
    let is_pair = |line: &Line<'_>| line.width() > 1 && !line.field(0).ends_with(&[byte]);
    let has_more = byte != b'\t' || usual_width(by_blanks) > 2;
    if is_all_numbers && has_more && by_blanks.iter().all(is_pair)
        || by_blanks.iter().all(is_triple)
    {
        Delimiter::Blanks
    } else {
        Delimiter::Byte(byte)
    }
}

/// Whether a line near the top is meant as data, sound or not, rather than as a title or header.
fn is_data(lines: &[Line<'_>], row: usize, is_numeric: &[bool]) -> bool {
    let (line, below) = (&lines[row], &lines[row + 1..]);
    let recurs = |column: usize| {
        let field = line.field(column);
        let is_same_name = |other: &Line<'_>| {
            (0..2).any(|c| other.field(c) == field) && other.record.fields != line.record.fields
        };
        !is_numeric.get(column).is_some_and(|&is| is) && below.iter().any(is_same_name)
    };
    if below.is_empty() {
        return line.record.fields.iter().any(|field| is_number(field))
            || !words::heads_edges(&line.texts()) && (row > 0 || line.width() > 1);
    } else if line.field(0).is_empty() && !below[0].field(0).is_empty()
        || numbers_its_columns(line, below)
        || names_the_rows(line, below)
    {
        return false;
    } else if line.record.fields.iter().all(|field| is_number(field)) {
        return true;
    } else if line.width() != is_numeric.len() {
        let is_matrix_header = line.width() + 1 == is_numeric.len() && line.width() > 2;
        return line.width() > 1
            && !is_matrix_header
            && (recurs(0) || recurs(1) || is_number(line.field(0)) && is_number(line.field(1)));
    }
    let numeric = || {
        (0..is_numeric.len()).filter(|&column| is_numeric[column]).map(|column| line.field(column))
    };
    match numeric().count() {
        0 => {
            recurs(0)
                || recurs(1)
                || !words::heads_edges(&line.texts()) && !words::heads_edges(&below[0].texts())
        }
        count
            if 2 * numeric().filter(|field| is_number(field) || is_missing(field)).count()
                >= count =>
        {
            true
        }
        count => count == 1 && (recurs(0) || recurs(1)) && !words::heads_edges(&line.texts()),
    }
}

/// Headings such as `0,1,2` from pandas, or years. They could be data, unless no other row looks like them.
fn numbers_its_columns(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    let is_digits = |field: &[u8]| field.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-');
    let is_unlike_below = |column: usize| below.iter().all(|other| !is_digits(other.field(column)));
    let columns = usize::from(!is_digits(line.field(0)))..line.width();
    let number =
        |column: usize| parse_integer(line.field(column)).filter(|_| is_digits(line.field(column)));
    let counts_up = columns.len() > 1
        && columns
            .clone()
            .skip(1)
            .all(|c| number(c).is_some_and(|n| number(c - 1) == n.checked_sub(1)));
    let is_from_pandas =
        line.field(0) == b"0" && below.len() > 3 && is_unlike_below(line.width() - 1);
    counts_up && (is_from_pandas || columns.into_iter().all(is_unlike_below))
}

/// R heads a matrix with its row names, and leaves out the corner.
fn names_the_rows(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    line.width() > 1
        && (2..=line.width()).contains(&below.len())
        && below.iter().enumerate().all(|(row, other)| {
            other.width() == line.width() + 1 && other.field(0) == line.field(row)
        })
}

/// A header written as a comment, as `numpy.savetxt` does.
fn commented_header(line: &Line<'_>, width: usize) -> Option<Vec<String>> {
    let mut headers = line.texts();
    headers[0] = headers[0].trim_start_matches(['#', '%', ' ']).into();
    if headers.len() != width {
        headers = headers
            .join(" ")
            .split([' ', ','])
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect();
    }
    (headers.len() == width && words::heads_edges(&headers)).then_some(headers)
}

fn kind_of(data: &[Line<'_>], column: usize) -> Kind {
    let mut given =
        data.iter().map(|line| line.field(column)).filter(|field| !is_missing(field)).peekable();
    if given.peek().is_none() && data.iter().all(|line| line.field(column).is_empty()) {
        Kind::Empty
    } else if !is_mostly_numbers(data, column) {
        Kind::Text
    } else if given.all(|field| {
        parse_integer(field).is_some() || !Decimal::Either.parse(field).is_some_and(f64::is_finite)
    }) {
        Kind::Integer
    } else {
        Kind::Real
    }
}

fn decimal_mark(data: &[Line<'_>], delimiter: Delimiter) -> Result<Decimal> {
    let numbers = || {
        data.iter().flat_map(|line| line.record.fields.iter().map(move |field| (line, &**field)))
    };
    let with =
        |mark: u8| numbers().filter(move |(_, field)| field.contains(&mark) && is_number(field));
    let could_group_thousands = |field: &[u8]| {
        let digits = field.strip_prefix(b"-").unwrap_or(field);
        matches!(digits, [b'1'..=b'9', .., b',', _, _, _] if digits.len() <= 7)
    };
    let (points, commas) = (with(b'.').count(), with(b',').count());
    let Some((line, field)) = with(b',').next().filter(|_| commas > points) else {
        return Ok(if points > 0 || delimiter == Delimiter::Byte(b',') {
            Decimal::Point
        } else {
            Decimal::Either
        });
    };
    if delimiter != Delimiter::Byte(b';')
        && with(b',').all(|(_, field)| could_group_thousands(field))
    {
        let message = format!(
            "the comma in {} may mark decimals or thousands; save plain numbers",
            excerpt(field)
        );
        return Err(Error::new(message).on_line(line.record.line + 1));
    }
    Ok(Decimal::Comma)
}
