//! The one rule for which way is better. The graph is one witness, and a name or a format another.
//! Where they disagree, or none speaks, an error names the options. A given option always wins.

use crate::error::{Error, Result};
use crate::formats::graph_options::GraphOptions;
use crate::formats::looks::{Diagonal, Looks};
use crate::formats::sample::HAND_TYPED;
use crate::formats::votes::CLEAR_LEAD;
use crate::ids::numbers::finite_range;
use crate::note::Note;
use crate::setting::{Sense, Setting};
use crate::tables::words::{self, Meaning};

/// The lead that confirms a diagonal of zeros and the triangle inequality. Eight points can reach it.
const CONFIRMING_LEAD: f64 = 2.0;
/// The lead that questions negative values, which are hardly ever distances.
const OVERWHELMING_LEAD: f64 = 5.0;
/// Lists of near-duplicates keep the cosines or identities above some such limit.
const NEAR_ONE: f64 = 0.8;

/// One thing that a file shows, with the words for it.
#[derive(Clone, Debug)]
pub(crate) enum Clue {
    /// We wrote the file, and know that it holds similarities.
    Declared,
    /// A name calls the values distances in so many words, which even the MATLAB preset heeds.
    Called(String),
    /// A name, a layout or the values show which way is better.
    Shows(Sense, String),
    /// Such values are mostly similarities. This yields to a doubt, and to a name or a layout.
    Suggests(String),
    /// The values could well be distances. This counts only where nothing shows more.
    Doubt(String),
}

impl Clue {
    /// What a `name` says. `subject` is what bears it, such as a column.
    pub fn of_name(name: &str, subject: &str) -> Option<Self> {
        let reason = |what: &str| format!("the name of {subject} {what}");
        Some(match words::meaning(name)? {
            Meaning::Distance if words::spells_distance(name) => {
                Self::Called(reason("calls them distances"))
            }
            Meaning::Distance => Self::Shows(Sense::Distances, reason("stands for a distance")),
            Meaning::Cost => Self::Shows(Sense::Distances, reason("stands for a cost or an error")),
            Meaning::BitScore | Meaning::Similarity => {
                Self::Shows(Sense::Similarities, reason("says that it holds similarities"))
            }
            Meaning::Weight | Meaning::Measure if !name.eq_ignore_ascii_case("value") => {
                Self::Suggests(reason("usually stands for a similarity"))
            }
            Meaning::Detail | Meaning::Time => Self::Doubt(reason("may stand for a distance")),
            _ => return None,
        })
    }
}

/// All that a file shows about which way is better. Of each kind of clue, the first is kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    is_declared: bool,
    is_called_distance: bool,
    /// Only the votes say that smaller is better.
    is_inferred: bool,
    smaller: Option<String>,
    larger: Option<String>,
    suggestion: Option<String>,
    doubt: Option<String>,
    /// Why the values can be taken neither way as they stand.
    flaw: Option<String>,
    /// What holds for this kind of file where nothing speaks, if anything does.
    usual: Option<Sense>,
    /// Whether a question proposes similarities first.
    leans_to_larger: bool,
}

impl Extend<Clue> for Evidence {
    fn extend<T: IntoIterator<Item = Clue>>(&mut self, clues: T) {
        for clue in clues {
            self.is_declared |= matches!(clue, Clue::Declared);
            self.is_called_distance |= matches!(clue, Clue::Called(_));
            match clue {
                Clue::Declared => continue,
                Clue::Called(why) | Clue::Shows(Sense::Distances, why) => {
                    self.smaller.get_or_insert(why)
                }
                Clue::Shows(Sense::Similarities, why) => self.larger.get_or_insert(why),
                Clue::Suggests(why) => self.suggestion.get_or_insert(why),
                Clue::Doubt(why) => self.doubt.get_or_insert(why),
            };
        }
    }
}

