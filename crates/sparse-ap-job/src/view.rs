//! Which plots a result has, and what each kind of input gives them.

use std::borrow::Cow;

use sparse_ap::{Cancel, Clustering, Grouping, Hierarchy, Length, Similarities, check_length};
use sparse_ap_io::{Feature, Labels, Names};
use sparse_ap_points::{Links, Metric, Points, knn};
use sparse_ap_report::{Classes, Clustered, Figure, Map, MapLayout, Measure, SimilaritySource};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::rules::Quantity;
use crate::run::Run;

/// Of all pairs, the nearest that decide a point's place.
const NEIGHBOURS: usize = 10;
/// With more features, most of the nearest are found several times as fast as all, and do as well.
const MOST_EXACT: usize = 16;

/// A result with all that is known about it, to be drawn.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// What was clustered. Without it there is no map and no heat map.
    pub input: Option<&'a Input>,
    /// The points' names.
    pub names: &'a Names,
    /// A text for each of those.
    pub texts: Option<&'a [String]>,
    /// The names of the features, where the input has none of its own.
    pub headings: &'a [String],
    /// The result.
    pub clustering: &'a Clustering,
    /// Each point's group, counted from 0.
    pub groups: Option<&'a [u32]>,
    /// The number that is shown for each cluster. Empty if those are their labels.
    pub cluster_numbers: &'a [u32],
    /// The same for the groups.
    pub group_numbers: &'a [u32],
    /// All merges of the clusters.
    pub hierarchy: Option<&'a Hierarchy>,
    /// The points' known classes.
    pub labels: Option<&'a Labels>,
    /// What the result's similarities are.
    pub measure: Measure,
}

impl Run {
    /// The view for its plots and its report.
    pub fn view(&self) -> View<'_> {
        View {
            groups: self.groups.first().map(Grouping::labels),
            cluster_numbers: self.numbering.clusters.listed(),
            group_numbers: self.numbering.level(0).listed(),
            hierarchy: self.hierarchy.as_ref(),
            labels: self.labels.as_ref(),
            ..View::new(&self.input, &self.outcome.clustering)
        }
    }
}

impl<'a> View<'a> {
    /// The view of a clustering of this input.
    pub fn new(input: &'a Input, clustering: &'a Clustering) -> Self {
        Self {
            input: Some(input),
            names: &input.names,
            texts: input.texts.as_deref(),
            headings: &[],
            clustering,
            groups: None,
            cluster_numbers: &[],
            group_numbers: &[],
            hierarchy: None,
            labels: input.labels.as_ref(),
            measure: input.measure(),
        }
    }

    /// Points joined to their exemplars: on their features or principal components, or for a graph
    /// with neighbours close together.
    pub fn scatter(&self, cancel: &Cancel) -> Result<Figure> {
        let input = self.needed_input()?;
        self.with_subject(|subject| {
            let map = match input.data.points() {
                Some(points) => self.projected(input, points),
                None => laid_out(&MapLayout::new(subject, &*input.data.edges(cancel)?)),
            };
            Ok(Figure::scatter(subject, &map))
        })
    }

    /// The similarities, ordered by group and cluster.
    pub fn heatmap(&self, cancel: &Cancel) -> Result<Figure> {
        let input = self.needed_input()?;
        self.with_subject(|subject| {
            let edges = input.data.edges(cancel)?;
            let order = MapLayout::new(subject, &edges).order(subject);
            let subject = Clustered { measure: input.measure(), ..*subject };
            Ok(input.data.with_pairs(&edges, |pairs| Figure::heatmap(&subject, &order, pairs)))
        })
    }

    /// The main branches of the hierarchy.
    pub fn dendrogram(&self) -> Result<Figure> {
        let hierarchy = self.hierarchy.ok_or_else(|| Error::usage("there is no hierarchy"))?;
        self.with_subject(|subject| Ok(Figure::dendrogram(subject, hierarchy)))
    }

    pub(crate) fn projected(&self, input: &Input, points: &Points) -> Map {
        if points.space().metric == Metric::Haversine {
            let axes = Some(["longitude", "latitude"].map(String::from));
            return Map { places: points.flattened(), axes };
        }
        let heading = |axis: usize| match input.features.get(axis) {
            Some(Feature { heading, column, .. }) => {
                heading.clone().unwrap_or(format!("column {column}"))
            }
            None => self.headings.get(axis).cloned().unwrap_or(format!("feature {}", axis + 1)),
        };
        let title = |axis: usize| match points.space().dimensions {
            3.. => format!("principal component {}", axis + 1),
            dimensions if axis < dimensions => heading(axis),
            _ => String::new(),
        };
        let (mut places, mut titles) = (points.flattened(), [0, 1].map(title));
        // Tables give the latitude first, but north is up.
        let [first, second] = titles.each_ref().map(|title| title.to_lowercase());
        if first.starts_with("lat") && (second.starts_with("lon") || second == "lng") {
            places.iter_mut().for_each(|place| place.reverse());
            titles.reverse();
        }
        Map { places, axes: Some(titles) }
    }

