//! Each rank reads a part of the input, and all agree on what the ids stand for.

use std::path::Path;

use rayon::prelude::*;
use sparse_ap::Edges;
use sparse_ap::share::Exchange;
use sparse_ap::share::{Numbers, Share};
use sparse_ap_io::{Entries, GraphOptions, Listing, Names, check_size};
use sparse_ap_io::{Part, read_part};
use sparse_ap_job::{Error, Result, all_agree};

use crate::world::{WORLD, everyone};

/// This rank's part of the graph in `paths`.
pub fn all_read(paths: &[&Path], options: &GraphOptions) -> Result<Listing> {
    match all_agree(&everyone(), read_own_parts(paths, options))? {
        Part::Lines { mut edges, are_distances, notes } => {
            let signs = everyone().all_gather(are_distances.map(u8::from).as_slice());
            if signs.iter().any(|&sign| sign != signs[0]) {
                return Err(mixed_signs());
            }
            let names = all_number_points(&mut edges, options)?;
            let listing = Listing::new(Entries::Listed(edges), names, signs.contains(&1), notes);
            Ok(Listing { is_directed: None, ..listing })
        }
        Part::Rows(mut listing, rows) => {
            if let Entries::Stored(graph) = listing.entries {
                listing.entries = Entries::Stored(graph.all_shared(Share::new(rows, &WORLD)));
            }
            Ok(*listing)
        }
    }
}

fn mixed_signs() -> Error {
    Error::input("the headings of some files name distances, and those of others do not")
}

/// With a file for every rank, each reads whole ones. Otherwise each reads a part of every file.
fn read_own_parts(paths: &[&Path], options: &GraphOptions) -> Result<Part> {
    let (rank, ranks) = WORLD.rank();
    let (mut all, mut sign, mut all_notes) = (Edges::default(), None, Vec::new());
    let (index, count) = if paths.len() >= ranks { (0, 1) } else { (rank, ranks) };
    for path in paths.iter().skip(rank - index).step_by(ranks / count) {
        match read_part(path, options, index, count)? {
            Part::Lines { edges, are_distances, notes } if sign.is_none() => {
                (all, sign, all_notes) = (edges, are_distances, notes)
            }
            Part::Lines { are_distances: own @ Some(_), .. } if own != sign => {
                return Err(mixed_signs());
            }
            Part::Lines { edges, .. } => {
                all.reserve(edges.values.len())?;
                all.sources.extend(edges.sources);
                all.targets.extend(edges.targets);
                all.values.extend(edges.values);
            }
            stored if paths.len() == 1 => return Ok(stored),
            _ => {
                return Err(Error::input(
                    "a .sap file is a whole graph, and cannot be one of several inputs",
                )
                .about(path.display()));
            }
        }
    }
    Ok(Part::Lines { edges: all, are_distances: sign, notes: all_notes })
}

/// Replaces ids by points. Every rank comes to the same end.
fn all_number_points(edges: &mut Edges, options: &GraphOptions) -> Result<Names> {
    let ids = || edges.sources.iter().chain(&edges.targets);
    let end = everyone()
        .all_gather(&[ids().max().map_or(0, |&last| last as usize + 1)])
        .into_iter()
        .max()
        .unwrap_or(0);
    let entries = everyone().all_sum(edges.values.len() as f64) as usize;
    if end == 0 && options.size.is_none() {
        return Ok(Names::Counted { first: 1, count: 0 });
    }
    if let Some(base) = options.position_base() {
        let count = options.size.unwrap_or(end.max(options.needs.least_size.unwrap_or(0)));
        check_size(count, entries)?;
        return Ok(Names::Counted { first: base.into(), count });
    }
    let occurring: Vec<u32> = if end <= 8 * entries {
        let mut bits = vec![0u8; end.div_ceil(8)];
        ids().for_each(|&id| bits[id as usize / 8] |= 1 << (id % 8));
        WORLD.all_reduce(Numbers::Bits(&mut bits));
        (0..end).filter(|id| bits[id / 8] >> (id % 8) & 1 != 0).map(|id| id as u32).collect()
    } else {
        distinct(everyone().all_gather(&distinct(ids().copied().collect())))
    };
    let (first, is_counted) = (occurring[0], occurring.len() == end - occurring[0] as usize);
    let point = |id: u32| {
        if is_counted { id - first } else { occurring.partition_point(|&other| other < id) as u32 }
    };
    edges.sources.par_iter_mut().chain(&mut edges.targets).for_each(|id| *id = point(*id));
    Ok(Names::from_integers(occurring.into_iter().map(i128::from).collect()))
}

fn distinct(mut ids: Vec<u32>) -> Vec<u32> {
    ids.par_sort_unstable();
    ids.dedup();
    ids
}
