//! An undirected graph of positive weights, whose nodes are points or pieces made of points.

use std::iter::zip;

use rayon::prelude::*;

use super::partition::Partition;
use super::sums::{Sums, ThreadSums};
use super::weights::Scale;
use crate::error::Error;
use crate::memory::{collected, copied, zeroed};
use crate::rows::{Rows, fill_row, members};
use crate::similarities::Similarities;

/// Edges per parallel task: enough to hide the cost of handing it to a thread.
const GRAIN: usize = 1 << 13;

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
}

/// Each edge stands in the rows of both its ends. A pair may be repeated, and then adds up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Network {
    pub rows: Rows<u32>,
    pub masses: Vec<Mass>,
}

impl Network {
    /// The network of the points, with the weights of a `scale`.
    pub fn new(similarities: &Similarities, scale: &Scale) -> Result<Self, Error> {
        let input = similarities.rows();
        let mut levels = zeroed::<u8>(input.values.len())?;
        (levels.par_chunks_mut(GRAIN), input.values.par_chunks(GRAIN))
            .into_par_iter()
            .for_each(|(levels, values)| scale.find_levels(values, levels));
        let own = |i: usize| (input.row(i).0, &levels[input.span(i)]);
        let rows = if similarities.is_symmetric() {
            let weights =
                levels.par_iter().with_min_len(GRAIN).map(|&level| 2 * scale.weight(level));
            let (columns, values) = (copied(&input.columns)?, collected(weights)?);
            Rows { offsets: input.offsets.clone(), columns, values }
        } else {
            let reversed = Rows::grouped(input.len(), &input.tasks(), |range| {
                let edges =
                    |i| zip(own(i).0, own(i).1).map(move |(&k, &level)| (k, i as u32, level));
                range.flat_map(edges)
            })?;
            let mut rows =
                Rows::with_lengths(zip(input.lengths(), reversed.lengths()).map(|(a, b)| a + b))?;
            let lengths = rows.edit_rows(|(), i, columns, weights| {
                unite(scale, own(i), reversed.row(i), columns, weights)
            });
            rows.truncate_rows(lengths);
            rows
        };
        let mass = |i| {
            let volume = rows.row(i).1.iter().copied().map(u64::from).sum::<u64>() as f64;
            Mass { points: 1, volume, inner: 0.0 }
        };
        let masses = collected(rows.par_rows().map(mass))?;
        Ok(Self { rows, masses })
    }

    pub fn len(&self) -> usize {
        self.masses.len()
    }

    /// The number of points in all nodes.
    pub fn points(&self) -> f64 {
        self.masses.iter().map(|mass| f64::from(mass.points)).sum()
    }

    /// The volume of all nodes, and at least 1.
    pub fn volume(&self) -> f64 {
        self.masses.iter().map(|mass| mass.volume).sum::<f64>().max(1.0)
    }

    #[inline]
    pub fn edges(&self, node: u32) -> impl Iterator<Item = (u32, u32)> + '_ {
        self.rows.entries(node as usize)
    }

    /// Adds the weights of a node's edges to the `sums` of the `labels` at their other ends.
    #[inline]
    pub fn add_edges(&self, node: u32, labels: &[u32], sums: &mut Sums) {
        sums.extend(self.edges(node).map(|(k, weight)| (labels[k as usize], weight.into())));
    }

    /// The number of points in each of some `groups` of the nodes.
    pub fn sizes(&self, groups: &Partition) -> Vec<u32> {
        let mut sizes = vec![0; groups.count];
        for (&group, mass) in groups.labels.iter().zip(&self.masses) {
            sizes[group as usize] += mass.points;
        }
        sizes
    }

    /// The network of the nodes' `parents`.
    pub fn contracted(&self, parents: &Partition) -> Result<Self, Error> {
        let members = members(parents.count, self.len(), |node| Some(parents.labels[node]))?;
        let (sums, step) = (ThreadSums::new(parents.count), self.task_length(parents.count));
        let part = |first: usize, sums: &mut Sums| {
            let (mut rows, mut masses, mut entries) = (Rows::empty(), Vec::new(), Vec::new());
            for parent in first..parents.count.min(first + step) {
                let mut mass = Mass::default();
                for place in members.span(parent) {
                    let node = members.columns[place];
                    self.rows.prefetch_rows::<32>(&members.columns[place..]);
                    mass = mass.joined(self.masses[node as usize], 0.0);
                    self.add_edges(node, &parents.labels, sums);
                }
                masses.push(Mass { inner: mass.inner + sums.get(parent as u32) as f64, ..mass });
                let others = sums.drain().filter(|&(k, _)| k as usize != parent);
                entries.clear();
                for (k, mut weight) in others {
                    // A weight that is too large for one entry takes several.
                    while weight > u32::MAX.into() {
                        entries.push((k, u32::MAX));
                        weight -= u64::from(u32::MAX);
                    }
                    entries.push((k, weight as u32));
                }
                rows.push(entries.iter().copied())?;
            }
            Ok((rows, masses))
        };
        let firsts = (0..parents.count).into_par_iter().step_by(step);
        let parts = firsts.map(|first| sums.with(|sums| part(first, sums)));
        let (rows, masses): (Vec<_>, Vec<Vec<_>>) = parts.collect::<Result<_, Error>>()?;
        Ok(Self { rows: Rows::joined(&rows)?, masses: masses.concat() })
    }

    /// Without the edges between different `parts`. Their weight stays in the volumes.
    pub fn cut(&self, parts: &Partition) -> Result<Self, Error> {
        let is_inside = |i: usize, k: u32, _| parts.labels[i] == parts.labels[k as usize];
        let rows = self.rows.filtered(is_inside, |_, weight| weight)?;
        Ok(Self { rows, masses: self.masses.clone() })
    }

    /// How many of `items`, which share all edges, make a parallel task.
    pub fn task_length(&self, items: usize) -> usize {
        items.div_ceil((self.rows.columns.len() / GRAIN).max(1)).max(1)
    }
}

/// Writes the union of two rows that are sorted by column, and returns its length.
fn unite(
    scale: &Scale,
    a: (&[u32], &[u8]),
    b: (&[u32], &[u8]),
    columns: &mut [u32],
    weights: &mut [u32],
) -> usize {
    let weight = |level| scale.weight(level);
    let (mut i, mut k, mut len) = (0, 0, 0);
    while i < a.0.len() && k < b.0.len() {
        let (in_a, in_b) = (a.0[i] <= b.0[k], b.0[k] <= a.0[i]);
        columns[len] = a.0[i].min(b.0[k]);
        weights[len] = u32::from(in_a) * weight(a.1[i]) + u32::from(in_b) * weight(b.1[k]);
        (i, k, len) = (i + usize::from(in_a), k + usize::from(in_b), len + 1);
    }
    let (rest, first) = if i < a.0.len() { (a, i) } else { (b, k) };
    let entries = zip(&rest.0[first..], &rest.1[first..]).map(|(&k, &level)| (k, weight(level)));
    fill_row(&mut columns[len..], &mut weights[len..], entries);
    len + rest.0.len() - first
}
