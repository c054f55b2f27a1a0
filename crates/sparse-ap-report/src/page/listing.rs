//! The points, clusters and groups that a page lists, packed for its script.

use std::cmp::Reverse;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::GzEncoder;
use rayon::prelude::*;
use serde::Serialize;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap::noise::uniform;

use crate::clustered::Clustered;
use crate::figure::{Error, failed};
use crate::numbers::shortened;
use crate::scatter::Map;

/// A browser unpacks, sorts and draws this many in about a second.
const MOST_POINTS: usize = 200_000;
/// Of more points, at most so many clusters are listed, each with its exemplar and its worst fit.
const MOST_CLUSTERS: usize = MOST_POINTS / 2;
/// A longer name is shortened even where there is room.
const LONGEST_NAME: usize = 400;
/// The same for a text.
const LONGEST_TEXT: usize = 2000;
/// The steps across the bulk of a map.
const RESOLUTION: f64 = 30_000.0;

/// Clusters, the largest first, each with its exemplar and then from the best fit to the worst.
pub(super) struct ClusterListing<'a> {
    subject: &'a Clustered<'a>,
    /// The number and all members of each listed cluster. Any unassigned points come last, as one
    /// with the number [`NO_EXEMPLAR`].
    clusters: Vec<(u32, Vec<u32>)>,
    /// How many of each cluster's members are listed.
    counts: Vec<usize>,
    pub points: Vec<u32>,
}

/// Columns with a row for each cluster or group. They describe all its points, listed or not.
#[derive(Default, Serialize)]
struct GroupColumns {
    /// The unassigned points have none.
    number: Vec<Option<u32>>,
    size: Vec<usize>,
    mean: Vec<f64>,
    worst: Vec<f64>,
    /// The commonest class, and its share of the points that have one.
    label: Vec<Option<u32>>,
    share: Vec<f64>,
}

/// Columns with a row for each listed point.
#[derive(Serialize)]
struct PointColumns {
    clusters: GroupColumns,
    counts: Vec<usize>,
    groups: Option<GroupColumns>,
    fit: Vec<f64>,
    group: Option<Vec<u32>>,
    label: Option<Vec<Option<u32>>>,
    places: Option<[Vec<i64>; 2]>,
}

impl<'a> ClusterListing<'a> {
    /// Of too many points, each listed cluster keeps its exemplar, its worst fit and a sample.
    pub fn new(subject: &'a Clustered<'a>) -> Self {
        let numbers = (0..).map(|label| subject.cluster_number(label));
        let mut clusters: Vec<_> = numbers.zip(subject.members()).collect();
        clusters.sort_by_key(|(_, members)| Reverse(members.len()));
        let (unassigned, mut share) = (subject.unassigned(), 1.0);
        let rows = unassigned.len() + clusters.iter().map(|(_, all)| all.len()).sum::<usize>();
        if rows > MOST_POINTS {
            clusters.truncate(MOST_CLUSTERS - usize::from(!unassigned.is_empty()));
        }
        clusters.extend((!unassigned.is_empty()).then_some((NO_EXEMPLAR, unassigned)));
        if rows > MOST_POINTS {
            let inner: usize = clusters.iter().map(|(_, all)| all.len().saturating_sub(2)).sum();
            share = (MOST_POINTS - 2 * clusters.len()) as f64 / inner as f64;
        }
        let (mut points, mut counts) = (Vec::new(), Vec::new());
        for (_, members) in &clusters {
            let is_listed = |&(rank, &point): &(usize, &u32)| {
                rank == 0 || rank + 1 == members.len() || uniform(0, point.into()) < share
            };
            let earlier = points.len();
            points.extend(members.iter().enumerate().filter(is_listed).map(|(_, &point)| point));
            counts.push(points.len() - earlier);
        }
        Self { subject, clusters, counts, points }
    }

    pub fn clusters(&self) -> usize {
        self.clusters.iter().filter(|(number, _)| *number != NO_EXEMPLAR).count()
    }

    fn column<T: Send>(&self, cell: impl Fn(usize) -> T + Sync) -> Vec<T> {
        self.points.par_iter().map(|&point| cell(point as usize)).collect()
    }

    pub fn packed_columns(&self, map: Option<&Map>) -> Result<String, Error> {
        let Clustered { clustering, groups, classes, measure, .. } = *self.subject;
        let fit = |point: usize| match clustering.assignment()[point] as usize == point {
            true => 0.0,
            false => significant(measure.of(clustering.similarities()[point])),
        };
        pack(&PointColumns {
            clusters: self.describe(&self.clusters),
            counts: self.counts.clone(),
            groups: groups.map(|groups| self.describe(&self.listed_groups(groups))),
            fit: self.column(fit),
            group: groups
                .map(|groups| self.column(|point| self.subject.group_number(groups[point]))),
            label: classes.map(|classes| self.column(|point| classes.of_points[point])),
            places: map.map(|map| on_grid(&self.column(|point| map.places[point]))),
        })
    }

