//! Exemplars for few large clusters in few dimensions, from centres that may lie anywhere.
//!
//! Such clusters settle by many small shifts of all their exemplars together, which moves between
//! points are too coarse for. Free centres make them quickly by Lloyd's iteration, and so they can
//! afford many of the random swaps of Fränti and Kivijärvi (2000).

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use rayon::prelude::*;
use sparse_ap::Cancel;
use sparse_ap::noise::{mixed, uniform};

use crate::metric::Metric;
use crate::points::Points;

const LANES: usize = 8;
/// Beyond these, the search on points does as well.
const MOST_DIMENSIONS: usize = 6;
const MOST_CENTRES: usize = 100;
const FEWEST_MEMBERS: usize = 60;
/// Further members tell a centre's place no better.
const MOST_MEMBERS: usize = 1500;
/// The trials, of which this many run side by side.
const TRIALS: usize = 48;
const REPLICAS: usize = 2;
/// A trial ends after so many steps, or once one lowers the cost by less than this share.
const MOST_STEPS: usize = 60;
const LEAST_GAIN: f64 = 1e-4;
/// A trial is given up once so many steps like its last would not reach the best.
const HOPE: f64 = 12.0;
/// Stepping past the means takes about half as many steps.
const OVERSHOOT: f64 = 1.8;

type Coordinates = [f32; MOST_DIMENSIONS];

/// Some of the points, in single precision and of a size near 1.
struct PointSample {
    ids: Vec<u32>,
    places: Vec<Coordinates>,
    /// [`LANES`] points at a time, coordinate by coordinate.
    lanes: Vec<[f32; LANES]>,
    weights: Vec<f64>,
    dimensions: usize,
    is_squared: bool,
    level: Level,
}

#[derive(Clone)]
struct Trial {
    centres: Vec<Coordinates>,
    /// Each point's centre, and its squared distance.
    nearest: Vec<(u32, f32)>,
    cost: f64,
}

impl Points {
    /// As many exemplars as these, in places that may be better. `None` where that would not pay.
    pub(crate) fn relaxed(
        &self,
        exemplars: &[u32],
        weights: &[f64],
        seed: u64,
        cancel: &Cancel,
    ) -> Option<Vec<u32>> {
        let suits = self.is_dense() && self.width() <= MOST_DIMENSIONS;
        if !suits
            || !(2..=MOST_CENTRES.min(self.count() / FEWEST_MEMBERS)).contains(&exemplars.len())
        {
            return None;
        }
        let sample = PointSample::new(self, exemplars, weights, seed);
        let mut best = sample.settled(sample.places[..exemplars.len()].into(), f64::INFINITY);
        for round in 0..TRIALS / REPLICAS {
            cancel.check().ok()?;
            let trial = |turn: usize| sample.settled(sample.swapped(&best, turn, seed), best.cost);
            let trials: Vec<_> =
                (round * REPLICAS..(round + 1) * REPLICAS).into_par_iter().map(trial).collect();
            best = trials
                .into_iter()
                .fold(best, |best, trial| if trial.cost < best.cost { trial } else { best });
        }
        let mut closest = vec![(f32::INFINITY, 0); exemplars.len()];
        for (&(centre, separation), &i) in best.nearest.iter().zip(&sample.ids) {
            if separation < closest[centre as usize].0 && weights[i as usize] > 0.0 {
                closest[centre as usize] = (separation, i);
            }
        }
        closest.into_iter().map(|(separation, i)| separation.is_finite().then_some(i)).collect()
    }
}

impl PointSample {
    /// It starts with the `exemplars`, so that no far group loses its own.
    fn new(points: &Points, exemplars: &[u32], weights: &[f64], seed: u64) -> Self {
        let share = ((MOST_MEMBERS * exemplars.len()) as f64 / points.count() as f64).min(1.0);
        let others = (0..points.count() as u32)
            .filter(|i| uniform(seed, (*i).into()) < share && exemplars.binary_search(i).is_err());
        let ids: Vec<_> = exemplars.iter().copied().chain(others).collect();
        let (dimensions, origin) = (points.width(), points.row(ids[ids.len() / 2]));
        let offset = |i: u32, j: usize| points.row(i).get(j).map_or(0.0, |x| x - origin[j]);
        let extent = ids
            .iter()
            .flat_map(|&i| (0..dimensions).map(move |j| offset(i, j).abs()))
            .fold(f64::MIN_POSITIVE, f64::max);
        let places: Vec<Coordinates> =
            ids.iter().map(|&i| std::array::from_fn(|j| (offset(i, j) / extent) as f32)).collect();
        let lanes = |places: &[Coordinates], j: usize| {
            std::array::from_fn(|lane| places.get(lane).map_or(0.0, |place| place[j]))
        };
        Self {
            lanes: places
                .chunks(LANES)
                .flat_map(|places| (0..dimensions).map(move |j| lanes(places, j)))
                .collect(),
            weights: ids.iter().map(|&i| weights[i as usize]).collect(),
            is_squared: !matches!(
                points.space().metric,
                Metric::Euclidean | Metric::Manhattan | Metric::Haversine
            ),
            level: points.level,
            ids,
            places,
            dimensions,
        }
    }

