//! A valid result and its scores.

use rayon::prelude::*;

use crate::assign::{ELSEWHERE, NO_EXEMPLAR};
use crate::error::{Error, check_length};
use crate::share::{Marks, Ranks, Share};
use crate::similarities::Similarities;

/// What affinity propagation maximises, and its two parts.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scores {
    /// `dpsim + expref`.
    pub netsim: f64,
    /// The sum of the other points' similarities to their exemplars.
    pub dpsim: f64,
    /// The sum of the exemplars' preferences.
    pub expref: f64,
}

impl Scores {
    /// Adds up each point's similarity to its exemplar in index order, as MATLAB does.
    pub(crate) fn of(
        ranks: &Ranks,
        share: &Share,
        assignment: &[u32],
        similarities: &[f64],
    ) -> Self {
        let (mut dpsim, mut expref) = (0.0, 0.0);
        let term = |i: usize| match assignment[i] {
            NO_EXEMPLAR if similarities[i].is_nan() => [0.0; 2],
            exemplar => [similarities[i], f64::from(exemplar as usize == i)],
        };
        share.in_order(ranks, assignment.len(), term, |[similarity, is_exemplar]| {
            *(if is_exemplar > 0.0 { &mut expref } else { &mut dpsim }) += similarity
        });
        let [dpsim, expref] = ranks.each([dpsim, expref])[0];
        Self { netsim: dpsim + expref, dpsim, expref }
    }
}

/// A cluster, and how well its exemplar stands for the other members.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    /// The point that stands for the cluster.
    pub exemplar: u32,
    /// The cluster's label.
    pub cluster: u32,
    /// The number of members, the exemplar among them unless it is a site.
    pub size: u32,
    /// The mean similarity of the other members to the exemplar. NaN if there are none.
    pub mean_similarity: f64,
    /// The least of those similarities, or NaN.
    pub worst_similarity: f64,
}

/// Points assigned to exemplars. Every exemplar is its own exemplar.
///
/// A site that is no exemplar, and a point that no exemplar covers, are *unassigned*: their exemplar and
/// their label are [`NO_EXEMPLAR`], and their similarity is NaN.
#[derive(Clone, Debug)]
pub struct Clustering {
    assignment: Vec<u32>,
    similarities: Vec<f64>,
    exemplars: Vec<u32>,
    scores: Scores,
    /// Where processes share a graph, only the scores and the count are those of all.
    share: Share,
    count: usize,
    sites: usize,
}

impl PartialEq for Clustering {
    /// The NaN of an unassigned point equals itself.
    fn eq(&self, other: &Self) -> bool {
        let agree = |(a, b): (&f64, &f64)| a == b || a.is_nan() && b.is_nan();
        (&self.assignment, self.scores, &self.share, self.sites)
            == (&other.assignment, other.scores, &other.share, other.sites)
            && self.similarities.iter().zip(&other.similarities).all(agree)
    }
}

impl Clustering {
    /// Checks an assignment against the known edges, and scores it. An infinite preference counts as 0.
    pub fn new(
        similarities: &Similarities,
        preferences: &[f64],
        assignment: Vec<u32>,
    ) -> Result<Self, Error> {
        check_length("preferences", similarities.points(), preferences.len())?;
        check_length("assigned points", similarities.points(), assignment.len())?;
        if let Some(&value) = preferences.iter().find(|value| value.is_nan()) {
            return Err(Error::BadPreference { value });
        }
        let similarity = |point: usize| match assignment[point] {
            exemplar if exemplar as usize == point && preferences[point].is_infinite() => 0.0,
            exemplar if exemplar as usize == point => preferences[point],
            exemplar => similarities.get(point as u32, exemplar).unwrap_or(f64::NAN),
        };
        let values = similarities.rows().par_rows().map(similarity).collect();
        Self::with_similarities(assignment, values)
    }

    /// From each point's exemplar and its similarity to it: an exemplar's preference, or NaN for no edge.
    pub fn with_similarities(assignment: Vec<u32>, similarities: Vec<f64>) -> Result<Self, Error> {
        Self::checked(&Ranks::default(), &Share::default(), assignment, similarities)
    }

    pub(crate) fn checked(
        ranks: &Ranks,
        share: &Share,
        assignment: Vec<u32>,
        similarities: Vec<f64>,
    ) -> Result<Self, Error> {
        check_assigned(&assignment)?;
        Self::partial_on(ranks, share, assignment, similarities, 0)
    }

