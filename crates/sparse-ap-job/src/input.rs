//! An input, as it was read.

use std::borrow::Cow;

use sparse_ap::{Cancel, Vectors};
use sparse_ap_io::{Feature, FeatureTable, Labels, Names};
use sparse_ap_points::{Links, Metric, Points, knn};

use crate::content::SYMMETRY_TOLERANCE;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::note::Note;
use crate::request::Request;
use crate::sites::append_sites;
use crate::unusable::by_id;

/// What the user's values were, before they became similarities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// Larger was better already.
    Similarities,
    /// Smaller was better, so they were negated.
    Distances,
    /// There were no values, and each edge has the length 1.
    Hops,
}

/// Named points and their similarities, with all that was decided on the way.
#[derive(Clone, Debug)]
pub struct Input {
    /// The graph or the points.
    pub data: Dataset,
    /// What its values were, and so in which terms a threshold is given.
    pub quantity: Quantity,
    /// What their heading called them.
    pub value_name: Option<String>,
    /// Whether it had no weights to tell its edges apart, and Jaccard indices stand in for them.
    pub has_jaccard: bool,
    /// The names of the points, and then those of any sites. A site may have the name of a point.
    pub names: Names,
    /// How many sites follow the points.
    pub sites: usize,
    /// The columns that the points came from.
    pub features: Vec<Feature>,
    /// One preference, or one per point or site, if the file held them too.
    pub preferences: Option<Vec<f64>>,
    /// One weight per point, if a column of the table held them.
    pub weights: Option<Vec<f64>>,
    /// The known classes, if a column of the table held them.
    pub labels: Option<Labels>,
    /// A text for each point and site, if a column of the table held them.
    pub texts: Option<Vec<String>>,
    /// The estimated recall of an approximate search for neighbours.
    pub recall: Option<f64>,
    /// How it was read.
    pub notes: Vec<Note>,
}

impl Input {
    /// From rows of features, and those of any `sites`. `places` says how the `metric` was chosen.
    pub(crate) fn from_table(
        mut table: FeatureTable,
        sites: Option<FeatureTable>,
        (metric, places): (Metric, Option<Note>),
        request: &Request,
        cancel: &Cancel,
    ) -> Result<Self> {
        let (count, is_standardized) = (table.names.len(), request.standardize);
        let space = sites.map(|sites| append_sites(&mut table, sites, metric, is_standardized));
        let space = space.transpose()?;
        let FeatureTable {
            values, dimensions, features, names, weights, labels, texts, notes, ..
        } = table;
        let is_matrix = match &values {
            Vectors::Doubles(values) => is_symmetric(values, dimensions),
            Vectors::Singles(values) => is_symmetric(values, dimensions),
            Vectors::Bytes(values) => is_symmetric(values, dimensions),
            Vectors::Bits(_) | Vectors::Sparse(..) => false,
        };
        let points = match space {
            Some(space) => Points::in_space(values, dimensions, space),
            None => Points::from_vectors(values, dimensions, metric, is_standardized),
        };
        let points = points.map_err(|error| by_id(error, &names, &features))?;
        let (data, recall) = match request.neighbors {
            None => (Dataset::AllPairs(points), None),
            Some(count) => {
                let usual =
                    if request.directed == Some(false) { Links::Union } else { Links::Directed };
                let found =
                    knn(&points, count, request.links.unwrap_or(usual), request.exact, cancel)?;
                (Dataset::Neighbours(points, found.similarities), found.recall)
            }
        };
        let first = Note::Points { features: dimensions, is_standardized, metric };
        let mut notes: Vec<_> =
            [first].into_iter().chain(notes.into_iter().map(Note::Reading)).collect();
        notes.extend(places);
        notes.extend(is_matrix.then_some(Note::SymmetricFeatures));
        notes.extend(recall.map(|recall| Note::Approximate { recall }));
        let quantity =
            if metric.is_distance() { Quantity::Distances } else { Quantity::Similarities };
        Ok(Self {
            data,
            quantity,
            value_name: None,
            has_jaccard: false,
            sites: names.len() - count,
            names,
            features,
            preferences: None,
            weights,
            labels,
            texts,
            recall,
            notes,
        })
    }

    /// The names of the points, without any sites.
    pub fn point_names(&self) -> Cow<'_, Names> {
        self.names.part(0..self.names.len() - self.sites)
    }

    /// The names of all that could lead: the sites, or without those the points.
    pub fn leader_names(&self) -> Cow<'_, Names> {
        self.names.part(self.first_leader()..self.names.len())
    }

    /// The place of the first site, or without sites of the first point.
    pub fn first_leader(&self) -> usize {
        if self.sites > 0 { self.names.len() - self.sites } else { 0 }
    }

    /// A point or a site, as a message names it.
    pub(crate) fn describe(&self, place: u32) -> String {
        let is_site = place as usize >= self.names.len() - self.sites;
        format!("{} {:?}", if is_site { "site" } else { "point" }, self.names.get(place))
    }

    /// As [`Dataset::size`], where sites are no points, and pair only with points.
    pub fn size(&self) -> (usize, usize) {
        let (all, edges) = self.data.size();
        let points = all - self.sites;
        let is_rectangle = self.sites > 0 && matches!(self.data, Dataset::AllPairs(_));
        (points, if is_rectangle { points * self.sites } else { edges })
    }

    /// The number of points, with those that other processes hold.
    pub fn points(&self) -> usize {
        self.data.share().whole_points(self.names.len())
    }
}

/// Whether rows of `width` features form a symmetric matrix, of a size that chance does not explain.
fn is_symmetric<T: Copy + PartialEq + Into<f64>>(values: &[T], width: usize) -> bool {
    let agrees = |i: usize, k: usize| {
        let [one, other]: [f64; 2] = [values[i * width + k].into(), values[k * width + i].into()];
        (one - other).abs() <= SYMMETRY_TOLERANCE * one.abs().max(other.abs())
    };
    width > 2
        && Some(values.len()) == width.checked_mul(width)
        && (0..width).all(|i| (0..i).all(|k| agrees(i, k)))
        && (1..width).any(|i| values[i * width..][..i].iter().any(|&value| value != values[width]))
}
