//! What the user should be told besides the result.

use std::fmt;

use sparse_ap::Length;
use sparse_ap_driver::Proof;
use sparse_ap_io::Setting::{Directed, Format, Undirected};
use sparse_ap_io::{GraphFormat, number_text};
use sparse_ap_points::{Metric, Silhouette};
use sparse_ap_report::{counted, grouped, percent, readable, rounded};

use crate::census::Census;
use crate::setting::{Setting, Vocabulary};

/// A smaller gap is the margin that a bound leaves for rounding.
const NO_GAP: f64 = 1e-9;

/// A decision that was taken for the user, or a finding. It displays without any option's name.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each one's text says what it means")]
pub enum Note {
    Reading(sparse_ap_io::Note),
    Negated,
    Hops,
    Direction { is_directed: bool },
    Jaccard { had_weights: bool },
    Points { features: usize, is_standardized: bool, metric: Metric },
    Places { latitude: String, longitude: String, is_guessed: bool },
    Approximate { recall: f64 },
    SymmetricFeatures,
    MayBeTriples,
    MayBeEdges { reason: String },
    DiagonalSetAside,
    NothingWithin,
    ThresholdIsFraction { least: f64 },
    Hashed { recall: f64 },
    LeastClusters { least: usize, found: usize },
    Unlabelled { points: usize },
    PreferenceAboveAll { greatest: f64, were_distances: bool },
    Resumed,
    NoCheckpoint,
    Paths { length: Length, is_directed: bool },
    NearFloor { has_preference: bool },
    Preference { value: f64, origin: Origin },
    Repaired { points: usize },
    Bound { bound: f64, proof: Proof },
    Silhouette(Option<Silhouette>),
    TooManyComponents { components: usize, wanted: usize },
    Fragments { fragments: usize, wanted: usize },
    TooFewPoints { points: usize, wanted: usize },
    TooFewGroups { groups: usize, wanted: usize, is_shared: bool },
    AtLevel { level: usize, note: Box<Note> },
    ScoredAt { preference: f64 },
    Kept { exemplars: usize },
    Updated { kept: usize, added: usize, dropped: usize },
    Candidates { count: usize },
    Limits { ends: [Option<f64>; 2], has_capacities: bool, census: Census },
    Covered(Census),
    MostCovered { most: f64, census: Census },
    LimitsNotKept,
    UnreachableGroups { groups: usize, of: usize },
}

/// Where a preference came from that the user did not give as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A rule, on all similarities.
    Rule,
    /// A rule, on a sample of all pairs.
    Sample,
    /// The number of clusters.
    Count,
    /// A rule, beside limits on the sizes that may decide the number of clusters.
    Limits,
}

/// What a note is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// How the input was read.
    Input,
    /// How the result came about.
    Run,
    /// How good the result is.
    Rating,
}

impl Note {
    /// Names the level at this `place`, from 0, if there are several `levels`.
    pub(crate) fn at_level(self, place: usize, levels: usize) -> Self {
        if levels > 1 { Self::AtLevel { level: place + 1, note: self.into() } } else { self }
    }

    /// What it is about.
    pub fn topic(&self) -> Topic {
        match self {
            Self::Bound { .. }
            | Self::Hashed { .. }
            | Self::LeastClusters { .. }
            | Self::MostCovered { .. }
            | Self::Silhouette(_) => Topic::Rating,
            Self::Reading(_)
            | Self::Negated
            | Self::Hops
            | Self::Direction { .. }
            | Self::Jaccard { .. }
            | Self::Points { .. }
            | Self::Places { .. }
            | Self::Approximate { .. }
            | Self::SymmetricFeatures
            | Self::MayBeTriples
            | Self::MayBeEdges { .. }
            | Self::DiagonalSetAside
            | Self::Unlabelled { .. }
            | Self::Paths { .. } => Topic::Input,
            _ => Topic::Run,
        }
    }

