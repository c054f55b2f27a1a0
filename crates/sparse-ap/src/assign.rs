//! From a set of exemplars to each point's exemplar.

use rayon::prelude::*;

use crate::similarities::Similarities;

/// Stands for the exemplar of an orphan: a point with no exemplar among its neighbours.
pub const NO_EXEMPLAR: u32 = u32::MAX;

/// Each point's exemplar and its similarity to it, orphans allowed.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub exemplars: Vec<u32>,
    /// An exemplar's is its preference, and an orphan's is `-inf`.
    pub similarities: Vec<f64>,
}

impl Assignment {
    /// Exemplars take themselves, and others their most similar exemplar: the first listed, on a tie.
    pub fn nearest(similarities: &Similarities, preferences: &[f64], is_exemplar: &[bool]) -> Self {
        let choose = |i: usize| match is_exemplar[i] {
            true => (i as u32, preferences[i]),
            false => nearest_exemplar(similarities, i, is_exemplar),
        };
        let (exemplars, similarities) = similarities.rows().par_rows().map(choose).unzip();
        Self { exemplars, similarities }
    }

    pub fn orphans(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.exemplars).filter(|&(_, &k)| k == NO_EXEMPLAR).map(|(i, _)| i)
    }

    /// Goes through `needy` in order, and makes an exemplar of each that does better alone than with
    /// any exemplar so far. Every orphan must be among them.
    pub fn repaired(
        self,
        similarities: &Similarities,
        preferences: &[f64],
        needy: impl IntoIterator<Item = u32>,
    ) -> Self {
        let mut is_exemplar = self.is_exemplar();
        let mut is_changed = false;
        for i in needy.into_iter().map(|i| i as usize) {
            is_exemplar[i] = nearest_exemplar(similarities, i, &is_exemplar).1 < preferences[i];
            is_changed = true;
        }
        if is_changed { Self::nearest(similarities, preferences, &is_exemplar) } else { self }
    }

    /// MATLAB's refinement: the member that all members can join with the largest sum leads each
    /// cluster, and then all points choose again. There must be no orphans.
    pub fn refined(&self, similarities: &Similarities, preferences: &[f64]) -> Self {
        let points = self.exemplars.len();
        let cluster = |i: u32| self.exemplars[i as usize] as usize;
        let (mut sums, mut voters, mut sizes) = (vec![0.0; points], vec![0u32; points], vec![0u32; points]);
        for i in 0..points as u32 {
            sizes[cluster(i)] += 1;
            let edges = similarities.rows().entries(i as usize).chain([(i, preferences[i as usize])]);
            for (k, value) in edges.filter(|&(k, _)| cluster(k) == cluster(i)) {
                sums[k as usize] += value;
                voters[k as usize] += 1;
            }
        }
        let mut leaders = vec![NO_EXEMPLAR; points];
        for k in (0..points as u32).filter(|&k| voters[k as usize] == sizes[cluster(k)]) {
            let leader = &mut leaders[cluster(k)];
            if *leader == NO_EXEMPLAR || sums[k as usize] > sums[*leader as usize] {
                *leader = k;
            }
        }
        let is_leader: Vec<_> = (0..points as u32).map(|k| leaders[cluster(k)] == k).collect();
        Self::nearest(similarities, preferences, &is_leader)
    }

    pub fn is_exemplar(&self) -> Vec<bool> {
        (0..).zip(&self.exemplars).map(|(i, &k)| i == k).collect()
    }
}

#[inline]
fn nearest_exemplar(similarities: &Similarities, i: usize, is_exemplar: &[bool]) -> (u32, f64) {
    let rows = similarities.rows();
    let (mut best, mut best_entry) = ((NO_EXEMPLAR, f64::NEG_INFINITY), 0);
    for (entry, (k, value)) in rows.span(i).zip(rows.entries(i)) {
        if is_exemplar[k as usize] {
            let is_earlier = |ranks: &[usize]| ranks[entry] < ranks[best_entry];
            if value > best.1 || value == best.1 && similarities.input_ranks().is_some_and(is_earlier) {
                (best, best_entry) = ((k, value), entry);
            }
        }
    }
    best
}
