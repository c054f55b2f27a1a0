//! The farthest point of a graph.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use sparse_ap::{Cancel, NO_EXEMPLAR, Similarities};

use super::{
    Cover, Farness, Found, Frontier, Leaders, Nearest, Reach, UNREACHED, farness, traverse,
};
use crate::error::Error;

/// On the shortest paths from points to centres, where an edge is as long as minus its similarity.
pub fn kcenter_graph(
    similarities: &Similarities,
    reach: Reach<'_>,
    cancel: &Cancel,
) -> Result<Cover, Error> {
    if let Some((.., value)) = similarities.triples().find(|&(.., value)| value > 0.0) {
        return Err(Error::NotADistance { value });
    }
    let points = similarities.points();
    let leaders = &Leaders::new(points, reach)?;
    let reversed = Similarities::generated(points, similarities.edges(), |i| {
        similarities.edges_of(i).map(|(i, k, s)| (k, i, s))
    })?;
    let frontier = Dijkstra {
        is_undirected: reversed.matrix() == similarities.matrix(),
        reversed,
        nearest: vec![UNREACHED; points],
        farthest: (0..leaders.clients as u32).map(|i| farness(&(i, UNREACHED))).collect(),
        is_settled: vec![false; points],
        outward: leaders.are_limited().then(|| Outward {
            graph: similarities,
            may_lead: &leaders.may_lead,
            visits: vec![(NO_EXEMPLAR, f64::INFINITY); points],
            shared: f64::INFINITY,
        }),
    };
    traverse(leaders, reach, cancel, frontier)
}

struct Dijkstra<'a> {
    reversed: Similarities,
    is_undirected: bool,
    nearest: Vec<Nearest>,
    /// Gaps only shrink, so an entry may overstate one.
    farthest: BinaryHeap<Farness>,
    is_settled: Vec<bool>,
    /// `None` if all points may be centres.
    outward: Option<Outward<'a>>,
}

impl Frontier for Dijkstra<'_> {
    fn add(&mut self, centre: u32) {
        let nearest = &mut self.nearest;
        nearest[centre as usize] = Nearest { gap: 0.0, centre };
        let mut queue = BinaryHeap::from([Reverse((0, centre))]);
        while let Some(Reverse((bits, k))) = queue.pop() {
            if bits == nearest[k as usize].gap.to_bits() {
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
    }

    fn farthest(&mut self) -> Result<Option<Found>, Error> {
        while let Some(mut entry) = self.farthest.peek_mut() {
            let (i, nearest) = (entry.1.0, self.nearest[entry.1.0 as usize]);
            match farness(&(i, nearest)) {
                _ if self.is_settled[i as usize] => _ = PeekMut::pop(entry),
                now if now == *entry => return Ok(Some((i, nearest.gap))),
                now => *entry = now,
            }
        }
        Ok(None)
    }

    fn settle(&mut self, point: u32, _: u32) {
        self.is_settled[point as usize] = true;
    }

    fn nearest_leader(&mut self, point: u32) -> Found {
        let own = self.nearest[point as usize];
        self.outward.as_mut().map_or((point, 0.0), |outward| outward.search(point, own))
    }

    fn parting_radius(&self, apart: f64, _: f64) -> Option<f64> {
        match &self.outward {
            Some(outward) => Some(outward.shared.min(apart)),
            None => self.is_undirected.then_some(0.5 * apart),
        }
    }

    fn finish(self) -> Result<Vec<Nearest>, Error> {
        Ok(self.nearest)
    }
}

/// Searches from points for those that may be their centres. It also measures how near two of those
/// points come to one centre, so its bound needs no triangle inequality, which a table of sites lacks.
struct Outward<'a> {
    graph: &'a Similarities,
    may_lead: &'a [bool],
    /// For each place, the last point whose search came there, and the least distance of any.
    visits: Vec<Found>,
    /// The least radius within which the searches found two points of one possible centre.
    shared: f64,
}

impl Outward<'_> {
    /// Visits all that is nearer to the `point` than its `own` centre.
    fn search(&mut self, point: u32, own: Nearest) -> Found {
        let mut best = self.may_lead[point as usize].then_some((point, 0.0));
        let mut queue = BinaryHeap::from([Reverse((0, point))]);
        while let Some(Reverse((bits, i))) = queue.pop() {
            let (distance, (last, least)) = (f64::from_bits(bits), self.visits[i as usize]);
            if best.is_some() && distance >= self.shared {
                break;
            } else if last == point {
                continue;
            }
            self.visits[i as usize] = (point, least.min(distance));
            if self.may_lead[i as usize] {
                self.shared = self.shared.min(least.max(distance));
                best = best.or(Some((i, distance)));
            }
            for (_, k, similarity) in self.graph.edges_of(i) {
                let further = distance - similarity;
                if further < own.gap && self.visits[k as usize].0 != point {
                    queue.push(Reverse((further.to_bits(), k)));
                }
            }
        }
        best.unwrap_or((own.centre, own.gap))
    }
}
