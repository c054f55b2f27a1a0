//! `.sap`: a finished graph with its names. `docs/stored-files.md` specifies it.

use std::io::Write;
use std::ops::Range;

use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};
use sparse_ap::share::balanced_rows;
use sparse_ap::{Edges, MAX_POINTS, Similarities};

use crate::arrays::array::Entries;
use crate::bytes::frame::{Bytes, Frame, Reader, corrupt};
use crate::bytes::source::{ByteSource, SAP_MAGIC};
use crate::error::{Result, fail};
use crate::formats::graph_options::GraphOptions;
use crate::formats::listing::{Listing, NamedGraph};
use crate::ids::names::Names;
use crate::note::Note;
use crate::setting::{Sense, Setting};

const FRAME: Frame = Frame { magic: SAP_MAGIC, version: 1, name: "stored graph" };

#[derive(Serialize, Deserialize)]
struct SapHeader {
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

pub(crate) fn write(graph: NamedGraph<'_>, output: impl Write) -> Result<()> {
    let similarities = graph.similarities;
    let matrix = similarities.matrix();
    let (diagonal_points, diagonal): (Vec<u32>, Vec<f64>) =
        similarities.diagonal().iter().copied().unzip();
    let preferences = graph.preferences.unwrap_or_default();
    let (mut integers, mut lengths, mut text): (&[i128], Vec<u32>, _) =
        (&[], Vec::new(), String::new());
    let names = match graph.names {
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
    let header = SapHeader {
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

/// The graph, and the rows that were read. Of a `share`, which is a place and a number of shares,
/// only some rows come as a list, and only the first checks the checksum.
pub(crate) fn read(
    source: ByteSource,
    options: &GraphOptions,
    share: Option<(usize, usize)>,
) -> Result<(Listing, Range<usize>)> {
    let bytes = source.file.map_or(Ok(Bytes::Stream(source.stream)), Bytes::of_file)?;
    let (_, mut reader) = FRAME.open(bytes)?;
    let header @ SapHeader { points, edges, .. } = reader.header()?;
    reader.verifies = share.is_none_or(|(place, _)| place == 0);
    let offsets = reader.array::<usize>(points.saturating_add(1))?;
    if !offsets.is_sorted()
        || offsets[0] != 0
        || offsets[points] != edges
        || edges > usize::MAX / 16
    {
        return Err(corrupt());
    }
    let rows = share.map_or(0..points, |(place, count)| balanced_rows(&offsets, place, count));
    let own = offsets[rows.start]..offsets[rows.end];
    let (columns, values) = (reader.part(edges, own.clone())?, reader.part(edges, own.clone())?);
    let keeps_ranks = header.has_ranks && options.needs.input_order && share.is_none();
    let stored_ranks = if header.has_ranks { edges } else { 0 };
    let ranks = reader.part(stored_ranks, if keeps_ranks { own } else { 0..0 })?;
    let diagonal =
        reader.array::<u32>(header.diagonal)?.into_iter().zip(reader.array(header.diagonal)?);
    let diagonal: Vec<_> = diagonal.filter(|&(i, _)| rows.contains(&(i as usize))).collect();
    let preferences = Some(reader.array(header.preferences)?).filter(|values| !values.is_empty());
    let names = read_names(&mut reader, &header, rows.clone())?;
    reader.finish()?;
    if options.sense == Some(Sense::Distances) || options.size.is_some_and(|size| size != points) {
        fail!("a .sap file holds finished similarities"; "when converting to it" => Setting::Distances, "" => Setting::Size(None));
    }
    options.refuse_conditions()?;

    let entries = if share.is_none() {
        let ranks = keeps_ranks.then_some(ranks);
        Entries::Stored(Similarities::from_parts(offsets, columns, values, diagonal, ranks)?)
    } else if columns.iter().any(|&k| k as usize >= points) || points > MAX_POINTS {
        return Err(corrupt());
    } else {
        let mut sources = sparse_ap::memory::with_capacity(columns.len() + diagonal.len());
        for row in rows.clone() {
            sources.extend(std::iter::repeat_n(row as u32, offsets[row + 1] - offsets[row]));
        }
        let mut edges = Edges { sources, targets: columns, values };
        diagonal.into_iter().for_each(|(i, value)| edges.push(i, i, value));
        Entries::Listed(edges)
    };
    let notes = vec![Note::StoredGraph];
    Ok((Listing { entries, names, preferences, notes, ..Listing::default() }, rows))
}

/// The names of some `rows`, or all names if they count.
fn read_names(reader: &mut Reader, header: &SapHeader, rows: Range<usize>) -> Result<Names> {
    Ok(match header.names {
        StoredNames::Counted { first } => Names::Counted { first, count: header.points },
        StoredNames::Integers => Names::Integers(reader.part(header.points, rows)?),
        StoredNames::Texts { bytes } => {
            let lengths = reader.array::<u32>(header.points)?;
            let [start, end] = [rows.start, rows.end].map(|row| {
                lengths[..row].iter().map(|&len| len as usize).sum::<usize>().min(bytes)
            });
            let text = String::from_utf8(reader.part(bytes, start..end)?).map_err(|_| corrupt())?;
            let mut end = 0;
            let next = |&len: &u32| {
                text.get(end..end + len as usize).inspect(|_| end += len as usize).map(String::from)
            };
            Names::Texts(lengths[rows].iter().map(next).collect::<Option<_>>().ok_or_else(corrupt)?)
        }
    })
}
