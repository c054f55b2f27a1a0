//! Random numbers as hashes of a seed and a key, so that threads and the order of work change none.

/// A number in `[0, 1)` that looks random as a function of `key`.
#[inline]
pub fn uniform(seed: u64, key: u64) -> f64 {
    (mixed(seed, key) >> 11) as i64 as f64 / (1u64 << 53) as f64
}

/// One of so many places, counted from 0, that looks random as a function of `key`.
#[inline]
pub fn draw(seed: u64, key: u64, places: usize) -> usize {
    (uniform(seed, key) * places as f64) as usize
}

/// Draws a point from any one of `count` equal stretches of so many `points`.
pub fn stratified(seed: u64, points: usize, count: usize) -> impl Fn(usize) -> u32 {
    move |stretch| {
        let [start, end] = [stretch, stretch + 1].map(|stretch| stretch * points / count);
        (start + draw(seed, stretch as u64, end - start)) as u32
    }
}

/// At most so many of some `points`, in their order: one from each of equal stretches.
pub fn sampled(seed: u64, points: &[u32], most: usize) -> Vec<u32> {
    let count = most.min(points.len());
    (0..count).map(stratified(seed, points.len(), count)).map(|j| points[j as usize]).collect()
}

/// The output function of SplitMix64 (Steele, Lea and Flood 2014).
#[inline]
fn scramble(key: u64) -> u64 {
    let key = key.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ key >> 31
}

/// A seed of its own for each `key`.
#[inline]
pub fn mixed(seed: u64, key: u64) -> u64 {
    scramble(scramble(seed) ^ key)
}
