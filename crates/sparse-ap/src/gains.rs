//! The problem as the default solver sees it: what each point gains by joining rather than leading.
//!
//! Subtracting a point's preference from its row changes no optimum, and leaves a graph without
//! preferences in which an exemplar scores 0. Edges with a negative gain are in no optimum, and go.
//! The rest are scaled so that a typical point's best gain is 1, and points are renumbered so that
//! neighbours are close in memory.

use rayon::prelude::*;

use crate::best::Best;
use crate::error::Error;
use crate::memory::prefetch;
use crate::quantile::{Values, typical};
use crate::rows::{Rows, RowsView};

use crate::share::Share;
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
    /// Lower preferences were raised to this.
    floor: f64,
    /// What differences of similarities were multiplied by.
    shrink: f64,
    share: Share,
}

/// What survives pruning in one row.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Kept {
    count: usize,
    highest: f64,
    /// The lowest similarity above the preference.
    lowest: f64,
}

impl Gains {
    pub fn new(similarities: &Similarities, preferences: &[f64]) -> Result<Self, Error> {
        let input = similarities.rows();
        let keep = || -> Vec<_> {
            input.par_rows().map(|i| Kept::of(input.row(i).1, preferences[i])).collect()
        };
        let share = similarities.share().clone();
        let renumbers = share.is_whole() && input.len() >= FEWEST_TO_RENUMBER;
        let ((originals, numbers), mut kept) =
            rayon::join(|| breadth_first(input, renumbers), keep);
        share.all_complete(&mut kept);
        let floor = lowest_useful_preference(&kept, preferences);
        let peak = |(kept, preference): (&Kept, &f64)| kept.highest - preference.max(floor);
        let peaks: Vec<_> =
            kept.iter().zip(preferences).map(peak).filter(|&peak| peak > 0.0).collect();
        let scale = typical(peaks).map(|scale| scale.clamp(1e-300, 1e300));
        let (shrink, tie) = scale.map_or((1.0, 1.0), |scale| (scale.recip(), TIE));

        let longest = longest_row(&kept);
        share.clear_others(&mut kept);
        let mut rows =
            Rows::with_lengths(originals.iter().map(|&i| kept[i as usize].count.min(longest)))?;
        drop(kept);
        let peaks = rows.edit_rows(|best: &mut Best, row, columns, gains| {
            let i = originals[row] as usize;
            prefetch_rows(input, &originals[row..], true);
            let preference = preferences[i].max(floor);
            let gain = |s: f64| {
                if s > preference { ((s - preference) * shrink).min(LARGEST) } else { tie }
            };
            let mut peak = 0.0;
            let best = best.of(input.entries(i), columns.len(), |_, s| s >= preferences[i]);
            for ((column, slot), &(k, s)) in columns.iter_mut().zip(gains).zip(best) {
                (*column, *slot) = (numbers[k as usize], gain(s));
                peak = if *slot > peak { *slot } else { peak };
            }
            peak
        });
        Ok(Self { rows, peaks, originals, floor, shrink, share })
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

    /// The similarity at which a point with this preference has this gain.
    pub fn similarity(&self, gain: f64, preference: f64) -> f64 {
        preference.max(self.floor) + gain / self.shrink
    }

    /// The inverse of [`similarity`](Self::similarity).
    pub fn gain(&self, similarity: f64, preference: f64) -> f64 {
        (similarity - preference.max(self.floor)) * self.shrink
    }

    #[inline]
    pub(crate) fn rows(&self) -> RowsView<'_> {
        self.rows.view()
    }

    pub(crate) fn share(&self) -> &Share {
        &self.share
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
    if bottom < top {
        top - (top - bottom) * (4.0 * kept.len() as f64).max(1e6)
    } else {
        f64::NEG_INFINITY
    }
}

/// A hub keeps only its best edges, since the search rereads a row whenever its exemplar goes.
/// The final assignment sees them all.
fn longest_row(kept: &[Kept]) -> usize {
    let rows = kept.iter().filter(|kept| kept.count > 0).count();
    (16 * kept.iter().map(|kept| kept.count).sum::<usize>() / rows.max(1)).max(1024)
}

/// The points in breadth-first order, or else as they are, and each point's place in it.
fn breadth_first(input: RowsView<'_>, renumbers: bool) -> (Vec<u32>, Vec<u32>) {
    let points = input.len();
    let mut order: Vec<_> = (0..=points as u32).collect();
    let mut is_seen = vec![false; points];
    let (mut len, mut roots) = (if renumbers { 0 } else { points }, 0..points);
    for next in 0..points {
        if len == points {
            break;
        } else if next == len
            && let Some(root) = roots.find(|&root| !is_seen[root])
        {
            (order[len], is_seen[root]) = (root as u32, true);
            len += 1;
        }
        prefetch_rows(input, &order[next..len], false);
        for &k in input.row(order[next] as usize).0 {
            order[len] = k;
            len += usize::from(!std::mem::replace(&mut is_seen[k as usize], true));
        }
    }
    order.truncate(points);
    let mut places = vec![0; points];
    (0..).zip(&order).for_each(|(place, &i)| places[i as usize] = place);
    (order, places)
}

/// Starts loading rows that are about to be read out of order.
#[inline]
fn prefetch_rows(input: RowsView<'_>, upcoming: &[u32], with_values: bool) {
    if let Some(&i) = upcoming.get(12) {
        prefetch(&input.offsets[i as usize]);
    }
    if let Some(&i) = upcoming.get(6) {
        let start = input.offsets[i as usize];
        prefetch(input.columns.as_ptr().wrapping_add(start).cast::<[u32; 32]>());
        if with_values {
            prefetch(input.values.as_ptr().wrapping_add(start).cast::<[f64; 32]>());
        }
    }
}
