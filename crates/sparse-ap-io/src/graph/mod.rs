//! Reads a graph from a file of any format, and says what was decided on the way.

mod market;
mod neighbours;
mod offers;
mod parts;
mod tables;
mod workspace;
mod write;

use std::path::{Path, PathBuf};

use sparse_ap::{Edges, InputOrder, Similarities};

pub use offers::read_offers;
pub use parts::{Part, read_part};
pub use write::write_graph;

use crate::arrays::Array;
use crate::error::{Result, fail};
use crate::ids::{Positions, check_size};
use crate::names::Names;
use crate::source::Source;
use crate::table::{Allow, Content};
use crate::text::TextOptions;

/// Similarities between named points.
#[derive(Clone, Debug)]
pub struct Graph {
    pub similarities: Similarities,
    pub names: Names,
    /// One preference or one per point, if the file held them too.
    pub preferences: Option<Vec<f64>>,
    /// The decisions that were taken for the user.
    pub notes: Vec<String>,
}

/// What the rows of a table mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Edges,
    Matrix,
}

#[derive(Clone, Debug, Default)]
pub struct GraphOptions {
    pub text: TextOptions,
    pub shape: Option<Shape>,
    /// Two or three headings or numbers from 1.
    pub columns: Vec<String>,
    pub distances: bool,
    pub is_directed: Option<bool>,
    pub size: Option<usize>,
    pub index_base: Option<u32>,
    /// Where ids are positions, there are at least this many points.
    pub least_size: Option<usize>,
    /// Where a `.mat` or `.npz` file keeps the similarities, and where the preferences.
    pub variable: Option<String>,
    pub preference_variable: Option<String>,
    /// Makes the input the indices of a kNN list, and this file its distances or similarities.
    pub neighbour_values: Option<PathBuf>,
    /// Reads as MATLAB would: directed, integer ids as positions, and in the order of the lines.
    pub like_matlab: bool,
    /// Keeps the order of the lines, so that a converted file can still be read as MATLAB would.
    pub keeps_order: bool,
    /// The user chose a preference, so that equal weights are meant as they are.
    pub has_preference: bool,
    /// Equal weights stay as they are, because the graph will be read again.
    pub keeps_weights: bool,
    /// An edge without a weight is a distance of 1, rather than getting a Jaccard index.
    pub counts_hops: bool,
}

impl GraphOptions {
    fn order(&self) -> InputOrder {
        if self.like_matlab || self.keeps_order { InputOrder::Keep } else { InputOrder::Forget }
    }

    fn positions(&self, base: u32) -> Positions {
        Positions { base: self.index_base.unwrap_or(base), size: self.size }
    }
}

fn allowed(are_distances: bool) -> Allow {
    if are_distances { Allow::Infinity } else { Allow::MinusInfinity }
}

fn check_square(rows: usize, columns: usize) -> Result<()> {
    if rows != columns {
        fail!("a similarity matrix must be square, but this one is {rows} x {columns}");
    } else if rows > sparse_ap::MAX_POINTS {
        return Err(sparse_ap::Error::TooManyPoints { points: rows }.into());
    }
    Ok(())
}

/// A file's entries, before the rules that all formats share.
struct Listing {
    entries: Entries,
    names: Names,
    are_distances: bool,
    is_weighted: bool,
    /// Whether edges run one way only. `None` leaves that to their pattern.
    is_directed: Option<bool>,
    preferences: Option<Vec<f64>>,
    notes: Vec<String>,
}

/// Similarities or distances, as they were given.
pub enum Entries {
    Listed(Edges),
    /// The offsets, columns and values of a CSR matrix.
    Rows(Vec<usize>, Vec<u32>, Vec<f64>),
    /// A square matrix, row by row.
    Full(Vec<f64>),
}

impl Listing {
    fn new(
        entries: Entries,
        names: Names,
        options: &GraphOptions,
        note: impl Into<String>,
    ) -> Self {
        let (are_distances, notes) = (options.distances, vec![note.into()]);
        Self {
            entries,
            names,
            are_distances,
            is_weighted: true,
            is_directed: Some(true),
            preferences: None,
            notes,
        }
    }

    /// The entries of a matrix, whose rows are named by their positions from `base`.
    fn of_matrix(
        entries: Entries,
        shape: (usize, usize),
        base: u32,
        options: &GraphOptions,
        note: &str,
    ) -> Result<Self> {
        let (rows, columns) = shape;
        check_square(rows, columns)?;
        let count = match (&entries, options.size) {
            (Entries::Listed(edges), size) if size.is_none_or(|size| size >= rows) => {
                check_size(size.unwrap_or(rows), edges.values.len())?;
                size.unwrap_or(rows)
            }
            (_, Some(size)) if size != rows => {
                fail!("--size is {size}, but the matrix has {rows} rows")
            }
            _ => rows,
        };
        let names = Names::Counted { first: options.positions(base).base.into(), count };
        Ok(Self::new(entries, names, options, note))
    }

    fn of_full(array: Array, base: u32, options: &GraphOptions) -> Result<Self> {
        let Array { rows, columns, mut values } = array;
        // Many programs put NaN or inf on the diagonal, which only `-p diagonal` reads.
        let missing = if options.distances { f64::INFINITY } else { f64::NEG_INFINITY };
        values
            .iter_mut()
            .step_by(columns + 1)
            .filter(|value| !value.is_finite())
            .for_each(|value| *value = missing);
        Self::of_matrix(
            Entries::Full(values),
            (rows, columns),
            base,
            options,
            "read as a full matrix",
        )
    }

