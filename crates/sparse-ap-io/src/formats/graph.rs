//! Hands a graph's file to the module for its format.

use std::path::Path;

use fearless_simd::dispatch;
use rayon::prelude::*;
use sparse_ap::Edges;
use sparse_ap::simd::simd_level;

use super::{market, neighbours, phylip, sap, table_graph, variables};
use crate::arrays::array::Entries;
use crate::error::{Result, fail};
use crate::formats::graph_options::GraphOptions;
use crate::formats::listing::{Form, Listing};
use crate::ids::numbers::SCAN;
use crate::note::Note;
use crate::setting::Setting;
use crate::tables::content::FileContent;
use crate::tables::plan::Allow;

/// Reads a graph. The path `-` is standard input.
pub fn read_graph(path: &Path, options: &GraphOptions) -> Result<Listing> {
    let mut headings = String::new();
    let mut read = || match (FileContent::open(path, &options.text)?, &options.neighbour_values) {
        (content, Some(values)) => {
            options.refuse_sites("lists of neighbours")?;
            neighbours::from_files(content, values, options)
        }
        (FileContent::Table(table), _) => {
            headings = table.schema().headings();
            table_graph::read(table, 1, options)
        }
        (FileContent::Arrays(workspace), _) => variables::read(workspace, options),
        (FileContent::MatrixMarket(chunks), _) => market::read(chunks, options),
        (FileContent::Phylip(chunks), _) => {
            options.refuse_sites("a PHYLIP matrix of one set")?;
            Ok(Listing { may_have_gaps: true, ..phylip::read(chunks, options)? })
        }
        (FileContent::Fingerprints(_), _) => {
            fail!("this file holds fingerprints, and no graph"; "" => Setting::Points)
        }
        (FileContent::Model(_), _) => fail!("this file holds a model, and no graph"),
        (FileContent::Sap(source), _) => {
            options.refuse_sites("a stored graph of one set")?;
            Ok(sap::read(source, options, None)?.0)
        }
    };
    let listing = read().and_then(|listing| complete(listing, options));
    listing.map_err(|error| error.with_headings(&headings).in_file(path))
}

/// The steps that follow every format's own.
pub(crate) fn complete(listing: Listing, options: &GraphOptions) -> Result<Listing> {
    if listing.form != Form::List {
        options.refuse_conditions()?;
        if options.weight_column.is_some() && listing.weights.is_none() {
            fail!("a column of weights needs a table, and this is a bare matrix");
        }
    }
    let mut listing = listing.settle(options)?;
    if listing.may_have_gaps || listing.site_names.is_some() && listing.form == Form::Matrix {
        close_gaps(&mut listing);
    }
    options.ids.iter().try_fold(listing, |listing, ids| listing.with_ids(ids))?.with_sites_last()
}

/// A pair whose value is NaN has no edge. Its mark depends on which way is better.
fn close_gaps(listing: &mut Listing) {
    let no_edge = Allow::missing(listing.sense).no_edge();
    if let Entries::Full(values) = &mut listing.entries {
        let diagonal = values.iter_mut().step_by(listing.names.len() + 1);
        diagonal.filter(|value| value.is_nan()).for_each(|value| *value = no_edge);
    }
    if let Entries::Listed(Edges { values, .. })
    | Entries::Rows(.., values)
    | Entries::Full(values) = &mut listing.entries
    {
        let count = replace_nan(values, no_edge);
        listing.notes.extend((count > 0).then_some(Note::Missing(count)));
    }
}

/// Gives each NaN the value `no_edge`, and counts them.
pub(crate) fn replace_nan(values: &mut [f64], no_edge: f64) -> usize {
    let mend = |chunk: &mut [f64]| {
        // Counting is vectorised, and spares most chunks the second pass.
        let count =
            dispatch!(simd_level(), _ => chunk.iter().filter(|value| value.is_nan()).count());
        let missing = chunk.iter_mut().filter(|value| value.is_nan()).take(count);
        missing.for_each(|value| *value = no_edge);
        count
    };
    values.par_chunks_mut(SCAN).map(mend).sum()
}
