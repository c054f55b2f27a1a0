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
