//! The options that say how to read the input, which every command shares.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sparse_ap::Cancel;
use sparse_ap_io::{
    Condition, FeatureOptions, GraphFormat, GraphOptions, IdList, Needs, Sense, TextOptions,
    holds_fingerprints,
};
use sparse_ap_job::{Error, NeighbourGraph, PathOptions, PointOptions, Purpose, Reading, Result};
use sparse_ap_job::{Input, PerPoint, ValueKind};
use sparse_ap_points::Links;
use sparse_ap_points::Metric;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Rows of two ids and a value
    Edges,
    /// A full square matrix
    Matrix,
    /// A vector of all pairs, in the order of SciPy's pdist
    Condensed,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LinkKind {
    /// From each point to its neighbours
    Directed,
    /// Also the other way
    Union,
    /// Only between points that list each other
    Mutual,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the input")]
pub struct InputArgs {
    /// A graph or points in any supported format, or - for standard input
    #[arg(value_name = "INPUT", help_heading = "Arguments")]
    pub path: PathBuf,
    /// The values are distances, whatever they look like: negate them
    #[arg(long, conflicts_with = "similarities")]
    distances: bool,
    /// The values are similarities, whatever they look like
    #[arg(long)]
    similarities: bool,
    /// Each edge runs one way only
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,
    /// Each edge runs both ways
    #[arg(long)]
    undirected: bool,
    /// The graph stands for all pairs: two points are as far apart as the shortest path between them
    #[arg(long = "paths")]
    pub follows_paths: bool,
    /// The values are squared distances, so their roots add up along a path
    #[arg(long, requires = "follows_paths", conflicts_with = "points")]
    squared: bool,
    /// Ids are positions, and there are N points
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    size: Option<u32>,
    /// Ids are positions, counted from 0 or 1
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u32).range(0..=1))]
    index_base: Option<u32>,
    /// The columns to use, by heading or number from 1: two ids and a value, or with --points the features
    #[arg(long, value_name = "A,B[,C]", value_delimiter = ',')]
    columns: Vec<String>,
    /// Keep only the rows for which this holds, such as 'pident>=50'; also >, <= and <. May be repeated
    #[arg(long = "where", value_name = "COLUMN>=NUMBER")]
    conditions: Vec<Condition>,
    /// All the points, in this order, from the first column; those without an edge stand alone
    #[arg(long, value_name = "FILE", conflicts_with = "id_column")]
    ids: Option<PathBuf>,
    /// Known classes to rate the result by: one per point in order, or `id label` lines
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// The column with the known classes, in --labels or else among the points; it is no feature
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// What the rows of a table are, where it could be read two ways
    #[arg(long)]
    format: Option<Format>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// Lines that start with # or % are data
    #[arg(long)]
    no_comments: bool,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or UTF-16 with a byte-order mark]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The array of a .mat or .npz file that holds the input
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// The array of a .mat or .npz file that holds the preferences [default: p]
    #[arg(long, value_name = "NAME")]
    preference_variable: Option<String>,
    /// INPUT holds the indices of kNN lists, and FILE their distances; FILE may also name an array in INPUT
    #[arg(long, value_name = "FILE", conflicts_with = "neighbor_similarities")]
    neighbor_distances: Option<PathBuf>,
    /// INPUT holds the indices of kNN lists, and FILE their similarities; FILE may also name an array in INPUT
    #[arg(long, value_name = "FILE")]
    neighbor_similarities: Option<PathBuf>,

    /// The rows are feature vectors, as those of an .fps file always are
    #[arg(long, help_heading = "Points")]
    points: bool,
    /// The column that names the points [default: rows are numbered from 1]
    #[arg(long, value_name = "COLUMN", help_heading = "Points")]
    id_column: Option<String>,
    /// The column that says how many times each point counts; it is no feature
    #[arg(long, value_name = "COLUMN", help_heading = "Points")]
    weight_column: Option<String>,
    /// Give each feature mean 0 and deviation 1
    #[arg(long, help_heading = "Points")]
    standardize: bool,
    /// sqeuclidean, euclidean, manhattan, cosine, correlation, tanimoto or hamming [default: sqeuclidean, or tanimoto for .fps]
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
    /// This process's rank and the number of all, which each read a part of the files.
    #[arg(skip = (0, 1))]
    pub part: (usize, usize),
}

impl InputArgs {
    pub fn has_points(&self) -> bool {
        self.points || holds_fingerprints(&self.path)
    }

    /// Fails if one of these flags is given for a graph.
    pub fn require_points(&self, flags: &[(&str, bool)]) -> Result<()> {
        match flags.iter().find(|(_, is_given)| *is_given && !self.has_points()) {
            Some((flag, _)) => Err(Error::usage(format!("{flag} needs --points"))),
            None => Ok(()),
        }
    }

    /// Every file that is read.
    pub fn paths(&self) -> Vec<&Path> {
        let others = self.neighbour_values().into_iter().chain(&self.ids).chain(&self.labels);
        [&self.path].into_iter().chain(others).map(PathBuf::as_path).collect()
    }

    pub fn neighbour_values(&self) -> Option<&PathBuf> {
        self.neighbor_distances.as_ref().or(self.neighbor_similarities.as_ref())
    }

    fn read_ids(&self) -> Result<Option<Arc<IdList>>> {
        let read = |path| IdList::read(path, &self.text_options()).map(Arc::new);
        Ok(self.ids.as_deref().map(read).transpose()?)
    }

    /// The file of labels, unless they are a column of the points.
    fn label_file(&self) -> Option<&Path> {
        let is_own =
            |path: &&Path| self.has_points() && self.label_column.is_some() && *path == self.path;
        self.labels.as_deref().filter(|path| !is_own(path))
    }

