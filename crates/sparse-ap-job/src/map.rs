//! The coordinates that points are drawn by, in the user's own units.

use sparse_ap_io::Feature;
use sparse_ap_points::{Metric, Points};
use sparse_ap_report::{Coordinate, Map, MapLayout};

use crate::input::Input;

/// With more features, a projection hides more than it shows, so the report's map follows the neighbours.
const MOST_PROJECTED: usize = 3;
/// A page offers up to so many features as axes, if their values take no more than a third of its room.
const MOST_OFFERED: usize = 12;
const MOST_VALUES: usize = 300_000;
/// Nearer to a pole, a map of longitudes would be a mere line.
const HIGHEST_LATITUDE: f64 = 80.0;

/// What names the axes: an input's columns, or else some `headings`.
#[derive(Clone, Copy)]
pub(crate) struct Axes<'a> {
    pub input: &'a Input,
    pub headings: &'a [String],
}

impl Axes<'_> {
    /// The map of the report.
    pub fn map(self, layout: &MapLayout) -> Map {
        let Some(points) = self.input.data.points() else { return laid_out(layout) };
        let dimensions = points.space().dimensions;
        let mut map = match dimensions {
            ..=MOST_PROJECTED => self.projected(points),
            _ => laid_out(layout),
        };
        if (3..=MOST_OFFERED).contains(&dimensions) && dimensions * points.count() <= MOST_VALUES {
            map.features = (0..dimensions).map(|axis| self.feature(points, axis)).collect();
        }
        map
    }

    /// Up to two features as they are, and more by their principal components.
    pub fn projected(self, points: &Points) -> Map {
        let space = points.space();
        let named = |titles: [&str; 2]| {
            Map::new(&points.flattened(), titles.map(|title| Some(title.into())))
        };
        if space.metric == Metric::Haversine {
            let mut map = named(["longitude", "latitude"]);
            let middle = map.axes[1].values.iter().sum::<f64>() / points.count() as f64;
            map.axes[0].unit = middle.abs().min(HIGHEST_LATITUDE).to_radians().cos().recip();
            return map;
        } else if space.dimensions > 2 {
            return named(["principal component 1", "principal component 2"]);
        }
        let axis = |axis: usize| match axis < space.dimensions {
            true => self.feature(points, axis),
            false => Coordinate { title: None, values: vec![0.0; points.count()], unit: 1.0 },
        };
        let mut axes = [0, 1].map(axis);
        // Tables give the latitude first, but north is up.
        let [first, second] =
            axes.each_ref().map(|axis| axis.title.as_deref().unwrap_or("").to_lowercase());
        if first.starts_with("lat") && (second.starts_with("lon") || second == "lng") {
            axes.reverse();
        }
        Map { axes, features: Vec::new() }
    }

    fn feature(self, points: &Points, axis: usize) -> Coordinate {
        let mut title = match self.input.features.get(axis) {
            Some(Feature { heading, column, .. }) => {
                heading.clone().unwrap_or(format!("column {column}"))
            }
            None => self.headings.get(axis).cloned().unwrap_or(format!("feature {}", axis + 1)),
        };
        let space = points.space();
        let (mut mean, mut unit) = space.scaling.as_ref().map_or((0.0, 1.0), |all| all[axis]);
        // For an angle, only each row's direction was kept.
        if space.metric.is_angular() {
            (mean, unit, title) = (0.0, 1.0, format!("{title}, in rows scaled to length 1"));
        }
        let value = |point: usize| mean + unit * points.row(point as u32)[axis];
        Coordinate { title: Some(title), values: (0..points.count()).map(value).collect(), unit }
    }
}

pub(crate) fn laid_out(layout: &MapLayout) -> Map {
    Map::new(&layout.places(), [None, None])
}
