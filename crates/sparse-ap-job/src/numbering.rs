//! The numbers that users see for clusters and groups.
//!
//! The solvers' labels count from 0 without gaps, and are shown as they are. But after an earlier
//! result, what goes on from it has its number, and what is new comes after its highest.

use std::cmp::Reverse;
use std::collections::HashSet;

use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, Grouping, Hierarchy, NO_EXEMPLAR};
use sparse_ap_io::{EarlierLevel, EarlierResult};

use crate::note::Note;

/// What became of an earlier result's clusters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Changes {
    /// The clusters whose exemplar is still there.
    pub kept: usize,
    /// The clusters with a new exemplar.
    pub added: usize,
    /// The clusters whose exemplar is no longer in the input.
    pub dropped: usize,
}

/// The number of each label. Without any, each label is its own number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelNumbers(Vec<u32>);

/// The numbers of a result's clusters and groups.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Numbering {
    /// For the labels of the [`Clustering`].
    pub clusters: LabelNumbers,
    /// For the labels of each [`Grouping`], as far as the earlier result had levels.
    levels: Vec<LabelNumbers>,
    /// `None` without an earlier result.
    pub changes: Option<Changes>,
}

impl From<Vec<u32>> for LabelNumbers {
    fn from(numbers: Vec<u32>) -> Self {
        Self(numbers)
    }
}

impl LabelNumbers {
    /// Those of a result whose `exemplars`, in any order, have these `numbers`.
    pub fn of_exemplars(exemplars: &[u32], numbers: &[u32]) -> Self {
        let mut pairs: Vec<_> = exemplars.iter().zip(numbers).collect();
        pairs.sort_unstable();
        Self(pairs.into_iter().map(|(_, &number)| number).collect())
    }

    /// Gives each of `count` labels the first number that it `claims` and no other has, or else a new one from `next`.
    fn claimed(count: usize, claims: impl Iterator<Item = [u32; 2]>, next: u32) -> Self {
        let (mut numbers, mut taken) = (vec![NO_EXEMPLAR; count], HashSet::new());
        for [label, number] in claims {
            if numbers[label as usize] == NO_EXEMPLAR && taken.insert(number) {
                numbers[label as usize] = number;
            }
        }
        let unnumbered = numbers.iter_mut().filter(|number| **number == NO_EXEMPLAR);
        unnumbered.zip(next..).for_each(|(number, new)| *number = new);
        Self(numbers)
    }

    /// The number of a `label`. [`NO_EXEMPLAR`] stays what it is.
    pub fn of(&self, label: u32) -> u32 {
        self.0.get(label as usize).copied().unwrap_or(label)
    }

    /// The numbers of some `labels`.
    pub fn all(&self, labels: &[u32]) -> Vec<u32> {
        labels.iter().map(|&label| self.of(label)).collect()
    }

    /// The number of each label, or nothing if each is its own.
    pub fn listed(&self) -> &[u32] {
        &self.0
    }

    /// The `items`, of which each label has one, in the order of their numbers.
    pub fn in_order<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<_> = (0..).map(|label| self.of(label)).zip(items).collect();
        items.sort_by_key(|&(number, _)| number);
        items.into_iter().map(|(_, item)| item).collect()
    }

    /// The `hierarchy`, with the clusters as its leaves in the order of their numbers.
    pub fn tree(&self, hierarchy: &Hierarchy) -> Hierarchy {
        let labels = || 0..self.0.len() as u32;
        hierarchy.clone().reordered(&Self(self.in_order(labels())).in_order(labels()))
    }
}

impl Numbering {
    /// The numbers of a `clustering` and its `groups`, after any `earlier` result whose exemplars it kept.
    pub(crate) fn new(
        ranks: &Ranks,
        earlier: Option<&EarlierResult>,
        clustering: &Clustering,
        groups: &[Grouping],
    ) -> Self {
        let Some(earlier) = earlier else { return Self::default() };
        let (share, labels) = (clustering.share(), clustering.labels_on(ranks));
        let own = earlier.exemplars.iter().filter(|(k, _)| share.is_own(*k as usize));
        let claim =
            |&(k, number): &(u32, Option<u32>)| [labels[k as usize], number.unwrap_or(NO_EXEMPLAR)];
        let mut claims = ranks.gather(&Vec::from_iter(own.map(claim)));
        claims.sort_unstable();
        // Pairs, lines and idx have no numbers. Their clusters still come before the new ones.
        let mut next = earlier.next_number;
        for claim in claims.iter_mut().filter(|claim| claim[1] == NO_EXEMPLAR) {
            (claim[1], next) = (next, next + 1);
        }
        let (count, kept) = (clustering.count(), claims.len());
        // A group has the number of the earlier one that it shares most points with.
        let level = |(now, then): (&Grouping, &EarlierLevel)| {
            let old = share.own(then.groups.len()).filter(|&i| then.groups[i] != NO_EXEMPLAR);
            let pairs = old.map(|i| [now.labels()[i], then.groups[i], 1]).collect();
            let mut overlaps = summed(ranks.gather(&summed(pairs)));
            overlaps.sort_by_key(|&[.., points]| Reverse(points));
            let claims = overlaps.into_iter().map(|[label, number, _]| [label, number]);
            LabelNumbers::claimed(now.sizes().len(), claims, then.next_number)
        };
        Self {
            clusters: LabelNumbers::claimed(count, claims.into_iter(), next),
            levels: groups.iter().zip(&earlier.levels).map(level).collect(),
            changes: Some(Changes { kept, added: count - kept, dropped: earlier.count - kept }),
        }
    }

    /// The numbers of the groups at a `level`, counted from 0.
    pub fn level(&self, level: usize) -> &LabelNumbers {
        static PLAIN: LabelNumbers = LabelNumbers(Vec::new());
        self.levels.get(level).unwrap_or(&PLAIN)
    }

    /// Each point's group at each of the `levels`.
    pub fn groups(&self, levels: &[Grouping]) -> Vec<Vec<u32>> {
        levels
            .iter()
            .enumerate()
            .map(|(place, level)| self.level(place).all(level.labels()))
            .collect()
    }

    /// What the user is told of the changes.
    pub fn note(&self) -> Option<Note> {
        self.changes.map(|Changes { kept, added, dropped }| Note::Updated { kept, added, dropped })
    }
}

/// One row for each pair of first numbers, with the sum of the third.
fn summed(mut rows: Vec<[u32; 3]>) -> Vec<[u32; 3]> {
    rows.sort_unstable();
    let sum = |run: &[[u32; 3]]| [run[0][0], run[0][1], run.iter().map(|row| row[2]).sum()];
    rows.chunk_by(|a, b| a[..2] == b[..2]).map(sum).collect()
}
