//! Groups that go on from those of an earlier result.
//!
//! Groups that are found afresh differ at many borders, however little the input has changed. So the
//! old points stay where they were, and the fresh groups only tell where new points form one of their own.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::counted::Request;
use super::network::Network;
use super::partition::Partition;
use super::sums::Sums;
use crate::assign::NO_EXEMPLAR as NONE;

/// A node, and the earlier group of one of its points.
pub(super) type Vote = [u32; 2];

/// The nodes of a network, in groups that were found afresh and in their earlier ones.
pub(super) struct Continued<'a> {
    network: &'a Network,
    fresh: &'a Partition,
    /// Each node's earlier group, or [`NONE`].
    old: Vec<u32>,
    /// A new group has the label of a fresh one, plus this.
    first_new: u32,
    /// The fresh groups that have few old points and are the seat of no old group, the largest first.
    novel: Vec<u32>,
}

impl<'a> Continued<'a> {
    /// No group may span two `homes`. `None` if most points are new, since the others then say too little.
    pub fn new(
        network: &'a Network,
        fresh: &'a Partition,
        homes: &Partition,
        votes: &[Vote],
    ) -> Option<Self> {
        let share = votes.len() as f64 / network.points();
        if share < 0.5 {
            return None;
        }
        let mut old = commonest(network.len(), votes.iter().copied());
        let mut numbers: Vec<_> = old.iter().copied().filter(|&number| number != NONE).collect();
        numbers.sort_unstable();
        numbers.dedup();
        for group in old.iter_mut().filter(|group| **group != NONE) {
            *group = numbers.partition_point(|number| number < group) as u32;
        }
        let pairs = old.iter().zip(&homes.labels).map(|(&group, &home)| [group, home]);
        let main_homes = commonest(numbers.len(), pairs);
        for (group, home) in old.iter_mut().zip(&homes.labels) {
            if main_homes.get(*group as usize) != Some(home) {
                *group = NONE;
            }
        }
        let (sizes, mut known) = (network.sizes(fresh), vec![0.0; fresh.count]);
        votes.iter().for_each(|&[node, _]| known[fresh.labels[node as usize] as usize] += 1.0);
        let is_novel = |&g: &u32| 2.0 * known[g as usize] < share * f64::from(sizes[g as usize]);
        let mut novel: Vec<_> = (0..fresh.count as u32).filter(is_novel).collect();
        novel.sort_by_key(|&group| Reverse(sizes[group as usize]));
        // An old group has its seat in the fresh one with most of its points. A small one may have grown
        // there, as when one record gets several duplicates.
        let pairs = || old.iter().zip(&fresh.labels);
        let seats = commonest(numbers.len(), pairs().map(|(&old, &fresh)| [old, fresh]));
        let seated = pairs()
            .filter(|&(&old, fresh)| is_novel(fresh) && seats.get(old as usize) == Some(fresh));
        let heirs = commonest(fresh.count, seated.map(|(&old, &fresh)| [fresh, old]));
        for (old, &fresh) in old.iter_mut().zip(&fresh.labels).filter(|pair| *pair.0 == NONE) {
            *old = heirs[fresh as usize];
        }
        novel.retain(|&group| heirs[group as usize] == NONE);
        Some(Self { network, fresh, old, first_new: numbers.len() as u32, novel })
    }

    /// The earlier groups, and as many new ones as the data suggests.
    pub fn suggested(&self) -> Partition {
        self.grown(&self.novel, &[]).compacted()
    }

