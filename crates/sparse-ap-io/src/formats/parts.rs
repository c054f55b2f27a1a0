//! Reads a graph in parts, for processes that share the work.

use std::ops::Range;
use std::path::Path;

use sparse_ap::share::{Ranks, balanced_rows};

use crate::bytes::source::ByteSource;
use crate::error::{Error, Result, agree, fail};
use crate::formats::graph_options::GraphOptions;
use crate::formats::lines::Lines;
use crate::formats::listing::Listing;
use crate::ids::directory::Directory;
use crate::ids::names::Names;
use crate::setting::Setting;
use crate::tables::content::FileContent;

/// What one process has read of a graph.
pub struct GraphPart {
    /// Some edges between the numbers of all points, which its names only count.
    pub listing: Listing,
    /// The real names.
    pub directory: Directory,
    /// The rows that were read of a stored graph.
    pub rows: Option<Range<usize>>,
}

enum Read {
    Lines(Lines),
    /// Some rows of a stored graph, with the names of these rows, or all names if they count.
    Rows(Listing, Range<usize>),
}

/// This process's part of some lists of weighted edges, or of a `.sap` file. If one fails, all do.
pub fn read_part(ranks: &Ranks, paths: &[&Path], options: &GraphOptions) -> Result<GraphPart> {
    let ((mut listing, directory), rows) = match agree(ranks, read_own(ranks, paths, options))? {
        Read::Lines(lines) => (lines.complete(ranks, options)?, None),
        Read::Rows(mut listing, rows) => {
            let directory = match std::mem::replace(&mut listing.names, Names::Texts(Vec::new())) {
                all @ Names::Counted { .. } => all.into(),
                own => Directory::of_blocks(ranks, own),
            };
            ((listing, directory), Some(rows))
        }
    };
    listing.names = Names::Counted { first: 0, count: directory.points() };
    Ok(GraphPart { listing, directory, rows })
}

fn read_own(ranks: &Ranks, paths: &[&Path], options: &GraphOptions) -> Result<Read> {
    let size = |path: &&Path| std::fs::metadata(path).map_or(0, |about| about.len() as usize);
    let mut all = Lines::default();
    for (file, part) in
        own_parts(&paths.iter().map(size).collect::<Vec<_>>(), (ranks.rank(), ranks.size()))
    {
        let path = paths[file];
        match read(path, options, part).map_err(|error| error.in_file(path))? {
            Read::Lines(more) => all.append(more)?,
            rows if paths.len() == 1 => return Ok(rows),
            _ => {
                let message = "a .sap file is a whole graph, and cannot be one of several inputs";
                return Err(Error::new(message).in_file(path));
            }
        }
    }
    Ok(Read::Lines(all))
}

/// The files that a rank reads, each with the place and the number of its parts.
///
/// The ranks follow each other through the files. Each reads whole ones if there are enough.
fn own_parts(sizes: &[usize], (rank, ranks): (usize, usize)) -> Vec<(usize, (usize, usize))> {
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

fn read(path: &Path, options: &GraphOptions, (index, count): (usize, usize)) -> Result<Read> {
    match FileContent::open(path, &options.text)? {
        FileContent::Table(table) => Lines::read(table, options, (index, count)).map(Read::Lines),
        FileContent::Sap(ByteSource { file: Some(file), .. }) => {
            options.refuse_conditions()?;
            if options.ids.is_some() {
                fail!("the points of a .sap file cannot be changed in parts"; "when converting to it" => Setting::Ids);
            }
            let (listing, rows) = super::sap::read_share(file, options, index, count)?;
            Ok(Read::Rows(listing, rows))
        }
        _ => fail!(
            "only text, Parquet and uncompressed .sap files can be read in parts; convert this file to .sap first"
        ),
    }
}
