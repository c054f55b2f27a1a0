//! The choices that errors and notes may point to.

/// Something that a user can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// An option of reading.
    Reading(sparse_ap_io::Setting),
    /// The diagonal as the preferences.
    Diagonal,
    /// The true nearest neighbours.
    Exact,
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
    /// A description of the input.
    Survey,
    /// A threshold.
    Within,
}

/// What a front calls a setting, or `None` if it does not offer it.
pub type Vocabulary = fn(Setting) -> Option<String>;
