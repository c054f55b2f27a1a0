//! Dense rows in many dimensions: a blocked matrix product in single precision.
//!
//! The product only bounds each separation. Points that the bounds cannot rule out are measured
//! directly in double precision, so rounding and large offsets cost time and never a neighbour.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, mask32x16};
use rayon::prelude::*;

use super::Collector;
use crate::metric::Metric;
use crate::points::Points;
use crate::storage::{DenseRow, FeatureRow};

/// Points and queries whose products fill the registers.
pub(super) const WIDTH: usize = 16;
const HEIGHT: usize = 6;
/// With registers of [`WIDTH`] lanes, a tile takes so many panels. One would wait for its loads.
const WIDE_TILE: usize = 4;
/// The coordinates of the queries that are scanned together, which stay in a core's second cache.
const CACHED_COORDINATES: usize = 1 << 16;
/// The centre is the median of so many points, which no outlier moves.
const CENTRE_SAMPLE: usize = 9;
/// How far from the centre the members reach. That leaves room for far queries and for close pairs.
const EXTENT: f64 = 1e9;
/// A query of a greater size could overflow, and a smaller separation may have underflowed.
pub(super) const LARGEST: f32 = 1e36;
pub(super) const SMALLEST: f32 = 1e-30;
/// Below this share of its two vectors' sizes, a separation has lost too many digits to be reported.
const CANCELLED: f32 = 1e-3;
/// Panels that one task packs.
const GRAIN: usize = 16;

/// Moves and scales vectors to where single precision serves them best.
pub(crate) struct CoordinateFrame {
    metric: Metric,
    centre: Vec<f64>,
    scale: f64,
}

impl CoordinateFrame {
    /// With a `width` below that of the rows, it gives a lower bound and no upper one.
    pub fn new(points: &Points, members: &[u32], width: usize) -> Self {
        let dimensions = points.width();
        let mut sample = vec![[0.0; CENTRE_SAMPLE]; dimensions];
        let spread = (0..CENTRE_SAMPLE)
            .filter_map(|place| members.get(place * members.len() / CENTRE_SAMPLE));
        for (place, &i) in spread.enumerate() {
            points.storage.row(i).visit(|j, x| sample[j][place] = x);
        }
        let centre: Vec<_> = sample.into_iter().map(median).collect();
        let from_centre = FeatureRow::Dense(DenseRow::Doubles(&centre));
        let farthest = |some: &[u32]| {
            points.fetched(some).map(|i| points.separation_from(from_centre, i)).fold(0.0, f64::max)
        };
        let separations = members.par_chunks(GRAIN * WIDTH).map(farthest);
        let extent = points.space().metric.length(separations.reduce(|| 0.0, f64::max));
        let scale = if extent > 0.0 { EXTENT / extent.max(1e-140) } else { 1.0 };
        Self { metric: points.space().metric, centre: centre[..width].into(), scale }
    }

    /// Writes a row's coordinates, and returns its size: its separation from the centre.
    #[inline(always)]
    fn convert(&self, row: FeatureRow<'_>, coordinates: &mut [f32]) -> f32 {
        if let FeatureRow::Dense(row) = row {
            row.zip(coordinates.iter_mut().zip(&self.centre), |(own, centre), x| {
                *own = ((x - centre) * self.scale) as f32
            });
        }
        let term = |x: f32| if self.metric == Metric::Manhattan { x.abs() } else { x * x };
        let (whole, rest) = coordinates.as_chunks::<WIDTH>();
        let mut size = rest.iter().fold(0.0, |size, &x| size + term(x));
        if !whole.is_empty() {
            let mut sums = [0.0; WIDTH];
            for part in whole {
                for lane in 0..WIDTH {
                    sums[lane] += term(part[lane]);
                }
            }
            size += sums.iter().sum::<f32>();
        }
        size
    }

