//! Exact neighbours in many dimensions: a blocked matrix product in single precision.
//!
//! The product only bounds each separation. Points that the bounds cannot rule out are measured
//! directly in double precision, so rounding and large offsets cost time and never a neighbour.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rayon::prelude::*;

use super::Collector;
use super::shortlist::Shortlist;
use crate::metric::Metric;
use crate::points::Points;

/// Points and queries whose products fill the registers.
const WIDTH: usize = 16;
const HEIGHT: usize = 6;

/// Moves and scales vectors to where single precision serves them best.
#[derive(Clone)]
pub(super) struct Frame {
    is_manhattan: bool,
    centre: Vec<f64>,
    scale: f64,
}

impl Frame {
    pub fn new(points: &Points, queries: &Points) -> Self {
        let centre = points.mean_of((0..points.count() as u32).step_by(points.count() / 1024 + 1));
        let extent = |row: &[f64]| {
            row.iter()
                .zip(&centre)
                .map(|(x, c)| (x - c).abs())
                .fold(0.0, |a, b| if b > a { b } else { a })
        };
        let extent_of = |points: &Points| {
            points
                .values()
                .par_chunks(centre.len())
                .with_min_len(256)
                .map(extent)
                .reduce(|| 0.0, f64::max)
        };
        let extent = if std::ptr::eq(points, queries) {
            extent_of(points)
        } else {
            extent_of(points).max(extent_of(queries))
        };
        Self {
            is_manhattan: points.space().metric == Metric::Manhattan,
            centre,
            scale: extent.max(1e-140).recip(),
        }
    }

    /// Hands the coordinates to `put`, and returns the vector's separation from the centre.
    fn convert(&self, row: &[f64], mut put: impl FnMut(usize, f32)) -> f32 {
        row.iter()
            .zip(&self.centre)
            .enumerate()
            .for_each(|(j, (x, centre))| put(j, ((x - centre) * self.scale) as f32));
        let metric = if self.is_manhattan { Metric::Manhattan } else { Metric::SqEuclidean };
        (metric.separation(row, &self.centre) * self.unit()) as f32
    }

    /// What a separation is multiplied by in this frame.
    fn unit(&self) -> f64 {
        if self.is_manhattan { self.scale } else { self.scale * self.scale }
    }

    /// The most that rounding changes a separation, as a share of its two vectors' sizes.
    fn error(&self) -> f32 {
        (self.centre.len() + 16) as f32 * f32::EPSILON
    }
}

/// A vector that is looking for neighbours.
pub(super) struct Query<'a, C = Shortlist> {
    row: &'a [f64],
    coordinates: Vec<f32>,
    size: f32,
    pub list: C,
}

impl<'a, C> Query<'a, C> {
    pub fn new(frame: &Frame, row: &'a [f64], list: C) -> Self {
        let mut coordinates = vec![0.0; row.len()];
        let size = frame.convert(row, |j, x| coordinates[j] = x);
        Self { row, coordinates, size, list }
    }
}

impl Query<'_> {
    pub fn finish(self, points: &Points) -> Vec<(u32, f64)> {
        self.list.finish(|k| points.space().metric.separation(self.row, points.row(k)))
    }
}

/// Points in groups of [`WIDTH`], each stored coordinate by coordinate.
pub(super) struct Panels<'a> {
    points: &'a Points,
    frame: &'a Frame,
    pub members: Vec<u32>,
    coordinates: Vec<[f32; WIDTH]>,
    /// Spare places are infinitely far away.
    sizes: Vec<[f32; WIDTH]>,
}

impl<'a> Panels<'a> {
    pub fn new(
        points: &'a Points,
        frame: &'a Frame,
        members: Vec<u32>,
    ) -> Result<Self, sparse_ap::Error> {
        let (panels, dimensions) = (members.len().div_ceil(WIDTH), frame.centre.len());
        let (mut coordinates, mut sizes) = (
            sparse_ap::memory::zeroed::<[f32; WIDTH]>(panels * dimensions)?,
            vec![[f32::INFINITY; WIDTH]; panels],
        );
        (members.par_chunks(WIDTH), coordinates.par_chunks_mut(dimensions), &mut sizes)
            .into_par_iter()
            .for_each(|(members, panel, sizes)| {
                for (place, &i) in members.iter().enumerate() {
                    sizes[place] = frame.convert(points.row(i), |j, x| panel[j][place] = x);
                }
            });
        Ok(Self { points, frame, members, coordinates, sizes })
    }

