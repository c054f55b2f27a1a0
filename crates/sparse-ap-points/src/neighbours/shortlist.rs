//! One query's nearest points so far.

use super::Collector;

/// A point whose separation from the query is known to lie between two values.
#[derive(Clone, Copy)]
struct Bracketed {
    low: f64,
    high: f64,
    point: u32,
}

/// Collects entries, and thins them out now and then, which beats a heap at every size.
pub(super) struct Shortlist {
    entries: Vec<Bracketed>,
    pub count: usize,
    /// The query itself, if it is among the points.
    skipped: Option<u32>,
    next_thinning: usize,
    /// A point that is not nearer than this is not needed.
    pub limit: f64,
}

impl Shortlist {
    pub fn new(count: usize, skipped: Option<u32>) -> Self {
        Self {
            entries: Vec::with_capacity(5 * count / 2 + 8),
            count,
            skipped,
            next_thinning: count,
            limit: f64::INFINITY,
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.count, self.skipped);
    }

    /// The limit, with the latest entries counted.
    pub fn tightened(&mut self) -> f64 {
        if self.entries.len() > self.count {
            self.limit = self.keep_nearest();
        }
        self.limit
    }

    fn thin(&mut self, exact: impl Fn(u32) -> f64) {
        self.limit = self.keep_nearest();
        if self.entries.len() > self.count + self.count / 2 + 4 {
            self.resolve(exact);
        }
        self.next_thinning =
            self.entries.len() + if self.count > 32 { self.count } else { self.count.div_ceil(2) };
    }

    /// Drops the entries that cannot be among the nearest, and returns the limit that shows it.
    fn keep_nearest(&mut self) -> f64 {
        let key = |entry: &Bracketed| entry.high.to_bits();
        let limit = self.entries.select_nth_unstable_by_key(self.count - 1, key).1.high;
        let mut kept = self.count;
        for place in self.count..self.entries.len() {
            self.entries[kept] = self.entries[place];
            kept += usize::from(self.entries[place].low < limit);
        }
        self.entries.truncate(kept);
        limit
    }

    fn resolve(&mut self, exact: impl Fn(u32) -> f64) {
        for entry in self.entries.iter_mut().filter(|entry| entry.low < entry.high) {
            entry.low = exact(entry.point);
            entry.high = entry.low;
        }
        if self.entries.len() >= self.count {
            self.limit = self.keep_nearest();
        }
    }

    /// The nearest points, in no particular order.
    pub fn points(mut self, exact: impl Fn(u32) -> f64) -> impl Iterator<Item = u32> {
        if self.entries.len() > self.count {
            self.keep_nearest();
        }
        if self.entries.len() > self.count {
            self.resolve(exact);
        }
        self.entries.into_iter().map(|entry| entry.point)
    }

    /// The nearest points and their separations, in no particular order.
    pub fn finish(mut self, exact: impl Fn(u32) -> f64) -> Vec<(u32, f64)> {
        if self.entries.len() > self.count {
            self.keep_nearest();
        }
        self.resolve(exact);
        self.entries.iter().map(|entry| (entry.point, entry.low)).collect()
    }
}

impl Collector for Shortlist {
    #[inline]
    fn limit(&self) -> f64 {
        self.limit
    }

    #[inline]
    fn offer(&mut self, point: u32, low: f64, high: f64, exact: impl Fn(u32) -> f64) {
        if low < self.limit && Some(point) != self.skipped {
            self.entries.push(Bracketed { low, high, point });
            if self.entries.len() >= self.next_thinning {
                self.thin(exact);
            }
        }
    }
}
