//! Finds the two columns of ids in a table, or that it has none.

use std::collections::HashSet;

use crate::error::{Result, fail};
use crate::ids::numbers::range;
use crate::note::Note;
use crate::setting::{GraphFormat, Setting};
use crate::tables::schema::{Kind, SampleCell, Schema};
use crate::tables::words::{self, Meaning};

/// The columns of an edge's ends, and the others that hold anything. `None` if this is no edge list,
/// which it is if `is_certain`.
pub(crate) fn find_ends(
    schema: &Schema,
    is_certain: bool,
    notes: &mut Vec<Note>,
) -> Result<Option<([usize; 2], Vec<usize>)>> {
    let named = named_ends(schema);
    if !is_certain {
        refuse_metis(schema)?;
        if schema.is_matrix || named.is_none() && is_labelled_matrix(schema) {
            return Ok(None);
        }
    }
    let mut used = schema.used();
    if let Some(column) = row_numbers(schema)
        && used.len() > 2
        && named.is_none_or(|ends| !ends.contains(&column))
    {
        used.retain(|&other| other != column);
        notes.push(Note::RowNumbers { column: column + 1 });
    }
    let Some(&first_two) = used.first_chunk() else {
        fail!(
            "an edge list needs two columns of ids, but this table has one column"; "for the pairs of SciPy's pdist" => Setting::Format(GraphFormat::Condensed), "for one feature" => Setting::Points
        );
    };
    let ends = match named {
        Some(ends) => ends,
        None => match ends_apart(schema, &used, first_two)? {
            Some(ends) => ends,
            None if is_certain || are_ends(schema, first_two, &used, notes)? => first_two,
            None => return Ok(None),
        },
    };
    used.retain(|column| !ends.contains(column));
    Ok(Some((ends, used)))
}

fn named_ends(schema: &Schema) -> Option<[usize; 2]> {
    let headed = words::edge_ends(schema.headers.as_deref()?);
    let ends = headed.or(schema.index[..].try_into().ok());
    ends.filter(|ends| {
        ends.iter().all(|&end| schema.kinds.get(end).is_some_and(|&kind| kind != Kind::Real))
    })
}

fn is_labelled_matrix(schema: &Schema) -> bool {
    let (used, headings) = (schema.used(), schema.headers.as_deref().unwrap_or_default());
    let has_corner =
        schema.header(0).is_some_and(|first| first.is_empty() || !schema.is_numeric(0));
    used.iter().skip(1).all(|&column| schema.is_numeric(column))
        && schema.rows.is_none_or(|rows| rows + 1 == used.len())
        && (used.len() > 4 || schema.rows.is_some() && has_corner)
        && !words::heads_edges(headings.get(1..).unwrap_or_default())
}

/// The column in which pandas or R numbered the rows.
fn row_numbers(schema: &Schema) -> Option<usize> {
    let width = schema.used().len();
    let is_first = match schema.header(0) {
        Some(heading) => {
            (words::is_row_number(heading) || width > 3 && schema.counts_up)
                && schema.kinds[0] == Kind::Integer
        }
        None => width == 4 && schema.counts_up && schema.rows != Some(4),
    };
    let is_unnamed = |&column: &usize| schema.header(column).is_some_and(words::is_row_number);
    schema.index.iter().copied().find(is_unnamed).or(is_first.then_some(0))
}

fn ids(schema: &Schema, column: usize) -> HashSet<(u64, &str)> {
    schema.column(column).map(SampleCell::key).collect()
}

/// Whether some sampled id stands in both columns.
pub(crate) fn share_ids(schema: &Schema, [a, b]: [usize; 2]) -> bool {
    !ids(schema, a).is_disjoint(&ids(schema, b))
}

