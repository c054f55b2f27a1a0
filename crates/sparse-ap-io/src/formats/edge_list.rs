//! A table with a row for each edge.

use sparse_ap::share::Ranks;

use crate::arrays::array::Entries;
use crate::error::{Result, agree, fail};
use crate::formats::counts::{check_counts, possible_counts};
use crate::formats::graph_options::GraphOptions;
use crate::formats::layout::EdgeLayout;
use crate::formats::listing::Listing;
use crate::formats::looks::Looks;
use crate::formats::one_set::{Ids, refuse_measurements};
use crate::formats::sources::tell_sources_apart;
use crate::formats::two_sets::{number_ends, weights_of_points};
use crate::ids::directory::Directory;
use crate::ids::interner::Interner;
use crate::ids::names::Names;
use crate::ids::positions::{Positions, end_of};
use crate::note::Note;
use crate::setting::Sense;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::{ReadRows, TableReader};
use crate::tables::schema::{Counts, Kind};

/// The rows that one process has read of some lists of edges, before their points are numbered.
pub(crate) struct Lines {
    /// The rows, with the keys of their ids, or with points if there are `positions`.
    read: ReadRows,
    positions: Option<Positions>,
    /// What the first file says about the graph.
    listing: Listing,
    /// A first line that only the other parts of the file can bear out, and the place of this `part`.
    counts: Option<Counts>,
    part: (usize, usize),
}

impl Lines {
    /// A `part` of a table: its place, and the number of parts. `base` is the usual first position.
    pub fn read(
        table: Box<dyn TableReader>,
        EdgeLayout { mut plan, mut listing, has_two_sets, sources }: EdgeLayout,
        base: u32,
        options: &GraphOptions,
        part: (usize, usize),
    ) -> Result<Self> {
        let kinds = &table.schema().kinds;
        let are_integers = plan.ids.iter().all(|&column| kinds[column] == Kind::Integer);
        let are_positions = options.size.is_some()
            || options.index_base.is_some()
            || options.needs.positions
                && options.ids.is_none()
                && are_integers
                && sources.is_none();
        if are_positions && plan.filter.as_ref().is_some_and(|f| !f.lengths.is_empty()) {
            fail!("lengths from a list of ids cannot be found for ids that are positions");
        }

        let positions = are_positions.then(|| options.positions(base));
        let mut counts =
            possible_counts(table.schema(), &plan.ids).filter(|_| options.weight_column.is_none());
        plan.ids.extend(sources.filter(|_| !are_positions).into_iter().flatten());
        let mut read = table.read_part(&ReadPlan { positions, lists_edges: true, ..plan }, part)?;
        if part.1 == 1 {
            let (alone, counts) = (Ranks::default(), counts.take());
            listing.notes.extend(check_counts(&alone, counts, &mut read, part, positions)?);
        }
        if has_two_sets && !are_positions {
            listing.notes.push(Note::Bipartite);
            tell_sets_apart(&mut read)?;
        }
        Ok(Self { read, positions, listing, counts, part })
    }

    /// Adds the lines of a later file.
    pub fn append(&mut self, mut more: Self) -> Result<()> {
        agreed(&[self.traits(), more.traits()])?;
        if self.read.ids.len() != more.read.ids.len() {
            fail!("some files name the families or sources of their ids, and others do not");
        }
        self.read.interner.absorb(&more.read.interner, &mut more.read.ids)?;
        self.read.append(&[more.read])
    }

    fn traits(&self) -> Traits {
        traits(&self.listing, self.positions.is_some())
    }

    /// Numbers the points, where these are all the lines.
    pub fn number(mut self, options: &GraphOptions) -> Result<Listing> {
        self.listing.notes.extend(tell_sources_apart(&Ranks::default(), &mut self.read)?);
        if options.is_bipartite {
            return self.number_apart(options);
        }
        let ReadRows { rows, ids, interner, .. } = &mut self.read;
        self.listing.names = match self.positions {
            Some(positions) => positions.names(end_of(ids), *rows, options.needs.least_size)?,
            None => interner.number_points(ids),
        };
        self.listing
            .notes
            .extend(self.listing.names.has_two_spellings().then_some(Note::Spellings));
        if self.listing.ids == Ids::Numbers {
            refuse_measurements(&self.read, &self.listing.names.as_numbers())?;
        }
        Ok(self.into_listing(options))
    }

