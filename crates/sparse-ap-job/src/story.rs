//! A result in plain words and rounded figures, with which its report opens.

use rayon::prelude::*;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap::noise::mixed;
use sparse_ap_report::{Clustered, Measure, SimilaritySource, counted, grouped, percent, readable};

use crate::dataset::Dataset;
use crate::error::Result;
use crate::labelling::Agreement;
use crate::note::{Note, Origin, Topic};
use crate::view::View;

/// The pairs whose median stands for that of all.
const SAMPLE: u64 = 2001;
/// A load of this share of its limit is as good as full, since weights seldom add up to a limit exactly.
const FULL: f64 = 0.99;

/// What a run was for and how it went, beyond what its [`View`] shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course<'a> {
    /// The notes of the input and of the run.
    pub notes: &'a [Note],
    /// The threshold that points are to be within.
    pub within: Option<f64>,
    /// Whether the number of exemplars within it was given, rather than to be the least.
    pub covers_most: bool,
    /// Whether the exemplars are centres for the least radius, and have no preference.
    pub is_cover: bool,
    /// The modularity of the view's first groups.
    pub modularity: Option<f64>,
    /// If the messages did not converge, the iterations after which they stopped.
    pub stopped_after: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Story {
    pub highlights: Vec<(String, String)>,
    pub read: Vec<String>,
    pub found: Vec<String>,
    pub rated: Vec<String>,
    /// The sentences in `rated` that tell how well members fit.
    fit_sentences: usize,
}

