//! Nodes in numbered parts.

use crate::sets::DisjointSets;

/// Labels from 0 to below `count`.
#[derive(Clone, Debug)]
pub(super) struct Partition {
    pub labels: Vec<u32>,
    pub count: usize,
}

impl Partition {
    /// Each node in a part of its own.
    pub fn singles(nodes: usize) -> Self {
        Self { labels: (0..nodes as u32).collect(), count: nodes }
    }

    /// Numbers the `keys`, which are below `bound`, in the order of their first use.
    pub fn numbered(keys: impl Iterator<Item = u32>, bound: usize) -> Self {
        let (mut numbers, mut count) = (vec![None; bound], 0);
        let label = |key: u32| {
            *numbers[key as usize].get_or_insert_with(|| {
                count += 1;
                count as u32 - 1
            })
        };
        Self { labels: keys.map(label).collect(), count }
    }

    pub fn of_sets(sets: &mut DisjointSets, nodes: usize) -> Self {
        Self::numbered((0..nodes as u32).map(|node| sets.root(node)), nodes)
    }

    /// The same parts, without the numbers that no node has.
    pub fn compacted(&self) -> Self {
        Self::numbered(self.labels.iter().copied(), self.count)
    }

    /// Each node's label in a partition of these labels.
    pub fn then(&self, above: &Self) -> Self {
        let labels = self.labels.iter().map(|&label| above.labels[label as usize]).collect();
        Self { labels, count: above.count }
    }

    /// For each part, the label that its nodes have in a `coarser` partition of the same nodes.
    pub fn within(&self, coarser: &Self) -> Self {
        let mut labels = vec![0; self.count];
        for (&part, &label) in self.labels.iter().zip(&coarser.labels) {
            labels[part as usize] = label;
        }
        Self { labels, count: coarser.count }
    }
}
