//! Nodes that are tied to their neighbours, and ever coarser networks of them.

use rayon::prelude::*;

/// The ties that a part keeps. Without a limit, some graphs keep all their edges at every level.
const MOST_TIES: usize = 16;
/// Fewer nodes are not worth a thread's while.
pub(super) const TASK: usize = 256;

/// Another node, and how strongly it draws.
pub(super) type Tie = (u32, f32);

#[derive(Clone, Debug)]
pub(super) struct TieNetwork {
    pub ties: Vec<Vec<Tie>>,
    /// The points in each node.
    sizes: Vec<u32>,
}

/// The part of each of `count` members.
pub(super) fn parents(parts: &[Vec<u32>], count: usize) -> Vec<u32> {
    let mut parents = vec![0; count];
    for (parent, part) in (0..).zip(parts) {
        part.iter().for_each(|&member| parents[member as usize] = parent);
    }
    parents
}

impl TieNetwork {
    /// A node for each part. `member` gives the size and the ties of one of their members.
    pub fn of_parts<T: Iterator<Item = Tie>>(
        parts: &[Vec<u32>],
        parents: &[u32],
        member: impl Fn(u32) -> (u32, T) + Sync,
    ) -> Self {
        let node = |all: &mut Vec<Tie>, (parent, part): (usize, &Vec<u32>)| {
            let mut total = 0;
            all.clear();
            for (size, ties) in part.iter().map(|&own| member(own)) {
                total += size;
                all.extend(ties.map(|(other, strength)| (parents[other as usize], strength)));
            }
            all.retain(|&(other, _)| other as usize != parent);
            add_up_repeats(all);
            if all.len() > MOST_TIES {
                all.select_nth_unstable_by(MOST_TIES, |a, b| b.1.total_cmp(&a.1));
            }
            (all[..all.len().min(MOST_TIES)].to_vec(), total)
        };
        let (ties, sizes) =
            parts.par_iter().with_min_len(TASK).enumerate().map_init(Vec::new, node).unzip();
        Self { ties, sizes }
    }

    /// The network of these `parts`, which hold each node once.
    pub fn contracted(&self, parts: &[Vec<u32>]) -> Self {
        let node =
            |node: u32| (self.sizes[node as usize], self.ties[node as usize].iter().copied());
        Self::of_parts(parts, &parents(parts, self.len()), node)
    }

    /// With the reverse of each tie added.
    pub fn both_ways(self) -> Self {
        let mut lengths: Vec<_> = self.ties.iter().map(Vec::len).collect();
        self.ties.iter().flatten().for_each(|&(other, _)| lengths[other as usize] += 1);
        let mut ties: Vec<_> = lengths.into_iter().map(Vec::with_capacity).collect();
        for (node, own) in (0..).zip(&self.ties) {
            ties[node as usize].extend_from_slice(own);
            own.iter().for_each(|&(other, strength)| ties[other as usize].push((node, strength)));
        }
        ties.par_iter_mut().with_min_len(TASK).for_each(add_up_repeats);
        Self { ties, ..self }
    }

    pub fn len(&self) -> usize {
        self.ties.len()
    }

    /// Puts each node with the neighbour that draws it most for its size. Those without ties form
    /// the last part, so the parts are at most half as many as the nodes, and one more.
    pub fn parts(&self) -> Vec<Vec<u32>> {
        let (mut parts, mut loners) = (Vec::<Vec<u32>>::new(), Vec::new());
        let (mut parents, mut sizes) = (vec![None::<usize>; self.len()], Vec::new());
        for node in 0..self.len() {
            if parents[node].is_some() {
                continue;
            }
            let size = |other: usize| parents[other].map_or(self.sizes[other], |part| sizes[part]);
            let draws = self.ties[node]
                .iter()
                .map(|&(other, strength)| (other as usize, strength / size(other as usize) as f32));
            let Some((other, _)) = draws.max_by(|a, b| a.1.total_cmp(&b.1)) else {
                loners.push(node as u32);
                continue;
            };
            let part = *parents[other].get_or_insert_with(|| {
                parts.push(vec![other as u32]);
                sizes.push(self.sizes[other]);
                parts.len() - 1
            });
            parents[node] = Some(part);
            parts[part].push(node as u32);
            sizes[part] += self.sizes[node];
        }
        loners.retain(|&node| parents[node as usize].is_none());
        loners.sort_by_key(|&node| std::cmp::Reverse(self.sizes[node as usize]));
        parts.extend((!loners.is_empty()).then_some(loners));
        parts
    }

    /// The nodes, such that those which are closely tied follow each other.
    pub fn order(&self) -> Vec<u32> {
        if self.len() < 3 {
            return (0..self.len() as u32).collect();
        }
        let parts = self.parts();
        let order = self.contracted(&parts).order();
        order.into_iter().flat_map(|part| &parts[part as usize]).copied().collect()
    }

    /// Each component's nodes and its network, and each node's number there. Neighbours get close
    /// numbers, which spares the cache. Ties must run both ways.
    pub fn components(&self) -> (Vec<(Vec<u32>, Self)>, Vec<u32>) {
        let (mut numbers, mut components) = (vec![u32::MAX; self.len()], Vec::new());
        for start in 0..self.len() {
            if numbers[start] != u32::MAX {
                continue;
            }
            let (mut nodes, mut ties) = (vec![start as u32], Vec::new());
            numbers[start] = 0;
            while let Some(&node) = nodes.get(ties.len()) {
                let renumbered = |&(other, strength): &Tie| {
                    let number = &mut numbers[other as usize];
                    if *number == u32::MAX {
                        *number = nodes.len() as u32;
                        nodes.push(other);
                    }
                    (*number, strength)
                };
                ties.push(self.ties[node as usize].iter().map(renumbered).collect());
            }
            let sizes = nodes.iter().map(|&node| self.sizes[node as usize]).collect();
            components.push((nodes, Self { ties, sizes }));
        }
        (components, numbers)
    }
}

fn add_up_repeats(ties: &mut Vec<Tie>) {
    ties.sort_unstable_by_key(|&(other, _)| other);
    ties.dedup_by(|repeat, first| {
        let is_repeat = repeat.0 == first.0;
        first.1 += if is_repeat { repeat.1 } else { 0.0 };
        is_repeat
    });
}
