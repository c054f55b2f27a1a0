//! Tables whose first lines show how their rows are written: ARFF, TSPLIB, PAF and word2vec.

use crate::error::{Error, Result, fail};
use crate::tables::schema::Kind;
use crate::tables::text::arff::first_value;
use crate::tables::text::fields::{Delimiter, Syntax};

/// What the first lines of such a table say.
#[derive(Default)]
pub(crate) struct Prelude {
    pub name: Option<&'static str>,
    /// The byte and the line, both from 0, at which the rows begin.
    pub start: (usize, u64),
    pub headers: Option<Vec<String>>,
    /// What the first columns hold, if it is no measurements, whatever they look like.
    pub kinds: Vec<Option<Kind>>,
    pub id_column: Option<usize>,
    /// `None` goes by the look of the rows.
    pub syntax: Option<Syntax>,
    /// The byte at which the rows end, if other things may follow.
    pub end: Option<usize>,
    pub metric: Option<String>,
}

/// A line with content, and the byte and line after it.
type FilledLine<'a> = (&'a str, (usize, u64));

fn lines(text: &[u8]) -> impl Iterator<Item = FilledLine<'_>> + Clone {
    let all = text.split_inclusive(|&byte| byte == b'\n').scan((0, 0), |end, line| {
        *end = (end.0 + line.len(), end.1 + 1);
        // Keywords and the marks of comments stand before any bytes of another encoding.
        Some((line.utf8_chunks().next()?.valid().trim_ascii(), *end))
    });
    all.filter(|(line, _)| !line.is_empty())
}

pub(crate) fn find_prelude(text: &[u8], is_whole: bool) -> Result<Option<Prelude>> {
    Ok(arff(text)?.or(tsplib(text, is_whole)?).or_else(|| paf(text)).or_else(|| word2vec(text)))
}

/// What follows a keyword, which may be in either case.
fn after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then(|| rest.trim_ascii())
}

fn arff(text: &[u8]) -> Result<Option<Prelude>> {
    let mut lines = lines(text).filter(|(line, _)| !line.starts_with('%'));
    if lines.next().is_none_or(|(line, _)| after(line, "@relation").is_none()) {
        return Ok(None);
    }
    let (mut headers, mut kinds, mut start) = (Vec::new(), Vec::new(), (text.len(), 0));
    for (line, end) in lines {
        if after(line, "@data").is_some() {
            start = end;
            break;
        }
        let Some(attribute) = after(line, "@attribute") else { continue };
        let fault = |message| Error::new(message).on_line(end.1);
        let (name, kind) =
            first_value(attribute.as_bytes())
                .filter(|(_, kind)| !kind.is_empty())
                .ok_or_else(|| fault("this ARFF attribute has no type, or is not UTF-8"))?;
        let is = |word| after(String::from_utf8_lossy(kind).trim_ascii(), word).is_some();
        if is("relational") {
            return Err(fault("ARFF's relational attributes cannot be read; flatten them in Weka"));
        }
        let kind = if is("date") { Kind::Time } else { Kind::Text };
        kinds.push((!["real", "numeric", "integer"].into_iter().any(is)).then_some(kind));
        headers.push(String::from_utf8_lossy(&name).into_owned());
    }
    if headers.is_empty() {
        fail!("this ARFF file declares no attributes");
    }
    let syntax = Some(Syntax { is_arff: true, ..Syntax::new(Delimiter::Blanks) });
    let (name, headers) = (Some("an ARFF file"), Some(headers));
    Ok(Some(Prelude { name, start, headers, kinds, syntax, ..Prelude::default() }))
}

/// Lines of `KEYWORD : value`, and then sections of numbers, each below its name.
fn tsplib(text: &[u8], is_whole: bool) -> Result<Option<Prelude>> {
    let is_entry = |(line, _): &FilledLine<'_>| {
        let is_in_key = |letter: char| matches!(letter, 'A'..='Z' | '_' | ' ' | '\t');
        line.trim_start_matches(is_in_key).starts_with(':') && !line.contains("_SECTION")
    };
    let entry = |key| {
        let value = lines(text).take_while(is_entry).find_map(|(line, _)| after(line, key))?;
        Some(value.trim_matches([':', ' ', '\t']))
    };
    let mut data = lines(text).skip_while(is_entry);
    let (first, _) = data.clone().next().unwrap_or_default();
    if !first.contains("_SECTION") || entry("DIMENSION").is_none() && !first.starts_with("NODE_") {
        return Ok(None);
    }
    let Some((_, start)) = data.find(|(line, _)| line.starts_with("NODE_COORD_SECTION")) else {
        fail!("TSPLIB's explicit weights and edges cannot be read; save a matrix or a list");
    };
    let rows = data.take_while(|(line, _)| !line.starts_with("EOF") && !line.contains(['_', ':']));
    let (size, nodes) = (entry("DIMENSION").and_then(|n| n.parse().ok()), rows.clone().count());
    if let Some(size) = size.filter(|&size: &usize| is_whole && nodes < size) {
        fail!("this TSPLIB file has {nodes} nodes, but its DIMENSION is {size}");
    }
    let words = rows.clone().map(|(line, _)| line.split_ascii_whitespace());
    let width = words.clone().next().map_or(3, Iterator::count);
    let are_positions =
        (1..).zip(words).all(|(row, mut words)| words.next().map(str::parse) == Some(Ok(row)));
    Ok(Some(Prelude {
        name: Some("a TSPLIB file"),
        start,
        headers: Some(["id", "x", "y", "z"].into_iter().take(width).map(String::from).collect()),
        id_column: (!are_positions).then_some(0),
        end: Some(rows.last().map_or(start.0, |(_, end)| end.0)),
        metric: entry("EDGE_WEIGHT_TYPE").map(String::from),
        ..Prelude::default()
    }))
}

