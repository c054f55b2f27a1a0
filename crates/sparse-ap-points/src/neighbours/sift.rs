//! Wide rows in a byte for each feature, whose products take a half to a quarter of the time.
//!
//! What rounding has cost each row is known, so the products bound the separations, and the few members
//! that are left get measured. The sums are of integers, and so the same on every instruction set.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, i8x64, i32x16};
use rayon::prelude::*;

use super::panels::{CoordinateFrame, LARGEST, QueryBatch, SMALLEST, WIDTH};
use super::{Collector, Shortlist};
use crate::metric::Metric;
use crate::points::Points;

/// The products of narrower rows are too small a part of a search, and those of wider ones overflow.
const SIFTED_WIDTHS: std::ops::RangeInclusive<usize> = 64..=1 << 16;
/// With fewer features in all the members, picking out the survivors takes longer than the bytes save.
const FEWEST_FEATURES: usize = 1 << 17;
/// The members are dealt into so many groups, and the best of each give a query its first limit.
const GROUPS: usize = 4 * WIDTH;
/// AVX2 adds two products in 16 bits, which leaves a member seven. This makes its bytes positive.
const MEMBER_RANGE: i8 = 63;
/// Queries whose products fill the registers.
const HEIGHT: usize = 4;
/// The queries and the panels whose bounds stay in a core's second cache.
const BLOCK_ROWS: usize = 24;
const BLOCK_PANELS: usize = 500;
/// Single precision is quicker for a query that cannot rule out all but one member in this many.
const MEMBERS_PER_SURVIVOR: usize = 20;

/// Four features of each of [`WIDTH`] members, on a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([i8; 4 * WIDTH]);

/// A row is its bytes times `step`, give or take a distance of `error`.
struct Rounded {
    bytes: Vec<[i8; 4]>,
    step: f32,
    error: f32,
    size: f32,
}

/// [`WIDTH`] members. Spare places are infinitely far away.
struct Panel {
    lines: Vec<Line>,
    steps: [f32; WIDTH],
    errors: [f32; WIDTH],
    sizes: [f32; WIDTH],
    lengths: [f32; WIDTH],
}

pub(crate) struct Sift<'a> {
    points: &'a Points,
    members: &'a [u32],
    panels: Vec<Panel>,
}

impl Rounded {
    #[inline(always)]
    fn new<S: Simd>(simd: S, coordinates: &[f32], size: f32, range: i8) -> Self {
        let largest = coordinates.iter().fold(0, |most, x| x.abs().to_bits().max(most));
        let step = f32::from_bits(largest).max(SMALLEST) / f32::from(range);
        let (mut bytes, mut errors) = (Vec::new(), f32x16::splat(simd, 0.0));
        bytes.resize(coordinates.len().next_multiple_of(WIDTH) / 4, [0; 4]);
        let (whole, rest) = coordinates.as_chunks::<WIDTH>();
        let last = from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0));
        let parts = bytes.as_flattened_mut().as_chunks_mut::<WIDTH>().0;
        for (bytes, part) in parts.iter_mut().zip(whole.iter().chain([&last])) {
            // Adding so large a number leaves the nearest integer in the lowest bits.
            let (part, shift) = (f32x16::load_array_ref(simd, part), 1.5 * (1 << 23) as f32);
            let shifted = part * step.recip() + shift;
            for lane in 0..WIDTH {
                bytes[lane] = shifted[lane].to_bits() as i8;
            }
            let error = part - (shifted - shift) * step;
            errors += error * error;
        }
        Self { bytes, step, error: errors.as_slice().iter().sum::<f32>().sqrt(), size }
    }

    fn all(points: &Points, batch: &QueryBatch<'_>, range: i8) -> Vec<Self> {
        let mut all = Vec::with_capacity(batch.sizes.len());
        dispatch!(points.level, simd => for (row, &size) in batch.sizes.iter().enumerate() {
            all.push(Self::new(simd, batch.coordinates(row), size, range));
        });
        all
    }
}

impl Panel {
    fn new(rows: &[Rounded], lines: usize) -> Self {
        let each =
            |of: fn(&Rounded) -> f32, spare| from_fn(|lane| rows.get(lane).map_or(spare, of));
        let mut lines = vec![Line([0; _]); lines];
        for (lane, row) in rows.iter().enumerate() {
            for (line, bytes) in lines.iter_mut().zip(&row.bytes) {
                line.0.as_chunks_mut().0[lane] = bytes.map(|byte| byte + MEMBER_RANGE);
            }
        }
        Self {
            lines,
            steps: each(|row| row.step, 0.0),
            errors: each(|row| row.error, 0.0),
            sizes: each(|row| row.size, f32::MAX),
            lengths: each(|row| row.size.sqrt(), 0.0),
        }
    }
}

