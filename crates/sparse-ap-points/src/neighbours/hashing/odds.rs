//! The probability that a pair at some angle is missed.

use std::f64::consts::PI;

use super::signatures::BITS;

/// The probability of a miss for a pair just at the threshold, once for too many differing bits and
/// once for sharing no bucket. Their sum leaves a sample room to show a recall of 99.9%.
const BEYOND_CUT: f64 = 5e-5;
const IN_NO_BUCKET: f64 = 2e-4;
/// The most bits of a table's key. Fewer already tell a hundred million rows apart.
pub(super) const MOST_KEY_BITS: usize = 32;
/// With more tables, telling which one has a pair first would take too long.
const MOST_TABLES: usize = 1024;
/// Less likely numbers of differing bits are left out of the sums.
const NEGLIGIBLE: f64 = 1e-10;

/// What it takes to find the pairs up to some angle.
#[derive(Clone)]
pub(super) struct Needs {
    /// The most bits in which their signatures may differ.
    pub cut: usize,
    /// The number of tables, for keys of 0 bits and more, as far as that is feasible.
    pub tables: Vec<usize>,
}

impl Needs {
    /// The needs of a row that may be at any angle from its neighbours.
    pub fn of_all() -> Self {
        Self { cut: BITS, tables: vec![1] }
    }

    pub fn new(angle: f64) -> Self {
        let (mut odds, mut beyond) = (Differences::new(angle), 0.0);
        while let Some(last) = odds.0.pop_if(|last| beyond + last.1 <= BEYOND_CUT) {
            beyond += last.1;
        }
        let counts: Vec<_> = (1..=MOST_TABLES).collect();
        let tables = |bits| {
            let too_few = |&tables: &usize| odds.in_no_bucket(bits, tables) > IN_NO_BUCKET;
            counts.get(counts.partition_point(too_few)).copied()
        };
        let cut = odds.0.last().map_or(0, |last| last.0);
        Self { cut, tables: (0..=MOST_KEY_BITS).map_while(tables).collect() }
    }
}

/// The probability that a pair at this `angle` is within the `cut`, and shares a key of so many
/// `bits` in one of the `tables`.
pub(super) fn found(angle: f64, cut: usize, bits: usize, tables: usize) -> f64 {
    let mut odds = Differences::new(angle);
    let beyond: f64 = odds.0.extract_if(.., |entry| entry.0 > cut).map(|entry| entry.1).sum();
    1.0 - beyond - odds.in_no_bucket(bits, tables)
}

/// The probability that two signatures with this `difference` agree in a key of so many `bits`.
pub(super) fn same_key(difference: usize, bits: usize) -> f64 {
    let agrees = |drawn| (BITS - difference).saturating_sub(drawn) as f64 / (BITS - drawn) as f64;
    (0..bits).map(agrees).product()
}

/// The likely numbers of differing bits, ascending, with their binomial probabilities.
struct Differences(Vec<(usize, f64)>);

impl Differences {
    fn new(angle: f64) -> Self {
        let each = (angle / PI).clamp(NEGLIGIBLE, 1.0 - NEGLIGIBLE);
        let (mut log, ratio) = (BITS as f64 * (-each).ln_1p(), each / (1.0 - each));
        let entry = |count: usize| {
            let probability = log.exp();
            log += (ratio * (BITS - count) as f64 / (count + 1) as f64).ln();
            (count, probability)
        };
        Self((0..=BITS).map(entry).filter(|entry| entry.1 > NEGLIGIBLE).collect())
    }

    fn in_no_bucket(&self, bits: usize, tables: usize) -> f64 {
        let missed = |count| (1.0 - same_key(count, bits)).powi(tables as i32);
        self.0.iter().map(|&(count, probability)| probability * missed(count)).sum()
    }
}
