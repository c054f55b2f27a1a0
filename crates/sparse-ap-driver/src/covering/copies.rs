//! Which of some equal rows leads.

use sparse_ap::assign::Assignment;

use crate::problem::Problem;
use crate::roles::Role;
use crate::within::Within;

/// Only the first of equal rows can lead others, so it stands in for the one with the highest priority.
pub(super) struct StandIns {
    /// For each first row, the one that leads in its place.
    best: Vec<u32>,
}

impl StandIns {
    /// Also gives each first row the priority of its best copy.
    pub fn new(problem: &Problem<'_>, originals: &[u32], mut within: Within) -> (Self, Within) {
        let (mut best, priorities) =
            ((0..originals.len() as u32).collect::<Vec<_>>(), &mut within.priorities);
        for (copy, &original) in (0..).zip(originals).take(priorities.len()) {
            if priorities[copy as usize] > priorities[original as usize]
                && [copy, original].iter().all(|&k| problem.role(k) == Role::Free)
            {
                priorities[original as usize] = priorities[copy as usize];
                best[original as usize] = copy;
            }
        }
        (Self { best }, within)
    }

    /// With the best copy in the place of each first row that leads.
    pub fn replaced(&self, Assignment { exemplars, mut similarities }: Assignment) -> Assignment {
        let leader = |&k: &u32| match self.best.get(k as usize) {
            Some(&best) if exemplars[best as usize] != best => best,
            _ => k,
        };
        let mut replaced: Vec<_> = exemplars.iter().map(leader).collect();
        for k in (0..self.best.len() as u32).filter(|&k| exemplars[k as usize] == k) {
            similarities.swap(k as usize, leader(&k) as usize);
            replaced[leader(&k) as usize] = leader(&k);
        }
        Assignment { exemplars: replaced, similarities }
    }
}

/// A copy that leads without its first row would cover points that it has no edges from.
pub(super) fn prefer_originals(problem: &Problem<'_>, originals: &[u32], is_exemplar: &mut [bool]) {
    for (copy, &original) in originals.iter().enumerate() {
        if !is_exemplar[original as usize] && problem.role(copy as u32) == Role::Free {
            is_exemplar.swap(copy, original as usize);
        }
    }
}
