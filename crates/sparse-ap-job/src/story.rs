//! The report of a result, which opens with it in plain words and rounded figures.

use rayon::prelude::*;
use sparse_ap::noise::mixed;
use sparse_ap::{Cancel, NO_EXEMPLAR};
use sparse_ap_points::Points;
use sparse_ap_report::{
    Clustered, Figure, MapLayout, Measure, Page, SimilaritySource, counted, grouped, percent,
    readable,
};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::labelling::Agreement;
use crate::note::{Note, Topic};
use crate::view::{View, laid_out};

/// The pairs whose median stands for that of all.
const SAMPLE: u64 = 2001;
/// With more features, a projection hides more than it shows, so the report's map follows the neighbours.
const MOST_PROJECTED: usize = 3;
/// The table shows the sizes of so few at a glance, and a histogram would not.
const FEW_CLUSTERS: usize = 20;

/// What a front adds to the report of a [`View`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Report<'a> {
    /// The heading.
    pub title: &'a str,
    /// The notes of the input and of the run.
    pub notes: &'a [Note],
    /// The threshold that points are to be within.
    pub within: Option<f64>,
    /// Whether the number of exemplars within it was given, rather than to be the least.
    pub covers_most: bool,
    /// The modularity of the view's groups.
    pub modularity: Option<f64>,
    /// Figures that follow the report's own.
    pub figures: &'a [Figure],
    /// Labels and exact values.
    pub details: &'a [(String, String)],
}

impl View<'_> {
    /// One HTML page.
    pub fn report(&self, report: &Report<'_>, cancel: &Cancel) -> Result<String> {
        self.with_subject(|subject| {
            let fits = subject.fits();
            let (mut story, mut figures, mut map) =
                (Story::new(self, report, &fits)?, Vec::new(), None);
            if let Some(input) = self.whole_input() {
                let edges = input.data.edges(cancel)?;
                let layout = MapLayout::new(subject, &edges);
                let order = layout.order(subject);
                let subject = Clustered { measure: input.measure(), ..*subject };
                input.data.with_pairs(&edges, |pairs| {
                    story.compare(self, pairs, subject.measure);
                    figures.push(Figure::heatmap(&subject, &order, pairs));
                    figures.extend(Figure::close_up(&subject, &order, pairs));
                });
                let is_flat = |points: &&Points| points.space().dimensions <= MOST_PROJECTED;
                map = Some(match input.data.points().filter(is_flat) {
                    Some(points) => self.projected(input, points),
                    None => laid_out(&layout),
                });
            }
            figures.extend(self.hierarchy.map(|hierarchy| Figure::dendrogram(subject, hierarchy)));
            let has_many = self.clustering.exemplars().len() > FEW_CLUSTERS;
            figures.extend(has_many.then(|| Figure::sizes(self.clustering)));
            figures.extend(Figure::fits(&fits, self.measure));
            figures.extend_from_slice(report.figures);
            let page = Page {
                title: report.title,
                highlights: &story.highlights,
                sections: &[
                    ("What was read", story.read),
                    ("What was found", story.found),
                    ("How good it is", story.rated),
                ],
                subject,
                map: map.as_ref(),
                figures: &figures,
                details: report.details,
            };
            page.html().map_err(Error::input)
        })
    }
}

#[derive(Default)]
struct Story {
    highlights: Vec<(String, String)>,
    read: Vec<String>,
    found: Vec<String>,
    rated: Vec<String>,
    /// The sentences in `rated` that tell how well members fit.
    fit_sentences: usize,
}

impl Story {
    /// `fits` holds the members' similarities to their exemplars, the worst first.
    fn new(view: &View<'_>, report: &Report<'_>, fits: &[f64]) -> Result<Self> {
        let mut story = Self::default();
        story.tell_input(view);
        story.tell_clusters(view, report);
        story.tell_fits(fits, view.measure);
        story.tell_agreement(view)?;
        story.rated.extend(report.modularity.map(|modularity| format!(
            "The modularity of the groups is {modularity:.3}. It is near 1 if edges stay within many groups of like size, and 0 by chance."
        )));
        if report.within.is_none() {
            story.rated.push(format!(
                "The net similarity is {}. Among results at the same preference, higher is better.",
                readable(view.clustering.scores().netsim)
            ));
        }
        for note in report.notes {
            let sentences = match note.topic() {
                Topic::Input => &mut story.read,
                Topic::Run => &mut story.found,
                Topic::Rating => &mut story.rated,
            };
            sentences.extend(sentence(note));
        }
        Ok(story)
    }

