//! Each point's best few exemplars, where joining one has a price as well.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Length, Paths};
use crate::error::Error;
use crate::similarities::Similarities;

impl Paths {
    /// Each point's paths to the `count` `exemplars` whose cost and price add up to least, and maybe to some more.
    ///
    /// It is one search from all exemplars, in the order of those sums. An exemplar's search ends at a point
    /// where `count` others are better, and will stay so however far the path goes on.
    #[doc(hidden)]
    pub fn priced(&self, exemplars: &[(u32, f64)], count: usize) -> Result<Similarities, Error> {
        let lowest = exemplars.iter().map(|exemplar| exemplar.1).fold(f64::INFINITY, f64::min);
        // Sums are not negative, so their bits are in their order.
        let entry = |point: u32, source: u32, length: f64| {
            let sum = self.length.cost(length) + (exemplars[source as usize].1 - lowest);
            Reverse((sum.to_bits(), length.to_bits(), point, source))
        };
        let is_squared = matches!(self.length, Length::Squared { .. });
        let is_beaten = |found: &[(u32, f64)], source: u32, length: f64| {
            found.iter().any(|other| other.0 == source)
                || found.iter().filter(|other| !is_squared || other.1 <= length).count() >= count
        };
        let start = |(source, &(k, _)): (u32, &(u32, f64))| {
            entry(self.order.numbers[k as usize], source, 0.0)
        };
        let mut heap: BinaryHeap<_> = (0..).zip(exemplars).map(start).collect();
        let mut found = vec![Vec::new(); self.points()];
        while let Some(Reverse((_, length, point, source))) = heap.pop() {
            let length = f64::from_bits(length);
            if is_beaten(&found[point as usize], source, length) {
                continue;
            }
            self.cancel.check()?;
            found[point as usize].push((source, length));
            for (next, step) in self.rows.entries(point as usize) {
                if !is_beaten(&found[next as usize], source, length + step) {
                    heap.push(entry(next, source, length + step));
                }
            }
        }
        Similarities::generated(self.points(), self.points() * count, |i| {
            let paths = found[self.order.numbers[i as usize] as usize].iter();
            paths.map(move |&(source, length)| {
                (i, exemplars[source as usize].0, self.length.similarity(length))
            })
        })
    }
}
