//! What tells the checkpoint of one job from that of another. Stored files hold it, so it must not change.

use bytemuck::{Pod, cast_slice};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sparse_ap::share::Ranks;
use sparse_ap_driver::{Options, Preset, Weights};
use sparse_ap_points::Points;

use crate::dataset::Dataset;

/// Tells one job from another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    /// The checksum of each array of the input.
    pub input: Vec<u32>,
    /// The options that shape the result, as text.
    pub options: String,
}

/// The checksum of one array of the input, which may come in pieces.
fn checksum<T: Pod>(pieces: impl IntoIterator<Item = impl AsRef<[T]>>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    pieces.into_iter().for_each(|piece| hasher.update(cast_slice(piece.as_ref())));
    hasher.finalize()
}

/// The fingerprint of a job on this input.
pub(super) fn fingerprint(
    ranks: &Ranks,
    data: &Dataset,
    weights: Option<&Weights>,
    options: &Options,
    preferences: &[f64],
    has_history: bool,
) -> Fingerprint {
    let mut input = data.points().map(checksums_of_rows).unwrap_or_default();
    if let Some(graph) = data.graph() {
        let (offsets, columns, values) = graph.matrix().into_raw_storage();
        input.extend([checksum([offsets]), checksum([columns]), checksum([values])]);
        let ranks = graph.input_ranks().filter(|_| options.preset == Preset::Matlab);
        input.extend(ranks.map(|ranks| checksum([ranks])));
    }
    if let Dataset::Paths(paths, _) = data {
        input.extend(paths.bytes().into_iter().map(|bytes| checksum([bytes])));
        input.push(checksum::<u8>([format!("{:?}", paths.length())]));
    }
    input.push(checksum([preferences]));
    input.extend(weights.map(|weights| checksum([weights.values()])));
    let mut settings = json!({
        "matlab": options.preset == Preset::Matlab, "clusters": options.clusters,
        "maxits": options.max_iterations, "convits": options.convergence_iterations,
        "dampfact": options.damping, "noise": options.noise, "seed": options.seed,
        "effort": options.effort, "certify": options.certify,
        "metric": data.points().map(|points| points.space().metric), "details": has_history,
    });
    // An option that is not given leaves no trace, so that the checkpoints of earlier releases fit.
    let Options { keep, candidates, sites, sizes, .. } = options;
    // Ranks compare their options, and each has lists of its own.
    let of_all = |own: u32| json!(checksum([ranks.each(own)]));
    let later = [
        ("keep", ranks.any(!keep.is_empty()).then(|| of_all(checksum([keep])))),
        ("candidates", candidates.as_ref().map(|points| of_all(checksum([points])))),
        ("sites", (*sites > 0).then(|| json!(sites))),
        ("exact", options.exact.filter(|_| data.graph().is_none()).map(|is| json!(is))),
        ("min_size", sizes.min.map(|size| json!(size))),
        ("max_size", sizes.max.map(|size| json!(size))),
        (
            "capacities",
            (!sizes.capacities.is_empty()).then(|| json!(checksum([&sizes.capacities]))),
        ),
    ];
    for (name, value) in later.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        settings[name] = value;
    }
    Fingerprint { input, options: format!("{settings}{}", ending(ranks)) }
}

/// The checksums of the features as doubles, however they are held, and then of any columns.
fn checksums_of_rows(points: &Points) -> Vec<u32> {
    let rows = || 0..points.count() as u32;
    if points.is_dense() {
        return vec![checksum(rows().map(|i| points.row(i)))];
    }
    let entries = || rows().map(|i| points.entries(i));
    let places = entries().flat_map(|(columns, _)| [vec![columns.len() as u32], columns]);
    vec![checksum(entries().map(|(_, values)| values)), checksum(places)]
}

/// How a fingerprint's options end.
pub(super) fn ending(ranks: &Ranks) -> String {
    if ranks.is_alone() { String::new() } else { format!(" on {} ranks", ranks.size()) }
}
