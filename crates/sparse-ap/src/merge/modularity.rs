//! The modularity of groups by the input's own values, as other tools report it.

use rayon::prelude::*;

use crate::rows::balanced_rows;
use crate::share::Ranks;
use crate::similarities::Similarities;

/// The rows are added up in so many parts. It is fixed, so that the sums do not depend on the threads.
const PARTS: usize = 8;

/// Newman's modularity at resolution 1 of `labels` below `count`, with each edge taken both ways.
/// An edge weighs its similarity, or 1 if any is negative or all are 0. Without edges it is 0.
pub(super) fn modularity(ranks: &Ranks, graph: &Similarities, labels: &[u32], count: usize) -> f64 {
    let rows = graph.rows();
    let (least, largest) = ranks.range(&rows.values);
    let is_counted = least < 0.0 || largest <= 0.0;
    // Scaled weights cannot overflow.
    let scale = 1.0 / largest.max(f64::MIN_POSITIVE);
    // The weight that a part's rows keep within their groups, and what they add to each group's volume.
    let part = |part: usize| {
        let (mut kept, mut volumes) = (0.0, vec![0.0; count]);
        for i in balanced_rows(&rows.offsets, part, PARTS) {
            let (mut inner, mut all) = (0.0, 0.0);
            for (k, value) in rows.entries(i) {
                let weight = if is_counted { 1.0 } else { value * scale };
                all += weight;
                match labels[k as usize] {
                    label if label == labels[i] => inner += weight,
                    label => volumes[label as usize] += weight,
                }
            }
            kept += 2.0 * inner;
            volumes[labels[i] as usize] += all + inner;
        }
        (kept, volumes)
    };
    let (kept, volumes): (Vec<f64>, Vec<_>) = (0..PARTS).into_par_iter().map(part).unzip();
    let (kept, volumes) = (ranks.sum(kept.iter().sum()), ranks.gather(&volumes.concat()));
    let volume = |group: usize| volumes[group..].iter().step_by(count).sum::<f64>();
    match volumes.iter().sum::<f64>() {
        0.0 => 0.0,
        total => {
            kept / total - (0..count).map(|group| (volume(group) / total).powi(2)).sum::<f64>()
        }
    }
}
