//! Points joined to their exemplars.

use plotters::style::Color;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap::noise::uniform;

use crate::clustered::Clustered;
use crate::colours::INK;
use crate::figure::{Figure, label};
use crate::map::Map;
use crate::numbers::grouped;
use crate::panel::{Axis, Glyph, Panel};

const MOST_DOTS: usize = 5000;
const MOST_RINGS: usize = 300;
const LONGEST_TITLE: usize = 50;

impl Figure {
    /// Each point joined to its exemplar, in the colour of its class, or else its group or cluster.
    pub fn scatter(subject: &Clustered<'_>, map: &Map) -> Self {
        let (assignment, count) = (subject.clustering.assignment(), subject.clustering.points());
        let parts = subject.by_label().or_else(|| subject.by_group(0));
        let parts = parts.unwrap_or_else(|| subject.by_cluster());
        let share = MOST_DOTS as f64 / count as f64;
        let mut shown: Vec<_> =
            (0..count as u32).filter(|&i| uniform(0, i.into()) < share).collect();
        // The muted points lie beneath the others.
        shown.sort_by_key(|&i| parts.is_named(i));
        let tint = |i: u32| parts.colour(parts.rank(i));
        let radius = if count > 1000 { 1 } else { 3 };
        let joins = shown.iter().map(|&i| (i, assignment[i as usize]));
        let joins = joins.filter(|&(_, k)| k != NO_EXEMPLAR);
        let ray = |(i, k)| Glyph::Line(vec![map.place(i), map.place(k)], tint(i).mix(0.25), 1);
        let mut shapes: Vec<_> = joins.clone().map(ray).collect();
        shapes.extend(shown.iter().map(|&i| Glyph::Dot(map.place(i), tint(i).into(), radius)));
        let mut exemplars: Vec<_> = joins.map(|(_, k)| k).collect();
        // An open site may have no members.
        exemplars.extend(assignment[count..].iter().filter(|&&k| k != NO_EXEMPLAR));
        exemplars.sort_unstable();
        exemplars.dedup();
        if exemplars.len() <= MOST_RINGS {
            for k in exemplars {
                shapes.push(Glyph::Dot(map.place(k), INK.into(), radius + 3));
                shapes.push(Glyph::Dot(map.place(k), tint(k).into(), radius + 1));
            }
        }
        let axes = map.axes.each_ref().map(|axis| match &axis.title {
            Some(title) => Axis::new(&label(title, LONGEST_TITLE)),
            None => Axis::with_ticks("", []),
        });
        let sample = match shown.len() < count {
            true => format!(" ({} of {})", grouped(shown.len()), grouped(count)),
            false => String::new(),
        };
        Panel { axes, shapes, legend: parts.legend(shown.into_iter()) }
            .titled(format!("Points joined to their exemplars{sample}"))
    }
}
