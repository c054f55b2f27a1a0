//! Farthest-first traversal (Gonzalez 1985), whose radius is at most twice the best possible.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use sparse_ap::{Cancel, Clustering, InputOrder, Similarities};

use crate::error::{Error, check_cancel};
use crate::points::Points;

/// Where to begin and when to stop: at `clusters` centres or within `radius`, whichever comes first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// The first centre.
    pub start: u32,
    /// The most centres.
    pub clusters: Option<usize>,
    /// The distance within which every point should be.
    pub radius: Option<f64>,
}

/// Centres, and the points that each covers.
#[derive(Clone, Debug)]
pub struct Cover {
    /// Similarities are negative distances.
    pub clustering: Clustering,
    /// In the order in which they were chosen.
    pub centres: Vec<u32>,
    /// The largest distance to a centre, after each was added.
    pub radii: Vec<f64>,
}

/// A point's nearest centre so far. A centre's distance is -1, so that it is never chosen again.
#[derive(Clone, Copy)]
struct Nearest {
    distance: f64,
    centre: u32,
}

/// `add` records a new centre, and returns the farthest point: the first of equals.
fn traverse(
    points: usize,
    reach: Reach,
    cancel: &Cancel,
    mut add: impl FnMut(u32, &mut [Nearest]) -> u32,
) -> Result<Cover, Error> {
    let Reach { start: mut centre, clusters, radius } = reach;
    if centre as usize >= points {
        return Err(sparse_ap::Error::PointOutOfRange { point: centre as usize, points }.into());
    } else if let Some(wanted) = clusters.filter(|&wanted| wanted > points) {
        return Err(sparse_ap_driver::Error::TooManyClusters { wanted, points }.into());
    } else if clusters == Some(0) || !radius.map_or(clusters.is_some(), |radius| radius >= 0.0) {
        return Err(Error::Unsuitable(
            "k-center needs a number of clusters of at least 1, or a radius of at least 0".into(),
        ));
    }
    let mut nearest = vec![Nearest { distance: f64::INFINITY, centre }; points];
    let (mut centres, mut radii) = (Vec::new(), Vec::new());
    loop {
        check_cancel(cancel)?;
        nearest[centre as usize] = Nearest { distance: -1.0, centre };
        centres.push(centre);
        centre = add(centre, &mut nearest);
        let farthest = nearest[centre as usize].distance.max(0.0);
        radii.push(farthest);
        if centres.len() == clusters.unwrap_or(points)
            || radius.is_some_and(|radius| farthest <= radius)
        {
            break;
        }
    }
    if let unreached @ 1.. =
        nearest.iter().filter(|nearest| nearest.distance == f64::INFINITY).count()
    {
        return Err(Error::Unsuitable(format!(
            "{unreached} points have no path to any of {} centres; ask for more",
            centres.len()
        )));
    }
    let (assignment, similarities) =
        nearest.iter().map(|nearest| (nearest.centre, 0.0 - nearest.distance.max(0.0))).unzip();
    Ok(Cover {
        clustering: Clustering::with_similarities(assignment, similarities)?,
        centres,
        radii,
    })
}

/// On the plain distance of the points' metric: Euclidean, also for the squared one.
pub fn kcenter(points: &Points, reach: Reach, cancel: &Cancel) -> Result<Cover, Error> {
    let metric = points.space().metric;
    let chunk = 1 + (1 << 15) / points.space().dimensions;
    traverse(points.count(), reach, cancel, |centre, nearest| {
        let update = |(part, nearest): (usize, &mut [Nearest])| {
            let mut farthest = (f64::NEG_INFINITY, 0);
            for (i, nearest) in ((part * chunk) as u32..).zip(nearest) {
                let distance = metric.distance(points.separation(i, centre));
                if distance < nearest.distance {
                    *nearest = Nearest { distance, centre };
                }
                if nearest.distance > farthest.0 {
                    farthest = (nearest.distance, i);
                }
            }
            farthest
        };
        nearest
            .par_chunks_mut(chunk)
            .enumerate()
            .map(update)
            .reduce_with(|a, b| if b.0 > a.0 { b } else { a })
            .map_or(0, |(_, i)| i)
    })
}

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
    let reversed = Similarities::from_edges(
        points,
        similarities.triples().map(|(i, k, s)| (k, i, s)).collect(),
        InputOrder::Forget,
    )?;
    // The bits of a distance order as it does. Distances only fall, so an entry may overstate one.
    let mut farthest: BinaryHeap<_> =
        (0..points as u32).map(|i| (f64::INFINITY.to_bits(), Reverse(i))).collect();
    traverse(points, reach, cancel, |centre, nearest| {
        let mut frontier = BinaryHeap::from([Reverse((0, centre))]);
        while let Some(Reverse((bits, k))) = frontier.pop() {
            if k == centre || bits == nearest[k as usize].distance.to_bits() {
                let (members, values) = reversed.row(k as usize);
                for (&i, similarity) in members.iter().zip(values) {
                    let distance = f64::from_bits(bits) - similarity;
                    if distance < nearest[i as usize].distance {
                        nearest[i as usize] = Nearest { distance, centre };
                        frontier.push(Reverse((distance.to_bits(), i)));
                    }
                }
            }
        }
        while let Some((bits, Reverse(i))) = farthest.pop() {
            match nearest[i as usize].distance {
                distance if distance.to_bits() == bits => return i,
                distance if distance >= 0.0 => farthest.push((distance.to_bits(), Reverse(i))),
                _ => {}
            }
        }
        centre
    })
}
