//! Checks a first line of counts, such as `n m`, against the edges below it.

use sparse_ap::share::Ranks;

use crate::error::Result;
use crate::ids::interner::FIRST_TEXT;
use crate::ids::positions::Positions;
use crate::note::Note;
use crate::tables::reader::ReadRows;
use crate::tables::schema::{Counts, Schema};

/// With fewer rows than this, a first edge often agrees with their number by chance.
const FEWEST_ROWS: f64 = 3.0;

/// The line of counts, unless the sample of the `ends` already shows it to be an edge like any other.
pub(crate) fn possible_counts(schema: &Schema, ends: &[usize]) -> Option<Counts> {
    let is_largest =
        |id: f64| ends.iter().flat_map(|&end| schema.numbers(end)).all(|other| other <= id);
    let is_possible = |counts: &Counts| {
        !counts.is_row || ends == [0, 1] && counts.numbers.iter().take(2).any(|&id| is_largest(id))
    };
    schema.counts.clone().filter(is_possible)
}

/// Checks the `counts` of a file, and takes them out of the rows if they are no edge. This process
/// has `read` the `index`-th of `count` parts, and its neighbours the others.
pub(crate) fn check_counts(
    ranks: &Ranks,
    counts: Option<Counts>,
    read: &mut ReadRows,
    (index, count): (usize, usize),
    positions: Option<Positions>,
) -> Result<Option<Note>> {
    let (counts, base) = (counts.as_ref(), positions.map_or(0, |positions| positions.base));
    let own = usize::from(index == 0 && read.rows > 0 && counts.is_some_and(|c| c.is_row));
    // Names are as many as their keys show.
    let number = |&key: &u32| key.checked_sub(FIRST_TEXT - 1).unwrap_or(key + base) as usize;
    let last = counts.and_then(|_| read.ids.iter().flat_map(|ids| &ids[own..]).map(number).max());
    let parts = ranks.each([read.rows - own, last.unwrap_or(0)]);
    let Some(counts) = counts else { return Ok(None) };
    let parts = parts[ranks.rank() - index..][..count].iter();
    let (rows, last) = parts.fold((0, 0), |all, part| (all.0 + part[0], all.1.max(part[1])));
    if !are_counts(counts, rows as f64, last as f64).ok_or_else(|| counts.question())? {
        return Ok(None);
    }
    read.ids.iter_mut().for_each(|ids| drop(ids.drain(..own)));
    read.numbers.drain(..own.min(read.numbers.len()));
    read.rows -= own;
    Ok(counts.is_row.then_some(Note::Counts { line: counts.line }))
}

/// Whether a line counts so many `rows`, whose ids reach `last`. `None` if it may be either.
fn are_counts(Counts { numbers, is_row, .. }: &Counts, rows: f64, last: f64) -> Option<bool> {
    // Edges may be listed both ways and counted once, and ids may count from 0.
    let is_edges = |number: f64| number == rows || 2.0 * number == rows;
    let is_points = |number: f64| number == last || number == last + 1.0;
    let (points, edges) = match numbers[..] {
        [_] if *is_row => return Some(false),
        [count] => return (is_edges(count) || is_points(count)).then_some(true),
        [size, same, edges] if is_points(size) && same == size && edges == rows => {
            return Some(true);
        }
        [height, width, edges] if edges == rows && !is_edges(width) => (height.max(width), edges),
        [edges, points, ..] if edges == rows && is_points(points) && !is_edges(points) => {
            (points, edges)
        }
        _ => (numbers[0], numbers[1]),
    };
    let adds_up = is_edges(edges) && points >= last;
    // As an edge, the line would end at an id far beyond all others.
    let is_stranger = numbers[..2].contains(&edges) && edges > points + 1.0;
    match (adds_up, is_row) {
        (true, false) => Some(true),
        (false, false) => None,
        _ if rows < FEWEST_ROWS => Some(false),
        (true, true) => is_stranger.then_some(true),
        (false, true) if is_stranger && is_points(points) && 2.0 * edges > rows => None,
        (false, true) => Some(false),
    }
}
