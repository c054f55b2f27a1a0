//! The farthest point of a graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use sparse_ap::{Cancel, Similarities};

use super::{Cover, Farness, Frontier, Nearest, Reach, UNREACHED, farness, traverse};
use crate::error::Error;

/// On the shortest paths from points to centres, where an edge is as long as minus its similarity.
pub fn kcenter_graph(
    similarities: &Similarities,
    reach: Reach,
    cancel: &Cancel,
) -> Result<Cover, Error> {
    if let Some((.., value)) = similarities.triples().find(|&(.., value)| value > 0.0) {
        return Err(Error::NotADistance { value });
    }
    let points = similarities.points();
    let reversed = Similarities::generated(points, similarities.edges(), |i| {
        similarities.edges_of(i).map(|(i, k, s)| (k, i, s))
    })?;
    let is_undirected = reversed.matrix() == similarities.matrix();
    let farthest = (0..points as u32).map(|i| farness(&(i, UNREACHED))).collect();
    let frontier = Dijkstra { reversed, nearest: vec![UNREACHED; points], farthest };
    let cover = traverse(points, reach, cancel, frontier)?;
    let least_radius = cover.radii.last().filter(|_| is_undirected).map(|radius| 0.5 * radius);
    Ok(Cover { least_radius, ..cover })
}

struct Dijkstra {
    reversed: Similarities,
    nearest: Vec<Nearest>,
    /// Gaps only shrink, so an entry may overstate one.
    farthest: BinaryHeap<Farness>,
}

impl Frontier for Dijkstra {
    fn add(&mut self, centre: u32) -> Result<(u32, f64), Error> {
        let nearest = &mut self.nearest;
        nearest[centre as usize] = Nearest { gap: -1.0, centre };
        let mut queue = BinaryHeap::from([Reverse((0, centre))]);
        while let Some(Reverse((bits, k))) = queue.pop() {
            if k == centre || bits == nearest[k as usize].gap.to_bits() {
                let (members, values) = self.reversed.row(k as usize);
                for (&i, similarity) in members.iter().zip(values) {
                    let gap = f64::from_bits(bits) - similarity;
                    if gap < nearest[i as usize].gap {
                        nearest[i as usize] = Nearest { gap, centre };
                        queue.push(Reverse((gap.to_bits(), i)));
                    }
                }
            }
        }
        while let Some(entry @ (_, Reverse(i))) = self.farthest.pop() {
            match farness(&(i, nearest[i as usize])) {
                now if now == entry => return Ok((i, nearest[i as usize].gap)),
                now if now.0 >= 0 => self.farthest.push(now),
                _ => {}
            }
        }
        Ok((centre, 0.0))
    }

    fn finish(self) -> Result<Vec<Nearest>, Error> {
        Ok(self.nearest)
    }
}
