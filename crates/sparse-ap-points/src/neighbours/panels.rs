//! Dense rows in many dimensions: a blocked matrix product in single precision.
//!
//! The product only bounds each separation. Points that the bounds cannot rule out are measured
//! directly in double precision, so rounding and large offsets cost time and never a neighbour.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use rayon::prelude::*;

use super::Collector;
use crate::metric::Metric;
use crate::points::Points;
use crate::storage::{DenseRow, FeatureRow};

/// Points and queries whose products fill the registers.
const WIDTH: usize = 16;
const HEIGHT: usize = 6;
/// The centre is the median of so many points, which no outlier moves.
const CENTRE_SAMPLE: usize = 9;
/// How far from the centre the members reach. That leaves room for far queries and for close pairs.
const EXTENT: f64 = 1e9;
/// A query of a greater size could overflow, and a smaller separation may have underflowed.
const LARGEST: f32 = 1e36;
const SMALLEST: f32 = 1e-30;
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
        let separations = members
            .par_iter()
            .with_min_len(GRAIN * WIDTH)
            .map(|&i| points.separation_from(from_centre, i));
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
    fn unit(&self) -> f64 {
        if self.metric == Metric::Manhattan { self.scale } else { self.scale * self.scale }
    }

    /// The most that rounding changes a separation, as a share of its two vectors' sizes.
    fn error(&self) -> f32 {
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
    frame: &'a CoordinateFrame,
    queries: &'a Points,
    wanted: &'a [u32],
    coordinates: Vec<f32>,
    sizes: Vec<f32>,
}

impl<'a> QueryBatch<'a> {
    pub fn new(frame: &'a CoordinateFrame, queries: &'a Points, wanted: &'a [u32]) -> Self {
        let (mut coordinates, mut sizes) =
            (vec![0.0; wanted.len() * frame.centre.len()], vec![0.0; wanted.len()]);
        let rows = wanted.iter().zip(coordinates.chunks_mut(frame.centre.len())).zip(&mut sizes);
        dispatch!(queries.level, _ => for ((&i, coordinates), size) in rows {
            *size = frame.convert(queries.storage.row(i), coordinates);
        });
        Self { frame, queries, wanted, coordinates, sizes }
    }

    #[inline(always)]
    fn coordinates(&self, row: usize) -> &[f32] {
        &self.coordinates[row * self.frame.centre.len()..]
    }
}

/// Points in groups of [`WIDTH`], each stored coordinate by coordinate.
pub(crate) struct Panels<'a> {
    pub points: &'a Points,
    pub members: Vec<u32>,
    coordinates: Vec<[f32; WIDTH]>,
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
        let mut coordinates = sparse_ap::memory::zeroed::<[f32; WIDTH]>(panels * dimensions)?;
        let mut sizes = vec![[f32::INFINITY; WIDTH]; panels];
        (members.par_chunks(WIDTH), coordinates.par_chunks_mut(dimensions), &mut sizes)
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
        Ok(Self { points, members, coordinates, sizes })
    }

    /// How many queries should be scanned together, so that they stay in a core's cache.
    fn batch(dimensions: usize) -> usize {
        ((1 << 16) / dimensions / HEIGHT).clamp(2, 16) * HEIGHT
    }

    fn exact(&self, batch: &QueryBatch<'_>, row: usize, k: u32) -> f64 {
        self.points.separation_from(batch.queries.storage.row(batch.wanted[row]), k)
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
            let exact = |k| self.exact(batch, row, k);
            self.members.iter().for_each(|&k| lists[row].offer(k, 0.0, f64::MAX, exact));
        }
        let (error, unit) = (batch.frame.error(), batch.frame.unit());
        let inverse = unit.recip();
        let is_shortened = batch.frame.centre.len() < self.points.width();
        dispatch!(self.points.level, simd => self.products(simd, batch, &rows, count, #[inline(always)] |row, first, estimate, sizes| {
            let (list, margin) = (&mut lists[row], sizes * error + SMALLEST);
            let low = estimate - margin;
            let mut nearer = low.simd_lt((list.limit() * unit) as f32).to_bitmask();
            while nearer != 0 {
                let lane = nearer.trailing_zeros() as usize;
                let [low, high] = [low[lane].max(0.0), estimate[lane] + margin[lane]].map(|end| f64::from(end) * inverse);
                let high = if is_shortened { f64::MAX } else { high };
                list.offer(self.members[first + lane], low, high, |k| self.exact(batch, row, k));
                nearer &= nearer - 1;
            }
        }));
    }

    /// A row of similarities for each query.
    pub fn fill(&self, batch: &QueryBatch<'_>, similarities: &mut [f64]) {
        let (width, metric, inverse) =
            (self.members.len(), batch.frame.metric, batch.frame.unit().recip());
        let rows: Vec<_> = (0..batch.wanted.len()).collect();
        dispatch!(self.points.level, simd => {
            self.products(simd, batch, &rows, width, #[inline(always)] |row, first, estimate, sizes| {
                let mut separations = [0.0; WIDTH];
                for lane in 0..WIDTH {
                    separations[lane] = f64::from(estimate[lane]) * inverse;
                }
                let lanes = WIDTH.min(width - first);
                let sound = estimate.simd_gt(sizes * CANCELLED + SMALLEST).to_bitmask();
                let mut unsound = !(if batch.sizes[row] < LARGEST { sound } else { 0 }) & ((1 << lanes) - 1);
                while unsound != 0 {
                    let lane = unsound.trailing_zeros() as usize;
                    separations[lane] = self.exact(batch, row, self.members[first + lane]);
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

    /// Calls `visit` with a row, the place of a panel's first member, the estimates of their
    /// separations, and the sums of their sizes. The estimates of spare places are NaN or infinite.
    #[inline(always)]
    fn products<S: Simd>(
        &self,
        simd: S,
        batch: &QueryBatch<'_>,
        rows: &[usize],
        count: usize,
        mut visit: impl FnMut(usize, usize, f32x16<S>, f32x16<S>),
    ) {
        let (dimensions, is_manhattan) =
            (batch.frame.centre.len(), batch.frame.metric == Metric::Manhattan);
        for rows in rows.chunks(Self::batch(dimensions)) {
            let panels = self.coordinates.chunks(dimensions).zip(&self.sizes);
            for (first, (panel, sizes)) in (0..count).step_by(WIDTH).zip(panels) {
                let sizes = f32x16::load_array_ref(simd, sizes);
                for rows in rows.chunks(HEIGHT) {
                    let own =
                        std::array::from_fn(|row| batch.coordinates(rows[row.min(rows.len() - 1)]));
                    let sums = match is_manhattan {
                        true => tile::<S, true>(simd, own, panel),
                        false => tile::<S, false>(simd, own, panel),
                    };
                    for (&row, sum) in rows.iter().zip(sums) {
                        let both = sizes + batch.sizes[row];
                        visit(
                            row,
                            first,
                            if is_manhattan { sum + both * 0.0 } else { both - sum - sum },
                            both,
                        );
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
