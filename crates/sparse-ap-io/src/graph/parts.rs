//! Reads one of several parts of a graph, for processes that share the work.

use std::ops::Range;
use std::path::Path;

use sparse_ap::Edges;

use super::tables::{Layout, layout};
use super::{Graph, GraphOptions, allowed};
use crate::error::{Result, fail};
use crate::ids::Positions;
use crate::source::{Format, Source};
use crate::table::{Kind, Request, Table};
use crate::text::{Chunks, TextTable};

pub enum Part {
    /// Some lines of a list, as similarities. The ids are as written, less any [base](GraphOptions::position_base).
    Lines { edges: Edges, notes: Vec<String> },
    /// A stored graph with only these rows filled.
    Rows(Box<Graph>, Range<usize>),
}

impl GraphOptions {
    /// The id of the first point, if integer ids are positions.
    pub fn position_base(&self) -> Option<u32> {
        (self.size.is_some() || self.index_base.is_some() || self.like_matlab)
            .then(|| self.positions(1).base)
    }
}

/// The `index`-th of `count` parts of a weighted edge list with integer ids, or of a `.sap` file.
pub fn read_part(path: &Path, options: &GraphOptions, index: usize, count: usize) -> Result<Part> {
    let read = || {
        let mut source = Source::open(path)?;
        let table = match (source.format, source.file.take()) {
            (Format::Sap, Some(file)) => {
                return crate::sap::read_part(file, index, count)
                    .map(|(graph, rows)| Part::Rows(graph.into(), rows));
            }
            (Format::Text, file) => {
                let chunks = Chunks::new(source.stream, options.text.encoding.as_deref())?;
                let mut table = Box::new(TextTable::new(chunks, source.len, options.text.header)?);
                table.keep_part(index, count, file.filter(|_| options.text.encoding.is_none()))?;
                table
            }
            _ => fail!(
                "only text and uncompressed .sap files can be read in parts; use `sparse-ap convert`"
            ),
        };
        let (schema, mut notes) = (table.schema(), table.schema().notes());
        if schema.sampled == 0 {
            return Ok(Part::Lines { edges: Edges::default(), notes });
        }
        let Layout::Edges { ends, value: Some(value), are_distances } =
            layout(schema, options, &mut notes)?
        else {
            fail!(
                "only lists of weighted edges can be read in parts; convert this file to .sap first"
            );
        };
        if ends.iter().any(|&column| schema.kinds[column] != Kind::Integer) {
            fail!("only integer ids can be read in parts; convert this file to .sap first");
        }
        let positions =
            Some(Positions { base: options.position_base().unwrap_or(0), size: options.size });
        let mut read = table.read(&Request {
            ids: ends.into(),
            numbers: vec![value],
            allow: allowed(are_distances),
            positions,
        })?;
        if are_distances {
            read.numbers.iter_mut().for_each(|value| *value = 0.0 - *value);
            notes.push("the values are distances, so they were negated".into());
        }
        let [sources, targets] = [0, 1].map(|end| std::mem::take(&mut read.ids[end]));
        Ok(Part::Lines { edges: Edges { sources, targets, values: read.numbers }, notes })
    };
    read().map_err(|error| error.in_file(path))
}
