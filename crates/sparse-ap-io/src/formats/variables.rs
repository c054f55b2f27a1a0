//! Finds the similarities and the preferences among a file's arrays, by shape and name.

use crate::arrays::array::{Array, Entries, Value};
use crate::arrays::workspace::Workspace;
use crate::error::{Result, fail};
use crate::formats::evidence::Clue;
use crate::formats::graph_options::GraphOptions;
use crate::formats::listing::Listing;
use crate::formats::neighbours::from_workspace;
use crate::ids::names::Names;
use crate::note::Note;
use crate::per_point::kind::ValueKind;
use crate::setting::{GraphFormat, Sense, Setting};

const GRAPH_NAMES: &[&str] =
    &["s", "similarities", "similarity", "sim", "triples", "edges", "A", "W"];

pub(crate) fn read(mut workspace: Workspace, options: &GraphOptions) -> Result<Listing> {
    // Lists beside a graph may be what it was made from.
    let is_graph = |(name, value): &(String, Value)| {
        let (rows, columns) = value.shape();
        name.eq_ignore_ascii_case("s") && (options.variable.is_none() || rows == columns)
            || rows == columns
                && rows > 1
                && GRAPH_NAMES.contains(&&**name)
                && options.variable.is_none()
    };
    let may_be_lists = options.shape.is_none()
        && !options.is_bipartite
        && options.columns.is_empty()
        && !workspace.variables.iter().any(is_graph);
    let lists = if may_be_lists { from_workspace(&workspace, None, options)? } else { None };
    let mut listing = match lists {
        Some(listing) => listing,
        None => read_similarities(&mut workspace, options)?,
    };
    let points = listing.site_names.as_ref().unwrap_or(&listing.names).len();
    let is_usual = |name: &&str| workspace.has(name);
    if let Some(name) = options
        .preference_variable
        .as_deref()
        .or_else(|| ValueKind::PREFERENCES.headings.iter().copied().find(is_usual))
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
            _ if self.site_names.is_some() => {}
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

/// Whether an array of points and sites could list their pairs, rather than have a column for each site.
fn may_be_pairs(array: &Array, options: &GraphOptions) -> bool {
    let is_narrow = array.rows > 1 && (2..=3).contains(&array.columns);
    !options.columns.is_empty()
        || options.shape.map_or(is_narrow, |shape| shape != GraphFormat::Matrix)
}

fn read_similarities(workspace: &mut Workspace, options: &GraphOptions) -> Result<Listing> {
    let base = workspace.base;
    let is_alone = workspace.variables.len() == 1 || options.variable.is_some();
    let (has_usual_name, is_condensed) =
        (workspace.has("s"), options.shape == Some(GraphFormat::Condensed));
    let fits = |value: &Value| match value.shape() {
        _ if is_alone => true,
        (rows, columns) if is_condensed => rows.min(columns) == 1 && rows != columns,
        (rows, columns) if options.is_bipartite => rows.min(columns) > 1,
        (rows, columns) => rows == columns && (rows > 1 || has_usual_name) || columns == 3,
    };
    let Some((name, value)) = workspace.take(options.variable.as_deref(), GRAPH_NAMES, fits)?
    else {
        return Err(workspace.complaint("no M x 3 or square matrix of similarities"));
    };
    let is_named = !name.contains(' ');
    let clue = Clue::of_name(&name, &format!("variable {name}")).filter(|_| is_named);
    let mut listing = match value {
        Value::Narrow { .. } => fail!("the array was read as features"),
        Value::Sparse { rows, columns, entries } => {
            let is_directed = workspace.is_directed.then_some(true);
            Listing { is_directed, ..Listing::of_matrix(entries, (rows, columns), base, options)? }
        }
        Value::Dense(array) if options.is_bipartite && !may_be_pairs(&array, options) => {
            Listing::of_full(array, base, options)?
        }
        Value::Dense(array)
            if array.rows == array.columns
                && !options.is_bipartite
                && options.columns.is_empty()
                && options.shape.map_or(array.rows != 3, |shape| shape == GraphFormat::Matrix) =>
        {
            Listing::of_full(array, base, options)?
        }
        Value::Dense(array) => {
            // The ids in MATLAB's triples are positions.
            let index_base = options.index_base.or((base == 1
                && !is_condensed
                && array.values.chunks(3).all(|row| row[0] >= 1.0))
            .then_some(1));
            // The name says which infinity is a missing pair, before the values are judged.
            let is_cost = matches!(clue, Some(Clue::Called(_) | Clue::Shows(Sense::Distances, _)));
            let sense = options.sense.or(is_cost.then_some(Sense::Distances));
            let options = GraphOptions { index_base, sense, ..options.clone() };
            super::table_graph::read(Box::new(array.into_table()?), base, &options)?
        }
    };
    listing.evidence.extend(clue.or(workspace.holds_similarities.then_some(Clue::Declared)));
    if is_named {
        listing.notes.insert(1, Note::SimilarityVariable(name));
    }
    Ok(listing)
}
