//! Finds a 0 or a -1 that stands for "out of reach" among the distances from points to sites.
//!
//! Taken as it is, such a value would be the best of all.

use rayon::prelude::*;

use crate::arrays::array::Entries;
use crate::error::{Result, fail};
use crate::ids::numbers::{SCAN, finite_range};

/// Rounding leaves fewer zeros than it does of the next value. A filler outnumbers that so many times.
const EXCESS: usize = 3;

/// Fails if a value plainly marks absent pairs. The `entries` lead from so many `points` to `sites`.
pub(super) fn refuse_filler(entries: &Entries, points: usize, sites: usize) -> Result<()> {
    let values = entries.values();
    // A list that leaves pairs out has no need of zeros for them.
    let is_full = values.len() == points * sites;
    let (lowest, highest_low) = finite_range(values, |value| value < 0.0);
    let filler = match finite_range(values, |value| value > 0.0) {
        (least, most) if least > most => return Ok(()),
        _ if lowest == highest_low => lowest,
        (least, _)
            if is_full && lowest > highest_low && are_zeros_absent(entries, points, least) =>
        {
            0.0
        }
        _ => return Ok(()),
    };
    fail!(
        "{filler} seems to stand for a site out of reach, but would count as the nearest; write inf for such pairs, or leave them out. If it is a true cost, negate all values and read them as similarities"
    )
}

/// Points at no distance from one site are in one place, and so equally far from the others. Zeros
/// are in doubt if many break that rule, while the `least` positive value is rare.
fn are_zeros_absent(entries: &Entries, points: usize, least: f64) -> bool {
    let count = |test: &(dyn Fn(f64) -> bool + Sync)| -> usize {
        let own = |chunk: &[f64]| chunk.iter().filter(|&&value| test(value)).count();
        entries.values().par_chunks(SCAN).map(own).sum()
    };
    let next = count(&|value| value == least);
    // Costs of 0 and 1, or small counts, are no lengths.
    if count(&|x| x == 0.0) < EXCESS * next || count(&|x| x > least && x.is_finite()) <= next {
        return false;
    }
    let (mut sums, mut zeros) = (vec![0.0; points], Vec::new());
    entries.triples().for_each(|(point, site, value)| {
        if value == 0.0 {
            zeros.push((site, point));
        } else if value.is_finite() {
            sums[point as usize] += value;
        }
    });
    zeros.par_sort_unstable();
    let strangers = |site: &[(u32, u32)]| {
        let first = sums[site[0].1 as usize];
        site.iter().filter(|zero| (sums[zero.1 as usize] - first).abs() > least).count()
    };
    zeros.chunk_by(|a, b| a.0 == b.0).map(strangers).sum::<usize>() >= EXCESS * next
}
