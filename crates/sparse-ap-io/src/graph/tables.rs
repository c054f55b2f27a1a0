//! A table as a graph: a list of edges, or a full matrix.

use sparse_ap::Edges;

use super::{Entries, GraphOptions, Listing, Shape, allowed};
use crate::arrays::Array;
use crate::error::{Error, Result, fail};
use crate::names::Names;
use crate::table::{Allow, Kind, Request, Schema, Table, words};

/// `base` is the id of the first point, where ids are positions.
pub(super) fn read(table: Box<dyn Table>, base: u32, options: &GraphOptions) -> Result<Listing> {
    let schema = table.schema();
    let mut notes = schema.notes();
    if schema.sampled == 0 {
        let names = options.positions(base).names(&[Vec::new()], options.least_size)?;
        return Ok(Listing::new(
            Entries::Listed(Edges::default()),
            names,
            options,
            "the file lists no edges",
        ));
    }
    let mut listing = match layout(schema, options, &mut notes)? {
        Layout::Edges { ends, value, are_distances } => {
            read_edges(table, ends, value, are_distances, base, options)?
        }
        Layout::Matrix => read_matrix(table, base, options)?,
    };
    listing.notes.splice(1..1, notes);
    Ok(listing)
}

pub(super) enum Layout {
    Edges { ends: [usize; 2], value: Option<usize>, are_distances: bool },
    Matrix,
}

pub(super) fn layout(
    schema: &Schema,
    options: &GraphOptions,
    notes: &mut Vec<String>,
) -> Result<Layout> {
    let columns = match (&options.columns[..], options.shape) {
        ([], Some(Shape::Matrix)) => None,
        ([], _) => edge_columns(schema, options.shape.is_some(), notes)?,
        (chosen, _) if chosen.len() == 2 || chosen.len() == 3 => {
            Some(chosen.iter().map(|name| schema.find(name)).collect::<Result<_>>()?)
        }
        _ => fail!(
            "--columns takes two ids and, if there is one, a value; for rows of features, give --points"
        ),
    };
    Ok(columns.map_or(Layout::Matrix, |columns| {
        let value = columns.get(2).copied();
        let are_distances = options.distances
            || value.and_then(|column| schema.header(column)).is_some_and(words::is_distance);
        Layout::Edges { ends: [columns[0], columns[1]], value, are_distances }
    }))
}

