//! The options that say how to read the input, which every command shares.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use sparse_ap::Cancel;
use sparse_ap_io::{Condition, GraphFormat, holds_fingerprints};
use sparse_ap_job::{Argument, Error, FromArgument, Input, Purpose, Request, Result};
use sparse_ap_points::{Links, Metric};

const FORMATS: [(&str, &str); 3] = [
    ("edges", "Rows of two ids and a value"),
    ("matrix", "A full matrix, which is square unless it is --bipartite"),
    ("condensed", "A vector of all pairs, in the order of SciPy's pdist"),
];

const LINKS: [(&str, &str); 3] = [
    ("directed", "From each point to its neighbours"),
    ("union", "Also the other way"),
    ("mutual", "Only between points that list each other"),
];

/// Parses one of an option's `words`, each of which comes with its help.
pub fn one_of<T: FromArgument + Clone + Send + Sync + 'static>(
    words: &[(&'static str, &'static str)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words.iter().map(|&(word, help)| PossibleValue::new(word).help(help)))
        .try_map(|word| T::parse(Argument::Texts(vec![word.to_lowercase()])))
}

pub fn file(path: &Option<PathBuf>) -> Option<Argument> {
    path.clone().map(Argument::File)
}

/// The choice between two flags that exclude each other.
fn either(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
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
    /// The first column, or a matrix's rows, are points, and the second, or its columns, are sites
    /// with ids of their own. Only sites lead, and they need no exemplar
    #[arg(long)]
    pub bipartite: bool,
    /// The graph stands for all pairs: two points are as far apart as the shortest path between them
    #[arg(long = "paths")]
    pub follows_paths: bool,
    /// The values are squared distances, so their roots add up along a path
    #[arg(long, requires = "follows_paths", conflicts_with = "points")]
    squared: bool,
    /// Ids are positions, and there are N points
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    size: Option<u32>,
    /// Ids are positions, counted from 0 or 1; with --points, the id of the first row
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
    /// A column of text that is shown beside the ids; it is no feature, and may repeat
    #[arg(long, value_name = "COLUMN")]
    text_column: Option<String>,
    /// What the rows of a table are, where it could be read two ways
    #[arg(long, value_parser = one_of::<GraphFormat>(&FORMATS))]
    format: Option<GraphFormat>,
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
    /// The features of sites, in a table of their own. Only they lead, and they need no exemplar
    #[arg(long, value_name = "FILE", help_heading = "Points")]
    pub sites: Option<PathBuf>,
    /// The column that names the points [default: rows are numbered from 1, but from 0 in NumPy's files]
    #[arg(long, value_name = "COLUMN", help_heading = "Points")]
    id_column: Option<String>,
    /// The column that says how many times each point counts; it is no feature. Also in a --bipartite table
    #[arg(long, value_name = "COLUMN", help_heading = "Points")]
    weight_column: Option<String>,
    /// Give each feature mean 0 and deviation 1
    #[arg(long, help_heading = "Points")]
    standardize: bool,
    /// sqeuclidean, euclidean, manhattan, cosine, correlation, haversine (km), tanimoto or hamming [default: sqeuclidean, but haversine for latitude and longitude, and tanimoto for .fps]
    #[arg(long, help_heading = "Points")]
    metric: Option<Metric>,
    /// Use a graph of each point's K nearest neighbours, not all pairs
    #[arg(short = 'k', long, value_name = "K", help_heading = "Points", value_parser = clap::value_parser!(u32).range(1..))]
    pub neighbors: Option<u32>,
    /// Which links between neighbours become edges [default: directed]
    #[arg(long, help_heading = "Points", requires = "neighbors", value_parser = one_of::<Links>(&LINKS))]
    links: Option<Links>,
    /// Find the true neighbours, or every pair --within a threshold, however long it takes
    #[arg(long, help_heading = "Points", conflicts_with = "approximate")]
    exact: bool,
    /// Find nearly all of them, quickly [default: for large sets in many dimensions]
    #[arg(long, help_heading = "Points")]
    approximate: bool,
    /// This process's rank and the number of all, which each read a part of the files.
    #[arg(skip = (0, 1))]
    pub part: (usize, usize),
}

impl InputArgs {
    pub fn has_points(&self) -> bool {
        self.points || holds_fingerprints(&self.path)
    }

    /// Every file that is read for a `request`.
    pub fn paths<'a>(&'a self, request: &'a Request) -> Vec<&'a Path> {
        request.files().chain([&*self.path]).collect()
    }

    pub fn neighbour_values(&self) -> Option<&PathBuf> {
        self.neighbor_distances.as_ref().or(self.neighbor_similarities.as_ref())
    }

    /// What these flags ask for.
    pub fn request(&self) -> Request {
        let points = self.has_points();
        let are_labels_a_column =
            points && self.label_column.is_some() && self.labels.as_ref() == Some(&self.path);
        Request {
            // A file never turns into features without --points.
            points: Some(points),
            id_column: self.id_column.clone(),
            weight_column: self.weight_column.clone(),
            label_column: self.label_column.clone(),
            text_column: self.text_column.clone(),
            labels: file(&self.labels).filter(|_| !are_labels_a_column),
            sites: self.sites.clone(),
            bipartite: self.bipartite,
            metric: self.metric,
            standardize: self.standardize,
            neighbors: self.neighbors.map(|count| count as usize),
            links: self.links,
            exact: either(self.exact, self.approximate),
            distances: either(self.distances, self.similarities).or(either(
                self.neighbor_distances.is_some(),
                self.neighbor_similarities.is_some(),
            )),
            directed: either(self.directed || self.links == Some(Links::Directed), self.undirected),
            paths: self.follows_paths,
            squared: self.squared,
            size: self.size.map(|size| size as usize),
            index_base: self.index_base,
            columns: self.columns.clone(),
            conditions: self.conditions.clone(),
            ids: file(&self.ids),
            format: self.format,
            header: either(self.header, self.no_header),
            comments: self.no_comments.then_some(false),
            encoding: self.encoding.clone(),
            variable: self.variable.clone(),
            preference_variable: self.preference_variable.clone(),
            neighbor_values: self.neighbour_values().cloned(),
            counts_from_one: true,
            ..Request::default()
        }
    }

    /// For the commands that take the input as one set of points, and its edges as they are.
    pub fn refuse_paths_and_sites(&self) -> Result<()> {
        let flag = match self {
            Self { follows_paths: true, .. } => "--paths",
            Self { bipartite: true, .. } => "--bipartite",
            Self { sites: Some(_), .. } => "--sites",
            _ => return Ok(()),
        };
        Err(Error::usage(format!("{flag} is for cluster, sweep, compare, kcenter and info")))
    }

    pub fn read(&self, request: &Request, purpose: Purpose) -> Result<Input> {
        Input::read(&self.path, request, purpose, &Cancel::default())
    }
}