    /// How many queries should be scanned together, so that they stay in a core's cache.
    pub fn batch(dimensions: usize) -> usize {
        ((1 << 16) / dimensions / HEIGHT).clamp(2, 16) * HEIGHT
    }

    /// Offers every member to every query.
    pub fn scan(&self, queries: &mut [&mut Query<'_>]) {
        self.scan_first(self.members.len(), queries);
    }

    /// Offers the first `count` members, and the rest of their last panel.
    pub fn scan_first<C: Collector>(&self, count: usize, queries: &mut [&mut Query<'_, C>]) {
        for queries in queries.chunks_mut(Self::batch(self.frame.centre.len())) {
            match self.frame.is_manhattan {
                true => {
                    dispatch!(Level::new(), simd => self.scan_with::<_, true>(simd, count, queries))
                }
                false => {
                    dispatch!(Level::new(), simd => self.scan_with::<_, false>(simd, count, queries))
                }
            }
        }
    }

    #[inline(always)]
    fn scan_with<S: Simd, const IS_MANHATTAN: bool>(
        &self,
        simd: S,
        count: usize,
        queries: &mut [&mut Query<'_, impl Collector>],
    ) {
        let (error, unit) = (self.frame.error(), self.frame.unit());
        let sizes = &self.sizes[..count.div_ceil(WIDTH)];
        for (place, (panel, sizes)) in
            self.coordinates.chunks(self.frame.centre.len()).zip(sizes).enumerate()
        {
            let sizes = f32x16::load_array_ref(simd, sizes);
            for queries in queries.chunks_mut(HEIGHT) {
                let rows =
                    std::array::from_fn(|row| &queries[row.min(queries.len() - 1)].coordinates[..]);
                let sums = tile::<S, IS_MANHATTAN>(simd, rows, panel);
                for (query, sum) in queries.iter_mut().zip(sums) {
                    let both = sizes + query.size;
                    let margin = both * error + 1e-30;
                    let low =
                        if IS_MANHATTAN { sum + both * 0.0 } else { both - sum - sum } - margin;
                    let mut nearer = low.simd_lt((query.list.limit() * unit) as f32).to_bitmask();
                    while nearer != 0 {
                        let lane = nearer.trailing_zeros() as usize;
                        let (low, high) = (
                            f64::from(low[lane].max(0.0)) / unit,
                            f64::from(low[lane] + 2.0 * margin[lane]) / unit,
                        );
                        let exact = |k| {
                            self.points.space().metric.separation(query.row, self.points.row(k))
                        };
                        query.list.offer(self.members[place * WIDTH + lane], low, high, exact);
                        nearer &= nearer - 1;
                    }
                }
            }
        }
    }
}

/// Each row's dot products with the points of a panel, or its sums of absolute differences.
#[inline(always)]
fn tile<S: Simd, const IS_MANHATTAN: bool>(
    simd: S,
    rows: [&[f32]; HEIGHT],
    panel: &[[f32; WIDTH]],
) -> [f32x16<S>; HEIGHT] {
    let mut sums = [f32x16::splat(simd, 0.0); HEIGHT];
    let mut cut = rows;
    for row in &mut cut {
        *row = &row[..panel.len()];
    }
    for (j, theirs) in panel.iter().enumerate() {
        let theirs = f32x16::load_array_ref(simd, theirs);
        for row in 0..HEIGHT {
            let own = f32x16::splat(simd, cut[row][j]);
            sums[row] = if IS_MANHATTAN {
                sums[row] + (own - theirs).abs()
            } else {
                own.mul_add(theirs, sums[row])
            };
        }
    }
    sums
}
