//! The close pairs of a join by hashing, wherever that is the quicker way.

use sparse_ap::memory::{listed, prefetch};

use super::ThresholdSearch;
use crate::error::Error;
use crate::neighbours::hashing::{Hashing, PAIRS_AHEAD, Plan};
use crate::neighbours::join::{ClosePair, Join};

/// Measured nanoseconds for each feature: of a pair in a blocked product, and of a row that is prepared for that.
const PRODUCT_WORK: f64 = 0.02;
const PACKING_WORK: f64 = 1.0;
/// With so many pairs of each row to measure, it pays to look for the rows that most of them come from.
const HITS_PER_ROW: f64 = 20.0;
/// After so many cache lines of a row, the processor fetches the rest by itself.
const LINES_AHEAD: usize = 16;
/// The pairs of one search whose odds give its recall.
const RECALL_SAMPLE: usize = 256;

impl ThresholdSearch<'_> {
    /// The close pairs of a `join` in parts, each of which `check` has seen, by the quickest method.
    pub(super) fn pairs(
        &self,
        join: Join<'_>,
        may_split: bool,
        check: &(impl Fn(Vec<ClosePair>) -> Result<Vec<ClosePair>, Error> + Sync),
    ) -> Result<Vec<Vec<ClosePair>>, Error> {
        if join.pairs() == 0.0 {
            return Ok(Vec::new());
        }
        let Some((hashing, prefix)) = &self.hashing else { return self.scanned(join, check) };
        // The members fill the vector lanes and make the tasks, so they are the longer list.
        let is_turned = join.queries.len() > join.members.len();
        let turned = if is_turned { join.turned() } else { join };
        let (plan, width) = (hashing.plan(turned), self.points.width() as f64);
        let exact_work = PRODUCT_WORK * *prefix as f64 * join.pairs()
            + PACKING_WORK * width * join.rows() as f64;
        if may_split && plan.hits > HITS_PER_ROW * join.rows() as f64 {
            // A clump near the threshold is a search of its own, so that it alone may be exact.
            let sides = hashing.blurred(join);
            let parts = join.parts(&sides).map(|part| self.pairs(part, false, check));
            return Ok(parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect());
        } else if plan.work > exact_work {
            return self.scanned(join, check);
        }
        let parts = hashing.search(turned, plan, |pairs| {
            self.cancel.check()?;
            let measured = |(place, &[i, k]): (usize, &[u32; 2])| {
                pairs.get(place + PAIRS_AHEAD).into_iter().flatten().for_each(|&i| self.fetch(i));
                self.close([i, k], is_turned)
            };
            check(listed(pairs.iter().enumerate().filter_map(measured))?)
        })?;
        self.tally(hashing, plan, &parts);
        Ok(parts)
    }

    fn fetch(&self, point: u32) {
        let row = self.points.storage.row(point);
        row.bytes()[0].chunks(64).take(LINES_AHEAD).for_each(|line| prefetch(line.as_ptr()));
    }

    /// Counts a pair that had the chance p to be found as 1/p pairs (Horvitz and Thompson 1952).
    fn tally(&self, hashing: &Hashing<'_>, plan: Plan, parts: &[Vec<ClosePair>]) {
        let found: usize = parts.iter().map(Vec::len).sum();
        let sample = parts.iter().flatten().step_by(found / RECALL_SAMPLE + 1);
        let counts: Vec<_> = sample.map(|pair| hashing.chance(plan, pair).recip()).collect();
        let mean = counts.iter().sum::<f64>() / counts.len().max(1) as f64;
        if let Ok(mut tally) = self.tally.lock() {
            let [earlier, all] = tally.unwrap_or_default();
            *tally = Some([earlier + found as f64, all + found as f64 * mean]);
        }
    }
}
