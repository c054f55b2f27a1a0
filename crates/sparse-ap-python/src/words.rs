//! Errors and notes in Python's terms.

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sparse_ap_job::{Choice, Error, ErrorKind, Note, Setting, Vocabulary};

pyo3::import_exception!(sparse_ap._options, OptionError);

/// The options of a request that Python calls as scikit-learn does, each with its keyword.
pub const RENAMED: [(&str, &str); 8] = [
    ("clusters", "n_clusters"),
    ("conditions", "where"),
    ("convits", "convergence_iter"),
    ("dampfact", "damping"),
    ("maxits", "max_iter"),
    ("merge_to", "n_groups"),
    ("neighbors", "n_neighbors"),
    ("weights", "sample_weight"),
];

/// The [`Vocabulary`] for files and data frames.
pub fn table_argument(setting: Setting) -> Option<String> {
    let (name, choice) = setting.option();
    let keyword =
        RENAMED.iter().find(|&&(own, _)| own == name).map_or(name, |&(_, keyword)| keyword);
    Some(match (name, choice) {
        ("centers" | "resume", _) => return None,
        ("metric", Choice::Word(metric)) => format!("affinity={metric:?}"),
        ("has_site_rows", _) => "sites".into(),
        ("metric", _) => "affinity".into(),
        ("paths", _) => "paths=True".into(),
        _ if matches!(setting, Setting::Named(_)) => keyword.into(),
        (_, Choice::Open) => format!("`{keyword}`"),
        (_, Choice::Flag(flag)) => format!("{keyword}={}", if flag { "True" } else { "False" }),
        (_, Choice::Word(word)) => format!("{keyword}={word:?}"),
        (_, Choice::Names(names)) => format!("{keyword}={names:?}"),
        (_, Choice::Whole(number)) => format!("{keyword}={number}"),
    })
}

/// The [`Vocabulary`] for arrays, of which `affinity` says what they hold.
pub fn array_argument(setting: Setting) -> Option<String> {
    let affinity = match setting.option() {
        ("distances", Choice::Flag(true)) => "\"precomputed_distance\"",
        ("distances", Choice::Flag(false)) => {
            "\"precomputed\", or \"neighbor_similarities\" for lists"
        }
        ("format", Choice::Word(word)) if word == "edges" => "\"triples\"",
        _ => return table_argument(setting),
    };
    Some(format!("affinity={affinity}"))
}

/// The options of reading that only the functions have.
const OF_FUNCTIONS: &str = "columns comments conditions encoding format header id_column ids \
                            index_base label_column neighbor_values size text_column variable";

/// The [`Vocabulary`] of the estimator, which says all about its input by `affinity`.
pub fn estimator_argument(setting: Setting) -> Option<String> {
    let affinity = match setting.option() {
        ("distances", Choice::Flag(true)) => "\"precomputed_distance\"",
        ("distances", Choice::Flag(false)) => {
            "\"precomputed\", or \"neighbor_similarities\" for lists or to overrule the input"
        }
        ("format", Choice::Word(word)) if word == "edges" => "\"triples\"",
        ("points", Choice::Flag(true)) => "\"sqeuclidean\"",
        ("points", Choice::Flag(false)) => "\"precomputed\" or \"precomputed_distance\"",
        (name, _) if OF_FUNCTIONS.split(' ').any(|option| option == name) => {
            return Some(table_argument(setting)? + " in sparse_ap.cluster");
        }
        _ => return table_argument(setting),
    };
    Some(format!("affinity={affinity}"))
}

/// The same for a file, from which the estimator reads no features.
pub fn estimator_file_argument(setting: Setting) -> Option<String> {
    match setting.option() {
        ("points", Choice::Flag(true)) => Some("points=True in sparse_ap.cluster".into()),
        _ => estimator_argument(setting),
    }
}

/// The [`Vocabulary`] of `read_graph`, which reads no features.
pub fn graph_argument(setting: Setting) -> Option<String> {
    Some(setting).filter(|setting| setting.option().0 != "points").and_then(table_argument)
}

pub fn exception(error: impl Into<Error>) -> PyErr {
    exception_in(&error.into(), array_argument)
}

pub fn exception_in(error: &Error, vocabulary: Vocabulary) -> PyErr {
    let message = error.words(vocabulary);
    match error.kind {
        ErrorKind::Usage => OptionError::new_err(message),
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
