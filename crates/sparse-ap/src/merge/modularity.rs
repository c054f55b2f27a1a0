//! The modularity of groups by the input's own values, as other tools report it.

use rayon::prelude::*;

use crate::share::Ranks;
use crate::similarities::Similarities;

/// Rows per parallel task. It is fixed, so that the sums do not depend on the threads.
const BLOCK: usize = 1 << 12;

/// Newman's modularity at resolution 1 of `labels` below `count`, with each edge taken both ways.
/// An edge weighs its similarity, or 1 if any is negative or all are 0. Without edges it is 0.
pub(super) fn modularity(ranks: &Ranks, graph: &Similarities, labels: &[u32], count: usize) -> f64 {
    let rows = graph.rows();
    let (least, largest) = ranks.range(&rows.values);
    let is_counted = least < 0.0 || largest <= 0.0;
    // Scaled weights cannot overflow.
    let scale = 1.0 / largest.max(f64::MIN_POSITIVE);
    // The weight that a block's rows keep within their groups, and what each end adds to a volume.
    let block = |first: usize| {
        let (mut kept, mut ends) = (0.0, Vec::new());
        for i in first..rows.len().min(first + BLOCK) {
            let (mut inner, mut all) = (0.0, 0.0);
            for (k, value) in rows.entries(i) {
                let weight = if is_counted { 1.0 } else { value * scale };
                all += weight;
                match labels[k as usize] {
                    label if label == labels[i] => inner += weight,
                    label => ends.push((label, weight)),
                }
            }
            kept += 2.0 * inner;
            ends.push((labels[i], all + inner));
        }
        (kept, ends)
    };
    let blocks: Vec<_> = (0..rows.len()).into_par_iter().step_by(BLOCK).map(block).collect();
    let mut volumes = vec![0.0; count];
    for &(label, weight) in blocks.iter().flat_map(|block| &block.1) {
        volumes[label as usize] += weight;
    }
    let of_ranks = ranks.gather(&volumes);
    let volume = |group: usize| of_ranks[group..].iter().step_by(count).sum::<f64>();
    let [kept] = ranks.sums([blocks.iter().map(|block| block.0).sum()]);
    match of_ranks.iter().sum::<f64>() {
        0.0 => 0.0,
        total => {
            kept / total - (0..count).map(|group| (volume(group) / total).powi(2)).sum::<f64>()
        }
    }
}
