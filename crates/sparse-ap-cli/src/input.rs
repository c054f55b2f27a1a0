//! The options that say how to read the input, which every command shares.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sparse_ap_io::{
    Feature, FeatureOptions, FeatureTable, Graph, GraphOptions, Names, Shape, TextOptions,
    read_features, read_graph,
};
use sparse_ap_points::{Dataset, Links, Metric, Points, knn};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Rows of two ids and a value
    Edges,
    /// A full square matrix
    Matrix,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LinkKind {
    /// From each point to its neighbours
    #[default]
    Directed,
    /// Also the other way
    Union,
    /// Only between points that list each other
    Mutual,
}

const GRAPH_ONLY: [&str; 8] = [
    "distances",
    "size",
    "index_base",
    "format",
    "neighbor_distances",
    "neighbor_similarities",
    "preference_variable",
    "directed",
];

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the input")]
pub struct InputArgs {
    /// A graph or points in any supported format, or - for standard input
    #[arg(value_name = "INPUT", help_heading = "Arguments")]
    pub path: PathBuf,
    /// The values are distances: negate them
    #[arg(long)]
    distances: bool,
    /// Each edge runs one way only
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,
    /// Each edge runs both ways
    #[arg(long)]
    undirected: bool,
    /// Ids are positions, and there are N points
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    size: Option<u32>,
    /// Ids are positions, counted from 0 or 1
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u32).range(0..=1))]
    index_base: Option<u32>,
    /// The columns to use, by heading or number from 1: two ids and a value, or with --points the features
    #[arg(long, value_name = "A,B[,C]", value_delimiter = ',')]
    columns: Vec<String>,
    /// What the rows of a table are, where it could be read two ways
    #[arg(long)]
    format: Option<Format>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or UTF-16 with a byte-order mark]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The array of a .mat or .npz file that holds the input
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// The array of a .mat or .npz file that holds the preferences [default: p]
    #[arg(long, value_name = "NAME")]
    preference_variable: Option<String>,
    /// INPUT holds the indices of kNN lists, and FILE their distances
    #[arg(long, value_name = "FILE", conflicts_with = "neighbor_similarities")]
    neighbor_distances: Option<PathBuf>,
    /// INPUT holds the indices of kNN lists, and FILE their similarities
    #[arg(long, value_name = "FILE")]
    neighbor_similarities: Option<PathBuf>,

    /// The rows are feature vectors
    #[arg(long, help_heading = "Points", conflicts_with_all = GRAPH_ONLY)]
    pub points: bool,
    /// The column that names the points [default: rows are numbered from 1]
    #[arg(long, value_name = "COLUMN", help_heading = "Points")]
    id_column: Option<String>,
    /// Give each feature mean 0 and deviation 1
    #[arg(long, help_heading = "Points")]
    standardize: bool,
    /// sqeuclidean, euclidean, manhattan, cosine or correlation [default: sqeuclidean]
    #[arg(long, help_heading = "Points")]
    metric: Option<Metric>,
    /// Use a graph of each point's K nearest neighbours, not all pairs
    #[arg(short = 'k', long, value_name = "K", help_heading = "Points", value_parser = clap::value_parser!(u32).range(1..))]
    pub neighbors: Option<u32>,
    /// Which links between neighbours become edges [default: directed]
    #[arg(long, help_heading = "Points", requires = "neighbors")]
    links: Option<LinkKind>,
    /// Find the true neighbours, however long it takes
    #[arg(long, help_heading = "Points", requires = "neighbors", conflicts_with = "approximate")]
    exact: bool,
    /// Find most of the true neighbours, quickly [default: for large sets in many dimensions]
    #[arg(long, help_heading = "Points", requires = "neighbors")]
    approximate: bool,
}

/// The input, as read.
pub struct Input {
    pub data: Dataset,
    pub names: Names,
    /// The columns that the points came from.
    pub features: Vec<Feature>,
    /// Those that the file held.
    pub preferences: Option<Vec<f64>>,
    /// Of an approximate search for neighbours.
    pub recall: Option<f64>,
    pub notes: Vec<String>,
}

