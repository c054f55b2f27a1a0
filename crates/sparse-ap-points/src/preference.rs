//! Preferences from the similarities of all pairs of points, or of a sample of them.

use rayon::prelude::*;
use sparse_ap::noise::uniform;
use sparse_ap::quantile::counted_quantile;
use sparse_ap::share::Ranks;
use sparse_ap::{Preference, Similarities, check_length};
use sparse_ap_driver::Weights;

use crate::error::Error;
use crate::points::{FETCHED_AHEAD, Points};

/// Up to this many points, a quantile of all pairs is exact. Beyond, it is that of a sample.
pub const MOST_EXACT_QUANTILE_POINTS: usize = 2000;
const SAMPLED_PAIRS: usize = 1 << 19;
/// The rows of a band fill most of a core's cache.
const BAND_BYTES: usize = 3 << 17;
const MOST_BANDS: usize = 1 << 10;

/// The `value` of all pairs of so many points, each once, or of a fixed sample of them. They are
/// taken in bands of first points, whose rows of `row_bytes` stay in a core's cache. `fetch` asks for any other.
fn sample_pairs<T: Send>(
    count: usize,
    row_bytes: usize,
    fetch: impl Fn(u32) + Sync,
    value: impl Fn(u32, u32) -> T + Sync,
) -> Vec<T> {
    let (points, value) = (count as u32, &value);
    let band = (BAND_BYTES / row_bytes.max(1)).min(count / 16).max(count / MOST_BANDS) as u32 + 1;
    if count <= MOST_EXACT_QUANTILE_POINTS {
        let pairs = |first: u32| {
            let end = points.min(first + band);
            (0..end)
                .flat_map(move |k| (first.max(k + 1)..end).map(move |i| value(i, k)))
                .collect::<Vec<_>>()
        };
        return (0..points).into_par_iter().step_by(band as usize).flat_map_iter(pairs).collect();
    }
    let draw =
        |seed, pair: usize, count: u32| (uniform(seed, pair as u64) * f64::from(count)) as u32;
    let pair = |pair: usize| {
        let (i, other) = (draw(1, pair, points), draw(2, pair, points - 1));
        (i, other + u32::from(other >= i))
    };
    let pairs = (0..SAMPLED_PAIRS).into_par_iter().with_min_len(1 << 10).map(pair);
    if count * row_bytes <= 4 * BAND_BYTES {
        return pairs.map(|(i, k)| value(i, k)).collect();
    }
    let mut bands = vec![Vec::new(); (points / band + 1) as usize];
    for (i, k) in pairs.collect::<Vec<_>>() {
        bands[(i / band) as usize].push((i, k));
    }
    let values = |mut pairs: Vec<(u32, u32)>| {
        pairs.sort_unstable_by_key(|pair| pair.1);
        let fetch = &fetch;
        (0..pairs.len()).map(move |place| {
            pairs.get(place + FETCHED_AHEAD).into_iter().for_each(|later| fetch(later.1));
            value(pairs[place].0, pairs[place].1)
        })
    };
    bands.into_par_iter().flat_map_iter(values).collect()
}

impl Points {
    /// The similarities of all pairs, each once, or of a fixed sample of them.
    pub fn sample_similarities(&self) -> Vec<f64> {
        let fetch = |k| self.storage.fetch(k);
        sample_pairs(self.count(), self.bytes() / self.count(), fetch, |i, k| self.similarity(i, k))
    }

    /// The quantile `q` of all pairs, if each point were there as often as its weight says.
    pub fn weighted_quantile(&self, weights: &Weights, q: f64) -> Result<f64, Error> {
        Preference::Quantile(q).check()?;
        check_length("weights", self.count(), weights.values().len())?;
        let present: Vec<(u32, f64)> =
            (0..).zip(weights.values().iter().copied()).filter(|point| point.1 > 0.0).collect();
        let fetch = |b: u32| self.storage.fetch(present[b as usize].0);
        let mut values = sample_pairs(present.len(), self.bytes() / self.count(), fetch, |a, b| {
            let ((i, one), (k, other)) = (present[a as usize], present[b as usize]);
            (self.similarity(i, k), one * other)
        });
        let entries = (present.len() * (present.len() - 1)) as f64 / values.len() as f64;
        values.iter_mut().for_each(|value| value.1 *= entries);
        let repeats = present.iter().map(|&(_, weight)| weight * (weight - 1.0).max(0.0)).sum();
        values.push((self.space().metric.similarity(0.0), repeats));
        Ok(counted_quantile(values, q).unwrap_or(0.0))
    }

    /// Each point's preference, with quantiles taken over all pairs.
    pub fn preferences(&self, preference: &Preference) -> Result<Vec<f64>, Error> {
        let q = match preference {
            Preference::Auto => 0.5,
            &Preference::Quantile(q) => preference.check().map(|()| q)?,
            Preference::Diagonal => {
                return Err(Error::Unsuitable(
                    "points have no diagonal to take preferences from".into(),
                ));
            }
            given => return Ok(given.resolve(&Similarities::from_triples(self.count(), [])?)?),
        };
        // Each pair stands for two entries of the matrix.
        let values = self.sample_similarities();
        let Some(last) = (2 * values.len()).checked_sub(1) else { return Ok(vec![0.0]) };
        let place = q * last as f64;
        let between = if place as usize % 2 == 1 { place.fract() } else { 0.0 };
        let level = Ranks::default().value_at(&values, (place as usize / 2) as f64 + between);
        Ok(vec![level; self.count()])
    }
}
