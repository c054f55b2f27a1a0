//! PHYLIP's distance matrices: the number of points, and then a name and some values for each.

use rayon::prelude::*;

use crate::arrays::array::Array;
use crate::bytes::chunks::Chunks;
use crate::error::{Error, Result, fail};
use crate::formats::evidence::Clue;
use crate::formats::graph_options::GraphOptions;
use crate::formats::listing::Listing;
use crate::ids::names::Names;
use crate::ids::numbers::is_missing;
use crate::note::Note;
use crate::setting::{Sense, Setting};

/// The columns that row `i` of `n` fills: all, or a triangle with or without the diagonal.
const SHAPES: [fn(usize, usize) -> std::ops::Range<usize>; 5] =
    [|_, n| 0..n, |i, _| 0..i + 1, |i, n| i..n, |i, _| 0..i, |i, n| i + 1..n];

/// The identities in percent that fastANI and skani write in this layout are never below this.
const LEAST_IDENTITY: f64 = 70.0;

/// A point's lines.
struct Row<'a> {
    line: u64,
    text: &'a str,
}

fn number(word: &str) -> Option<f64> {
    fast_float2::parse(word).ok().or(is_missing(word.as_bytes()).then_some(f64::NAN))
}

pub(crate) fn read(mut chunks: Chunks, options: &GraphOptions) -> Result<Listing> {
    let Ok(text) = String::from_utf8(chunks.read_to_end()?) else {
        fail!("the file is not UTF-8"; "if it is from Windows" => Setting::Encoding("windows-1252"));
    };
    let (points, rows) = split_rows(&text);
    if rows.len() != points {
        fail!("this PHYLIP matrix promises {points} rows, but has {}", rows.len());
    }
    // A row's last numbers, from the right. Its first word is a name in any case.
    let numbers = |row: &Row<'_>| -> Vec<f64> {
        let mut words = row.text.split_ascii_whitespace();
        words.next();
        words.rev().map_while(number).collect()
    };
    let numbers: Vec<_> = rows.par_iter().map(numbers).collect();
    // Only a name such as `strain 12` can add a number, and that is a whole one.
    let sound_rows = |shape: &&fn(usize, usize) -> std::ops::Range<usize>| {
        let fits = |i: usize| match numbers[i].get(shape(i, points).len()..) {
            Some([]) => true,
            Some([last]) => last.fract() == 0.0 && *last > 0.0,
            _ => false,
        };
        (0..points).take_while(|&i| fits(i)).count()
    };
    let shape = SHAPES.iter().rev().max_by_key(sound_rows).unwrap_or(&SHAPES[0]);
    if let Some(row) = rows.get(sound_rows(&shape)) {
        let count = shape(sound_rows(&shape), points).len();
        let message = format!("this row of a PHYLIP matrix should be a name and {count} numbers");
        return Err(Error::new(message).on_line(row.line));
    }
    let (mut values, mut names) = (sparse_ap::memory::zeroed(points * points)?, Vec::new());
    values.fill(f64::NAN);
    for (i, (row, numbers)) in rows.iter().zip(numbers).enumerate() {
        let columns = shape(i, points);
        let mut words = row.text.split_ascii_whitespace();
        words.by_ref().rev().take(columns.len()).count();
        names.push(words.collect::<Vec<_>>().join(" "));
        for (k, value) in columns.rev().zip(numbers) {
            values[i * points + k] = value;
        }
    }
    let known = || values.iter().filter(|&&value| value != 0.0 && !value.is_nan());
    let are_identities = known().all(|value| (LEAST_IDENTITY..=100.0).contains(value))
        && known().any(|v| v.fract() != 0.0);
    let mut listing =
        Listing::of_full(Array { rows: points, columns: points, values }, 1, options)?;
    listing.names = Names::distinct(names)?;
    listing.notes.push(Note::Layout("a PHYLIP matrix"));
    let clues = &mut listing.evidence.clues;
    clues.push(Clue::Shows(Sense::Distances, "PHYLIP's matrices hold distances".into()));
    if are_identities {
        clues.push(Clue::Shows(
            Sense::Similarities,
            "the values look like identities in percent".into(),
        ));
    }
    Ok(listing)
}

/// The promised number of points, and the rows. A long one goes on in lines without a name.
fn split_rows(text: &str) -> (usize, Vec<Row<'_>>) {
    let (mut points, mut rows, mut start, mut end) = (None, Vec::<Row<'_>>::new(), 0, 0);
    let starts_with_number = |text: &str| {
        text.split_ascii_whitespace()
            .next()
            .is_some_and(|word| word.contains('.') && number(word).is_some())
    };
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    for (line, content) in (1..).zip(text.split_inclusive(line_end)) {
        end += content.len();
        if content.trim_ascii().is_empty() {
            continue;
        } else if points.is_none() {
            points = Some(content.trim_ascii().parse().unwrap_or(0));
        } else if let Some(row) = rows
            .last_mut()
            .filter(|row| starts_with_number(content) && !starts_with_number(row.text))
        {
            row.text = &text[start..end];
        } else {
            start = end - content.len();
            rows.push(Row { line, text: content });
        }
    }
    (points.unwrap_or(0), rows)
}
