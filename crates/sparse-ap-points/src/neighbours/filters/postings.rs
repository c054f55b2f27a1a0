//! Prefix filtering of sparse rows, after AllPairs (Bayardo, Ma and Srikant 2007).
//!
//! All rows put their features in one order, rarest first. Whatever comes before the first feature
//! that two rows share counts in full towards their separation. So near rows share a feature in their
//! *prefixes*, which end where that alone would be too much, and only prefixes are listed by feature.
//! Every row ends with one further feature of value 0, at which short rows with nothing in common meet.
//!
//! The *length* of a part of a row is its Euclidean one, or its sum for Manhattan and binary rows.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Reach;
use crate::metric::Metric;
use crate::storage::{Sparse, SparseRow};

/// The work of reading a posting, where that of two rows with nothing in common in a scan of all members is 1.
const POSTING_WORK: usize = 20;
/// The same for keeping track of a member, for measuring one, and then for each entry of the query.
const MEETING_WORK: usize = 90;
const DIRECT_WORK: usize = 150;
const ENTRY_WORK: usize = 20;
/// Rows with more features have so many marks that those rule out little.
const MOST_MARKED: usize = 24;
/// The share of a length or a size by which rounding may have changed it.
const ROUNDING: f64 = 1e-9;
/// Under a correlation, two rows may always fill this share of the columns, which loosens the limit as much.
const LEAST_FILL: f64 = 0.02;

pub(super) struct Postings {
    order: Order,
    /// Where each slot's postings start. They ascend by member.
    starts: Vec<usize>,
    postings: Vec<Posting>,
    /// Each member's length beyond its prefix.
    tails: Vec<f64>,
    /// The bounds hold for queries with up to so many entries.
    most_entries: usize,
    /// What a typical pair takes in a scan, where each column that it shares adds 1.
    scan_work: f64,
}

/// The order of the features, and where a prefix ends.
struct Order {
    reach: Reach,
    /// The members' entries in each slot. Columns share slots where there are more of them than entries.
    counts: Vec<u32>,
}

/// A feature of the row at some place.
#[derive(Clone, Copy, Default)]
struct Posting {
    column: u32,
    place: u32,
    length: f64,
    /// The terms of the earlier features.
    before: f64,
    /// The length and the [`mark`]s of this feature with all later ones. Only the further feature has no marks.
    rest: f64,
    marks: u64,
}

/// What the prefixes of a query and a member have in common.
struct Meeting {
    overlap: f64,
    /// The sum of the two rows' sizes.
    sizes: f64,
    /// Their lengths from the last shared feature on.
    rests: [f64; 2],
}

/// One bit that stands for a column, among others.
fn mark(column: u32) -> u64 {
    1 << (column.wrapping_mul(0x9E37_79B9) >> 26)
}

impl Postings {
    /// There are none for a correlation of rows that fill much of their `width`.
    pub fn new(rows: &Sparse, width: usize, members: &[u32], mut reach: Reach) -> Option<Self> {
        let entries = || members.iter().map(|&k| rows.row(k).columns.len());
        let mut most_entries = usize::MAX;
        if reach.metric == Metric::Correlation {
            // Centring shrinks a squared distance by at most the share of columns that either row has.
            let longest = entries().max()?;
            let filled = (3 * longest).max((LEAST_FILL * width as f64) as usize);
            reach.limit *= width as f64 / width.checked_sub(filled).filter(|&n| n > 0)? as f64;
            most_entries = filled - longest;
        }
        let slots = width.min(entries().sum()).next_power_of_two();
        let mut counts = vec![0u32; slots];
        for &column in members.iter().flat_map(|&k| rows.row(k).columns) {
            let count = &mut counts[column as usize & (slots - 1)];
            *count = count.saturating_add(1);
        }
        let share = |&count: &u32| f64::from(count) / members.len() as f64;
        let scan_work = 1.0 + counts.iter().map(|count| share(count).powi(2)).sum::<f64>();
        let (order, mut tails) = (Order { reach, counts }, vec![0.0; members.len()]);
        let add = |(mut postings, mut features): (Vec<_>, _), (place, tail): (usize, &mut f64)| {
            let prefix;
            (prefix, *tail) = order.arrange(rows.row(members[place]), place as u32, &mut features);
            postings.extend_from_slice(&features[..prefix]);
            (postings, features)
        };
        let parts = tails.par_iter_mut().enumerate().fold(Default::default, add);
        let mut postings: Vec<_> = parts.flat_map_iter(|(postings, _)| postings).collect();
        postings.par_sort_unstable_by_key(|posting| (order.slot(posting), posting.place));
        let mut starts = Vec::with_capacity(slots + 2);
        for (start, posting) in postings.iter().enumerate() {
            starts.resize(order.slot(posting) + 1, start);
        }
        starts.resize(slots + 2, postings.len());
        Some(Self { order, starts, postings, tails, most_entries, scan_work })
    }

    /// See [`Filter::sift`](super::Filter::sift).
    pub fn sift(
        &self,
        queries: &Sparse,
        wanted: &[u32],
        count: u32,
        visit: &mut dyn FnMut(usize, &[u32]),
    ) -> f64 {
        let (order, mut work) = (&self.order, 0);
        let (mut features, mut met, mut places) = (Vec::new(), HashMap::default(), Vec::new());
        for (row, query) in wanted.iter().map(|&i| queries.row(i)).enumerate() {
            places.clear();
            if query.columns.len() > self.most_entries {
                places.extend(0..count);
            } else {
                let (prefix, tail) = order.arrange(query, 0, &mut features);
                work += (0..prefix)
                    .map(|at| self.meet(&features[at..], count, &mut met))
                    .sum::<usize>();
                work += MEETING_WORK * met.len();
                places.extend(met.drain().filter_map(|(place, meeting)| {
                    order.may_be_near(&meeting, [tail, self.tails[place as usize]]).then_some(place)
                }));
                places.sort_unstable();
            }
            work += places.len() * (DIRECT_WORK + ENTRY_WORK * query.columns.len());
            visit(row, &places);
        }
        work as f64 / self.scan_work
    }

