//! Streams the rows of all processes through the first, in the order of their keys.

use std::ops::Range;

use bytemuck::Pod;

use super::{Lists, Share};

/// The first process holds up to twice as many rows at a time.
const WINDOW: usize = 1 << 15;

impl Share {
    /// Each process has rows with ascending `keys`, of which `rows` gives a range. The first process
    /// `take`s the rows of all, a window at a time.
    pub fn all_merge<K: Pod + Ord, T: Pod>(
        &self,
        keys: &[K],
        mut rows: impl FnMut(Range<usize>) -> Lists<T>,
        mut take: impl FnMut(&[&[T]]),
    ) {
        let (rank, ranks) = self.rank();
        let own: Vec<_> = keys.iter().copied().step_by(WINDOW.div_ceil(ranks)).collect();
        let mut sample = self.all_gather(&own);
        sample.sort_unstable();
        let limits = sample.iter().step_by(ranks).skip(1);
        let ends = limits.map(|limit| keys.partition_point(|key| key < limit));
        let mut start = 0;
        for end in ends.chain([keys.len()]) {
            let Lists { lengths, items } = rows(start..end);
            let sizes = self.all_collect(vec![[lengths.len(), items.len()]], |_| 1).concat();
            let keys = self.all_collect(keys[start..end].into(), |rank| sizes[rank][0]);
            let lengths = self.all_collect(lengths, |rank| sizes[rank][0]);
            let items = self.all_collect(items, |rank| sizes[rank][1]);
            let parts = lengths.into_iter().zip(items);
            let parts: Vec<_> = parts.map(|(lengths, items)| Lists { lengths, items }).collect();
            let mut rows: Vec<_> =
                keys.iter().flatten().zip(parts.iter().flat_map(Lists::iter)).collect();
            // This sort merges the runs that it finds.
            rows.sort_by_key(|&(key, _)| key);
            if rank == 0 {
                take(&rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>());
            }
            start = end;
        }
    }

    /// The first process `take`s the `value` of every point of the whole graph, in their order.
    pub fn all_in_order<T: Pod>(
        &self,
        points: usize,
        value: impl Fn(usize) -> T,
        mut take: impl FnMut(T),
    ) {
        if self.is_whole() {
            return (0..points).map(value).for_each(take);
        }
        let (mut own, whole) = (self.own(points).peekable(), self.whole_points(points));
        for start in (0..whole).step_by(2 * WINDOW) {
            let end = whole.min(start + 2 * WINDOW);
            let inside = std::iter::from_fn(|| own.next_if(|&i| (self.number(i) as usize) < end));
            let (numbers, values): (Vec<_>, _) = inside.map(|i| (self.number(i), value(i))).unzip();
            let lengths = self.all_collect(vec![numbers.len()], |_| 1).concat();
            let numbers = self.all_collect(numbers, |rank| lengths[rank]);
            let values = self.all_collect(values, |rank| lengths[rank]);
            let mut window = vec![T::zeroed(); lengths.iter().sum()];
            for (&number, &value) in numbers.iter().flatten().zip(values.iter().flatten()) {
                window[number as usize - start] = value;
            }
            window.into_iter().for_each(&mut take);
        }
    }

    /// The `value` of every point of the whole graph. The vector is empty but in the first process.
    pub fn all_on_first<T: Pod>(&self, points: usize, value: impl Fn(usize) -> T) -> Vec<T> {
        let mut all = Vec::new();
        self.all_in_order(points, value, |value| all.push(value));
        all
    }

    /// The `value` of every point of the whole graph, in every process.
    pub fn all_whole<T: Pod>(&self, points: usize, value: impl Fn(usize) -> T) -> Vec<T> {
        self.all_gather(&self.all_on_first(points, value))
    }

    /// On the first process, the `items` of all, one after the other by rank.
    pub(crate) fn all_to_first<T: Pod>(&self, items: Vec<T>) -> Vec<T> {
        let lengths = self.all_each(items.len());
        self.all_collect(items, |rank| lengths[rank]).concat()
    }

    /// Sends `items` to the first process, which knows each one's `length`.
    fn all_collect<T: Pod>(&self, items: Vec<T>, length: impl Fn(usize) -> usize) -> Vec<Vec<T>> {
        let (mut parcels, is_first) = (self.parcels(), self.rank().0 == 0);
        parcels[0] = items;
        self.all_swap(parcels, |rank| if is_first { length(rank) } else { 0 })
    }
}
