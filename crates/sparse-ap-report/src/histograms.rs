//! How large the clusters are, and how well their members fit.

use sparse_ap::Clustering;

use crate::clustered::Measure;
use crate::colours::{INK, colour};
use crate::figure::Figure;
use crate::numbers::{counted, grouped};
use crate::panel::{Axis, Glyph, Panel, round_ticks};

const MOST_BINS: usize = 40;
/// With more bars, there is no room to write their heights.
const MOST_CAPTIONS: usize = 14;
/// Where the heights differ more, the low ones can only be seen on a logarithmic axis.
const WIDEST_RATIO: usize = 100;
/// Values that lie this many times the span of the middle 98% outside it are outliers.
const FENCE: f64 = 0.5;

impl Figure {
    /// A histogram of the clusters' sizes, in bins that double in width if the sizes vary much.
    pub fn sizes(clustering: &Clustering) -> Self {
        let sizes = clustering.sizes();
        let (smallest, largest) =
            (sizes.iter().copied().min().unwrap_or(1), sizes.iter().copied().max().unwrap_or(1));
        let is_doubling = largest > MOST_BINS && largest > 16 * smallest;
        let width = (largest - smallest) / MOST_BINS + 1;
        // Open sites without members have a bin of their own.
        let empty_bins = usize::from(smallest == 0);
        let bin = |size: usize| match is_doubling {
            true => size.checked_ilog2().map_or(0, |power| power as usize + empty_bins),
            false => (size - smallest) / width,
        };
        let mut counts = vec![0; bin(largest) + 1];
        sizes.iter().for_each(|&size| counts[bin(size)] += 1);
        // A bin of several sizes starts at its tick, and one of a single size stands over it.
        let offset = if is_doubling || width > 1 { 0.0 } else { 0.5 };
        let start =
            |bin: usize| if is_doubling { 1 << bin >> empty_bins } else { smallest + bin * width };
        let ticks = (0..counts.len()).map(|bin| (bin as f64 + offset, grouped(start(bin))));
        let across = Axis::with_ticks("points in a cluster", ticks);
        histogram(&counts, |bin| bin as f64, across, "clusters", is_doubling)
            .titled(format!("Sizes of {}", counted(sizes.len(), "cluster")))
    }

    /// A histogram of the members' sorted `fits`, if they differ.
    pub fn fits(fits: &[f64], measure: Measure<'_>) -> Option<Self> {
        let (&worst, &best, tail) = (fits.first()?, fits.last()?, fits.len() / 100);
        let (low, high) = (fits[tail], fits[fits.len() - 1 - tail]);
        let reach = if high > low { FENCE * (high - low) } else { f64::INFINITY };
        let ends = [worst.max(low - reach), best.min(high + reach)].map(|end| measure.of(end));
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let bins = (2 * fits.len().isqrt()).min(MOST_BINS);
        let width = Some((high - low) / bins as f64).filter(|width| width.is_normal())?;
        let (mut counts, mut beyond) = (vec![0; bins], 0);
        for value in fits.iter().map(|&fit| measure.of(fit)) {
            match (low..=high).contains(&value) {
                true => counts[(((value - low) / width) as usize).min(bins - 1)] += 1,
                false => beyond += 1,
            }
        }
        let across = Axis::new(&format!("{} to the exemplar", measure.name));
        let outliers = match beyond {
            0 => String::new(),
            _ => format!(", without {}", counted(beyond, "outlier")),
        };
        let panel = histogram(&counts, |bin| low + width * bin as f64, across, "members", false);
        Some(panel.titled(format!("How well members fit{outliers}")))
    }
}

/// `start` gives the place where a bin begins. Only if it `has_tail` do its lowest bars matter.
fn histogram(
    counts: &[usize],
    start: impl Fn(usize) -> f64,
    across: Axis,
    noun: &str,
    has_tail: bool,
) -> Panel {
    let filled = || counts.iter().copied().enumerate().filter(|&(_, count)| count > 0);
    let highest = counts.iter().copied().max().unwrap_or(1);
    let is_logarithmic = has_tail && filled().any(|(_, count)| count * WIDEST_RATIO < highest);
    // On a logarithmic axis, bars rise from a half, so that a count of 1 has a height.
    let height = |count: f64| if is_logarithmic { (2.0 * count).log10() } else { count };
    let gap = 0.06 * (start(1) - start(0));
    let mut shapes = Vec::new();
    for (bin, count) in filled() {
        let (left, right, top) = (start(bin) + gap, start(bin + 1) - gap, height(count as f64));
        shapes.push(Glyph::Bar([[left, top], [right, 0.0]], colour(0).into()));
        if counts.len() <= MOST_CAPTIONS {
            shapes.push(Glyph::Caption([left.midpoint(right), top], grouped(count)));
        }
    }
    shapes.push(Glyph::Line(vec![[start(0), 0.0], [start(counts.len()), 0.0]], INK.into(), 1));
    let levels: Vec<_> = match is_logarithmic {
        true => (0..=highest.ilog10()).map(|power| 10f64.powi(power as i32)).collect(),
        false => {
            round_ticks(&(0.0..highest as f64 * 1.01)).into_iter().map(|tick| tick.0).collect()
        }
    };
    let whole = levels.into_iter().filter(|level| level.fract() == 0.0);
    let up = Axis::with_ticks(noun, whole.map(|level| (height(level), grouped(level as usize))));
    Panel::new([across, up], shapes)
}
