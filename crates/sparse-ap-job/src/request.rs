//! All that a user can ask for, in the one form that every front gives it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sparse_ap::Preference;
use sparse_ap_driver::Preset;
use sparse_ap_io::{
    Condition, FeatureOptions, GraphFormat, GraphOptions, IdList, Needs, Sense, TextOptions,
};
use sparse_ap_points::{Links, Metric};

use crate::argument::{Argument, FromArgument};
use crate::error::{Error, Result};
use crate::levels::Levels;
use crate::setting::Setting;

/// What an option cannot do without.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Need {
    /// Rows of features. Unless `points` says otherwise, the option shows that they are.
    Features,
    /// A graph, which the option shows in the same way.
    Graph,
    /// A file or a data frame.
    Table,
    File,
    /// One of the options of these names.
    With(&'static [&'static str]),
}

use Need::{Features, File, Graph, Table, With};

/// Defines [`Request`]. Each option has a name, a type, and after an arrow its [`Need`]s.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident: $type:ty $(=> [$($need:expr),*])?,)*) => {
        /// The options of all fronts. The default of each leaves the choice to the input or the preset.
        ///
        /// An option with a value for each point takes numbers in the points' order, numbers by id, or a file.
        #[derive(Clone, Debug, Default)]
        pub struct Request {
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Request {
            /// Sets an option by its name, for languages whose values have no static type.
            pub fn set(&mut self, name: &str, argument: Argument) -> Result<()> {
                $(if name == stringify!($name) {
                    self.$name = argument.read(stringify!($name))?;
                    return Ok(());
                })*
                Err(Error::usage(format!("there is no option {name:?}")))
            }

            /// The options that are given, with their needs.
            fn given(&self) -> impl Iterator<Item = (&'static str, &'static [Need])> {
                let all: Vec<(_, _, &'static [Need])> =
                    vec![$((self.$name.is_given(), stringify!($name), &[$($($need),*)?]),)*];
                all.into_iter().filter_map(|(is_given, name, needs)| is_given.then_some((name, needs)))
            }
        }
    };
}

