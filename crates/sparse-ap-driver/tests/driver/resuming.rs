use std::ops::ControlFlow;

use sparse_ap_driver::{
    Error, Observer, Options, Preset, Similarities, Snapshot, Step, cluster, cluster_observed,
};

use crate::common::knn;

/// Goes on from its saved state, and cancels after saving `steps` more.
struct Interrupter {
    steps: usize,
    saved: Option<Snapshot>,
}

impl Observer for Interrupter {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        let Some(snapshot) = step.snapshot else { return ControlFlow::Continue(()) };
        self.steps -= 1;
        if self.steps > 0 {
            return ControlFlow::Continue(());
        }
        self.saved = Some(snapshot().unwrap());
        ControlFlow::Break(())
    }

    fn resume(&mut self) -> Option<Snapshot> {
        self.saved.take()
    }
}

#[test]
fn a_run_that_is_interrupted_again_and_again_ends_the_same() {
    let sparse = Similarities::from_triples(500, knn(6, 500, 8)).unwrap();
    let full = Similarities::from_triples(700, knn(6, 700, 699)).unwrap();
    let jobs = [
        (&sparse, Options::default(), 1),
        (&sparse, Options { certify: true, ..Options::default() }, 3),
        (&sparse, Options { clusters: Some(120), ..Options::default() }, 2),
        (&sparse, Options { preset: Preset::Matlab, ..Options::default() }, 37),
        (&sparse, Options { effort: 2, ..Options::default() }, 1),
        (&full, Options::default(), 1),
    ];
    for (similarities, options, steps) in jobs {
        let (mut observer, mut interruptions) = (Interrupter { steps, saved: None }, 0);
        let outcome = loop {
            match cluster_observed(similarities, &options, &mut observer) {
                Err(Error::Cancelled) => {
                    (observer.steps, interruptions) = (steps, interruptions + 1)
                }
                result => break result.unwrap(),
            }
        };
        assert!(
            interruptions > 1 && outcome == cluster(similarities, &options).unwrap(),
            "{options:?}"
        );
    }
}
