//! A set of exemplars with what each point gains from it, and how to take the best of two.

use rayon::prelude::*;

use crate::gains::Gains;
use crate::groups::Groups;

/// The exemplar of a point that stands alone because no edge leads to one.
pub(super) const ALONE: u32 = u32::MAX;

/// Each renumbered point's exemplar and gain.
#[derive(Clone, Debug)]
pub struct Solution {
    pub(super) exemplars: Vec<u32>,
    pub(super) gains: Vec<f64>,
}

impl Solution {
    pub fn new(gains: &Gains, is_exemplar: &[bool]) -> Self {
        let rows = gains.rows();
        let choose = |i: usize| {
            if is_exemplar[i] {
                return (i as u32, 0.0);
            }
            // Gains are positive, so their bits order as they do, and integers select without a branch.
            let (mut exemplar, mut best) = (ALONE, 0);
            for (k, gain) in rows.entries(i) {
                let offer = gain.to_bits() * u64::from(is_exemplar[k as usize]);
                exemplar = std::hint::select_unpredictable(offer > best, k, exemplar);
                best = best.max(offer);
            }
            (exemplar, f64::from_bits(best))
        };
        let (exemplars, gains) = rows.par_rows().map(choose).unzip();
        Self { exemplars, gains }
    }

    /// The net similarity, up to a shift and a scale that depend on the problem alone.
    pub fn value(&self) -> f64 {
        self.gains.iter().sum()
    }

    /// Whether each point was chosen as an exemplar. Those that stand alone were not.
    pub fn is_exemplar(&self) -> Vec<bool> {
        (0..).zip(&self.exemplars).map(|(i, &k)| i == k).collect()
    }

    /// Takes over every part of `other` that is better.
    pub fn absorb(&mut self, other: &Self) {
        for i in self.improvements(other) {
            self.exemplars[i] = other.exemplars[i];
            self.gains[i] = other.gains[i];
        }
    }

    /// The points that should switch to their exemplar in `other`.
    ///
    /// Exemplars that only one side has fall into groups that share no point, so each group can be
    /// taken from either side, whatever the others do.
    pub(super) fn improvements(&self, other: &Self) -> Vec<usize> {
        let (ours, theirs) = (&self.exemplars, &other.exemplars);
        let is_disputed = |k: u32| k != ALONE && (ours[k as usize] == k) != (theirs[k as usize] == k);
        let changed: Vec<_> = (0..ours.len()).filter(|&i| ours[i] != theirs[i]).collect();
        let mut groups = Groups::new(ours.len());
        for &i in &changed {
            for k in [ours[i], theirs[i]].into_iter().filter(|&k| is_disputed(k)) {
                groups.join(i as u32, k);
            }
        }
        let mut advantages = vec![0.0; ours.len()];
        for &i in &changed {
            advantages[groups.root(i as u32) as usize] += other.gains[i] - self.gains[i];
        }
        changed.into_iter().filter(|&i| advantages[groups.root(i as u32) as usize] > 0.0).collect()
    }
}
