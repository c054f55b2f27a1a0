//! The most similar of some points, for each of some others.

use rayon::prelude::*;
use sparse_ap::{Cancel, NO_EXEMPLAR};

use super::{BATCH, Collector, Index};
use crate::copies::firsts;
use crate::error::Error;
use crate::points::Points;
use crate::storage::FeatureRow;

/// A larger batch reads the members from memory less often. Each thread still gets a few batches.
const LARGEST_BATCH: usize = 240;
const BATCHES_PER_THREAD: usize = 8;
/// So many members may wait to be measured. Most are beaten before that is needed.
const MOST_WAITING: usize = 16;
/// Covers the last bits, in which a tree's sum of a few terms may differ from a pair's own.
const TREE_ROUNDING: f64 = 1.0 - 32.0 * f64::EPSILON;

/// For each of `points`, the row of the most similar of `exemplars`, and that similarity. A tie goes
/// to the first row.
pub fn assign(
    points: &Points,
    exemplars: &Points,
    cancel: &Cancel,
) -> Result<Vec<(u32, f64)>, Error> {
    assign_within(points, exemplars, None, cancel)
}

/// As [`assign`], but a point with less than `least_similarity` to all gets [`NO_EXEMPLAR`] and -inf.
/// The higher that is, the quicker the search.
pub fn assign_within(
    points: &Points,
    exemplars: &Points,
    least_similarity: Option<f64>,
    cancel: &Cancel,
) -> Result<Vec<(u32, f64)>, Error> {
    let (expected, found) = (exemplars.space().dimensions, points.space().dimensions);
    if expected != found {
        return Err(Error::OtherDimensions { expected, found });
    }
    let metric = exemplars.space().metric;
    if points.space().metric != metric {
        return Err(Error::Unsuitable(
            "the points have another metric than the fitted ones".into(),
        ));
    }
    let (points, exemplars) = (&*points.beside(exemplars)?, &*exemplars.beside(points)?);
    least_similarity.map(|least| metric.check_least_similarity(least)).transpose()?;
    // A copy never beats its original, and is as similar to every row.
    let members = firsts(&exemplars.originals());
    let index = match least_similarity {
        Some(least) => Index::within(exemplars, members, least)?,
        None => Index::new(exemplars, members)?,
    };
    let rounding = if index.rounds_otherwise() { TREE_ROUNDING } else { 1.0 };
    let start = |&i: &u32| Best {
        exemplars,
        query: points.storage.row(i),
        rounding,
        limit: least_similarity.map_or(f64::INFINITY, |least| metric.separation_beyond(least)),
        waiting: Vec::new(),
        row: NO_EXEMPLAR,
        separation: f64::INFINITY,
        similarity: least_similarity.unwrap_or(f64::NEG_INFINITY),
    };
    let (wanted, mut found) = (points.all(), vec![(NO_EXEMPLAR, 0.0); points.count()]);
    let batches = BATCHES_PER_THREAD * rayon::current_num_threads();
    let size = (wanted.len() / batches).clamp(BATCH, LARGEST_BATCH);
    (wanted.par_chunks(size), found.par_chunks_mut(size))
        .into_par_iter()
        .with_max_len(1)
        .try_for_each(|(queries, found)| {
            let mut lists: Vec<_> = queries.iter().map(start).collect();
            index.scan(points, queries, &mut lists, u32::MAX);
            found.iter_mut().zip(lists).for_each(|(found, best)| *found = best.finish());
            cancel.check()
        })?;
    Ok(found)
}

/// Keeps one query's best member.
struct Best<'a> {
    exemplars: &'a Points,
    query: FeatureRow<'a>,
    /// What makes an offer's low end a bound on the pair's own separation.
    rounding: f64,
    /// It lies a little beyond the best, so that ties are offered too.
    limit: f64,
    /// Members that may be the best, with the least separation that each may have.
    waiting: Vec<(u32, f64)>,
    /// The best of those that were measured. Without one, `similarity` is the threshold.
    row: u32,
    separation: f64,
    similarity: f64,
}

impl Best<'_> {
    fn lower_limit(&mut self, separation: f64) {
        let metric = self.exemplars.space().metric;
        self.limit = self.limit.min(metric.separation_beyond(metric.similarity(separation)));
    }

    /// The latest go first, since they are likeliest to rule out the others.
    fn measure(&mut self) {
        while let Some((row, low)) = self.waiting.pop() {
            if low >= self.limit {
                continue;
            }
            let separation = self.exemplars.separation_from(self.query, row);
            let similarity = self.exemplars.similarity_from(self.query, row, Some(separation));
            if similarity > self.similarity || similarity == self.similarity && row < self.row {
                (self.row, self.separation, self.similarity) = (row, separation, similarity);
                self.lower_limit(separation);
            }
        }
    }

    fn finish(mut self) -> (u32, f64) {
        self.measure();
        (self.row, if self.row == NO_EXEMPLAR { f64::NEG_INFINITY } else { self.similarity })
    }
}

impl Collector for Best<'_> {
    #[inline]
    fn limit(&self) -> f64 {
        self.limit
    }

    #[inline(never)]
    fn offer(&mut self, point: u32, low: f64, high: f64, _: impl Fn(u32) -> f64) {
        // Sparse rows that share no column all tie, and the later ones need no measuring.
        if low >= self.limit || point > self.row && low * self.rounding >= self.separation {
            return;
        }
        self.waiting.push((point, low));
        if high < self.limit {
            self.lower_limit(high);
        }
        if self.waiting.len() >= MOST_WAITING {
            self.measure();
        }
    }
}
