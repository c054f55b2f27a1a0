//! Errors and notes in R's terms.

use extendr_api::prelude::*;
use sparse_ap_job::{Choice, Error, ErrorKind, Note, Setting, Told, Vocabulary};

/// The [`Vocabulary`] of `sparse_ap`.
pub fn argument(setting: Setting) -> Option<String> {
    Some(match setting.option() {
        ("centers" | "comments" | "neighbor_values" | "resume" | "size", _) => {
            return None;
        }
        ("conditions", _) => "`where`".into(),
        ("distances", Choice::Flag(false)) => "similarities = TRUE".into(),
        ("has_site_rows", _) => "`sites`".into(),
        ("paths", _) => "paths = TRUE".into(),
        ("thresholds", _) => "`within`".into(),
        ("tried", _) => "`preferences`".into(),
        (name, Choice::Open) => format!("`{name}`"),
        (name, Choice::Flag(flag)) => format!("{name} = {}", if flag { "TRUE" } else { "FALSE" }),
        (name, Choice::Word(word)) => format!("{name} = {word:?}"),
        (name, Choice::Names(names)) => format!("{name} = c(\"{}\")", names.join("\", \"")),
        (name, Choice::Whole(number)) => format!("{name} = {number}"),
    })
}

/// The [`Vocabulary`] of the functions that have the arguments of R's apcluster.
pub fn classic_argument(setting: Setting) -> Option<String> {
    match setting {
        Setting::Preference => Some("`p`".into()),
        Setting::Diagonal => Some("p = diag(s)".into()),
        Setting::Named("dampfact") => Some("`lam`".into()),
        Setting::Named(_) => argument(setting),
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

/// All notes, and those that become warnings and messages.
pub fn notes(notes: &[Note], vocabulary: Vocabulary) -> List {
    let words = |note: &Note| note.words(vocabulary);
    let (guesses, others): (Vec<_>, Vec<_>) = notes.iter().partition(|note| note.changes_meaning());
    let told = Told::new(others, vocabulary);
    let messages =
        [told.read].into_iter().chain(told.notes).chain([told.found]).chain(told.ratings);
    list!(
        text = notes.iter().map(words).collect::<Vec<_>>(),
        warnings = guesses.into_iter().map(words).collect::<Vec<_>>(),
        messages = messages.filter(|line| !line.is_empty()).collect::<Vec<_>>()
    )
}
