//! Prefix filtering of sparse rows (Bayardo, Ma and Srikant 2007).
//!
//! All rows put their features in one order, rarest first. Whatever comes before the first feature
//! that two rows share counts in full towards their separation. So near rows share a feature in their
//! *prefixes*, which end where that alone would be too much, and only prefixes are listed by feature.
//! Every row ends with one further feature of value 0, at which short rows with nothing in common meet.

use rayon::prelude::*;

use super::Reach;
use crate::metric::Metric;
use crate::storage::{Sparse, SparseRow};

/// The work of reading a posting, where that of two rows with nothing in common in a scan of all members is 1.
const POSTING_WORK: usize = 5;
/// The same for measuring a member that is left, and for each entry of the query then.
const DIRECT_WORK: usize = 60;
const ENTRY_WORK: usize = 8;
/// The share of two lengths by which rounding may have changed their difference.
const ROUNDING: f64 = 1e-9;
/// Under a correlation, two rows may always fill this share of the columns, which loosens the limit as much.
const LEAST_FILL: f64 = 0.02;

pub(super) struct Postings {
    order: Order,
    /// Where each slot's postings start. They ascend by member.
    starts: Vec<usize>,
    postings: Vec<Posting>,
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

/// A row, cut before one of its features.
#[derive(Clone, Copy)]
struct Posting {
    slot: u32,
    place: u32,
    /// The terms of the features before the cut.
    before: f64,
    /// The length of the rest, and the [`mark`]s of its features.
    rest: f64,
    marks: u64,
}

/// A feature of a row.
#[derive(Clone, Copy)]
struct Feature {
    /// Its count in the upper half, and its column in the lower one.
    rank: u64,
    term: f64,
    /// The terms and the marks of this feature and all later ones.
    terms: f64,
    marks: u64,
}

/// One bit that stands for a column, among others.
fn mark(column: u32) -> u64 {
    1 << (column.wrapping_mul(0x9E37_79B9) >> 26)
}

impl Postings {
    /// There are none for a correlation of rows that fill much of their `width`.
    pub fn new(rows: &Sparse, width: usize, members: &[u32], mut reach: Reach) -> Option<Self> {
        let lengths = || members.iter().map(|&k| rows.row(k).columns.len());
        let mut most_entries = usize::MAX;
        if reach.metric == Metric::Correlation {
            // Centring takes at most that share off a squared distance which the two rows fill.
            let longest = lengths().max()?;
            let filled = (3 * longest).max((LEAST_FILL * width as f64) as usize);
            reach.limit *= width as f64 / width.checked_sub(filled).filter(|&n| n > 0)? as f64;
            most_entries = filled - longest;
        }
        let slots = width.min(lengths().sum()).min(1 << 30).next_power_of_two();
        let mut counts = vec![0u32; slots];
        for &column in members.iter().flat_map(|&k| rows.row(k).columns) {
            let count = &mut counts[column as usize & (slots - 1)];
            *count = count.saturating_add(1);
        }
        let share = |&count: &u32| f64::from(count) / members.len() as f64;
        let scan_work = 1.0 + counts.iter().map(|count| share(count).powi(2)).sum::<f64>();
        let order = Order { reach, counts };
        let add = |(mut postings, mut features): (Vec<_>, _), (place, &k)| {
            let row = rows.row(k);
            order.arrange(row, &mut features);
            postings.extend(order.prefix(row, &features, place as u32));
            (postings, features)
        };
        let parts = members.par_iter().enumerate().fold(Default::default, add);
        let mut postings: Vec<_> = parts.flat_map_iter(|(postings, _)| postings).collect();
        postings.par_sort_unstable_by_key(|posting| (posting.slot, posting.place));
        let mut starts = Vec::with_capacity(slots + 2);
        for (start, posting) in postings.iter().enumerate() {
            starts.resize(posting.slot as usize + 1, start);
        }
        starts.resize(slots + 2, postings.len());
        Some(Self { order, starts, postings, most_entries, scan_work })
    }

