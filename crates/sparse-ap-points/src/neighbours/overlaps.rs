//! Exact separations of sparse and binary rows. The members are stored by column, so that a query
//! reads only the columns that it has.

use std::ops::Range;

use fearless_simd::dispatch;
use foldhash::HashMap;
use rayon::prelude::*;

use super::Collector;
use crate::metric::Metric;
use crate::points::Points;
use crate::storage::{FeatureRow, RowStorage, SparseRow};

/// Members whose overlaps with one query stay in the first cache.
const PART: usize = 2048;
/// Members whose bytes are counted side by side.
const LANES: usize = 64;
/// The ones of so many bytes fit in a byte.
const BYTES_PER_COUNT: usize = 31;

pub(crate) struct Overlaps<'a> {
    points: &'a Points,
    pub members: Vec<u32>,
    parts: Vec<MemberColumns>,
}

#[derive(Default)]
struct MemberColumns {
    sizes: Vec<f64>,
    /// Of sparse rows: their means, and by column the members that have it.
    means: Vec<f64>,
    spans: HashMap<u32, Range<usize>>,
    places: Vec<u16>,
    values: Vec<f64>,
    /// Of binary rows: [`LANES`] members at a time, byte by byte.
    bytes: Vec<[u8; LANES]>,
}

impl<'a> Overlaps<'a> {
    pub fn new(points: &'a Points, members: Vec<u32>) -> Self {
        let parts =
            members.par_chunks(PART).map(|members| MemberColumns::new(points, members)).collect();
        Self { points, members, parts }
    }

    /// Offers each query at least the first `count` members.
    pub fn scan(
        &self,
        queries: &Points,
        wanted: &[u32],
        lists: &mut [impl Collector],
        count: usize,
    ) {
        self.each_part(
            queries,
            wanted,
            count,
            #[inline(always)]
            |row, first, separations| {
                let (list, query) = (&mut lists[row], queries.storage.row(wanted[row]));
                for (members, separations) in
                    self.members[first..].chunks(16).zip(separations.chunks(16))
                {
                    let limit = list.limit();
                    if separations.iter().fold(false, |any, &separation| any | (separation < limit))
                    {
                        for (&k, &separation) in members.iter().zip(separations) {
                            if separation < limit {
                                list.offer(k, separation, separation, |k| {
                                    self.points.separation_from(query, k)
                                });
                            }
                        }
                    }
                }
            },
        );
    }

    /// A row of similarities for each of the `wanted` points.
    pub fn fill(&self, wanted: &[u32], similarities: &mut [f64]) {
        let (metric, width) = (self.points.space().metric, self.members.len());
        self.each_part(
            self.points,
            wanted,
            width,
            #[inline(always)]
            |row, first, separations| {
                for (similarity, &separation) in
                    similarities[row * width + first..].iter_mut().zip(separations)
                {
                    *similarity = metric.similarity(separation);
                }
            },
        );
    }

    /// Calls `visit` with the place of a query, that of a part's first member, and their separations.
    #[inline(always)]
    fn each_part(
        &self,
        queries: &Points,
        wanted: &[u32],
        count: usize,
        mut visit: impl FnMut(usize, usize, &[f64]),
    ) {
        let (metric, mut sums) = (self.points.space().metric, [0.0; PART]);
        let ones: Vec<_> = wanted.iter().map(|&i| nonzero_bytes(queries.storage.row(i))).collect();
        dispatch!(self.points.level, _ => for (first, part) in (0..count).step_by(PART).zip(&self.parts) {
            for (row, &i) in wanted.iter().enumerate() {
                let query = queries.storage.row(i);
                let size = match query {
                    FeatureRow::Sparse(query) => part.add_entries(query, metric, &mut sums),
                    _ => part.count_ones(&ones[row], &mut sums),
                };
                let separations = &mut sums[..part.sizes.len()];
                for (sum, theirs) in separations.iter_mut().zip(&part.sizes) {
                    *sum = metric.separation_of_overlap(*sum, size + theirs);
                }
                if let FeatureRow::Sparse(own) = query {
                    let is_cancelled = |(&separation, &size)| own.is_cancelled(separation, size, metric);
                    if separations.iter().zip(&part.sizes).fold(false, |any, pair| any | is_cancelled(pair)) {
                        for ((separation, &size), &k) in separations.iter_mut().zip(&part.sizes).zip(&self.members[first..]) {
                            if own.is_cancelled(*separation, size, metric) {
                                *separation = self.points.separation_from(query, k);
                            }
                        }
                    }
                }
                visit(row, first, separations);
            }
        });
    }
}

