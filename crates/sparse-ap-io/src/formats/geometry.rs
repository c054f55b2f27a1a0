//! Whether all pairs of a few points behave as distances do, or as similarities.

use crate::arrays::array::Triple;

/// Relative to the largest value, what rounding in single precision leaves of a distance of zero.
pub(crate) const ROUNDING: f64 = 1e-3;
/// Among fewer points, rows may be alike by chance.
const LEAST_POINTS: usize = 8;

/// A small full matrix without its diagonal.
pub(crate) struct Square(Vec<Vec<f64>>);

impl Square {
    /// `None` unless every pair of the points occurs. One that occurs one way stands for both.
    pub fn new(triples: &[Triple]) -> Option<Self> {
        let mut points: Vec<_> = triples.iter().flat_map(|t| [t.0, t.1]).collect();
        points.sort_unstable();
        points.dedup();
        let place = |point| points.partition_point(|&other| other < point);
        let mut rows = vec![vec![f64::NAN; points.len()]; points.len()];
        for &(i, k, value) in triples {
            let (i, k) = (place(i), place(k));
            rows[i][k] = value;
            if rows[k][i].is_nan() {
                rows[k][i] = value;
            }
        }
        let square = Self(rows);
        let is_complete = square.pairs().all(|(i, k)| !square.0[i][k].is_nan());
        is_complete.then_some(square)
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        (0..self.0.len()).flat_map(|i| (0..i).map(move |k| (i, k)))
    }

    fn others(&self, i: usize, k: usize) -> impl Iterator<Item = usize> + use<> {
        (0..self.0.len()).filter(move |&j| j != i && j != k)
    }

    /// Whether the values could be distances or their squares.
    pub fn is_metric(&self) -> bool {
        let roots: Vec<Vec<_>> =
            self.0.iter().map(|row| row.iter().map(|value| value.sqrt()).collect()).collect();
        let is_direct = |(i, k): (usize, usize)| {
            let shortened = roots[i][k] * (1.0 - ROUNDING);
            (shortened..=roots[i][k] * (1.0 + ROUNDING)).contains(&roots[k][i])
                && self.others(i, k).all(|j| shortened <= roots[i][j] + roots[k][j])
        };
        // Any three values may form a triangle by chance, and equal ones always do.
        self.0.len() > 3
            && self.pairs().all(is_direct)
            && self.pairs().any(|(i, k)| self.0[i][k] != self.0[1][0])
    }

    /// The correlation of a pair's value with how much its two rows differ. Points that are near
    /// each other have rows that are alike, so it is positive for distances and negative for
    /// similarities. It is 0 where nothing can be told.
    pub fn spread_correlation(&self) -> f64 {
        let rows = &self.0;
        let difference = |i: usize, k: usize| -> f64 {
            self.others(i, k).map(|j| (rows[i][j] - rows[k][j]).abs()).sum()
        };
        let (values, differences): (Vec<f64>, Vec<f64>) =
            self.pairs().map(|(i, k)| (rows[i][k], difference(i, k))).unzip();
        let [x, y] = [values, differences].map(|list| {
            let mean = list.iter().sum::<f64>() / list.len() as f64;
            list.iter().map(|value| value - mean).collect::<Vec<_>>()
        });
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let correlation = dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt();
        if rows.len() >= LEAST_POINTS && correlation.is_finite() { correlation } else { 0.0 }
    }
}
