//! Decides whether a table lists edges or is a matrix, and which columns count.

use crate::error::{Result, fail};
use crate::formats::listing::GraphOptions;
use crate::note::Note;
use crate::setting::{Setting, Shape};
use crate::tables::schema::{Kind, Schema};
use crate::tables::words;

pub(crate) enum TableLayout {
    Edges { ends: [usize; 2], value: Option<usize>, are_distances: bool },
    Matrix,
}

pub(crate) fn layout(
    schema: &Schema,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<TableLayout> {
    let columns = match (&options.columns[..], options.shape) {
        ([], Some(Shape::Matrix)) => None,
        ([], _) => edge_columns(schema, options.shape.is_some(), notes)?,
        (chosen, _) if chosen.len() == 2 || chosen.len() == 3 => {
            Some(chosen.iter().map(|name| schema.find(name)).collect::<Result<_>>()?)
        }
        _ => fail!(
            "the columns of edges are two ids and, if there is one, a value"; "for rows of features" => Setting::Points
        ),
    };
    Ok(columns.map_or(TableLayout::Matrix, |columns| {
        let value = columns.get(2).copied();
        let are_distances = options.distances
            || value.and_then(|column| schema.header(column)).is_some_and(words::is_distance);
        TableLayout::Edges { ends: [columns[0], columns[1]], value, are_distances }
    }))
}

/// The columns of an edge list's two ids and its value, or `None` if this is no edge list.
fn edge_columns(
    schema: &Schema,
    is_certain: bool,
    notes: &mut Vec<Note>,
) -> Result<Option<Vec<usize>>> {
    let mut used = schema.used();
    if let Some(columns) = blast_columns(schema)? {
        notes.push(Note::BitScores);
        return Ok(Some(columns));
    }
    let headers = schema.headers.as_deref().unwrap_or_default();
    let named_ends = words::edge_ends(headers)
        .filter(|ends| ends.iter().all(|&end| schema.kinds[end] != Kind::Real));
    let has_row_numbers = match schema.header(0) {
        Some(header) => {
            (words::is_row_number(header) || used.len() > 3 && schema.counts_up)
                && schema.kinds[0] == Kind::Integer
        }
        None => used.len() == 4 && schema.counts_up && schema.rows != Some(4),
    };
    let is_labelled_matrix = named_ends.is_none()
        && used.iter().skip(1).all(|&column| schema.is_numeric(column))
        && schema.rows.is_none_or(|rows| rows + 1 == used.len())
        && (used.len() > 4
            || schema.rows.is_some()
                && schema.header(0).is_some_and(|first| first.is_empty() || !schema.is_numeric(0)));
    if is_labelled_matrix
        && !is_certain
        && !words::heads_edges(headers.get(1..).unwrap_or_default())
    {
        return Ok(None);
    }
    if has_row_numbers && used.len() > 2 && named_ends.is_none_or(|ends| !ends.contains(&0)) {
        used.remove(0);
        notes.push(Note::RowNumbers);
    }
    let Some(ends) = named_ends.or_else(|| used.first_chunk().copied()) else {
        fail!("an edge list needs two columns of ids, but this table has one column");
    };
    let others: Vec<_> = used.iter().copied().filter(|column| !ends.contains(column)).collect();
    if !is_certain && named_ends.is_none() && !are_ends(schema, ends, others.len(), notes)? {
        return Ok(None);
    }
    let headed = |is: fn(&str) -> bool| {
        others.iter().copied().find(|&column| schema.header(column).is_some_and(is))
    };
    let first_numeric = || {
        others.iter().copied().find(|&column| {
            schema.is_numeric(column) && !schema.header(column).is_some_and(words::is_id)
        })
    };
    let unheaded = others.first().copied().filter(|_| headers.is_empty());
    let value = headed(words::is_similarity)
        .or_else(|| headed(words::is_distance))
        .or_else(first_numeric)
        .or(unheaded);
    Ok(Some(ends.into_iter().chain(value).collect()))
}

/// Whether two columns without telling headings hold the ends of edges.
fn are_ends(
    schema: &Schema,
    ends: [usize; 2],
    other_columns: usize,
    notes: &mut Vec<Note>,
) -> Result<bool> {
    let kinds = ends.map(|column| schema.kinds[column]);
    let is_konect = schema
        .comments
        .first()
        .is_some_and(|line| line.starts_with("% sym") || line.starts_with("% asym"));
    let is_coordinates = ends.iter().any(|&c| {
        schema.header(c).is_some_and(|h| h.eq_ignore_ascii_case("x"))
            && schema.header(c + 1).is_some_and(|h| h.eq_ignore_ascii_case("y"))
    });
    // Numbers beside names, under headings that say nothing of edges, are a table about points.
    let is_mixed = kinds[0] != kinds[1]
        && other_columns > 0
        && schema.headers.as_ref().is_some_and(|headers| !words::heads_edges(headers));
    if kinds.contains(&Kind::Real)
        || is_coordinates
        || (other_columns > 1 && kinds != [Kind::Text; 2] && !is_konect)
        || is_mixed
    {
        return Ok(false);
    }
    let size = schema.width();
    let is_headed = schema.headers.as_deref().is_some_and(words::heads_edges);
    if !is_headed && schema.rows == Some(size) && size <= 3 && kinds == [Kind::Integer; 2] {
        let cell = |row: usize, column: usize| schema.corner[row][column];
        if (0..size).any(|row| cell(row, 0) < 0.0 || cell(row, 1) < 0.0) {
            return Ok(false);
        } else if size == 3
            && (0..3).all(|i| cell(i, i) == cell(0, 0) && (0..3).all(|k| cell(i, k) == cell(k, i)))
        {
            fail!(
                "this 3 x 3 table could be three edges or a full matrix"; "" => Setting::Format(Shape::Edges), "" => Setting::Format(Shape::Matrix)
            );
        }
        notes.push(Note::SquareEdgeList { size });
    }
    Ok(true)
}

fn blast_columns(schema: &Schema) -> Result<Option<Vec<usize>>> {
    if let Some(fields) = schema.comments.iter().find_map(|line| line.strip_prefix("# Fields:")) {
        let fields: Vec<_> = fields.split(',').map(|field| field.trim().to_lowercase()).collect();
        let find = |start: &str| fields.iter().position(|field| field.starts_with(start));
        return match [find("query"), find("subject"), find("bit score")]
            .into_iter()
            .collect::<Option<Vec<_>>>()
        {
            Some(columns) if fields.len() == schema.width() => Ok(Some(columns)),
            _ => fail!(
                "this BLAST table lacks the query, the subject or the bit score"; "to choose others" => Setting::Columns
            ),
        };
    }
    let is_standard = schema.width() >= 12
        && schema.headers.is_none()
        && schema.kinds[3..10] == [Kind::Integer; 7]
        && [2, 10, 11].into_iter().all(|column| schema.is_numeric(column))
        && (schema.kinds[1] == Kind::Text
            || schema.width() == 12
                && schema.rows != Some(12)
                && schema.kinds[..3] == [Kind::Integer, Kind::Integer, Kind::Real]);
    Ok(is_standard.then(|| vec![0, 1, 11]))
}