    /// As many groups as the fresh ones of a `request`, if the earlier ones allow that.
    pub fn counted(&self, request: Request) -> Option<Partition> {
        let used = |groups: &Partition| groups.compacted().count;
        let (plain, wanted) = (self.grown(&[], &[]), self.fresh.count);
        if used(&plain) == wanted {
            return Some(plain.compacted());
        }
        // Each new component needs one group, and further ones are a matter of room.
        let (sizes, components) = (self.network.sizes(&plain), self.network.components());
        let (homes, mut is_led) = (self.fresh.within(&components), vec![false; components.count]);
        let (mut founded, spare): (Vec<u32>, Vec<u32>) = self.novel.iter().partition(|&&group| {
            sizes[(self.first_new + group) as usize] > 0
                && !std::mem::replace(&mut is_led[homes.labels[group as usize] as usize], true)
        });
        let mut is_dissolved = Vec::new();
        match wanted.checked_sub(used(&self.grown(&founded, &[]))) {
            Some(room) => founded.extend(spare.iter().take(room)),
            // A fragment that new edges have tied to the rest would now take a place.
            None => is_dissolved.extend(sizes.iter().map(|&size| request.is_fragment(size))),
        }
        Some(self.grown(&founded, &is_dissolved).compacted()).filter(|all| all.count == wanted)
    }

    /// The new nodes of the `founded` fresh groups stay together. The other new ones, and those of
    /// the earlier groups that are marked as dissolved, join the group that they are most tied to.
    fn grown(&self, founded: &[u32], is_dissolved: &[bool]) -> Partition {
        let mut is_founded = vec![false; self.fresh.count];
        founded.iter().for_each(|&group| is_founded[group as usize] = true);
        let open = self.first_new + self.fresh.count as u32;
        let label = |(&old, &fresh): (&u32, &u32)| match old {
            NONE if is_founded[fresh as usize] => self.first_new + fresh,
            NONE => open,
            _ if is_dissolved.get(old as usize) == Some(&true) => open,
            _ => old,
        };
        let mut labels: Vec<_> = self.old.iter().zip(&self.fresh.labels).map(label).collect();
        self.spread(&mut labels, open);
        // What no edge ties to a group goes with its fresh group.
        let pairs = self.fresh.labels.iter().zip(&labels).filter(|pair| *pair.1 != open);
        let usual = commonest(self.fresh.count, pairs.map(|(&fresh, &label)| [fresh, label]));
        for (label, &fresh) in labels.iter_mut().zip(&self.fresh.labels) {
            match usual[fresh as usize] {
                _ if *label != open => {}
                NONE => *label = self.first_new + fresh,
                usual => *label = usual,
            }
        }
        Partition { labels, count: open as usize }
    }

    /// Label propagation to the nodes that are `open`. Each move adds weight within the groups, so it ends.
    fn spread(&self, labels: &mut [u32], open: u32) {
        let is_free: Vec<_> = labels.iter().map(|&label| label == open).collect();
        let mut queue: VecDeque<_> = (0..labels.len()).filter(|&node| is_free[node]).collect();
        let (mut is_queued, mut sums) = (is_free.clone(), Sums::new(open as usize + 1));
        while let Some(node) = queue.pop_front() {
            is_queued[node] = false;
            self.network.add_edges(node as u32, labels, &mut sums);
            let own = labels[node];
            let ties = sums.drain().filter(|&(label, _)| label != open);
            let best = ties.max_by_key(|&(label, weight)| (weight, label == own));
            let Some((label, _)) = best.filter(|&(label, _)| label != own) else { continue };
            labels[node] = label;
            for k in self.network.edges(node as u32).map(|(k, _)| k as usize) {
                if is_free[k] && labels[k] != label && !std::mem::replace(&mut is_queued[k], true) {
                    queue.push_back(k);
                }
            }
        }
    }
}

/// For each of so many `keys`, the value that most `pairs` give it, or [`NONE`]. Other keys are left out.
fn commonest(keys: usize, pairs: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut pairs: Vec<_> = pairs.filter(|pair| (pair[0] as usize) < keys).collect();
    pairs.sort_unstable();
    let mut best = vec![(0, NONE); keys];
    for run in pairs.chunk_by(PartialEq::eq) {
        let [key, value] = run[0];
        best[key as usize] = best[key as usize].max((run.len(), value));
    }
    best.into_iter().map(|(_, value)| value).collect()
}
