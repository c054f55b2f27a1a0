/// Why similarities, preferences or an assignment were refused. Points count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("there are no points to cluster")]
    NoPoints,
    #[error("{points} points are more than the limit of {}", crate::MAX_POINTS)]
    TooManyPoints { points: usize },
    #[error("point {point} is out of range for {points} points (counting from 0)")]
    PointOutOfRange { point: usize, points: usize },
    #[error(
        "the similarity of point {row} to point {column} (counting from 0) is {value}; \
         it must be a finite number, or -inf for a missing edge"
    )]
    BadSimilarity { row: u32, column: u32, value: f64 },
    #[error("a similarity matrix must be square, but this one is {rows} x {columns}")]
    NotSquare { rows: usize, columns: usize },
    #[error("expected {expected} {what}, but got {found}")]
    WrongLength { what: &'static str, expected: usize, found: usize },
    #[error(
        "list {row} has the neighbour {index}, which is not one of {points} points counted from {base}"
    )]
    BadNeighbour { row: usize, index: f64, points: usize, base: u32 },
    #[error("row offsets must rise from 0 to the number of entries")]
    BadOffsets,
    #[error(
        "a preference is {value}; it must be a number, and only those of single points may be inf"
    )]
    BadPreference { value: f64 },
    #[error("a quantile must lie between 0 and 1, but is {value}")]
    BadQuantile { value: f64 },
    #[error("{text:?} is not a preference; use a number, auto, median, min, diagonal or q0.25")]
    UnknownPreference { text: String },
    #[error("{text:?} is not a number of groups; use a whole number from 1, or auto")]
    UnknownGroupCount { text: String },
    #[error("the resolution must be a finite number above 0, but is {resolution}")]
    BadResolution { resolution: f64 },
    #[error(
        "the preference is the diagonal, but point {point} (counting from 0) has no entry there"
    )]
    MissingDiagonal { point: u32 },
    #[error(
        "point {point} is assigned to point {exemplar}, which is not an exemplar (counting from 0)"
    )]
    NotAnExemplar { point: u32, exemplar: u32 },
    #[error("point {point} has no edge to its exemplar, point {exemplar} (counting from 0)")]
    MissingEdge { point: u32, exemplar: u32 },
    #[error("out of memory: a further {} MB are needed", .bytes.div_ceil(1_000_000))]
    OutOfMemory { bytes: usize },
    #[error("the work was cancelled")]
    Cancelled,
}

/// Refuses an array whose length is not the expected one.
pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::WrongLength { what, expected, found }) }
}
