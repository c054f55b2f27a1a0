//! An input, as it was read.

use std::path::Path;

use sparse_ap::share::{Placement, Ranks};
use sparse_ap::{Cancel, Vectors};
use sparse_ap_io::{
    Entries, Feature, FeatureTable, GraphOptions, Labels, Listing, Names, read_features, read_graph,
};
use sparse_ap_points::{Metric, Points, knn};

use crate::dataset::Dataset;
use crate::error::Result;
use crate::note::Note;
use crate::reading::{NeighbourGraph, PointOptions, Purpose, Reading};
use crate::rules::{Meant, Quantity, apply};

/// Named points and their similarities, with all that was decided on the way.
#[derive(Clone, Debug)]
pub struct Input {
    /// The graph or the points.
    pub data: Dataset,
    /// What its values were, and so in which terms a threshold is given.
    pub quantity: Quantity,
    /// The points' names.
    pub names: Names,
    /// The columns that the points came from.
    pub features: Vec<Feature>,
    /// One preference or one per point, if the file held them too.
    pub preferences: Option<Vec<f64>>,
    /// One weight per point, if a column of the table held them.
    pub weights: Option<Vec<f64>>,
    /// The known classes, if a column of the table held them.
    pub labels: Option<Labels>,
    /// The estimated recall of an approximate search for neighbours.
    pub recall: Option<f64>,
    /// How it was read.
    pub notes: Vec<Note>,
}

impl Input {
    /// Reads a file of any format. The path `-` is standard input.
    pub fn read(path: &Path, reading: &Reading, purpose: Purpose, cancel: &Cancel) -> Result<Self> {
        match reading {
            Reading::Graph(options) => Self::from_listing(
                read_graph(path, &purpose.complete(options))?,
                options.is_directed,
                purpose,
            ),
            Reading::Points(options, points) => {
                Self::from_table(read_features(path, options)?, *points, cancel)
            }
        }
        .map_err(|error| error.in_file(path))
    }

    /// From a square matrix that the caller gives up, whose `points` count from 0. It is read as
    /// one in a file is, and NaN is an unknown pair. [`Source`](crate::Source) takes all other forms.
    pub fn from_entries(
        entries: Entries,
        points: usize,
        options: &GraphOptions,
        purpose: Purpose,
    ) -> Result<Self> {
        let listing = Listing::in_memory(entries, points, &purpose.complete(options))?;
        Self::from_listing(listing, options.is_directed, purpose)
    }

    /// From what a reader gave. `is_directed` overrules its format and its pattern.
    pub fn from_listing(
        listing: Listing,
        is_directed: Option<bool>,
        purpose: Purpose,
    ) -> Result<Self> {
        Self::from_listing_on(&Ranks::default(), listing, is_directed, purpose, Placement::Compact)
    }

    /// As [`from_listing`](Self::from_listing), where each process has read a part.
    pub(crate) fn from_listing_on(
        ranks: &Ranks,
        listing: Listing,
        is_directed: Option<bool>,
        purpose: Purpose,

        placement: Placement<'_>,
    ) -> Result<Self> {
        let Meant { graph, quantity, names, preferences, notes } =
            apply(ranks, listing, is_directed, purpose, placement)?;
        Ok(Self {
            data: Dataset::Graph(graph),
            quantity,
            names,
            features: Vec::new(),
            preferences,
            weights: None,
            labels: None,
            recall: None,
            notes,
        })
    }

    /// From feature vectors in memory, row by row, whose points count from 0.
    pub fn from_features(
        values: impl Into<Vectors>,
        dimensions: usize,
        options: PointOptions,
        cancel: &Cancel,
    ) -> Result<Self> {
        let PointOptions { metric, standardize, neighbours } = options;
        let values = values.into();
        let metric = metric.unwrap_or(if let Vectors::Bits(_) = values {
            Metric::Tanimoto
        } else {
            Metric::SqEuclidean
        });
        let is_matrix = match &values {
            Vectors::Doubles(values) => is_symmetric(values, dimensions),
            Vectors::Singles(values) => is_symmetric(values, dimensions),
            Vectors::Bytes(values) => is_symmetric(values, dimensions),
            Vectors::Bits(_) | Vectors::Sparse(..) => false,
        };
        let points = Points::from_vectors(values, dimensions, metric, standardize)?;
        let names = Names::Counted { first: 0, count: points.count() };
        let (data, recall) = match neighbours {
            None => (Dataset::AllPairs(points), None),
            Some(NeighbourGraph { count, links, is_exact }) => {
                let found = knn(&points, count, links, is_exact, cancel)?;
                (Dataset::Neighbours(points, found.similarities), found.recall)
            }
        };
        let mut notes =
            vec![Note::Points { features: dimensions, is_standardized: standardize, metric }];
        notes.extend(is_matrix.then_some(Note::SymmetricFeatures));
        notes.extend(recall.map(|recall| Note::Approximate { recall }));
        Ok(Self {
            data,
            quantity: if metric.is_distance() {
                Quantity::Distances
            } else {
                Quantity::Similarities
            },
            names,
            features: Vec::new(),
            preferences: None,
            weights: None,
            labels: None,
            recall,
            notes,
        })
    }

    /// The number of points, with those that other processes hold.
    pub fn points(&self) -> usize {
        self.data.share().whole_points(self.names.len())
    }

    pub(crate) fn from_table(
        table: FeatureTable,
        options: PointOptions,
        cancel: &Cancel,
    ) -> Result<Self> {
        let FeatureTable { values, dimensions, features, names, weights, labels, notes } = table;
        let mut input = Self::from_features(values, dimensions, options, cancel)?;
        input.notes.splice(1..1, notes.into_iter().map(Note::Reading));
        Ok(Self { names, features, weights, labels, ..input })
    }
}

/// Whether rows of `width` features form a symmetric matrix, of a size that chance does not explain.
fn is_symmetric<T: Copy + PartialEq + Into<f64>>(values: &[T], width: usize) -> bool {
    let agrees = |i: usize, k: usize| {
        let [one, other]: [f64; 2] = [values[i * width + k].into(), values[k * width + i].into()];
        (one - other).abs() <= 1e-5 * one.abs().max(other.abs())
    };
    width > 2
        && Some(values.len()) == width.checked_mul(width)
        && (0..width).all(|i| (0..i).all(|k| agrees(i, k)))
        && (1..width).any(|i| values[i * width..][..i].iter().any(|&value| value != values[width]))
}
