//! Finds the similarities and the preferences among a file's arrays, by shape and name.

use crate::arrays::array::{Array, Entries, Value};
use crate::arrays::workspace::Workspace;
use crate::error::{Result, fail};
use crate::formats::listing::{GraphOptions, Listing};
use crate::formats::neighbours::{DISTANCE_NAMES, INDEX_NAMES, SIMILARITY_NAMES, from_arrays};
use crate::formats::preferences::PREFERENCE_NAMES;
use crate::ids::names::Names;
use crate::note::Note;
use crate::setting::{Setting, Shape};
use crate::tables::words;

const GRAPH_NAMES: &[&str] =
    &["s", "similarities", "similarity", "sim", "triples", "edges", "A", "W"];

pub(crate) fn read(mut workspace: Workspace, options: &GraphOptions) -> Result<Listing> {
    let base = workspace.base;
    let mut listing = match neighbour_lists(&workspace).filter(|_| options.variable.is_none()) {
        Some((indices, values, are_distances)) => {
            from_arrays(indices, values, base, are_distances, options)?
        }
        None => read_similarities(&mut workspace, options)?,
    };
    let points = listing.names.len();
    let is_usual = |name: &&str| workspace.variables.iter().any(|(own, _)| own == name);
    if let Some(name) = options
        .preference_variable
        .as_deref()
        .or_else(|| PREFERENCE_NAMES.iter().copied().find(is_usual))
    {
        let array = workspace.take_dense(Some(name), &[]).ok().filter(|array| array.is_vector());
        match array.filter(|array| array.values.len() == 1 || array.values.len() >= points) {
            Some(array) => listing.take_preferences(array.values, name, options)?,
            None if options.preference_variable.is_some() => {
                fail!("variable {name:?} must hold one number, or one for each of {points} points")
            }
            None => listing.notes.push(Note::UnfitPreferences(name.into())),
        }
    }
    Ok(listing)
}

impl Listing {
    fn take_preferences(
        &mut self,
        values: Vec<f64>,
        name: &str,
        options: &GraphOptions,
    ) -> Result<()> {
        // As in MATLAB, a vector of preferences may go on past the last point that has an edge.
        match (&mut self.names, &mut self.entries) {
            (Names::Counted { count, .. }, Entries::Rows(offsets, columns, _))
                if options.size.is_none() =>
            {
                *count = values.len().max(*count);
                offsets.resize(*count + 1, columns.len());
            }
            (Names::Counted { count, .. }, Entries::Listed(_)) if options.size.is_none() => {
                *count = values.len().max(*count)
            }
            (names, _) if values.len() > names.len() && !options.needs.has_preference => {
                fail!(
                    "variable {name} holds {} preferences, but {} ids occur", values.len(), names.len(); "" => Setting::Size(Some(values.len()))
                )
            }
            _ => {}
        }
        if !options.needs.has_preference {
            self.notes.push(Note::PreferenceVariable(name.into()));
            self.preferences = Some(values);
        }
        Ok(())
    }
}

fn read_similarities(workspace: &mut Workspace, options: &GraphOptions) -> Result<Listing> {
    let base = workspace.base;
    let is_alone = workspace.variables.len() == 1 || options.variable.is_some();
    let has_usual_name = GRAPH_NAMES[..1]
        .iter()
        .find(|name| workspace.variables.iter().any(|(own, _)| own == *name));
    let fits = |value: &Value| {
        let (rows, columns) = value.shape();
        is_alone || rows == columns && (rows > 1 || has_usual_name.is_some()) || columns == 3
    };
    let Some((name, value)) = workspace.take(options.variable.as_deref(), GRAPH_NAMES, fits)?
    else {
        return Err(workspace.complaint("no M x 3 or square matrix of similarities"));
    };
    let options = &GraphOptions {
        distances: options.distances || words::is_distance(&name),
        ..options.clone()
    };
    let mut listing = match value {
        Value::Sparse { rows, columns, entries } => {
            Listing::of_matrix(entries, (rows, columns), base, options)?
        }
        Value::Dense(array)
            if array.rows == array.columns
                && options.columns.is_empty()
                && options.shape.map_or(array.rows != 3, |shape| shape == Shape::Matrix) =>
        {
            Listing::of_full(array, base, options)?
        }
        Value::Dense(array) => {
            // The ids in MATLAB's triples are positions.
            let index_base = options
                .index_base
                .or((base == 1 && array.values.chunks(3).all(|row| row[0] >= 1.0)).then_some(1));
            super::table_graph::read(
                Box::new(array.into_table()?),
                base,
                &GraphOptions { index_base, ..options.clone() },
            )?
        }
    };
    if !name.contains(' ') {
        listing.notes.insert(1, Note::SimilarityVariable(name));
    }
    Ok(listing)
}

/// Two arrays of one shape, of which one holds indices, and whether the other holds distances.
fn neighbour_lists(workspace: &Workspace) -> Option<(&Array, &Array, bool)> {
    let arrays = workspace.variables.iter().filter_map(|(name, value)| match value {
        Value::Dense(array) if array.rows > 1 => Some((name.as_str(), array)),
        _ => None,
    });
    let arrays: Vec<_> = arrays.collect();
    let called = |names: &[&str]| {
        arrays
            .iter()
            .find(|(name, _)| names.iter().any(|usual| usual.eq_ignore_ascii_case(name)))
            .map(|found| found.1)
    };
    let is_pair = |a: &Array, b: &Array| (a.rows, a.columns) == (b.rows, b.columns) && a.is_whole();
    let by_name = || {
        let (indices, distances) = (called(INDEX_NAMES)?, called(DISTANCE_NAMES));
        Some((indices, distances.or_else(|| called(SIMILARITY_NAMES))?, distances.is_some()))
    };
    // `numpy.savez(file, distances, indices)` gives no telling names.
    let by_shape = || match arrays[..] {
        [("arr_0", a), ("arr_1", b)] if a.is_whole() != b.is_whole() => {
            Some(if a.is_whole() { (a, b, true) } else { (b, a, true) })
        }
        _ => None,
    };
    let has_graph = called(&GRAPH_NAMES[..1]).is_some();
    by_name()
        .or_else(by_shape)
        .filter(|&(indices, values, _)| !has_graph && is_pair(indices, values))
}
