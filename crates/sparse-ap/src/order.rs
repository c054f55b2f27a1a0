//! The solver's own order of the points, in which neighbours are close in memory.

use std::mem::replace;

use rayon::prelude::*;

use crate::error::Error;
use crate::memory::zeroed;
use crate::quantile::key_of;
use crate::rows::{Rows, members};
use crate::share::{Ranks, Share};

/// One value for each point, in the solver's order. A plain slice is always in the input's.
#[derive(Clone, Debug, PartialEq)]
pub struct Renumbered<T>(pub(crate) Vec<T>);

/// A renumbering of the points.
#[derive(Clone, Debug)]
pub struct Order {
    /// The input's number for each of ours.
    pub(crate) originals: Vec<u32>,
    /// Our number for each of the input's.
    pub(crate) numbers: Vec<u32>,
}

/// Values per parallel task.
const GRAIN: usize = 1 << 14;
/// The points of a search's front that one task goes on from, and that all do at a time.
const FRONT: usize = 256;
const WIDEST_FRONT: usize = 32 * FRONT;

impl Order {
    pub(crate) fn unchanged(points: usize) -> Self {
        Self { originals: (0..points as u32).collect(), numbers: (0..points as u32).collect() }
    }

    /// Checkpoints of runs on paths depend on this order.
    pub(crate) fn breadth_first(input: &Rows) -> Result<Self, Error> {
        Ok(Self::searched(input, |_| &[])?.0)
    }

    /// Breadth first. Where a search reaches few points, as from clients to sites, it also goes from each
    /// site to the clients whose best it is.
    pub(crate) fn for_columns(input: &Rows) -> Result<Self, Error> {
        let (order, starts) = Self::searched(input, |_| &[])?;
        if 2 * starts <= input.len() {
            return Ok(order);
        }
        let best = |i: usize| Some(input.entries(i).max_by_key(|&(_, value)| key_of(value))?.0);
        let best: Vec<_> = input.par_rows().map(best).collect();
        // A point without edges may be the best of nearly all, and says nothing of where they lie.
        let site = |i: usize| best[i].filter(|&k| !input.span(k as usize).is_empty());
        let clients = members(input.len(), input.len(), site)?;
        Ok(Self::searched(input, |k| clients.row(k).0)?.0)
    }

    /// The breadth-first order along the edges and to each point's `followers`, and how often the search
    /// had to start anew.
    fn searched<'a>(
        input: &'a Rows,
        followers: impl Fn(usize) -> &'a [u32] + Sync,
    ) -> Result<(Self, usize), Error> {
        let points = input.len();
        let (mut originals, mut is_seen) = (vec![0; points + 1], vec![false; points]);
        let (mut next, mut len, mut roots, mut starts) = (0, 0, 0..points, 0);
        let neighbours = |point: u32| [followers(point as usize), input.row(point as usize).0];
        while len < points {
            if next == len
                && let Some(root) = roots.find(|&root| !is_seen[root])
            {
                (originals[len], is_seen[root]) = (root as u32, true);
                (len, starts) = (len + 1, starts + 1);
            }
            if len - next < 2 * FRONT {
                input.prefetch_rows::<0>(&originals[next..len]);
                for points in neighbours(originals[next]) {
                    enqueue(points, &mut originals, &mut len, |k| replace(&mut is_seen[k], true));
                }
                next += 1;
                continue;
            }
            // Threads read a wide front's rows, and leave only the points that were not seen before it.
            let unseen = |front: &[u32]| {
                let (mut unseen, mut len) = (Vec::new(), 0);
                for (place, &point) in front.iter().enumerate() {
                    input.prefetch_rows::<0>(&front[place..]);
                    for points in neighbours(point) {
                        unseen.resize(unseen.len().max(len + points.len()), 0);
                        enqueue(points, &mut unseen, &mut len, |k| is_seen[k]);
                    }
                }
                unseen.truncate(len);
                unseen
            };
            let front = next..len.min(next + WIDEST_FRONT);
            next = front.end;
            let unseen: Vec<_> = originals[front].par_chunks(FRONT).map(unseen).collect();
            for points in unseen {
                enqueue(&points, &mut originals, &mut len, |k| replace(&mut is_seen[k], true));
            }
        }
        originals.truncate(points);
        Ok((Self::of(originals)?, starts))
    }

    fn of(originals: Vec<u32>) -> Result<Self, Error> {
        let mut numbers = zeroed(originals.len())?;
        (0..).zip(&originals).for_each(|(number, &i)| numbers[i as usize] = number);
        Ok(Self { originals, numbers })
    }

    /// The same order among this process's own points, and after them among its ghosts.
    pub(crate) fn own_first(self, share: &Share) -> Result<Self, Error> {
        if share.is_whole() {
            return Ok(self);
        }
        let (mut own, ghosts): (Vec<_>, Vec<_>) =
            self.originals.into_iter().partition(|&i| share.is_own(i as usize));
        own.extend(ghosts);
        Self::of(own)
    }

    /// From the input's order to ours.
    pub fn renumbered<T: Copy + Send + Sync>(&self, values: &[T]) -> Renumbered<T> {
        Renumbered(picked(values, &self.originals))
    }

    /// From our order to the input's.
    pub fn restored<T: Copy + Send + Sync>(&self, values: &Renumbered<T>) -> Vec<T> {
        picked(&values.0, &self.numbers)
    }
}

