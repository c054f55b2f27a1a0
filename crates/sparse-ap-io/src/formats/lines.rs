//! The rows that one process has read of some lists of edges, and what all processes make of them.

use sparse_ap::Edges;
use sparse_ap::share::Ranks;

use crate::arrays::array::Entries;
use crate::error::{Error, Result, agree, fail};
use crate::formats::edge_list::{listing, read_keys};
use crate::formats::graph_options::GraphOptions;
use crate::formats::layout::edge_layout;
use crate::formats::listing::Listing;
use crate::formats::looks::Sample;
use crate::ids::directory::Directory;
use crate::ids::interner::Interner;
use crate::ids::names::Names;
use crate::ids::positions::end_of;
use crate::setting::Sense;
use crate::tables::columns::{Skipped, TableReader};

/// Edges between the keys of ids.
pub(super) struct Lines {
    listing: Listing,
    /// Holds the ids that are not their own keys.
    interner: Interner,
    skipped: Skipped,
    /// `None` as long as there are no lines.
    meaning: Option<FileTraits>,
}

/// What all files of a graph must agree on: which way is better, any declared direction, and
/// whether ids are positions.
type FileTraits = [u8; 3];

fn meaning(listing: &Listing, are_positions: bool) -> FileTraits {
    let direction = listing.is_directed.map_or(2, u8::from);
    [(listing.sense == Sense::Distances).into(), direction, are_positions.into()]
}

fn mixed_meanings() -> Error {
    Error::new(
        "some files name distances, declare a direction or count their ids, and others do not",
    )
}

impl Default for Lines {
    fn default() -> Self {
        let (edges, names) = (Entries::Listed(Edges::default()), Names::Texts(Vec::new()));
        let listing = Listing::new(edges, names, Sense::Similarities, Vec::new());
        Self { listing, interner: Interner::default(), skipped: Skipped::default(), meaning: None }
    }
}

impl Lines {
    /// A `part` of a table: its place, and the number of parts.
    pub fn read(
        table: Box<dyn TableReader>,
        options: &GraphOptions,
        part: (usize, usize),
    ) -> Result<Self> {
        if table.schema().sampled == 0 {
            return Ok(Self::default());
        }
        let layout = edge_layout(table.schema(), options)?;
        let Some(mut layout) = layout.filter(|layout| layout.value.is_some()) else {
            fail!(
                "only lists of weighted edges can be read in parts; convert this file to .sap first"
            );
        };
        let (mut read, positions) = read_keys(table, &mut layout, 1, options, part)?;
        let (interner, skipped) = (std::mem::take(&mut read.interner), read.skipped);
        let listing = listing(read, Names::Texts(Vec::new()), layout);
        Ok(Self {
            meaning: Some(meaning(&listing, positions.is_some())),
            listing,
            interner,
            skipped,
        })
    }

    /// Adds the lines of a later file.
    pub fn append(&mut self, more: Self) -> Result<()> {
        if self.meaning.is_none() {
            *self = more;
            return Ok(());
        } else if more.meaning.is_some() && more.meaning != self.meaning {
            return Err(mixed_meanings());
        }
        self.skipped.append(more.skipped, 0);
        if let (Entries::Listed(all), Entries::Listed(mut edges)) =
            (&mut self.listing.entries, more.listing.entries)
        {
            self.interner.absorb(&more.interner, &mut [&mut edges.sources, &mut edges.targets])?;
            all.reserve(edges.values.len())?;
            all.sources.extend(edges.sources);
            all.targets.extend(edges.targets);
            all.values.extend(edges.values);
        }
        Ok(())
    }

    /// Numbers the points, and judges the lines as one process would judge those of all.
    pub fn complete(self, ranks: &Ranks, options: &GraphOptions) -> Result<(Listing, Directory)> {
        let Self { mut listing, interner, mut skipped, meaning: own } = self;
        let are_positions = same(ranks, own)?.map_or(options.size.is_some(), |all| all[2] != 0);
        let total = ranks.total(listing.entries.values().len());
        let Entries::Listed(edges) = &mut listing.entries else { fail!("these are no lines") };
        let mut ends = [&mut edges.sources, &mut edges.targets].map(std::mem::take);
        let mut directory = if are_positions {
            let end = ranks.most(end_of(&ends));
            options.positions(1).names(end, total, options.needs.least_size)?.into()
        } else {
            interner.number_points_on(ranks, &mut ends)?
        };
        [edges.sources, edges.targets] = ends;
        for count in [&mut skipped.no_hits, &mut skipped.comments, &mut skipped.dropped] {
            *count = ranks.total(*count as usize) as u64;
        }
        listing.notes.extend(skipped.notes(!options.conditions.is_empty()));

        let Sample { head, corner } = Sample::new(&listing.entries, directory.points(), total);
        let sample = Sample { head: head.gathered(ranks), corner: corner.gathered(ranks) };
        let judged = if own.is_some() { listing.judge(&sample, options) } else { Ok(listing) };
        let mut listing = agree(ranks, judged)?;
        if let Some([sense, direction, _]) = same(ranks, own.map(|_| meaning(&listing, false)))? {
            listing.sense = if sense == 0 { Sense::Similarities } else { Sense::Distances };
            listing.is_directed = (direction < 2).then_some(direction == 1);
        }
        if let Some(ids) = &options.ids {
            // Every process has the list, and so as many names anyway.
            let all: Vec<_> = (0..directory.points() as u32).collect();
            listing.names = match directory.names(ranks, &all) {
                Names::Integers(ids) => Names::from_integers(ids),
                names => names,
            };
            listing = listing.with_ids(ids)?;
            directory = std::mem::replace(&mut listing.names, Names::Texts(Vec::new())).into();
        }
        Ok((listing, directory))
    }
}

/// The meaning of the processes that have lines.
fn same(ranks: &Ranks, own: Option<FileTraits>) -> Result<Option<FileTraits>> {
    let all = ranks.gather(own.as_slice());
    if all.iter().any(|&other| other != all[0]) {
        return Err(mixed_meanings());
    }
    Ok(all.first().copied())
}
