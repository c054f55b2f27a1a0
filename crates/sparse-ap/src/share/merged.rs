//! Streams the rows of all processes through the first, in the order of their keys.

use std::ops::Range;

use bytemuck::Pod;

use super::halo::Share;
use super::ranks::Ranks;
use super::route::Lists;

/// The first process holds up to twice as many rows at a time.
const WINDOW: usize = 1 << 15;

impl Ranks {
    /// Each process has rows with ascending `keys`, of which `rows` gives a range. The first process
    /// `take`s the rows of all, a window at a time.
    pub fn merge<K: Pod + Ord, T: Pod>(
        &self,
        keys: &[K],
        mut rows: impl FnMut(Range<usize>) -> Lists<T>,
        mut take: impl FnMut(&[&[T]]),
    ) {
        let own: Vec<_> = keys.iter().copied().step_by(WINDOW.div_ceil(self.size())).collect();
        let mut sample = self.gather(&own);
        sample.sort_unstable();
        let limits = sample.iter().step_by(self.size()).skip(1);
        let ends = limits.map(|limit| keys.partition_point(|key| key < limit));
        let mut start = 0;
        for end in ends.chain([keys.len()]) {
            let Lists { lengths, items } = rows(start..end);
            let sizes = self.collect(vec![[lengths.len(), items.len()]], |_| 1).concat();
            let keys = self.collect(keys[start..end].into(), |rank| sizes[rank][0]);
            let lengths = self.collect(lengths, |rank| sizes[rank][0]);
            let items = self.collect(items, |rank| sizes[rank][1]);
            let parts = lengths.into_iter().zip(items);
            let parts: Vec<_> = parts.map(|(lengths, items)| Lists { lengths, items }).collect();
            let mut rows: Vec<_> =
                keys.iter().flatten().zip(parts.iter().flat_map(Lists::iter)).collect();
            // This sort merges the runs that it finds.
            rows.sort_by_key(|&(key, _)| key);
            if self.is_first() {
                take(&rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>());
            }
            start = end;
        }
    }

    /// On the first process, the `items` of all, one after the other by rank.
    pub(crate) fn to_first<T: Pod>(&self, items: Vec<T>) -> Vec<T> {
        let lengths = self.each(items.len());
        self.collect(items, |rank| lengths[rank]).concat()
    }

    /// Sends `items` to the first process, which knows each one's `length`.
    fn collect<T: Pod>(&self, items: Vec<T>, length: impl Fn(usize) -> usize) -> Vec<Vec<T>> {
        let mut parcels = self.parcels();
        parcels[0] = items;
        self.swap(parcels, |rank| if self.is_first() { length(rank) } else { 0 })
    }
}

impl Share {
    /// The first process `take`s the `value` of every point of the whole graph, in their order.
    pub fn in_order<T: Pod>(
        &self,
        ranks: &Ranks,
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
            let lengths = ranks.collect(vec![numbers.len()], |_| 1).concat();
            let numbers = ranks.collect(numbers, |rank| lengths[rank]);
            let values = ranks.collect(values, |rank| lengths[rank]);
            let mut window = vec![T::zeroed(); lengths.iter().sum()];
            for (&number, &value) in numbers.iter().flatten().zip(values.iter().flatten()) {
                window[number as usize - start] = value;
            }
            window.into_iter().for_each(&mut take);
        }
    }

    /// The `value` of every point of the whole graph. The vector is empty but in the first process.
    pub fn on_first<T: Pod>(
        &self,
        ranks: &Ranks,
        points: usize,
        value: impl Fn(usize) -> T,
    ) -> Vec<T> {
        let mut all = Vec::new();
        self.in_order(ranks, points, value, |value| all.push(value));
        all
    }

    /// The `value` of every point of the whole graph, in every process.
    pub fn whole<T: Pod>(
        &self,
        ranks: &Ranks,
        points: usize,
        value: impl Fn(usize) -> T,
    ) -> Vec<T> {
        ranks.gather(&self.on_first(ranks, points, value))
    }
}
