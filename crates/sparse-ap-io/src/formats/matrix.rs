//! A table with a row and a column for each point.

use std::collections::HashSet;

use crate::arrays::array::Array;
use crate::error::{Error, Result, fail};
use crate::formats::ends::share_ids;
use crate::formats::evidence::Clue;
use crate::formats::graph_options::GraphOptions;
use crate::formats::listing::Listing;
use crate::formats::triangle::expand_condensed;
use crate::formats::value_column::proposal;
use crate::ids::names::Names;
use crate::ids::numbers::is_number;
use crate::setting::{GraphFormat, Sense, Setting};
use crate::tables::plan::ReadPlan;
use crate::tables::reader::TableReader;
use crate::tables::schema::{Kind, Schema};
use crate::tables::words;

pub(crate) fn read_matrix(
    table: Box<dyn TableReader>,
    base: u32,
    options: &GraphOptions,
) -> Result<Listing> {
    let schema = table.schema().clone();
    let is_word = |column| schema.header(column).is_some_and(|name| !is_number(name.as_bytes()));
    let has_corner =
        schema.header(0).is_some_and(words::is_id) || schema.is_matrix && is_word(0) && !is_word(1);
    let is_name = |&column: &usize| !schema.is_numeric(column) || column == 0 && has_corner;
    let (mut ids, numbers): (Vec<_>, Vec<_>) = schema.used().into_iter().partition(is_name);
    ids.truncate(1);
    let has_row_names = !ids.is_empty();
    let neither = |rows: String| {
        let width = schema.width();
        let error = Error::new(format!(
            "this table of {rows} rows and {width} columns is not a square matrix, nor plainly a list of edges"
        ));
        let mut ids = schema.used();
        ids.retain(|&column| schema.kinds[column] != Kind::Real);
        let ends = ids.first_chunk().filter(|&&ends| share_ids(&schema, ends));
        let columns = ends.map_or(Setting::Columns, |&ends| proposal(&schema, ends));
        let error =
            error.advise("for rows of features", Setting::Points).advise("for edges", columns);
        error.advise("for rows of points and columns of sites", Setting::Bipartite)
    };
    // Unnamed columns that pandas heads 0, 1, 2 add a row.
    let fits = |rows: usize| rows.abs_diff(numbers.len()) <= 1;
    if numbers.is_empty() || !schema.rows.map_or(schema.sampled <= numbers.len() + 1, fits) {
        return Err(neither(schema.rows.map_or("many".into(), |rows| rows.to_string())));
    }
    let mut read = table.read(&ReadPlan::of_any(ids, numbers.clone()))?;
    let heading = |&column: &usize| schema.header(column).map(String::from);
    let mut headers: Option<Vec<_>> = numbers.iter().map(heading).collect();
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
    if let (Some(rows), Some(columns)) = (&row_names, &headers)
        && align_columns(&mut array, rows, columns, options.shape.is_some())?
    {
        headers = None;
    }
    let mut listing = Listing::of_full(array, base, options)?;
    listing.may_have_gaps = has_row_names || headers.is_some();
    listing.notes.extend(schema.notes.iter().cloned().chain(read.skipped.notes()));
    listing.evidence.extend(corner_clue(&schema).filter(|_| has_row_names));
    if let Some(names) =
        row_names.filter(|names| !is_numbering(names) || headers.is_none()).or(headers)
    {
        listing.names = Names::distinct(names)?;
    }
    Ok(listing)
}

fn is_numbering(names: &[String]) -> bool {
    matches!(Names::from_texts(names.into()), Names::Counted { .. })
}

/// Whether rows and columns are one set of points, as symmetry or an even diagonal shows.
fn has_one_set(Array { rows, values, .. }: &Array) -> bool {
    let cell = |i: usize, k: usize| values[i * rows + k].to_bits();
    (0..*rows).all(|i| cell(i, i) == cell(0, 0))
        || (0..*rows).all(|i| (0..i).all(|k| cell(i, k) == cell(k, i)))
}

