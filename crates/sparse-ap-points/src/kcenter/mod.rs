//! Farthest-first traversal (Gonzalez 1985), whose radius is at most twice the best possible
//! wherever distances are symmetric and obey the triangle inequality.
//!
//! Where the farthest point may not be a centre, the nearest that may takes its place. That is the
//! k-supplier problem, and the radius is then at most three times the best.

mod graph;
mod leaders;
mod pools;

use std::cmp::Reverse;

use sparse_ap::{Cancel, Clustering, NO_EXEMPLAR};

pub use graph::kcenter_graph;
use leaders::Leaders;
pub use pools::kcenter;

use crate::error::Error;

/// Where to begin and when to stop: at `clusters` centres or within `radius`, whichever comes first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach<'a> {
    /// Unless any are kept, the first centre is this point, or the nearest to it that may be one.
    pub start: u32,
    /// The first centres.
    pub keep: &'a [u32],
    /// Only these, and the kept ones, may be centres.
    pub candidates: Option<&'a [u32]>,
    /// The last so many points are sites. Only they can be centres, and they need none.
    pub sites: usize,
    /// The most centres, with the kept ones.
    pub clusters: Option<usize>,
    /// The distance within which every point should be.
    pub radius: Option<f64>,
}

/// Centres, and the points that each covers.
#[derive(Clone, Debug)]
pub struct Cover {
    /// Each point's centre, with negated distances as similarities. Sites that are no centres are unassigned.
    pub clustering: Clustering,
    /// The centres, in the order in which they were chosen.
    pub centres: Vec<u32>,
    /// The largest distance to a centre, after each was added.
    pub radii: Vec<f64>,
    /// No choice of as many centres has a smaller radius. The choices are those that the roles allow.
    /// `None` where nothing is known, as for a directed graph in which any point may be a centre.
    pub least_radius: Option<f64>,
}

/// A point's nearest centre so far.
#[derive(Clone, Copy)]
struct Nearest {
    /// A separation or a length. A settled point's may be -1, so that it is never chosen again.
    gap: f64,
    centre: u32,
}

const UNREACHED: Nearest = Nearest { gap: f64::INFINITY, centre: NO_EXEMPLAR };

/// A point or a centre, and its distance from the other.
type Found = (u32, f64);

/// A way to keep track of the farthest point.
trait Frontier {
    /// Records a new centre.
    fn add(&mut self, centre: u32);

    /// The farthest point that is not settled, and the first of equals.
    fn farthest(&mut self) -> Result<Option<Found>, Error>;

    /// The nearest that may be the centre of the first or the farthest `point`, which is its own centre
    /// unless another is nearer.
    fn nearest_leader(&mut self, point: u32) -> Found;

    /// Records that no other `centre` can be nearer to a `point`. A centre is its own.
    fn settle(&mut self, point: u32, centre: u32);

    /// A radius below which no two of the points that asked for their nearest leader can share a centre.
    /// Each was at least `apart` from the centres before it, and all but the last are within `floor` of their own.
    fn parting_radius(&self, apart: f64, floor: f64) -> Option<f64>;

    /// Each point's centre, with the distance as the gap.
    fn finish(self) -> Result<Vec<Nearest>, Error>;
}

fn traverse(
    leaders: &Leaders,
    reach: Reach<'_>,
    cancel: &Cancel,
    mut frontier: impl Frontier,
) -> Result<Cover, Error> {
    let most = reach.clusters.unwrap_or_else(|| leaders.all().count());
    let needed = reach.radius.filter(|_| reach.clusters.is_none()).unwrap_or(f64::MAX);
    let leader_of = |frontier: &mut _, point| match Frontier::nearest_leader(frontier, point) {
        (_, distance) if distance > needed => Err(Error::OutOfReach { point, distance }),
        found => Ok(found),
    };
    let (mut centres, mut radii) = (Vec::new(), Vec::new());
    let (mut is_centre, mut spare) = (vec![false; leaders.may_lead.len()], leaders.all());
    // No centre can be nearer to a settled point than its own, so their largest distance is a `floor`.
    let (mut farthest, mut floor) = (Some((reach.start, f64::INFINITY)), 0.0f64);
    let is_reached = |radii: &[f64]| radii.last().zip(reach.radius).is_some_and(|(&a, b)| a <= b);
    while centres.len() < leaders.kept.len() || centres.len() < most && !is_reached(&radii) {
        cancel.check()?;
        let (centre, distance) = match (leaders.kept.get(centres.len()), farthest) {
            (Some(&kept), _) => (kept, 0.0),
            (None, Some((point, _))) => {
                let found = leader_of(&mut frontier, point)?;
                frontier.settle(point, found.0);
                found
            }
            // No point can gain, but the count is still to be reached.
            (None, None) => match spare.next() {
                Some(centre) => (centre, 0.0),
                None => break,
            },
        };
        floor = floor.max(distance);
        if !std::mem::replace(&mut is_centre[centre as usize], true) {
            frontier.add(centre);
            frontier.settle(centre, centre);
            centres.push(centre);
        }
        farthest = frontier.farthest()?;
        radii.resize(centres.len(), farthest.map_or(floor, |(_, distance)| distance.max(floor)));
    }
    // With the farthest, more points have asked than centres were free to be chosen.
    let (last_floor, apart) = match farthest {
        Some((point, apart)) => (leader_of(&mut frontier, point)?.1.max(floor), apart),
        None => (floor, 0.0),
    };
    let least_radius = match centres.len() > leaders.kept.len() {
        true => frontier.parting_radius(apart, floor).map(|radius| radius.max(last_floor)),
        false => Some(apart),
    };
    let clustering = clustering_of(leaders, &frontier.finish()?, &is_centre)?;
    Ok(Cover { clustering, centres, radii, least_radius })
}

fn clustering_of(
    leaders: &Leaders,
    nearest: &[Nearest],
    is_centre: &[bool],
) -> Result<Clustering, Error> {
    let (nearest, sites) = (&nearest[..leaders.clients], is_centre.len() - leaders.clients);
    if let unreached @ 1.. = nearest.iter().filter(|nearest| nearest.gap == f64::INFINITY).count() {
        return Err(Error::Unsuitable(format!(
            "{unreached} points have no path to any of {} centres; ask for more",
            is_centre.iter().filter(|&&is_centre| is_centre).count()
        )));
    }
    let choice = |(i, &is_centre): (usize, &bool)| match nearest.get(i) {
        _ if is_centre => (i as u32, 0.0),
        Some(nearest) => (nearest.centre, 0.0 - nearest.gap),
        None => (NO_EXEMPLAR, f64::NAN),
    };
    let (assignment, similarities) = is_centre.iter().enumerate().map(choice).unzip();
    Ok(Clustering::partial(assignment, similarities, sites)?)
}

/// Higher for a farther point, and among equals for an earlier one. The bits of a gap order as it does.
type Farness = (i64, Reverse<u32>);

fn farness(&(point, nearest): &(u32, Nearest)) -> Farness {
    (nearest.gap.to_bits() as i64, Reverse(point))
}