    /// The note in a few words, for the lines on what was read and found. Empty if those lines say it
    /// anyway, and `None` if the user should probably act on the note.
    pub(crate) fn brief(&self) -> Option<String> {
        Some(match *self {
            Self::Reading(ref note) => return note.brief(),
            Self::Negated => "smaller is better".into(),
            Self::Direction { is_directed: true } => "directed".into(),
            Self::Direction { is_directed: false } => "undirected".into(),
            Self::Jaccard { had_weights: false } => {
                "weighted by shared neighbours (Jaccard)".into()
            }
            Self::Places { .. } => "distances in km".into(),
            Self::NearFloor { has_preference: false } => {
                "near the fewest clusters that these edges allow".into()
            }
            Self::Unlabelled { points } => format!("{} without a label", counted(points, "point")),
            Self::Preference { origin: Origin::Count, .. }
            | Self::Kept { .. }
            | Self::Candidates { .. }
            | Self::Limits { .. }
            | Self::Covered(_) => String::new(),
            Self::Preference { value, .. } => format!("preference {}", rounded(value)),
            Self::Hops
            | Self::Points { .. }
            | Self::Approximate { .. }
            | Self::Paths { .. }
            | Self::Updated { .. }
            | Self::Resumed
            | Self::NoCheckpoint => self.to_string(),
            _ => return None,
        })
    }

    /// Whether the values may not mean what the user thinks, which deserves a warning.
    pub fn changes_meaning(&self) -> bool {
        use sparse_ap_io::Note::{Better, OneWayTriangle, TakenAs, Triangle};
        matches!(
            self,
            Self::Jaccard { .. }
                | Self::SymmetricFeatures
                | Self::MayBeTriples
                | Self::MayBeEdges { .. }
                | Self::Reading(
                    Better { is_unusual: true, .. } | TakenAs { .. } | Triangle | OneWayTriangle
                )
        )
    }

    /// What the user could do, and with which settings.
    fn advice(&self) -> (&'static str, Vec<Setting>) {
        use sparse_ap_io::Note::{CommentedRows, LeftOut};
        let change = |setting| ("change that, give", vec![setting]);
        match self {
            Self::Reading(note) => {
                let are_unused = matches!(note, LeftOut { .. } | CommentedRows(_));
                let settings = note.settings().iter().cloned().map(Setting::Reading).collect();
                (if are_unused { "use them, give" } else { "change that, give" }, settings)
            }
            Self::Direction { is_directed: true } => change(Setting::Reading(Undirected)),
            Self::Direction { is_directed: false } => change(Setting::Reading(Directed)),
            Self::Places { is_guessed: true, .. } => change(Setting::Euclidean),
            Self::MayBeTriples => change(Setting::Reading(Format(GraphFormat::Edges))),
            Self::MayBeEdges { .. } => change(Setting::Graph),
            Self::Approximate { .. } | Self::Hashed { .. } => {
                ("find all, give", vec![Setting::Exact])
            }
            Self::DiagonalSetAside => ("use it, give", vec![Setting::Diagonal]),
            Self::PreferenceAboveAll { .. } => {
                ("get fewer clusters, lower", vec![Setting::Preference])
            }
            Self::NearFloor { .. } => ("get fewer, give", vec![Setting::Paths, Setting::MergeTo]),
            Self::NothingWithin => ("join points, loosen", vec![Setting::Within]),
            Self::ThresholdIsFraction { .. } => ("leave some out, raise", vec![Setting::Within]),
            Self::Paths { length: Length::Distance, .. } => {
                ("add up their roots, give", vec![Setting::Squared])
            }
            Self::Jaccard { had_weights: true } => {
                ("use the weights, give", vec![Setting::Preference])
            }
            Self::Preference { .. } | Self::ScoredAt { .. } => {
                ("choose it, give", vec![Setting::Preference])
            }
            _ => ("", Vec::new()),
        }
    }

