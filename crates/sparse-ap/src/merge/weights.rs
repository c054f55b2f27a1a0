//! What an edge weighs, by the level of its similarity among all.

use std::iter::zip;

use crate::noise::draw;
use crate::share::Ranks;

/// The number of levels, and the weight of a strong edge.
const LEVELS: usize = 256;
/// The weight of two points with strong edges both ways, as all linked ones of an unweighted network have.
pub(super) const FULL_LINK: f64 = 2.0 * LEVELS as f64;
/// Similarities that are sorted to find the levels.
const SAMPLE: usize = 1 << 13;

/// Levels that hold equally many edges.
pub(super) struct Scale {
    /// The least similarity of each level.
    steps: [f64; LEVELS],
    weights: [u32; LEVELS],
}

impl Scale {
    /// An edge weighs its rank, which no scale or shift changes. Edges through thin regions are long,
    /// so groups part there.
    pub fn by_rank(ranks: &Ranks, values: &[f64]) -> Self {
        let steps = quantiles(ranks, values);
        // Equal values share the middle of their ranks.
        let rank = |step: f64| {
            (steps.partition_point(|&other| other < step)
                + steps.partition_point(|&other| other <= step)) as f64
        };
        Self::of(steps, steps.map(rank), rank(steps[LEVELS - 1]))
    }

    /// An edge weighs by its value, if those differ and none is negative. Ranks would make much of
    /// small differences, and little of large ones.
    pub fn by_value(&self, ranks: &Ranks, values: &[f64]) -> Option<Self> {
        let top = self.steps[LEVELS - 1];
        if self.steps[0] == top || ranks.range(values).0 < 0.0 {
            return None;
        }
        let shares = self.steps.map(|step| step / top);
        // A strong edge is one that a typical unit of weight lies in.
        let squares: f64 = shares.iter().map(|share| share * share).sum();
        Some(Self::of(self.steps, shares, squares / shares.iter().sum::<f64>()))
    }

    /// With weights in the proportion of the `sizes`, of which one is that of a `strong` edge.
    fn of(steps: [f64; LEVELS], sizes: [f64; LEVELS], strong: f64) -> Self {
        let weight = |size: f64| ((LEVELS as f64 * size / strong).ceil() as u32).max(1);
        Self { steps, weights: sizes.map(weight) }
    }

    /// Finds the level of each value. Several binary searches go side by side, since each waits for its own loads.
    pub fn find_levels(&self, values: &[f64], levels: &mut [u8]) {
        const LANES: usize = 8;
        for (values, levels) in zip(values.chunks(LANES), levels.chunks_mut(LANES)) {
            let values: [f64; LANES] =
                std::array::from_fn(|lane| values[lane.min(values.len() - 1)]);
            let mut found = [0; LANES];
            for bit in (0..u8::BITS).rev() {
                for (level, value) in zip(&mut found, values) {
                    *level +=
                        usize::from(self.steps[(*level + (1 << bit)) % LEVELS] <= value) << bit;
                }
            }
            zip(levels, found).for_each(|(level, found)| *level = found as u8);
        }
    }

    #[inline]
    pub fn weight(&self, level: u8) -> u32 {
        self.weights[usize::from(level)]
    }
}

/// The least value of each level, from a sample.
fn quantiles(ranks: &Ranks, values: &[f64]) -> [f64; LEVELS] {
    let drawn = |key| values[draw(0, key as u64, values.len())];
    let all = ranks.total(values.len());
    let own = if all > SAMPLE {
        (0..SAMPLE * values.len() / all).map(drawn).collect()
    } else {
        values.to_vec()
    };
    let mut sample = ranks.gather(&own);
    sample.sort_unstable_by(f64::total_cmp);
    std::array::from_fn(|step| *sample.get(step * sample.len() / LEVELS).unwrap_or(&0.0))
}
