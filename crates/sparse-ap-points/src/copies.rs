//! Finds equal rows, so that the work on them is done once.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use rayon::prelude::*;
use sparse_ap::{Cancel, Similarities};

use crate::error::Error;
use crate::neighbours::{Links, knn};
use crate::points::Points;
use crate::storage::{DenseRow, FeatureRow};

/// With fewer copies than one point in this many, leaving them out does not repay copying the rest.
const POINTS_PER_COPY: usize = 50;

/// The different rows among some points.
pub(crate) struct Distinct {
    /// The rows, in the order in which they first occur.
    pub points: Points,
    /// For each of the given points, its row among those.
    pub places: Vec<u32>,
}

impl Points {
    /// For each point, the first one with the same row.
    pub(crate) fn originals(&self) -> Vec<u32> {
        let key = |i: u32| match self.storage.row(i) {
            // Adding 0 makes the two zeros one.
            FeatureRow::Dense(DenseRow::Doubles(row)) => {
                let mut hasher = FixedState::default().build_hasher();
                row.iter().for_each(|x| hasher.write_u64((x + 0.0).to_bits()));
                hasher.finish()
            }
            // Rows without a direction are not even like each other.
            FeatureRow::Sparse(row) if row.has_no_direction() => FixedState::default().hash_one(i),
            row => FixedState::default().hash_one(row.bytes()),
        };
        let are_equal = |i: u32, k: u32| match (self.storage.row(i), self.storage.row(k)) {
            (FeatureRow::Dense(DenseRow::Doubles(a)), FeatureRow::Dense(DenseRow::Doubles(b))) => {
                a == b
            }
            (FeatureRow::Sparse(a), _) if a.has_no_direction() => false,
            (a, b) => a.bytes() == b.bytes(),
        };
        let all = (0..self.count() as u32).into_par_iter().with_min_len(256);
        let mut keyed: Vec<_> = all.map(|i| (key(i), i)).collect();
        keyed.par_sort_unstable();
        let (mut originals, mut firsts) = (vec![0; self.count()], Vec::new());
        for alike in keyed.chunk_by(|a, b| a.0 == b.0) {
            firsts.clear();
            for &(_, i) in alike {
                let first = firsts.iter().copied().find(|&k| are_equal(i, k));
                originals[i as usize] = first.unwrap_or(i);
                firsts.extend(first.is_none().then_some(i));
            }
        }
        originals
    }

    /// `None` unless enough rows are copies.
    pub(crate) fn distinct(&self) -> Option<Distinct> {
        let (mut places, mut members) = (self.originals(), Vec::new());
        for i in 0..places.len() {
            let original = places[i] as usize;
            places[i] = if original == i { members.len() as u32 } else { places[original] };
            members.extend((original == i).then_some(i as u32));
        }
        (POINTS_PER_COPY * (places.len() - members.len()) >= places.len())
            .then(|| Distinct { points: self.subset(&members), places })
    }
}

/// The points that are their own [`originals`](Points::originals).
pub(crate) fn firsts(originals: &[u32]) -> Vec<u32> {
    (0..).zip(originals).filter(|&(i, &first)| i == first).map(|(i, _)| i).collect()
}

/// Each point's `count` nearest different rows, so that copies do not fill each other's lists. Only the
/// first of some equal rows is ever listed, and its copies list it too.
pub fn distinct_knn(points: &Points, count: usize, cancel: &Cancel) -> Result<Similarities, Error> {
    let Some(Distinct { points: rows, places }) = points.distinct() else {
        return Ok(knn(points, count, Links::Directed, None, cancel)?.similarities);
    };
    // Few rows get short lists, as few points do.
    let count = count.min(rows.count().isqrt());
    let graph = &knn(&rows, count, Links::Directed, None, cancel)?.similarities;
    let mut firsts = vec![0; rows.count()];
    places.iter().enumerate().rev().for_each(|(i, &place)| firsts[place as usize] = i as u32);
    let firsts = &firsts;
    let edges = (0..).zip(&places).flat_map(|(i, &place)| {
        let (first, others) = (firsts[place as usize], graph.edges_of(place));
        let own = (i != first).then(|| (i, first, points.similarity(i, first)));
        others.map(move |(_, k, similarity)| (i, firsts[k as usize], similarity)).chain(own)
    });
    Ok(Similarities::from_triples(places.len(), edges)?)
}
