//! Whether a refusal was due, and says "impossible" only where that is so.

use super::Ending;
use super::brute_force::valid_sets;
use super::construction::{fills_clusters, minimal_cover};
use super::input::{Input, Kind};
use super::wishes::Wishes;

pub fn judge_refusal(input: &Input, wishes: &Wishes, message: &str) -> Ending {
    let says = |words: &[&str]| words.iter().any(|words| message.contains(words));
    if input.leaders().any(|k| wishes.is_kept(k) && wishes.is_forbidden(k)) {
        assert!(says(&["forbids"]));
        return Ending::Refusal;
    }
    assert!(says(&["possible", "need as many points", "was found", "were found"]));
    let most = input.leaders().filter(|&k| !wishes.is_forbidden(k)).count();
    if let Some(sets) = valid_sets(input, wishes, Some(0.0)) {
        assert!(sets.is_empty(), "{} valid results exist", sets.len());
    } else if wishes.is_distinct {
        // Where each edge runs both ways and all may lead, any maximal set of distinct exemplars will do.
        assert!(most < input.points || matches!(input.kind, Kind::Graph { is_directed: true, .. }));
    } else if wishes.has_sizes() {
        if fills_clusters(input, wishes) {
            assert!(!says(&["possible", "need as many points"]), "a valid result exists");
            let has_all_pairs = matches!(input.kind, Kind::Points { neighbours: None, .. })
                && wishes.within.is_none();
            let is_easy = has_all_pairs && wishes.weights.is_none() || wishes.covers_most();
            assert!(!is_easy, "sums alone give a valid result");
            return Ending::Miss;
        }
    } else if let Some(fewest) = minimal_cover(input, wishes) {
        let is_due = wishes.clusters.is_some_and(|count| count < fewest || count > most);
        assert!(is_due, "{fewest} will do");
    }
    Ending::Refusal
}
