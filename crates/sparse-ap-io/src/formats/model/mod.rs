//! What is needed to assign new points. `docs/stored-files.md` specifies its two forms.

mod binary;
mod json;

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sparse_ap::Vectors;

pub use json::ListedRow;

use crate::bytes::output::Output;
use crate::bytes::source::{ByteSource, FileFormat};
use crate::error::{Result, fail, reading};
use crate::formats::feature_columns::Feature;
use crate::tables::levels::{MOST_LEVELS, StoredLevel};

/// The exemplars of a result on features. `S` says how raw features become points.
#[derive(Clone, Debug, PartialEq)]
pub struct Model<S> {
    /// The metric and the scaling.
    pub space: S,
    /// The columns that the points came from.
    pub features: Vec<Feature>,
    /// Each exemplar's id.
    pub names: Vec<String>,
    /// The number of each exemplar's cluster.
    pub clusters: Vec<u32>,
    /// The exemplars' rows and groups.
    pub exemplars: ModelRows,
    /// If groups split a cluster, the mean and the groups of each *part*: the points of one cluster
    /// that share their groups at all levels.
    pub parts: Option<ModelRows>,
    /// Whether the clusters had limits on their sizes.
    pub had_limits: bool,
}

/// Rows that new points are compared with.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelRows {
    /// The number of rows.
    pub count: usize,
    /// Doubles and sparse rows are as prepared for the metric, and the others are raw.
    pub vectors: Vectors,
    /// The rows' groups at each level, if the run had any.
    pub levels: Vec<StoredLevel>,
}

impl<S: Serialize + DeserializeOwned> Model<S> {
    /// Whether this `output` gets JSON, which holds only prepared rows. Any other gets the binary form.
    pub fn is_json(output: &Output) -> bool {
        output.extension() == "json"
    }

    /// Writes the form that the `output`'s name asks for.
    pub fn write(&self, output: &mut Output) -> Result<()> {
        let write = if Self::is_json(output) { json::write } else { binary::write };
        output.write_with(|_, writer| write(self, writer))
    }

    /// Reads any released version, whatever the file's name.
    pub fn read(path: &Path) -> Result<Self> {
        reading(path, || Self::of_source(ByteSource::open_any(path)?.0))
    }

    pub(crate) fn of_source(source: ByteSource) -> Result<Self> {
        match source.format {
            FileFormat::Model => Self::checked(binary::read(source)?),
            _ => Self::of_json(&source.into_bytes()?),
        }
    }

    pub(crate) fn of_json(bytes: &[u8]) -> Result<Self> {
        Self::checked(json::read(bytes)?)
    }

    fn checked(model: Self) -> Result<Self> {
        let Self { names, clusters, exemplars, parts, .. } = &model;
        let has_groups = |rows: &ModelRows| {
            rows.levels.len() == exemplars.levels.len().min(MOST_LEVELS)
                && rows.levels.iter().all(|level| level.groups.len() == rows.count)
        };
        if [names.len(), clusters.len()] != [exemplars.count; 2] {
            fail!("the model is corrupt: it does not have a name and a cluster for each exemplar");
        } else if !parts.iter().chain([exemplars]).all(has_groups) {
            fail!("the model is corrupt: a level does not have a group for each row");
        }
        Ok(model)
    }
}
