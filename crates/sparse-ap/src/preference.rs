//! How readily each point becomes an exemplar.

use std::str::FromStr;

use crate::error::{Error, check_length};
use crate::quantile::{Values, quantile};
use crate::similarities::Similarities;

/// What a preference of `-inf` is read as, so that every input has a valid result with a finite score.
pub const NEVER: f64 = -1e300;

/// A rule for the preferences. Larger preferences give more clusters.
#[derive(Clone, Debug, PartialEq)]
pub enum Preference {
    /// The median over all pairs, an unknown pair counting as the smallest known similarity.
    /// Values so low that they can only mean "forbidden" count as unknown.
    Auto,
    /// One number for every point.
    Value(f64),
    /// One number per point.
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
        self.check()?;
        let points = similarities.points();
        let finite = |value: f64| if value == f64::NEG_INFINITY { NEVER } else { value };
        Ok(match self {
            Self::Auto => vec![all_pairs_median(&similarities.all_values(), points); points],
            Self::Value(value) => vec![finite(*value); points],
            Self::Quantile(q) => {
                vec![quantile(&similarities.all_values(), *q).unwrap_or(0.0); points]
            }
            Self::PerPoint(values) => {
                check_length("preferences", points, values.len())?;
                values.iter().copied().map(finite).collect()
            }
            Self::Diagonal => {
                let diagonal = similarities.diagonal();
                let given = (0..).zip(diagonal).take_while(|(i, entry)| *i == entry.0).count();
                if given < points {
                    return Err(Error::MissingDiagonal { point: given as u32 });
                }
                diagonal.iter().map(|&(_, value)| value).collect()
            }
        })
    }

    /// Refuses NaN, `+inf` and quantiles outside 0 to 1.
    pub fn check(&self) -> Result<(), Error> {
        let values = match self {
            Self::Value(value) => std::slice::from_ref(value),
            Self::PerPoint(values) => values,
            &Self::Quantile(value) if !(0.0..=1.0).contains(&value) => {
                return Err(Error::BadQuantile { value });
            }
            _ => &[],
        };
        let bad = values.iter().find(|value| value.is_nan() || **value == f64::INFINITY);
        bad.map_or(Ok(()), |&value| Err(Error::BadPreference { value }))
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

fn all_pairs_median(known: &impl Values, points: usize) -> f64 {
    let Some(lowest) = known.lowest_ordinary() else { return 0.0 };
    let pairs = points as u64 * (points as u64 - 1);
    let (below, above) = match (pairs / 2).checked_sub(pairs - known.count()) {
        None => (lowest, lowest),
        Some(0) => (lowest, known.pair_at(0).0),
        Some(rank) => known.pair_at(rank - 1),
    };
    below.max(lowest).midpoint(above.max(lowest))
}
