//! Farthest-first traversal (Gonzalez 1985), whose radius is at most twice the best possible
//! wherever distances are symmetric and obey the triangle inequality.

mod graph;
mod pools;

use std::cmp::Reverse;

use sparse_ap::{Cancel, Clustering, NO_EXEMPLAR};

pub use graph::kcenter_graph;
pub use pools::kcenter;

use crate::error::Error;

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
    /// The centres, in the order in which they were chosen.
    pub centres: Vec<u32>,
    /// The largest distance to a centre, after each was added.
    pub radii: Vec<f64>,
    /// No choice of as many centres has a smaller radius. It is half the last one, or for angles the
    /// distance at half its angle. `None` for a directed graph, where nothing is guaranteed.
    pub least_radius: Option<f64>,
}

/// A point's nearest centre so far.
#[derive(Clone, Copy)]
struct Nearest {
    /// A separation or a length. A centre's is -1, so that it is never chosen again.
    gap: f64,
    centre: u32,
}

const UNREACHED: Nearest = Nearest { gap: f64::INFINITY, centre: NO_EXEMPLAR };

/// A way to keep track of the farthest point.
trait Frontier {
    /// Records a new centre. Returns the farthest point, which is the first of equals, and its distance.
    fn add(&mut self, centre: u32) -> Result<(u32, f64), Error>;

    /// Each point's centre, with the distance as the gap.
    fn finish(self) -> Result<Vec<Nearest>, Error>;
}

fn traverse(
    points: usize,
    reach: Reach,
    cancel: &Cancel,
    mut frontier: impl Frontier,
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

    let (mut centres, mut radii) = (Vec::new(), Vec::new());
    loop {
        cancel.check()?;
        centres.push(centre);
        let farthest;
        (centre, farthest) = frontier.add(centre)?;
        radii.push(farthest);
        if centres.len() == clusters.unwrap_or(points)
            || radius.is_some_and(|radius| farthest <= radius)
        {
            break;
        }
    }
    let nearest = frontier.finish()?;
    if let unreached @ 1.. = nearest.iter().filter(|nearest| nearest.gap == f64::INFINITY).count() {
        return Err(Error::Unsuitable(format!(
            "{unreached} points have no path to any of {} centres; ask for more",
            centres.len()
        )));
    }
    let (assignment, similarities) =
        nearest.iter().map(|nearest| (nearest.centre, 0.0 - nearest.gap.max(0.0))).unzip();
    Ok(Cover {
        clustering: Clustering::with_similarities(assignment, similarities)?,
        centres,
        radii,
        least_radius: None,
    })
}

/// Higher for a farther point, and among equals for an earlier one. The bits of a gap order as it does.
type Farness = (i64, Reverse<u32>);

fn farness(&(point, nearest): &(u32, Nearest)) -> Farness {
    (nearest.gap.to_bits() as i64, Reverse(point))
}