fn nonzero_bytes(row: FeatureRow<'_>) -> Vec<(usize, u8)> {
    let FeatureRow::Bits(bytes) = row else { return Vec::new() };
    bytes.iter().copied().enumerate().filter(|&(_, byte)| byte != 0).collect()
}

impl MemberColumns {
    fn new(points: &Points, members: &[u32]) -> Self {
        let mut part = Self::default();
        match &points.storage {
            RowStorage::Bits(bits) => {
                part.bytes = vec![[0; LANES]; members.len().div_ceil(LANES) * bits.stride];
                for (place, row) in members.iter().map(|&k| bits.row(k)).enumerate() {
                    let columns = part.bytes[place / LANES * bits.stride..].iter_mut();
                    columns.zip(row).for_each(|(column, &byte)| column[place % LANES] = byte);
                    part.sizes.push(row.iter().map(|byte| byte.count_ones()).sum::<u32>().into());
                }
            }
            RowStorage::Sparse(sparse) => {
                let mut entries = Vec::new();
                for (place, row) in (0..).zip(members.iter().map(|&k| sparse.row(k))) {
                    entries
                        .extend(row.columns.iter().zip(row.values).map(|(&j, &x)| (j, place, x)));
                    part.sizes.push(row.size);
                    part.means.push(row.mean);
                }
                entries.sort_unstable_by_key(|&(column, place, _)| (column, place));
                for column in entries.chunk_by(|a, b| a.0 == b.0) {
                    part.spans
                        .insert(column[0].0, part.places.len()..part.places.len() + column.len());
                    part.places.extend(column.iter().map(|entry| entry.1));
                    part.values.extend(column.iter().map(|entry| entry.2));
                }
            }
            RowStorage::Dense(_) => {}
        }
        part
    }

    /// Writes a sparse query's overlaps, and returns its size.
    #[inline(always)]
    fn add_entries(&self, query: SparseRow<'_>, metric: Metric, sums: &mut [f64; PART]) -> f64 {
        for (sum, &mean) in sums.iter_mut().zip(&self.means) {
            *sum = query.least_overlap(mean);
        }
        for (column, &own) in query.columns.iter().zip(query.values) {
            let Some(span) = self.spans.get(column) else { continue };
            for (&place, &theirs) in
                self.places[span.clone()].iter().zip(&self.values[span.clone()])
            {
                sums[usize::from(place) % PART] += metric.overlap(own, theirs);
            }
        }
        query.size
    }

    /// Writes a binary query's overlaps, given its bytes that are not zero, and returns its size.
    #[inline(always)]
    fn count_ones(&self, ones: &[(usize, u8)], sums: &mut [f64; PART]) -> f64 {
        let stride = self.bytes.len() / self.sizes.len().div_ceil(LANES);
        for (sums, columns) in
            sums.as_chunks_mut::<LANES>().0.iter_mut().zip(self.bytes.chunks(stride))
        {
            let mut totals = [0i32; LANES];
            for ones in ones.chunks(BYTES_PER_COUNT) {
                let mut counts = [0u8; LANES];
                for &(place, own) in ones {
                    for (count, theirs) in counts.iter_mut().zip(columns[place]) {
                        *count = count.wrapping_add((own & theirs).count_ones() as u8);
                    }
                }
                for (total, count) in totals.iter_mut().zip(counts) {
                    *total += i32::from(count);
                }
            }
            for (sum, total) in sums.iter_mut().zip(totals) {
                *sum = total.into();
            }
        }
        ones.iter().map(|&(_, byte)| byte.count_ones()).sum::<u32>().into()
    }
}
