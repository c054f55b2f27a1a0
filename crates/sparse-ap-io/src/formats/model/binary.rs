//! Models as raw arrays in the frame of our own files: version 3.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sparse_ap::Vectors;

use super::{Model, ModelRows};
use crate::bytes::frame::{Bytes, Frame, Reader, corrupt};
use crate::bytes::output::Writer;
use crate::bytes::source::{ByteSource, MODEL_MAGIC};
use crate::error::{Error, Result};
use crate::formats::feature_columns::Feature;
use crate::tables::levels::{MOST_LEVELS, StoredLevel};

const FRAME: Frame = Frame { magic: MODEL_MAGIC, version: 3, name: "model" };

#[derive(Serialize, Deserialize)]
struct Header {
    /// The length of the [`Description`].
    description: usize,
    /// The number of groups at each level.
    levels: Vec<usize>,
    exemplars: Shape,
    parts: Option<Shape>,
}

/// All that is no array. It is JSON, and so has `space` and `features` as the other versions do.
#[derive(Serialize, Deserialize)]
struct Description<'a, S> {
    space: S,
    features: Cow<'a, [Feature]>,
    had_limits: bool,
    names: Cow<'a, [String]>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Shape {
    rows: usize,
    values: usize,
    kind: Kind,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Kind {
    Doubles,
    Singles,
    Bytes,
    Bits,
    SparseDoubles,
    SparseSingles,
    SparseBytes,
}

pub(super) fn write<S: Serialize>(model: &Model<S>, writer: &mut Writer<'_>) -> Result<()> {
    let description = Description {
        space: &model.space,
        features: (&model.features).into(),
        had_limits: model.had_limits,
        names: (&model.names).into(),
    };
    let description = serde_json::to_vec(&description).map_err(Error::new)?;
    let mut arrays = vec![Cow::from(&description), cast_slice(&model.clusters).into()];
    let header = Header {
        description: description.len(),
        levels: model.exemplars.levels.iter().map(|level| level.count).collect(),
        exemplars: push_rows(&model.exemplars, &mut arrays),
        parts: model.parts.as_ref().map(|parts| push_rows(parts, &mut arrays)),
    };
    FRAME.write(&header, &Vec::from_iter(arrays.iter().map(|array| &**array)), writer)
}

fn push_rows<'a>(rows: &'a ModelRows, arrays: &mut Vec<Cow<'a, [u8]>>) -> Shape {
    arrays.extend(rows.levels.iter().map(|level| cast_slice(&level.groups).into()));
    let (kind, values, bytes) = match &rows.vectors {
        Vectors::Doubles(values) => (Kind::Doubles, values.len(), cast_slice(values).into()),
        Vectors::Singles(values) => (Kind::Singles, values.len(), cast_slice(values).into()),
        Vectors::Bytes(values) => (Kind::Bytes, values.len(), values.into()),
        Vectors::Bits(bytes) => (Kind::Bits, bytes.len(), bytes.into()),
        Vectors::Sparse(offsets, columns, values) => {
            arrays.extend([cast_slice(offsets).into(), cast_slice(columns).into()]);
            let (kind, bytes) = narrowest(values);
            (kind, values.len(), bytes)
        }
    };
    arrays.push(bytes);
    Shape { rows: rows.count, values, kind }
}

/// The values of sparse rows, in the smallest type that holds them all.
fn narrowest(values: &[f64]) -> (Kind, Cow<'_, [u8]>) {
    if values.iter().all(|&x| f64::from(x as u8) == x) {
        (Kind::SparseBytes, values.iter().map(|&x| x as u8).collect())
    } else if values.iter().all(|&x| f64::from(x as f32) == x) {
        (Kind::SparseSingles, values.iter().flat_map(|&x| (x as f32).to_le_bytes()).collect())
    } else {
        (Kind::SparseDoubles, cast_slice(values).into())
    }
}

pub(super) fn read<S: DeserializeOwned>(source: ByteSource) -> Result<Model<S>> {
    let bytes = source.file.map_or(Ok(Bytes::Stream(source.stream)), Bytes::of_file)?;
    let (version, mut reader) = FRAME.open(bytes)?;
    let Header { description, levels, exemplars, parts } = reader.header()?;
    if version != FRAME.version || levels.len() > MOST_LEVELS {
        return Err(corrupt());
    }
    let (description, clusters) = (reader.array(description)?, reader.array(exemplars.rows)?);
    let exemplars = read_rows(&mut reader, exemplars, &levels)?;
    let parts = parts.map(|parts| read_rows(&mut reader, parts, &levels)).transpose()?;
    reader.finish()?;
    let Description { space, features, had_limits, names } =
        serde_json::from_slice(&description)
            .map_err(|error| Error::new(format!("the model is corrupt: {error}")))?;
    let (features, names) = (features.into(), names.into());
    Ok(Model { space, features, names, clusters, exemplars, parts, had_limits })
}

fn read_rows(reader: &mut Reader, shape: Shape, levels: &[usize]) -> Result<ModelRows> {
    let Shape { rows, values, kind } = shape;
    let level = |&count| Ok(StoredLevel { count, groups: reader.array(rows)? });
    let levels = levels.iter().map(level).collect::<Result<_>>()?;
    let vectors = match kind {
        Kind::Doubles => Vectors::Doubles(reader.array(values)?),
        Kind::Singles => Vectors::Singles(reader.array(values)?),
        Kind::Bytes => Vectors::Bytes(reader.array(values)?),
        Kind::Bits => Vectors::Bits(reader.array(values)?),
        Kind::SparseDoubles => read_sparse::<f64>(reader, shape)?,
        Kind::SparseSingles => read_sparse::<f32>(reader, shape)?,
        Kind::SparseBytes => read_sparse::<u8>(reader, shape)?,
    };
    Ok(ModelRows { count: rows, vectors, levels })
}

fn read_sparse<T: Pod + Into<f64>>(reader: &mut Reader, shape: Shape) -> Result<Vectors> {
    let offsets = reader.array(shape.rows.saturating_add(1))?;
    let (columns, values) = (reader.array(shape.values)?, reader.array::<T>(shape.values)?);
    Ok(Vectors::Sparse(offsets, columns, values.into_iter().map(T::into).collect()))
}
