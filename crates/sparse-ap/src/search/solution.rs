//! A set of exemplars with what each point gains from it, and how to take the best of two.

use rayon::prelude::*;

use super::Goal;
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
    /// At level 0.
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

    /// How far this is from every point having its best edge: a cost that no shift or scale of the
    /// input changes, against which progress can be measured. Exemplars gain `level`.
    pub fn shortfall(&self, gains: &Gains, level: f64) -> f64 {
        let gain = |i: usize| if self.leads(i) { level } else { self.gains[i] };
        let (share, peaks) = (gains.share(), gains.peaks());
        share.all_sum(share.rows(peaks.len()).map(|i| peaks[i].max(level) - gain(i)).sum())
    }

    pub(crate) fn gains(&self) -> &[f64] {
        &self.gains
    }

    /// Whether each point was chosen as an exemplar. Those that stand alone were not.
    pub fn is_exemplar(&self) -> Vec<bool> {
        (0..).zip(&self.exemplars).map(|(i, &k)| i == k).collect()
    }

    /// The exemplars, and the points that stand alone.
    pub fn clusters(&self) -> usize {
        (0..self.exemplars.len()).filter(|&i| self.leads(i)).count()
    }

    pub(crate) fn leads(&self, i: usize) -> bool {
        self.exemplars[i] == i as u32 || self.exemplars[i] == ALONE
    }

    /// Takes over every part of `other` that serves `goal` better, and returns what that gains.
    ///
    /// Exemplars that only one side has fall into groups that share no point, so each group can be
    /// taken from either side, whatever the others do.
    pub fn recombine(&mut self, other: &Self, goal: Goal) -> f64 {
        let (ours, theirs) = (&self.exemplars, &other.exemplars);
        let is_disputed =
            |k: u32| k != ALONE && (ours[k as usize] == k) != (theirs[k as usize] == k);
        let changed: Vec<_> = (0..ours.len()).filter(|&i| ours[i] != theirs[i]).collect();
        let mut groups = Groups::new(ours.len());
        for &i in &changed {
            for k in [ours[i], theirs[i]].into_iter().filter(|&k| is_disputed(k)) {
                groups.join(i as u32, k);
            }
        }
        // A group's root is its lowest member, so it comes first and opens the group's part.
        let (mut parts, mut part_of) = (Vec::new(), vec![0u32; ours.len()]);
        for &i in &changed {
            let root = groups.root(i as u32) as usize;
            if root == i {
                part_of[i] = parts.len() as u32;
                parts.push(Component::default());
            }
            part_of[i] = part_of[root];
            let part = &mut parts[part_of[i] as usize];
            part.gain += other.gains[i] - self.gains[i];
            part.clusters += i32::from(other.leads(i)) - i32::from(self.leads(i));
        }
        let is_taken = match goal {
            Goal::Level(_) => parts.iter().map(|part| part.gain > 0.0).collect(),
            Goal::Count(_) => balanced_choice(&parts),
        };
        for i in changed.into_iter().filter(|&i| is_taken[part_of[i] as usize]) {
            (self.exemplars[i], self.gains[i]) = (other.exemplars[i], other.gains[i]);
        }
        gain_of(&parts, &is_taken)
    }
}

/// What taking one group of exemplars from the other side changes.
#[derive(Clone, Copy, Default)]
struct Component {
    gain: f64,
    clusters: i32,
}

fn gain_of(parts: &[Component], is_taken: &[bool]) -> f64 {
    parts.iter().zip(is_taken).filter(|(_, is)| **is).map(|(part, _)| part.gain).sum()
}

/// Parts that gain and together leave the number of clusters as it is.
fn balanced_choice(parts: &[Component]) -> Vec<bool> {
    let mut paired: Vec<_> =
        parts.iter().map(|part| part.clusters == 0 && part.gain > 0.0).collect();
    let all: Vec<_> = parts.iter().map(|part| part.clusters != 0 || part.gain > 0.0).collect();
    let best_first = |clusters: i32| {
        let mut places: Vec<_> =
            (0..parts.len()).filter(|&j| parts[j].clusters == clusters).collect();
        places.sort_by(|&a, &b| parts[b].gain.total_cmp(&parts[a].gain));
        places
    };
    let pairs = best_first(1).into_iter().zip(best_first(-1));
    for (more, fewer) in pairs.take_while(|&(a, b)| parts[a].gain + parts[b].gain > 0.0) {
        (paired[more], paired[fewer]) = (true, true);
    }
    let is_balanced = parts.iter().map(|part| part.clusters).sum::<i32>() == 0;
    if is_balanced && gain_of(parts, &all) > gain_of(parts, &paired) { all } else { paired }
}