    fn into_graph(self, options: &GraphOptions) -> Result<Graph> {
        let Self {
            mut entries,
            names,
            are_distances,
            is_weighted,
            is_directed,
            preferences,
            mut notes,
        } = self;
        if names.is_empty() {
            fail!("there are no points: the file holds no data");
        }
        if are_distances && is_weighted || options.counts_hops && !is_weighted {
            let (Entries::Listed(Edges { values, .. })
            | Entries::Rows(.., values)
            | Entries::Full(values)) = &mut entries;
            values.iter_mut().for_each(|value| *value = 0.0 - *value);
            notes.push("the values are distances, so they were negated".into());
        }
        let is_directed =
            options.is_directed.or(is_directed).or(options.like_matlab.then_some(true));
        let forbidden: Vec<_> = match &entries {
            Entries::Listed(edges) if is_directed.is_none() => {
                let places =
                    (0..edges.values.len()).filter(|&j| edges.values[j] == f64::NEG_INFINITY);
                places.map(|j| (edges.sources[j], edges.targets[j])).collect()
            }
            _ => Vec::new(),
        };
        let built = match entries {
            Entries::Listed(edges) => Similarities::from_edges(names.len(), edges, options.order()),
            Entries::Rows(offsets, columns, values) => {
                Similarities::from_rows(offsets, columns, values, options.order())
            }
            Entries::Full(values) => Similarities::from_dense(names.len(), values),
        };
        let mut similarities = match built {
            Err(sparse_ap::Error::BadSimilarity { row, column, value }) => {
                let value = if are_distances { -value } else { value };
                fail!(
                    "the value in row {}, column {} is {value}",
                    names.get(row),
                    names.get(column)
                )
            }
            built => built?,
        };
        let is_directed = is_directed.unwrap_or_else(|| {
            let is_mutual = similarities.has_mutual_pair()
                || forbidden.iter().any(|&(i, k)| similarities.get(k, i).is_some());
            notes.push(match is_mutual {
                true => {
                    "some pairs occur both ways, so edges are directed (see --undirected)".into()
                }
                false => {
                    "no pair occurs both ways, so edges are undirected (see --directed)".into()
                }
            });
            is_mutual
        });
        if !is_directed {
            similarities = similarities.mirrored();
        }
        Ok(Graph { similarities, names, preferences, notes }.weighted(is_weighted, options))
    }
}

impl Graph {
    /// Applies the rules for files to entries in memory, between `points` counted from 0.
    ///
    /// Unless `options` say so, the direction of the edges is judged as in a list.
    pub fn from_entries(entries: Entries, points: usize, options: &GraphOptions) -> Result<Self> {
        let listing = match entries {
            Entries::Full(values) => {
                Listing::of_full(Array { rows: points, columns: points, values }, 0, options)?
            }
            entries => Listing {
                is_directed: None,
                ..Listing::of_matrix(entries, (points, points), 0, options, "")?
            },
        };
        listing.into_graph(options)
    }

    /// Gives the edges Jaccard indices, if they have no weights that say anything.
    fn weighted(mut self, is_weighted: bool, options: &GraphOptions) -> Self {
        let is_as_meant =
            options.has_preference || options.keeps_weights || self.preferences.is_some();
        if !options.counts_hops
            && (!is_weighted || !is_as_meant && has_meaningless_weights(&self.similarities))
        {
            let reason = if is_weighted { "all weights are equal" } else { "there are no weights" };
            self.notes.push(format!(
                "{reason}, so the similarity is the Jaccard index of the neighbourhoods"
            ));
            self.similarities = self.similarities.jaccard();
        }
        self
    }
}

fn has_meaningless_weights(similarities: &Similarities) -> bool {
    let (points, matrix) = (similarities.points(), similarities.matrix());
    let values = matrix.data();
    (1..points * (points - 1)).contains(&values.len())
        && values.iter().all(|&value| value == values[0])
}

/// Reads a graph. The path `-` is standard input.
pub fn read_graph(path: &Path, options: &GraphOptions) -> Result<Graph> {
    let graph = || {
        let listing = match (Content::open(path, &options.text)?, &options.neighbour_values) {
            (content, Some(values)) => neighbours::from_files(content, values, options)?,
            (Content::Table(table), _) => tables::read(table, 1, options)?,
            (Content::Arrays(workspace), _) => workspace::read(workspace, options)?,
            (Content::MatrixMarket(chunks, len), _) => market::read(chunks, len, options)?,
            (Content::Sap(source), _) => return read_stored(source, options),
        };
        listing.into_graph(options)
    };
    graph().map_err(|error| error.in_file(path))
}

/// A stored graph is finished: the rules were applied when it was made.
fn read_stored(source: Source, options: &GraphOptions) -> Result<Graph> {
    let mut graph = crate::sap::read(source, options.order())?;
    if options.distances || options.size.is_some_and(|size| size != graph.names.len()) {
        fail!(
            "a .sap file holds finished similarities; give --distances and --size when converting to it"
        );
    }
    if options.is_directed == Some(false) {
        graph.similarities = graph.similarities.mirrored();
    }
    Ok(graph.weighted(true, options))
}