    pub fn read_labels(&self) -> Result<Option<PerPoint<String>>> {
        let column = self.label_column.as_deref();
        match self.label_file() {
            Some(path) => Ok(Some(PerPoint::read_labels(path, column, &self.text_options())?)),
            None if column.is_some() && !self.has_points() => {
                Err(Error::usage("--label-column needs --labels or --points"))
            }
            None => Ok(None),
        }
    }

    /// This process's part of the file at `path`, if there is one.
    pub fn read_numbers(
        &self,
        kind: ValueKind,
        path: Option<&Path>,
    ) -> Result<Option<PerPoint<f64>>> {
        let read = |path| PerPoint::read_part(kind, path, &self.text_options(), self.part);
        Ok(path.map(read).transpose()?)
    }

    pub fn text_options(&self) -> TextOptions {
        TextOptions {
            encoding: self.encoding.clone(),
            header: (self.header || self.no_header).then_some(self.header),
            has_no_comments: self.no_comments,
        }
    }

    /// What the flags say about a graph's file.
    pub fn graph_options(&self) -> Result<GraphOptions> {
        Ok(GraphOptions {
            text: self.text_options(),
            shape: self.format.map(|format| match format {
                Format::Edges => GraphFormat::Edges,
                Format::Matrix => GraphFormat::Matrix,
                Format::Condensed => GraphFormat::Condensed,
            }),
            columns: self.columns.clone(),
            sense: self.sense(),
            is_directed: self.is_directed(),
            size: self.size.map(|size| size as usize),
            index_base: self.index_base,
            variable: self.variable.clone(),
            preference_variable: self.preference_variable.clone(),
            neighbour_values: self.neighbour_values().cloned(),
            conditions: self.conditions.clone(),
            ids: self.read_ids()?,
            needs: Needs::default(),
        })
    }

    fn sense(&self) -> Option<Sense> {
        let flags = [
            (self.distances, Sense::Distances),
            (self.similarities, Sense::Similarities),
            (self.neighbor_distances.is_some(), Sense::Distances),
            (self.neighbor_similarities.is_some(), Sense::Similarities),
        ];
        flags.into_iter().find(|&(is_given, _)| is_given).map(|(_, sense)| sense)
    }

    pub fn is_directed(&self) -> Option<bool> {
        (self.directed || self.undirected).then_some(self.directed)
    }

    /// A given flag that says nothing about features.
    fn graph_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--distances", self.distances),
            ("--similarities", self.similarities),
            ("--directed", self.directed),
            ("--size", self.size.is_some()),
            ("--index-base", self.index_base.is_some()),
            ("--format", self.format.is_some()),
            ("--neighbor-distances", self.neighbor_distances.is_some()),
            ("--neighbor-similarities", self.neighbor_similarities.is_some()),
            ("--preference-variable", self.preference_variable.is_some()),
        ];
        flags.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    pub fn feature_options(&self) -> Result<FeatureOptions> {
        if !self.conditions.is_empty() {
            return Err(Error::usage("--where chooses among edges, not among points"));
        } else if let Some(flag) = self.graph_flag() {
            return Err(Error::usage(format!(
                "{flag} is for graphs, and this input holds features"
            )));
        }
        Ok(FeatureOptions {
            ids: self.read_ids()?,
            text: self.text_options(),
            columns: self.columns.clone(),
            id_column: self.id_column.clone(),
            weight_column: self.weight_column.clone(),
            label_column: self.label_column.clone().filter(|_| self.label_file().is_none()),
            variable: self.variable.clone(),
            like: Vec::new(),
        })
    }

    fn point_options(&self) -> PointOptions {
        let links = match self.links {
            Some(LinkKind::Mutual) => Links::Mutual,
            Some(LinkKind::Union) => Links::Union,
            None if self.undirected => Links::Union,
            None | Some(LinkKind::Directed) => Links::Directed,
        };
        let is_exact = (self.exact || self.approximate).then_some(self.exact);
        let neighbours =
            self.neighbors.map(|count| NeighbourGraph { count: count as usize, links, is_exact });
        PointOptions { metric: self.metric, standardize: self.standardize, neighbours }
    }

    /// For the commands that have no use for paths.
    pub fn refuse_paths(&self) -> Result<()> {
        if self.follows_paths {
            return Err(Error::usage("--paths is for cluster, sweep, compare, kcenter and info"));
        }
        Ok(())
    }

    pub fn read(&self, purpose: Purpose) -> Result<Input> {
        if !self.follows_paths {
            return self.read_as_given(purpose);
        }
        let is_directed = self.directed || matches!(self.links, Some(LinkKind::Directed));
        let options = PathOptions { are_squared: self.squared, is_directed };
        self.read_as_given(Purpose::Covering)?.along_paths(options)
    }

    fn read_as_given(&self, purpose: Purpose) -> Result<Input> {
        if self.has_points() {
            return self.read_points();
        } else if self.id_column.is_some()
            || self.weight_column.is_some()
            || self.standardize
            || self.metric.is_some()
            || self.neighbors.is_some()
        {
            return Err(Error::usage(
                "--id-column, --weight-column, --standardize, --metric and --neighbors need --points",
            ));
        }
        Input::read(&self.path, &Reading::Graph(self.graph_options()?), purpose, &Cancel::default())
    }

    pub fn read_points(&self) -> Result<Input> {
        let reading = Reading::Points(self.feature_options()?, self.point_options());
        Input::read(&self.path, &reading, Purpose::default(), &Cancel::default())
    }
}
