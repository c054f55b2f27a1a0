//! Outcomes that the user plainly did not intend, each with its cause.

use sparse_ap::share::Ranks;
use sparse_ap::{Preference, Similarities};
use sparse_ap_driver::{Options, Outcome};

use crate::input::Input;
use crate::note::Note;
use crate::rules::Quantity;

pub(crate) fn find(
    ranks: &Ranks,
    input: &Input,
    options: &Options,
    outcome: &Outcome,
) -> Vec<Note> {
    let mut notes = Vec::new();
    let reads_diagonal = *options.preference() == Preference::Diagonal;
    if !reads_diagonal
        && input.data.graph().is_some_and(|graph| diagonal_holds_preferences(ranks, graph))
    {
        notes.push(Note::DiagonalSetAside);
    }
    let are_all_alone = outcome.clustering.count() == input.points();
    if are_all_alone && options.clusters.is_none() && options.preference.is_some() {
        let greatest = ranks.range(&input.data.similarity_values()).1;
        if greatest.is_finite()
            && !ranks.any(outcome.preferences.iter().any(|&value| value <= greatest))
        {
            let were_distances = input.quantity == Quantity::Distances
                || input.data.points().is_some() && greatest <= 0.0;
            notes.push(Note::PreferenceAboveAll { greatest, were_distances });
        }
    }
    notes
}

/// A threshold such as 0.5, on values such as percentages.
pub(crate) fn find_fraction(ranks: &Ranks, input: &Input, threshold: f64) -> Option<Note> {
    let is_fraction = 0.0 < threshold && threshold < 1.0;
    let least = ranks.range(input.data.graph().filter(|_| is_fraction)?.values()).0;
    (least > 1.0 && least.is_finite()).then_some(Note::ThresholdIsFraction { least })
}

/// A point's similarity to itself is hardly ever below that to another, while a preference mostly is.
fn diagonal_holds_preferences(ranks: &Ranks, graph: &Similarities) -> bool {
    let is_below =
        |&&(point, own): &&(u32, f64)| graph.row(point as usize).1.iter().any(|&s| s > own);
    let below = graph.diagonal().iter().filter(is_below).count();
    10 * ranks.total(below) > ranks.total(graph.diagonal().len())
}
