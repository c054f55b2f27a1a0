//! What a user hands to a program: a file's name, a data frame or arrays.

use std::path::PathBuf;

use sparse_ap::{Cancel, Vectors};
use sparse_ap_io::{
    Array, DataFrame, Entries, Exemplars, FeatureOptions, FeatureTable, GraphOptions, Model, Names,
    OfferTable, holds_fingerprints, read_features, read_offers,
};
use sparse_ap_points::{Points, Space};

use crate::assign::{Assigned, assign_points, best_offers, exemplars_of};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::reading::{Purpose, Reading};

/// An input that is still to be read by the command's rules. Rows without ids count from 1.
#[derive(Clone, Debug)]
pub enum Content {
    /// Of any format.
    File(PathBuf),
    /// Edges, a matrix or features.
    Frame(DataFrame),
    /// A square matrix, with its number of rows.
    Matrix(Entries, usize),
    /// The indices of kNN lists, and their values.
    Lists(Array, Array),
    /// Rows of features, with their dimensions.
    Features(Vectors, usize),
}

impl Content {
    /// Whether its rows are feature vectors, if the user has not said. Fails if they could be edges too.
    pub fn holds_features(&self) -> Result<bool> {
        Ok(match self {
            Self::File(path) => holds_fingerprints(path),
            Self::Frame(frame) => frame.holds_features()?,
            Self::Matrix(..) | Self::Lists(..) => false,
            Self::Features(..) => true,
        })
    }

    /// In memory, a pair whose value is NaN has no edge.
    pub fn read(self, reading: &Reading, purpose: Purpose, cancel: &Cancel) -> Result<Input> {
        match (self, reading) {
            (Self::File(path), _) => Input::read(&path, reading, purpose, cancel),
            (Self::Frame(frame), _) => Input::from_data_frame(frame, reading, purpose, cancel),
            (Self::Matrix(entries, points), Reading::Graph(options)) => {
                Input::from_matrix(entries, points, options, purpose)
            }
            (Self::Lists(indices, values), Reading::Graph(options)) => {
                Input::from_lists(&indices, &values, options, purpose)
            }
            (Self::Features(vectors, dimensions), Reading::Points(_, options)) => {
                let input = Input::from_features(vectors, dimensions, *options, cancel)?;
                Ok(Input { names: Names::Counted { first: 1, count: input.names.len() }, ..input })
            }
            (Self::Features(..), _) => Err(Error::usage("this needs a graph, not features")),
            _ => Err(no_features()),
        }
    }

    /// As [`assign_features`](crate::assign_features), with a `model` in memory.
    pub fn assign_features(
        self,
        options: FeatureOptions,
        model: Model<Space>,
        within: Option<f64>,
        cancel: &Cancel,
    ) -> Result<Assigned> {
        let options = FeatureOptions { like: model.features.clone(), ..options };
        let parts = |table: FeatureTable| (table.values, table.dimensions, Some(table.names));
        let (values, dimensions, names) = match self {
            Self::File(path) => parts(read_features(&path, &options)?),
            Self::Frame(frame) => parts(frame.into_features(&options)?),
            Self::Features(values, dimensions) => (values, dimensions, None),
            Self::Matrix(..) | Self::Lists(..) => return Err(no_features()),
        };
        let (exemplar_names, exemplars) = exemplars_of(model)?;
        let points = Points::in_space(values, dimensions, exemplars.space().clone())?;
        Ok(Assigned {
            names: names.unwrap_or(Names::Counted { first: 1, count: points.count() }),
            exemplars: exemplar_names,
            choices: assign_points(&points, &exemplars, within, cancel)?,
        })
    }

    /// Gives each new point of a table of `new old value` rows to the best of `exemplars`, if any.
    pub fn assign_offers(
        self,
        options: &GraphOptions,
        exemplars: Names,
        within: Option<f64>,
    ) -> Result<Assigned> {
        let exemplars = Exemplars { names: exemplars, are_negative: false };
        let OfferTable { names, edges, are_distances } = match self {
            Self::File(path) => read_offers(&path, options, &exemplars)?,
            Self::Frame(frame) => frame.into_offers(options, &exemplars)?,
            _ => return Err(Error::usage("this needs a table of edges")),
        };
        let choices = best_offers(names.len(), &edges, are_distances, within)?;
        Ok(Assigned { names, exemplars: exemplars.names, choices })
    }
}

fn no_features() -> Error {
    Error::usage("this needs features, not a graph")
}
