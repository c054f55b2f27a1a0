//! `.sap`: a finished graph with its names. `docs/stored-files.md` specifies it.

use std::io::Write;

use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};
use sparse_ap::{InputOrder, Similarities};

use crate::error::Result;
use crate::graph::Graph;
use crate::names::Names;
use crate::source::Source;
use crate::stored::{Frame, corrupt};

pub(crate) const MAGIC: &[u8; 8] = b"\x89SAPgrf\n";
const FRAME: Frame = Frame { magic: MAGIC, version: 1, name: "stored graph" };

#[derive(Serialize, Deserialize)]
struct Header {
    points: usize,
    edges: usize,
    diagonal: usize,
    preferences: usize,
    has_ranks: bool,
    names: StoredNames,
}

#[derive(Serialize, Deserialize)]
enum StoredNames {
    Counted { first: i128 },
    Integers,
    Texts { bytes: usize },
}

pub(crate) fn write(graph: &Graph, output: impl Write) -> Result<()> {
    let similarities = &graph.similarities;
    let matrix = similarities.matrix();
    let (diagonal_points, diagonal): (Vec<u32>, Vec<f64>) =
        similarities.diagonal().iter().copied().unzip();
    let preferences = graph.preferences.as_deref().unwrap_or_default();
    let (mut integers, mut lengths, mut text): (&[i128], Vec<u32>, _) =
        (&[], Vec::new(), String::new());
    let names = match &graph.names {
        &Names::Counted { first, .. } => StoredNames::Counted { first },
        Names::Integers(ids) => {
            integers = ids;
            StoredNames::Integers
        }
        Names::Texts(ids) => {
            (lengths, text) = (ids.iter().map(|id| id.len() as u32).collect(), ids.concat());
            StoredNames::Texts { bytes: text.len() }
        }
    };
    let header = Header {
        points: similarities.points(),
        edges: similarities.edges(),
        diagonal: diagonal.len(),
        preferences: preferences.len(),
        has_ranks: similarities.input_ranks().is_some(),
        names,
    };
    let arrays = [
        cast_slice(matrix.indptr().into_raw_storage()),
        cast_slice(matrix.indices()),
        cast_slice(matrix.data()),
        cast_slice(similarities.input_ranks().unwrap_or_default()),
        cast_slice(&diagonal_points),
        cast_slice(&diagonal),
        cast_slice(preferences),
        cast_slice(integers),
        cast_slice(&lengths),
        text.as_bytes(),
    ];
    FRAME.write(&header, &arrays, output)
}

pub(crate) fn read(source: Source, order: InputOrder) -> Result<Graph> {
    let (header, mut reader) = FRAME.open::<Header, _>(source.stream, source.len)?;
    let Header { points, edges, .. } = header;
    let offsets = reader.array(points.saturating_add(1))?;
    let (columns, values) = (reader.array(edges)?, reader.array(edges)?);
    let ranks = match (header.has_ranks, order) {
        (true, InputOrder::Keep) => Some(reader.array(edges)?),
        (has_ranks, _) => reader.skip(if has_ranks { 8 * edges } else { 0 }).map(|()| None)?,
    };
    let diagonal = reader
        .array::<u32>(header.diagonal)?
        .into_iter()
        .zip(reader.array(header.diagonal)?)
        .collect();
    let preferences = Some(reader.array(header.preferences)?).filter(|values| !values.is_empty());
    let names = match header.names {
        StoredNames::Counted { first } => Names::Counted { first, count: points },
        StoredNames::Integers => Names::Integers(reader.array(points)?),
        StoredNames::Texts { bytes } => {
            let lengths = reader.array::<u32>(points)?;
            let text = String::from_utf8(reader.array(bytes)?).map_err(|_| corrupt())?;
            let mut end = 0;
            let next = |len: u32| {
                text.get(end..end + len as usize).inspect(|_| end += len as usize).map(String::from)
            };
            Names::Texts(lengths.into_iter().map(next).collect::<Option<_>>().ok_or_else(corrupt)?)
        }
    };
    reader.finish()?;
    let similarities = Similarities::from_parts(offsets, columns, values, diagonal, ranks)?;
    Ok(Graph { similarities, names, preferences, notes: vec!["read as a stored graph".into()] })
}
