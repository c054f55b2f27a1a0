//! Reaches a given number of exemplars, and moves them across the whole tile.

use std::collections::BinaryHeap;

use crate::quantile::key_of;
use crate::search::descent::MOST_ROUNDS;
use crate::search::solution::Solution;

/// A relocation prices every point, which moving fewer than one exemplar in this many does not repay.
const EXEMPLARS_PER_MOVE: usize = 200;

/// Points by what adding or dropping them gained when that was last worked out.
type Queue = BinaryHeap<(u64, u32)>;

impl Solution<'_> {
    /// Goes to the nearest local optimum with `count` exemplars, or with as few more as dropping them reaches.
    pub fn reach(&mut self, count: usize) {
        // Swaps may free exemplars that could not go before.
        let mut before = None;
        loop {
            self.recount(count);
            self.descend_with_count();
            let exemplars = self.exemplars().count();
            if exemplars <= count || before.replace(exemplars) == Some(exemplars) {
                break;
            }
        }
    }

    /// Adds or drops the best exemplars until there are `count`, or until a point would be left without any.
    pub fn recount(&mut self, count: usize) {
        for i in 0..self.tile.points() {
            if self.is_alone(i) {
                self.flip(i as u32);
            }
        }
        let exemplars = self.exemplars().count();
        if exemplars != count {
            let mut queue = self.queue(exemplars > count);
            for _ in 0..exemplars.abs_diff(count) {
                let Some((k, _)) = self.best(&mut queue, exemplars > count) else { break };
                self.flip(k);
            }
        }
    }

    /// Descends by swaps, near and far.
    fn descend_with_count(&mut self) {
        self.descend();
        for _ in 0..MOST_ROUNDS {
            let moved = self.relocate();
            self.descend_from(self.disturbed());
            if moved <= self.exemplars().count() / EXEMPLARS_PER_MOVE {
                break;
            }
        }
    }

    /// What to take off every opening cost, so that about as many exemplars would be added as dropped.
    pub fn neutral_discount(&self) -> f64 {
        let few = 1 + self.exemplars().count() / 50;
        let [added, dropped] = [false, true].map(|of_exemplars| {
            let mut queue = self.queue(of_exemplars);
            (0..few).map_while(|_| self.best(&mut queue, of_exemplars)).last().map(|(_, gain)| gain)
        });
        match (added, dropped) {
            (Some(added), Some(dropped)) => (-added).midpoint(dropped),
            (Some(added), None) => -added - added.abs().max(1.0),
            (None, dropped) => dropped.unwrap_or(0.0),
        }
    }

    /// Moves exemplars from where they are missed least to where they help most, and says how many.
    fn relocate(&mut self) -> usize {
        let (mut additions, mut drops) = (self.queue(false), self.queue(true));
        let (mut failures, mut moved) = (0, 0);
        while failures < self.tile.tuning.search.failures
            && let Some((added, gain)) = self.best(&mut additions, false)
        {
            let mark = self.touched.len();
            self.flip(added);
            match self.best(&mut drops, true) {
                Some((dropped, loss)) if gain + loss > self.tolerance(added) => {
                    self.flip(dropped);
                    (failures, moved) = (0, moved + 1);
                }
                other => {
                    self.flip(added);
                    self.touched.truncate(mark);
                    drops.extend(other.map(|(k, loss)| (key_of(loss), k)));
                    failures += 1;
                }
            }
        }
        moved
    }

    fn queue(&self, of_exemplars: bool) -> Queue {
        self.queue_of(|k| self.is_exemplar[k as usize] == of_exemplars)
    }

    /// The flips of the points that are `wanted`.
    pub fn queue_of(&self, wanted: impl Fn(u32) -> bool) -> Queue {
        let points: Vec<_> = (0..self.tile.points() as u32).filter(|&k| wanted(k)).collect();
        let gains = self.priced(&points, |k, _| Some(self.flip_gain(k)));
        gains.into_iter().map(|(k, gain)| (key_of(gain), k)).collect()
    }

    /// Takes out the best addition, or the best drop that leaves no point alone.
    fn best(&self, queue: &mut Queue, of_exemplars: bool) -> Option<(u32, f64)> {
        let wanted = |k: u32| self.is_exemplar[k as usize] == of_exemplars;
        std::iter::from_fn(|| self.best_of(queue, wanted))
            .find(|&(k, _)| !of_exemplars || !self.is_irreplaceable(k))
    }

    /// Takes out the best flip that is still `wanted`.
    pub fn best_of(&self, queue: &mut Queue, wanted: impl Fn(u32) -> bool) -> Option<(u32, f64)> {
        self.best_by(queue, |k| wanted(k).then(|| self.flip_gain(k)))
    }

    /// Takes out the best point that still has a `worth`. Flips mostly make each other less attractive,
    /// so an entry that stays on top after being priced anew is the best one.
    pub fn best_by(
        &self,
        queue: &mut Queue,
        worth: impl Fn(u32) -> Option<f64>,
    ) -> Option<(u32, f64)> {
        while let Some((_, k)) = queue.pop().filter(|_| !self.is_cancelled()) {
            let Some(gain) = worth(k) else { continue };
            if queue.peek().is_none_or(|&(next, _)| next <= key_of(gain)) {
                return Some((k, gain));
            }
            queue.push((key_of(gain), k));
        }
        None
    }

    /// Whether dropping the exemplar `k` would leave a point alone.
    fn is_irreplaceable(&self, k: u32) -> bool {
        let depends = |i: usize| {
            self.choices[i].exemplar == k
                && self.choices[i].second == self.fallbacks[i]
                && self.tile.stands_alone(i)
        };
        self.tile.columns.row(k as usize).0.iter().any(|&i| depends(i as usize))
    }
}