    /// As [`with_similarities`](Self::with_similarities), where the last so many points are `sites`, and any may be unassigned.
    pub fn partial(
        assignment: Vec<u32>,
        similarities: Vec<f64>,
        sites: usize,
    ) -> Result<Self, Error> {
        Self::partial_on(&Ranks::default(), &Share::default(), assignment, similarities, sites)
    }

    /// As [`partial`](Self::partial), where processes may share the points.
    #[doc(hidden)]
    pub fn partial_on(
        ranks: &Ranks,
        share: &Share,
        assignment: Vec<u32>,
        mut similarities: Vec<f64>,
        sites: usize,
    ) -> Result<Self, Error> {
        let points = assignment.len();
        if sites > points {
            return Err(Error::PointOutOfRange { point: sites, points });
        }
        check_length("similarities", points, similarities.len())?;
        for ((point, &exemplar), similarity) in (0..).zip(&assignment).zip(&mut similarities) {
            match assignment.get(exemplar as usize) {
                None if exemplar == NO_EXEMPLAR => *similarity = f64::NAN,
                None if exemplar == ELSEWHERE && !share.is_own(point as usize) => {}
                None => return Err(Error::PointOutOfRange { point: exemplar as usize, points }),
                Some(&own) if own != exemplar => {
                    return Err(Error::NotAnExemplar { point, exemplar });
                }
                _ if similarity.is_nan() => return Err(Error::MissingEdge { point, exemplar }),
                _ => {}
            }
        }
        let exemplars: Vec<_> =
            (0..points as u32).filter(|&i| assignment[i as usize] == i).collect();
        let count = ranks.total(exemplars.iter().filter(|&&k| share.is_own(k as usize)).count());
        let scores = Scores::of(ranks, share, &assignment, &similarities);
        Ok(Self { assignment, similarities, exemplars, scores, share: share.clone(), count, sites })
    }

    /// With scores in which each point's similarity to another counts as often as its weight says.
    #[doc(hidden)]
    pub fn weighted(self, ranks: &Ranks, weights: &[f64]) -> Result<Self, Error> {
        check_length("weights", self.assignment.len(), weights.len())?;
        let factor = |i: usize| if self.assignment[i] as usize == i { 1.0 } else { weights[i] };
        let terms: Vec<_> = (0..weights.len()).map(|i| factor(i) * self.similarities[i]).collect();
        Ok(Self { scores: Scores::of(ranks, &self.share, &self.assignment, &terms), ..self })
    }

    /// With the scores that were worked out where the weights are.
    #[doc(hidden)]
    pub fn with_scores(self, scores: Scores) -> Self {
        Self { scores, ..self }
    }

    /// Each point's exemplar: MATLAB's `idx`, counted from 0.
    pub fn assignment(&self) -> &[u32] {
        &self.assignment
    }

    /// Each point's similarity to its exemplar; for an exemplar, its preference.
    pub fn similarities(&self) -> &[f64] {
        &self.similarities
    }

    /// The exemplars, ascending.
    pub fn exemplars(&self) -> &[u32] {
        &self.exemplars
    }

    /// The number of clusters.
    pub fn count(&self) -> usize {
        self.count
    }

    /// How many of the points, at the end, are sites: they can only lead, and are members of no cluster.
    pub fn sites(&self) -> usize {
        self.sites
    }

    /// Whether a point is in a cluster, as a member or as its exemplar. A site never is.
    pub fn is_member(&self, point: usize) -> bool {
        point < self.points() && self.assignment[point] != NO_EXEMPLAR
    }

    #[doc(hidden)]
    pub fn share(&self) -> &Share {
        &self.share
    }

    /// Whether each point is an exemplar.
    pub fn is_exemplar(&self) -> Vec<bool> {
        (0..).zip(&self.assignment).map(|(i, &k)| i == k).collect()
    }

    /// Each point's cluster, counted from 0 in the order of the exemplars.
    pub fn labels(&self) -> Vec<u32> {
        self.labels_on(&Ranks::default())
    }

    /// As [`labels`](Self::labels), but a site has none even if it is open.
    pub fn member_labels(&self) -> Vec<u32> {
        let mut labels = self.labels();
        labels[self.points()..].fill(NO_EXEMPLAR);
        labels
    }

    /// The number of points that are no sites.
    pub fn points(&self) -> usize {
        self.assignment.len() - self.sites
    }

    /// The `exemplars` as users count them: among the sites if there are any, and else among the points.
    pub fn positions(&self, exemplars: &[u32]) -> Vec<u32> {
        let first = if self.sites > 0 { self.points() as u32 } else { 0 };
        let position = |&k: &u32| k.checked_sub(first).filter(|_| k != NO_EXEMPLAR);
        exemplars.iter().map(|k| position(k).unwrap_or(NO_EXEMPLAR)).collect()
    }

