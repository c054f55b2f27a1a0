//! Errors and notes in R's terms.

use extendr_api::prelude::*;
use sparse_ap_io::Setting as Reads;
use sparse_ap_job::{Error, ErrorKind, Note, Setting, Vocabulary};

/// The [`Vocabulary`] of `sparse_ap`.
pub fn argument(setting: Setting) -> Option<String> {
    Some(match setting {
        Setting::Reading(Reads::Columns) => "`columns`".into(),
        Setting::Reading(Reads::Directed) => "directed = TRUE".into(),
        Setting::Reading(Reads::Distances) => "distances = TRUE".into(),
        Setting::Reading(Reads::Encoding(label)) => format!("encoding = {label:?}"),
        Setting::Reading(Reads::Format(shape)) => format!("format = \"{shape:?}\"").to_lowercase(),
        Setting::Reading(Reads::Header(has)) => {
            format!("header = {}", has.to_string().to_uppercase())
        }
        Setting::Reading(Reads::IdColumn) => "`id_column`".into(),
        Setting::Reading(Reads::Ids) => "`ids`".into(),
        Setting::Reading(Reads::LabelColumn) => "`label_column`".into(),
        Setting::Reading(Reads::Points) => "points = TRUE".into(),
        Setting::Reading(Reads::Similarities) => "similarities = TRUE".into(),
        Setting::Reading(Reads::Undirected) => "directed = FALSE".into(),
        Setting::Reading(Reads::Variable) => "`variable`".into(),
        Setting::Preference | Setting::Reading(Reads::UsualPreference) => "`preference`".into(),
        Setting::Diagonal => "preference = \"diagonal\"".into(),
        Setting::Exact => "exact = TRUE".into(),
        Setting::MergeTo => "`merge_to`".into(),
        Setting::Neighbours => "`neighbors`".into(),
        Setting::Paths => "paths = TRUE".into(),
        Setting::Priority => "`priority`".into(),
        Setting::Squared => "squared = TRUE".into(),
        Setting::Within => "`within`".into(),
        _ => return None,
    })
}

/// That of the functions which have the arguments of R's apcluster.
pub fn classic_argument(setting: Setting) -> Option<String> {
    match setting {
        Setting::Preference => Some("`p`".into()),
        Setting::Diagonal => Some("p = diag(s)".into()),
        _ => argument(setting).map(|name| format!("{name} in sparse_ap()")),
    }
}

/// What R's `checked` turns into a condition.
pub fn failure(error: &Error, vocabulary: Vocabulary) -> Robj {
    let kind = match error.kind {
        ErrorKind::Usage => "usage",
        ErrorKind::OutOfMemory => "memory",
        ErrorKind::Internal => "internal",
        _ => "input",
    };
    list!(failure = error.words(vocabulary), kind = kind).into()
}

pub fn notes(notes: &[Note], vocabulary: Vocabulary) -> List {
    use sparse_ap_io::Note::{FullMatrix, SparseMatrix};
    // R's own class says as much.
    let is_news = |note: &&Note| !matches!(note, Note::Reading(FullMatrix | SparseMatrix));
    let notes = || notes.iter().filter(is_news);
    list!(
        text = notes().map(|note| note.words(vocabulary)).collect::<Vec<_>>(),
        is_warning = notes().map(Note::changes_meaning).collect::<Vec<_>>()
    )
}
