//! How readily each point becomes an exemplar.

use std::ops::Range;
use std::str::FromStr;

use crate::error::{Error, check_length};
use crate::share::Ranks;
use crate::similarities::Similarities;

/// The lowest preference. `-inf` counts as this where it forbids no point: as the preference of all, and
/// under the MATLAB preset.
pub const NEVER: f64 = -1e300;

/// A rule for the preferences. Larger preferences give more clusters.
#[derive(Clone, Debug, PartialEq)]
pub enum Preference {
    /// The median over all pairs, an unknown pair counting as a little worse than nearly all known ones.
    /// A few values far from the rest do not move it.
    Auto,
    /// One number for every point.
    Value(f64),
    /// One number per point. `inf` keeps a point as an exemplar, and `-inf` forbids it to be one.
    PerPoint(Vec<f64>),
    /// A quantile of the known similarities, interpolated linearly: 0 is the minimum.
    Quantile(f64),
    /// The input's `s(i, i)`.
    Diagonal,
}

impl Preference {
    /// The median of the known similarities.
    pub const MEDIAN: Self = Self::Quantile(0.5);
    /// The smallest known similarity.
    pub const MIN: Self = Self::Quantile(0.0);

    /// Each point's preference. Without any edge, the rules that read the similarities give 0.
    pub fn resolve(&self, similarities: &Similarities) -> Result<Vec<f64>, Error> {
        self.resolve_on(&Ranks::default(), similarities)
    }

    /// As [`resolve`](Self::resolve), where processes may share the graph.
    #[doc(hidden)]
    pub fn resolve_on(
        &self,
        ranks: &Ranks,
        similarities: &Similarities,
    ) -> Result<Vec<f64>, Error> {
        self.check()?;
        let (points, share) = (similarities.points(), similarities.share());
        let pairs = share.whole_points(points) * (share.whole_points(points) - 1);
        Ok(match self {
            Self::Auto | Self::Quantile(_) => {
                vec![self.level(ranks, similarities.values(), pairs); points]
            }
            Self::Value(f64::NEG_INFINITY) => vec![NEVER; points],
            Self::Value(value) => vec![*value; points],
            Self::PerPoint(values) => {
                check_length("preferences", points, values.len())?;
                values.clone()
            }
            Self::Diagonal => {
                let mut values = vec![f64::NAN; points];
                similarities.diagonal().iter().for_each(|&(i, value)| values[i as usize] = value);
                if let Some(point) = share.first(ranks, points, |i| values[i].is_nan()) {
                    return Err(Error::MissingDiagonal { point });
                }
                share.complete(ranks, &mut values);
                values
            }
        })
    }

    /// The quantile of the `known` similarities among so many `pairs`, or else the automatic value.
    #[doc(hidden)]
    pub fn level(&self, ranks: &Ranks, known: &[f64], pairs: usize) -> f64 {
        match *self {
            Self::Quantile(q) => ranks.quantile(known, q).unwrap_or(0.0),
            _ => median_of_pairs(ranks, known, pairs),
        }
    }

    /// Refuses NaN, `inf` for all points at once, and quantiles outside 0 to 1.
    pub fn check(&self) -> Result<(), Error> {
        match *self {
            Self::Value(value) if value.is_nan() || value == f64::INFINITY => {
                Err(Error::BadPreference { value })
            }
            Self::PerPoint(ref values) if values.iter().any(|value| value.is_nan()) => {
                Err(Error::BadPreference { value: f64::NAN })
            }
            Self::Quantile(value) if !(0.0..=1.0).contains(&value) => {
                Err(Error::BadQuantile { value })
            }
            _ => Ok(()),
        }
    }
}

impl From<f64> for Preference {
    fn from(value: f64) -> Self {
        Self::Value(value)
    }
}

impl From<Vec<f64>> for Preference {
    fn from(values: Vec<f64>) -> Self {
        Self::PerPoint(values)
    }
}

