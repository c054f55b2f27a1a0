use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use sparse_ap_driver::{
    Observer, Options, Preset, Similarities, Step, Trace, cluster, cluster_observed,
};

use crate::common::{fixtures, is_close, on_threads, verified};

#[derive(Default)]
pub struct Traces(pub Vec<Trace>);

impl Observer for Traces {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        self.0.extend(step.trace);
        ControlFlow::Continue(())
    }

    fn wants_traces(&self) -> bool {
        true
    }
}

fn numbers(path: &Path, skipped_lines: usize) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split([' ', ',']).map(|field| field.parse().unwrap()).collect();
    fs::read_to_string(path).unwrap().lines().skip(skipped_lines).map(row).collect()
}

#[test]
fn every_reference_run_is_matched_or_repaired() {
    let folders: Vec<_> = fs::read_dir(fixtures().join("matlab-reference"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect();
    assert_eq!(folders.len(), 12);
    for folder in folders {
        let run: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("run.json")).unwrap()).unwrap();
        let preferences = numbers(&folder.join("preferences.txt"), 0).concat();
        let triples = numbers(&folder.join("similarities.txt"), 0)
            .into_iter()
            .map(|t| (t[0] as u32 - 1, t[1] as u32 - 1, t[2]));
        let similarities = Similarities::from_triples(preferences.len(), triples).unwrap();
        let options = Options {
            preset: Preset::Matlab,
            noise: false,
            max_iterations: run["maxits"].as_u64().map(|count| count as usize),
            convergence_iterations: run["convits"].as_u64().map(|count| count as usize),
            damping: run["dampfact"].as_f64(),
            ..Options::with_preference(preferences.clone())
        };
        let ours = verified(
            &similarities,
            &cluster(&similarities, &Options::with_preference(preferences)).unwrap(),
        );
        for threads in [1, 4] {
            let mut traces = Traces::default();
            let outcome =
                on_threads(threads, || cluster_observed(&similarities, &options, &mut traces))
                    .unwrap();
            let netsim = verified(&similarities, &outcome);
            assert!(
                ours >= netsim || is_close(ours, netsim),
                "the default preset is worse in {folder:?}"
            );
            if run.get("outcome").is_some() {
                assert!(outcome.repaired > 0);
                continue;
            }
            let idx = outcome.clustering.assignment().iter().map(|&k| f64::from(k + 1));
            assert!(idx.eq(numbers(&folder.join("idx.txt"), 0).concat()), "{folder:?}");
            assert!(
                run["iterations"] == outcome.iterations && run["converged"] == outcome.converged,
                "{folder:?}"
            );
            assert!(is_close(netsim, run["netsim"].as_f64().unwrap()));
            let details = numbers(&folder.join("details.csv"), 1);
            assert_eq!(details.len(), traces.0.len());
            for (row, Trace { scores, .. }) in details.iter().zip(traces.0) {
                assert!(
                    is_close(scores.netsim, row[1])
                        && is_close(scores.dpsim, row[2])
                        && is_close(scores.expref, row[3]),
                    "{folder:?} {row:?}"
                );
            }
        }
    }
}

#[test]
fn noise_resolves_degenerate_input() {
    let groups = |count: u32, size: u32, inside: f64| {
        let points = count * size;
        let pairs = (0..points * points).map(|pair| (pair / points, pair % points));
        Similarities::from_triples(
            points as usize,
            pairs.map(|(i, k)| (i, k, if i / size == k / size { inside } else { -100.0 })),
        )
        .unwrap()
    };
    for (similarities, clusters) in
        [(groups(1, 2, -1.0), 1), (groups(1, 4, 0.0), 1), (groups(2, 3, 0.0), 2)]
    {
        for preset in [Preset::Matlab, Preset::Default] {
            let run = |seed| {
                cluster(&similarities, &Options { preset, seed, ..Options::with_preference(-5.0) })
                    .unwrap()
            };
            let right = on_threads(1, || {
                (0..100).filter(|&seed| run(seed).clustering.exemplars().len() == clusters).count()
            });
            assert!(right >= 95, "{right} of 100 for {} points", similarities.points());
        }
    }
}
