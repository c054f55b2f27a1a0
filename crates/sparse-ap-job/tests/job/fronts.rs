//! The table that every front runs, through the Rust API.

#[path = "../../../../fixtures/fronts.rs"]
mod table;

use serde_json::json;
use sparse_ap_driver::{Options, Preset};
use sparse_ap_io::{GraphOptions, Sense};
use sparse_ap_job::Job;

#[test]
fn the_library_agrees_with_the_table() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for case in table::cases() {
        std::fs::write(&file, case["lines"].as_str().unwrap()).unwrap();
        let preference = case["preference"].as_str().map(|rule| rule.parse().unwrap());
        let preset = if case["preset"] == "matlab" { Preset::Matlab } else { Preset::Default };
        let job =
            Job { options: Options { preference, preset, ..Options::default() }, ..Job::default() };
        let options = GraphOptions {
            sense: (case["distances"] == true).then_some(Sense::Distances),
            ..GraphOptions::default()
        };
        let input = crate::read(file.path(), &options, None, job.purpose()).unwrap();
        let run = job.run(input.into(), &mut ()).unwrap();
        let ((points, edges), netsim) =
            (run.input.data.size(), run.outcome.clustering.scores().netsim);
        let notes: Vec<_> = run.notes.iter().map(ToString::to_string).collect();
        table::assert_as_expected(
            &case,
            &json!({"points": points, "edges": edges, "netsim": netsim, "notes": notes}),
        );
    }
}
