//! Similarities for a graph that has no weights.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Similarities, tidy_rows};
use crate::error::Error;
use crate::memory::{collected, prefetch};
use crate::rows::Rows;

/// Tasks take runs of so many rows in turn, which spreads the hubs over them.
const RUN: usize = 64;

impl Similarities {
    /// The same edges, each weighted by the Jaccard index of its two ends' closed neighbourhoods.
    ///
    /// A point's closed neighbourhood is itself and every point linked to it, in either direction.
    pub fn jaccard(self) -> Result<Self, Error> {
        let mut overlaps = SharedNeighbours::new(self.rows())?;
        let mut mirrored = None;
        if !overlaps.count(self.rows()) {
            let both = mirrored.insert(self.rows().both_ways()?);
            tidy_rows(both, |value| value);
            overlaps = SharedNeighbours::new(both)?;
            overlaps.count(both);
        }
        let (offsets, mut rows) = (self.rows.offsets.clone(), self.rows);
        rows.edit_rows(|(), i, columns, values| {
            for (place, (&k, value)) in columns.iter().zip(values).enumerate() {
                let entry = match &mirrored {
                    Some(both) => both.offsets[i] + both.row(i).0.partition_point(|&j| j < k),
                    None => offsets[i] + place,
                };
                let both = f64::from(overlaps.shared[entry].load(Relaxed)) + 2.0;
                let [ours, theirs] = [i, k as usize].map(|end| f64::from(overlaps.degrees[end]));
                *value = both / (ours + theirs + 2.0 - both);
            }
        });
        Ok(Self::assemble(rows, Vec::new(), self.input_ranks))
    }
}

/// The sizes of an undirected graph's neighbourhoods, and of what they have in common.
struct SharedNeighbours {
    degrees: Vec<u32>,
    /// For each edge, how many neighbours its ends share.
    shared: Vec<AtomicU32>,
}

impl SharedNeighbours {
    fn new(links: &Rows) -> Result<Self, Error> {
        let zeros = links.columns.par_iter().with_min_len(1 << 16).map(|_| AtomicU32::new(0));
        let degrees = links.par_rows().map(|i| links.span(i).len() as u32).collect();
        Ok(Self { degrees, shared: collected(zeros)? })
    }

    /// Gives up, and says so, as soon as an edge turns out to run one way only.
    fn count(&self, links: &Rows) -> bool {
        let tasks = 4 * rayon::current_num_threads();
        let pairs = |task: usize| {
            let (mut is_neighbour, mut lesser, mut pairs) = (vec![0u8; links.len()], Vec::new(), 0);
            for start in (task * RUN..links.len()).step_by(tasks * RUN) {
                for i in start..links.len().min(start + RUN) {
                    // The end with more neighbours counts, so that it walks the shorter row.
                    let rank = |i: usize| (self.degrees[i], i);
                    let edges = links.span(i).map(|entry| (entry, links.columns[entry] as usize));
                    lesser.clear();
                    lesser.extend(
                        edges
                            .filter(|&(_, k)| rank(k) < rank(i))
                            .map(|(entry, k)| (entry, links.span(k))),
                    );
                    for (_, span) in &lesser {
                        prefetch(
                            links.columns.as_ptr().wrapping_add(span.start).cast::<[u32; 32]>(),
                        );
                        prefetch(self.shared.as_ptr().wrapping_add(span.start).cast::<[u32; 32]>());
                    }
                    links.row(i).0.iter().for_each(|&k| is_neighbour[k as usize] = 1);
                    for (entry, span) in &lesser {
                        let theirs = &links.columns[span.clone()];
                        let back = span.start + theirs.binary_search(&(i as u32)).ok()?;
                        let count =
                            theirs.iter().map(|&j| u32::from(is_neighbour[j as usize])).sum();
                        self.shared[*entry].store(count, Relaxed);
                        self.shared[back].store(count, Relaxed);
                    }
                    links.row(i).0.iter().for_each(|&k| is_neighbour[k as usize] = 0);
                    pairs += lesser.len();
                }
            }
            Some(pairs)
        };
        (0..tasks)
            .into_par_iter()
            .map(pairs)
            .sum::<Option<usize>>()
            .is_some_and(|pairs| 2 * pairs == links.columns.len())
    }
}
