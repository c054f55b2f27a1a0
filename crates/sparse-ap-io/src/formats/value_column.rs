//! Finds the column that holds the values of an edge list.

use crate::error::{Result, fail};
use crate::formats::graph_options::GraphOptions;
use crate::formats::looks::are_e_values;
use crate::ids::numbers::range;
use crate::note::Note;
use crate::setting::{Sense, Setting};
use crate::tables::schema::{Kind, Schema};
use crate::tables::words::{self, Meaning};

/// So many rows do not repeat their point's number by chance.
const CLEAR_REPEATS: usize = 8;

/// How plainly the heading of a column names a value, if it does.
fn rank(schema: &Schema, column: usize) -> Option<Meaning> {
    match words::meaning(schema.header(column)?)? {
        // A similarity and a weight rank the same, so the first of them counts.
        Meaning::Weight => Some(Meaning::Similarity),
        meaning => Some(meaning).filter(|&meaning| meaning <= Meaning::Cost),
    }
}

/// Of some `columns`, the one of numbers whose heading most plainly names a value.
fn headed(schema: &Schema, columns: &[usize]) -> Option<(Meaning, usize)> {
    let numbers = columns.iter().filter(|&&column| schema.is_numeric(column));
    numbers.filter_map(|&column| Some((rank(schema, column)?, column))).min()
}

/// The option that chooses these `ends`, and the likeliest value for them.
pub(crate) fn proposal(schema: &Schema, ends: [usize; 2]) -> Setting {
    let pairs = words::pairs(schema.headers.as_deref().unwrap_or_default());
    // A pair of columns describes the points, and not the edge.
    let is_possible = |column: &usize| {
        schema.is_numeric(*column)
            && !schema.holds_times(*column)
            && !schema.header(*column).is_some_and(words::is_id)
            && !ends.iter().chain(pairs.iter().flat_map(|pair| &pair.0)).any(|c| c == column)
    };
    let numbers: Vec<_> = (0..schema.width()).filter(is_possible).collect();
    let real = numbers.iter().find(|&&column| schema.kinds[column] == Kind::Real);
    let value = headed(schema, &numbers).map(|best| best.1).or(real.or(numbers.first()).copied());
    schema.choice(ends.into_iter().chain(value))
}

