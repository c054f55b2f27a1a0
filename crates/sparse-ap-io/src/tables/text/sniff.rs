//! Works out from the start of a text how its table is written, and where its data begin.

use std::iter::repeat;

use crate::error::{Error, Result, excerpt};
use crate::ids::numbers::{
    Decimal, are_mostly_numbers, is_missing, is_number, parse_integer, parse_truth,
};
use crate::ids::vectors::{parse_vector, vector_length};
use crate::note::Note;
use crate::setting::Setting;
use crate::tables::schema::{Kind, SAMPLE, SampleCell, Schema};
use crate::tables::text::comment::{Commented, commented_header};
use crate::tables::text::delimiter::delimiter_of;
use crate::tables::text::fields::{Delimiter, Record, Records, Syntax};
use crate::tables::text::header::{
    are_named, find_counts, find_triangle, is_data, starts_with_a_row, width_of_named,
    without_units,
};
use crate::tables::text::lines::{Line, cells, later_half, sample, usual_width};
use crate::tables::text::prelude::find_prelude;
use crate::tables::words;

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

/// How a table is written.
pub(crate) struct Dialect {
    pub syntax: Syntax,
    pub decimal: Decimal,
    pub schema: Schema,
    /// The header's fields, so that it is known again where files were joined.
    pub header: Vec<Vec<u8>>,
    /// The byte at which the rows end, if other things may follow. Only the whole text shows it.
    pub end: Option<usize>,
    /// Whether each row ends at the diagonal of a matrix.
    pub is_triangle: bool,
    /// The byte and the line, both from 0, at which the data begin.
    pub start: (usize, u64),
}

/// Finds the dialect from the start of a text, and from whether that is all of it.
pub(crate) type Sniff = fn(&[u8], bool, &TextOptions) -> Result<Dialect>;

pub(crate) fn sniff(text: &[u8], is_whole: bool, options: &TextOptions) -> Result<Dialect> {
    if text.contains(&0) {
        // In UTF-16, every other byte of digits and Latin letters is zero.
        let error = Error::new("this is not text in UTF-8, nor a format that can be read");
        return Err(match text {
            [_, 0, 1..=255, 0, ..] => error.advise("for UTF-16", Setting::Encoding("utf-16le")),
            [0, _, 0, 1..=255, ..] => error.advise("for UTF-16", Setting::Encoding("utf-16be")),
            _ => error,
        });
    }
    let Some(prelude) = find_prelude(text, is_whole)? else {
        let syntax =
            Syntax { has_comments: !options.has_no_comments, ..Syntax::new(delimiter_of(text)) };
        return sniff_rows(text, is_whole, options.header, syntax);
    };
    let rows = &text[prelude.start.0..prelude.end.unwrap_or(text.len())];
    let syntax = prelude.syntax.unwrap_or_else(|| Syntax::new(delimiter_of(rows)));
    let mut dialect = sniff_rows(rows, is_whole, Some(false), syntax)
        .map_err(|error| Error { line: error.line.map(|line| line + prelude.start.1), ..error })?;
    let schema = &mut dialect.schema;
    if let Some(headers) = prelude.headers.as_ref().filter(|_| schema.sampled > 0) {
        schema.kinds.resize(headers.len(), Kind::Empty);
    }
    for (sniffed, declared) in schema.kinds.iter_mut().zip(prelude.kinds) {
        *sniffed = declared.unwrap_or(*sniffed);
    }
    (schema.headers, schema.id_column) = (prelude.headers, prelude.id_column);
    schema.notes = Vec::from_iter(prelude.name.map(Note::Layout));
    schema.metric = prelude.metric;
    Ok(Dialect { start: prelude.start, end: prelude.end, ..dialect })
}

