//! Tests on the numbers of a row, which decide whether it is an edge.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use crate::error::{Result, fail};
use crate::ids::interner::Interner;

/// What is tested. Each `usize` is a place among the numbers that were read from a row.
#[derive(Clone, Debug)]
pub(crate) enum Tested {
    Number(usize),
    /// The percentage of a sequence that lies between two positions.
    Coverage {
        span: [usize; 2],
        length: SequenceLength,
        /// Whether the end itself is covered, as in BLAST and unlike in PAF.
        has_end: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SequenceLength {
    Number(usize),
    /// The length of the row's first or second id.
    OfId(usize),
}

/// Reduces each row's numbers to the value of its edge.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    /// A row is kept if all hold. None holds for a missing number.
    pub tests: Vec<(Tested, RangeInclusive<f64>)>,
    /// How many numbers are read from a row.
    pub width: usize,
    /// Whether the first number is the edge's value, which is otherwise 1.
    pub has_value: bool,
    /// The value of a dropped row, which still names its points and shows a direction.
    pub no_edge: f64,
    /// The ids whose lengths are known.
    pub ids: Interner,
    /// The length for the key of each such id.
    pub lengths: HashMap<u32, f64>,
}

impl Filter {
    /// Reduces the rows, and says how many it dropped.
    pub fn apply(&self, ids: &[Vec<u32>], numbers: &mut Vec<f64>) -> Result<u64> {
        let mut dropped = 0;
        for row in 0..ids[0].len() {
            let read = &numbers[row * self.width..][..self.width];
            let value = if self.has_value { read[0] } else { 1.0 };
            let mut is_kept = true;
            for (measure, range) in &self.tests {
                is_kept &= range.contains(&match *measure {
                    Tested::Number(place) => read[place],
                    Tested::Coverage { span, length, has_end } => {
                        let [start, end] = span.map(|place| read[place]);
                        let length = match length {
                            SequenceLength::Number(place) => read[place],
                            SequenceLength::OfId(side) => {
                                self.length(ids[side][row], start.max(end))?
                            }
                        };
                        100.0 * ((end - start).abs() + f64::from(has_end)) / length
                    }
                });
            }
            dropped += u64::from(!is_kept & (value != self.no_edge));
            numbers[row] = if is_kept { value } else { self.no_edge };
        }
        numbers.truncate(ids[0].len());
        Ok(dropped)
    }

    /// NaN for an id that is not known.
    fn length(&self, key: u32, position: f64) -> Result<f64> {
        let length = self.lengths.get(&key).copied().unwrap_or(f64::NAN);
        if position.is_finite() && position > length {
            let id = self.ids.spelling(key);
            fail!(
                "an alignment reaches {position} in {id:?}, but the list of ids has the length {length}"
            );
        }
        Ok(length)
    }
}