/// Two columns of names that are not the `first_two`, as in `a binds b` or `name_1 size_1 name_2`.
fn ends_apart(
    schema: &Schema,
    used: &[usize],
    first_two: [usize; 2],
) -> Result<Option<[usize; 2]>> {
    let is_text = |column: usize| schema.kinds.get(column) == Some(&Kind::Text);
    let later: Vec<_> =
        used[2..].iter().copied().take(words::MOST_EDGE_COLUMNS).filter(|&c| is_text(c)).collect();
    let share_ids = |a: usize, b: usize| share_ids(schema, [a, b]);
    let varies = |column: usize| schema.sampled < 2 || ids(schema, column).len() > 1;
    let [first, second] = first_two;
    let mut pairs = words::twins(schema.headers.as_deref().unwrap_or_default());
    pairs
        .retain(|pair| pair.iter().all(|&end| is_text(end)) && pair.iter().any(|&end| varies(end)));
    let is_plain = is_text(first) && is_text(second) && share_ids(first, second);
    if later.is_empty() || pairs.contains(&first_two) || pairs.is_empty() && is_plain {
        return Ok(None);
    }
    // Twins after two columns of names describe those.
    pairs.retain(|pair| pair[0] <= second || !is_text(first) || !is_text(second));
    if pairs.is_empty() {
        pairs.extend(later.iter().filter(|&&c| share_ids(first, c)).map(|&c| [first, c]));
    }
    let is_in_doubt = |&column: &usize| {
        is_text(second) && (share_ids(second, column) || !varies(second) && varies(column))
    };
    match pairs[..] {
        [ends] => Ok(Some(ends)),
        [] if !later.iter().any(is_in_doubt) => Ok(None),
        _ => fail!(
            "several columns could hold the ids of edges"; "to choose two ids and a value" => Setting::Columns
        ),
    }
}

/// Whether two columns without telling headings hold the ends of edges.
fn are_ends(
    schema: &Schema,
    ends: [usize; 2],
    used: &[usize],
    notes: &mut Vec<Note>,
) -> Result<bool> {
    let kinds = ends.map(|column| schema.kinds[column]);
    let is_called =
        |column, name| schema.header(column).is_some_and(|h| h.eq_ignore_ascii_case(name));
    let is_coordinates =
        ends.iter().any(|&column| is_called(column, "x") && is_called(column + 1, "y"));
    // Things have their costs and measures too.
    let is_headed = schema.headers.as_deref().is_some_and(words::heads_edges)
        && schema.header(2).and_then(words::meaning).is_none_or(|m| m <= Meaning::Distance);
    // Numbers beside names, under headings that say nothing of edges, are a table about points.
    let is_mixed = kinds[0] != kinds[1] && used.len() > 2 && schema.headers.is_some() && !is_headed;
    let details = used[2..].iter().filter(|&&column| !schema.holds_times(column)).count();
    let is_konect = schema.konect_kind().is_some();
    if kinds.contains(&Kind::Real)
        || is_coordinates
        || is_mixed
        || details > 1 && kinds != [Kind::Text; 2] && !is_konect
    {
        return Ok(false);
    } else if kinds != [Kind::Integer; 2] || is_konect {
        return Ok(true);
    }
    let size = schema.width();
    if !is_headed && schema.rows == Some(size) && size <= 3 {
        let cell = |row, column| schema.number(row, column);
        if (0..size).any(|row| cell(row, 0) < 0.0 || cell(row, 1) < 0.0) {
            return Ok(false);
        } else if size == 3
            && (0..3).all(|i| cell(i, i) == cell(0, 0) && (0..3).all(|k| cell(i, k) == cell(k, i)))
        {
            fail!(
                "this 3 x 3 table could be three edges or a full matrix"; "" => Setting::Format(GraphFormat::Edges), "" => Setting::Format(GraphFormat::Matrix)
            );
        }
        notes.push(Note::SquareEdgeList { size });
    }
    if are_features(schema, ends) {
        let [first, second] = ends.map(|column| schema.describe(column));
        fail!(
            "{first} and {second} do not look like the ids of one set of points"; "for rows of features" => Setting::Points, "for edges" => Setting::Format(GraphFormat::Edges)
        );
    }
    Ok(true)
}