/// The syntax of one of our tables, if `text` starts with the headings of one.
pub(crate) fn result_syntax(text: &[u8]) -> Option<Syntax> {
    let delimiters = b"\t,;".iter().copied().map(Delimiter::Byte).chain([Delimiter::Blanks]);
    delimiters.map(Syntax::new).find_map(|syntax| {
        let (mut records, mut record) = (Records::new(text, syntax), Record::default());
        while records.read(&mut record) && record.is_comment {}
        let has_any = |words: &[&str]| {
            words.iter().any(|word| {
                record.fields.iter().any(|field| field.eq_ignore_ascii_case(word.as_bytes()))
            })
        };
        // Its names may be raw, so it has no comments unless somebody has put some on top.
        (has_any(words::LEADERS) && has_any(words::BESIDE_LEADERS)).then_some(Syntax {
            has_comments: record.line > 0,
            trusts_quotes: true,
            ..syntax
        })
    })
}

/// The headings of our tables show how they are written, whatever text their rows hold.
pub(crate) fn sniff_result(text: &[u8], is_whole: bool, options: &TextOptions) -> Result<Dialect> {
    match result_syntax(text) {
        Some(syntax) => sniff_rows(text, is_whole, Some(true), syntax),
        None => sniff(text, is_whole, options),
    }
}

/// Ids such as `New York` or `sp|P1|x` are whole lines, unless numbers follow them.
pub(crate) fn sniff_list(text: &[u8], is_whole: bool, options: &TextOptions) -> Result<Dialect> {
    // A lone word is an id, where in any other file it would be a title.
    let is_one_id = is_whole
        && !text.trim_ascii().is_empty()
        && memchr::memchr2(b'\n', b'\r', text.trim_ascii()).is_none();
    let has_header = is_one_id.then_some(false);
    let dialect = sniff(text, is_whole, &TextOptions { header: has_header, ..options.clone() })?;
    let schema = &dialect.schema;
    // `uniq -c` sets its counts before the ids, and indents them.
    let is_counted = || schema.is_numeric(0) && text.starts_with(b"  ");
    let has_numbers = schema.width() == 2
        && (schema.is_numeric(1) || is_counted())
        && schema.sample.iter().all(|row| row.len() == 2);
    let delimiter = match dialect.syntax.delimiter {
        Delimiter::Byte(b'|') if text.contains(&b' ') => Delimiter::Blanks,
        Delimiter::Byte(b'|') => Delimiter::Byte(b'\t'),
        Delimiter::Blanks if !has_numbers => Delimiter::Byte(b'\t'),
        other => other,
    };
    let syntax = Syntax { delimiter, ..dialect.syntax };
    let with = |has_header| sniff_rows(text, is_whole, has_header, syntax);
    match if delimiter == dialect.syntax.delimiter { dialect } else { with(has_header)? } {
        column if text.starts_with(b"#") && column.schema.header(0).is_some_and(words::is_id) => {
            Ok(column)
        }
        // Ids and labels may mix words and numbers, so only the points can tell a heading.
        column if column.schema.width() == 1 => with(Some(false)),
        table => Ok(table),
    }
}

