/// Why points were refused. Rows and columns count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Run(#[from] sparse_ap_driver::Error),
    #[error("the values do not make rows of {dimensions} features")]
    BadShape { dimensions: usize },
    #[error(
        "row {row}, column {column} is {value}, but this metric takes only 0 and 1; \
         turn counts into those, or unpack packed bits"
    )]
    NotBinary { row: usize, column: usize, value: f64 },
    #[error(
        "row {row}, column {column} is {value}; a feature must be a number between -1e150 and 1e150"
    )]
    BadValue { row: usize, column: usize, value: f64 },
    #[error(
        "row {row}, column {column} is {value}, but haversine takes a latitude from -90 to 90 and \
         then a longitude from -360 to 360"
    )]
    NotDegrees { row: usize, column: usize, value: f64 },
    #[error("row {row} is constant, so it has no {metric} with any other")]
    NoDirection { row: usize, metric: &'static str },
    #[error("the points have {found} features, but the fitted ones had {expected}")]
    OtherDimensions { expected: usize, found: usize },
    #[error(
        "{text:?} is not a metric; use sqeuclidean, euclidean, manhattan, cosine, correlation, haversine, tanimoto or hamming"
    )]
    UnknownMetric { text: String },
    #[error(
        "{what} needs the full matrix, which is limited to {} points, and there are {points}; \
         use the default preset without a bound, or a kNN graph",
        crate::MOST_FULL_POINTS
    )]
    TooManyForFullMatrix { what: &'static str, points: usize },
    #[error(
        "the threshold would give about {:.0} million edges, {} for each point, and the limit is {} \
         million; choose a stricter one",
        *edges as f64 / 1e6,
        edges / points.max(&1),
        crate::MOST_WITHIN_EDGES / 1_000_000
    )]
    TooManyWithin { edges: usize, points: usize },
    #[error("the threshold is {threshold}, but with this metric it must be {expected}")]
    BadThreshold { threshold: f64, expected: &'static str },
    #[error("paths need distances, but there is a similarity of {value}")]
    NotADistance { value: f64 },
    #[error("point {point} (counting from 0) is {distance} from the nearest that may be a centre")]
    OutOfReach { point: u32, distance: f64 },
    #[error("{0}")]
    Unsuitable(String),
}

impl From<sparse_ap::Error> for Error {
    fn from(error: sparse_ap::Error) -> Self {
        Self::Run(error.into())
    }
}

impl From<Error> for sparse_ap_driver::Error {
    fn from(error: Error) -> Self {
        if let Error::Run(error) = error { error } else { Self::Unsupported(error.to_string()) }
    }
}
