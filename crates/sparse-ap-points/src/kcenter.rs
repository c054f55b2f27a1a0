//! Farthest-first traversal (Gonzalez 1985), whose radius is at most twice the best possible
//! wherever distances are symmetric and obey the triangle inequality.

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
    /// No choice of as many centres has a smaller radius. It is half the last one, or for angles the
    /// distance at half its angle. `None` for a directed graph, where nothing is guaranteed.
    pub least_radius: Option<f64>,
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
        least_radius: None,
    })
}

/// On the plain distance of the points' metric: Euclidean, also for the squared one, and one less
/// the similarity for those that are no distances.
pub fn kcenter(points: &Points, reach: Reach, cancel: &Cancel) -> Result<Cover, Error> {
    let mut family = Family { points, clusters: Vec::new(), farthest: BinaryHeap::new() };
    let cover =
        traverse(points.count(), reach, cancel, |centre, nearest| family.add(centre, nearest))?;
    let half = |&radius: &f64| match points.space().metric.is_angular() {
        // That is 1 - cos(angle / 2), in a form that keeps its digits.
        true => 0.5 * radius / (1.0 + (1.0 - 0.5 * radius).max(0.0).sqrt()),
        false => 0.5 * radius,
    };
    Ok(Cover { least_radius: cover.radii.last().map(half), ..cover })
}

/// The clusters, each a child of the one from which its centre came. The triangle inequality rules
/// out whole branches, so that in few dimensions a new centre meets only its neighbours.
struct Family<'a> {
    points: &'a Points,
    clusters: Vec<Cluster>,
    /// The bits of a cluster's radius, its farthest member, and its place. Old entries are skipped.
    farthest: BinaryHeap<(u64, Reverse<u32>, usize)>,
}

struct Cluster {
    centre: u32,
    /// The other members, ascending, with their lengths from the centre.
    members: Vec<(u32, f64)>,
    radius: f64,
    parent: usize,
    children: Vec<usize>,
    /// The greatest length from the centre to that of a descendant.
    span: f64,
}

/// Rounding must not rule out a point that is just nearer.
const SLACK: f64 = 1.0 + 1e-6;
/// The bytes of rows that are worth a parallel task.
const TASK_BYTES: usize = 1 << 18;

impl Family<'_> {
    /// Returns the point that is farthest afterwards.
    fn add(&mut self, centre: u32, nearest: &mut [Nearest]) -> u32 {
        let (points, metric) = (self.points, self.points.space().metric);
        let parent = self.farthest.peek().map_or(0, |entry| entry.2);
        let (near, all): (_, Vec<_>) = match self.clusters.is_empty() {
            true => (Vec::new(), (0..points.count() as u32).collect()),
            false => {
                let near = self.near(centre, parent);
                let in_doubt = near.iter().flat_map(|&(place, length)| {
                    let members = self.clusters[place].members.iter();
                    members
                        .filter(move |member| 2.0 * SLACK * member.1 > length)
                        .map(|member| member.0)
                });
                let in_doubt = in_doubt.collect();
                (near, in_doubt)
            }
        };
        let taken = |&i: &u32| {
            let separation = points.separation(i, centre);
            (metric.distance(separation) < nearest[i as usize].distance).then_some((i, separation))
        };
        let mut members: Vec<_> =
            all.par_iter().with_min_len(self.grain()).filter_map(taken).collect();
        members.sort_by_key(|member| member.0);
        for (i, value) in &mut members {
            nearest[*i as usize] = Nearest { distance: metric.distance(*value), centre };
            *value = metric.length(*value);
        }
        let place = self.clusters.len();
        self.clusters.push(Cluster {
            centre,
            members,
            radius: 0.0,
            parent,
            children: Vec::new(),
            span: 0.0,
        });
        self.clusters[parent].children.extend((place > 0).then_some(place));
        let mut ancestor = place;
        while ancestor > 0 {
            ancestor = self.clusters[ancestor].parent;
            let length = self.length(centre, ancestor);
            self.clusters[ancestor].span = self.clusters[ancestor].span.max(length);
        }
        for changed in near.into_iter().map(|entry| entry.0).chain([place]) {
            let Cluster { centre, members, radius, .. } = &mut self.clusters[changed];
            let before = members.len();
            members.retain(|member| nearest[member.0 as usize].centre == *centre);
            let key = |&(i, _): &(u32, f64)| {
                (nearest[i as usize].distance.to_bits(), Reverse(i), changed)
            };
            if members.len() < before || changed == place {
                self.farthest.extend(members.iter().map(key).max());
                *radius = members.iter().fold(0.0, |most, member| member.1.max(most));
            }
        }
        while let Some(&(_, Reverse(i), place)) = self.farthest.peek() {
            if nearest[i as usize].centre == self.clusters[place].centre {
                return i;
            }
            self.farthest.pop();
        }
        centre
    }

    fn length(&self, point: u32, place: usize) -> f64 {
        self.points
            .space()
            .metric
            .length(self.points.separation(point, self.clusters[place].centre))
    }

    fn grain(&self) -> usize {
        1 + TASK_BYTES / (32 + self.points.bytes() / self.points.count())
    }

    /// The clusters that may lose members to a `centre` from the cluster `home`, and how far they are.
    fn near(&self, centre: u32, home: usize) -> Vec<(usize, f64)> {
        let reach = 2.0 * SLACK * self.clusters[home].radius;
        let (mut near, mut generation) = (Vec::new(), vec![0]);
        while !generation.is_empty() {
            let measured = generation
                .par_iter()
                .with_min_len(self.grain())
                .map(|&place| (place, self.length(centre, place)));
            let measured: Vec<_> = measured.collect();
            generation.clear();
            for (place, length) in measured {
                let Cluster { radius, children, span, .. } = &self.clusters[place];
                near.extend((length <= 2.0 * SLACK * radius).then_some((place, length)));
                if length <= reach + SLACK * span {
                    generation.extend(children);
                }
            }
        }
        near
    }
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
    let cover = traverse(points, reach, cancel, |centre, nearest| {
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
    })?;
    let is_undirected = reversed.matrix() == similarities.matrix();
    let least_radius = cover.radii.last().filter(|_| is_undirected).map(|radius| 0.5 * radius);
    Ok(Cover { least_radius, ..cover })
}
