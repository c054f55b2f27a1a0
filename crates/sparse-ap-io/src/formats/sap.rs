//! `.sap`: a finished graph with its names. `docs/stored-files.md` specifies it.

use std::fs::File;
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

pub(crate) fn read(source: ByteSource, options: &GraphOptions) -> Result<Listing> {
    let bytes = source.file.map_or(Ok(Bytes::Stream(source.stream)), Bytes::of_file)?;
    let Stored { offsets, columns, values, ranks, diagonal, preferences, names, .. } =
        read_rows(FRAME.open(bytes)?, options, |offsets| 0..offsets.len() - 1)?;
    let similarities = Similarities::from_parts(offsets, columns, values, diagonal, ranks)?;
    Ok(listing(Entries::Stored(similarities), names, preferences))
}

/// Only the `index`-th of `count` shares of the rows, and which those are. The first checks the checksum.
pub(crate) fn read_share(
    file: File,
    options: &GraphOptions,
    index: usize,
    count: usize,
) -> Result<(Listing, Range<usize>)> {
    let (header, mut reader): (Header, _) = FRAME.open(Bytes::of_file(file)?)?;
    reader.verifies = index == 0;
    let (points, mut options) = (header.points, options.clone());
    options.needs.input_order = false;
    let Stored { rows, offsets, columns, values, diagonal, preferences, names, .. } =
        read_rows((header, reader), &options, |offsets| balanced_rows(offsets, index, count))?;
    if columns.iter().any(|&k| k as usize >= points) || points > MAX_POINTS {
        return Err(corrupt());
    }
    let mut sources = sparse_ap::memory::with_capacity(columns.len() + diagonal.len());
    for (row, span) in rows.clone().zip(offsets.windows(2)) {
        sources.extend(std::iter::repeat_n(row as u32, span[1] - span[0]));
    }
    let mut edges = Edges { sources, targets: columns, values };
    diagonal.into_iter().for_each(|(i, value)| edges.push(i, i, value));
    Ok((listing(Entries::Listed(edges), names, preferences), rows))
}

fn listing(entries: Entries, names: Names, preferences: Option<Vec<f64>>) -> Listing {
    let listing = Listing::new(entries, names, Sense::Similarities, vec![Note::StoredGraph]);
    Listing { preferences, ..listing }
}

/// What a file holds about some rows, with the preferences of all.
struct Stored {
    rows: Range<usize>,
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    ranks: Option<Vec<usize>>,
    diagonal: Vec<(u32, f64)>,
    preferences: Option<Vec<f64>>,
    names: Names,
}

fn read_rows(
    (header, mut reader): (Header, Reader),
    options: &GraphOptions,
    wanted: impl Fn(&[usize]) -> Range<usize>,
) -> Result<Stored> {
    let Header { points, edges, .. } = header;
    let mut offsets = reader.array::<usize>(points.saturating_add(1))?;
    if !offsets.is_sorted()
        || offsets[0] != 0
        || offsets[points] != edges
        || edges > usize::MAX / 16
    {
        return Err(corrupt());
    }
    let rows = wanted(&offsets);
    let own = offsets[rows.start]..offsets[rows.end];
    if rows.len() < points {
        offsets = offsets[rows.start..=rows.end].iter().map(|offset| offset - own.start).collect();
    }
    let (columns, values) = (reader.part(edges, own.clone())?, reader.part(edges, own.clone())?);
    let keeps_ranks = header.has_ranks && options.needs.input_order;
    let ranks = reader
        .part(if header.has_ranks { edges } else { 0 }, if keeps_ranks { own } else { 0..0 })?;
    let ranks = keeps_ranks.then_some(ranks);
    let diagonal =
        reader.array::<u32>(header.diagonal)?.into_iter().zip(reader.array(header.diagonal)?);
    let diagonal = diagonal.filter(|&(i, _)| rows.contains(&(i as usize))).collect();
    let preferences = Some(reader.array(header.preferences)?).filter(|values| !values.is_empty());
    let names = match header.names {
        StoredNames::Counted { first } => Names::Counted { first, count: points },
        StoredNames::Integers => Names::Integers(reader.part(points, rows.clone())?),
        StoredNames::Texts { bytes } => {
            let lengths = reader.array::<u32>(points)?;
            let [start, end] = [rows.start, rows.end].map(|row| {
                lengths[..row].iter().map(|&len| len as usize).sum::<usize>().min(bytes)
            });
            let text = String::from_utf8(reader.part(bytes, start..end)?).map_err(|_| corrupt())?;
            let mut end = 0;
            let next = |&len: &u32| {
                text.get(end..end + len as usize).inspect(|_| end += len as usize).map(String::from)
            };
            let names = lengths[rows.clone()].iter().map(next).collect::<Option<_>>();
            Names::Texts(names.ok_or_else(corrupt)?)
        }
    };
    reader.finish()?;
    if options.sense == Some(Sense::Distances) || options.size.is_some_and(|size| size != points) {
        fail!("a .sap file holds finished similarities"; "when converting to it" => Setting::Distances, "" => Setting::Size(None));
    }
    Ok(Stored { rows, offsets, columns, values, ranks, diagonal, preferences, names })
}
