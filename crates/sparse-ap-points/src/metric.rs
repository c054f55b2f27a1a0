//! How alike two feature vectors are.

use std::str::FromStr;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use crate::earth;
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
    /// For features of 0 and 1: those that both points have, over those that either has.
    Tanimoto,
    /// For features of 0 and 1: minus the number in which the points differ.
    Hamming,
    /// For a latitude and a longitude in degrees: minus the kilometres along the Earth's surface.
    Haversine,
}

impl Metric {
    /// Whether its similarities are negated distances.
    pub fn is_distance(self) -> bool {
        !self.is_angular() && self != Self::Tanimoto
    }

    /// Whether rows are compared at length 1.
    pub fn is_angular(self) -> bool {
        matches!(self, Self::Cosine | Self::Correlation)
    }

    /// Whether features must be 0 or 1.
    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Tanimoto | Self::Hamming)
    }

    /// The least similarity of two points within `threshold`, which is in the metric's own unit: a
    /// largest distance, squared for [`SqEuclidean`](Self::SqEuclidean), or else a least similarity.
    pub fn least_similarity(self, threshold: f64) -> Result<f64, Error> {
        let (range, least, expected) = if self.is_distance() {
            (0.0..=f64::MAX, 0.0 - threshold, "a distance of 0 or more")
        } else if self == Self::Tanimoto {
            (0.0..=1.0, threshold, "a similarity from 0 to 1")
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
            Self::SqEuclidean | Self::Manhattan | Self::Hamming => -similarity,
            Self::Tanimoto => 1.0 - similarity + f64::EPSILON,
            Self::Euclidean => similarity * similarity,
            Self::Haversine => earth::squared_chord(-similarity),
            Self::Cosine | Self::Correlation => 2.0 * (1.0 - similarity + f64::EPSILON),
        };
        separation * (1.0 + 4.0 * f64::from(f32::EPSILON)) + f64::MIN_POSITIVE
    }

    /// The *separation* of two dense rows, which orders pairs as the metric does, nearest first: the
    /// sum of absolute differences for Manhattan, and otherwise of squared ones. Differences are
    /// taken first, so that a large common offset costs no precision.
    #[inline(always)]
    pub(crate) fn separation<S: Simd, A: Copy, B: Copy>(
        self,
        simd: S,
        a: &[A],
        b: &[B],
        difference: impl Fn(A, B) -> f64,
    ) -> f64 {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
        let mut sums = f64x8::splat(simd, 0.0);
        for (a, b) in a.iter().zip(b) {
            let mut gaps = [0.0; 8];
            for lane in 0..8 {
                gaps[lane] = difference(a[lane], b[lane]);
            }
            let gaps = f64x8::load_array_ref(simd, &gaps);
            sums += if self == Self::Manhattan { gaps.abs() } else { gaps * gaps };
        }
        let sum = ((sums[0] + sums[4]) + (sums[2] + sums[6]))
            + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
        a_rest.iter().zip(b_rest).fold(sum, |sum, (&a, &b)| sum + self.term(difference(a, b)))
    }

    /// What a feature that two sparse rows both have adds to their overlap.
    #[inline(always)]
    pub(crate) fn overlap(self, a: f64, b: f64) -> f64 {
        if self == Self::Manhattan { 0.5 * (a.abs() + b.abs() - (a - b).abs()) } else { a * b }
    }

    /// The separation of two rows from their overlap, and the sum of their overlaps with themselves.
    #[inline(always)]
    pub(crate) fn separation_of_overlap(self, overlap: f64, sizes: f64) -> f64 {
        let apart = sizes - 2.0 * overlap;
        // Only two empty rows have a union below 1, and they are equal.
        if self == Self::Tanimoto { apart / (sizes - overlap).max(1.0) } else { apart }
    }

    /// One coordinate's part in a separation.
    #[inline(always)]
    pub(crate) fn term(self, difference: f64) -> f64 {
        if self == Self::Manhattan { difference.abs() } else { difference * difference }
    }

    #[inline(always)]
    pub(crate) fn similarity(self, separation: f64) -> f64 {
        match self {
            Self::SqEuclidean | Self::Manhattan | Self::Hamming => 0.0 - separation,
            Self::Tanimoto => 1.0 - separation,
            Self::Euclidean => 0.0 - separation.sqrt(),
            Self::Cosine | Self::Correlation => 1.0 - 0.5 * separation,
            Self::Haversine => 0.0 - earth::kilometres(separation),
        }
    }

    /// Turns many separations that are rounded to single precision into similarities.
    #[inline(always)]
    pub(crate) fn make_similarities(self, values: &mut [f64]) {
        match self {
            Self::Haversine => earth::make_similarities(values),
            _ => values.iter_mut().for_each(|x| *x = self.similarity(*x)),
        }
    }

    /// The distance that a silhouette or a radius is measured in.
    #[inline(always)]
    pub(crate) fn distance(self, separation: f64) -> f64 {
        match self {
            Self::SqEuclidean | Self::Euclidean => separation.sqrt(),
            Self::Manhattan | Self::Tanimoto | Self::Hamming => separation,
            Self::Cosine | Self::Correlation => 0.5 * separation,
            Self::Haversine => earth::kilometres(separation),
        }
    }

    /// The [`distance`](Self::distance) of a pair with this similarity.
    #[inline(always)]
    pub(crate) fn distance_of_similarity(self, similarity: f64) -> f64 {
        let shortfall = self.similarity(0.0) - similarity;
        if self == Self::SqEuclidean { shortfall.sqrt() } else { shortfall }
    }

    /// How far apart two stored rows are. For angles and places on the Earth, that is the chord.
    #[inline(always)]
    pub(crate) fn length(self, separation: f64) -> f64 {
        let is_chord = self.is_angular() || self == Self::Haversine;
        if is_chord { separation.sqrt() } else { self.distance(separation) }
    }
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
            "tanimoto" | "jaccard" => Self::Tanimoto,
            "hamming" => Self::Hamming,
            "haversine" => Self::Haversine,
            _ => return Err(Error::UnknownMetric { text: text.into() }),
        })
    }
}
