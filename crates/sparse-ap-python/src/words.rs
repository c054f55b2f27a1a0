//! Errors and notes in Python's terms.

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sparse_ap_io::Setting as Reads;
use sparse_ap_job::{Error, ErrorKind, Note, Setting, Vocabulary};

/// The [`Vocabulary`] for arrays, which lack the settings of tables.
pub fn argument(setting: Setting) -> Option<String> {
    let name = match setting {
        Setting::Reading(Reads::Distances) => "affinity=\"precomputed_distance\"",
        Setting::Reading(Reads::Similarities) => {
            "affinity=\"precomputed\", or \"neighbor_similarities\" for lists"
        }
        Setting::Reading(Reads::Directed) => "directed=True",
        Setting::Reading(Reads::Undirected) => "directed=False",
        Setting::Diagonal => "preference=\"diagonal\"",
        Setting::Exact => "`knn` with exact=True",
        Setting::MergeTo => "`n_groups`",
        Setting::Preference | Setting::Reading(Reads::UsualPreference) => "`preference`",
        Setting::Neighbours => "`n_neighbors`",
        Setting::Paths => "paths=True",
        Setting::Squared => "squared=True",
        Setting::Priority => "`priority`",
        Setting::Within => "`within`",
        _ => return None,
    };
    Some(name.into())
}

/// That for files and data frames.
pub fn table_argument(setting: Setting) -> Option<String> {
    Some(match setting {
        Setting::Reading(Reads::IdColumn) => "`id_column`".into(),
        Setting::Reading(Reads::LabelColumn) => "`label_column`".into(),
        Setting::Reading(Reads::Points) => "points=True".into(),
        _ => return graph_argument(setting),
    })
}

/// That of `read_graph`, which reads no features.
pub fn graph_argument(setting: Setting) -> Option<String> {
    let Setting::Reading(reads) = setting else { return argument(setting) };
    Some(match reads {
        Reads::Columns => "`columns`".into(),
        Reads::Distances => "distances=True".into(),
        Reads::Encoding(label) => format!("encoding={label:?}"),
        Reads::Format(shape) => format!("format=\"{shape:?}\"").to_lowercase(),
        Reads::Header(has) => if has { "header=True" } else { "header=False" }.into(),
        Reads::Ids => "`ids`".into(),
        Reads::IndexBase(_) => "`index_base`".into(),
        Reads::NeighbourValues => "`neighbor_values`".into(),
        Reads::NoComments => "comments=False".into(),
        Reads::Similarities => "distances=False".into(),
        Reads::Size(_) => "`size`".into(),
        Reads::Variable => "`variable`".into(),
        _ => return argument(setting),
    })
}

pub fn exception(error: impl Into<Error>) -> PyErr {
    exception_in(&error.into(), argument)
}

pub fn exception_in(error: &Error, vocabulary: Vocabulary) -> PyErr {
    let message = error.words(vocabulary);
    match error.kind {
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::Internal => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub fn value_error(error: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn worded<'a>(
    notes: impl IntoIterator<Item = &'a Note>,
    vocabulary: Vocabulary,
) -> Vec<String> {
    notes.into_iter().map(|note| note.words(vocabulary)).collect()
}
