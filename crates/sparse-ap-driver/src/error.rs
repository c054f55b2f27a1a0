/// Why a run gave no result. Failing to converge is no error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Input(sparse_ap::Error),
    #[error("{option} must be {rule}, but is {value}")]
    BadOption { option: &'static str, rule: &'static str, value: String },
    #[error("{0}")]
    Unsupported(String),
    #[error("{wanted} clusters need as many points, but there are {points}")]
    TooManyClusters { wanted: usize, points: usize },
    #[error(
        "{}: no path links the graph's {components} components, so each needs an exemplar", impossible(*.wanted)
    )]
    TooManyComponents { wanted: usize, components: usize },
    #[error("{}: at least {least} points must be exemplars", impossible(*.wanted))]
    TooManyNeeded { wanted: usize, least: usize },
    #[error("{}: only {most} candidates may be exemplars", impossible(*.wanted))]
    TooFewCandidates { wanted: usize, most: usize },
    #[error("no result is possible: {} of the points may not be an exemplar, and can join no other", .points.len())]
    Stranded { points: Vec<u32> },
    #[error("{} of the points to be kept have the preference -inf, which forbids them", .points.len())]
    KeptAndForbidden { points: Vec<u32> },
    #[error("{}", too_few(*.wanted, *.found, *.proven))]
    TooFewClusters {
        wanted: usize,
        /// The fewest clusters of any result that was found.
        found: usize,
        /// No valid result has fewer.
        proven: usize,
    },
    #[error(
        "the net similarity is too large for a 64-bit number; scale the similarities and preferences down"
    )]
    Overflow,
    #[error(
        "{}, {}: {} points can neither join an exemplar nor be one",
        if *.is_proven { "distinct exemplars are impossible" } else { "no distinct exemplars were found" },
        if *.has_roles { "with these kept points and candidates" } else { "since edges run one way" },
        .points.len()
    )]
    NotDistinct {
        /// The points that the best try left out.
        points: Vec<u32>,
        is_proven: bool,
        has_roles: bool,
    },
    #[error("these sizes are impossible: {reason}")]
    ImpossibleSizes {
        reason: String,
        /// The points that show it, if it is not all of them.
        points: Vec<u32>,
    },
    #[error(
        "no clusters of these sizes were found, though no sum rules them out; wider limits, a higher effort or, on a sparse graph, more edges may help"
    )]
    SizesNotMet,
    #[error("the run was cancelled")]
    Cancelled,
    #[error("point {point} (counting from 0) has the weight {value}; it must be from 0 to 1e100")]
    BadWeight { point: u32, value: f64 },
    #[error("all weights are zero")]
    NoWeight,
    #[error("internal error: {0}; please report it")]
    Internal(String),
}

impl From<sparse_ap::Error> for Error {
    fn from(error: sparse_ap::Error) -> Self {
        if error == sparse_ap::Error::Cancelled { Self::Cancelled } else { Self::Input(error) }
    }
}

/// Fails unless the `rule` for an `option` holds of its `value`.
pub(crate) fn require(
    option: &'static str,
    rule: &'static str,
    value: impl ToString,
    holds: bool,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadOption { option, rule, value: value.to_string() }) }
}

/// Fails with the reason of the first of some `refusals` that applies.
pub(crate) fn refuse(refusals: &[(bool, &str)]) -> Result<(), Error> {
    match refusals.iter().find(|refusal| refusal.0) {
        Some(&(_, reason)) => Err(Error::Unsupported(reason.into())),
        None => Ok(()),
    }
}

fn impossible(wanted: usize) -> String {
    format!("{wanted} {} impossible", if wanted == 1 { "cluster is" } else { "clusters are" })
}

fn too_few(wanted: usize, found: usize, proven: usize) -> String {
    let verdict = match (wanted < proven, proven == found) {
        (true, true) => format!("{}: this graph needs {found}", impossible(wanted)),
        (true, false) => format!(
            "{}: this graph needs at least {proven}, and the fewest found are {found}",
            impossible(wanted)
        ),
        (false, _) => {
            let noun = if wanted == 1 { "cluster" } else { "clusters" };
            format!("no result with {wanted} {noun} was found: the fewest found are {found}")
        }
    };
    format!("{verdict}, since every point needs an edge to its exemplar")
}
