//! Models as JSON, for other programs to read: versions 1 and 2.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sparse_ap::Vectors;

use super::{Model, ModelRows};
use crate::bytes::output::Writer;
use crate::error::{Error, Result, fail};
use crate::formats::feature_columns::Feature;
use crate::tables::levels::StoredLevel;

/// Version 1 is the same without `columns`.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Document<S> {
    sparse_ap_model: u32,
    space: S,
    features: Vec<Feature>,
    exemplars: Vec<Exemplar>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    had_limits: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    levels: Vec<StoredLevel>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parts: Option<Parts>,
}

#[derive(Serialize, Deserialize)]
struct Exemplar {
    name: String,
    /// It is left out where it is the exemplar's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cluster: Option<u32>,
    point: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    columns: Option<Vec<u32>>,
}

#[derive(Serialize, Deserialize)]
struct Parts {
    means: Vec<ListedRow>,
    levels: Vec<StoredLevel>,
}

/// One prepared row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedRow {
    /// Its values.
    pub point: Vec<f64>,
    /// For a sparse or binary row, the feature of each value, from 0. The others are 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub columns: Option<Vec<u32>>,
}

impl ModelRows {
    /// From `rows` that are all full and equally long, or all sparse.
    pub fn from_listed(rows: Vec<ListedRow>, levels: Vec<StoredLevel>) -> Result<Self> {
        let Some(first) = rows.first() else { fail!("the model is corrupt: it has no rows") };
        let (count, width, is_sparse) = (rows.len(), first.point.len(), first.columns.is_some());
        let (mut offsets, mut all_columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for ListedRow { point, columns } in rows {
            if columns.is_some() != is_sparse
                || point.len() != columns.as_ref().map_or(width, Vec::len)
            {
                fail!("the model is corrupt: its rows differ in their form");
            }
            all_columns.extend(columns.into_iter().flatten());
            values.extend(point);
            offsets.push(values.len());
        }
        let vectors =
            if is_sparse { Vectors::Sparse(offsets, all_columns, values) } else { values.into() };
        Ok(Self { count, vectors, levels })
    }

    /// Each row on its own. It fails for raw rows.
    pub fn listed(&self) -> Result<Vec<ListedRow>> {
        Ok(match &self.vectors {
            Vectors::Doubles(values) => {
                let rows = values.chunks((values.len() / self.count.max(1)).max(1));
                rows.map(|row| ListedRow { point: row.into(), columns: None }).collect()
            }
            Vectors::Sparse(offsets, columns, values) => {
                let row = |&[start, end]: &[usize; 2]| ListedRow {
                    point: values[start..end].into(),
                    columns: Some(columns[start..end].into()),
                };
                offsets.array_windows().map(row).collect()
            }
            _ => fail!("only prepared rows can be listed"),
        })
    }
}

pub(super) fn write<S: Serialize>(model: &Model<S>, writer: &mut Writer<'_>) -> Result<()> {
    let labels = (0..).zip(model.names.iter().zip(&model.clusters));
    let exemplars =
        labels.zip(model.exemplars.listed()?).map(|((place, (name, &cluster)), row)| {
            let ListedRow { point, columns } = row;
            Exemplar {
                name: name.clone(),
                cluster: (cluster != place).then_some(cluster),
                point,
                columns,
            }
        });
    let parts = match &model.parts {
        Some(parts) => Some(Parts { means: parts.listed()?, levels: parts.levels.clone() }),
        None => None,
    };
    let document = Document {
        sparse_ap_model: VERSION,
        space: &model.space,
        features: model.features.clone(),
        exemplars: exemplars.collect(),
        had_limits: model.had_limits,
        levels: model.exemplars.levels.clone(),
        parts,
    };
    Ok(serde_json::to_writer(writer, &document).map_err(std::io::Error::from)?)
}

pub(super) fn read<S: DeserializeOwned>(bytes: &[u8]) -> Result<Model<S>> {
    let Document {
        sparse_ap_model: version,
        space,
        features,
        exemplars,
        had_limits,
        levels,
        parts,
    } = serde_json::from_slice(bytes)
        .map_err(|error| Error::new(format!("this is not a model: {error}")))?;
    if !(1..=VERSION).contains(&version) {
        fail!(
            "this model has version {version}, and this program reads JSON up to version {VERSION}"
        );
    }
    let split = |(place, Exemplar { name, cluster, point, columns })| {
        (name, cluster.unwrap_or(place), ListedRow { point, columns })
    };
    let (names, clusters, rows) = (0..).zip(exemplars).map(split).collect();
    let exemplars = ModelRows::from_listed(rows, levels)?;
    let parts = parts.map(|parts| ModelRows::from_listed(parts.means, parts.levels)).transpose()?;
    Ok(Model { space, features, names, clusters, exemplars, parts, had_limits })
}