    fn cost(&self, point: usize, separation: f32) -> f64 {
        self.weights[point]
            * f64::from(if self.is_squared { separation } else { separation.sqrt() })
    }

    /// Moves one centre, or a few, each from a cluster drawn by its size to a point drawn by its cost.
    fn swapped(&self, best: &Trial, turn: usize, seed: u64) -> Vec<Coordinates> {
        let (mut centres, seed) = (best.centres.clone(), mixed(seed, turn as u64));
        for swap in 0..[1, 2, 1, 2 + centres.len() as u64 / 8][turn % 4] {
            let from = best.nearest[(uniform(seed, swap) * self.ids.len() as f64) as usize].0;
            let mut left = uniform(!seed, swap) * best.cost;
            let to = best.nearest.iter().enumerate().position(|(point, nearest)| {
                left -= self.cost(point, nearest.1);
                left < 0.0
            });
            centres[from as usize] = self.places[to.unwrap_or(0)];
        }
        centres
    }

    /// Lloyd's iteration, with Weiszfeld's weights for plain distances. It stops early if it cannot beat the `rival`.
    fn settled(&self, centres: Vec<Coordinates>, rival: f64) -> Trial {
        let mut trial =
            Trial { centres, nearest: vec![(0, 0.0); self.ids.len()], cost: f64::INFINITY };
        for step in 1.. {
            dispatch!(self.level, simd => self.assign(simd, &mut trial));
            let (mut sums, mut cost) =
                (vec![([0.0; MOST_DIMENSIONS], 0.0); trial.centres.len()], 0.0);
            for (point, (&(centre, separation), place)) in
                trial.nearest.iter().zip(&self.places).enumerate()
            {
                let own = self.cost(point, separation);
                let pull = if self.is_squared {
                    self.weights[point]
                } else {
                    own / f64::from(separation).max(1e-30)
                };
                let (sum, total) = &mut sums[centre as usize];
                sum.iter_mut().zip(place).for_each(|(sum, &x)| *sum += pull * f64::from(x));
                (*total, cost) = (*total + pull, cost + own);
            }
            let gain = std::mem::replace(&mut trial.cost, cost) - cost;
            if step == MOST_STEPS
                || gain.abs() <= LEAST_GAIN * cost
                || cost - HOPE * gain.abs() > rival
            {
                break;
            }
            // The first steps are long ones, and would swing.
            let stride = if step > 2 && gain > 0.0 { OVERSHOOT } else { 1.0 };
            for (centre, (sum, total)) in
                trial.centres.iter_mut().zip(sums).filter(|(_, sums)| sums.1 > 0.0)
            {
                for (x, sum) in centre.iter_mut().zip(sum) {
                    *x += (stride * (sum / total - f64::from(*x))) as f32;
                }
            }
        }
        trial
    }

    #[inline(always)]
    fn assign<S: Simd>(&self, simd: S, trial: &mut Trial) {
        for (nearest, coordinates) in
            trial.nearest.chunks_mut(LANES).zip(self.lanes.chunks(self.dimensions))
        {
            let (mut least, mut chosen) =
                (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, 0.0));
            let mut number = chosen;
            for centre in &trial.centres {
                let mut separation = f32x8::splat(simd, 0.0);
                for (own, &theirs) in coordinates.iter().zip(centre) {
                    let gap = f32x8::load_array_ref(simd, own) - theirs;
                    separation += gap * gap;
                }
                chosen = separation.simd_lt(least).select(number, chosen);
                (least, number) = (least.min(separation), number + 1.0);
            }
            for (lane, nearest) in nearest.iter_mut().enumerate() {
                *nearest = (chosen[lane] as i32 as u32, least[lane]);
            }
        }
    }
}
