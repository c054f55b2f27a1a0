//! Which plots a result has, and what each kind of input gives them.

use std::borrow::Cow;

use sparse_ap::{Cancel, Clustering, Hierarchy, Preference, Similarities, check_length};
use sparse_ap_driver::Weights;
use sparse_ap_io::{Labels, Names};
use sparse_ap_points::{Links, knn};
use sparse_ap_report::{
    Classes, Clustered, Figure, Level, MapLayout, Measure, SimilaritySource, Terms,
};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::map::{Axes, laid_out};
use crate::run::Run;

/// Of all pairs, the nearest that decide a point's place.
const NEIGHBOURS: usize = 10;
/// With more features, most of the nearest are found several times as fast as all, and do as well.
const MOST_EXACT: usize = 16;

/// A result with all that is known about it, to be drawn.
#[derive(Clone, Debug)]
pub struct View<'a> {
    /// What was clustered. Without it there is no map and no heat map.
    pub input: Option<&'a Input>,
    /// The points' names.
    pub names: &'a Names,
    /// A text for each point.
    pub texts: Option<&'a [String]>,
    /// The names of the features, where the input has none of its own.
    pub headings: &'a [String],
    /// The result.
    pub clustering: &'a Clustering,
    /// The groups at each level.
    pub levels: Vec<Level<'a>>,
    /// The number that is shown for each cluster. Empty if those are their labels.
    pub cluster_numbers: &'a [u32],
    /// What was asked of the clusters.
    pub terms: Terms,
    /// How many times each point counts, if that was given.
    pub weights: Option<&'a [f64]>,
    /// All merges of the clusters.
    pub hierarchy: Option<&'a Hierarchy>,
    /// The points' known classes.
    pub labels: Option<&'a Labels>,
    /// What the result's similarities are.
    pub measure: Measure<'a>,
}

impl Run {
    /// Which exemplars it had to keep, and how large their clusters could be.
    pub fn terms(&self) -> Terms {
        let mut kept = self.options.keep.clone();
        if let Some(Preference::PerPoint(values)) = &self.options.preference {
            kept.extend((0..).zip(values).filter(|(_, p)| **p == f64::INFINITY).map(|(k, _)| k));
        }
        kept.sort_unstable();
        Terms { kept, sizes: self.options.sizes.clone() }
    }

    /// The view for its plots and its report.
    pub fn view(&self) -> View<'_> {
        let levels = self.groups.iter().enumerate().map(|(level, groups)| Level {
            of_points: groups.labels(),
            numbers: self.numbering.level(level).listed(),
        });
        View {
            levels: levels.collect(),
            cluster_numbers: self.numbering.clusters.listed(),
            terms: self.terms(),
            weights: self.weights.as_ref().map(Weights::values),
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
            levels: Vec::new(),
            cluster_numbers: &[],
            terms: Terms::default(),
            weights: None,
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
                Some(points) => Axes { input, headings: self.headings }.projected(points),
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

    /// The input, unless it is missing or processes share it.
    pub(crate) fn whole_input(&self) -> Option<&'a Input> {
        self.input.filter(|input| input.data.share().is_whole())
    }

    fn needed_input(&self) -> Result<&'a Input> {
        self.whole_input().ok_or_else(|| Error::usage("this plot needs the whole input"))
    }

    /// Calls `work` with this view as the plots take it, after checking that all its parts belong together.
    pub(crate) fn with_subject<T>(
        &self,
        work: impl FnOnce(&Clustered<'_>) -> Result<T>,
    ) -> Result<T> {
        let Self { input, names, clustering, hierarchy, labels, measure, weights, .. } = *self;
        let (points, clusters) = (clustering.assignment().len(), clustering.exemplars().len());
        // A column of labels has no rows for sites.
        let padded =
            labels.filter(|_| clustering.sites() > 0).map(|labels| labels.clone().resized(points));
        let labels = padded.as_ref().or(labels);
        let lengths = [
            ("points", input.map(|input| input.names.len())),
            ("names", Some(names.len())),
            ("texts", self.texts.map(<[String]>::len)),
            ("labels", labels.map(|labels| labels.classes().len())),
        ];
        for (what, length) in lengths {
            check_length(what, points, length.unwrap_or(points))?;
        }
        for level in &self.levels {
            check_length("grouped points", points, level.of_points.len())?;
        }
        if let Some(weights) = weights.filter(|weights| weights.len() != points) {
            check_length("weights", clustering.points(), weights.len())?;
        }
        check_length(
            "merged clusters",
            clusters,
            hierarchy.map_or(clusters, |tree| tree.links().len() + 1),
        )?;
        let mut groups = self.levels.iter().flat_map(|level| level.of_points);
        if !self.levels.is_empty() && (0..points).any(|point| !clustering.is_member(point)) {
            return Err(Error::input("groups need each point in a cluster that a point leads"));
        } else if clustering.count() == 0 || groups.any(|&group| group as usize >= points) {
            return Err(Error::input("groups must count from 0, and be no more than the points"));
        }
        let classes =
            labels.map(|labels| Classes { of_points: labels.classes(), names: labels.names() });
        let name = &|point| names.get(point).into_owned();
        let Self { cluster_numbers, texts, .. } = *self;
        work(&Clustered {
            clustering,
            levels: &self.levels,
            cluster_numbers,
            terms: &self.terms,
            weights,
            classes,
            name,
            texts,
            measure,
        })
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