    /// `None` also where processes share it.
    pub(crate) fn whole_input(&self) -> Option<&'a Input> {
        self.input.filter(|input| input.data.share().is_whole())
    }

    fn needed_input(&self) -> Result<&'a Input> {
        self.whole_input().ok_or_else(|| Error::usage("this plot needs the whole input"))
    }

    /// Checks that all parts belong together.
    pub(crate) fn with_subject<T>(
        &self,
        work: impl FnOnce(&Clustered<'_>) -> Result<T>,
    ) -> Result<T> {
        let Self { input, names, clustering, groups, hierarchy, labels, measure, .. } = *self;
        let (points, clusters) = (clustering.assignment().len(), clustering.exemplars().len());
        // A column of labels has no rows for sites.
        let padded =
            labels.filter(|_| clustering.sites() > 0).map(|labels| labels.clone().resized(points));
        let labels = padded.as_ref().or(labels);
        let lengths = [
            ("points", input.map(|input| input.names.len())),
            ("names", Some(names.len())),
            ("texts", self.texts.map(<[String]>::len)),
            ("grouped points", groups.map(<[u32]>::len)),
            ("labels", labels.map(|labels| labels.classes().len())),
        ];
        for (what, length) in lengths {
            check_length(what, points, length.unwrap_or(points))?;
        }
        check_length(
            "merged clusters",
            clusters,
            hierarchy.map_or(clusters, |tree| tree.links().len() + 1),
        )?;
        if groups.is_some() && (0..points).any(|point| !clustering.is_member(point)) {
            return Err(Error::input("groups need each point in a cluster that a point leads"));
        } else if clustering.count() == 0
            || groups.into_iter().flatten().any(|&group| group as usize >= points)
        {
            return Err(Error::input("groups must count from 0, and be no more than the points"));
        }
        let classes =
            labels.map(|labels| Classes { of_points: labels.classes(), names: labels.names() });
        let name = &|point| names.get(point).into_owned();
        let Self { cluster_numbers, group_numbers, texts, .. } = *self;
        work(&Clustered {
            clustering,
            groups,
            cluster_numbers,
            group_numbers,
            classes,
            name,
            texts,
            measure,
        })
    }
}

impl Input {
    /// What the user calls its similarities.
    pub fn measure(&self) -> Measure {
        match (&self.data, self.data.points().map(|points| points.space().metric)) {
            (Dataset::Paths(paths, _), _) => match paths.length() {
                Length::Hops | Length::Distance => Measure::distance("path length"),
                Length::Squared { top: 0.0 } => Measure::distance("squared path length"),
                Length::Squared { .. } => Measure::SIMILARITY,
            },
            (_, Some(Metric::SqEuclidean)) => Measure::distance("squared distance"),
            (_, Some(Metric::Haversine)) => Measure::distance("distance in km"),
            _ if self.quantity == Quantity::Distances => Measure::distance("distance"),
            _ if self.quantity == Quantity::Hops => Measure::distance("path length"),
            _ => Measure::SIMILARITY,
        }
    }
}

impl Dataset {
    /// The known edges, or of all pairs the nearest.
    pub(crate) fn edges(&self, cancel: &Cancel) -> Result<Cow<'_, Similarities>> {
        Ok(match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => Cow::Borrowed(graph),
            Self::Paths(paths, _) => {
                Cow::Owned(paths.graph(|length| paths.length().similarity(length))?)
            }
            Self::AllPairs(points) => {
                let is_exact = (points.space().dimensions > MOST_EXACT).then_some(false);
                Cow::Owned(knn(points, NEIGHBOURS, Links::Directed, is_exact, cancel)?.similarities)
            }
        })
    }

    pub(crate) fn with_pairs<T>(
        &self,
        edges: &Similarities,
        work: impl FnOnce(SimilaritySource<'_>) -> T,
    ) -> T {
        match self {
            Self::AllPairs(points) => work(SimilaritySource::All(&|i, k| points.similarity(i, k))),
            _ if edges.is_full() => {
                work(SimilaritySource::All(&|i, k| edges.get(i, k).unwrap_or_default()))
            }
            _ => work(SimilaritySource::Edges(edges)),
        }
    }
}

pub(crate) fn laid_out(layout: &MapLayout) -> Map {
    Map { places: layout.places(), axes: None }
}