options! {
    /// Whether the rows are feature vectors.
    points: Option<bool>,
    /// The column that names the points.
    id_column: Option<String> => [Features, Table],
    /// The column that says how many times each point counts.
    weight_column: Option<String> => [Features, Table],
    /// The column with the known classes: in the file of `labels`, or else among the features.
    label_column: Option<String> => [Features, Table],
    /// The column of text that is shown beside the ids. It is no feature, and may repeat.
    text_column: Option<String> => [Features, Table],
    /// The features of the sites, in a file. Only they can lead.
    sites: Option<PathBuf> => [Features],
    /// How features are compared.
    metric: Option<Metric> => [Features],
    /// Gives each feature mean 0 and deviation 1.
    standardize: bool => [Features],
    /// A graph of each point's nearest neighbours, in place of all pairs.
    neighbors: Option<usize> => [Features],
    /// Which links between neighbours become edges.
    links: Option<Links> => [With(&["neighbors"])],
    /// Whether the search for neighbours, or for the pairs within a threshold, must find them all.
    exact: Option<bool> => [Features, With(&["neighbors", "within"])],
    /// Whether the values are distances, whatever they look like.
    distances: Option<bool> => [Graph],
    /// The first ends, or the rows, are points, and the second ends, or the columns, are sites.
    bipartite: bool => [Graph],
    /// Whether each edge runs one way only. Paths run both ways unless this is true.
    directed: Option<bool>,
    /// The graph stands for all pairs, each as far apart as its shortest path.
    paths: bool,
    /// The values are squared distances, so their roots add up along a path.
    squared: bool => [With(&["paths"])],
    /// Ids are positions, and there are this many points.
    size: Option<usize> => [Graph],
    /// Ids are positions, counted from 0 or 1. For features, it is the id of the first row.
    index_base: Option<u32>,
    /// Two ids and a value, or the features, by heading or by number from 1.
    columns: Vec<String> => [Table],
    /// What a row must meet to be an edge. Users know it as `where`.
    conditions: Vec<Condition> => [Graph, Table],
    /// All the points in their order, as texts or in a file.
    ids: Option<Argument>,
    /// What the rows of a table are.
    format: Option<GraphFormat> => [Graph],
    /// Whether the first row names the columns.
    header: Option<bool> => [File],
    /// Whether lines that start with `#` or `%` are comments.
    comments: Option<bool> => [File],
    /// The encoding of text.
    encoding: Option<String> => [File],
    /// The array of a `.mat` or `.npz` file that holds the input.
    variable: Option<String> => [File],
    /// The array that holds the preferences.
    preference_variable: Option<String> => [Graph, File],
    /// The input holds the indices of kNN lists, and this file or array their values.
    neighbor_values: Option<PathBuf> => [Graph, File],

    /// In place of a file of `sites`, the front hands their features to [`Source::with_sites`](crate::Source::with_sites).
    has_site_rows: bool => [Features],
    /// A front's convention: positions count from 1, as do rows without ids.
    counts_from_one: bool,
    /// A front's convention: clusters and groups count from 1, also in the tables that its users save.
    numbers_from_one: bool,
    /// A front's convention: as in scikit-learn, an array means what the options say. Where they
    /// say nothing it holds features, and a graph holds similarities in directed edges, or triples
    /// of positions. What speaks against that is a note, where the command would decide or ask.
    takes_arrays_as_given: bool,
    /// A front's convention: a graph holds similarities, unless its own names or format deny it.
    presumes_similarities: bool,
    /// A front's convention: equal values do not give way to Jaccard indices, as in R's apcluster.
    keeps_equal_values: bool,

    /// How readily a point becomes an exemplar.
    preference: Option<Preference>,
    /// A preference for each point. With `preference`, it may leave points out.
    preferences: Option<Argument>,
    /// How many times each point counts.
    weights: Option<Argument>,
    /// Exactly this many exemplars or centres.
    clusters: Option<usize>,
    /// Points that are exemplars whatever they cost: ids, positions, or a file of ids or of an earlier result.
    keep: Option<Argument>,
    /// The only points, beside kept ones, that may be exemplars, given in the same ways.
    candidates: Option<Argument>,
    /// The least number of points in a cluster, or their least weight.
    min_size: Option<f64>,
    /// The greatest number of points in a cluster, or their greatest weight.
    max_size: Option<f64>,
    /// Each exemplar's own `max_size`.
    capacities: Option<Argument>,
    /// The least similarity, or the greatest distance, of a point to its exemplar.
    within: Option<f64>,
    /// No two exemplars are within the threshold of each other.
    distinct: bool => [With(&["within"])],
    /// Where the count allows a choice, points with a higher one lead. They also stand for their groups.
    priority: Option<Argument> => [With(&["within", "merge_to"])],
    /// Also finds groups, at one level or at several nested ones.
    merge_to: Option<Levels>,
    /// Above 1 an `auto` level has finer groups, and below 1 coarser ones.
    resolution: Option<f64> => [With(&["merge_to"])],
    /// The preferences of a sweep.
    tried: Vec<Preference>,
    /// How many preferences a sweep chooses, if none are `tried`.
    steps: Option<usize>,
    /// The thresholds of a sweep, in place of preferences. Users know them as `within`.
    thresholds: Option<Argument>,
    /// k-center stops once every point is within this distance of a centre.
    radius: Option<f64>,
    /// The first centre: an id as text, or a position.
    start: Option<Argument>,

    /// A set of values for the other options.
    preset: Option<Preset>,
    /// More time for a better result, from 1 to 3.
    effort: Option<u8>,
    /// The most iterations.
    maxits: Option<usize>,
    /// Stop once the exemplars have been the same for so many iterations.
    convits: Option<usize>,
    /// The share of its old value that a message keeps.
    dampfact: Option<f64>,
    /// Adds no noise to break ties.
    nonoise: bool,
    /// Seeds the noise and the search.
    seed: Option<u64>,

    /// Also proves a bound on the best result.
    certify: bool,
    /// Known classes to rate the result by: texts in the points' order, texts by id, or a file.
    labels: Option<Argument>,
    /// Also rates the clusters by their silhouette.
    silhouette: bool => [Features],
    /// Also gives the groups' central points, as a `priority` without `within` does.
    group_centers: bool => [With(&["merge_to"])],
    /// Also gives all merges of the clusters.
    hierarchy: bool,
    /// Also gives the scores of each iteration.
    details: bool,
    /// Also gives the assignment of each iteration.
    assignments: bool,
}

impl Request {
    /// Fails if an option lacks another that it needs, or if they disagree about the input.
    pub fn check(&self) -> Result<()> {
        for (name, needs) in self.given() {
            for need in needs {
                if let &With(others) = need
                    && self.first_given(others).is_none()
                    && !(others.contains(&"within") && self.has_threshold())
                {
                    let error = Error::usage(format!("`{name}` needs `{}`", others.join("` or `")));
                    return Err(error.naming([&[name], others].concat()));
                }
            }
        }
        self.check_sites()?;
        if let Some(base @ 2..) = self.index_base {
            let error = Error::usage(format!("`index_base` must be 0 or 1, but is {base}"));
            return Err(error.naming(["index_base"]));
        }
        self.has_features(self.points).map(drop)
    }

    /// Fails if there are to be sites, and an option takes the input for one set of points.
    fn check_sites(&self) -> Result<()> {
        let sites = if self.bipartite { "bipartite" } else { "sites" };
        let refuse = |one, other, reason: &str| {
            Error::usage(format!("`{one}` does not go with `{other}`: {reason}"))
                .naming([one, other])
        };
        let has_weights = self.bipartite && self.weight_column.is_some();
        let by_file = Setting::Named("weights");
        Err(match () {
            _ if !self.has_sites() => return Ok(()),
            _ if self.paths => refuse("paths", sites, "they run through one set of points")
                .advise("to say which of those may lead", Setting::Named("candidates")),
            _ if self.neighbors.is_some() => {
                refuse("neighbors", sites, "any point may join any site")
            }
            _ if self.size.is_some() => refuse("size", sites, "points and sites are counted apart"),
            _ if self.directed == Some(false) => {
                let message =
                    format!("with `{sites}`, edges run from points to sites, and never back");
                Error::usage(message).naming([sites])
            }
            _ if has_weights && !self.conditions.is_empty() => {
                refuse("weight_column", "conditions", "a point may lose all its rows")
                    .advise("", by_file)
            }
            _ if has_weights && self.ids.is_some() => {
                refuse("weight_column", "ids", "a point may have no row").advise("", by_file)
            }
            _ => return Ok(()),
        })
    }

