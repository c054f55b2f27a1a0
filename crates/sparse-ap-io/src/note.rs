//! The decisions that a reader takes for the user.

use std::fmt;

use crate::setting::{Setting, Shape};

/// One decision. Its text names no option, since each front has its own names for them.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each one's text says what it means")]
pub enum Note {
    EdgeList { columns: Vec<String> },
    NoEdges,
    FullMatrix,
    SparseMatrix,
    MatrixMarket,
    StoredGraph,
    NeighbourLists { width: usize, base: u32 },
    Preamble { first: u64, last: u64 },
    BitScores,
    RowNumbers,
    SquareEdgeList { size: usize },
    TextColumns(Vec<String>),
    IdColumns(Vec<String>),
    SimilarityVariable(String),
    PreferenceVariable(String),
    UnfitPreferences(String),
}

impl Note {
    /// The settings that would decide otherwise.
    pub fn settings(&self) -> &'static [Setting] {
        match self {
            Self::NeighbourLists { .. } => &[Setting::IndexBase(None)],
            Self::Preamble { first, last } if first == last => &[Setting::Header(false)],
            Self::SquareEdgeList { .. } => &[Setting::Format(Shape::Matrix)],
            Self::TextColumns(_) | Self::IdColumns(_) => &[Setting::Columns, Setting::IdColumn],
            _ => &[],
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EdgeList { columns } => {
                write!(f, "read as a list of edges, from {}", columns.join(", "))
            }
            Self::NoEdges => write!(f, "the file lists no edges"),
            Self::FullMatrix => write!(f, "read as a full matrix"),
            Self::SparseMatrix => write!(f, "read as a sparse matrix"),
            Self::MatrixMarket => write!(f, "read as a sparse MatrixMarket matrix"),
            Self::StoredGraph => write!(f, "read as a stored graph"),
            Self::NeighbourLists { width, base } => {
                write!(f, "read as lists of {width} neighbours, with indices from {base}")
            }
            Self::Preamble { first, last } if first == last => {
                write!(f, "line {first} is a header or a title")
            }
            Self::Preamble { first, last } => {
                write!(f, "lines {first} to {last} are a title and a header")
            }
            Self::BitScores => {
                write!(f, "this is BLAST tabular output, so the similarity is the bit score")
            }
            Self::RowNumbers => write!(f, "column 1 holds row numbers, and was left out"),
            Self::SquareEdgeList { size } => {
                write!(f, "the {size} x {size} table was read as edges, not as a full matrix")
            }
            Self::TextColumns(columns) => write!(f, "left out as text: {}", columns.join(", ")),
            Self::IdColumns(columns) => write!(f, "left out as row ids: {}", columns.join(", ")),
            Self::SimilarityVariable(name) => write!(f, "the similarities are in variable {name}"),
            Self::PreferenceVariable(name) => write!(f, "the preferences are in variable {name}"),
            Self::UnfitPreferences(name) => write!(
                f,
                "variable {name} does not have the shape of preferences, and was left out"
            ),
        }
    }
}
