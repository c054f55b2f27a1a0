//! Finds the two columns of ids in a table, or that it has none.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::error::{Error, Result, fail};
use crate::formats::sources::find_sources;
use crate::formats::value_column::proposal;
use crate::ids::numbers::range;
use crate::note::Note;
use crate::setting::{GraphFormat, Setting};
use crate::tables::schema::{Counts, Kind, Schema};
use crate::tables::words::{self, Meaning, Noun};

/// The columns of an edge's ends, and the others that hold anything. `None` if this is no edge list,
/// which it is if `is_certain`. `has_sense` says that the user speaks of the values of pairs.
pub(crate) fn find_ends(
    schema: &Schema,
    is_certain: bool,
    has_sense: bool,
    notes: &mut Vec<Note>,
) -> Result<Option<([usize; 2], Vec<usize>)>> {
    let (named, pairs) = (named_ends(schema), pairs_of_ids(schema));
    if !is_certain {
        refuse_metis(schema)?;
        if schema.metric.is_some() {
            fail!("this file holds coordinates, and no graph"; "" => Setting::Points);
        } else if schema.is_matrix
            || named.is_none() && pairs.is_empty() && is_labelled_matrix(schema)
        {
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
    let found = if named.is_some() { named } else { likeliest_ends(schema, &used, pairs)? };
    if found.is_none() && !is_certain && !are_ends(schema, &used, has_sense, notes)? {
        return Ok(None);
    }
    // Columns that always say the same, as `binds` or `all` may, are unlikely to be ids.
    let ends = found.unwrap_or(first_two);
    let mut own = if found.is_some() { ends.to_vec() } else { vec![ends[1]] };
    own.extend(find_sources(schema, ends).into_iter().flatten());
    let mut names = used.iter().copied().filter(|&c| is_text(schema, c) && varies(schema, &[c]));
    if let (false, Some(first), Some(second)) = (varies(schema, &own), names.next(), names.next()) {
        return Err(several(schema, [first, second]));
    }
    used.retain(|column| !ends.contains(column));
    Ok(Some((ends, used)))
}

pub(super) fn named_ends(schema: &Schema) -> Option<[usize; 2]> {
    let headed = words::edge_ends(schema.headers.as_deref()?);
    let holds_ids = |&end: &usize| schema.kinds.get(end).is_some_and(|&kind| kind != Kind::Real);
    headed.or(schema.index[..].try_into().ok()).filter(|ends| ends.iter().all(holds_ids))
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
pub(super) fn row_numbers(schema: &Schema) -> Option<usize> {
    let width = schema.used().len();
    // The `index` of a melted matrix recurs, as the ends of edges do.
    if width == 3 && schema.kinds[2] == Kind::Real && 2 * schema.ids(&[0]).len() < schema.sampled {
        return None;
    }
    let is_first = match schema.header(0) {
        Some(heading) => {
            (words::is_row_number(heading) || width > 3 && schema.counts_up)
                && schema.kinds[0] == Kind::Integer
        }
        None => width == 4 && schema.counts_up && schema.rows != Some(4),
    };
    let is_unnamed = |&column: &usize| {
        schema.header(column).is_some_and(|h| h == "X" || words::is_row_number(h))
    };
    schema.index.iter().copied().find(is_unnamed).or(is_first.then_some(0))
}

fn is_text(schema: &Schema, column: usize) -> bool {
    schema.kinds.get(column) == Some(&Kind::Text)
}

/// Whether any of the `columns` has more than one id, where the sample can show that.
fn varies(schema: &Schema, columns: &[usize]) -> bool {
    schema.sampled < 2 || columns.iter().any(|&column| schema.ids(&[column]).len() > 1)
}

/// Whether some sampled id stands in both columns.
pub(crate) fn share_ids(schema: &Schema, [a, b]: [usize; 2]) -> bool {
    !schema.ids(&[a]).is_disjoint(&schema.ids(&[b]))
}

/// Asks whether the rows are features or edges.
pub(crate) fn points_or_edges(reason: String) -> Error {
    let error = Error::new(reason).advise("for rows of features", Setting::Points);
    error.advise("for edges", Setting::Format(GraphFormat::Edges))
}

fn several(schema: &Schema, likeliest: [usize; 2]) -> Error {
    Error::new("several columns could hold the ids of edges")
        .advise("for the likeliest", proposal(schema, likeliest))
}

/// The columns whose headings come in pairs, and that could hold ids.
fn pairs_of_ids(schema: &Schema) -> Vec<([usize; 2], Noun)> {
    let mut pairs = words::pairs(schema.headers.as_deref().unwrap_or_default());
    pairs.retain(|&(pair, noun)| {
        let may_be_numbers =
            noun == Noun::Id || noun == Noun::Place && find_sources(schema, pair).is_some();
        let holds_ids = |&end: &usize| {
            is_text(schema, end) || may_be_numbers && schema.kinds[end] == Kind::Integer
        };
        pair.iter().all(holds_ids) && schema.ids(&pair).len() > 1
    });
    pairs
}

/// The pair of columns that tells most things apart, of the headed `pairs` or else of those that
/// share names, as in `a binds b`. `None` leaves it to the first two.
fn likeliest_ends(
    schema: &Schema,
    used: &[usize],
    mut pairs: Vec<([usize; 2], Noun)>,
) -> Result<Option<[usize; 2]>> {
    let first_two = [used[0], used[1]];
    let are_names = first_two.iter().all(|&column| is_text(schema, column))
        && varies(schema, &first_two)
        && !pairs.contains(&(first_two, Noun::Source));
    // Ids may start afresh in each source. Any other pair after two columns of names describes those.
    let has_sources = pairs.iter().any(|pair| pair.1 == Noun::Source);
    let has_ids = pairs.iter().any(|pair| matches!(pair.1, Noun::Id | Noun::Place));
    pairs.retain(|pair| !has_ids || pair.1 != Noun::Source);
    pairs.retain(|pair| !are_names || pair.0[0] <= used[1]);
    let rank = |&&(pair, noun): &&([usize; 2], Noun)| {
        let things = schema.ids(&pair).len();
        (has_sources && noun == Noun::Id, things, is_text(schema, pair[0]), Reverse(pair))
    };
    let texts = used.iter().take(words::MOST_EDGE_COLUMNS).filter(|&&c| is_text(schema, c));
    let sharing = first_two.iter().flat_map(|&one| texts.clone().map(move |&other| [one, other]));
    let sharing: Vec<_> = sharing.filter(|&p| p[0] < p[1] && share_ids(schema, p)).collect();
    let (ends, is_plain) = match (pairs.iter().max_by_key(rank), &sharing[..]) {
        (Some(&(ends, noun)), _) => {
            let others = pairs.iter().filter(|pair| pair.0 != ends && pair.1 != Noun::Source);
            (ends, ends[0] == used[0] || noun == Noun::Id || others.count() == 0)
        }
        (None, [ends, others @ ..]) if *ends != first_two => {
            (*ends, ends[0] == used[0] && others.iter().all(|other| other[0] != used[0]))
        }
        _ if are_names => (first_two, true),
        _ => return Ok(None),
    };
    match finer_pair(schema, ends, first_two) {
        None if is_plain => Ok(Some(ends).filter(|_| !pairs.is_empty() || ends != first_two)),
        finer => Err(several(schema, finer.unwrap_or(ends))),
    }
}

/// Two columns that may be ids within the `ends`, as in `A 7 B 12`, since they do not follow from them.
fn finer_pair(schema: &Schema, ends: [usize; 2], first_two: [usize; 2]) -> Option<[usize; 2]> {
    // Any pair of headings may be such ids, where the ends alone give the same edges over and over.
    let do_recur = 2 * schema.pairs(&[ends]).len() < schema.sampled;
    let headed = words::pairs(schema.headers.as_deref().unwrap_or_default()).into_iter();
    let headed = headed.filter(|pair| do_recur || pair.1 == Noun::Id).map(|pair| pair.0);
    let sources = find_sources(schema, ends);
    let is_finer = |&pair: &[usize; 2]| {
        let things = schema.pairs(&[[ends[0], pair[0]], [ends[1], pair[1]]]).len();
        things > schema.ids(&ends).len()
            && pair.iter().all(|c| !ends.contains(c) && schema.kinds.get(*c) != Some(&Kind::Real))
            && share_ids(schema, pair)
    };
    headed.chain([ends.map(|end| end + 1), first_two]).find(is_finer).filter(|_| sources.is_none())
}

/// Whether the first two `used` columns, which have no telling headings, hold the ends of edges.
fn are_ends(
    schema: &Schema,
    used: &[usize],
    has_sense: bool,
    notes: &mut Vec<Note>,
) -> Result<bool> {
    let ends = [used[0], used[1]];
    let kinds = ends.map(|column| schema.kinds[column]);
    let vectors = used.iter().find(|&&column| schema.vector_length(column).is_some());
    if let Some(&column) = vectors.filter(|_| !share_ids(schema, ends)) {
        return Err(points_or_edges(format!("{} holds vectors", schema.describe(column))));
    }
    // Things have their costs and measures too.
    let is_headed = schema.headers.as_deref().is_some_and(words::heads_edges)
        && schema.header(2).and_then(words::meaning).is_none_or(|m| m <= Meaning::Distance);
    // Numbers beside names, under headings that say nothing of edges, are a table about points.
    let is_mixed = kinds[0] != kinds[1] && used.len() > 2 && schema.headers.is_some() && !is_headed;
    let details = used[2..].iter().filter(|&&column| !schema.holds_times(column)).count();
    let is_konect = schema.konect_kind().is_some();
    if kinds.contains(&Kind::Real)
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
    let is_called =
        |column, name| schema.header(column).is_some_and(|h| h.eq_ignore_ascii_case(name));
    let are_coordinates = ends.iter().any(|&end| is_called(end, "x") && is_called(end + 1, "y"));
    // `x y z` may stand above edges too, as fractions that the user calls their values show.
    let has_values = has_sense && used.len() == 3 && schema.kinds[used[2]] == Kind::Real;
    if are_coordinates && !has_values || are_features(schema, ends, has_sense) {
        let names = schema.describe_all(&ends).join(" and ");
        return Err(points_or_edges(names + " do not look like the ids of one set of points"));
    }
    Ok(true)
}

/// Whether two columns of integers are headed as measurements, and their first rows bear that out.
/// Otherwise it takes all the rows to tell.
fn are_features(schema: &Schema, ends: [usize; 2], has_sense: bool) -> bool {
    let headings = schema.headers.as_deref().unwrap_or_default();
    let names_a_thing = |&end: &usize| {
        schema.header(end).is_some_and(|name| words::is_word(name) && !words::is_id(name))
    };
    // Tables of features have their scores and weights too.
    let names_a_value = (headings.iter().filter_map(|name| words::meaning(name)))
        .any(|meaning| meaning <= Meaning::Distance && meaning != Meaning::Weight);
    // Edges seldom recur. They are listed point by point, or else both ends run over the same ids.
    let has_new_pairs = 2 * schema.pairs(&[ends]).len() > schema.sampled;
    let runs = Vec::from_iter(schema.numbers(ends[0])).chunk_by(f64::eq).count();
    let [one, other] = ends.map(|column| range(schema.numbers(column)));
    let (least, most) = (one.0.min(other.0), one.1.max(other.1));
    let overlap = one.1.min(other.1) - one.0.max(other.0) + 1.0;
    // Two marks or sizes share their range too, but ids mostly start near zero.
    let starts_low = least <= 1.0 + most / 20.0 || has_sense || !schema.is_text;
    let is_one_set = starts_low && 3.0 * overlap > most - least;
    let are_edges = has_new_pairs && (3 * runs <= 2 * schema.sampled || is_one_set);
    ends.iter().all(names_a_thing)
        && !(are_edges || names_a_value || words::are_twins(headings, ends))
}

/// METIS starts with the numbers of points and edges, and then lists each point's neighbours.
fn refuse_metis(schema: &Schema) -> Result<()> {
    let Some(Counts { numbers, is_row, .. }) = &schema.counts else { return Ok(()) };
    let rows = &schema.sample[usize::from(*is_row)..];
    let is_whole = rows.iter().flatten().all(|cell| cell.number.fract() == 0.0);
    let (&[points, edges, ..], true) = (&numbers[..], is_whole) else { return Ok(()) };
    let has_weights = numbers.get(2).is_some_and(|format| format % 10.0 == 1.0);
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
