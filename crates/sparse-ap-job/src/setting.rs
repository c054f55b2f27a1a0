//! The choices that errors and notes may point to.

use sparse_ap_io::Setting as Reading;

/// Something that a user can ask for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    /// An option of reading.
    Reading(Reading),
    /// The option that has this name in a [`Request`](crate::Request), as the subject of a message.
    Named(&'static str),
    /// The diagonal as the preferences.
    Diagonal,
    /// The squared Euclidean distance between features.
    Euclidean,
    /// The true nearest neighbours.
    Exact,
    /// The rows are no features.
    Graph,
    /// Groups of clusters.
    MergeTo,
    /// A graph of neighbours between points.
    Neighbours,
    /// Shortest paths between all pairs.
    Paths,
    /// Squared distances along paths.
    Squared,
    /// The preference.
    Preference,
    /// Which representatives are preferred.
    Priority,
    /// Going on from a checkpoint.
    Resume,
    /// A threshold.
    Within,
}

/// The value that a [`Setting`] gives its option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The user must choose one.
    Open,
    /// True or false.
    Flag(bool),
    /// One of the option's words.
    Word(String),
    /// A list of names.
    Names(Vec<String>),
    /// A number.
    Whole(usize),
}

impl Setting {
    /// The option's name in a [`Request`](crate::Request), and its value. A front need only write
    /// these in its own syntax. `centers` and `resume` are the command's alone.
    pub fn option(&self) -> (&'static str, Choice) {
        use Choice::{Flag, Names, Open, Whole, Word};
        match self.clone() {
            Self::Named(name) => (name, Open),
            Self::Diagonal => ("preference", Word("diagonal".into())),
            Self::Euclidean => ("metric", Word("sqeuclidean".into())),
            Self::Exact => ("exact", Flag(true)),
            Self::Graph => ("points", Flag(false)),
            Self::MergeTo => ("merge_to", Open),
            Self::Neighbours => ("neighbors", Open),
            Self::Paths => ("paths", Flag(true)),
            Self::Squared => ("squared", Flag(true)),
            Self::Preference => ("preference", Open),
            Self::Priority => ("priority", Open),
            Self::Resume => ("resume", Flag(true)),
            Self::Within => ("within", Open),
            Self::Reading(reading) => match reading {
                Reading::Bipartite => ("bipartite", Flag(true)),
                Reading::Centers => ("centers", Open),
                Reading::Columns => ("columns", Open),
                Reading::Conditions => ("conditions", Open),
                Reading::Directed => ("directed", Flag(true)),
                Reading::Distances => ("distances", Flag(true)),
                Reading::Encoding(label) => ("encoding", Word(label.into())),
                Reading::Format(shape) => ("format", Word(format!("{shape:?}").to_lowercase())),
                Reading::Header(has_header) => ("header", Flag(has_header)),
                Reading::IdColumn => ("id_column", Open),
                Reading::Ids => ("ids", Open),
                Reading::IndexBase(base) => {
                    ("index_base", base.map_or(Open, |b| Whole(b as usize)))
                }
                Reading::LabelColumn => ("label_column", Open),
                Reading::NeighbourValues => ("neighbor_values", Open),
                Reading::NoComments => ("comments", Flag(false)),
                Reading::Points => ("points", Flag(true)),
                Reading::Similarities => ("distances", Flag(false)),
                Reading::Size(size) => ("size", size.map_or(Open, Whole)),
                Reading::TextColumn => ("text_column", Open),
                Reading::TheseColumns(names) => ("columns", Names(names)),
                Reading::Undirected => ("directed", Flag(false)),
                Reading::UsualPreference => ("preference", Open),
                Reading::Variable => ("variable", Open),
                Reading::WeightColumn => ("weight_column", Open),
            },
        }
    }
}

/// What a front calls a setting, or `None` if it does not offer it.
pub type Vocabulary = fn(Setting) -> Option<String>;