    /// For each point that is no site, the [position](Self::positions) of its exemplar.
    pub fn choices(&self) -> Vec<u32> {
        self.positions(&self.assignment[..self.points()])
    }

    /// For each of the [`exemplars`](Self::exemplars), the total `weight` of its members.
    #[doc(hidden)]
    pub fn totals_on(&self, ranks: &Ranks, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.assignment.len()];
        for i in self.share.own(totals.len()).filter(|&i| self.is_member(i)) {
            totals[self.assignment[i] as usize] += weight(i);
        }
        self.share.combine(ranks, &mut totals, |a, b| a + b);
        self.exemplars.iter().map(|&k| totals[k as usize]).collect()
    }

    /// The number of points in each cluster.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.exemplars.len()];
        let labels = self.labels().into_iter().enumerate().filter(|&(i, _)| self.is_member(i));
        labels.for_each(|(_, label)| sizes[label as usize] += 1);
        sizes
    }

    /// For each cluster its exemplar, which may be a site, and then the other members in their order.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members: Vec<_> = self.exemplars.iter().map(|&k| vec![k]).collect();
        for (i, label) in (0..).zip(self.labels()).filter(|&(i, _)| self.is_member(i as usize)) {
            members[label as usize].extend((self.assignment[i as usize] != i).then_some(i));
        }
        members
    }

    /// One for each cluster, the largest first, and equal ones in the order of their labels.
    pub fn profiles(&self) -> Vec<Profile> {
        let mut profiles = self.profiles_on(&Ranks::default());
        profiles.sort_by_key(|profile| std::cmp::Reverse(profile.size));
        profiles
    }

    /// Where processes share the graph: the profile of the whole cluster of each of the
    /// [`exemplars`](Self::exemplars) that this one knows.
    #[doc(hidden)]
    pub fn profiles_on(&self, ranks: &Ranks) -> Vec<Profile> {
        let (share, points) = (&self.share, self.assignment.len());
        let join = |a: [f64; 3], b: [f64; 3]| [a[0] + b[0], a[1] + b[1], a[2].min(b[2])];
        let mut sums = vec![[0.0, -0.0, f64::NAN]; points];
        for i in
            share.own(points).filter(|&i| self.is_member(i) && self.assignment[i] as usize != i)
        {
            let (sums, similarity) = (&mut sums[self.assignment[i] as usize], self.similarities[i]);
            *sums = join(*sums, [1.0, similarity, similarity]);
        }
        share.combine(ranks, &mut sums, join);
        let profile = |(&exemplar, cluster): (&u32, u32)| {
            let [others, sum, worst_similarity] = sums[exemplar as usize];
            let size = others as u32 + u32::from(self.is_member(exemplar as usize));
            let mean_similarity = sum / others;
            Profile { exemplar, cluster, size, mean_similarity, worst_similarity }
        };
        self.exemplars.iter().zip(self.exemplar_labels(ranks)).map(profile).collect()
    }

    /// Where processes share the graph: the label of each point that this one knows.
    #[doc(hidden)]
    pub fn labels_on(&self, ranks: &Ranks) -> Vec<u32> {
        let mut labels = vec![0; self.assignment.len()];
        for (&k, label) in self.exemplars.iter().zip(self.exemplar_labels(ranks)) {
            labels[k as usize] = label;
        }
        for i in self.share.own(labels.len()) {
            labels[i] = labels.get(self.assignment[i] as usize).copied().unwrap_or(NO_EXEMPLAR);
        }
        self.share.complete(ranks, &mut labels);
        labels
    }

    fn exemplar_labels(&self, ranks: &Ranks) -> Vec<u32> {
        let (share, points) = (&self.share, self.assignment.len());
        let mut numbers: Vec<_> =
            self.exemplars.iter().map(|&k| share.number(k as usize)).collect();
        Marks::of_all(ranks, share.whole_points(points), &[&numbers])
            .replace_by_places(&mut numbers);
        numbers
    }

    /// The net similarity and its parts.
    pub fn scores(&self) -> Scores {
        self.scores
    }
}

/// Refuses an assignment that leaves a point without an exemplar.
pub(crate) fn check_assigned(assignment: &[u32]) -> Result<(), Error> {
    let error = Error::PointOutOfRange { point: NO_EXEMPLAR as usize, points: assignment.len() };
    if assignment.contains(&NO_EXEMPLAR) { Err(error) } else { Ok(()) }
}