impl Story {
    /// `fits` holds the members' similarities to their exemplars, the worst first.
    pub fn new(
        view: &View<'_>,
        subject: &Clustered<'_>,
        course: Course<'_>,
        fits: &[f64],
    ) -> Result<Self> {
        let mut story = Self::default();
        story.tell_input(view);
        story.tell_clusters(view, course);
        story.tell_loads(subject);
        story.tell_groups(view);
        story.rated.extend(course.stopped_after.map(|iterations| format!(
            "The messages had not converged when they stopped, after {}. The result is valid, but more iterations might change it.",
            counted(iterations, "iteration")
        )));
        story.tell_fits(fits, view.measure);
        story.tell_agreement(view)?;
        story.rated.extend(course.modularity.map(|modularity| format!(
            "The modularity of the groups is {modularity:.3}. It is near 1 if edges stay within many groups of like size, and 0 by chance."
        )));
        if course.within.is_none() && !course.is_cover {
            story.tell_scores(view);
        }
        for note in course.notes {
            let sentences = match note.topic() {
                Topic::Input => &mut story.read,
                Topic::Run => &mut story.found,
                Topic::Rating => &mut story.rated,
            };
            sentences.extend(sentence(note, view.measure));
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
        let Measure { name, is_distance } = view.measure;
        let better = if is_distance { "smaller" } else { "larger" };
        self.read.push(format!("The measure is the {name}: the {better}, the more alike."));
        self.read.extend(view.weights.map(|weights| {
            let total = readable(weights.iter().sum());
            format!("The points have weights, which add up to {total}. Means and medians on this page leave them out.")
        }));
    }

    fn tell_clusters(&mut self, view: &View<'_>, course: Course<'_>) {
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
        if let Some(threshold) = course.within {
            let bound = view.measure.bounded(&sparse_ap_io::number_text(threshold));
            self.found.push(match course.covers_most {
                true => format!("The aim was to cover the most with {}. A point is covered if it has {bound} to its own.", counted(clusters, "exemplar")),
                false => format!("The aim was the fewest exemplars such that every point has {bound} to its own."),
            });
        }
        if course.is_cover {
            self.found.push(
                "The aim was that the worst member lie near to its exemplar (k-center).".into(),
            );
        }
        if course.covers_most {
            let share = covered as f64 / view.clustering.points() as f64;
            self.highlights.push((percent(share), "of the points are covered".into()));
        }
    }

    fn tell_loads(&mut self, subject: &Clustered<'_>) {
        let sizes = &subject.terms.sizes;
        if !sizes.has_upper_limit() {
            return;
        }
        let loads = subject.loads().into_iter().zip(subject.clustering.exemplars());
        let shares: Vec<_> = loads.map(|(load, &k)| load / sizes.of(k)[1]).collect();
        let fullest = shares.iter().copied().fold(0.0, f64::max);
        self.found.push(match shares.iter().filter(|&&share| share >= FULL).count() {
            0 => format!("No cluster is full: the fullest has {} of its limit.", percent(fullest)),
            1 => "1 cluster is full, to within 1%.".into(),
            full => format!("{} clusters are full, to within 1%.", grouped(full)),
        });
    }

    fn tell_groups(&mut self, view: &View<'_>) {
        for (level, groups) in (1..).zip(view.levels.iter().map(|level| level.of_points)) {
            let mut sizes = vec![0; groups.len()];
            groups.iter().for_each(|&group| sizes[group as usize] += 1);
            sizes.retain(|&size| size > 0);
            let mut is_split = vec![false; groups.len()];
            for (&k, &group) in view.clustering.assignment().iter().zip(groups) {
                is_split[k as usize] |= groups[k as usize] != group;
            }
            let split = match is_split.iter().filter(|&&is| is).count() {
                0 => String::new(),
                1 => " Groups take points one by one, so 1 cluster is split between groups.".into(),
                split => format!(
                    " Groups take points one by one, so {} clusters are split between groups.",
                    grouped(split)
                ),
            };
            let opening = match level {
                1 => {
                    self.highlight(sizes.len(), "group");
                    "The points also form".into()
                }
                _ => format!("At level {level} (group{level}), they form"),
            };
            self.found.push(format!("{opening} {}.{split}", sized(sizes, "group")));
        }
    }

    fn tell_scores(&mut self, view: &View<'_>) {
        let (scores, measure) = (view.clustering.scores(), view.measure);
        let [net, members] = [scores.netsim, scores.dpsim].map(|sum| readable(measure.of(sum)));
        self.rated.push(match measure.is_distance {
            true => format!(
                "Over all members, the {}{} adds up to {members}. With the cost of the exemplars, the total is {net}. Among results at the same cost, lower is better.",
                measure.name,
                if view.weights.is_some() { " times the weight" } else { "" }
            ),
            false => format!("The net similarity is {net}. Among results at the same preference, higher is better."),
        });
    }

    fn tell_fits(&mut self, fits: &[f64], measure: Measure<'_>) {
        let Some(&worst) = fits.first() else { return };
        let [median, tenth, worst] = [fits[fits.len() / 2], fits[fits.len() / 10], worst]
            .map(|fit| readable(measure.of(fit)));
        let (name, bound) =
            (measure.name, if measure.is_distance { "at most" } else { "at least" });
        self.rated.push(format!(
            "A typical member has {} to its exemplar. Nine in ten have {bound} {tenth}, and the \
             worst has {worst}.",
            measure.amounting_to(&median)
        ));
        self.fit_sentences = self.rated.len();
        self.highlights.push((median, format!("median {name} to the exemplar")));
    }

    fn tell_agreement(&mut self, view: &View<'_>) -> Result<()> {
        let Some(labels) = view.labels else { return Ok(()) };
        let labels = &labels.clone().resized(view.names.len());
        let labelled = view.names.len() - labels.unlabelled();
        self.read.push(format!(
            "{} of the {} have a known label ({} in all), which played no part in the clustering.",
            if labelled < view.clustering.points() { grouped(labelled) } else { "All".into() },
            counted(view.clustering.points(), "point"),
            counted(labels.names().len(), "label")
        ));
        let Some(by_cluster) = Agreement::new(labels, &view.clustering.member_labels())? else {
            return Ok(());
        };
        let groups = view.levels.first().map(|level| level.of_points);
        let by_group = groups.map(|groups| Agreement::new(labels, groups)).transpose()?.flatten();
        let (noun, Agreement { purity, adjusted_rand_index }) =
            by_group.map_or(("cluster", by_cluster), |agreement| ("group", agreement));
        // Rounding first keeps an index just below 0 from showing as -0.00.
        let adjusted_rand_index = (100.0 * adjusted_rand_index).round() / 100.0 + 0.0;
        let among = match labelled < view.clustering.points() {
            true => format!(", among {}", counted(labelled, "labelled point")),
            false => String::new(),
        };
        self.highlights.push((percent(purity), format!("purity of the {noun}s{among}")));
        self.highlights.push((format!("{adjusted_rand_index:.2}"), "adjusted Rand index".into()));
        let clusters =
            by_group.map(|_| format!(", and {} that of their cluster", percent(by_cluster.purity)));
        self.rated.push(format!(
            "{} of the labelled points have the commonest label of their {noun}{}. The adjusted Rand \
             index is {adjusted_rand_index:.2}: 1 if {noun}s and labels divide the points alike, and 0 by chance.",
            percent(purity),
            clusters.unwrap_or_default(),
        ));
        if groups.is_none() && view.clustering.exemplars().len() > 2 * labels.names().len() {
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
    pub fn compare(&mut self, view: &View<'_>, pairs: SimilaritySource<'_>, measure: Measure<'_>) {
        let points = view.clustering.points() as u64;
        let sentence = match pairs {
            SimilaritySource::All(similarity) if points > 1 && measure == view.measure => {
                let pair = |key: u64| {
                    let i = mixed(0, key) % points;
                    similarity(i as u32, ((i + 1 + mixed(1, key) % (points - 1)) % points) as u32)
                };
                let mut sample: Vec<_> = (0..SAMPLE).map(pair).collect();
                let median = *sample.select_nth_unstable_by(SAMPLE as usize / 2, f64::total_cmp).1;
                let usual = measure.amounting_to(&readable(measure.of(median)));
                format!("Two random points typically have {usual}.")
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
                let groups = view
                    .levels
                    .first()
                    .map(|level| format!(", and {} within a group", inside(level.of_points)));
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

/// A note for a reader who knows distances as positive. `None` if it matters only to whoever ran the job, or
/// if the story tells it anyway.
fn sentence(note: &Note, measure: Measure<'_>) -> Option<String> {
    use sparse_ap_io::Note::{Preamble, RowNumbers, Sites};
    let text = match *note {
        Note::Resumed
        | Note::Negated
        | Note::Unlabelled { .. }
        | Note::NoCheckpoint
        | Note::Reading(Preamble { .. } | RowNumbers { .. } | Sites { .. }) => return None,
        Note::Preference { value, origin } if measure.is_distance && value < 0.0 => {
            let effect = match origin {
                Origin::Count => ", which favours this many clusters",
                Origin::Limits => "",
                Origin::Rule | Origin::Sample => "; a lower cost gives more clusters",
            };
            format!(
                "an exemplar costs as much as {}{effect}",
                measure.amounting_to(&readable(-value))
            )
        }
        Note::Bound { bound, proof } if measure.is_distance => match proof.is_optimal {
            true => "no result has a lower total".into(),
            false => format!(
                "no result has a total below {}: a gap of {}",
                readable(-bound),
                percent(proof.gap)
            ),
        },
        _ => note.to_string(),
    };
    let mut letters = text.chars();
    Some(letters.next()?.to_uppercase().chain(letters).chain(['.']).collect())
}
