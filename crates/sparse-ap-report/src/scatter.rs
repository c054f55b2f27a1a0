//! Points joined to their exemplars.

use plotters::style::Color;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap::noise::uniform;

use crate::clustered::Clustered;
use crate::colours::{INK, NEUTRAL, colour};
use crate::figure::{Figure, label};
use crate::numbers::grouped;
use crate::panel::{Axis, Glyph, Panel, Point};

const MOST_DOTS: usize = 5000;
const MOST_RINGS: usize = 300;
const MOST_IN_LEGEND: usize = 20;
const LONGEST_LABEL: usize = 20;

/// A place for each point.
#[derive(Clone, Debug)]
pub struct Map {
    /// Across, and up.
    pub places: Vec<Point>,
    /// What the coordinates are. `None` if they only keep neighbours together.
    pub axes: Option<[String; 2]>,
}

impl Figure {
    /// Each point joined to its exemplar, in the colour of its class, or else its group or cluster.
    pub fn scatter(subject: &Clustered<'_>, Map { places, axes }: &Map) -> Self {
        let (assignment, clusters) = (subject.clustering.assignment(), subject.clustering.labels());
        let count = subject.clustering.points();
        let share = MOST_DOTS as f64 / count as f64;
        let shown: Vec<_> = (0..count).filter(|&i| uniform(0, i as u64) < share).collect();
        let tint = |i: usize| match subject.classes {
            Some(classes) => classes.of_points[i].map_or(NEUTRAL, |class| colour(class as usize)),
            None if clusters[i] == NO_EXEMPLAR => NEUTRAL,
            None => colour(match subject.groups {
                Some(groups) => subject.group_number(groups[i]),
                None => subject.cluster_number(clusters[i]),
            } as usize),
        };
        let radius = if count > 1000 { 1 } else { 3 };
        let ray = |&i: &usize| {
            Glyph::Line(vec![places[i], places[assignment[i] as usize]], tint(i).mix(0.25), 1)
        };
        let members = || shown.iter().filter(|&&i| assignment[i] != NO_EXEMPLAR);
        let mut shapes: Vec<_> = members().map(ray).collect();
        shapes.extend(shown.iter().map(|&i| Glyph::Dot(places[i], tint(i).into(), radius)));
        let mut exemplars: Vec<_> = members().map(|&i| assignment[i] as usize).collect();
        // An open site may have no members.
        exemplars.extend((count..assignment.len()).filter(|&k| assignment[k] != NO_EXEMPLAR));
        exemplars.sort_unstable();
        exemplars.dedup();
        if exemplars.len() <= MOST_RINGS {
            for k in exemplars {
                shapes.push(Glyph::Dot(places[k], INK.into(), radius + 3));
                shapes.push(Glyph::Dot(places[k], tint(k).into(), radius + 1));
            }
        }
        let axes = match axes {
            Some(titles) => titles.each_ref().map(|title| Axis::new(&label(title, 60))),
            None => [(); 2].map(|()| Axis::with_ticks("", [])),
        };
        let names = subject.classes.iter().flat_map(|classes| classes.names).take(MOST_IN_LEGEND);
        let legend =
            names.enumerate().map(|(class, name)| (colour(class), label(name, LONGEST_LABEL)));
        let sample = match shown.len() < count {
            true => format!(" ({} of {})", grouped(shown.len()), grouped(count)),
            false => String::new(),
        };
        Panel { axes, shapes, legend: legend.collect() }
            .titled(format!("Points joined to their exemplars{sample}"))
    }
}