impl Evidence {
    /// Values that are as `usual`, unless a clue says otherwise.
    pub fn new(usual: Sense, clues: impl IntoIterator<Item = Clue>) -> Self {
        let mut evidence = Self { usual: Some(usual), ..Self::default() };
        evidence.extend(clues);
        evidence
    }

    /// Adds what the graph shows.
    pub fn hear(&mut self, looks: &Looks, options: &GraphOptions) {
        if self.is_declared {
            return;
        }
        let ((least, most), verdict) = (looks.range, verdict(looks));
        let (is_named_distance, may_be_named_distance) =
            (self.smaller.is_some(), self.doubt.is_some());
        let is_near_one = NEAR_ONE <= least && least < most && most as f32 <= 1.0 + f32::EPSILON;
        let is_least = looks.diagonal == Some(Diagonal::Zero)
            || looks.diagonal == Some(Diagonal::Least)
                && least >= 0.0
                && !options.needs.has_preference;
        // A few points obey the triangle inequality by chance.
        let is_metric =
            looks.votes.is_metric && looks.votes.lead < 0.0 && looks.entries > 2 * HAND_TYPED;
        let is_distance_matrix = options.needs.presumes_similarities
            && looks.diagonal == Some(Diagonal::Zero)
            && !looks.is_sparse
            && (verdict == Some(Sense::Distances) || is_metric);
        self.is_inferred =
            !(is_named_distance || is_distance_matrix || self.usual == Some(Sense::Distances));
        self.suggestion.take_if(|_| is_named_distance || options.needs.lengths);
        let alike =
            |end| format!("points are more like those with which they have their {end} value");
        let larger = |why: &str| Clue::Shows(Sense::Similarities, why.into());
        let clues = [
            (
                verdict == Some(Sense::Similarities) && !may_be_named_distance,
                larger(&alike("largest")),
            ),
            (
                is_distance_matrix,
                Clue::Shows(Sense::Distances, "they form a distance matrix".into()),
            ),
            (verdict == Some(Sense::Distances), Clue::Shows(Sense::Distances, alike("smallest"))),
            (looks.diagonal == Some(Diagonal::Greatest), larger("the diagonal is greatest")),
            (
                is_named_distance && verdict.is_none() && looks.is_sparse && is_near_one,
                larger("only values near 1 are listed, as with cosines"),
            ),
            (least < 0.0 && !is_named_distance, Clue::Suggests("some values are negative".into())),
            (
                is_least && least < most,
                Clue::Doubt(
                    "the diagonal holds the least values, as that of distances does".into(),
                ),
            ),
            (looks.has_e_values, Clue::Doubt("the values look like e-values".into())),
        ];
        self.extend(clues.into_iter().filter_map(|(holds, clue)| holds.then_some(clue)));
        self.flaw = looks.filler.map(|filler| {
            format!("the values behave as distances, but {filler} stands for absent pairs, which must be inf")
        });
        self.usual.take_if(|usual| {
            *usual == Sense::Similarities && looks.entries > HAND_TYPED && least < most
        });
        self.leans_to_larger = verdict
            .map_or(looks.votes.lead > 0.0 || is_near_one, |sense| sense == Sense::Similarities);
    }

    /// Adds what the `values` between points and sites show. Those share no neighbours and have no
    /// diagonal, so nothing could expose a wrong guess, and a mere suggestion is not followed.
    pub fn hear_values(&mut self, values: &[f64]) {
        let (least, most) = finite_range(values, |_| true);
        self.leans_to_larger = self.suggestion.take().is_some();
        if least < 0.0 && most <= 0.0 && self.smaller.is_none() {
            self.suggestion = Some("no value is positive".into());
        }
        self.usual.take_if(|_| least < most && !self.is_declared);
    }

    /// The sense to read by, before the graph has been heard.
    pub fn presumed(&self, options: &GraphOptions) -> Sense {
        self.decide(options).map_or(Sense::Similarities, |(sense, _)| sense)
    }