    /// Adds the first of a query's `features` to its meetings with the first `count` members, and
    /// returns the work. A meeting starts only if the rows may be near while sharing nothing earlier.
    fn meet(&self, features: &[Posting], count: u32, met: &mut HashMap<u32, Meeting>) -> usize {
        let (order, own) = (&self.order, &features[0]);
        let slot = order.slot(own);
        let postings = &self.postings[self.starts[slot]..self.starts[slot + 1]];
        let postings = &postings[..postings.partition_point(|theirs| theirs.place < count)];
        let is_first = met.is_empty();
        for theirs in postings.iter().filter(|theirs| theirs.column == own.column) {
            let (overlap, rests) =
                (order.overlap(own.length, theirs.length), [own.rest, theirs.rest]);
            if !is_first && let Some(meeting) = met.get_mut(&theirs.place) {
                (meeting.overlap, meeting.rests) = (meeting.overlap + overlap, rests);
            } else if order.is_in_reach(own.before + theirs.before, rests)
                && (features.len() > MOST_MARKED || order.has_enough_marks(features, theirs))
            {
                let sizes =
                    own.before + theirs.before + order.term(own.rest) + order.term(theirs.rest);
                met.insert(theirs.place, Meeting { overlap, sizes, rests });
            }
        }
        POSTING_WORK * postings.len()
    }
}

impl Order {
    /// Puts a row's features in order. Returns how many make its prefix, and the length of the others.
    fn arrange(&self, row: SparseRow<'_>, place: u32, features: &mut Vec<Posting>) -> (usize, f64) {
        let blank = Posting { place, ..Posting::default() };
        features.clear();
        features.extend(row.entries().map(|(column, value)| Posting {
            column,
            length: value.abs(),
            marks: mark(column),
            ..blank
        }));
        features.sort_unstable_by_key(|own| (self.counts[self.slot(own)], own.column));
        features.push(blank);
        let mut before = if row.has_no_direction() { row.size } else { 0.0 };
        for own in features.iter_mut() {
            (own.before, before) = (before, before + self.term(own.length));
        }
        let (mut terms, mut marks) = (0.0, 0);
        for own in features.iter_mut().rev() {
            (terms, marks) = (terms + self.term(own.length), marks | own.marks);
            (own.rest, own.marks) = (self.length(terms), marks);
        }
        // The nearest that another row can be is the rest of this one, at length 1 for an angle.
        let least = if self.reach.metric.is_angular() { 1.0 } else { 0.0 };
        let may_meet =
            |own: &&Posting| self.is_in_reach(own.before, [own.rest, own.rest.max(least)]);
        let prefix = features.iter().take_while(may_meet).count();
        (prefix, features.get(prefix).map_or(0.0, |own| own.rest))
    }

    fn slot(&self, posting: &Posting) -> usize {
        match posting.marks {
            0 => self.counts.len(),
            _ => posting.column as usize & (self.counts.len() - 1),
        }
    }

    /// Whether two rows may be near, given the terms that only one has and the lengths of their rests.
    #[inline(always)]
    fn is_in_reach(&self, alone: f64, [a, b]: [f64; 2]) -> bool {
        let gap = ((a - b).abs() - ROUNDING * (a + b)).max(0.0);
        alone + self.term(gap) <= self.reach.most_apart(alone + a + b)
    }

    /// Whether a member may still be near, when it lacks those of a query's `features` whose marks it lacks.
    #[inline(always)]
    fn has_enough_marks(&self, features: &[Posting], theirs: &Posting) -> bool {
        let (mut alone, mut rest) = (features[0].before + theirs.before, 0.0);
        for own in features {
            let is_marked = f64::from(theirs.marks & mark(own.column) != 0);
            alone += (1.0 - is_marked) * self.term(own.length);
            rest += is_marked * self.term(own.length);
        }
        self.is_in_reach(alone, [self.length(rest), theirs.rest])
    }

    /// Whether two rows may be near after their prefixes have met. All else that they share lies in
    /// the tail of the one whose prefix ends first.
    fn may_be_near(&self, &Meeting { overlap, sizes, rests }: &Meeting, tails: [f64; 2]) -> bool {
        let later = self.overlap(tails[0], rests[1]).max(self.overlap(rests[0], tails[1]));
        sizes * (1.0 - ROUNDING) - 2.0 * (overlap + later) <= self.reach.most_apart(sizes)
    }

    #[inline(always)]
    fn is_euclidean(&self) -> bool {
        !self.reach.metric.is_binary() && self.reach.metric != Metric::Manhattan
    }

    /// What a part of this `length` adds to a row's size.
    #[inline(always)]
    fn term(&self, length: f64) -> f64 {
        if self.is_euclidean() { length * length } else { length }
    }

    #[inline(always)]
    fn length(&self, terms: f64) -> f64 {
        if self.is_euclidean() { terms.sqrt() } else { terms }
    }

    /// The greatest overlap of parts with these lengths.
    #[inline(always)]
    fn overlap(&self, a: f64, b: f64) -> f64 {
        if self.is_euclidean() { a * b } else { a.min(b) }
    }
}