impl<'a> Sift<'a> {
    /// Whether a search for the nearest `count` of so many `members` may gain by a sift.
    pub fn suits(points: &Points, members: usize, count: usize) -> bool {
        points.is_dense()
            && points.space().metric != Metric::Manhattan
            && SIFTED_WIDTHS.contains(&points.width())
            && members * points.width() >= FEWEST_FEATURES
            && members >= 2 * GROUPS
            && 2 * count <= GROUPS
    }

    /// `None` unless it serves most of a few members. Tight groups that lie far apart need more digits.
    pub fn if_quicker(
        points: &'a Points,
        frame: &CoordinateFrame,
        members: &'a [u32],
        count: usize,
    ) -> Option<Self> {
        let panel = |place: usize| {
            let some = members.chunks(WIDTH).nth(place).unwrap_or_default();
            let rows = Rounded::all(points, &QueryBatch::new(frame, points, some), MEMBER_RANGE);
            Panel::new(&rows, points.width().div_ceil(4))
        };
        let places = 0..members.len().next_multiple_of(GROUPS) / WIDTH;
        let is_suited = Self::suits(points, members.len(), count);
        let panels = is_suited.then(|| places.into_par_iter().map(panel).collect())?;
        let sift = Self { points, members, panels };
        let tried: Vec<_> =
            members.iter().copied().step_by(members.len() / BLOCK_ROWS + 1).collect();
        let mut lists: Vec<_> = tried.iter().map(|&i| Shortlist::new(count, Some(i))).collect();
        let left = sift.scan(&QueryBatch::new(frame, points, &tried), &mut lists);
        (2 * left.len() < tried.len()).then_some(sift)
    }

    /// Fills the queries' `lists`. Returns the rows that it cannot serve, whose lists stay empty.
    pub(super) fn scan(&self, batch: &QueryBatch<'_>, lists: &mut [Shortlist]) -> Vec<usize> {
        let queries = Rounded::all(self.points, batch, i8::MAX);
        let mut is_left: Vec<_> = queries.iter().map(|query| query.size >= LARGEST).collect();
        let mut lows = vec![[0.0; WIDTH]; BLOCK_ROWS * BLOCK_PANELS.min(self.panels.len())];
        let (unit, mut survivors) = (batch.frame.unit(), Vec::new());
        let members = self.members.chunks(BLOCK_PANELS * WIDTH);
        for (panels, members) in self.panels.chunks(BLOCK_PANELS).zip(members) {
            for (first, queries) in (0..).step_by(BLOCK_ROWS).zip(queries.chunks(BLOCK_ROWS)) {
                let mut highs = [[[f32::INFINITY; WIDTH]; GROUPS / WIDTH]; BLOCK_ROWS];
                let block = Block { queries, panels, rounding: 2.0 * batch.frame.error() };
                block.bound(self.points, &mut lows, &mut highs);
                let bounds = lows.chunks(panels.len()).zip(&mut highs).take(queries.len());
                for (row, (lows, highs)) in (first..).zip(bounds) {
                    let list = &mut lists[row];
                    // One more than the list holds, since one of them may be the query itself.
                    let highs = highs.as_flattened_mut();
                    let high =
                        *highs.select_nth_unstable_by_key(list.count, |high| high.to_bits()).1;
                    let limit = high.min((list.limit * unit) as f32);
                    dispatch!(self.points.level, simd => below(simd, lows, members, limit, &mut survivors));
                    let most = GROUPS + 4 * list.count + members.len() / MEMBERS_PER_SURVIVOR;
                    is_left[row] |= survivors.len() > most;
                    if is_left[row] {
                        list.clear();
                    } else {
                        self.measure(batch, row, &mut survivors, list);
                    }
                }
            }
        }
        (0..is_left.len()).filter(|&row| is_left[row]).collect()
    }

    /// The likeliest of the `survivors` go first, and rule out most others.
    fn measure(
        &self,
        batch: &QueryBatch<'_>,
        row: usize,
        survivors: &mut [Survivor],
        list: &mut Shortlist,
    ) {
        let likeliest = survivors.len().min(list.count + 1);
        if likeliest < survivors.len() {
            survivors.select_nth_unstable(likeliest);
        }
        let mut wanted = Vec::with_capacity(survivors.len());
        for some in [&survivors[..likeliest], &survivors[likeliest..]] {
            let limit = list.tightened() * batch.frame.unit();
            let is_open = |survivor: &&Survivor| f64::from(f32::from_bits(survivor.0)) < limit;
            wanted.clear();
            wanted.extend(some.iter().filter(is_open).map(|survivor| survivor.1));
            for k in self.points.fetched(&wanted) {
                let separation = batch.separation(row, self.points, k);
                list.offer(k, separation, separation, |_| separation);
            }
        }
    }
}

