//! Tells a graph from sparse features that happen to be square, by where their entries lie.

use crate::content::{Matrix, SYMMETRY_TOLERANCE};
use crate::error::{Error, Result};

/// Deviations above chance from which mirrored entries support another sign of a graph.
const LIKELY: f64 = 3.0;
/// Deviations from which they are a sign by themselves.
const CERTAIN: f64 = 6.0;
/// Chance puts so many entries on one side of the diagonal once in 500,000 matrices.
const LEAST_TRIANGLE: usize = 20;

impl Matrix<'_> {
    /// Whether a square sparse matrix is a graph: symmetric, or with as many neighbours in each row,
    /// of which many list each other. Fails if it has only some signs of one.
    pub fn holds_graph(&self) -> Result<bool> {
        self.check()?;
        let points = self.rows;
        if self.is_full() || points != self.columns {
            return Ok(false);
        }
        let entries = self.to_entries()?;
        entries.check(points)?;
        let mut cells: Vec<_> = self.cells(&entries).filter(|(i, k, _)| i != k).collect();
        cells.sort_unstable_by_key(|&(i, k, _)| (i, k));
        let (mut rows, mut columns) = (vec![0.0; points], vec![0.0; points]);
        for &(i, k, _) in &cells {
            rows[i as usize] += 1.0;
            columns[k as usize] += 1.0;
        }

        // If rows and columns are different things, only their degrees put an entry into a mirror cell.
        let (mut mirrored, mut equal, mut expected, mut variance) = (0.0, 0, 0.0, 1.0);
        for &(i, k, value) in &cells {
            let chance = f64::min(rows[k as usize] * columns[i as usize] / cells.len() as f64, 1.0);
            (expected, variance) = (expected + chance, variance + 2.0 * chance * (1.0 - chance));
            if let Ok(mirror) = cells.binary_search_by_key(&(k, i), |&(i, k, _)| (i, k)) {
                mirrored += 1.0;
                equal += usize::from(
                    (cells[mirror].2 - value).abs() <= SYMMETRY_TOLERANCE * value.abs(),
                );
            }
        }
        let excess = (mirrored - expected) / f64::sqrt(variance);
        let is_symmetric = !cells.is_empty() && equal == cells.len();
        // Full rows are even too, and say nothing.
        let is_even = (1.0..points as f64 - 1.0).contains(rows.first().unwrap_or(&0.0))
            && rows.iter().all(|&degree| degree == rows[0]);
        let is_triangle = cells.len() >= LEAST_TRIANGLE
            && cells.iter().all(|(i, k, _)| (i < k) == (cells[0].0 < cells[0].1));
        if is_symmetric || is_even && excess > LIKELY {
            Ok(true)
        } else if is_even || is_triangle || excess > CERTAIN {
            Err(Error::input("this square sparse matrix may be a graph, or rows of features"))
        } else {
            Ok(false)
        }
    }
}