    /// The text, and what to do about it in a front's own names for the settings.
    pub fn words(&self, vocabulary: Vocabulary) -> String {
        let (advice, settings) = self.advice();
        let names: Vec<_> = settings.into_iter().filter_map(vocabulary).collect();
        match &names[..] {
            [] => self.to_string(),
            [name] => format!("{self} (to {advice} {name})"),
            [others @ .., last] => format!("{self} (to {advice} {} or {last})", others.join(", ")),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Reading(ref note) => note.fmt(f),
            Self::Negated => write!(f, "the values are distances, so they were negated"),
            Self::Hops => write!(f, "there are no weights, so each edge has the length 1"),
            Self::Direction { is_directed: true } => {
                write!(f, "some pairs occur both ways, so edges are directed")
            }
            Self::Direction { is_directed: false } => {
                write!(f, "no pair occurs both ways with different values, so edges are undirected")
            }
            Self::Jaccard { had_weights } => {
                let reason =
                    if had_weights { "all weights are equal" } else { "there are no weights" };
                write!(f, "{reason}, so the similarity is the Jaccard index of the neighbourhoods")
            }
            Self::Points { features, is_standardized, metric } => {
                let (scaled, metric) = (
                    if is_standardized { " standardised" } else { "" },
                    format!("{metric:?}").to_lowercase(),
                );
                write!(
                    f,
                    "read as points with {features}{scaled} feature{}, under the {metric} metric",
                    if features == 1 { "" } else { "s" }
                )
            }
            Self::Places { ref latitude, ref longitude, .. } => write!(
                f,
                "{latitude} was taken as the latitude and {longitude} as the longitude; distances are in kilometres"
            ),
            Self::Approximate { recall } => {
                write!(f, "the neighbours are approximate, with an estimated recall of {recall:.3}")
            }
            Self::SymmetricFeatures => write!(
                f,
                "the features form a square symmetric matrix, so they may be precomputed similarities or distances"
            ),
            Self::MayBeTriples => write!(f, "the rows were taken as features, but may be triples"),
            Self::MayBeEdges { ref reason } => write!(f, "{reason}; they were taken as features"),
            Self::NothingWithin => {
                write!(f, "no pair is within the threshold, so each point stands alone")
            }
            Self::ThresholdIsFraction { least } => write!(
                f,
                "the threshold is a fraction, but the least similarity is {}, so it leaves out no edge",
                rounded(least)
            ),
            Self::Hashed { recall } => write!(
                f,
                "the search found an estimated {:.3}% of the close pairs, and every point is within the threshold of its exemplar",
                (1e5 * recall).floor() / 1e3
            ),
            Self::LeastClusters { least, found } if least == found => {
                write!(f, "no result has fewer than these {}", counted(found, "exemplar"))
            }
            Self::LeastClusters { least, found } => {
                let (least, found) = (counted(least, "exemplar"), grouped(found));
                write!(f, "no result has fewer than {least}, and this one has {found}")
            }
            Self::Unlabelled { points } => {
                write!(f, "points that have no label, and are not scored: {points}")
            }
            Self::DiagonalSetAside => {
                write!(f, "the diagonal looks like preferences, but was set aside")
            }
            Self::PreferenceAboveAll { greatest, were_distances } => write!(
                f,
                "the preference is above every similarity, of which the greatest is {}, so each point stands alone{}",
                rounded(greatest),
                if were_distances {
                    "; distances are negated, so it must be negative too"
                } else {
                    ""
                }
            ),
            Self::Resumed => write!(f, "resumed from the checkpoint"),
            Self::NoCheckpoint => write!(f, "there was no checkpoint yet, so the run began afresh"),
            Self::Paths { length, is_directed } => {
                let ways = if is_directed { "one way" } else { "both ways" };
                write!(f, "paths follow edges {ways}, and ")?;
                match length {
                    Length::Hops => write!(f, "each edge has the length 1"),
                    Length::Distance => write!(f, "their distances add up"),
                    Length::Squared { top: 0.0 } => {
                        write!(f, "the roots of their distances add up")
                    }
                    Length::Squared { top } => {
                        write!(f, "the roots of {} minus their similarities add up", rounded(top))
                    }
                }
            }
            Self::NearFloor { .. } => write!(
                f,
                "the result is near the fewest clusters that these edges allow, so a lower preference changes little"
            ),
            Self::Preference { value, origin } => {
                let origin = match origin {
                    Origin::Rule => "; a higher one gives more clusters",
                    Origin::Sample => {
                        ", from a sample of all pairs; a higher one gives more clusters"
                    }
                    Origin::Limits => {
                        "; it decides the number of clusters only as far as the limits on their sizes allow"
                    }
                    Origin::Count => ", which favours this many clusters",
                };
                write!(f, "the preference is {}{origin}", rounded(value))
            }
            Self::Repaired { points } => write!(
                f,
                "{points} points had no exemplar among their neighbours, and were repaired"
            ),
            Self::Bound { proof, .. } if proof.is_optimal => {
                write!(f, "no result has a higher net similarity")
            }
            Self::Bound { bound, proof } => write!(
                f,
                "no result exceeds a net similarity of {}: a gap of {}",
                rounded(bound),
                percent(proof.gap)
            ),
            Self::Silhouette(None) => {
                write!(f, "a silhouette needs at least 2 clusters, and fewer than points")
            }
            Self::Silhouette(Some(Silhouette { mean, sampled })) => {
                write!(f, "the silhouette is {}", rounded(mean))?;
                sampled.map_or(Ok(()), |rated| write!(f, ", from a sample of {rated} points"))
            }
            Self::TooManyComponents { components, wanted } => write!(
                f,
                "no edge links the graph's {components} components, so each is a group, and there are more than {wanted}"
            ),
            Self::Fragments { fragments, wanted } => write!(
                f,
                "no edge links {} to the rest, so each is a further group besides the {wanted}",
                counted(fragments, "small component")
            ),
            Self::TooFewPoints { points, wanted } => {
                write!(f, "{wanted} groups cannot be made from {}", counted(points, "point"))
            }
            Self::TooFewGroups { groups, wanted, is_shared: true } => write!(
                f,
                "several processes make groups of whole clusters, and found only {groups} of the {wanted}; raise the preference"
            ),
            Self::TooFewGroups { groups, wanted, .. } => {
                write!(f, "only {groups} of the {wanted} groups were found")
            }
            Self::AtLevel { level, ref note } => write!(f, "at level {level}, {note}"),
            Self::ScoredAt { preference } => write!(
                f,
                "both are scored at the preference {}, which may not be the one that they used",
                rounded(preference)
            ),
            Self::Kept { exemplars } => {
                let verb = if exemplars == 1 { "was" } else { "were" };
                write!(f, "{} {verb} to be kept, whatever the cost", counted(exemplars, "exemplar"))
            }
            Self::Updated { kept, added, dropped } => write!(
                f,
                "since the earlier result, {} kept, {} added and {} dropped",
                counted(kept, "cluster") + if kept == 1 { " was" } else { " were" },
                grouped(added),
                grouped(dropped)
            ),
            Self::Candidates { count } => {
                write!(f, "the exemplars were chosen among {}", counted(count, "candidate"))
            }
            Self::Limits { ends: [min, max], has_capacities, census } => {
                let most = match has_capacities {
                    true => Some("its exemplar's capacity".into()),
                    false => max.map(number_text),
                };
                let ends = [("least", min.map(number_text)), ("most", most)];
                let ends = ends
                    .into_iter()
                    .filter_map(|(end, limit)| Some(format!("at {end} {}", limit?)));
                write!(
                    f,
                    "a cluster's {} had to be {}, and is from {} to {}; so a point may have another exemplar than its best",
                    if census.is_weighted { "weight" } else { "size" },
                    Vec::from_iter(ends).join(" and "),
                    readable(census.smallest),
                    readable(census.largest)
                )
            }
            Self::Covered(census) => {
                let points = counted(census.covered + census.unassigned, "point");
                write!(f, "the exemplars cover {} of {points}", grouped(census.covered))?;
                if census.is_weighted {
                    write!(f, ", with {} of the weight", percent(census.share()))?;
                }
                write!(f, ", and leave {} unassigned", grouped(census.unassigned))
            }
            Self::MostCovered { most, census }
                if most <= census.covered_weight * (1.0 + NO_GAP) =>
            {
                write!(f, "no result with as many exemplars covers more")
            }
            Self::MostCovered { most, census } => {
                let [most, own] = [most, census.covered_weight].map(rounded);
                let most = if census.is_weighted {
                    format!("a weight of {most}")
                } else {
                    format!("{most} points")
                };
                write!(
                    f,
                    "no result with as many exemplars covers more than {most}, and this one covers {own}"
                )
            }
            Self::UnreachableGroups { groups, of } => write!(
                f,
                "no exemplar lies in {groups} of the {of} groups, so no new point goes there; more clusters would reach them"
            ),
            Self::LimitsNotKept => write!(
                f,
                "each new point goes to its best exemplar, so the limits that the earlier clusters had on their sizes are not kept"
            ),
        }
    }
}
