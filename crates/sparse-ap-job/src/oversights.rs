//! Outcomes that the user plainly did not intend, each with its cause.

use sparse_ap::{Preference, Similarities};
use sparse_ap_driver::{Options, Outcome};

use crate::input::Input;
use crate::note::Note;
use crate::rules::Quantity;

/// Where processes share the input, all of them must call this.
pub(crate) fn all_find(input: &Input, options: &Options, outcome: &Outcome) -> Vec<Note> {
    let mut notes = Vec::new();
    let reads_diagonal = *options.preference() == Preference::Diagonal;
    if !reads_diagonal && input.data.graph().is_some_and(all_diagonal_holds_preferences) {
        notes.push(Note::DiagonalSetAside);
    }
    let are_all_alone = outcome.clustering.count() == input.points();
    if are_all_alone && options.clusters.is_none() && options.preference.is_some() {
        let (share, values) = (input.data.share(), input.data.similarity_values());
        let own = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let greatest = share.all_gather(&[own]).into_iter().fold(own, f64::max);
        if greatest.is_finite()
            && !share.all_any(outcome.preferences.iter().any(|&value| value <= greatest))
        {
            let were_distances = input.quantity == Quantity::Distances
                || input.data.points().is_some() && greatest <= 0.0;
            notes.push(Note::PreferenceAboveAll { greatest, were_distances });
        }
    }
    notes
}

/// A threshold such as 0.5, on values such as percentages.
pub(crate) fn all_find_fraction(input: &Input, threshold: f64) -> Option<Note> {
    let is_fraction = 0.0 < threshold && threshold < 1.0;
    let values = input.data.graph().filter(|_| is_fraction)?.matrix().into_raw_storage().2;
    let own = values.iter().copied().fold(f64::INFINITY, f64::min);
    let least = input.data.share().all_each(own).into_iter().fold(own, f64::min);
    (least > 1.0 && least.is_finite()).then_some(Note::ThresholdIsFraction { least })
}

/// A point's similarity to itself is hardly ever below that to another, while a preference mostly is.
fn all_diagonal_holds_preferences(graph: &Similarities) -> bool {
    let is_below =
        |&&(point, own): &&(u32, f64)| graph.row(point as usize).1.iter().any(|&s| s > own);
    let below = graph.diagonal().iter().filter(is_below).count();
    10 * graph.share().all_total(below) > graph.share().all_total(graph.diagonal().len())
}
