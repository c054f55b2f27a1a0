//! What is needed to assign new points, as JSON. `docs/stored-files.md` specifies it.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::bytes::output::Output;
use crate::bytes::source::ByteSource;
use crate::error::{Error, Result, fail, reading};
use crate::formats::features::Feature;
use crate::tables::levels::StoredLevel;

/// Version 1 is the same without `columns`.
const VERSION: u32 = 2;

/// `S` says how raw features become points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model<S> {
    sparse_ap_model: u32,
    /// The metric and the scaling.
    pub space: S,
    /// The columns that the points came from.
    pub features: Vec<Feature>,
    /// The exemplars, in the order of their clusters.
    pub exemplars: Vec<Exemplar>,
    /// Whether the clusters had limits on their sizes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_limits: bool,
    /// The exemplars' groups at each level, if the run had any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<StoredLevel>,
}

/// The point that leads a cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exemplar {
    /// The point's id.
    pub name: String,
    /// The point's features, as they are after `space` has been applied.
    pub point: Vec<f64>,
    /// For a sparse or binary point, the feature of each value, from 0. The others are 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub columns: Option<Vec<u32>>,
}

impl<S: Serialize + DeserializeOwned> Model<S> {
    /// A model of the current version.
    pub fn new(space: S, features: Vec<Feature>, exemplars: Vec<Exemplar>) -> Self {
        Self {
            sparse_ap_model: VERSION,
            space,
            features,
            exemplars,
            had_limits: false,
            levels: Vec::new(),
        }
    }

    /// Writes the current version.
    pub fn write(&self, output: &mut Output) -> Result<()> {
        output.write_with(|_, writer| {
            Ok(serde_json::to_writer(writer, self).map_err(std::io::Error::from)?)
        })
    }

    /// Reads any released version.
    pub fn read(path: &Path) -> Result<Self> {
        reading(path, || {
            let bytes = ByteSource::open_any(path)?.0.into_bytes()?;
            let model: Self = serde_json::from_slice(&bytes)
                .map_err(|error| Error::new(format!("this is not a model: {error}")))?;
            if !(1..=VERSION).contains(&model.sparse_ap_model) {
                fail!(
                    "this model has version {}, and this program reads up to version {VERSION}",
                    model.sparse_ap_model
                );
            }
            if model.levels.iter().any(|level| level.groups.len() != model.exemplars.len()) {
                fail!("the model is corrupt: a level does not have a group for each exemplar");
            }
            Ok(model)
        })
    }
}