    /// See [`Filter::sift`](super::Filter::sift).
    pub fn sift(
        &self,
        queries: &Sparse,
        wanted: &[u32],
        count: u32,
        visit: &mut dyn FnMut(usize, &[u32]),
    ) -> f64 {
        let (mut features, mut places, mut work) = (Vec::new(), Vec::new(), 0);
        for (row, query) in wanted.iter().map(|&i| queries.row(i)).enumerate() {
            places.clear();
            if query.columns.len() > self.most_entries {
                places.extend(0..count);
            }
            self.order.arrange(query, &mut features);
            for (cut, own) in self.order.prefix(query, &features, 0).enumerate() {
                let slot = own.slot as usize;
                let postings = &self.postings[self.starts[slot]..self.starts[slot + 1]];
                for theirs in postings.iter().take_while(|theirs| theirs.place < count) {
                    work += POSTING_WORK;
                    if self.order.is_in_reach([own.before, theirs.before], [own.rest, theirs.rest])
                    {
                        work += features.len() - cut;
                        if self.order.has_enough(own.before, &features[cut..], theirs) {
                            places.push(theirs.place);
                        }
                    }
                }
            }
            places.sort_unstable();
            places.dedup();
            work += places.len() * (DIRECT_WORK + ENTRY_WORK * features.len());
            visit(row, &places);
        }
        work as f64 / self.scan_work
    }
}

impl Order {
    /// Puts a row's features in order, without the further one.
    fn arrange(&self, row: SparseRow<'_>, features: &mut Vec<Feature>) {
        features.clear();
        features.extend(row.entries().map(|(column, value)| Feature {
            rank: u64::from(self.counts[self.slot(column)]) << 32 | u64::from(column),
            term: self.reach.metric.term(value),
            terms: 0.0,
            marks: 0,
        }));
        features.sort_unstable_by_key(|feature| feature.rank);
        let (mut terms, mut marks) = (0.0, 0);
        for feature in features.iter_mut().rev() {
            (terms, marks) = (terms + feature.term, marks | mark(feature.rank as u32));
            (feature.terms, feature.marks) = (terms, marks);
        }
    }

    fn slot(&self, column: u32) -> usize {
        column as usize & (self.counts.len() - 1)
    }

    /// The cuts of a row before each feature that may be the first which it shares with a near row.
    fn prefix(
        &self,
        row: SparseRow<'_>,
        features: &[Feature],
        place: u32,
    ) -> impl Iterator<Item = Posting> {
        let metric = self.reach.metric;
        let mut terms = if row.has_no_direction() { row.size } else { 0.0 };
        let cut = move |feature: Option<&Feature>| {
            let before = terms;
            let Some(feature) = feature else {
                let slot = self.counts.len() as u32;
                return Posting { slot, place, before, rest: 0.0, marks: 0 };
            };
            terms += feature.term;
            let (slot, rest) = (self.slot(feature.rank as u32) as u32, self.length(feature.terms));
            Posting { slot, place, before, rest, marks: feature.marks }
        };
        // The nearest that another row can be is the rest of this one, at length 1 for an angle.
        let least_length = if metric.is_angular() { 1.0 } else { 0.0 };
        features.iter().map(Some).chain([None]).map(cut).take_while(move |own| {
            self.is_in_reach([own.before, 0.0], [own.rest, own.rest.max(least_length)])
        })
    }

    /// Whether a member may be near a query, by the marks that it has of the query's `later` features.
    #[inline(always)]
    fn has_enough(&self, before: f64, later: &[Feature], theirs: &Posting) -> bool {
        let (mut lacking, mut rest) = (before, 0.0);
        for feature in later {
            let is_marked = f64::from(theirs.marks & mark(feature.rank as u32) != 0);
            lacking += (1.0 - is_marked) * feature.term;
            rest += is_marked * feature.term;
        }
        self.is_in_reach([lacking, theirs.before], [self.length(rest), theirs.rest])
    }

    /// Whether two rows may be near, given the terms that each has `alone` and the lengths of their rests.
    #[inline(always)]
    fn is_in_reach(&self, alone: [f64; 2], [a, b]: [f64; 2]) -> bool {
        let (alone, gap) = (alone[0] + alone[1], ((a - b).abs() - ROUNDING * (a + b)).max(0.0));
        let gap = if self.adds_squares() { gap * gap } else { gap };
        alone + gap <= self.reach.most_apart(alone + a + b)
    }

    /// The length of a part of a row with these `terms`.
    #[inline(always)]
    fn length(&self, terms: f64) -> f64 {
        if self.adds_squares() { terms.sqrt() } else { terms }
    }

    /// Binary rows do not, since their own length gives the closer bound.
    #[inline(always)]
    fn adds_squares(&self) -> bool {
        !self.reach.metric.is_binary() && self.reach.metric != Metric::Manhattan
    }
}
