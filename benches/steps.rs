//! Criterion benchmarks of each step, on a seeded graph of a million edges in random point order.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sparse_ap::costs::Costs;
use sparse_ap::messages::Messages;
use sparse_ap::noise::uniform;
use sparse_ap::offers::{Offers, Pace};
use sparse_ap::share::Ranks;
use sparse_ap::{Preference, Similarities};
use sparse_ap_driver::{Options, cluster};

const POINTS: u32 = 50_000;

/// Each point knows its 20 neighbours on a ring, and is numbered far from them.
fn ring() -> Similarities {
    let number = |place: u32| place % POINTS * 7919 % POINTS;
    let edge = |place: u32, step: u32| {
        (number(place), number(place + step), -uniform(0, u64::from(place) << 32 | u64::from(step)))
    };
    let edges = (0..POINTS).flat_map(|place| {
        (1..=10).flat_map(move |step| [edge(place, step), edge(place, POINTS - step)])
    });
    Similarities::from_edges(POINTS as usize, edges.collect(), sparse_ap::InputOrder::Forget)
        .expect("the edges are valid")
}

fn steps(criterion: &mut Criterion) {
    let similarities = ring();
    for (name, preference) in [("median", Preference::MEDIAN), ("min", Preference::MIN)] {
        let preferences = preference.resolve(&similarities).expect("the rule is valid");
        let costs =
            Costs::new(&Ranks::default(), &similarities, &preferences, Default::default()).unwrap();
        let mut classic = Messages::new(&similarities, &preferences, None).unwrap();
        let mut offers = Offers::new(
            &Ranks::default(),
            &costs,
            &costs.opening_costs(&Ranks::default(), &preferences),
            Some(0),
        );
        let (pace, options) = (
            Pace { damping: 0.25, commitment: 0.5, rise: 3.0, tolerance: 0.005, longest_rest: 0 },
            Options::with_preference(preference),
        );
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(similarities.edges() as u64)).sample_size(20);
        group.bench_function("prune, reorder and sort", |b| {
            b.iter(|| {
                Costs::new(&Ranks::default(), &similarities, &preferences, Default::default())
                    .unwrap()
            })
        });
        group.bench_function("classic iteration", |b| {
            b.iter(|| classic.iterate(&Ranks::default(), 0.9))
        });
        group.bench_function("sweep", |b| b.iter(|| offers.sweep(&Ranks::default(), pace)));
        group.bench_function("whole run", |b| b.iter(|| cluster(&similarities, &options)));
    }
}

criterion_group!(benches, steps);
criterion_main!(benches);