/// The bits of a member's lower bound, which sort as it does, and the member.
type Survivor = (u32, u32);

/// Lists the `members` whose `lows` are below the `limit`.
#[inline(always)]
fn below<S: Simd>(
    simd: S,
    lows: &[[f32; WIDTH]],
    members: &[u32],
    limit: f32,
    survivors: &mut Vec<Survivor>,
) {
    survivors.clear();
    // Most panels have none, and a branch for each would be mispredicted too often.
    for (lows, members) in
        lows.as_chunks::<{ GROUPS / WIDTH }>().0.iter().zip(members.chunks(GROUPS))
    {
        let mut nearer = 0;
        for (panel, lows) in lows.iter().enumerate() {
            nearer |=
                f32x16::load_array_ref(simd, lows).simd_lt(limit).to_bitmask() << (panel * WIDTH);
        }
        while nearer != 0 {
            let place = nearer.trailing_zeros() as usize;
            let low = lows.as_flattened()[place].max(0.0);
            survivors.extend(members.get(place).map(|&k| (low.abs().to_bits(), k)));
            nearer &= nearer - 1;
        }
    }
}

/// Some queries and some members.
#[derive(Clone, Copy)]
struct Block<'a> {
    queries: &'a [Rounded],
    panels: &'a [Panel],
    /// What single precision may change a separation by, as a share of its two vectors' sizes.
    rounding: f32,
}

/// For one query, the least upper bound in each group of members.
type Highs = [[f32; WIDTH]; GROUPS / WIDTH];

impl Block<'_> {
    /// Writes each query's lower bounds, and the least upper bound in each group.
    fn bound(self, points: &Points, lows: &mut [[f32; WIDTH]], highs: &mut [Highs]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = points.level.as_avx512() {
            return simd.vectorize(
                #[inline(always)]
                || {
                    self.tiles::<_, 4>(
                        simd,
                        lows,
                        highs,
                        #[inline(always)]
                        |sums, theirs, own| x86::add_512(simd, sums, theirs, own),
                    )
                },
            );
        } else if let Some(simd) = points.level.as_avx2() {
            return simd.vectorize(
                #[inline(always)]
                || {
                    self.tiles::<_, 1>(
                        simd,
                        lows,
                        highs,
                        #[inline(always)]
                        |sums, theirs, own| x86::add_256(simd, sums, theirs, own),
                    )
                },
            );
        }
        dispatch!(points.level, simd => self.tiles::<_, 1>(simd, lows, highs, #[inline(always)] |sums, theirs, own| add_products(simd, sums, theirs, own)));
    }

    #[inline(always)]
    fn tiles<S: Simd, const PANELS: usize>(
        self,
        simd: S,
        lows: &mut [[f32; WIDTH]],
        highs: &mut [Highs],
        add: impl Fn(i32x16<S>, i8x64<S>, i8x64<S>) -> i32x16<S>,
    ) {
        let total =
            |query: &Rounded| query.bytes.as_flattened().iter().map(|&x| i32::from(x)).sum();
        let totals: Vec<i32> = self.queries.iter().map(total).collect();
        for (start, panels) in (0..).step_by(PANELS).zip(self.panels.as_chunks::<PANELS>().0) {
            let len = panels[0].lines.len();
            let lines: [_; PANELS] = from_fn(|place| &panels[place].lines[..len]);
            for (first, queries) in (0..).step_by(HEIGHT).zip(self.queries.chunks(HEIGHT)) {
                let own: [_; HEIGHT] =
                    from_fn(|row| &queries[row.min(queries.len() - 1)].bytes[..len]);
                let mut sums = [[i32x16::splat(simd, 0); PANELS]; HEIGHT];
                for j in 0..len {
                    for row in 0..HEIGHT {
                        let own = i32x16::splat(simd, bytemuck::cast(own[row][j])).bitcast();
                        for place in 0..PANELS {
                            let theirs = i8x64::load_array_ref(simd, &lines[place][j].0);
                            sums[row][place] = add(sums[row][place], theirs, own);
                        }
                    }
                }
                for ((row, query), sums) in (first..).zip(queries).zip(sums) {
                    let reach = query.size.sqrt() + query.error;
                    for ((place, panel), sum) in (start..).zip(panels).zip(sums) {
                        let product: f32x16<S> =
                            (sum - i32::from(MEMBER_RANGE) * totals[row]).to_float();
                        let sizes = f32x16::load_array_ref(simd, &panel.sizes) + query.size;
                        let estimate = sizes
                            - product
                                * f32x16::load_array_ref(simd, &panel.steps)
                                * (2.0 * query.step);
                        let margin = f32x16::load_array_ref(simd, &panel.lengths)
                            * (2.0 * query.error)
                            + f32x16::load_array_ref(simd, &panel.errors) * (2.0 * reach)
                            + (sizes * self.rounding + SMALLEST);
                        lows[row * self.panels.len() + place] = (estimate - margin).into();
                        let high = &mut highs[row][place % (GROUPS / WIDTH)];
                        *high = f32x16::load_array_ref(simd, high).min(estimate + margin).into();
                    }
                }
            }
        }
    }
}

/// Adds four neighbouring products to each of the `sums`.
#[inline(always)]
fn add_products<S: Simd>(simd: S, sums: i32x16<S>, theirs: i8x64<S>, own: i8x64<S>) -> i32x16<S> {
    sums + simd.pairwise_widening_add_i16x32(simd.pairwise_dot_product_i8x64(theirs, own))
}

/// [`add_products`] by the instructions that need `theirs` to be positive.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, i8x32, i8x64, i32x8, i32x16, kernel};

    kernel!(
        #[inline(always)]
        pub fn add_512(
            simd: Avx512,
            sums: i32x16<Avx512>,
            theirs: i8x64<Avx512>,
            own: i8x64<Avx512>,
        ) -> i32x16<Avx512> {
            _mm512_dpbusd_epi32(sums.into(), theirs.into(), own.into()).simd_into(simd)
        }
    );

    kernel!(
        #[inline(always)]
        fn products(simd: Avx2, theirs: i8x32<Avx2>, own: i8x32<Avx2>) -> i32x8<Avx2> {
            let pairs = _mm256_maddubs_epi16(theirs.into(), own.into());
            _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)).simd_into(simd)
        }
    );

    #[inline(always)]
    pub fn add_256(
        simd: Avx2,
        sums: i32x16<Avx2>,
        theirs: i8x64<Avx2>,
        own: i8x64<Avx2>,
    ) -> i32x16<Avx2> {
        let ((low, high), own) = (theirs.split(), own.split().0);
        sums + products(simd, low, own).combine(products(simd, high, own))
    }
}

