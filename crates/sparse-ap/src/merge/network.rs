//! An undirected graph of positive weights, whose nodes are points or pieces made of points.

use rayon::prelude::*;

use crate::error::Error;
use crate::noise::uniform;
use crate::order::{Order, prefetch_rows};
use crate::rows::{Rows, members};
use crate::sets::DisjointSets;
use crate::share::Ranks;
use crate::similarities::Similarities;

/// The weight of the most similar edges. That of the least similar is 1.
pub(super) const HEAVIEST: usize = 256;
/// Similarities that are sorted to find the ranks.
const SAMPLE: usize = 1 << 15;
/// With more edge ends, a network is refined sparingly: a pass takes a tenth of a second.
const LARGE: usize = 1 << 23;
/// Edges per parallel task: enough to hide the cost of handing it to a thread.
const GRAIN: usize = 1 << 15;

/// What a node holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mass {
    pub points: u32,
    /// The weight of all edge ends at its points.
    pub volume: f64,
    /// The part of the volume whose edges stay inside.
    pub inner: f64,
}

impl Mass {
    /// The share of the volume that stays inside.
    pub fn retention(self) -> f64 {
        self.inner / self.volume.max(1.0)
    }

    /// Together with `other`, to which edges of this `weight` lead.
    pub fn joined(self, other: Self, weight: f64) -> Self {
        Self {
            points: self.points + other.points,
            volume: self.volume + other.volume,
            inner: self.inner + other.inner + 2.0 * weight,
        }
    }

    /// Without `part`, from which edges of this `weight` lead to the rest.
    pub fn without(self, part: Self, weight: f64) -> Self {
        Self {
            points: self.points - part.points,
            volume: self.volume - part.volume,
            inner: self.inner - part.inner - 2.0 * weight,
        }
    }
}

/// Each edge stands in the rows of both its ends. A pair may be repeated, and then adds up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Network {
    pub rows: Rows<f32>,
    pub masses: Vec<Mass>,
}

impl Network {
    /// An edge weighs as much as its similarity's rank among all, which no scale or shift changes.
    /// Edges through thin regions are long, so groups part there. The nodes are in the given `order`.
    pub fn new(ranks: &Ranks, similarities: &Similarities, order: &Order) -> Result<Self, Error> {
        let input = similarities.rows();
        let steps = quantiles(ranks, &input.values);
        let lengths = order.originals.iter().map(|&i| input.span(i as usize).len());
        let mut ranked = Rows::<u8>::with_lengths(lengths)?;
        ranked.edit_rows(|(), node, columns, weights| {
            prefetch_rows(input, &order.originals[node..], true);
            let edges = input.entries(order.originals[node] as usize);
            for ((column, rank), (k, value)) in columns.iter_mut().zip(weights).zip(edges) {
                *column = order.numbers[k as usize];
                *rank = steps.partition_point(|&step| step <= value) as u8;
            }
        });
        let rows = Rows::grouped(ranked.len(), &ranked.tasks(), |range| {
            let edges = ranked.triples(range).map(|(i, k, rank)| (i, k, 1.0 + f32::from(rank)));
            edges.flat_map(|(i, k, weight)| [(i, k, weight), (k, i, weight)])
        })?;
        let mass = |i| {
            let volume = rows.row(i).1.iter().copied().map(f64::from).sum();
            Mass { points: 1, volume, inner: 0.0 }
        };
        let masses = rows.par_rows().map(mass).collect();
        Ok(Self { rows, masses })
    }

    pub fn len(&self) -> usize {
        self.masses.len()
    }

    pub fn is_large(&self) -> bool {
        self.rows.columns.len() > LARGE
    }

    /// The volume of all nodes, and at least 1.
    pub fn volume(&self) -> f64 {
        self.masses.iter().map(|mass| mass.volume).sum::<f64>().max(1.0)
    }

