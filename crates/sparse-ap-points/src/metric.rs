//! How alike two feature vectors are.

use std::str::FromStr;

use crate::error::Error;

/// What the similarity of two points is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    /// Minus the squared distance, as in scikit-learn's `AffinityPropagation`.
    #[default]
    SqEuclidean,
    /// Minus the distance.
    Euclidean,
    /// Minus the sum of absolute differences.
    Manhattan,
    /// The cosine of the angle.
    Cosine,
    /// Pearson's correlation.
    Correlation,
}

impl Metric {
    /// Whether its similarities are negated distances.
    pub fn is_distance(self) -> bool {
        !matches!(self, Self::Cosine | Self::Correlation)
    }

    /// The least similarity of two points within `threshold`, which is in the metric's own unit: a
    /// largest distance, squared for [`SqEuclidean`](Self::SqEuclidean), or a least cosine or correlation.
    pub fn least_similarity(self, threshold: f64) -> Result<f64, Error> {
        let (range, least, expected) = if self.is_distance() {
            (0.0..=f64::MAX, 0.0 - threshold, "a distance of 0 or more")
        } else {
            (-1.0..=1.0, threshold, "a similarity from -1 to 1")
        };
        range
            .contains(&threshold)
            .then_some(least)
            .ok_or(Error::BadThreshold { threshold, expected })
    }

    /// Fails unless equal rows reach it.
    pub(crate) fn check_least_similarity(self, threshold: f64) -> Result<(), Error> {
        let expected = "at most the similarity of equal rows";
        let is_reached = threshold <= self.similarity(0.0);
        is_reached.then_some(()).ok_or(Error::BadThreshold { threshold, expected })
    }

    /// A separation that every pair with at least this similarity stays below, however it is rounded.
    pub(crate) fn separation_beyond(self, similarity: f64) -> f64 {
        let separation = match self {
            Self::SqEuclidean | Self::Manhattan => -similarity,
            Self::Euclidean => similarity * similarity,
            Self::Cosine | Self::Correlation => 2.0 * (1.0 - similarity + f64::EPSILON),
        };
        separation * (1.0 + 4.0 * f64::from(f32::EPSILON)) + f64::MIN_POSITIVE
    }

    /// What orders pairs as the metric does, nearest first: the sum of absolute differences for
    /// Manhattan, and otherwise of squared ones. For angles the vectors have length 1 by then.
    #[inline(always)]
    pub(crate) fn separation(self, a: &[f64], b: &[f64]) -> f64 {
        if self == Self::Manhattan { sum_over(a, b, f64::abs) } else { sum_over(a, b, |d| d * d) }
    }

    /// One coordinate's part in a separation.
    #[inline(always)]
    pub(crate) fn term(self, difference: f64) -> f64 {
        if self == Self::Manhattan { difference.abs() } else { difference * difference }
    }

    #[inline]
    pub(crate) fn similarity(self, separation: f64) -> f64 {
        match self {
            Self::SqEuclidean | Self::Manhattan => 0.0 - separation,
            Self::Euclidean => 0.0 - separation.sqrt(),
            Self::Cosine | Self::Correlation => 1.0 - 0.5 * separation,
        }
    }

    /// The distance that a silhouette or a radius is measured in.
    #[inline]
    pub(crate) fn distance(self, separation: f64) -> f64 {
        match self {
            Self::SqEuclidean | Self::Euclidean => separation.sqrt(),
            Self::Manhattan => separation,
            Self::Cosine | Self::Correlation => 0.5 * separation,
        }
    }
}

/// Differences are taken first, so that a large common offset costs no precision.
#[inline(always)]
fn sum_over(a: &[f64], b: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sum = 0.0;
    if !a.is_empty() {
        let mut sums = [0.0; 8];
        a.iter()
            .zip(b)
            .for_each(|(a, b)| (0..8).for_each(|lane| sums[lane] += term(a[lane] - b[lane])));
        sum = ((sums[0] + sums[4]) + (sums[2] + sums[6]))
            + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    }
    a_rest.iter().zip(b_rest).fold(sum, |sum, (a, b)| sum + term(a - b))
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(match &*text.to_ascii_lowercase() {
            "sqeuclidean" | "squared-euclidean" => Self::SqEuclidean,
            "euclidean" | "l2" => Self::Euclidean,
            "manhattan" | "cityblock" | "l1" => Self::Manhattan,
            "cosine" => Self::Cosine,
            "correlation" => Self::Correlation,
            _ => return Err(Error::UnknownMetric { text: text.into() }),
        })
    }
}
