//! The choices that a user can make about reading, which errors and notes may point to.

/// What the rows of a table mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    /// Two ids, and perhaps a value.
    Edges,
    /// A full square matrix.
    Matrix,
    /// A vector of all pairs, in the order of SciPy's `pdist`.
    Condensed,
}

/// Which way is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// Larger.
    Similarities,
    /// Smaller.
    Distances,
}

/// An option of reading, and perhaps the value to give it. Each front has its own name for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The two ends are points and sites.
    Bipartite,
    /// The file with the exemplars that labels refer to.
    Centers,
    /// The columns to use.
    Columns,
    /// What a row must meet to be an edge.
    Conditions,
    /// Edges run one way only.
    Directed,
    /// The values are distances.
    Distances,
    /// The encoding of text.
    Encoding(&'static str),
    /// What the rows of a table mean.
    Format(GraphFormat),
    /// Whether the first row names the columns.
    Header(bool),
    /// The column that names the points.
    IdColumn,
    /// The list of all points.
    Ids,
    /// The id of the first point.
    IndexBase(Option<u32>),
    /// The column that holds the known classes.
    LabelColumn,
    /// The file or array with the values of neighbour lists.
    NeighbourValues,
    /// Lines that start with `#` or `%` are data.
    NoComments,
    /// The rows are feature vectors.
    Points,
    /// The values are similarities.
    Similarities,
    /// The number of points.
    Size(Option<usize>),
    /// The column of text that is shown beside the ids.
    TextColumn,
    /// The columns to use, by these headings or numbers.
    TheseColumns(Vec<String>),
    /// Edges run both ways.
    Undirected,
    /// The preference of the points that have none of their own.
    UsualPreference,
    /// The array that holds the input.
    Variable,
    /// The column that holds the points' weights.
    WeightColumn,
}
