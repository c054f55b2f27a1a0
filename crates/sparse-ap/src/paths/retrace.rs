//! Confirms a result's path lengths by a plain walk, which shares nothing with the searches that found them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::Paths;
use crate::assign::NO_EXEMPLAR;
use crate::clustering::Clustering;
use crate::error::{Error, check_length};

/// The share by which the sums along two equally short paths may differ.
const ROUNDING: f64 = 1e-12;

impl Paths {
    /// Each member's similarity to its exemplar: the `clustering`'s own, if a path has that length.
    ///
    /// A shortest path to the nearest exemplar stays within its cluster, except on ties. So a walk from
    /// each exemplar confirms nearly all members in one pass, and only the others are searched for.
    pub fn retraced(&self, clustering: &Clustering) -> Result<Vec<f64>, Error> {
        check_length("assigned points", self.points(), clustering.assignment().len())?;
        let (numbers, rows) = (&self.order.numbers, &self.rows);
        let exemplars = self.order.renumbered(clustering.assignment()).0;
        let claimed = self.order.renumbered(clustering.similarities()).0;
        let is_confirmed: Vec<_> = numbers.iter().map(|_| AtomicBool::new(false)).collect();
        clustering.exemplars().par_iter().for_each(|&exemplar| {
            let mut reached = vec![(numbers[exemplar as usize] as usize, 0.0)];
            is_confirmed[reached[0].0].store(true, Relaxed);
            while let Some((point, distance)) = reached.pop() {
                for (i, length) in rows.entries(point).map(|(i, length)| (i as usize, length)) {
                    let error = self.length.similarity(distance + length) - claimed[i];
                    if exemplars[i] == exemplar
                        && error.abs() <= ROUNDING * claimed[i].abs()
                        && !is_confirmed[i].swap(true, Relaxed)
                    {
                        reached.push((i, distance + length));
                    }
                }
            }
        });
        let is_confirmed = |i: usize| is_confirmed[numbers[i] as usize].load(Relaxed);
        let doubted = |(i, &k): (usize, &u32)| if is_confirmed(i) { NO_EXEMPLAR } else { k };
        let doubted: Vec<_> = clustering.assignment().iter().enumerate().map(doubted).collect();
        let mut values = self.similarities(&doubted)?;
        for i in (0..values.len()).filter(|&i| is_confirmed(i)) {
            values[i] = clustering.similarities()[i];
        }
        Ok(values)
    }
}