    /// What a separation is multiplied by in this frame.
    pub(super) fn unit(&self) -> f64 {
        if self.metric == Metric::Manhattan { self.scale } else { self.scale * self.scale }
    }

    /// The most that rounding changes a separation, as a share of its two vectors' sizes.
    pub(super) fn error(&self) -> f32 {
        (self.centre.len() + 16) as f32 * f32::EPSILON
    }
}

/// The median of the medians of three, which takes no branch.
fn median(values: [f64; CENTRE_SAMPLE]) -> f64 {
    let middle = |[a, b, c]: [f64; 3]| a.min(b).max(a.max(b).min(c));
    middle([0, 1, 2].map(|j| middle([values[j], values[j + 3], values[j + 6]])))
}

/// Some queries in a frame.
pub(crate) struct QueryBatch<'a> {
    pub(super) frame: &'a CoordinateFrame,
    queries: &'a Points,
    wanted: &'a [u32],
    coordinates: Vec<f32>,
    pub(super) sizes: Vec<f32>,
}

impl<'a> QueryBatch<'a> {
    pub fn new(frame: &'a CoordinateFrame, queries: &'a Points, wanted: &'a [u32]) -> Self {
        let (mut coordinates, mut sizes) =
            (vec![0.0; wanted.len() * frame.centre.len()], vec![0.0; wanted.len()]);
        let rows =
            queries.fetched(wanted).zip(coordinates.chunks_mut(frame.centre.len())).zip(&mut sizes);
        dispatch!(queries.level, _ => for ((i, coordinates), size) in rows {
            *size = frame.convert(queries.storage.row(i), coordinates);
        });
        Self { frame, queries, wanted, coordinates, sizes }
    }

    #[inline(always)]
    pub(super) fn coordinates(&self, row: usize) -> &[f32] {
        &self.coordinates[row * self.frame.centre.len()..][..self.frame.centre.len()]
    }

    /// The exact separation of a query from one of the `points`.
    pub(super) fn separation(&self, row: usize, points: &Points, k: u32) -> f64 {
        points.separation_from(self.queries.storage.row(self.wanted[row]), k)
    }
}

/// Points in groups of [`WIDTH`], each stored coordinate by coordinate.
pub(crate) struct Panels<'a> {
    pub points: &'a Points,
    pub members: Vec<u32>,
    /// The panels begin at `start`, on a cache line, since a load across two takes twice as long.
    coordinates: Vec<f32>,
    start: usize,
    /// Spare places are infinitely far away.
    sizes: Vec<[f32; WIDTH]>,
}

impl<'a> Panels<'a> {
    pub fn new(
        points: &'a Points,
        frame: &CoordinateFrame,
        members: Vec<u32>,
    ) -> Result<Self, sparse_ap::Error> {
        let (panels, dimensions) = (members.len().div_ceil(WIDTH), frame.centre.len());
        let mut coordinates = sparse_ap::memory::zeroed::<f32>((panels * dimensions + 1) * WIDTH)?;
        let start = coordinates.as_ptr().align_offset(size_of::<[f32; WIDTH]>()) % WIDTH;
        let lines = coordinates[start..].as_chunks_mut::<WIDTH>().0;
        let mut sizes = vec![[f32::INFINITY; WIDTH]; panels];
        (members.par_chunks(WIDTH), lines.par_chunks_mut(dimensions), &mut sizes)
            .into_par_iter()
            .with_min_len(GRAIN)
            .for_each(|(members, panel, sizes)| {
                let batch = QueryBatch::new(frame, points, members);
                sizes[..members.len()].copy_from_slice(&batch.sizes);
                for place in 0..members.len() {
                    panel
                        .iter_mut()
                        .zip(batch.coordinates(place))
                        .for_each(|(all, &x)| all[place] = x);
                }
            });
        Ok(Self { points, members, coordinates, start, sizes })
    }

