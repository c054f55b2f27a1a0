//! The one rule for which way is better: where the evidence agrees, the file is read and a note says
//! how. Where it conflicts or leaves a doubt, an error names the options. A given option always wins.

use crate::error::{Error, Result};
use crate::formats::graph_options::GraphOptions;
use crate::note::Note;
use crate::setting::{Sense, Setting};
use crate::tables::words::{self, Meaning};

/// One thing that a file shows, with the words for it.
#[derive(Clone, Debug)]
pub(crate) enum Clue {
    /// A name calls the values distances in so many words, which even the MATLAB preset heeds.
    Called(String),
    /// A name, a layout or the values show which way is better.
    Shows(Sense, String),
    /// The values could well be distances. This counts only where nothing shows more.
    Doubt(String),
}

impl Clue {
    /// What a `name` says. `subject` is what bears it, such as a column.
    pub fn of_name(name: &str, subject: &str) -> Option<Self> {
        let reason = |what: &str| format!("the name of {subject} {what}");
        Some(match words::meaning(name)? {
            Meaning::Distance if words::spells_distance(name) => Self::Called(reason("says so")),
            Meaning::Distance => Self::Shows(Sense::Distances, reason("stands for a distance")),
            Meaning::Cost => Self::Shows(Sense::Distances, reason("stands for a cost or an error")),
            Meaning::BitScore | Meaning::Similarity => {
                Self::Shows(Sense::Similarities, reason("says that it holds similarities"))
            }
            Meaning::Detail | Meaning::Time => Self::Doubt(reason("may stand for a distance")),
            _ => return None,
        })
    }
}

/// All that a file shows about which way is better.
#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    pub clues: Vec<Clue>,
    /// What holds for this kind of file where nothing speaks against it.
    pub usual: Sense,
}

impl Evidence {
    /// Values that are similarities, unless a clue says otherwise.
    pub fn new(clues: impl IntoIterator<Item = Clue>) -> Self {
        Self { clues: clues.into_iter().collect(), usual: Sense::Similarities }
    }

    /// Which way is better, and what the user should be told about that.
    pub fn decide(&self, options: &GraphOptions) -> Result<(Sense, Option<Note>)> {
        let is_called = self.clues.iter().any(|clue| matches!(clue, Clue::Called(_)));
        let is_taken_as_it_is =
            options.needs.values_as_given && self.usual == Sense::Similarities && !is_called;
        match options.sense {
            Some(sense) => Ok((sense, self.objection(sense).filter(|_| options.needs.objections))),
            None if is_taken_as_it_is => Ok((self.usual, self.objection(self.usual))),
            None => self.weigh(),
        }
    }

    fn weigh(&self) -> Result<(Sense, Option<Note>)> {
        let found = |sense, reason: &str| {
            let is_news = sense == Sense::Distances || sense != self.usual;
            Ok((sense, is_news.then(|| Note::Better { sense, reason: reason.into() })))
        };
        match (self.shows(Sense::Distances), self.shows(Sense::Similarities), self.doubt()) {
            (Some(one), Some(other), _) => Err(ask(format!("{one}, but {other}"))),
            (Some(reason), None, _) => found(Sense::Distances, reason),
            (None, Some(reason), _) => found(Sense::Similarities, reason),
            (None, None, Some(doubt)) => Err(ask(doubt.into())),
            (None, None, None) => Ok((self.usual, None)),
        }
    }

    /// What speaks against a `sense` that holds regardless.
    fn objection(&self, sense: Sense) -> Option<Note> {
        let reason = match sense {
            _ if self.shows(sense).is_some() => None,
            Sense::Similarities => self.shows(Sense::Distances).or(self.doubt()),
            Sense::Distances => self.shows(Sense::Similarities),
        };
        reason.map(|reason| Note::TakenAs { sense, reason: reason.into() })
    }

    fn shows(&self, sense: Sense) -> Option<&str> {
        self.clues.iter().find_map(|clue| match clue {
            Clue::Called(reason) if sense == Sense::Distances => Some(&**reason),
            Clue::Shows(shown, reason) if *shown == sense => Some(reason),
            _ => None,
        })
    }

    fn doubt(&self) -> Option<&str> {
        self.clues.iter().find_map(|clue| match clue {
            Clue::Doubt(reason) => Some(&**reason),
            _ => None,
        })
    }
}

fn ask(reason: String) -> Error {
    Error::new(reason)
        .advise("if smaller is better", Setting::Distances)
        .advise("if larger is better", Setting::Similarities)
}
