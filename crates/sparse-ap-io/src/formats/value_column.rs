//! Finds the column that holds the values of an edge list.

use crate::error::{Error, Result};
use crate::formats::looks::are_e_values;
use crate::ids::numbers::range;
use crate::note::Note;
use crate::setting::Setting;
use crate::tables::schema::{Kind, Schema};
use crate::tables::words::{self, Meaning};

/// Of the columns besides the ids, the one with the values. `None` if the edges have none.
/// `has_values` says that the user speaks of values, so that a lone column of numbers holds them.
pub(crate) fn find_value(
    schema: &Schema,
    others: &[usize],
    has_values: bool,
    notes: &mut Vec<Note>,
) -> Result<Option<usize>> {
    let meaning = |column: usize| schema.header(column).and_then(words::meaning);
    // A similarity and a weight rank the same, so the first of them counts.
    let rank = |column: usize| match meaning(column)? {
        Meaning::Weight => Some(Meaning::Similarity),
        meaning if meaning <= Meaning::Distance => Some(meaning),
        meaning => Some(meaning).filter(|&m| m <= Meaning::Cost && schema.is_numeric(column)),
    };
    let headed = others.iter().filter_map(|&column| Some((rank(column)?, column))).min();
    let (times, numbers): (Vec<_>, Vec<_>) = others
        .iter()
        .filter(|&&column| schema.is_numeric(column) || schema.holds_times(column))
        .filter(|&&column| !schema.header(column).is_some_and(words::is_id))
        .partition(|&&column| schema.holds_times(column));
    let unknown: Vec<usize> = numbers.iter().copied().filter(|&c| meaning(c).is_none()).collect();
    let ask = |what: &str, columns: &[usize]| {
        let described: Vec<_> = columns.iter().take(10).map(|&c| schema.describe(c)).collect();
        Err(Error::new(format!("{what}: {}", described.join(", ")))
            .advise("to choose two ids and any value", Setting::Columns))
    };
    let may_be_weights = || schema.headers.is_none() && schema.is_numeric(times[0]);
    match (headed, &unknown[..]) {
        (Some((meaning, column)), _) if meaning <= Meaning::Distance => Ok(Some(column)),
        (Some((_, column)), _) if unknown.iter().all(|&other| other > column) => Ok(Some(column)),
        // Text in the place of a value is a fault, to be reported with its line.
        _ if schema.headers.is_none()
            && others.first().is_some_and(|&c| {
                c == 2 && !schema.is_numeric(c) && numbers.is_empty() && !times.contains(&c)
            }) =>
        {
            Ok(Some(2))
        }
        (None, [first, later @ ..]) if stands_out(schema, *first, later) => Ok(Some(*first)),
        (None, []) if numbers.len() == 1 => match meaning(numbers[0]) {
            Some(Meaning::Time) if !has_values => {
                ask("this may be a point in time or a duration", &numbers)
                    .map_err(|error: Error| error.advise("for durations", Setting::Distances))
            }
            _ => Ok(Some(numbers[0])),
        },
        _ if !numbers.is_empty() => {
            ask("nothing shows which column, if any, holds the values", &numbers)
        }
        _ if times.is_empty() => Ok(None),
        _ if may_be_weights() && has_values => Ok(Some(times[0])),
        _ if may_be_weights() => ask("these may be times rather than weights", &times),
        _ => {
            notes.push(Note::LeftOut { kind: "times", columns: schema.describe_all(&times) });
            Ok(None)
        }
    }
}

/// Whether the `first` of several columns that nothing names is plainly the value.
fn stands_out(schema: &Schema, first: usize, later: &[usize]) -> bool {
    let are_counts = later.iter().all(|&column| schema.kinds[column] == Kind::Integer);
    let is_identity = range(schema.numbers(first)).1 > 1.0
        && later.iter().any(|&column| are_e_values(schema.numbers(column)));
    later.is_empty()
        || schema.konect_kind().is_some()
        || schema.kinds[first] == Kind::Real
            && !are_e_values(schema.numbers(first))
            && (are_counts || is_identity)
}