    /// Offers some `rows` of the batch the first `count` members, and the rest of their last panel.
    pub fn scan(
        &self,
        batch: &QueryBatch<'_>,
        rows: &[usize],
        lists: &mut [impl Collector],
        count: usize,
    ) {
        let (rows, far): (Vec<_>, Vec<_>) =
            rows.iter().partition(|&&row| batch.sizes[row] < LARGEST);
        for row in far {
            let exact = |k| batch.separation(row, self.points, k);
            self.members.iter().for_each(|&k| lists[row].offer(k, 0.0, f64::MAX, exact));
        }
        let (error, unit) = (batch.frame.error(), batch.frame.unit());
        let inverse = unit.recip();
        let is_shortened = batch.frame.centre.len() < self.points.width();
        dispatch!(self.points.level, simd => self.products(simd, batch, &rows, count, #[inline(always)] |row, first, panels| {
            let list = &mut lists[row];
            // Nearly always no member is needed, which one comparison shows for all panels.
            let (limit, mut is_any) = ((list.limit() * unit) as f32, mask32x16::splat(simd, false));
            for &(estimate, sizes) in panels {
                is_any |= (estimate - (sizes * error + SMALLEST)).simd_lt(limit);
            }
            if !is_any.any_true() {
                return;
            }
            for (first, &(estimate, sizes)) in (first..).step_by(WIDTH).zip(panels) {
                let margin = sizes * error + SMALLEST;
                let low = estimate - margin;
                let mut nearer = low.simd_lt((list.limit() * unit) as f32).to_bitmask();
                while nearer != 0 {
                    let lane = nearer.trailing_zeros() as usize;
                    let [low, high] = [low[lane].max(0.0), estimate[lane] + margin[lane]].map(|end| f64::from(end) * inverse);
                    let high = if is_shortened { f64::MAX } else { high };
                    list.offer(self.members[first + lane], low, high, |k| batch.separation(row, self.points, k));
                    nearer &= nearer - 1;
                }
            }
        }));
    }

    /// A row of similarities for each query.
    pub fn fill(&self, batch: &QueryBatch<'_>, similarities: &mut [f64]) {
        let (width, metric, inverse) =
            (self.members.len(), batch.frame.metric, batch.frame.unit().recip());
        let rows: Vec<_> = (0..batch.wanted.len()).collect();
        dispatch!(self.points.level, simd => {
            self.products(simd, batch, &rows, width, #[inline(always)] |row, first, panels| for (first, &(estimate, sizes)) in (first..).step_by(WIDTH).zip(panels) {
                let mut separations = [0.0; WIDTH];
                for lane in 0..WIDTH {
                    separations[lane] = f64::from(estimate[lane]) * inverse;
                }
                let lanes = WIDTH.min(width - first);
                let sound = estimate.simd_gt(sizes * CANCELLED + SMALLEST).to_bitmask();
                let mut unsound = !(if batch.sizes[row] < LARGEST { sound } else { 0 }) & ((1 << lanes) - 1);
                while unsound != 0 {
                    let lane = unsound.trailing_zeros() as usize;
                    separations[lane] = batch.separation(row, self.points, self.members[first + lane]);
                    unsound &= unsound - 1;
                }
                let rest = &mut similarities[row * width + first..];
                match rest.first_chunk_mut() {
                    Some(whole) if lanes == WIDTH => *whole = separations,
                    _ => rest[..lanes].copy_from_slice(&separations[..lanes]),
                }
            });
            metric.make_similarities(similarities);
        });
    }

    /// Calls `visit` with a row, the place of a member, and a few panels from that member on. The
    /// order of a row's panels, and each estimate, are the same for every size of tile.
    #[inline(always)]
    fn products<S: Simd>(
        &self,
        simd: S,
        batch: &QueryBatch<'_>,
        rows: &[usize],
        count: usize,
        mut visit: impl FnMut(usize, usize, &[Estimates<S>]),
    ) {
        let cached = (CACHED_COORDINATES / batch.frame.centre.len() / HEIGHT).max(2) * HEIGHT;
        let panels = count.div_ceil(WIDTH).min(self.sizes.len());
        for rows in rows.chunks(cached) {
            let mut panel = 0;
            while S::f32s::LEN == WIDTH && panel + WIDE_TILE <= panels {
                self.tiles::<S, WIDE_TILE>(simd, batch, rows, panel, &mut visit);
                panel += WIDE_TILE;
            }
            if S::f32s::LEN == WIDTH && panel + 2 <= panels {
                self.tiles::<S, 2>(simd, batch, rows, panel, &mut visit);
                panel += 2;
            }
            for panel in panel..panels {
                self.tiles::<S, 1>(simd, batch, rows, panel, &mut visit);
            }
        }
    }

    /// Visits all `rows` with so many panels from the `first` on.
    #[inline(always)]
    fn tiles<S: Simd, const PANELS: usize>(
        &self,
        simd: S,
        batch: &QueryBatch<'_>,
        rows: &[usize],
        first: usize,
        visit: &mut impl FnMut(usize, usize, &[Estimates<S>]),
    ) {
        let (dimensions, is_manhattan) =
            (batch.frame.centre.len(), batch.frame.metric == Metric::Manhattan);
        let lines = self.coordinates[self.start..].as_chunks().0;
        let panels: [_; PANELS] = from_fn(|place| &lines[(first + place) * dimensions..]);
        let sizes = &self.sizes[first..][..PANELS];
        for rows in rows.chunks(HEIGHT) {
            let own = from_fn(|row| batch.coordinates(rows[row.min(rows.len() - 1)]));
            let sums = match is_manhattan {
                true => tile::<S, PANELS, true>(simd, own, panels, dimensions),
                false => tile::<S, PANELS, false>(simd, own, panels, dimensions),
            };
            for (&row, sums) in rows.iter().zip(&sums) {
                let mut estimates = [(sums[0], sums[0]); PANELS];
                for place in 0..PANELS {
                    let both = f32x16::load_array_ref(simd, &sizes[place]) + batch.sizes[row];
                    let sum = sums[place];
                    estimates[place] =
                        (if is_manhattan { sum + both * 0.0 } else { both - sum - sum }, both);
                }
                visit(row, first * WIDTH, &estimates);
            }
        }
    }
}

