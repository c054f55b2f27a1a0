//! Reads one of several parts of a graph, for processes that share the work.

use std::ops::Range;
use std::path::Path;

use crate::bytes::chunks::Chunks;
use crate::bytes::source::{Format, Source};
use crate::error::{Result, fail};
use crate::formats::edge_list;
use crate::formats::layout::edge_layout;
use crate::formats::listing::{GraphOptions, Listing};
use crate::ids::names::Names;
use crate::ids::positions::Positions;
use crate::setting::Setting;
use crate::tables::columns::Table;
use crate::tables::schema::Kind;
use crate::tables::text::table::TextTable;

/// What one process has read of a graph.
pub enum Part {
    /// A file without lines.
    Nothing,
    /// Some lines of a list, still to be [judged](Listing::judge). It has no names: its ids are as
    /// written, less any [base](GraphOptions::position_base).
    Lines(Box<Listing>),
    /// A stored graph with only these rows filled.
    Rows(Box<Listing>, Range<usize>),
}

/// The `index`-th of `count` parts of a weighted edge list with integer ids, or of a `.sap` file.
pub fn read_part(path: &Path, options: &GraphOptions, index: usize, count: usize) -> Result<Part> {
    let read = || {
        if path.is_dir() {
            fail!("a folder cannot be read in parts; convert it to .sap first");
        }
        let source = Source::open(path)?;
        let table = match source {
            Source { format: Format::Sap, file: Some(file), .. } => {
                options.refuse_conditions()?;
                if options.ids.is_some() {
                    fail!("the points of a .sap file cannot be changed in parts"; "when converting to it" => Setting::Ids);
                }
                return super::sap::read_share(file, options, index, count)
                    .map(|(graph, rows)| Part::Rows(graph.into(), rows));
            }
            Source { format: Format::Text, len, .. } => {
                let chunks = Chunks::new(source, options.text.encoding.as_deref())?;
                let mut table = Box::new(TextTable::new(chunks, len, &options.text)?);
                table.keep_part(index, count)?;
                table
            }
            _ => fail!(
                "only text and uncompressed .sap files can be read in parts; convert this file to .sap first"
            ),
        };
        let schema = table.schema();
        if schema.sampled == 0 {
            return Ok(Part::Nothing);
        }
        let Some(layout) = edge_layout(schema, options)?.filter(|layout| layout.value.is_some())
        else {
            fail!(
                "only lists of weighted edges can be read in parts; convert this file to .sap first"
            );
        };
        if layout.is_bipartite || layout.ends.iter().any(|&end| schema.kinds[end] != Kind::Integer)
        {
            fail!(
                "only one set of integer ids can be read in parts; convert this file to .sap first"
            );
        }
        let positions =
            Positions { base: options.position_base().unwrap_or(0), size: options.size };
        let read = table.read(&layout.request(Some(positions))?)?;
        Ok(Part::Lines(edge_list::listing(read, Names::Texts(Vec::new()), layout).into()))
    };
    read().map_err(|error| error.in_file(path))
}