/// Of the columns besides the `ends`, the one with the values. `None` if the edges have none.
pub(crate) fn find_value(
    schema: &Schema,
    (ends, others): ([usize; 2], &[usize]),
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Option<usize>> {
    let is = |column: usize, test: fn(&str) -> bool| schema.header(column).is_some_and(test);
    let is_number =
        |c: usize| schema.is_numeric(c) && !schema.holds_times(c) && !is(c, words::is_id);
    let is_trip = |column: usize| is_number(column) && is(column, words::measures_trip);
    let is_unknown = |column: usize| schema.header(column).and_then(words::meaning).is_none();
    let has_sites = options.is_bipartite;
    let may_be_far = options.sense != Some(Sense::Similarities);
    let has_trip = may_be_far && others.iter().any(|&column| is_trip(column));
    let wants_trip = has_trip && (has_sites || options.sense.is_some());

    // A number that belongs to one end, as a population does, is not the value of a pair.
    let describes_end = |&column: &usize| {
        let repeats = ends.iter().filter_map(|&end| schema.repeats(end, column)).max();
        let is_clear = repeats >= Some(CLEAR_REPEATS) && schema.ids(&[column]).len() > 1;
        let is_demand = repeats.is_some() && is(column, words::heads_demand);
        is_clear && has_sites
            || is_demand && wants_trip
            || (is_clear || is_demand) && is_unknown(column) && (has_sites || has_trip)
    };
    let (of_ends, others): (Vec<_>, Vec<_>) =
        others.iter().partition(|&column| is_number(*column) && describes_end(column));
    let numbers = Vec::from_iter(others.iter().copied().filter(|&column| is_number(column)));
    let choice = |column: usize| schema.choice([ends[0], ends[1], column]);
    if let (&[column, ..], []) = (&of_ends[..], &numbers[..]) {
        fail!(
            "{} has one number for each point or site, and so is no value of a pair", schema.describe(column); "for pairs without values" => schema.choice(ends), "to take it all the same" => choice(column)
        );
    }

    let best = headed(schema, &numbers).map(|best| best.1);
    let trip = numbers.iter().copied().find(|&column| wants_trip && is_trip(column));
    let Some(value) = best.or(trip) else {
        return lone_value(schema, (ends, &others), options, notes);
    };
    let is_rival = |&column: &usize| {
        let is_tied = best.is_some() && rank(schema, column) == rank(schema, value);
        let are_trips = is_trip(column) && is_trip(value);
        column == value
            || is_tied && (are_trips || has_sites && rank(schema, value) != Some(Meaning::Measure))
            || has_sites
                && (are_trips || wants_trip && is_trip(column) && is(value, words::heads_demand))
            || best.is_none() && (is_trip(column) || is_unknown(column))
    };
    match &Vec::from_iter(numbers.iter().copied().filter(is_rival))[..] {
        [_] if best.is_none() => Ok(Some(value)),
        [_] => lone_value(schema, (ends, &others), options, notes),
        rivals => {
            let is_total = |heading: &str| words::has_word(heading, "total");
            let total =
                rivals.iter().copied().find(|&column| is_trip(column) && is(column, is_total));
            fail!(
                "the values could be in {}", schema.describe_all(rivals).join(" or "); "for the likeliest" => choice(total.or(trip).unwrap_or(value))
            )
        }
    }
}

/// As [`find_value`], where no two headings have an equal claim.
fn lone_value(
    schema: &Schema,
    (ends, others): ([usize; 2], &[usize]),
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Option<usize>> {
    // If the user speaks of values, a lone column of numbers holds them.
    let has_values = options.sense.is_some() || options.needs.values_as_given;
    let meaning = |column: usize| schema.header(column).and_then(words::meaning);
    let headed = headed(schema, others);
    let (times, numbers): (Vec<_>, Vec<_>) = others
        .iter()
        .filter(|&&column| schema.is_numeric(column) || schema.holds_times(column))
        .filter(|&&column| !schema.header(column).is_some_and(words::is_id))
        .partition(|&&column| schema.holds_times(column));
    let unknown: Vec<usize> = numbers.iter().copied().filter(|&c| meaning(c).is_none()).collect();
    let is_in_place = |&column: &usize| match schema.headers {
        None => column == 2 && column == others[0] && !times.contains(&column),
        Some(_) => meaning(column).is_some_and(|meaning| meaning <= Meaning::Distance),
    };
    let text = others.iter().copied().find(is_in_place);
    let may_be_weights = || schema.headers.is_none() && schema.is_numeric(times[0]);
    match (headed, &numbers[..], &unknown[..]) {
        (Some((meaning, column)), ..) if meaning <= Meaning::Distance => Ok(Some(column)),
        (Some((_, column)), ..) if unknown.iter().all(|&other| other > column) => Ok(Some(column)),
        // Text in the place of a value may be a fault, which is reported with its line.
        (_, [], _) if text.is_some() => Ok(text),
        (None, _, [first, later @ ..]) if stands_out(schema, *first, later) => Ok(Some(*first)),
        (_, &[only], _) if has_values || meaning(only) != Some(Meaning::Time) => Ok(Some(only)),
        (_, &[only], _) => fail!(
            "{} may be a point in time or a duration", schema.describe(only); "for durations" => Setting::Distances, "to leave it out" => schema.choice(ends)
        ),
        (_, [_, ..], _) => fail!(
            "nothing shows which column, if any, holds the values"; "for the likeliest" => proposal(schema, ends)
        ),
        _ if times.is_empty() => Ok(None),
        _ if may_be_weights() && has_values => Ok(Some(times[0])),
        _ if may_be_weights() => fail!(
            "{} may hold times rather than weights", schema.describe(times[0]); "for times" => schema.choice(ends), "for weights" => schema.choice([ends[0], ends[1], times[0]])
        ),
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
