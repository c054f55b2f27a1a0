//! One table: rows in buckets by some bits of their signatures, and the pairs within each bucket.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x8};
use rayon::prelude::*;
use sparse_ap::memory::prefetch;
use sparse_ap::noise::mixed;

use super::signatures::{BITS, Signature, WORDS};
use super::{Hashing, Plan};
use crate::neighbours::join::Join;

/// Members whose signatures stay in the first cache, and whose rows in the second.
const BLOCK: usize = 256;
/// Members that are compared with a query at once.
const LANES: usize = 8;
/// Pairs that wait to be measured.
const MOST_WAITING: usize = 1 << 14;
/// The cache misses that a core can wait for at once.
const AHEAD: usize = 24;

/// The bits that make the keys of each table, for [`LANES`] tables at a time. Those of the last are none.
pub(super) struct Masks(Vec<[[u64; LANES]; WORDS]>);

impl Masks {
    pub fn new(plan: Plan) -> Self {
        let mut groups = vec![[[0; LANES]; WORDS]; plan.tables / LANES + 1];
        for table in 0..plan.tables {
            let (mut bits, mut draws) = (0, 0);
            while bits < plan.bits {
                let bit = mixed(!(table as u64), draws) as usize % BITS;
                let word = &mut groups[table / LANES][bit / 64][table % LANES];
                bits += usize::from(*word >> (bit % 64) & 1 == 0);
                (*word, draws) = (*word | 1 << (bit % 64), draws + 1);
            }
        }
        Self(groups)
    }

    fn of(&self, table: usize) -> [u64; WORDS] {
        self.0[table / LANES].map(|word| word[table % LANES])
    }

    /// The first table in which two signatures have the same key.
    #[inline(always)]
    fn first_shared<S: Simd>(&self, simd: S, ours: &Signature, theirs: &Signature) -> usize {
        for (place, group) in self.0.iter().enumerate() {
            let mut differing = u64x8::splat(simd, 0);
            for (word, masks) in group.iter().enumerate() {
                differing |= u64x8::load_array_ref(simd, masks) & (ours.0[word] ^ theirs.0[word]);
            }
            let shared = differing.simd_eq(0).to_bitmask();
            if shared != 0 {
                return LANES * place + shared.trailing_zeros() as usize;
            }
        }
        usize::MAX
    }
}

/// Some rows in the order of their buckets.
struct Buckets {
    /// Each row's bucket and number.
    rows: Vec<(u32, u32)>,
    /// Where each bucket starts, and where the last one ends.
    starts: Vec<u32>,
}

