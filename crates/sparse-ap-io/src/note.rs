//! The decisions that a reader takes for the user.

use crate::setting::{GraphFormat, Sense, Setting};

/// One decision. Its text names no option, since each front has its own names for them.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each one's text says what it means")]
pub enum Note {
    #[error("read as a list of edges, from {}", columns.join(", "))]
    EdgeList { columns: Vec<String>, names: Vec<String> },
    #[error("the file lists no edges")]
    NoEdges,
    #[error("read as a full matrix")]
    FullMatrix,
    #[error("read as a sparse matrix")]
    SparseMatrix,
    #[error("read as a sparse MatrixMarket matrix")]
    MatrixMarket,
    #[error("read as a stored graph")]
    StoredGraph,
    #[error("read as lists of {width} neighbours, with indices from {base}")]
    NeighbourLists { width: usize, base: u32 },
    #[error("{}", preamble(*first, *last))]
    Preamble { first: u64, last: u64 },
    #[error("line {line} counts what follows, and is no row")]
    Counts { line: u64 },
    #[error(
        "some ids occur in several families, chromosomes or sources, so all are named source:id"
    )]
    Sources,
    #[error("the indices are in variable {indices}, and their values in {values}")]
    NeighbourVariables { indices: String, values: String },
    #[error("this is {0}")]
    Layout(&'static str),
    #[error("{} is better, since {reason}",
        if *sense == Sense::Distances { "smaller" } else { "larger" })]
    Better { sense: Sense, reason: String, is_unusual: bool },
    #[error("the values were taken as {}, although {reason}",
        if *sense == Sense::Distances { "distances" } else { "similarities" })]
    TakenAs { sense: Sense, reason: String },
    #[error("the file declares that edges are {}",
        if *is_directed { "directed" } else { "undirected" })]
    Declared { is_directed: bool },
    #[error("{0} holds one way only, so edges are directed")]
    OneWayMeasure(String),
    #[error("the file declares a bipartite graph, so ids start with L or R for their column")]
    Bipartite,
    #[error("there are {points} points, and {sites} sites that may lead them")]
    Sites { points: usize, sites: usize },
    #[error("the sites have no column {missing:?}, so {}", named_by.as_ref()
        .map_or("they are numbered".into(), |column| format!("{column} names them")))]
    SiteIds { missing: String, named_by: Option<String> },
    #[error("some ids differ only in their leading zeros, and are different points")]
    Spellings,
    #[error("only one triangle is filled in, so it stands for both")]
    Triangle,
    #[error(
        "only one triangle of the sparse matrix is filled in, so edges run one way; for both ways, add its transpose"
    )]
    OneWayTriangle,
    #[error("a point without a hit is named in {}", counted(*.0, "row"))]
    NoHits(u64),
    #[error("only rows with {} are edges, which leaves out {}",
        conditions.join(" and "), counted(*rows, "row"))]
    Dropped { rows: u64, conditions: Vec<String> },
    #[error("no value is known for {}", counted(*.0 as u64, "pair"))]
    Missing(usize),
    #[error("the list of ids adds {} without an edge", counted(*.0 as u64, "point"))]
    WithoutRows(usize),
    #[error("the listed ids name the points in their order")]
    NamedByPosition,
    #[error("the labels name no points, so they were taken in the points' order")]
    LabelsInOrder,
    #[error("the input has no {holder} for {} with a {noun}; check the spelling, unless that is intended", counted(*ids as u64, "id"))]
    Strangers { noun: &'static str, holder: &'static str, ids: usize },
    #[error("left out {} with the shape of a row", counted(*.0, "comment"))]
    CommentedRows(u64),
    #[error("the numbering skips {}", counted(*.0, "empty row"))]
    EmptyRows(u64),
    #[error("column {column} holds row numbers, and was left out")]
    RowNumbers { column: usize },
    #[error("the {size} x {size} table was read as edges, not as a full matrix")]
    SquareEdgeList { size: usize },
    #[error("left out as {kind}: {}", columns.join(", "))]
    LeftOut { kind: &'static str, columns: Vec<String> },
    #[error("the similarities are in variable {0}")]
    SimilarityVariable(String),
    #[error("the preferences are in variable {0}")]
    PreferenceVariable(String),
    #[error("variable {0} does not have the shape of preferences, and was left out")]
    UnfitPreferences(String),
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn preamble(first: u64, last: u64) -> String {
    match first == last {
        true => format!("line {first} is a header or a title"),
        false => format!("lines {first} to {last} are a title and a header"),
    }
}

impl Note {
    /// Whether the note only says how a table is written: its format, or the lines above its rows.
    pub fn is_routine(&self) -> bool {
        matches!(self, Self::Layout(_) | Self::Preamble { .. } | Self::Counts { .. })
    }

    /// The note in a few words, for the line on what was read. `None` if the user should probably act on it.
    pub fn brief(&self) -> Option<String> {
        Some(match self {
            Self::EdgeList { names, .. } => {
                format!("read edges from the columns {}", names.join(", "))
            }
            Self::Preamble { .. } | Self::RowNumbers { .. } | Self::Sites { .. } => String::new(),
            Self::Better { sense: Sense::Distances, is_unusual: false, .. } => {
                "smaller is better".into()
            }
            Self::Better { is_unusual: false, .. } => "larger is better".into(),
            Self::Declared { is_directed: false } => "undirected".into(),
            Self::Declared { .. } | Self::OneWayMeasure(_) => "directed".into(),
            Self::FullMatrix
            | Self::SparseMatrix
            | Self::MatrixMarket
            | Self::StoredGraph
            | Self::NeighbourLists { .. }
            | Self::NeighbourVariables { .. }
            | Self::SimilarityVariable(_)
            | Self::PreferenceVariable(_)
            | Self::Layout(_)
            | Self::Counts { .. }
            | Self::NamedByPosition
            | Self::LeftOut { .. }
            | Self::NoHits(_)
            | Self::Dropped { .. }
            | Self::Missing(_)
            | Self::WithoutRows(_)
            | Self::EmptyRows(_) => self.to_string(),
            _ => return None,
        })
    }

    /// The settings that would decide otherwise.
    pub fn settings(&self) -> &'static [Setting] {
        match self {
            Self::NeighbourLists { .. } => &[Setting::IndexBase(None)],
            Self::Preamble { first, last } if first == last => &[Setting::Header(false)],
            Self::SquareEdgeList { .. } => &[Setting::Format(GraphFormat::Matrix)],
            Self::LeftOut { kind: "text", .. } => {
                &[Setting::Columns, Setting::IdColumn, Setting::TextColumn]
            }
            Self::LeftOut { kind: "row ids", .. } => &[Setting::Columns, Setting::IdColumn],
            Self::LeftOut { .. } => &[Setting::Columns],
            Self::Better { sense: Sense::Distances, .. }
            | Self::TakenAs { sense: Sense::Distances, .. } => &[Setting::Similarities],
            Self::Better { .. } | Self::TakenAs { .. } => &[Setting::Distances],
            Self::Declared { is_directed: false } | Self::Triangle => &[Setting::Directed],
            Self::Declared { .. } | Self::OneWayMeasure(_) => &[Setting::Undirected],
            Self::Bipartite => &[Setting::Bipartite, Setting::Format(GraphFormat::Edges)],
            Self::CommentedRows(_) => &[Setting::NoComments],
            _ => &[],
        }
    }
}
