//! The problem as the default solver sees it: what each point gains by joining rather than leading.
//!
//! Subtracting a point's preference from its row changes no optimum, and leaves a graph without
//! preferences in which an exemplar scores 0. Edges with a negative gain are in no optimum, and go.
//! The rest are scaled so that a typical point's best gain is 1, and points are renumbered so that
//! neighbours are close in memory.

use rayon::prelude::*;

use crate::quantile::{Values, quantile};
use crate::rows::{Rows, RowsView};
use crate::similarities::Similarities;

/// The gain of an edge that only equals the preference, so that joining beats standing alone.
const TIE: f64 = 1e-9;
/// Keeps sums of gains finite.
const LARGEST: f64 = 1e100;
/// With fewer points, everything that is read at random stays in a core's cache anyway.
const FEWEST_TO_RENUMBER: usize = 1 << 13;

/// Positive gains between renumbered points.
#[derive(Debug)]
pub struct Gains {
    rows: Rows,
    /// Each row's largest gain.
    peaks: Vec<f64>,
    /// The input's number for each point.
    originals: Vec<u32>,
}

/// What survives pruning in one row.
#[derive(Clone, Copy)]
struct Kept {
    count: usize,
    highest: f64,
    /// The lowest similarity above the preference.
    lowest: f64,
}

impl Gains {
    pub fn new(similarities: &Similarities, preferences: &[f64]) -> Self {
        let input = similarities.rows();
        let kept: Vec<_> = input.par_rows().map(|i| Kept::of(input.row(i).1, preferences[i])).collect();
        let floor = lowest_useful_preference(&kept, preferences);
        let peak = |(kept, preference): (&Kept, &f64)| kept.highest - preference.max(floor);
        let peaks: Vec<_> = kept.iter().zip(preferences).map(peak).filter(|&peak| peak > 0.0).collect();
        let scale = quantile(&&peaks[..], 0.5).map(|scale| scale.min(f64::MAX));
        let (scale, tie) = scale.map_or((1.0, 1.0), |scale| (scale, TIE));

        let (originals, numbers) = breadth_first(input, preferences);
        let longest = longest_row(&kept);
        let mut rows = Rows::with_lengths(originals.iter().map(|&i| kept[i as usize].count.min(longest)));
        let peaks = rows.edit_rows(|edges: &mut Vec<(u32, f64)>, row, columns, gains| {
            let i = originals[row] as usize;
            let preference = preferences[i].max(floor);
            let gain = |s: f64| if s > preference { ((s - preference) / scale).min(LARGEST) } else { tie };
            let mut peak = 0.0;
            let best = best_edges(edges, input, i, preferences[i], columns.len());
            for ((column, slot), &(k, s)) in columns.iter_mut().zip(gains).zip(best) {
                (*column, *slot) = (numbers[k as usize], gain(s));
                peak = if *slot > peak { *slot } else { peak };
            }
            peak
        });
        Self { rows, peaks, originals }
    }

    pub fn points(&self) -> usize {
        self.originals.len()
    }

    pub fn edges(&self) -> usize {
        self.rows.columns.len()
    }

    /// Turns one value per renumbered point into one per input point.
    pub fn in_input_order<T: Copy + Default>(&self, values: &[T]) -> Vec<T> {
        let mut ordered = vec![T::default(); values.len()];
        self.originals.iter().zip(values).for_each(|(&i, &value)| ordered[i as usize] = value);
        ordered
    }

    /// Turns one value per input point into one per renumbered point.
    pub fn in_own_order<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.originals.iter().map(|&i| values[i as usize]).collect()
    }

    #[inline]
    pub(crate) fn rows(&self) -> RowsView<'_> {
        self.rows.view()
    }

    #[inline]
    pub(crate) fn peaks(&self) -> &[f64] {
        &self.peaks
    }

    /// A gain of `row`, brought into the range in which single precision keeps it apart from others.
    #[inline]
    pub(crate) fn normalised(&self, row: usize, gain: f64) -> f64 {
        const RANGE: (f64, f64) = (1e-4, 256.0);
        let peak = self.peaks[row];
        let gain = if peak > RANGE.1 { RANGE.1 - (peak - gain) } else { gain };
        if gain > RANGE.0 { gain } else { RANGE.0 }
    }
}

impl Kept {
    fn of(similarities: &[f64], preference: f64) -> Self {
        let mut kept = Self { count: 0, highest: f64::NEG_INFINITY, lowest: f64::INFINITY };
        for &s in similarities {
            let above = if s > preference { s } else { f64::INFINITY };
            kept.count += usize::from(s >= preference);
            kept.highest = if s > kept.highest { s } else { kept.highest };
            kept.lowest = if above < kept.lowest { above } else { kept.lowest };
        }
        kept
    }
}

/// Below this, one exemplar fewer outweighs any change of similarities, so that going lower changes
/// nothing, except that it rounds the similarities away.
fn lowest_useful_preference(kept: &[Kept], preferences: &[f64]) -> f64 {
    let top = kept.iter().map(|kept| kept.highest).fold(f64::NEG_INFINITY, f64::max);
    let mut bottom = kept.iter().map(|kept| kept.lowest).fold(f64::INFINITY, f64::min);
    if preferences.iter().any(|&preference| preference != preferences[0]) {
        bottom = preferences.lowest_ordinary().map_or(bottom, |lowest| lowest.min(bottom));
    }
    if bottom < top { top - (top - bottom) * (4.0 * kept.len() as f64).max(1e6) } else { f64::NEG_INFINITY }
}

/// A hub keeps only its best edges, since the search rereads a row whenever its exemplar goes.
/// The final assignment sees them all.
fn longest_row(kept: &[Kept]) -> usize {
    let rows = kept.iter().filter(|kept| kept.count > 0).count();
    (16 * kept.iter().map(|kept| kept.count).sum::<usize>() / rows.max(1)).max(1024)
}

/// The `count` most similar edges of row `i`, of those that reach `preference`.
fn best_edges<'a>(
    edges: &'a mut Vec<(u32, f64)>,
    input: RowsView<'_>,
    i: usize,
    preference: f64,
    count: usize,
) -> &'a [(u32, f64)] {
    edges.resize(edges.len().max(input.span(i).len()), (0, 0.0));
    let mut len = 0;
    for (k, s) in input.entries(i) {
        edges[len] = (k, s);
        len += usize::from(s >= preference);
    }
    if len > count {
        edges[..len].select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1));
    }
    &edges[..count]
}

/// The points in breadth-first order along the edges that survive, and each point's place in it.
fn breadth_first(input: RowsView<'_>, preferences: &[f64]) -> (Vec<u32>, Vec<u32>) {
    let points = input.len();
    let mut order: Vec<_> = (0..points as u32).collect();
    let mut places = order.clone();
    if points < FEWEST_TO_RENUMBER {
        return (order, places);
    }
    order.push(0);
    let mut is_seen = vec![false; points];
    let (mut len, mut roots) = (0, 0..points);
    for next in 0..points {
        if next == len
            && let Some(root) = roots.find(|&root| !is_seen[root])
        {
            (order[len], is_seen[root]) = (root as u32, true);
            len += 1;
        }
        let i = order[next] as usize;
        places[i] = next as u32;
        for (k, s) in input.entries(i) {
            let is_new = (s >= preferences[i]) & !is_seen[k as usize];
            is_seen[k as usize] |= is_new;
            order[len] = k;
            len += usize::from(is_new);
        }
    }
    order.truncate(points);
    (order, places)
}
