//! The notes on a finished run: how good it is, and outcomes that the user plainly did not intend.

use sparse_ap::share::Ranks;
use sparse_ap::{Preference, Similarities};
use sparse_ap_driver::{Options, Preset, is_near_floor};
use sparse_ap_points::MOST_EXACT_QUANTILE_POINTS;

use crate::dataset::Dataset;
use crate::error::Result;
use crate::input::Quantity;
use crate::note::{Note, Origin};
use crate::run::Run;

/// A diagonal is taken for preferences if more than one in so many of its values look like one.
const RARE: usize = 10;

/// The notes on who may lead, on the sizes, and on what a given number of exemplars covers.
pub(crate) fn of_promises(run: &Run) -> Vec<Note> {
    let Options { keep, candidates, sizes, .. } = &run.options;
    let census = run.census;
    let update = run.numbering.note();
    let kept =
        (!keep.is_empty() && update.is_none()).then_some(Note::Kept { exemplars: keep.len() });
    let candidates = candidates.as_ref().map(|points| Note::Candidates { count: points.len() });
    let limits = (!sizes.is_empty()).then_some(Note::Limits {
        ends: [sizes.min, sizes.max],
        has_capacities: !sizes.capacities.is_empty(),
        census,
    });
    let covered = run.covers_most().then_some(Note::Covered(census));
    // A process knows only its own part of the lists.
    let lists = [kept, candidates].into_iter().filter(|_| run.input.data.share().is_whole());
    lists.chain([update, limits, covered]).flatten().collect()
}

/// The notes on the exemplars within a `threshold`.
pub(crate) fn of_cover(ranks: &Ranks, run: &Run, threshold: f64) -> Vec<Note> {
    let Run { input, outcome, options, .. } = run;
    let (mut notes, found) = (Vec::new(), outcome.clustering.count());
    // A threshold such as 0.5 leaves out nothing among values such as percentages.
    if let Some(graph) = input.data.graph().filter(|_| 0.0 < threshold && threshold < 1.0) {
        let least = ranks.range(graph.values()).0;
        notes.extend(
            (least > 1.0 && least.is_finite()).then_some(Note::ThresholdIsFraction { least }),
        );
    }
    let is_free = is_unlimited(run)
        && options.clusters.is_none()
        && options.candidates.is_none()
        && !ranks.any(!options.keep.is_empty());
    notes.extend((is_free && found > 1 && found == input.points()).then_some(Note::NothingWithin));
    let recall = outcome.coverage.and_then(|coverage| coverage.recall);
    notes.extend(recall.filter(|&recall| recall < 1.0).map(|recall| Note::Hashed { recall }));
    let least = outcome.coverage.and_then(|coverage| coverage.least_clusters);
    notes.extend(least.map(|least| Note::LeastClusters { least, found }));
    let most = outcome.coverage.and_then(|coverage| coverage.most_weight);
    let whole = |most: f64| if run.census.is_weighted { most } else { most.floor() };
    notes.extend(most.map(|most| Note::MostCovered { most: whole(most), census: run.census }));
    notes
}

/// The notes on the best net similarity. Where the clusters `are_merged`, their number matters little.
pub(crate) fn of_clusters(
    ranks: &Ranks,
    run: &Run,
    options: &Options,
    are_merged: bool,
) -> Result<Vec<Note>> {
    let (data, outcome, mut notes) = (&run.input.data, &run.outcome, Vec::new());
    let follows_preference = options.clusters.is_none() && is_unlimited(run);
    if let Some(graph) = data.graph().filter(|_| follows_preference && !are_merged) {
        let note = Note::NearFloor { has_preference: *options.preference() != Preference::Auto };
        notes.extend(is_near_floor(ranks, graph, &outcome.clustering)?.then_some(note));
    }
    if let (Some(value), Preference::Auto | Preference::Quantile(_)) =
        (run.preference, options.preference())
    {
        let origin = match data {
            _ if options.finds_preference() => Origin::Count,
            _ if !options.sizes.is_empty() => Origin::Limits,
            Dataset::AllPairs(points) if points.count() > MOST_EXACT_QUANTILE_POINTS => {
                Origin::Sample
            }
            Dataset::Paths(paths, _) if paths.is_sampled() => Origin::Sample,
            _ => Origin::Rule,
        };
        // The preference for a count was found without regard to any limits.
        let is_telling = origin != Origin::Count || options.sizes.is_empty();
        notes.extend(is_telling.then_some(Note::Preference { value, origin }));
    }
    if options.preset == Preset::Matlab && outcome.repaired > 0 {
        notes.push(Note::Repaired { points: outcome.repaired });
    }
    let bound = outcome.upper_bound.zip(outcome.proof);
    notes.extend(bound.map(|(bound, proof)| Note::Bound { bound, proof }));
    let unread = data.graph().filter(|_| *options.preference() != Preference::Diagonal);
    if unread.is_some_and(|graph| diagonal_holds_preferences(ranks, graph)) {
        notes.push(Note::DiagonalSetAside);
    }
    let are_all_alone = outcome.clustering.count() == run.input.points();
    if are_all_alone && follows_preference && options.preference.is_some() {
        let greatest = ranks.range(&data.similarity_values()).1;
        if greatest.is_finite()
            && !ranks.any(outcome.preferences.iter().any(|&value| value <= greatest))
        {
            let were_distances = run.input.quantity == Quantity::Distances
                || data.points().is_some() && greatest <= 0.0;
            notes.push(Note::PreferenceAboveAll { greatest, were_distances });
        }
    }
    Ok(notes)
}

/// Whether neither sites nor sizes have a say in the number of clusters.
fn is_unlimited(Run { input, options, .. }: &Run) -> bool {
    input.sites == 0 && options.sizes.is_empty()
}

/// A point's similarity to itself is hardly ever below that to another, while a preference mostly is.
fn diagonal_holds_preferences(ranks: &Ranks, graph: &Similarities) -> bool {
    let is_below =
        |&&(point, own): &&(u32, f64)| graph.row(point as usize).1.iter().any(|&s| s > own);
    let below = graph.diagonal().iter().filter(is_below).count();
    RARE * ranks.total(below) > ranks.total(graph.diagonal().len())
}