    fn highlight(&mut self, count: usize, noun: &str) {
        let words = counted(count, noun);
        self.highlights
            .extend(words.split_once(' ').map(|(count, noun)| (count.into(), noun.into())));
    }

    fn tell_input(&mut self, view: &View<'_>) {
        let (mut points, sites) =
            (counted(view.clustering.points(), "point"), view.clustering.sites());
        self.highlight(view.clustering.points(), "point");
        if sites > 0 {
            self.highlight(sites, "site");
            points += &format!(" and {}", counted(sites, "site"));
        }
        let edges = |data: &Dataset| counted(data.size().1, "edge");
        self.read.push(match view.whole_input().map(|input| &input.data) {
            None => {
                format!("{points}. Their similarities were not at hand for a map or a heat map.")
            }
            Some(Dataset::AllPairs(_)) if sites > 0 => {
                format!("{points}. Any point may join any site.")
            }
            Some(data) if sites > 0 => format!("{points}, with {} between them.", edges(data)),
            Some(Dataset::AllPairs(_)) => format!("{points}, any of which may join any other."),
            Some(Dataset::Graph(graph)) if graph.is_full() => {
                format!("{points}, with a value for every pair.")
            }
            Some(data @ Dataset::Neighbours(..)) => {
                format!("{points}, linked to their nearest neighbours by {}.", edges(data))
            }
            Some(data) => {
                format!("A graph of {points} and {}, counting each direction.", edges(data))
            }
        });
    }

    fn tell_clusters(&mut self, view: &View<'_>, report: &Report<'_>) {
        let (sizes, has_sites) = (view.clustering.sizes(), view.clustering.sites() > 0);
        let (clusters, covered) = (sizes.len(), sizes.iter().sum::<usize>());
        // These clusters hold nothing but their exemplar.
        let bare = sizes.iter().filter(|&&size| size == usize::from(!has_sites)).count();
        let role = if has_sites {
            "site that serves its points"
        } else {
            "point that stands for the others"
        };
        self.highlight(clusters, "cluster");
        self.found
            .push(format!("{}. A cluster's exemplar is the {role}.", sized(sizes, "cluster")));
        self.found.extend(match (bare, has_sites) {
            (0, _) => None,
            (1, true) => Some("1 open site has no points.".into()),
            (1, false) => Some("1 point stands alone.".into()),
            (_, true) => Some(format!("{} open sites have no points.", grouped(bare))),
            (_, false) => Some(format!("{} points stand alone.", grouped(bare))),
        });
        if let Some(threshold) = report.within {
            let bound = view.measure.bounded(&sparse_ap_io::number_text(threshold));
            self.found.push(match report.covers_most {
                true => format!("The aim was to cover the most with {}. A point is covered if it has {bound} to its own.", counted(clusters, "exemplar")),
                false => format!("The aim was the fewest exemplars such that every point has {bound} to its own."),
            });
        }
        if report.covers_most {
            let share = covered as f64 / view.clustering.points() as f64;
            self.highlights.push((percent(share), "of the points are covered".into()));
        }
        if let Some(groups) = view.groups {
            let mut sizes = vec![0; groups.len()];
            groups.iter().for_each(|&group| sizes[group as usize] += 1);
            sizes.retain(|&size| size > 0);
            self.highlight(sizes.len(), "group");
            self.found.push(format!("The points also form {}.", sized(sizes, "group")));
        }
    }

    fn tell_fits(&mut self, fits: &[f64], measure: Measure) {
        let Some(&worst) = fits.first() else { return };
        let [median, tenth, worst] = [fits[fits.len() / 2], fits[fits.len() / 10], worst]
            .map(|fit| readable(measure.of(fit)));
        let (name, bound) =
            (measure.name, if measure.is_distance { "at most" } else { "at least" });
        self.rated.push(format!(
            "A typical member has a {name} of {median} to its exemplar. Nine in ten have {bound} \
             {tenth}, and the worst has {worst}."
        ));
        self.fit_sentences = self.rated.len();
        self.highlights.push((median, format!("median {name} to the exemplar")));
    }

