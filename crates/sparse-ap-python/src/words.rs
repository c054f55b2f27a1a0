//! Errors and notes in Python's terms.

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sparse_ap_job::{Error, ErrorKind, Note, Setting, Vocabulary};

/// The [`Vocabulary`] of the functions on arrays, which lack the settings of files.
fn argument(setting: Setting) -> Option<String> {
    Some(
        match setting {
            Setting::Reading(sparse_ap_io::Setting::Distances) => {
                "affinity=\"precomputed_distance\""
            }
            Setting::Reading(sparse_ap_io::Setting::Similarities) => {
                "affinity=\"precomputed\", or \"neighbor_similarities\" for lists"
            }
            Setting::Diagonal => "preference=\"diagonal\"",
            Setting::Exact => "`knn` with exact=True",
            Setting::MergeTo => "`n_groups`",
            Setting::Preference | Setting::Reading(sparse_ap_io::Setting::UsualPreference) => {
                "`preference`"
            }
            Setting::Neighbours => "`n_neighbors`",
            Setting::Paths => "paths=True",
            Setting::Squared => "squared=True",
            Setting::Priority => "`priority`",
            Setting::Within => "`within`",
            Setting::Reading(_) | Setting::Resume | Setting::Survey => return None,
        }
        .into(),
    )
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

pub fn worded<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Vec<String> {
    notes.into_iter().map(|note| note.words(argument)).collect()
}