#[cfg(test)]
mod tests {
    use sparse_ap::Cancel;
    use sparse_ap::noise::uniform;

    use super::*;

    /// More members than one block has. A tenth are a tight group, and a few are equal.
    fn rows(metric: Metric, width: usize, offset: f64) -> Points {
        let value = |place: usize| {
            let (i, j) = (place / width, place % width);
            let draw = |i: usize| uniform(i as u64, j as u64) - 0.5;
            let own = if i % 10 == 0 { draw(0) + 1e-3 * draw(i) } else { draw(i.max(5)) };
            offset + own * if j % 7 == i.max(5) % 5 { 1.5 } else { 1.0 }
        };
        let count = BLOCK_PANELS * WIDTH + 77;
        Points::new((0..count * width).map(value).collect(), width, metric, false).unwrap()
    }

    #[test]
    fn every_instruction_set_finds_the_same_true_neighbours() {
        let best = fearless_simd::Level::new();
        let mut levels = vec![best, fearless_simd::Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(best.as_avx2().map(fearless_simd::Level::Avx2));
        for (metric, width, offset, count) in
            [(Metric::Cosine, 67, 0.0, 1), (Metric::SqEuclidean, 64, 1e9, 9)]
        {
            let mut points = rows(metric, width, offset);
            let (all, wanted): (_, Vec<_>) = (points.all(), (0..20).chain(8060..8071).collect());
            let frame = CoordinateFrame::new(&points, &all, width);
            let sift = Sift::if_quicker(&points, &frame, &all, count).unwrap();
            let mut lists: Vec<_> =
                wanted.iter().map(|&i| Shortlist::new(count, Some(i))).collect();
            let left = sift.scan(&QueryBatch::new(&frame, &points, &wanted), &mut lists);
            assert!(!left.is_empty() && 2 * left.len() < wanted.len(), "{left:?}");

            let mut found = Vec::new();
            for &level in &levels {
                points.level = level;
                let mut lists = points
                    .nearest(points.all(), &points, &wanted, count, &Cancel::default())
                    .unwrap();
                lists.sort_rows();
                found
                    .push((0..wanted.len()).map(|row| lists.row(row).to_vec()).collect::<Vec<_>>());
            }
            for (row, &i) in wanted.iter().enumerate() {
                let others = all.iter().filter(|&&k| k != i);
                let mut expected: Vec<_> = others.map(|&k| points.separation(i, k)).collect();
                expected.sort_by(f64::total_cmp);
                assert!(found[0][row].iter().zip(expected).all(|(&(k, own), expected)| {
                    k != i && own == expected && own == points.separation(i, k)
                }));
                assert!(found.iter().all(|other| other[row] == found[0][row]));
            }
        }
    }
}