impl From<Graph> for Input {
    fn from(Graph { similarities, names, preferences, notes }: Graph) -> Self {
        Self {
            data: Dataset::Graph(similarities),
            names,
            features: Vec::new(),
            preferences,
            recall: None,
            notes,
        }
    }
}

impl InputArgs {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<&Path> {
        let others = self.neighbor_distances.iter().chain(&self.neighbor_similarities);
        [&self.path].into_iter().chain(others).map(PathBuf::as_path).collect()
    }

    pub fn text_options(&self) -> TextOptions {
        TextOptions {
            encoding: self.encoding.clone(),
            header: (self.header || self.no_header).then_some(self.header),
        }
    }

    /// What the flags say about a graph. A command adds what follows from its own.
    pub fn graph_options(&self) -> GraphOptions {
        GraphOptions {
            text: self.text_options(),
            shape: self.format.map(|format| {
                if matches!(format, Format::Edges) { Shape::Edges } else { Shape::Matrix }
            }),
            columns: self.columns.clone(),
            distances: self.distances || self.neighbor_distances.is_some(),
            is_directed: (self.directed || self.undirected).then_some(self.directed),
            size: self.size.map(|size| size as usize),
            index_base: self.index_base,
            variable: self.variable.clone(),
            preference_variable: self.preference_variable.clone(),
            neighbour_values: self
                .neighbor_distances
                .clone()
                .or_else(|| self.neighbor_similarities.clone()),
            ..GraphOptions::default()
        }
    }

    /// `like` names the features of an earlier table.
    pub fn read_features(&self, like: &[Feature]) -> Result<FeatureTable> {
        let (columns, id_column, variable) =
            (self.columns.clone(), self.id_column.clone(), self.variable.clone());
        Ok(read_features(
            &self.path,
            &FeatureOptions {
                text: self.text_options(),
                columns,
                id_column,
                variable,
                like: like.into(),
            },
        )?)
    }

    pub fn read(&self, options: &GraphOptions) -> Result<Input> {
        if self.points {
            return self.read_points();
        } else if self.id_column.is_some()
            || self.standardize
            || self.metric.is_some()
            || self.neighbors.is_some()
        {
            anyhow::bail!(crate::Usage(
                "--id-column, --standardize, --metric and --neighbors need --points".into()
            ));
        }
        Ok(read_graph(&self.path, options)?.into())
    }

    pub fn read_points(&self) -> Result<Input> {
        let FeatureTable { values, features, names, mut notes } = self.read_features(&[])?;
        let metric = self.metric.unwrap_or_default();
        let points = Points::new(values.values, values.columns, metric, self.standardize)
            .with_context(|| self.name())?;
        let scaled = if self.standardize { " standardised" } else { "" };
        notes.insert(
            0,
            format!(
                "read as points with {}{scaled} features, under the {} metric",
                values.columns,
                format!("{metric:?}").to_lowercase()
            ),
        );
        let Some(count) = self.neighbors else {
            return Ok(Input {
                data: Dataset::AllPairs(points),
                names,
                features,
                preferences: None,
                recall: None,
                notes,
            });
        };
        let links = match self.links.unwrap_or(if self.undirected {
            LinkKind::Union
        } else {
            LinkKind::Directed
        }) {
            LinkKind::Directed => Links::Directed,
            LinkKind::Union => Links::Union,
            LinkKind::Mutual => Links::Mutual,
        };
        let found = knn(
            &points,
            count as usize,
            links,
            (self.exact || self.approximate).then_some(self.exact),
        )?;
        notes.extend(found.recall.map(|recall| format!("the neighbours are approximate, with an estimated recall of {recall:.3} (see --exact)")));
        Ok(Input {
            data: Dataset::Neighbours(points, found.similarities),
            names,
            features,
            preferences: None,
            recall: found.recall,
            notes,
        })
    }

    /// For messages and titles.
    pub fn name(&self) -> String {
        if self.path == Path::new("-") {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }
}