/// The estimates of a row's separations from the members of a panel, and the sums of their sizes.
/// The estimates of spare places are NaN or infinite.
type Estimates<S> = (f32x16<S>, f32x16<S>);

/// Each row's dot products with the points of the panels, or its sums of absolute differences.
#[inline(always)]
fn tile<S: Simd, const PANELS: usize, const IS_MANHATTAN: bool>(
    simd: S,
    mut rows: [&[f32]; HEIGHT],
    mut panels: [&[[f32; WIDTH]]; PANELS],
    dimensions: usize,
) -> [[f32x16<S>; PANELS]; HEIGHT] {
    let zero = f32x16::splat(simd, 0.0);
    let (mut sums, mut theirs) = ([[zero; PANELS]; HEIGHT], [zero; PANELS]);
    // Equal lengths spare the loop its checks of bounds.
    for row in &mut rows {
        *row = &row[..dimensions];
    }
    for panel in &mut panels {
        *panel = &panel[..dimensions];
    }
    for j in 0..dimensions {
        for (theirs, panel) in theirs.iter_mut().zip(&panels) {
            *theirs = f32x16::load_array_ref(simd, &panel[j]);
        }
        for (sums, row) in sums.iter_mut().zip(&rows) {
            let own = f32x16::splat(simd, row[j]);
            for (sum, &theirs) in sums.iter_mut().zip(&theirs) {
                *sum = if IS_MANHATTAN {
                    *sum + (own - theirs).abs()
                } else {
                    own.mul_add(theirs, *sum)
                };
            }
        }
    }
    sums
}