fn sniff_rows(
    text: &[u8],
    is_whole: bool,
    has_header: Option<bool>,
    syntax: Syntax,
) -> Result<Dialect> {
    let (comments, lines) = sample(text, syntax);
    // A line of ARFF may be at fault before its first field, and all that follows counts on one.
    if let Some(line) = lines.iter().find(|line| line.width() == 0) {
        return Err(Error::new(line.record.fault.unwrap_or_default()).on_line(line.number()));
    }
    let is_whole = is_whole && lines.len() < SAMPLE;
    let triangle = find_triangle(&lines, is_whole);
    let has_counts = triangle.is_none() && has_header != Some(false);
    let (counts, skipped) = find_counts(&lines).filter(|_| has_counts).unzip();
    let (counted, lines) = lines.split_at(skipped.unwrap_or(0));
    // A line of counts may be the header that the user speaks of, and then needs no check.
    let counts = counts.filter(|_| has_header.is_none());
    let has_header = has_header.filter(|_| counted.is_empty());
    let (top, width, commented) = find_top(&comments, lines, triangle, is_whole, has_header)?;
    let (above, data) = lines.split_at(top);
    // R leaves its row names without a heading.
    let fits = |line: &&Line<'_>| line.width() + usize::from(are_named(data)) >= width;
    let header = without_units(above).last().filter(fits).filter(|_| has_header != Some(false));
    let width = header
        .filter(|_| syntax.delimiter != Delimiter::Blanks)
        .map_or(width, |line| width.max(line.width()));
    let (comment, headings) = commented.unzip();
    let mut headers = header.filter(|line| line.width() <= width).map(Line::texts).or(headings);
    if let Some(headers) = headers.as_mut().filter(|headers| headers.len() < width) {
        headers.insert(0, String::new());
    }
    let mut schema = schema_of(headers, data, width, is_whole);
    if triangle.is_some() {
        schema.make_matrix();
    }
    schema.comments = comments.iter().map(|line| line.texts().join(" ")).collect();
    // DIMACS starts each edge with the same letter.
    if counted.iter().any(|line| line.field(0) == b"p") && schema.kinds[0] == Kind::Text {
        schema.kinds[0] = Kind::Empty;
    }
    let (first, last) = (above.first().or(comment), comment.or(above.last()));
    let line_of_counts = counted.iter().find(|line| line.field(0) != b"c").map(Line::number);
    schema.notes.extend(line_of_counts.map(|line| Note::Counts { line }));
    if let Some((first, last)) = first.map(Line::number).zip(last.map(Line::number)) {
        schema.notes.push(Note::Preamble { first, last });
    }
    schema.counts = counts.filter(|counts| !counts.is_row || above.is_empty());
    let header = header.iter().flat_map(|line| &line.record.fields).map(|field| field.to_vec());
    Ok(Dialect {
        syntax,
        end: None,
        is_triangle: triangle.is_some(),
        decimal: decimal_mark(data, syntax.delimiter)?,
        schema,
        header: header.collect(),
        start: last.into_iter().chain(counted).map(|line| line.end).max().unwrap_or((0, 0)),
    })
}

/// The number of `lines` above the rows, the width of those, and any comment that heads them.
fn find_top<'a, 'b>(
    comments: &'a [Line<'b>],
    lines: &[Line<'_>],
    triangle: Option<(usize, usize)>,
    is_whole: bool,
    has_header: Option<bool>,
) -> Result<(usize, usize, Option<Commented<'a, 'b>>)> {
    // The first row and the width of a matrix.
    let named = |header: Option<_>, first| {
        Some((first, width_of_named(header?, &lines[first..], is_whole)?))
    };
    let matrix = triangle.or_else(|| named(lines.first(), 1)).or_else(|| named(comments.last(), 0));
    let body = later_half(lines);
    let width = matrix.map_or_else(|| usual_width(body), |(_, width)| width);
    let is_numeric: Vec<_> = (0..width).map(|c| are_mostly_numbers(cells(body, c))).collect();
    let first = matrix.map(|(first, _)| first).or_else(|| first_row(lines, &is_numeric));
    let commented = first.filter(|_| has_header != Some(false)).and_then(|first| {
        commented_header(comments, lines, first, &is_numeric, has_header.is_some())
    });
    let is_below_comment = || comments.first().is_some_and(|comment| comment.end < lines[0].end);
    let titles = lines.iter().take_while(|line| line.width() + 1 < width).count();
    let top = match (&commented, has_header.filter(|_| triangle.is_none())) {
        (Some((comment, _)), _) => lines.partition_point(|line| line.end < comment.end),
        (_, None) => first.unwrap_or(lines.len()),
        (_, Some(false)) => titles,
        // Counts, each on its line, are the header.
        _ if titles > 0 && is_number(lines[titles - 1].text) => titles,
        _ if first == Some(0) && is_below_comment() && starts_with_a_row(lines, &is_numeric) => {
            let message = "this line looks like a row, so the header may be a comment above it; if it is no row, delete those comments";
            let error = Error::new(message).advise("to keep it", Setting::Header(false));
            return Err(error.on_line(lines[0].number()));
        }
        _ => lines.len().min(titles + 1),
    };
    Ok((top, width, commented))
}

