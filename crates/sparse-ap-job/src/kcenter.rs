//! From a request to farthest-first centres.

use sparse_ap::share::Ranks;
use sparse_ap::{Cancel, Clustering, NO_EXEMPLAR, Paths};
use sparse_ap_points::{Cover, Error as PointsError, Reach, kcenter, kcenter_graph};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::numbering::Numbering;
use crate::request::Request;

impl Request {
    /// Farthest-first centres of an input that was read for [`Purpose::Covering`](crate::Purpose): by
    /// plain distance for points, and by shortest paths for a graph. Also the numbers of their clusters.
    pub fn kcenter(&self, input: &Input, cancel: &Cancel) -> Result<(Cover, Numbering)> {
        self.check_kcenter()?;
        let (roles, earlier) = self.roles(input)?;
        let reach = Reach {
            start: self.start_among(input)?,
            keep: &roles.keep,
            candidates: roles.candidates.as_deref(),
            sites: roles.sites,
            clusters: self.clusters,
            radius: self.radius,
        };
        let cover = match &input.data {
            Dataset::AllPairs(points) | Dataset::Neighbours(points, _) => {
                kcenter(points, reach, cancel)
            }
            Dataset::Paths(paths, _) => kcenter_along(paths, reach, cancel),
            Dataset::Graph(graph) => kcenter_graph(graph, reach, cancel),
        };
        let cover = cover.map_err(|error| match error {
            PointsError::OutOfReach { point, distance } => {
                let (point, kind) =
                    (input.describe(point), if roles.sites > 0 { "site" } else { "point" });
                Error::input(match self.radius.filter(|_| distance.is_finite()) {
                    Some(radius) => format!(
                        "a radius of {radius} is impossible: {point} is {distance} from the nearest {kind} that may be a centre"
                    ),
                    None => format!(
                        "a cover is impossible: {point} has no path to a {kind} that may be a centre"
                    ),
                })
            }
            other => other.into(),
        })?;
        let numbering = Numbering::new(&Ranks::default(), earlier.as_ref(), &cover.clustering, &[]);
        Ok((cover, numbering))
    }

    fn check_kcenter(&self) -> Result<()> {
        if let Some(name) = self.first_given(&["min_size", "max_size", "capacities"]) {
            let message =
                format!("k-center gives each point its nearest centre, and takes no `{name}`");
            Err(Error::usage(message).naming([name]))
        } else if self.clusters.is_none() && self.radius.is_none() {
            Err(Error::usage("give `clusters` or `radius`").naming(["clusters", "radius"]))
        } else if self.start.is_some() && self.keep.is_some() {
            let message = "the centres of `keep` come first, so there can be no `start`";
            Err(Error::usage(message).naming(["keep", "start"]))
        } else {
            Ok(())
        }
    }

    fn start_among(&self, input: &Input) -> Result<u32> {
        let Some(given) = self.start.clone() else { return Ok(0) };
        match self.points_of("start", given, &input.point_names())?[..] {
            [start] if start != NO_EXEMPLAR => Ok(start),
            _ => Err(Error::usage("`start` must be one point").naming(["start"])),
        }
    }
}

/// Farthest-first centres, with radii in the units of the edges' own distances.
fn kcenter_along(
    paths: &Paths,
    reach: Reach<'_>,
    cancel: &Cancel,
) -> std::result::Result<Cover, PointsError> {
    let length = paths.length();
    let plain = |radius: f64| if radius > 0.0 { length.of_cost(radius) } else { radius };
    let reach = Reach { radius: reach.radius.map(plain), ..reach };
    let Cover { clustering, centres, radii, least_radius } =
        match kcenter_graph(&paths.graph(|length| 0.0 - length)?, reach, cancel) {
            Err(PointsError::OutOfReach { point, distance }) => {
                return Err(PointsError::OutOfReach { point, distance: length.cost(distance) });
            }
            cover => cover?,
        };
    let values = clustering.similarities().iter().map(|&value| 0.0 - length.cost(-value));
    Ok(Cover {
        clustering: Clustering::partial(
            clustering.assignment().into(),
            values.collect(),
            reach.sites,
        )?,
        centres,
        radii: radii.into_iter().map(|radius| length.cost(radius)).collect(),
        least_radius: least_radius.map(|radius| length.cost(radius)),
    })
}