/// Whether two columns of integers look more like measurements than like ids.
fn are_features(schema: &Schema, ends: [usize; 2]) -> bool {
    let [first, second] = ends.map(|column| ids(schema, column));
    let [(least, most), (other_least, other_most)] =
        ends.map(|column| range(schema.numbers(column)));
    let shared = first.intersection(&second).count();
    let is_word = |column: usize| {
        let is_id = |name: &str| {
            words::is_id(name)
                || matches!(words::meaning(name), Some(Meaning::Source | Meaning::Target))
        };
        schema
            .header(column)
            .is_some_and(|name| name.matches(char::is_alphabetic).count() > 1 && !is_id(name))
    };
    if !ends.into_iter().all(is_word) {
        // With no heading to go by, only columns in which nothing recurs: of quite different sizes,
        // or of integers alone that would be edges without a point in common.
        let is_apart = 10.0 * most < other_least || 10.0 * other_most < least;
        let is_unique = first.len().max(second.len()) == schema.sampled;
        let is_matching = shared == 0
            && first.len().min(second.len()) == schema.sampled
            && schema.sampled > 3
            && !schema.kinds.contains(&Kind::Real);
        return (is_apart || is_matching)
            && least.min(other_least) > 1.0
            && is_unique
            && schema.rows > Some(2);
    }
    let headings = schema.headers.as_deref().unwrap_or_default();
    // Tables of features have their scores and weights too.
    let names_a_value = headings.iter().any(|name| {
        matches!(
            words::meaning(name),
            Some(Meaning::BitScore | Meaning::Similarity | Meaning::Distance)
        )
    });
    let pairs = schema.column(ends[0]).zip(schema.column(ends[1])).map(|(a, b)| (a.key(), b.key()));
    let has_new_pairs = 2 * pairs.collect::<HashSet<_>>().len() > schema.sampled;
    let is_grouped = schema.numbers(ends[0]).is_sorted() && 3 * first.len() <= 2 * schema.sampled;
    let is_one_set = shared > 0 && least.min(other_least) <= 1.0
        || 5 * shared >= 4 * first.len().min(second.len());
    let is_one_scale = most.max(other_most) <= 3.0 * most.min(other_most).max(4.0);
    let is_large = schema.rows.is_none() && most.max(other_most) <= 1.1 * most.min(other_most);
    !(names_a_value
        || words::twins(headings).contains(&ends)
        || has_new_pairs && (is_grouped || is_large || is_one_set && is_one_scale))
}

/// METIS starts with the numbers of points and edges, and then lists each point's neighbours.
fn refuse_metis(schema: &Schema) -> Result<()> {
    let Some((sizes, rows)) = schema.sample.split_first() else { return Ok(()) };
    let is_whole = |row: &Vec<SampleCell>| row.iter().all(|cell| cell.number.fract() == 0.0);
    if !schema.is_text
        || schema.is_matrix
        || schema.headers.is_some()
        || !(2..=4).contains(&sizes.len())
        || !schema.sample.iter().all(is_whole)
    {
        return Ok(());
    }
    let (points, edges) = (sizes[0].number, sizes[1].number);
    let has_weights = sizes.get(2).is_some_and(|format| format.number % 10.0 == 1.0);
    let step = 1 + usize::from(has_weights);
    let links: HashSet<_> = (1..)
        .zip(rows)
        .flat_map(|(i, row)| row.iter().step_by(step).map(move |k| (i, k.number as u64)))
        .collect();
    let adds_up = rows.len() as f64 == points
        && links.len() as f64 == 2.0 * edges
        && links.iter().all(|&(i, k)| i != k && links.contains(&(k, i)));
    let is_ragged = rows.iter().map(Vec::len).collect::<HashSet<_>>().len() > 2;
    if adds_up || is_ragged && rows.len() as f64 <= points {
        fail!(
            "this looks like a METIS graph, which cannot be read; write it as a list of edges, as NetworKit's writeGraph does"; "if it is one already" => Setting::Format(GraphFormat::Edges)
        );
    }
    Ok(())
}