    /// Numbers the points and the sites, each from 0.
    fn number_apart(mut self, options: &GraphOptions) -> Result<Listing> {
        let [names, sites] = number_ends(&mut self.read, self.positions)?;
        let has_spellings = names.has_two_spellings() || sites.has_two_spellings();
        self.listing.notes.extend(has_spellings.then_some(Note::Spellings));
        if options.weight_column.is_some() {
            let rows = self.read.take_last_numbers();
            self.listing.weights = Some(weights_of_points(&rows, &self.read.ids[0], &names)?);
        }
        (self.listing.names, self.listing.site_names) = (names, Some(sites));
        Ok(self.into_listing(options))
    }

    /// Numbers the points, and judges the lines as one process would judge those of all.
    pub fn number_on(
        ranks: &Ranks,
        own: Option<Self>,
        options: &GraphOptions,
    ) -> Result<(Listing, Directory)> {
        let (own_traits, mut lines) =
            (own.as_ref().map(Self::traits), own.unwrap_or_else(Self::none));
        let all = agreed(&ranks.gather(own_traits.as_slice()))?;
        let Self { read, positions, listing, counts, part } = &mut lines;
        let counted = check_counts(ranks, counts.take(), read, *part, *positions);
        listing.notes.extend(agree(ranks, counted)?);
        listing.notes.extend(agree(ranks, tell_sources_apart(ranks, read))?);
        let ReadRows { rows, ids, interner, skipped, .. } = read;
        let total = ranks.total(*rows);
        let mut directory = if all.map_or(options.size.is_some(), |[.., positions]| positions != 0)
        {
            let end = ranks.most(end_of(ids));
            options.positions(1).names(end, total, options.needs.least_size)?.into()
        } else {
            std::mem::take(interner).number_points_on(ranks, ids)?
        };
        for count in [&mut skipped.no_hits, &mut skipped.comments, &mut skipped.dropped] {
            *count = ranks.total(*count as usize) as u64;
        }
        lines
            .listing
            .notes
            .extend(ranks.any(directory.own.has_two_spellings()).then_some(Note::Spellings));
        let listing = lines.into_listing(options);

        let looks = Looks::of(ranks, &listing.entries, directory.points(), true, options.sense);
        let judged =
            if own_traits.is_some() { listing.judge(&looks, options) } else { Ok(listing) };
        let mut listing = Listing { lists_each_way: looks.lists_each_way, ..agree(ranks, judged)? };
        let judged = own_traits.map(|_| traits(&listing, false));
        if let Some([sense, direction, _]) = agreed(&ranks.gather(judged.as_slice()))? {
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

    fn none() -> Self {
        let read = ReadRows::new(&ReadPlan::of_any(vec![0, 1], vec![2]));
        Self { read, positions: None, listing: Listing::default(), counts: None, part: (0, 1) }
    }

    fn into_listing(mut self, options: &GraphOptions) -> Listing {
        self.listing.notes.extend(self.read.skipped.notes());
        if !options.conditions.is_empty() {
            let conditions = options.conditions.iter().map(ToString::to_string).collect();
            self.listing.notes.push(Note::Dropped { rows: self.read.skipped.dropped, conditions });
        }
        Listing { entries: Entries::Listed(self.read.into_edges()), ..self.listing }
    }
}

/// What all files of a graph must agree on: which way is better, any declared direction, and
/// whether ids are positions.
type Traits = [u8; 3];

fn traits(listing: &Listing, are_positions: bool) -> Traits {
    let direction = listing.is_directed.map_or(2, u8::from);
    [(listing.sense == Sense::Distances).into(), direction, are_positions.into()]
}

fn agreed(all: &[Traits]) -> Result<Option<Traits>> {
    if all.iter().any(|&other| other != all[0]) {
        fail!(
            "some files name distances, declare a direction or count their ids, and others do not"
        );
    }
    Ok(all.first().copied())
}

/// Each column counts its own points, which are told apart as `L1` and `R1`.
fn tell_sets_apart(read: &mut ReadRows) -> Result<()> {
    let mut both = Interner::default();
    for (side, keys) in ["L", "R"].iter().zip(&mut read.ids) {
        for key in keys {
            *key = both.intern(format!("{side}{}", read.interner.spelling(*key)).as_bytes())?;
        }
    }
    read.interner = both;
    Ok(())
}