    #[inline]
    pub fn edges(&self, node: u32) -> impl Iterator<Item = (u32, f32)> + '_ {
        self.rows.entries(node as usize)
    }

    /// The network of the nodes' `parents`.
    pub fn contracted(&self, parents: &Partition) -> Result<Self, Error> {
        self.recontracted(parents, |_| None)
    }

    /// Contracts, where an earlier network may be `known` to have a parent's edges and mass right.
    pub fn recontracted<'a>(
        &self,
        parents: &Partition,
        known: impl Fn(usize) -> Option<&'a Self> + Sync,
    ) -> Result<Self, Error> {
        let members = members(parents.count, self.len(), |node| Some(parents.labels[node]))?;
        let (members, step) = (&members, self.task_length(parents.count));
        let part = |first: usize| {
            let (mut sums, mut rows, mut masses) =
                (Sums::new(parents.count), Rows::empty(), Vec::new());
            for parent in first..parents.count.min(first + step) {
                if let Some(earlier) = known(parent) {
                    rows.push(earlier.edges(parent as u32))?;
                    masses.push(earlier.masses[parent]);
                    continue;
                }
                let mut mass = Mass::default();
                for &node in members.row(parent).0 {
                    mass = mass.joined(self.masses[node as usize], 0.0);
                    self.edges(node)
                        .for_each(|(k, w)| sums.add(parents.labels[k as usize], w.into()));
                }
                masses.push(Mass { inner: mass.inner + sums.get(parent as u32), ..mass });
                let others = sums.entries().filter(|&(k, _)| k as usize != parent);
                rows.push(others.map(|(k, weight)| (k, weight as f32)))?;
                sums.clear();
            }
            Ok((rows, masses))
        };
        let parts = (0..parents.count).into_par_iter().step_by(step).map(part);
        let (rows, masses): (Vec<_>, Vec<Vec<_>>) = parts.collect::<Result<_, Error>>()?;
        Ok(Self { rows: Rows::joined(&rows)?, masses: masses.concat() })
    }

    /// How many of `items`, which share all edges, make a parallel task. Each needs its own `Sums`.
    pub fn task_length(&self, items: usize) -> usize {
        let tasks = (self.rows.columns.len() / GRAIN).clamp(1, 4 * rayon::current_num_threads());
        items.div_ceil(tasks).max(1)
    }

    /// The parts that arise if each node joins its closest neighbour with the same label.
    pub fn closest_within(&self, labels: &[u32]) -> Partition {
        let closest = |node: usize| {
            let edges =
                self.edges(node as u32).filter(|&(k, _)| labels[k as usize] == labels[node]);
            edges.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(k, _)| k)
        };
        let closest: Vec<_> = self.rows.par_rows().map(closest).collect();
        self.components(|i, k| closest[i as usize] == Some(k) || closest[k as usize] == Some(i))
    }

    /// The connected parts, if only those edges are followed for which `counts` holds.
    pub fn components(&self, counts: impl Fn(u32, u32) -> bool) -> Partition {
        let mut sets = DisjointSets::new(self.len());
        for (i, k, _) in self.rows.triples(0..self.len()) {
            if i < k && counts(i, k) {
                sets.join(i, k);
            }
        }
        Partition::of_sets(&mut sets, self.len())
    }
}

/// The values that divide all into [`HEAVIEST`] equal parts.
fn quantiles(ranks: &Ranks, values: &[f64]) -> [f64; HEAVIEST - 1] {
    let draw = |place| values[(uniform(0, place as u64) * values.len() as f64) as usize];
    let all = ranks.total(values.len());
    let own = if all > SAMPLE {
        (0..SAMPLE * values.len() / all).map(draw).collect()
    } else {
        values.to_vec()
    };
    let mut sample = ranks.gather(&own);
    sample.sort_unstable_by(f64::total_cmp);
    std::array::from_fn(|step| *sample.get((step + 1) * sample.len() / HEAVIEST).unwrap_or(&0.0))
}

/// Labels from 0 to below `count`.
#[derive(Clone, Debug)]
pub(super) struct Partition {
    pub labels: Vec<u32>,
    pub count: usize,
}

impl Partition {
    /// Numbers the `keys`, which are below `bound`, in the order of their first use.
    pub fn numbered(keys: impl Iterator<Item = u32>, bound: usize) -> Self {
        let (mut numbers, mut count) = (vec![None; bound], 0);
        let label = |key: u32| {
            *numbers[key as usize].get_or_insert_with(|| {
                count += 1;
                count as u32 - 1
            })
        };
        Self { labels: keys.map(label).collect(), count }
    }

    pub fn of_sets(sets: &mut DisjointSets, nodes: usize) -> Self {
        Self::numbered((0..nodes as u32).map(|node| sets.root(node)), nodes)
    }

    /// Each node's label in a partition of these labels.
    pub fn then(&self, above: &Self) -> Self {
        let labels = self.labels.iter().map(|&label| above.labels[label as usize]).collect();
        Self { labels, count: above.count }
    }

    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.labels.iter().for_each(|&label| sizes[label as usize] += 1);
        sizes
    }
}

/// Positive weights added up by key, at a cost in proportion to the keys in use.
pub(super) struct Sums {
    sums: Vec<f64>,
    /// The first `len` are in use.
    keys: Vec<u32>,
    len: usize,
}

impl Sums {
    pub fn new(keys: usize) -> Self {
        Self { sums: vec![0.0; keys], keys: vec![0; keys + 1], len: 0 }
    }

    #[inline]
    pub fn add(&mut self, key: u32, weight: f64) {
        let sum = &mut self.sums[key as usize];
        // Writing every key, and moving on only for a new one, spares a branch.
        self.keys[self.len] = key;
        self.len += usize::from(*sum == 0.0);
        *sum += weight;
    }

    pub fn get(&self, key: u32) -> f64 {
        self.sums[key as usize]
    }

    pub fn entries(&self) -> impl Iterator<Item = (u32, f64)> + '_ {
        self.keys[..self.len].iter().map(|&key| (key, self.get(key)))
    }

    pub fn clear(&mut self) {
        self.keys[..std::mem::take(&mut self.len)]
            .iter()
            .for_each(|&key| self.sums[key as usize] = 0.0);
    }
}
