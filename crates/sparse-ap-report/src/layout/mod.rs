//! Puts neighbours close together: on a map, or in a row.

mod forces;
mod network;
mod packing;

use rayon::prelude::*;
use sparse_ap::{NO_EXEMPLAR, Similarities};

use crate::clustered::Clustered;
use forces::{Position, jitter, pull};
use network::{TASK, Tie, TieNetwork, parents};

/// The neighbours that a point keeps. More would blur a map, and fewer tear it.
const NEIGHBOURS: usize = 10;
/// With more points, each small cluster moves as one piece. Single points would take several times
/// as long as the clustering, for detail that is below a pixel.
const MOST_SINGLE: usize = 32_000;
/// A larger cluster has a shape of its own, so its points stay single.
const LARGEST_PIECE: usize = 100;
/// The moves that the pieces of a map may make in all, within the limits on its sweeps.
const MOVES: f32 = 6e5;
const FEWEST_SWEEPS: f32 = 8.0;
const MOST_SWEEPS: f32 = 30.0;
/// How far a piece's points lean towards their neighbours, and how far they scatter, in units of its ties.
const LEAN: f32 = 0.7;
const SCATTER: f32 = 0.4;

/// Which points lie near which. No scale or shift of the similarities changes it.
#[derive(Clone, Debug)]
pub struct MapLayout {
    /// Each point's neighbours, the nearest first. The point itself stands for a missing one.
    nearest: Vec<[u32; NEIGHBOURS]>,
    /// The points that move together, cluster by cluster, each from the best fit to the worst.
    pieces: Vec<Vec<u32>>,
    piece_of: Vec<u32>,
    /// The ties between the pieces.
    network: TieNetwork,
}

impl MapLayout {
    /// From the most similar edges of each point of the `graph`, which must be the subject's.
    pub fn new(subject: &Clustered<'_>, graph: &Similarities) -> Self {
        let nearest_to = |edges: &mut Vec<(f64, u32)>, point: usize| {
            let (columns, values) = graph.row(point);
            edges.clear();
            edges.extend(values.iter().copied().zip(columns.iter().copied()));
            let by_rank = |a: &(f64, u32), b: &(f64, u32)| b.0.total_cmp(&a.0);
            if edges.len() > 2 * NEIGHBOURS {
                edges.select_nth_unstable_by(NEIGHBOURS, by_rank);
                edges.truncate(NEIGHBOURS);
            }
            edges.sort_unstable_by(by_rank);
            std::array::from_fn(|rank| edges.get(rank).map_or(point as u32, |edge| edge.1))
        };
        let points = (0..graph.points()).into_par_iter().with_min_len(TASK);
        let nearest: Vec<_> = points.map_init(Vec::new, nearest_to).collect();
        let mut pieces = Vec::new();
        for members in subject.members() {
            match graph.points() > MOST_SINGLE && members.len() <= LARGEST_PIECE {
                true => pieces.push(members),
                false => pieces.extend(members.into_iter().map(|point| vec![point])),
            }
        }
        let others = (0..).zip(subject.clustering.assignment()).filter(|&(_, &k)| k == NO_EXEMPLAR);
        pieces.extend(others.map(|(point, _)| vec![point]));
        let piece_of = parents(&pieces, graph.points());
        let network =
            TieNetwork::of_parts(&pieces, &piece_of, |point| (1, ranked(&nearest, point)));
        Self { nearest, pieces, piece_of, network: network.both_ways() }
    }

    /// The points by group, then by cluster with neighbouring clusters together, and then by fit.
    /// Open sites stand before their members, and closed ones are left out.
    pub fn order(&self, subject: &Clustered<'_>) -> Vec<u32> {
        let exemplar =
            |piece: u32| subject.clustering.assignment()[self.pieces[piece as usize][0] as usize];
        let pieces: Vec<_> = (0..self.pieces.len() as u32).collect();
        let clusters: Vec<_> =
            pieces.chunk_by(|&a, &b| exemplar(a) == exemplar(b)).map(Vec::from).collect();
        let order = self.network.contracted(&clusters).order().into_iter();
        let order = order.flat_map(|cluster| &clusters[cluster as usize]);
        let mut order: Vec<_> =
            order.flat_map(|&piece| &self.pieces[piece as usize]).copied().collect();
        let (points, assignment) = (subject.clustering.points(), subject.clustering.assignment());
        order.retain(|&i| (i as usize) < points || assignment[i as usize] != NO_EXEMPLAR);
        if let Some(groups) = subject.levels.first() {
            order.par_sort_by_key(|&point| groups.of_points[point as usize]);
        }
        order
    }

    /// A place for each point, in no unit. Components lie side by side, with areas by their sizes.
    pub fn places(&self) -> Vec<[f64; 2]> {
        let sweeps = (MOVES / self.pieces.len() as f32).clamp(FEWEST_SWEEPS, MOST_SWEEPS);
        let (components, numbers) = self.network.components();
        let place = |(pieces, network): &(Vec<u32>, TieNetwork)| {
            let centres = network.settled(sweeps);
            let number = |point: u32| {
                let piece = self.piece_of[point as usize];
                Some(numbers[piece as usize])
                    .filter(|&number| pieces.get(number as usize) == Some(&piece))
            };
            let unfold = |(node, &piece): (usize, &u32)| {
                let (points, centre) = (&self.pieces[piece as usize], centres[node]);
                let (centres, reach) = (&centres, network.reach(node, &centres));
                points.iter().map(move |&point| -> Position {
                    if points.len() == 1 {
                        return centre;
                    }
                    let ties = ranked(&self.nearest, point);
                    let ties =
                        ties.filter_map(|(other, strength)| Some((number(other)?, strength)));
                    let (lean, scatter) = (pull(centre, ties, centres), jitter(point));
                    [0, 1].map(|axis| {
                        centre[axis] + LEAN * lean[axis] + SCATTER * reach * scatter[axis]
                    })
                })
            };
            let mut places: Vec<_> =
                pieces.par_iter().with_min_len(TASK).enumerate().flat_map_iter(unfold).collect();
            let sides = packing::normalise(&mut places);
            (places, sides)
        };
        let (places, boxes): (Vec<_>, Vec<_>) = components.par_iter().map(place).unzip();
        let mut all = vec![[0.0; 2]; self.nearest.len()];
        for (((pieces, _), places), [left, top]) in
            components.iter().zip(places).zip(packing::corners(&boxes))
        {
            let points = pieces.iter().flat_map(|&piece| &self.pieces[piece as usize]);
            for (&point, [x, y]) in points.zip(places) {
                all[point as usize] = [f64::from(left + x), -f64::from(top + y)];
            }
        }
        all
    }
}

/// A point is tied to its neighbours the more strongly, the higher they rank.
#[inline]
fn ranked(nearest: &[[u32; NEIGHBOURS]], point: u32) -> impl Iterator<Item = Tie> {
    (2u8..).zip(nearest[point as usize]).map(|(rank, other)| (other, 2.0 / f32::from(rank)))
}