/// Rows of twelve fields and any number of tags. The first is no title, whatever its width.
fn paf(text: &[u8]) -> Option<Prelude> {
    let (line, _) = lines(text).find(|(line, _)| !line.starts_with('#'))?;
    let (mark, delimiter) =
        if line.contains('\t') { ('\t', Delimiter::Byte(b'\t')) } else { (' ', Delimiter::Blanks) };
    let fields: Vec<_> = line.split(mark).filter(|field| !field.is_empty()).take(12).collect();
    let [_, _, _, _, "+" | "-" | "*", _, counts @ ..] = &fields[..] else { return None };
    let syntax = Some(Syntax { has_quotes: false, ..Syntax::new(delimiter) });
    (counts.len() == 6 && counts.iter().all(|count| count.parse::<u64>().is_ok()))
        .then(|| Prelude { syntax, ..Prelude::default() })
}

/// The numbers of words and of dimensions, and then a word and its vector on each line.
fn word2vec(text: &[u8]) -> Option<Prelude> {
    let mut lines = lines(text);
    let (sizes, start) = lines.next()?;
    let (words, dimensions) = sizes.split_once([' ', '\t'])?;
    let (words, dimensions): (usize, usize) = (words.parse().ok()?, dimensions.parse().ok()?);
    let is_vector = |(line, _): FilledLine<'_>| {
        let numbers = || line.split_ascii_whitespace().skip(1);
        numbers().count() == dimensions && numbers().all(|number| number.parse::<f64>().is_ok())
    };
    // Three columns could be edges of which the first lacks its value, and integers those of METIS.
    let is_plain = dimensions > 2 || dimensions == 2 && lines.clone().count() == words;
    let has_fractions = lines
        .clone()
        .take(8)
        .any(|(line, _)| line.contains(|c: char| c == '.' || c.is_alphabetic()));
    let blanks = Syntax::new(Delimiter::Blanks);
    (is_plain && has_fractions && lines.take(2).all(is_vector)).then(|| Prelude {
        name: Some("a word2vec file"),
        start,
        kinds: vec![Some(Kind::Text)],
        id_column: Some(0),
        syntax: Some(Syntax { has_comments: false, has_quotes: false, ..blanks }),
        ..Prelude::default()
    })
}

/// Whether a text starts as a PHYLIP matrix does: with a count, and then a name and numbers on each line.
pub(crate) fn is_phylip(text: &[u8]) -> bool {
    let mut lines = lines(text);
    let Some(points) = lines.next().and_then(|(line, _)| line.parse::<usize>().ok()) else {
        return false;
    };
    let Some((first, (end, _))) = lines.clone().next() else { return false };
    let is_number = |word: &&str| word.parse::<f64>().is_ok() || *word == "NA";
    let numbers = |(line, _): FilledLine<'_>| {
        let values = line.split_once([' ', '\t']).unwrap_or_default().1;
        values.split_ascii_whitespace().rev().take_while(is_number).count()
    };
    // A list of edges after their count has one number on each line. The rows of a lower triangle
    // grow, though a name may end in a number too.
    let counts: Vec<_> = lines.take(4).map(numbers).collect();
    let grows = counts.len() == points.min(4)
        && counts.last() > counts.first()
        && counts.iter().enumerate().all(|(row, count)| (row..row + 2).contains(count));
    let is_whole_or_wrapped = counts[0] == points || counts[0] > 2 && text[end..].starts_with(b" ");
    match first.split_ascii_whitespace().take(2).collect::<Vec<_>>()[..] {
        [name, own] if is_number(&name) => grows || is_whole_or_wrapped && own.parse() == Ok(0.0),
        _ => grows || counts[0] > 0 && counts.iter().take(2).any(|&count| count > 1),
    }
}
