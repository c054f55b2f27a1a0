//! Each rank reads a part of the input, and all agree on what the ids stand for.

use std::path::Path;

use rayon::prelude::*;
use sparse_ap::Edges;
use sparse_ap::share::Exchange;
use sparse_ap::share::{Numbers, Share};
use sparse_ap_io::{Entries, GraphOptions, Listing, Names, Note, Sample, Sense, check_size};
use sparse_ap_io::{Part, read_part};
use sparse_ap_job::{Error, Result, all_agree};

use crate::world::{WORLD, everyone};

/// This rank's part of the graph in `paths`.
pub fn all_read(paths: &[&Path], options: &GraphOptions) -> Result<Listing> {
    match all_agree(&everyone(), read_own_parts(paths, options))? {
        Part::Nothing => all_complete(None, options),
        Part::Lines(listing) => all_complete(Some(*listing), options),
        Part::Rows(mut listing, rows) => {
            if let Entries::Stored(graph) = listing.entries {
                listing.entries = Entries::Stored(graph.all_shared(Share::new(rows, &WORLD)));
            }
            Ok(*listing)
        }
    }
}

/// Names the points of this rank's `lines`, and judges them as one process would judge all lines.
fn all_complete(lines: Option<Listing>, options: &GraphOptions) -> Result<Listing> {
    let has_lines = lines.is_some();
    let mut listing = lines.unwrap_or_else(|| {
        let no_edges = Entries::Listed(Edges::default());
        Listing::new(no_edges, Names::Texts(Vec::new()), Sense::Similarities, Vec::new())
    });
    if let Entries::Listed(edges) = &mut listing.entries {
        listing.names = all_number_points(edges, options)?;
    }
    all_add_counts(&mut listing.notes);
    let total = everyone().all_sum(listing.entries.values().len() as f64) as usize;
    let Sample { head, corner } = Sample::new(&listing.entries, listing.names.len(), total);
    let sample = Sample { head: all_join(&head), corner: all_join(&corner) };
    let judged = if has_lines { listing.judge(&sample, options) } else { Ok(listing) };
    let mut listing = all_agree(&everyone(), judged)?;

    let own = MEANINGS.iter().position(|&known| has_lines && known == meaning(&listing));
    let all = everyone().all_gather(own.map(|place| place as u8).as_slice());
    if all.iter().any(|&other| other != all[0]) {
        return Err(mixed_meanings());
    } else if let Some(&place) = all.first() {
        (listing.sense, listing.is_directed) = MEANINGS[usize::from(place)];
    }
    all_agree(
        &everyone(),
        options.ids.iter().try_fold(listing, |listing, ids| listing.with_ids(ids)),
    )
}

/// What all files of a graph must agree on: which way is better, and any declared direction.
type Meaning = (Sense, Option<bool>);

/// Ranks exchange a meaning by its place here.
const MEANINGS: [Meaning; 6] = [
    (Sense::Similarities, None),
    (Sense::Similarities, Some(false)),
    (Sense::Similarities, Some(true)),
    (Sense::Distances, None),
    (Sense::Distances, Some(false)),
    (Sense::Distances, Some(true)),
];

fn meaning(listing: &Listing) -> Meaning {
    (listing.sense, listing.is_directed)
}

fn mixed_meanings() -> Error {
    Error::input("some files name distances or declare a direction, and others do not")
}

fn all_join(edges: &Edges) -> Edges {
    Edges {
        sources: everyone().all_gather(&edges.sources),
        targets: everyone().all_gather(&edges.targets),
        values: everyone().all_gather(&edges.values),
    }
}

/// Makes the notes that count rows count those of all ranks.
fn all_add_counts(notes: &mut Vec<Note>) {
    for kind in [Note::NoHits, Note::CommentedRows, Note::Dropped] {
        let own =
            notes.extract_if(.., |note| counted_rows(note).is_some_and(|rows| *note == kind(rows)));
        let own: Vec<_> = own.filter_map(|note| counted_rows(&note)).collect();
        let counts =
            everyone().all_gather(&own.iter().map(|&rows| rows as usize).collect::<Vec<_>>());
        notes.extend((!counts.is_empty()).then(|| kind(counts.iter().sum::<usize>() as u64)));
    }
}

fn counted_rows(note: &Note) -> Option<u64> {
    match *note {
        Note::NoHits(rows) | Note::CommentedRows(rows) | Note::Dropped(rows) => Some(rows),
        _ => None,
    }
}

/// With a file for every rank, each reads whole ones. Otherwise each reads a part of every file.
fn read_own_parts(paths: &[&Path], options: &GraphOptions) -> Result<Part> {
    let (rank, ranks) = WORLD.rank();
    let mut all = Part::Nothing;
    let (index, count) = if paths.len() >= ranks { (0, 1) } else { (rank, ranks) };
    for path in paths.iter().skip(rank - index).step_by(ranks / count) {
        match (read_part(path, options, index, count)?, &mut all) {
            (Part::Nothing, _) => {}
            (Part::Rows(..), _) if paths.len() > 1 => {
                let message = "a .sap file is a whole graph, and cannot be one of several inputs";
                return Err(Error::input(message).about(path.display()));
            }
            (Part::Lines(more), Part::Lines(earlier)) => append(earlier, *more)?,
            (first, _) => all = first,
        }
    }
    Ok(all)
}

fn append(listing: &mut Listing, more: Listing) -> Result<()> {
    if meaning(listing) != meaning(&more) {
        return Err(mixed_meanings());
    }
    listing.notes.extend(more.notes.into_iter().filter(|note| counted_rows(note).is_some()));
    if let (Entries::Listed(all), Entries::Listed(edges)) = (&mut listing.entries, more.entries) {
        all.reserve(edges.values.len())?;
        all.sources.extend(edges.sources);
        all.targets.extend(edges.targets);
        all.values.extend(edges.values);
    }
    Ok(())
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