/// Puts the `points` that were not seen after the first `len` of a `queue`.
#[inline]
fn enqueue(
    points: &[u32],
    queue: &mut [u32],
    len: &mut usize,
    mut was_seen: impl FnMut(usize) -> bool,
) {
    // Writing every point, and moving on only for new ones, spares a branch.
    for &k in points {
        queue[*len] = k;
        *len += usize::from(!was_seen(k as usize));
    }
}

fn picked<T: Copy + Send + Sync>(values: &[T], places: &[u32]) -> Vec<T> {
    places.par_iter().with_min_len(GRAIN).map(|&place| values[place as usize]).collect()
}

/// The share of their edges that leave some balls of `size` points. It is small where the graph is
/// made of components or has few dimensions, and near 1 where it is like a random one. A ball holds no ghosts.
pub(crate) fn leakage(ranks: &Ranks, input: &Rows, share: &Share, size: usize) -> f64 {
    const BALLS: usize = 2;
    // A hub's row says no more than its start does.
    let neighbours = |i: u32| {
        let columns = input.row(i as usize).0;
        columns.iter().step_by(columns.len() / 64 + 1)
    };
    let ball = |ball: usize| {
        let (mut members, mut is_inside) = (Vec::new(), vec![false; input.len()]);
        let roots = (ball * input.len() / BALLS..input.len()).filter(|&root| share.is_own(root));
        let mut roots = roots.map(|root| root as u32);
        let (mut leaving, mut all) = (0, 0);
        for next in 0..size {
            if next == members.len() {
                let Some(root) = roots.find(|&root| !is_inside[root as usize]) else { break };
                is_inside[root as usize] = true;
                members.push(root);
            }
            input.prefetch_rows::<0>(&members[next..]);
            for &k in neighbours(members[next]) {
                if members.len() < size
                    && share.is_own(k as usize)
                    && !replace(&mut is_inside[k as usize], true)
                {
                    members.push(k);
                }
                (leaving, all) = (leaving + usize::from(!is_inside[k as usize]), all + 1);
            }
        }
        leaving as f64 / all.max(1) as f64
    };
    let own: f64 = (0..BALLS).into_par_iter().map(ball).collect::<Vec<_>>().iter().sum();
    ranks.sum(own) / (BALLS * ranks.size()) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Similarities;
    use crate::noise::mixed;

    #[test]
    fn wide_fronts_keep_the_order_of_a_plain_search() {
        let points = 40_000;
        let edge = |j: u64| ((j / 3) as u32, (mixed(0, j) % points) as u32, 0.0);
        let graph = Similarities::from_triples(points as usize, (0..3 * points).map(edge)).unwrap();
        let (mut expected, mut is_seen, mut next) = (Vec::new(), vec![false; points as usize], 0);
        for root in 0..points as u32 {
            let mut found = &[root][..];
            loop {
                expected
                    .extend(found.iter().filter(|&&k| !replace(&mut is_seen[k as usize], true)));
                let Some(&point): Option<&u32> = expected.get(next) else { break };
                (found, next) = (graph.row(point as usize).0, next + 1);
            }
        }
        assert_eq!(Order::breadth_first(graph.rows()).unwrap().originals, expected);
    }
}