fn first_row(lines: &[Line<'_>], is_numeric: &[bool]) -> Option<usize> {
    let (body, texts) = (later_half(lines), (0..is_numeric.len()).filter(|&c| !is_numeric[c]));
    // Vectors show the header as numbers do, and so do truths where there are no numbers.
    let vectors = texts.clone().find(|&c| vector_length(cells(body, c)).is_some());
    let truths = Vec::from_iter(texts.filter(|&c| holds_truths(body, c)));
    let has_truths = !truths.is_empty() && !is_numeric.contains(&true);
    let is_word = |field: &[u8]| !is_missing(field) && parse_vector(field).is_none();
    let is_header = |line: &Line<'_>| {
        has_truths && truths.iter().all(|&c| parse_truth(line.field(c)).is_none())
            || vectors.is_some_and(|c| is_word(line.field(c)))
    };
    (0..lines.len()).find(|&row| !is_header(&lines[row]) && is_data(lines, row, is_numeric))
}

fn schema_of(
    headers: Option<Vec<String>>,
    data: &[Line<'_>],
    width: usize,
    is_whole: bool,
) -> Schema {
    let kinds = (0..width).map(|column| kind_of(data, column)).collect();
    let mut schema = Schema::new(headers, kinds, data.len(), |row, column| {
        let field = data[row].record.fields.get(column)?;
        Some(SampleCell::new(Decimal::Either.parse(field), field))
    });
    (schema.is_text, schema.rows) = (true, is_whole.then_some(data.len()));
    schema.truths = (0..width).filter(|&column| holds_truths(later_half(data), column)).collect();
    schema.find_matrix(&cells(data, 0).collect::<Vec<_>>());
    schema
}

fn holds_truths(lines: &[Line<'_>], column: usize) -> bool {
    lines.iter().all(|line| parse_truth(line.field(column)).is_some())
}

fn kind_of(data: &[Line<'_>], column: usize) -> Kind {
    let fields = || cells(data, column);
    let is_finite = |field: &&[u8]| Decimal::Either.parse(field).is_some_and(f64::is_finite);
    if fields().all(<[u8]>::is_empty) {
        Kind::Empty
    } else if !are_mostly_numbers(fields()) {
        Kind::Text
    } else if fields().filter(is_finite).all(|field| parse_integer(field).is_some()) {
        Kind::Integer
    } else {
        Kind::Real
    }
}

fn decimal_mark(data: &[Line<'_>], delimiter: Delimiter) -> Result<Decimal> {
    let with = |mark: u8| {
        let fields = data.iter().flat_map(|line| repeat(line).zip(&line.record.fields));
        fields.filter(move |(_, field)| field.contains(&mark) && is_number(field))
    };
    let could_group_thousands = |field: &[u8]| {
        let digits = field.strip_prefix(b"-").unwrap_or(field);
        matches!(digits, [b'1'..=b'9', .., b',', _, _, _] if digits.len() <= 7)
    };
    let (points, commas) = (with(b'.').count(), with(b',').count());
    let Some((line, field)) = with(b',').next().filter(|_| commas > points) else {
        let has_points = points > 0 || delimiter == Delimiter::Byte(b',');
        return Ok(if has_points { Decimal::Point } else { Decimal::Either });
    };
    if delimiter != Delimiter::Byte(b';')
        && with(b',').all(|(_, field)| could_group_thousands(field))
    {
        let field = excerpt(field);
        let message =
            format!("the comma in {field} may mark decimals or thousands; save plain numbers");
        return Err(Error::new(message).on_line(line.number()));
    }
    Ok(Decimal::Comma)
}