impl FromStr for Preference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |digits: &str| {
            digits.parse().map_err(|_| Error::UnknownPreference { text: text.into() })
        };
        let preference = match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Self::Auto,
            "median" => Self::MEDIAN,
            "min" => Self::MIN,
            "diagonal" => Self::Diagonal,
            other => match other.strip_prefix('q') {
                Some(digits) => Self::Quantile(number(digits)?),
                None => Self::Value(number(other)?),
            },
        };
        preference.check()?;
        Ok(preference)
    }
}

/// The quantiles that an unknown pair's similarity is worked out from: three in the low tail, and a high one.
const LEVELS: [f64; 4] = [0.025, 0.05, 0.2, 0.9];
/// An unknown pair lies below the second level by this many times the width of the tail, which is about where a kNN graph's
/// smallest similarity is.
const TAILS: f64 = 4.0;
/// It lies lower still by this share of the whole spread, so that weak edges count where the tail is cut off, as it is
/// for alignment scores.
const SPREADS: f64 = 0.3;
/// Values that lie more spreads than this beyond the quantiles are outliers, and not counted.
const FENCE: f64 = 10.0;
const FENCE_SAMPLE: usize = 1 << 12;
/// The smallest value means "forbidden" if it lies this many times the size of all others below them.
const FORBIDDEN_GAP: f64 = 10_000.0;

fn median_of_pairs(ranks: &Ranks, known: &[f64], pairs: usize) -> f64 {
    let count = ranks.total(known.len());
    if count == 0 {
        return 0.0;
    }
    let forbidden = forbidden(ranks, known);
    let unknown = || unknown_similarity(ranks, known, forbidden);
    match (pairs / 2).checked_sub(pairs - count).filter(|&rank| rank >= forbidden) {
        Some(rank) if rank > forbidden => {
            let (below, above) = ranks.pair_at(known, rank - 1);
            below.midpoint(above)
        }
        Some(rank) => unknown().midpoint(ranks.pair_at(known, rank).0),
        None => unknown(),
    }
}

/// How many values are a marker such as -1e300.
fn forbidden(ranks: &Ranks, known: &[f64]) -> usize {
    let (lowest, highest) = ranks.range(known);
    // Most inputs need no second look.
    let is_far = |others: f64| others - lowest > FORBIDDEN_GAP * others.abs().max(highest.abs());
    match is_far(highest).then(|| ranks.least_above(known, lowest)).flatten() {
        Some(next) if is_far(next) && (next != 0.0 || lowest < -FORBIDDEN_GAP) => {
            ranks.count_below(known, next)
        }
        _ => 0,
    }
}

/// From the values that follow the first `forbidden` ones.
fn unknown_similarity(ranks: &Ranks, known: &[f64], forbidden: usize) -> f64 {
    let quantiles = |ranks: &Ranks, values: &[f64], places: Range<usize>| {
        LEVELS.map(|q| ranks.value_at(values, places.start as f64 + q * (places.len() - 1) as f64))
    };
    // So few values lie near the fences that a sample places them well enough.
    let mut sample = ranks.sample(known, ranks.total(known.len()).div_ceil(FENCE_SAMPLE));
    let least = (forbidden > 0).then(|| ranks.pair_at(known, forbidden).0);
    sample.retain(|&value| least.is_none_or(|least| value >= least));
    sample.extend(least.filter(|_| sample.is_empty()));
    let [_, low, _, high] = quantiles(&Ranks::default(), &sample, 0..sample.len());
    let reach = FENCE * (high - low);
    let inside = ranks.count_below(known, low - reach).max(forbidden)
        ..ranks.count_below(known, (high + reach).next_up());
    let [below, low, above, high] = quantiles(ranks, known, inside);
    // An exponential tail makes both the same. A gap between two kinds of edges widens only one.
    let tail = (above - low).min(2.0 * (low - below));
    (low - TAILS * tail - SPREADS * (high - low)).max(NEVER)
}
