//! Descent with a fixed number of exemplars.

use std::collections::BinaryHeap;

use super::walk::{TOLERANCE, Walk};
use crate::quantile::key_of;

/// Pairs of far-apart moves that may fail in a row before no more are tried.
const PATIENCE: usize = 8;
const MOST_ROUNDS: usize = 20;

/// Points by what adding or dropping them gained when that was last worked out.
type Queue = BinaryHeap<(u64, u32)>;

impl Walk<'_> {
    /// Reaches `count` exemplars greedily, or stops where a point would be left without any, and then swaps.
    pub fn descend_with_count(&mut self, count: usize) {
        let points = self.state.choices.len();
        for i in 0..points {
            if self.state.is_alone(i) {
                self.flip(i as u32);
            }
        }
        let exemplars = self.state.is_exemplar.iter().filter(|&&is| is).count();
        if exemplars != count {
            let mut queue = self.queue(exemplars > count);
            for _ in 0..exemplars.abs_diff(count) {
                let Some((k, _)) = self.best(&mut queue, exemplars > count) else { break };
                self.flip(k);
            }
        }
        self.descend((0..points as u32).collect());
        for _ in 0..MOST_ROUNDS {
            let moved = self.relocate();
            let candidates = self.disturbed();
            self.descend(candidates);
            // Each round prices every point, which a few moves among very many do not repay.
            if moved <= count / 200 {
                break;
            }
        }
    }

    /// Halfway between the levels at which some exemplars would be added and as many dropped.
    pub fn neutral_level(&mut self) -> f64 {
        let few = 1 + self.state.is_exemplar.iter().filter(|&&is| is).count() / 50;
        let [added, dropped] = [false, true].map(|of_exemplars| {
            let mut queue = self.queue(of_exemplars);
            (0..few).map_while(|_| self.best(&mut queue, of_exemplars)).last().map(|(_, gain)| gain)
        });
        match (added, dropped) {
            (Some(added), Some(dropped)) => (-added).midpoint(dropped),
            (Some(added), None) => -2.0 * added.abs(),
            (None, dropped) => dropped.unwrap_or(0.0),
        }
    }

    /// Moves exemplars from where they are missed least to where they help most, and says how many.
    fn relocate(&mut self) -> usize {
        let (mut additions, mut drops) = (self.queue(false), self.queue(true));
        let (mut failures, mut moved) = (0, 0);
        while failures < PATIENCE
            && let Some((added, gain)) = self.best(&mut additions, false)
        {
            let mark = self.changed.len();
            self.flip(added);
            match self.best(&mut drops, true) {
                Some((dropped, loss)) if gain + loss > TOLERANCE => {
                    self.flip(dropped);
                    (failures, moved) = (0, moved + 1);
                }
                other => {
                    self.flip(added);
                    self.changed.truncate(mark);
                    drops.extend(other.map(|(k, loss)| (key_of(loss), k)));
                    failures += 1;
                }
            }
        }
        moved
    }

    fn queue(&mut self, of_exemplars: bool) -> Queue {
        let is_exemplar = &self.state.is_exemplar;
        let points: Vec<_> = (0..is_exemplar.len() as u32)
            .filter(|&k| is_exemplar[k as usize] == of_exemplars)
            .collect();
        let gains = self.priced(&points, f64::NEG_INFINITY, |state, k, _| state.flip_gain(k));
        gains.into_iter().map(|(k, gain)| (key_of(gain), k)).collect()
    }

    /// Takes out the best flip. Flips mostly make each other less attractive, so an entry that stays
    /// on top after being priced anew is the best one.
    fn best(&mut self, queue: &mut Queue, of_exemplars: bool) -> Option<(u32, f64)> {
        while let Some((_, k)) = queue.pop() {
            if self.state.is_exemplar[k as usize] != of_exemplars {
                continue;
            }
            let gain = self.state.flip_gain(k);
            if queue.peek().is_some_and(|&(next, _)| next > key_of(gain)) {
                queue.push((key_of(gain), k));
            } else if !of_exemplars || !self.state.is_irreplaceable(k) {
                return Some((k, gain));
            }
        }
        None
    }
}