    /// The first of the given options that has one of these `names`.
    pub(crate) fn first_given(&self, names: &[&str]) -> Option<&'static str> {
        self.given().map(|(name, _)| name).find(|name| names.contains(name))
    }

    /// The first of the given options that has this `need`.
    pub(crate) fn needing(&self, need: Need) -> Option<&'static str> {
        let is_for_input = |name| match name {
            "label_column" => self.label_file().is_none(),
            "weight_column" => !self.bipartite || need != Features,
            _ => true,
        };
        let mut given = self.given().filter(|&(name, _)| is_for_input(name));
        given.find_map(|(name, needs)| needs.contains(&need).then_some(name))
    }

    /// Whether the rows are features: as is `known`, or else as the options show, if they do.
    pub(crate) fn has_features(&self, known: Option<bool>) -> Result<Option<bool>> {
        match (known, self.needing(Features), self.needing(Graph)) {
            (Some(false), Some(name), _) => {
                let error = Error::usage(format!("`{name}` needs features, but this is a graph"));
                let points = Setting::Reading(sparse_ap_io::Setting::Points);
                Err(error.naming([name]).advise("for rows of features", points))
            }
            (Some(true), _, Some(name)) => {
                let message = format!("`{name}` is for graphs, and this input holds features");
                Err(Error::usage(message).naming([name]))
            }
            (None, Some(name), Some(other)) => {
                let message = format!("`{name}` needs features, but `{other}` is for a graph");
                Err(Error::usage(message).naming([name, other]))
            }
            (_, features, graph) => {
                Ok(known.or(features.and(Some(true))).or(graph.and(Some(false))))
            }
        }
    }

    /// The files that it names, which no output may replace.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let lists = [&self.ids, &self.labels, &self.preferences, &self.weights, &self.priority];
        lists
            .into_iter()
            .chain([&self.keep, &self.candidates, &self.capacities])
            .flatten()
            .filter_map(Argument::path)
            .chain(self.neighbor_values.as_deref())
            .chain(self.sites.as_deref())
    }

    /// Whether the input is to have sites.
    pub fn has_sites(&self) -> bool {
        self.bipartite || self.sites.is_some() || self.has_site_rows
    }

    /// Whether exemplars are to lie within a threshold, or within each of several.
    pub(crate) fn has_threshold(&self) -> bool {
        self.within.is_some() || self.thresholds.is_some()
    }

    /// The position of the first point.
    pub(crate) fn first(&self) -> u32 {
        self.counts_from_one.into()
    }

    pub(crate) fn label_file(&self) -> Option<&Path> {
        self.labels.as_ref()?.path()
    }

    pub(crate) fn text_options(&self) -> TextOptions {
        TextOptions {
            encoding: self.encoding.clone(),
            header: self.header,
            has_no_comments: self.comments == Some(false),
        }
    }

    pub(crate) fn read_ids(&self) -> Result<Option<Arc<IdList>>> {
        Ok(match &self.ids {
            Some(Argument::File(path)) => Some(IdList::read(path, &self.text_options())?.into()),
            Some(listed) => Some(IdList::new(listed.clone().read("ids")?).into()),
            None => None,
        })
    }

    /// What it says about a graph, with any file of ids read.
    pub fn graph_options(&self) -> Result<GraphOptions> {
        Ok(GraphOptions {
            text: self.text_options(),
            shape: self.format,
            columns: self.columns.clone(),
            sense: self.distances.map(|is| if is { Sense::Distances } else { Sense::Similarities }),
            is_directed: self.directed,
            is_bipartite: self.bipartite,
            weight_column: self.weight_column.clone().filter(|_| self.bipartite),
            conditions: self.conditions.clone(),
            ids: self.read_ids()?,
            has_roles: self.preferences.is_some()
                || matches!(self.preference, Some(Preference::PerPoint(_) | Preference::Diagonal)),
            size: self.size,
            index_base: self.index_base,
            variable: self.variable.clone(),
            preference_variable: self.preference_variable.clone(),
            neighbour_values: self.neighbor_values.clone(),
            needs: Needs::default(),
        })
    }

    pub(crate) fn feature_options(&self) -> Result<FeatureOptions> {
        Ok(FeatureOptions {
            text: self.text_options(),
            columns: self.columns.clone(),
            id_column: self.id_column.clone(),
            weight_column: self.weight_column.clone(),
            label_column: self.label_column.clone().filter(|_| self.label_file().is_none()),
            text_column: self.text_column.clone(),
            ids: self.read_ids()?,
            index_base: self.index_base,
            variable: self.variable.clone(),
            like: Vec::new(),
            are_sites: false,
        })
    }
}
