//! Refuses each large allocation of a job in turn. One that is not handled aborts this program.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use sparse_ap::noise::uniform;
use sparse_ap::{Cancel, GroupCount, Length, Merger, Paths, Similarities};
use sparse_ap_driver::{Options, Preset, Problem, Subject, Within, cluster, solve};
use sparse_ap_points::{Error, Links, Metric, Points, Reach, kcenter_graph, knn, within};

const POINTS: usize = 500;
/// More than any array with a few numbers for each point, and less than two bytes for each pair.
const LARGE: usize = 400_000;

/// The large allocations that succeed before one fails.
static GRANTED: AtomicIsize = AtomicIsize::new(-1);

fn is_refused(size: usize) -> bool {
    size >= LARGE && GRANTED.fetch_sub(1, Relaxed) == 0
}

struct Refusing;

// SAFETY: it either fails or hands the call on to the system's allocator.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_refused(layout.size()) {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // Giving memory back needs none.
        if size > layout.size() && is_refused(size) {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's promise.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

fn assert_fails_cleanly<T, E: Into<Error>>(name: &str, job: impl Fn() -> Result<T, E>) {
    let mut failures = 0;
    for granted in 0.. {
        GRANTED.store(granted, Relaxed);
        let result = job();
        let was_refused = GRANTED.swap(-1, Relaxed) < 0;
        if let Err(error) = result {
            let message = error.into().to_string();
            assert!(was_refused && message.contains("out of memory"), "{name}: {message}");
            failures += 1;
        } else if !was_refused {
            break;
        }
    }
    assert!(failures > 0, "{name}");
}

#[test]
fn every_allocation_that_grows_with_the_pairs_fails_with_an_error() {
    let values = (0..2 * POINTS as u64).map(|key| uniform(0, key)).collect();
    let points = Points::new(values, 2, Metric::Euclidean, false).unwrap();
    let cancel = &Cancel::default();
    assert_fails_cleanly("within", || within(&points, -3.0, cancel));
    assert_fails_cleanly("mutual", || knn(&points, 400, Links::Mutual, None, cancel));

    let graph = knn(&points, 400, Links::Directed, None, cancel).unwrap().similarities;
    assert_fails_cleanly("triples", || Similarities::from_triples(POINTS, graph.triples()));
    let reach = Reach { clusters: Some(3), ..Reach::default() };
    assert_fails_cleanly("kcenter", || kcenter_graph(&graph, reach, cancel));
    let paths = Paths::new(&graph, Length::Distance, false).unwrap();
    assert_fails_cleanly("centres", || paths.centres(&[0; POINTS], &[0.0; POINTS]));
    let classic = Options { preset: Preset::Matlab, max_iterations: Some(2), ..Options::default() };
    assert_fails_cleanly("classic", || cluster(&graph, &classic));
    let distinct = Within { is_distinct: true, ..Within::new(-3.0) };
    assert_fails_cleanly("distinct", || {
        Problem::new(Subject::Graph(&graph), None, Some(&distinct), &Options::default())
            .and_then(|problem| solve(&problem, &Options::default(), &mut ()))
    });
    assert_fails_cleanly("groups", || Merger::new(&graph)?.groups(GroupCount::Auto, cancel));
}
