//! Tables that describe themselves in the lines before their rows: ARFF, TSPLIB and word2vec.

use crate::error::{Error, Result, fail};
use crate::tables::schema::Kind;

/// What those lines say.
#[derive(Default)]
pub(crate) struct Prelude {
    pub name: &'static str,
    /// The byte and the line, both from 0, at which the rows begin.
    pub start: (usize, u64),
    pub headers: Option<Vec<String>>,
    /// The columns that hold no measurements, whatever they look like.
    pub kinds: Vec<(usize, Kind)>,
    pub id_column: Option<usize>,
    /// Quotes and the marks of comments are characters like any other.
    pub is_literal: bool,
    /// A line that only says that the rows are over.
    pub last_line: Option<&'static str>,
}

/// A line with content, and the byte and line after it.
type FilledLine<'a> = (&'a str, (usize, u64));

fn lines(text: &[u8]) -> impl Iterator<Item = FilledLine<'_>> + Clone {
    let all = text.split_inclusive(|&byte| byte == b'\n').scan((0, 0), |end, line| {
        *end = (end.0 + line.len(), end.1 + 1);
        Some((str::from_utf8(line).unwrap_or("?").trim_ascii(), *end))
    });
    all.filter(|(line, _)| !line.is_empty())
}

pub(crate) fn find_prelude(text: &[u8]) -> Result<Option<Prelude>> {
    Ok(arff(text)?.or(tsplib(text)?).or_else(|| word2vec(text)))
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
    for (line, end) in lines.by_ref() {
        if after(line, "@data").is_some() {
            start = end;
            break;
        }
        let Some(attribute) = after(line, "@attribute") else { continue };
        let (name, kind) = match attribute.chars().next() {
            Some(quote @ ('\'' | '"')) => attribute[1..].split_once(quote),
            _ => attribute.find([' ', '\t', '{']).map(|place| attribute.split_at(place)),
        }
        .ok_or_else(|| Error::new("this ARFF attribute has no type").on_line(end.1))?;
        let is = |word: &str| after(kind.trim_ascii(), word).is_some();
        if !["real", "numeric", "integer"].into_iter().any(is) {
            kinds.push((headers.len(), if is("date") { Kind::Time } else { Kind::Text }));
        }
        headers.push(name.to_string());
    }
    if headers.is_empty() {
        fail!("this ARFF file declares no attributes");
    } else if lines.next().is_some_and(|(line, _)| line.starts_with('{')) {
        fail!("sparse ARFF files cannot be read; in Weka, save the data as CSV");
    }
    Ok(Some(Prelude {
        name: "an ARFF file",
        start,
        headers: Some(headers),
        kinds,
        ..Prelude::default()
    }))
}

fn tsplib(text: &[u8]) -> Result<Option<Prelude>> {
    let mut lines = lines(text).skip_while(|(line, _)| {
        line.split_once(':').is_some_and(|(key, _)| {
            key.bytes().all(|b| b.is_ascii_uppercase() || b"_ ".contains(&b))
        })
    });
    match lines.next() {
        Some(("NODE_COORD_SECTION", start)) => {
            let width = lines.next().map_or(3, |(line, _)| line.split_ascii_whitespace().count());
            Ok(Some(Prelude {
                name: "a TSPLIB file",
                start,
                headers: Some(
                    ["id", "x", "y", "z"].into_iter().take(width).map(String::from).collect(),
                ),
                last_line: Some("EOF"),
                ..Prelude::default()
            }))
        }
        Some(("EDGE_WEIGHT_SECTION", _)) => {
            fail!("TSPLIB's explicit weights cannot be read; save them as a full matrix")
        }
        _ => Ok(None),
    }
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
    (is_plain && has_fractions && lines.take(2).all(is_vector)).then(|| Prelude {
        name: "a word2vec file",
        start,
        kinds: vec![(0, Kind::Text)],
        id_column: Some(0),
        is_literal: true,
        ..Prelude::default()
    })
}

/// Whether a text starts as a PHYLIP matrix does: with a count, and then a name and numbers on each line.
pub(crate) fn is_phylip(text: &[u8]) -> bool {
    let mut lines = lines(text).map(|(line, _)| line);
    let Some(points) = lines.next().and_then(|line| line.parse::<usize>().ok()) else {
        return false;
    };
    let rows: Vec<Vec<_>> =
        lines.take(2).map(|line| line.split_ascii_whitespace().collect()).collect();
    let is_number = |word: &&str| word.parse::<f64>().is_ok() || *word == "NA";
    let numbers = |row: &[&str]| row[1..].iter().rev().take_while(|word| is_number(word)).count();
    match &rows[..] {
        [first, second] if is_number(&first[0]) => {
            (first.len(), second.len()) == (1, 2) && points > 2
                || first.len() - 1 == points
                    && first.get(1).is_some_and(|own| own.parse() == Ok(0.0))
        }
        // A list of edges after their count has one number on each line.
        [first, second] => match (numbers(first), numbers(second)) {
            (0, 0) | (_, 0) => false,
            (1, 1) => first.len() == 2 && second.len() == 2,
            (0, count) => count == 1 && (second.len() == first.len() + 1 || first.len() < 3),
            _ => true,
        },
        // A row may be longer than the text at hand.
        [first] => numbers(first) == points && points > 1,
        _ => false,
    }
}
