//! What a page knows of the points that it has no room to list.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use serde::Serialize;
use sparse_ap::NO_EXEMPLAR;

use super::listing::Listing;
use super::packing::significant;
use crate::clustered::Clustered;
use crate::partition::Partition;

/// With so many bits and probes for each id, the filter takes 1 in 100 unknown ids for one of its own.
const BITS_PER_ID: usize = 10;
const PROBES: u32 = 5;
/// The filter's greatest size, in words of 32 bits. Beyond 1.6 million ids, it errs more often.
const MOST_WORDS: usize = 500_000;

#[derive(Serialize)]
pub(super) struct LeftOut {
    /// For the clusters, and then for the groups of each level.
    rests: Vec<Vec<Rest>>,
    /// A Bloom filter of their ids, which tells those from most ids that are not in the input.
    filter: Vec<u32>,
    probes: u32,
}

/// What a cluster or group holds beside its listed points, so that its figures count all: its number,
/// how many points, how many of them have a fit, the mean and the worst of those, and for each partition
/// how many are in each part. The unassigned points have no number.
#[derive(Serialize)]
struct Rest(Option<u32>, usize, usize, f64, f64, Vec<Vec<(u32, usize)>>);

impl LeftOut {
    /// `partitions` are the groups at each level, and then any labels.
    pub fn new(listing: &Listing<'_>, partitions: &[Partition<'_>]) -> Self {
        let subject = listing.subject;
        let (assignment, fits) =
            (subject.clustering.assignment(), subject.clustering.similarities());
        let rests = |parts: &Partition<'_>| {
            let mut is_listed = vec![false; parts.count()];
            listing.points.iter().filter_map(|&i| parts.rank(i)).for_each(|k| is_listed[k] = true);
            let points =
                listing.left_out.iter().filter(|&&i| (i as usize) < subject.clustering.points());
            let mut points: Vec<_> = points.map(|&i| (parts.rank(i), i)).collect();
            points.retain(|(rank, _)| rank.is_none_or(|rank| is_listed[rank]));
            points.par_sort_unstable();
            let rest = |points: &[(Option<usize>, u32)]| {
                let ids = || points.iter().map(|&(_, i)| i);
                let led = ids().filter(|&i| ![i, NO_EXEMPLAR].contains(&assignment[i as usize]));
                let fits: Vec<_> = led.map(|i| fits[i as usize]).collect();
                let mean = fits.iter().sum::<f64>() / fits.len() as f64;
                let worst = fits.iter().copied().fold(f64::NAN, f64::min);
                let [mean, worst] = [mean, worst].map(|fit| significant(subject.measure.of(fit)));
                let tallies = partitions.iter().map(|other| tally(other, ids())).collect();
                let number = points[0].0.map(|rank| parts.number(rank));
                Rest(number, points.len(), fits.len(), mean, worst, tallies)
            };
            points.par_chunk_by(|a, b| a.0 == b.0).map(rest).collect()
        };
        let levels = &partitions[..subject.levels.len()];
        let rests = [&listing.by_cluster].into_iter().chain(levels).map(rests).collect();
        Self { rests, filter: filter(subject, &listing.left_out), probes: PROBES }
    }
}

/// The number of each of the `parts` that some `points` are in, and how many are.
fn tally(parts: &Partition<'_>, points: impl Iterator<Item = u32>) -> Vec<(u32, usize)> {
    let mut ranks: Vec<_> = points.filter_map(|point| parts.rank(point)).collect();
    ranks.sort_unstable();
    ranks.chunk_by(PartialEq::eq).map(|same| (parts.number(same[0]), same.len())).collect()
}

/// `search.js` probes it in the same way: from the FNV-1a hash of an id, by a multiplication and a shift.
fn filter(subject: &Clustered<'_>, points: &[u32]) -> Vec<u32> {
    let count = (BITS_PER_ID * points.len()).div_ceil(32).min(MOST_WORDS);
    let words: Vec<_> = (0..count).map(|_| AtomicU32::new(0)).collect();
    points.par_iter().for_each(|&point| {
        let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let mut hash = (subject.name)(point).bytes().fold(0x811c_9dc5, mix);
        for _ in 0..PROBES {
            hash = (hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d);
            words[(hash >> 5) as usize % count].fetch_or(1 << (hash % 32), Relaxed);
        }
    });
    words.into_iter().map(AtomicU32::into_inner).collect()
}
