//! One way to divide the points, such as by label, with the colours that every picture gives it.

use std::cmp::Reverse;

use plotters::style::RGBColor;

use crate::clustered::Clustered;
use crate::colours::{MUTED, NAMED, NEUTRAL, colour, tint};
use crate::figure::label;
use crate::numbers::grouped;

const LONGEST_LABEL: usize = 36;

/// The points by cluster, group or label. Each of those is a *part*, and the largest has the *rank* 0.
pub(crate) struct Partition<'a> {
    /// `cluster`, `label`, `group`, `group2` and so on.
    pub noun: String,
    /// Whether the parts are the clusters, each of which has an exemplar and a colour.
    pub is_by_cluster: bool,
    /// The part of each point and site.
    of_points: Vec<u32>,
    /// How many points there are before the sites.
    points: usize,
    /// The rank of each part.
    ranks: Vec<u32>,
    /// The parts by rank.
    pub ranked: Vec<u32>,
    numbers: &'a [u32],
    names: Option<&'a [String]>,
}

impl<'a> Clustered<'a> {
    pub(crate) fn by_cluster(&self) -> Partition<'a> {
        let parts =
            self.partition("cluster".into(), self.clustering.labels(), self.cluster_numbers);
        Partition { is_by_cluster: true, ..parts }
    }

    /// The groups of a `level`, counted from 0, if there is one.
    pub(crate) fn by_group(&self, level: usize) -> Option<Partition<'a>> {
        let noun = if level == 0 { "group".into() } else { format!("group{}", level + 1) };
        let groups = self.levels.get(level)?;
        Some(self.partition(noun, groups.of_points.into(), groups.numbers))
    }

    pub(crate) fn by_label(&self) -> Option<Partition<'a>> {
        let classes = self.classes?;
        let of_points = classes.of_points.iter().map(|class| class.unwrap_or(u32::MAX)).collect();
        let names = Some(classes.names);
        Some(Partition { names, ..self.partition("label".into(), of_points, &[]) })
    }

    fn partition(&self, noun: String, of_points: Vec<u32>, numbers: &'a [u32]) -> Partition<'a> {
        let parts = || (0..).zip(&of_points).filter(|&(_, &part)| part != u32::MAX);
        let count = parts().map(|(_, &part)| part + 1).max().unwrap_or(0);
        let mut sizes = vec![None; count as usize];
        for (point, &part) in parts() {
            // A site adds nothing to a size.
            *sizes[part as usize].get_or_insert(0) += usize::from(point < self.clustering.points());
        }
        let mut ranked: Vec<_> =
            (0..count).filter(|&part| sizes[part as usize].is_some()).collect();
        ranked.sort_by_key(|&part| Reverse(sizes[part as usize]));
        let mut ranks = vec![0; sizes.len()];
        (0..).zip(&ranked).for_each(|(rank, &part)| ranks[part as usize] = rank);
        Partition {
            noun,
            is_by_cluster: false,
            of_points,
            points: self.clustering.points(),
            ranks,
            ranked,
            numbers,
            names: None,
        }
    }
}

impl Partition<'_> {
    pub fn count(&self) -> usize {
        self.ranked.len()
    }

    /// The rank of a point's part, if it has one.
    pub fn rank(&self, point: u32) -> Option<usize> {
        self.ranks.get(self.of_points[point as usize] as usize).map(|&rank| rank as usize)
    }

    /// Whether a point's part is among the largest, which have a colour of their own.
    pub fn is_named(&self, point: u32) -> bool {
        self.rank(point).is_some_and(|rank| rank < NAMED)
    }

    /// The number that users know a part by. That of a label is its class.
    pub fn number(&self, rank: usize) -> u32 {
        let part = self.ranked[rank];
        self.numbers.get(part as usize).copied().unwrap_or(part)
    }

    pub fn name(&self, rank: Option<usize>) -> String {
        match (rank, self.names) {
            (Some(rank), Some(names)) => label(&names[self.number(rank) as usize], LONGEST_LABEL),
            (Some(rank), None) => format!("{} {}", self.noun, self.number(rank)),
            (None, Some(_)) => "no label".into(),
            (None, None) => "unassigned".into(),
        }
    }

    pub fn colour(&self, rank: Option<usize>) -> RGBColor {
        match rank {
            None => NEUTRAL,
            Some(rank @ ..NAMED) => colour(rank),
            Some(rank) if self.is_by_cluster => tint(rank),
            Some(_) => MUTED,
        }
    }

    /// What the colours of some `points` stand for.
    pub fn legend(&self, points: impl Iterator<Item = u32>) -> Vec<(RGBColor, String)> {
        let (mut is_shown, mut has_gaps) = ([false; NAMED + 1], false);
        for point in points {
            match self.rank(point) {
                Some(rank) => is_shown[rank.min(NAMED)] = true,
                None => has_gaps |= (point as usize) < self.points,
            }
        }
        let named = (0..NAMED).filter(|&rank| is_shown[rank]).map(Some);
        let mut legend: Vec<_> = named.map(|rank| (self.colour(rank), self.name(rank))).collect();
        let others = || format!("{} smaller, muted", grouped(self.count() - NAMED));
        legend.extend(is_shown[NAMED].then(|| (MUTED, others())));
        legend.extend(has_gaps.then(|| (NEUTRAL, self.name(None))));
        legend
    }
}