/// What the heading of the row names says, as `snp-dists 0.8.2` does, or the `#query` of Mash.
fn corner_clue(schema: &Schema) -> Option<Clue> {
    if schema.comments.first().is_some_and(|line| line.starts_with("#query ")) {
        return Some(Clue::Shows(Sense::Distances, "this is a table from Mash".into()));
    }
    let clue = Clue::of_name(schema.header(0)?, "the matrix");
    clue.filter(|clue| !matches!(clue, Clue::Doubt(_)))
}

/// All pairs in one row or column.
pub(crate) fn read_condensed(
    table: Box<dyn TableReader>,
    base: u32,
    options: &GraphOptions,
) -> Result<Listing> {
    let schema = table.schema().clone();
    let mut numbers = schema.used();
    numbers.retain(|&column| !schema.header(column).is_some_and(words::is_row_number));
    if numbers.len() != 1 && schema.rows != Some(1) {
        fail!("a condensed matrix is one row or column, but there are {} columns", numbers.len());
    }
    let heading =
        numbers.first().and_then(|&c| Clue::of_name(schema.header(c)?, &schema.describe(c)));
    let read = table.read(&ReadPlan::of_any(Vec::new(), numbers))?;
    let mut listing = Listing::of_full(expand_condensed(&read.numbers)?, base, options)?;
    listing.notes.extend(schema.notes);
    let clues = &mut listing.evidence;
    clues.extend(heading);
    clues.extend([Clue::Shows(Sense::Distances, "condensed matrices hold distances".into())]);
    if read.numbers.iter().any(|&value| value < -1e-6) {
        clues.extend([Clue::Shows(Sense::Similarities, "some values are negative".into())]);
    }
    Ok(listing)
}

/// Puts the columns in the order of the rows, if they bear the same names in another order.
/// Says whether it did. `is_certain` says that the user calls the table a matrix.
fn align_columns(
    array: &mut Array,
    rows: &[String],
    columns: &[String],
    is_certain: bool,
) -> Result<bool> {
    let order_by = |spelling: fn(&String) -> String| {
        let columns = Names::Texts(columns.iter().map(spelling).collect());
        let find = columns.finder();
        rows.iter().map(|row| find(&spelling(row))).collect::<Vec<_>>()
    };
    let is_whole = |order: &Vec<Option<u32>>| {
        order.iter().flatten().collect::<HashSet<_>>().len() == order.len()
    };
    // R writes the heading `a-1` as `a.1` and `1a` as `X1a`, and people change the case.
    let loose = order_by(|name| {
        let start = if name.starts_with(char::is_alphabetic) { "" } else { "x" };
        start.to_string() + &name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ".")
    });
    let order = Some(loose).filter(is_whole).unwrap_or_else(|| order_by(String::clone));
    let is_in_order = (0..).zip(&order).all(|(row, found)| found.is_none_or(|c| c == row));
    let is_same = || is_certain || is_numbering(columns) || has_one_set(array);
    match order.iter().position(Option::is_none).map(|row| &rows[row]) {
        None if is_in_order => return Ok(false),
        None => {}
        // Rows that count from 1 beside columns that count from 0 are in order.
        Some(_) if is_numbering(rows) || is_in_order && is_same() => return Ok(false),
        Some(row) if is_in_order => fail!(
            "the rows and columns name different things: there is no column {row:?}"; "for rows of features" => Setting::Points, "if they are the same points in the same order" => Setting::Format(GraphFormat::Matrix), "for rows of points and columns of sites" => Setting::Bipartite
        ),
        Some(row) => {
            fail!("the rows and columns name different points: there is no column {row:?}"; "for rows of points and columns of sites" => Setting::Bipartite)
        }
    }
    for row in array.values.chunks_mut(array.columns) {
        let aligned: Vec<_> = order.iter().flatten().map(|&column| row[column as usize]).collect();
        row.copy_from_slice(&aligned);
    }
    Ok(true)
}