    /// The ids and the labels, shortened until they take at most `room` bytes. If any was, also
    /// the number of characters that are left of it.
    pub fn packed_names(&self, room: usize) -> Result<(String, Option<usize>), Error> {
        let ids = self.column(|point| (self.subject.name)(point as u32));
        let labels = self.subject.classes.map_or(&[][..], |classes| classes.names);
        let longest = ids.iter().chain(labels).map(|name| name.chars().count()).max().unwrap_or(0);
        let mut length = longest.min(LONGEST_NAME);
        loop {
            let cut = |names: &[String]| -> Vec<_> {
                names.par_iter().map(|name| shortened(name, length)).collect()
            };
            let packed = pack(&[cut(&ids), cut(labels)])?;
            if packed.len() <= room || length <= 1 {
                return Ok((packed, (length < longest).then_some(length)));
            }
            length = (length * room / packed.len()).max(1);
        }
    }

    /// Any texts, shortened until they take at most `room` bytes, and otherwise nothing. If any was,
    /// also the number of characters that are left of it.
    pub fn packed_texts(&self, room: usize) -> Result<(String, Option<usize>), Error> {
        let Some(texts) = self.subject.texts else { return Ok(Default::default()) };
        let longest = self.column(|point| texts[point].chars().count()).into_iter().max();
        let longest = longest.unwrap_or(0);
        let mut length = longest.min(LONGEST_TEXT);
        while length > 0 {
            let packed = pack(&self.column(|point| shortened(&texts[point], length)))?;
            if packed.len() <= room {
                return Ok((packed, (length < longest).then_some(length)));
            }
            // Most texts are far shorter than the longest, so small steps would save nothing.
            length = (length * room / packed.len()).min(length * 4 / 5);
        }
        Ok((String::new(), (longest > 0).then_some(0)))
    }

    fn listed_groups(&self, groups: &[u32]) -> Vec<(u32, Vec<u32>)> {
        let mut members = vec![None; groups.iter().max().map_or(0, |&last| last as usize + 1)];
        self.points.iter().for_each(|&i| members[groups[i as usize] as usize] = Some(Vec::new()));
        for (point, &group) in (0..).zip(groups) {
            members[group as usize].iter_mut().for_each(|members| members.push(point));
        }
        let numbers = (0..).map(|label| self.subject.group_number(label));
        numbers.zip(members).filter_map(|(group, members)| Some((group, members?))).collect()
    }

    fn describe(&self, parts: &[(u32, Vec<u32>)]) -> GroupColumns {
        let Clustered { clustering, classes, measure, .. } = *self.subject;
        let mut rows = GroupColumns::default();
        for (number, members) in parts {
            let clients = members.iter().filter(|&&i| clustering.assignment()[i as usize] != i);
            let fits = clients.map(|&i| clustering.similarities()[i as usize]);
            let mean = fits.clone().sum::<f64>() / fits.clone().count() as f64;
            rows.number.push(Some(*number).filter(|&number| number != NO_EXEMPLAR));
            rows.size.push(members.iter().filter(|&&i| (i as usize) < clustering.points()).count());
            rows.mean.push(significant(measure.of(mean)));
            rows.worst.push(significant(measure.of(fits.fold(f64::NAN, f64::min))));
            let Some(classes) = classes else { continue };
            let mut known: Vec<_> =
                members.iter().filter_map(|&i| classes.of_points[i as usize]).collect();
            known.sort_unstable();
            let commonest = known.chunk_by(PartialEq::eq).min_by_key(|run| Reverse(run.len()));
            rows.label.push(commonest.map(|run| run[0]));
            rows.share
                .push(significant(commonest.map_or(0, <[u32]>::len) as f64 / known.len() as f64));
        }
        rows
    }
}

/// Five digits are more than the page shows, and take a third of the room.
fn significant(value: f64) -> f64 {
    let scale = 10f64.powi(4 - value.abs().log10().floor().clamp(-300.0, 300.0) as i32);
    if scale >= 1.0 {
        (value * scale).round() / scale
    } else {
        (value * scale).round() * scale.recip().round()
    }
}

/// Whole coordinates with one scale, which outliers do not make coarse.
fn on_grid(places: &[[f64; 2]]) -> [Vec<i64>; 2] {
    let spans = [0, 1].map(|axis| {
        let mut values: Vec<_> = places.iter().map(|place| place[axis]).collect();
        values.par_sort_unstable_by(f64::total_cmp);
        let span = |tail: usize| values[values.len() - 1 - tail] - values[tail];
        (values[values.len() / 2], span(values.len() / 100).max(span(0) * 1e-9))
    });
    let wider = spans[0].1.max(spans[1].1).max(f64::MIN_POSITIVE);
    [0, 1].map(|axis| {
        // An axis in other units would be a mere line, so it is stretched.
        let (middle, span) = spans[axis];
        let span = if span > 0.0 && span < wider / 8.0 { 2.0 * span } else { wider };
        places
            .iter()
            .map(|place| ((place[axis] - middle) / span * RESOLUTION).round() as i64)
            .collect()
    })
}

/// JSON, compressed and in base64, in which no name can end a script.
fn pack(value: &impl Serialize) -> Result<String, Error> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::new(2));
    encoder.write_all(&serde_json::to_vec(value).map_err(failed)?).map_err(failed)?;
    Ok(BASE64_STANDARD.encode(encoder.finish().map_err(failed)?))
}