    fn tell_agreement(&mut self, view: &View<'_>) -> Result<()> {
        let Some(labels) = view.labels else { return Ok(()) };
        let labels = &labels.clone().resized(view.names.len());
        let labelled = view.names.len() - labels.unlabelled();
        self.read.push(format!(
            "{} of the points have a known label ({} in all), which played no part in the clustering.",
            percent(labelled as f64 / view.clustering.points() as f64),
            counted(labels.names().len(), "label")
        ));
        let Some(by_cluster) = Agreement::new(labels, &view.clustering.member_labels())? else {
            return Ok(());
        };
        let by_group =
            view.groups.map(|groups| Agreement::new(labels, groups)).transpose()?.flatten();
        let (noun, Agreement { purity, adjusted_rand_index }) =
            by_group.map_or(("cluster", by_cluster), |agreement| ("group", agreement));
        self.highlights.push((percent(purity), format!("purity of the {noun}s")));
        self.highlights.push((format!("{adjusted_rand_index:.2}"), "adjusted Rand index".into()));
        let clusters =
            by_group.map(|_| format!(", and {} that of their cluster", percent(by_cluster.purity)));
        self.rated.push(format!(
            "{} of the labelled points have the commonest label of their {noun}{}. The adjusted Rand \
             index is {adjusted_rand_index:.2}: 1 if {noun}s and labels divide the points alike, and 0 by chance.",
            percent(purity),
            clusters.unwrap_or_default(),
        ));
        if view.groups.is_none() && view.clustering.exemplars().len() > 2 * labels.names().len() {
            self.rated.push(
                "It stays low where clusters far outnumber the labels, however pure they are."
                    .into(),
            );
        }
        if view.clustering.choices().contains(&NO_EXEMPLAR) {
            self.rated.push("Unassigned points have no part in these figures.".into());
        }
        Ok(())
    }

    /// Sets the members' fit beside the similarities at large, which are in terms of `measure`.
    fn compare(&mut self, view: &View<'_>, pairs: SimilaritySource<'_>, measure: Measure) {
        let points = view.clustering.points() as u64;
        let sentence = match pairs {
            SimilaritySource::All(similarity) if points > 1 => {
                let pair = |key: u64| {
                    let i = mixed(0, key) % points;
                    similarity(i as u32, ((i + 1 + mixed(1, key) % (points - 1)) % points) as u32)
                };
                let mut sample: Vec<_> = (0..SAMPLE).map(pair).collect();
                let median = *sample.select_nth_unstable_by(SAMPLE as usize / 2, f64::total_cmp).1;
                format!(
                    "Two random points typically have a {} of {}.",
                    measure.name,
                    readable(measure.of(median))
                )
            }
            SimilaritySource::Edges(graph) if graph.edges() > 0 && view.clustering.sites() == 0 => {
                let inside = |parts: &[u32]| {
                    let is_inside = |i: usize| {
                        move |&&k: &&u32| parts[k as usize] == parts[i] && parts[i] != NO_EXEMPLAR
                    };
                    let row = |i: usize| graph.row(i).0.iter().filter(is_inside(i)).count();
                    let edges: usize = (0..parts.len()).into_par_iter().map(row).sum();
                    percent(edges as f64 / graph.edges() as f64)
                };
                let groups =
                    view.groups.map(|groups| format!(", and {} within a group", inside(groups)));
                let clusters = inside(view.clustering.assignment());
                format!(
                    "{clusters} of the edges stay within a cluster{}.",
                    groups.unwrap_or_default()
                )
            }
            _ => return,
        };
        self.rated.insert(self.fit_sentences, sentence);
    }
}

/// Such as "3 clusters of 2 to 9 points, typically 4".
fn sized(mut sizes: Vec<usize>, noun: &str) -> String {
    sizes.sort_unstable();
    let [least, median, most] = [0, sizes.len() / 2, sizes.len() - 1].map(|rank| sizes[rank]);
    let (parts, points) = (counted(sizes.len(), noun), counted(most, "point"));
    match sizes.len() {
        _ if least == most => format!("{parts} of {points}"),
        2 => format!("{parts} of {} and {points}", grouped(least)),
        _ => format!("{parts} of {} to {points}, typically {}", grouped(least), grouped(median)),
    }
}

/// `None` for a note that matters only to whoever ran the job, or that the story tells anyway.
fn sentence(note: &Note) -> Option<String> {
    use sparse_ap_io::Note::{Preamble, RowNumbers, Sites};
    if matches!(
        note,
        Note::Resumed
            | Note::Unlabelled { .. }
            | Note::NoCheckpoint
            | Note::Reading(Preamble { .. } | RowNumbers { .. } | Sites { .. })
    ) {
        return None;
    }
    let text = note.to_string();
    let mut letters = text.chars();
    Some(letters.next()?.to_uppercase().chain(letters).chain(['.']).collect())
}
