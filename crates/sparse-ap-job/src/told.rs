//! What a person who waits for a run is told of its notes.

use crate::note::{Note, Topic};
use crate::setting::Vocabulary;

/// Notes in as few lines as will do.
#[derive(Clone, Debug, Default)]
pub struct Told {
    /// How the input was read, on one line.
    pub read: String,
    /// The notes that the user should probably act on, each with what to do.
    pub notes: Vec<String>,
    /// What the line on the result ends with.
    pub found: String,
    /// How good the result is.
    pub ratings: Vec<String>,
}

impl Told {
    /// From some `notes`, in a front's `vocabulary`.
    pub fn new<'a>(notes: impl IntoIterator<Item = &'a Note>, vocabulary: Vocabulary) -> Self {
        let (mut told, mut briefs) = (Self::default(), [Vec::new(), Vec::new()]);
        for note in notes {
            let line = &mut briefs[usize::from(note.topic() != Topic::Input)];
            match note.brief() {
                _ if note.topic() == Topic::Rating => told.ratings.push(note.to_string()),
                Some(brief) if brief.is_empty() || line.contains(&brief) => {}
                Some(brief) => line.push(brief),
                None => told.notes.push(note.words(vocabulary)),
            }
        }
        [told.read, told.found] = briefs.map(|line| line.join("; "));
        told
    }
}