    /// Which way is better, and what the user should be told about that.
    pub fn decide(&self, options: &GraphOptions) -> Result<(Sense, Option<Note>)> {
        let is_taken_as_it_is = options.needs.values_as_given
            && self.usual != Some(Sense::Distances)
            && !self.is_called_distance;
        let Some(sense) = options.sense.or(is_taken_as_it_is.then_some(Sense::Similarities)) else {
            return if options.needs.presumes_similarities {
                Ok(self.presume())
            } else {
                self.weigh()
            };
        };
        let objection = match (sense, &self.smaller, &self.larger) {
            (Sense::Similarities, smaller, None) => smaller.clone().or(self.doubt.clone()),
            (Sense::Distances, None, larger) => larger.clone(),
            _ => None,
        };
        Ok((sense, self.flaw.clone().or(objection).map(|reason| Note::TakenAs { sense, reason })))
    }

    /// Similarities, unless the input states the contrary. Either way a contradiction is noted.
    fn presume(&self) -> (Sense, Option<Note>) {
        match self.weigh() {
            Ok((Sense::Distances, mut note)) if !self.is_inferred => {
                if let Some(Note::Better { is_unusual, .. }) = &mut note {
                    *is_unusual = true;
                }
                (Sense::Distances, note)
            }
            Ok(found @ (Sense::Similarities, _)) => found,
            _ => {
                let reason = self.flaw.clone().or(self.smaller.clone()).or(self.doubt.clone());
                let sense = Sense::Similarities;
                (sense, reason.map(|reason| Note::TakenAs { sense, reason }))
            }
        }
    }

    fn weigh(&self) -> Result<(Sense, Option<Note>)> {
        let are_lists = self.usual == Some(Sense::Distances);
        let found = |sense, reason: &String| {
            let is_unusual = are_lists && sense == Sense::Similarities;
            let is_news = sense == Sense::Distances || self.usual != Some(sense);
            Ok((sense, is_news.then(|| Note::Better { sense, reason: reason.clone(), is_unusual })))
        };
        if let Some(flaw) = &self.flaw {
            return Err(Error::new(flaw)
                .advise("to take them as they are", Setting::Similarities)
                .advise("", Setting::Distances));
        }
        match (&self.smaller, self.larger.as_ref().or(self.suggestion.as_ref()), &self.doubt) {
            (Some(one), Some(other), _) => Err(self.ask(&format!("{one}, but {other}"))),
            (Some(reason), None, _) => found(Sense::Distances, reason),
            (None, Some(reason), _) if self.larger.is_some() || are_lists => {
                found(Sense::Similarities, reason)
            }
            (None, _, Some(doubt)) if !are_lists => Err(self.ask(doubt)),
            (None, Some(_), _) => Ok((Sense::Similarities, None)),
            (None, None, _) => self.usual.map(|usual| (usual, None)).ok_or_else(|| {
                self.ask("neither a name nor the graph shows which way the values are better")
            }),
        }
    }

    fn ask(&self, reason: &str) -> Error {
        let mut error = Error::new(reason)
            .advise("if smaller is better", Setting::Distances)
            .advise("if larger is better", Setting::Similarities);
        if self.leans_to_larger {
            error.advice.reverse();
        }
        error
    }
}

/// What the votes say, if that is clear.
pub(crate) fn verdict(looks: &Looks) -> Option<Sense> {
    let votes = looks.votes;
    let needed = match looks.diagonal {
        _ if looks.range.1 <= 0.0 => OVERWHELMING_LEAD,
        Some(Diagonal::Zero) if votes.is_metric => CONFIRMING_LEAD,
        _ => CLEAR_LEAD,
    };
    if votes.lead <= -needed {
        Some(Sense::Distances)
    } else {
        (votes.lead >= CLEAR_LEAD).then_some(Sense::Similarities)
    }
}