/// The columns of an edge list's two ids and its value, or `None` if this is no edge list.
fn edge_columns(
    schema: &Schema,
    is_certain: bool,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<usize>>> {
    let mut used = schema.used();
    if let Some(columns) = blast_columns(schema)? {
        notes.push("this is BLAST tabular output, so the similarity is the bit score".into());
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
        notes.push("column 1 holds row numbers, and was left out".into());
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
    notes: &mut Vec<String>,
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
                "this 3 x 3 table could be three edges or a full matrix; give --format edges or --format matrix"
            );
        }
        notes.push(format!(
            "the {size} x {size} table was read as edges; for a full matrix, give --format matrix"
        ));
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
                "this BLAST table lacks the query, the subject or the bit score; choose with --columns"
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

fn read_edges(
    table: Box<dyn Table>,
    ends: [usize; 2],
    value: Option<usize>,
    are_distances: bool,
    base: u32,
    options: &GraphOptions,
) -> Result<Listing> {
    let schema = table.schema();
    let value = value.as_slice();
    let are_integers = ends.iter().all(|&column| schema.kinds[column] == Kind::Integer);
    let are_positions = options.size.is_some()
        || options.index_base.is_some()
        || options.like_matlab && are_integers;
    let positions = are_positions.then(|| options.positions(base));
    let described: Vec<_> =
        ends.iter().chain(value).map(|&column| schema.describe(column)).collect();
    let note = format!("read as a list of edges, from {}", described.join(", "));
    let mut read = table.read(&Request {
        ids: ends.into(),
        numbers: value.into(),
        allow: allowed(are_distances),
        positions,
    })?;
    let names = match positions {
        Some(positions) => positions.names(&read.ids, options.least_size)?,
        None => read.interner.number_points(&mut read.ids),
    };
    let [sources, targets] = [0, 1].map(|end| std::mem::take(&mut read.ids[end]));
    let values = if value.is_empty() { vec![1.0; read.rows] } else { read.numbers };
    let listing =
        Listing::new(Entries::Listed(Edges { sources, targets, values }), names, options, note);
    Ok(Listing { are_distances, is_weighted: !value.is_empty(), is_directed: None, ..listing })
}

fn read_matrix(table: Box<dyn Table>, base: u32, options: &GraphOptions) -> Result<Listing> {
    let schema = table.schema().clone();
    let is_name = |&column: &usize| {
        !schema.is_numeric(column) || column == 0 && schema.header(0).is_some_and(words::is_id)
    };
    let (mut ids, numbers): (Vec<_>, Vec<_>) = schema.used().into_iter().partition(is_name);
    ids.truncate(1);
    let has_row_names = !ids.is_empty();
    let neither = |rows: String| {
        Error::new(format!(
            "this table of {rows} rows and {} columns is not a square matrix, nor plainly a list of edges; \
             for rows of features, give --points, and for edges, --columns FROM,TO,VALUE",
            schema.width()
        ))
    };
    // Unnamed columns that pandas heads 0, 1, 2 add a row.
    let fits = |rows: usize| {
        rows == numbers.len() || rows == numbers.len() + 1 || rows + 1 == numbers.len()
    };
    if numbers.is_empty() || !schema.rows.map_or(schema.sampled <= numbers.len() + 1, fits) {
        return Err(neither(schema.rows.map_or("many".into(), |rows| rows.to_string())));
    }
    let mut read = table.read(&Request {
        ids,
        numbers: numbers.clone(),
        allow: Allow::Anything,
        positions: None,
    })?;
    let mut headers = schema
        .headers
        .as_ref()
        .map(|headers| numbers.iter().map(|&column| headers[column].clone()).collect::<Vec<_>>());
    let counts_from = |first: f64| {
        (0..).zip(&read.numbers[..numbers.len()]).all(|(place, &id)| id == first + f64::from(place))
    };
    if headers.is_none()
        && !has_row_names
        && read.rows == numbers.len() + 1
        && (counts_from(0.0) || counts_from(1.0))
    {
        headers = Some(read.numbers.drain(..numbers.len()).map(|id| id.to_string()).collect());
        read.rows -= 1;
    }
    if read.rows != numbers.len() {
        return Err(neither(read.rows.to_string()));
    }
    let row_names = has_row_names.then(|| read.spellings(0));
    let mut array = Array { rows: read.rows, columns: read.rows, values: read.numbers };
    if let (Some(rows), Some(columns)) = (&row_names, &headers) {
        align_columns(&mut array, rows, columns);
    }
    let mut listing = Listing::of_full(array, base, options)?;
    let is_numbering =
        |names: &Vec<String>| matches!(Names::from_texts(names.clone()), Names::Counted { .. });
    if let Some(names) =
        row_names.filter(|names| !is_numbering(names) || headers.is_none()).or(headers)
    {
        listing.names = Names::distinct(names)?;
    }
    Ok(listing)
}

/// Puts the columns in the order of the rows, if they bear the same names in another order.
fn align_columns(array: &mut Array, rows: &[String], columns: &[String]) {
    let columns = Names::Texts(columns.into());
    let order: Option<Vec<_>> = rows.iter().map(String::as_str).map(columns.finder()).collect();
    if let Some(order) = order.filter(|order| !order.is_sorted()) {
        for row in array.values.chunks_mut(array.columns) {
            let aligned: Vec<_> = order.iter().map(|&column| row[column as usize]).collect();
            row.copy_from_slice(&aligned);
        }
    }
}
