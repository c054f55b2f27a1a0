//! Lines up the nodes of a small graph, so that equal stretches of the line are compact parts.
//!
//! This is recursive bisection by greedy growing (Karypis and Kumar 1998).

use std::collections::BinaryHeap;

use crate::quantile::key_of;
use crate::rows::Rows;

/// All nodes, in an order to be cut into so many `parts` of equal load.
pub(super) fn lined_up(links: &Rows, loads: &[u64], parts: usize) -> Vec<u32> {
    let mut line: Vec<_> = (0..loads.len() as u32).collect();
    let mut grower = Grower { links, pulls: vec![None; loads.len()] };
    let mut stretches = vec![(&mut line[..], parts)];
    while let Some((nodes, parts)) = stretches.pop() {
        if parts > 1 {
            // The last nodes that a growth reaches lie at an edge, where the next one starts.
            grower.grow(nodes);
            nodes.reverse();
            grower.grow(nodes);
            let load = |node: &u32| loads[*node as usize];
            let mut room = nodes.iter().map(load).sum::<u64>() * (parts / 2) as u64 / parts as u64;
            let fits = |node: &&u32| room.checked_sub(load(node)).map(|left| room = left).is_some();
            let middle = nodes.iter().take_while(fits).count();
            let (first, second) = nodes.split_at_mut(middle);
            stretches.extend([(first, parts / 2), (second, parts - parts / 2)]);
        }
    }
    line
}

struct Grower<'a> {
    links: &'a Rows,
    /// For each node that is still to be taken, the weight of its links with those that are, and with all.
    pulls: Vec<Option<(f64, f64)>>,
}

impl Grower<'_> {
    /// Starts at the first node, and always takes the one with the largest share of its links inside.
    fn grow(&mut self, nodes: &mut [u32]) {
        let Self { links, pulls } = self;
        for &node in &*nodes {
            pulls[node as usize] = Some((0.0, links.row(node as usize).1.iter().sum()));
        }
        let (roots, mut frontier, mut taken) = (nodes.to_vec(), BinaryHeap::new(), 0);
        for root in roots {
            frontier.push((0, root));
            while let Some((_, node)) = frontier.pop() {
                if pulls[node as usize].take().is_none() {
                    continue;
                }
                (nodes[taken], taken) = (node, taken + 1);
                for (other, weight) in links.entries(node as usize) {
                    if let Some((inside, all)) = &mut pulls[other as usize] {
                        *inside += weight;
                        frontier.push((key_of(*inside / all.max(1.0)), other));
                    }
                }
            }
        }
    }
}
