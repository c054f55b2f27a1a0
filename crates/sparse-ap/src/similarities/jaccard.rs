//! Similarities for a graph that has no weights.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::Similarities;
use crate::error::Error;
use crate::memory::collected;
use crate::rows::Rows;

impl Similarities {
    /// The same edges, each weighted by the Jaccard index of its two ends' closed neighbourhoods.
    ///
    /// A point's closed neighbourhood is itself and every point linked to it, in either direction.
    pub fn jaccard(self) -> Result<Self, Error> {
        let mut both = self.both_ways()?;
        super::tidy_rows(&mut both, |value| value);
        let undirected = Self::assemble(both, Vec::new(), None);
        let links = undirected.rows();
        let shared = shared_neighbours(&undirected)?;
        let (offsets, columns, values) = self.matrix.into_raw_storage();
        let mut rows = Rows { offsets, columns, values };
        rows.edit_rows(|(), i, columns, values| {
            for (&k, value) in columns.iter().zip(values) {
                let k = k as usize;
                let (owner, other) = if outranks(&undirected, i, k) { (i, k) } else { (k, i) };
                let place = links.row(owner).0.partition_point(|&j| (j as usize) < other);
                let both = shared[links.offsets[owner] + place].load(Relaxed) as usize + 2;
                let either = links.span(i).len() + links.span(k).len() + 2 - both;
                *value = both as f64 / either as f64;
            }
        });
        Ok(Self::assemble(rows, Vec::new(), self.input_ranks))
    }
}

/// The end with more neighbours owns an edge, so that counting walks the shorter row.
fn outranks(undirected: &Similarities, i: usize, k: usize) -> bool {
    (undirected.row(i).0.len(), i) > (undirected.row(k).0.len(), k)
}

/// For each edge, in its owner's row: how many neighbours its ends share.
fn shared_neighbours(undirected: &Similarities) -> Result<Vec<AtomicU32>, Error> {
    let links = undirected.rows();
    let shared = collected(links.columns.par_iter().map(|_| AtomicU32::new(0)))?;
    let tasks = 4 * rayon::current_num_threads();
    let rows_per_run = 64;
    (0..tasks).into_par_iter().for_each(|task| {
        let mut is_neighbour = vec![0u8; links.len()];
        let starts = (task * rows_per_run..links.len()).step_by(tasks * rows_per_run);
        for i in starts.flat_map(|start| start..links.len().min(start + rows_per_run)) {
            let neighbours = links.row(i).0;
            neighbours.iter().for_each(|&k| is_neighbour[k as usize] = 1);
            for (&k, count) in neighbours.iter().zip(&shared[links.span(i)]) {
                if outranks(undirected, i, k as usize) {
                    let theirs = links.row(k as usize).0.iter();
                    count
                        .store(theirs.map(|&j| u32::from(is_neighbour[j as usize])).sum(), Relaxed);
                }
            }
            neighbours.iter().for_each(|&k| is_neighbour[k as usize] = 0);
        }
    });
    Ok(shared)
}
