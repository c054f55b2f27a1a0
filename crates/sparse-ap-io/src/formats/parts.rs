//! Reads one of several parts of a graph, for processes that share the work.

use std::ops::Range;
use std::path::Path;

use sparse_ap::Edges;

use crate::bytes::chunks::Chunks;
use crate::bytes::source::{Format, Source};
use crate::error::{Result, fail};
use crate::formats::layout::{TableLayout, layout};
use crate::formats::listing::{GraphOptions, Listing};
use crate::ids::positions::Positions;
use crate::note::Note;
use crate::tables::columns::Table;
use crate::tables::request::{Allow, Request};
use crate::tables::schema::Kind;
use crate::tables::text::table::TextTable;

/// What one process has read of a graph.
pub enum Part {
    /// Some lines of a list.
    Lines {
        /// The ids are as written, less any [base](GraphOptions::position_base).
        edges: Edges,
        /// Whether smaller values are better. `None` for a file without lines.
        are_distances: Option<bool>,
        /// The decisions that were taken for the user.
        notes: Vec<Note>,
    },
    /// A stored graph with only these rows filled.
    Rows(Box<Listing>, Range<usize>),
}

/// The `index`-th of `count` parts of a weighted edge list with integer ids, or of a `.sap` file.
pub fn read_part(path: &Path, options: &GraphOptions, index: usize, count: usize) -> Result<Part> {
    let read = || {
        let mut source = Source::open(path)?;
        let table = match (source.format, source.file.take()) {
            (Format::Sap, Some(file)) => {
                return super::sap::read_share(file, options, index, count)
                    .map(|(graph, rows)| Part::Rows(graph.into(), rows));
            }
            (Format::Text, file) => {
                let chunks = Chunks::new(source.stream, options.text.encoding.as_deref())?;
                let mut table = Box::new(TextTable::new(chunks, source.len, options.text.header)?);
                table.keep_part(index, count, file.filter(|_| options.text.encoding.is_none()))?;
                table
            }
            _ => fail!(
                "only text and uncompressed .sap files can be read in parts; convert this file to .sap first"
            ),
        };
        let (schema, mut notes) = (table.schema(), table.schema().notes());
        if schema.sampled == 0 {
            return Ok(Part::Lines { edges: Edges::default(), are_distances: None, notes });
        }
        let TableLayout::Edges { ends, value: Some(value), are_distances } =
            layout(schema, options, &mut notes)?
        else {
            fail!(
                "only lists of weighted edges can be read in parts; convert this file to .sap first"
            );
        };
        if ends.iter().any(|&column| schema.kinds[column] != Kind::Integer) {
            fail!("only integer ids can be read in parts; convert this file to .sap first");
        }
        let columns = [ends[0], ends[1], value].map(|column| schema.describe(column)).into();
        notes.insert(0, Note::EdgeList { columns });
        let positions =
            Some(Positions { base: options.position_base().unwrap_or(0), size: options.size });
        let mut read = table.read(&Request {
            ids: ends.into(),
            numbers: vec![value],
            allow: Allow::missing(are_distances),
            positions,
        })?;

        let [sources, targets] = [0, 1].map(|end| std::mem::take(&mut read.ids[end]));
        Ok(Part::Lines {
            edges: Edges { sources, targets, values: read.numbers },
            are_distances: Some(are_distances),
            notes,
        })
    };
    read().map_err(|error| error.in_file(path))
}