impl Buckets {
    /// Hashes the keys to `slot_bits` bits, so a few keys share a bucket.
    fn new(hashing: &Hashing<'_>, rows: &[u32], mask: &[u64; WORDS], slot_bits: u32) -> Self {
        let factors: [u64; WORDS] = std::array::from_fn(|word| mixed(0, word as u64) | 1);
        let mut slots = vec![0; rows.len()];
        dispatch!(hashing.points.level, _ => for (slot, &i) in slots.iter_mut().zip(rows) {
            let signature = &hashing.signatures[i as usize].0;
            let mut hash = 0u64;
            for word in 0..WORDS {
                // Folding lets the highest bits of a word reach all bits of the slot.
                let key = signature[word] & mask[word];
                hash = hash.wrapping_add((key ^ key >> 32).wrapping_mul(factors[word]));
            }
            *slot = (hash >> (64 - slot_bits)) as u32;
        });
        let mut starts = vec![0; (1 << slot_bits) + 1];
        slots.iter().for_each(|&slot| starts[slot as usize] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut sorted = vec![(0, 0); rows.len()];
        for (&slot, &i) in slots.iter().zip(rows).rev() {
            starts[slot as usize] -= 1;
            sorted[starts[slot as usize] as usize] = (slot, i);
        }
        Self { rows: sorted, starts }
    }

    #[inline(always)]
    fn start(&self, slot: u32) -> usize {
        self.starts[slot as usize] as usize
    }
}

/// The signatures of a block of members, word by word.
type Block = [[u64; BLOCK + LANES]; WORDS];

impl Hashing<'_> {
    /// Hands `decide` the pairs within their cut for which this `table` is the first that they share a key in.
    pub(super) fn scan<T: Send, E: Send>(
        &self,
        join: Join<'_>,
        masks: &Masks,
        table: usize,
        decide: &(impl Fn(&[[u32; 2]]) -> Result<T, E> + Sync),
    ) -> Result<Vec<T>, E> {
        let mask = &masks.of(table);
        let bits: u32 = mask.iter().map(|word| word.count_ones()).sum();
        let slot_bits = (bits + 3).min(join.members.len().max(2).ilog2());
        let members = Buckets::new(self, join.members, mask, slot_bits);
        let queries = (!join.is_halved).then(|| Buckets::new(self, join.queries, mask, slot_bits));
        let block = |words: &mut Box<Block>, (place, block): (usize, &[(u32, u32)])| {
            let (first, mut decided, mut waiting) = (place * BLOCK, Vec::new(), Vec::new());
            let sorted = queries.as_ref().unwrap_or(&members);
            let start = sorted.start(block[0].0);
            let end = match join.is_halved {
                true => first + block.len(),
                false => sorted.start(block[block.len() - 1].0 + 1),
            };
            dispatch!(self.points.level, simd => {
                for (place, &(_, k)) in block.iter().enumerate() {
                    self.fetch(members.rows.get(first + place + AHEAD));
                    let signature = &self.signatures[k as usize].0;
                    (0..WORDS).for_each(|word| words[word][place] = signature[word]);
                }
                for (place, &(slot, i)) in (start..).zip(&sorted.rows[start..end]) {
                    self.fetch(sorted.rows.get(place + AHEAD));
                    let from = if join.is_halved { place + 1 } else { members.start(slot) };
                    let to = (members.start(slot + 1) - first).min(block.len());
                    let places = from.saturating_sub(first)..to;
                    self.compare(simd, i, words, places, #[inline(always)] |place, difference| {
                        let k = block[place].1;
                        let [ours, theirs] = [i, k].map(|point| &self.signatures[point as usize]);
                        if masks.first_shared(simd, ours, theirs) == table && i != k && difference <= self.cut(k) {
                            waiting.push([i, k]);
                        }
                    });
                    if waiting.len() >= MOST_WAITING {
                        decided.push(decide(&std::mem::take(&mut waiting))?);
                    }
                }
                decided.push(decide(&waiting)?);
                Ok(decided)
            })
        };
        let blocks = members.rows.par_chunks(BLOCK).enumerate().with_min_len(4);
        let decided = blocks.map_init(|| Box::new([[0; BLOCK + LANES]; WORDS]), block);
        Ok(decided.collect::<Result<Vec<Vec<T>>, E>>()?.into_iter().flatten().collect())
    }

    #[inline(always)]
    fn fetch(&self, row: Option<&(u32, u32)>) {
        if let Some(&(_, i)) = row {
            prefetch(&self.signatures[i as usize]);
            prefetch(&self.classes[i as usize]);
        }
    }

    /// Calls `visit` with those `places` of a block that are within the cut of a `query`, and with
    /// the number of bits in which they differ.
    #[inline(always)]
    fn compare<S: Simd>(
        &self,
        simd: S,
        query: u32,
        words: &Block,
        places: std::ops::Range<usize>,
        mut visit: impl FnMut(usize, usize),
    ) {
        let (own, cut) = (&self.signatures[query as usize].0, self.cut(query) as u64);
        for first in places.clone().step_by(LANES) {
            let mut differences = u64x8::splat(simd, 0);
            for word in 0..WORDS {
                let theirs = u64x8::from_slice(simd, &words[word][first..first + LANES]);
                differences += (theirs ^ own[word]).count_ones();
            }
            let mut near = differences.simd_le(cut).to_bitmask();
            near &= (1 << (places.end - first).min(LANES)) - 1;
            while near != 0 {
                let lane = near.trailing_zeros() as usize;
                visit(first + lane, differences[lane] as usize);
                near &= near - 1;
            }
        }
    }
}
