//! Reads a graph in parts, for processes that share the work.

use std::ops::Range;
use std::path::Path;

use sparse_ap::share::{Ranks, balanced_rows};

use crate::error::{Error, Result, agree, fail};
use crate::formats::edge_list::Lines;
use crate::formats::graph_options::GraphOptions;
use crate::formats::layout::edge_layout;
use crate::formats::listing::Listing;
use crate::ids::directory::Directory;
use crate::ids::names::Names;
use crate::setting::Setting;
use crate::tables::content::FileContent;
use crate::tables::reader::asking;

/// What one process has read of a graph.
pub struct GraphPart {
    /// Some edges between the numbers of all points, which its names only count.
    pub listing: Listing,
    /// The real names.
    pub directory: Directory,
    /// The rows that were read of a stored graph.
    pub rows: Option<Range<usize>>,
}

/// The lines of lists of edges, or a stored graph. An empty list gives neither.
#[derive(Default)]
struct Read {
    lines: Option<Lines>,
    /// The headings of the first list, for questions about all of them.
    headings: String,
    /// Some rows of a stored graph, with the names of these rows, or all names if they count.
    stored: Option<(Listing, Range<usize>)>,
}

/// This process's part of some lists of weighted edges, or of a `.sap` file. If one fails, all do.
pub fn read_part(ranks: &Ranks, paths: &[&Path], options: &GraphOptions) -> Result<GraphPart> {
    let Read { lines, headings, stored } = agree(ranks, read_own(ranks, paths, options))?;
    let (stored, rows) = stored.unzip();
    let (mut listing, directory) = match stored {
        None => Lines::number_on(ranks, lines, options).map_err(|e| e.with_headings(&headings))?,
        Some(mut listing) => {
            match std::mem::replace(&mut listing.names, Names::Texts(Vec::new())) {
                all @ Names::Counted { .. } => (listing, all.into()),
                own => (listing, Directory::of_blocks(ranks, own)),
            }
        }
    };
    listing.names = Names::Counted { first: 0, count: directory.points() };
    Ok(GraphPart { listing, directory, rows })
}

fn read_own(ranks: &Ranks, paths: &[&Path], options: &GraphOptions) -> Result<Read> {
    let size = |path: &&Path| std::fs::metadata(path).map_or(0, |about| about.len() as usize);
    let mut read = Read::default();
    let sizes: Vec<_> = paths.iter().map(size).collect();
    for (file, part) in own_parts(&sizes, ranks.rank(), ranks.size()) {
        let path = paths[file];
        let own = read_file(path, options, part).map_err(|error| error.in_file(path))?;
        if own.stored.is_some() && paths.len() > 1 {
            let message = "a .sap file is a whole graph, and cannot be one of several inputs";
            return Err(Error::new(message).in_file(path));
        }
        match (&mut read.lines, own.lines) {
            (Some(all), Some(more)) => all.append(more)?,
            (Some(_), None) => {}
            (None, lines) => read = Read { lines, ..own },
        }
    }
    Ok(read)
}

/// The files that a rank reads, each with the place and the number of its parts.
///
/// The ranks follow each other through the files. Each reads whole ones if there are enough.
fn own_parts(sizes: &[usize], rank: usize, ranks: usize) -> Vec<(usize, (usize, usize))> {
    if sizes.len() >= ranks {
        let mut offsets = vec![0];
        sizes.iter().for_each(|size| offsets.push(offsets[offsets.len() - 1] + size.max(&1)));
        return balanced_rows(&offsets, rank, ranks).map(|file| (file, (0, 1))).collect();
    }
    let mut readers = vec![1; sizes.len()];
    for _ in sizes.len()..ranks {
        let busiest = (0..sizes.len()).max_by_key(|&file| sizes[file] / readers[file]);
        busiest.inspect(|&file| readers[file] += 1);
    }
    let parts = |(file, count)| (0..count).map(move |place| (file, (place, count)));
    readers.into_iter().enumerate().flat_map(parts).skip(rank).take(1).collect()
}

fn read_file(path: &Path, options: &GraphOptions, part: (usize, usize)) -> Result<Read> {
    match FileContent::open(path, &options.text)? {
        FileContent::Table(table) if table.schema().sampled == 0 => Ok(Read::default()),
        FileContent::Table(table) => {
            asking(table, |table| match edge_layout(table.schema(), options)? {
                Some(layout) if layout.listing.is_weighted => Ok(Read {
                    headings: table.schema().headings(),
                    lines: Some(Lines::read(table, layout, 1, options, part)?),
                    stored: None,
                }),
                _ => fail!(
                    "only lists of weighted edges can be read in parts; convert this file to .sap first"
                ),
            })
        }
        FileContent::Sap(source) if source.file.is_some() => {
            if options.ids.is_some() {
                fail!("the points of a .sap file cannot be changed in parts"; "when converting to it" => Setting::Ids);
            }
            let stored = Some(super::sap::read(source, options, Some(part))?);
            Ok(Read { stored, ..Read::default() })
        }
        _ => fail!(
            "only text, Parquet and uncompressed .sap files can be read in parts; convert this file to .sap first"
        ),
    }
}
