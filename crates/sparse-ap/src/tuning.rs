//! What was chosen by measuring, for the solver of graphs.

/// The tuning of messages, tiles and the search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GraphTuning {
    pub sizes: Sizes,
    pub messages: Messages,
    pub search: Moves,
    pub work: Work,
}

/// The sizes at which work is cut into parts. They suit caches and cores, and decide no amount of work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sizes {
    /// The points of a ball whose leakage is measured.
    pub ball: usize,
    /// Above this leakage, no order makes neighbours close.
    pub ordered_leakage: f64,
    /// Above this leakage, tiles cut so many edges that the graph is better searched whole.
    pub tiled_leakage: f64,
    /// With more edges, messages and the search are cut in two, so that two threads have work.
    pub shared_edges: usize,
    /// The edges for which one more lane of messages pays, and that a tile may copy at a time.
    pub part_edges: usize,
    /// Smaller tiles lose at their borders, and larger ones no longer stay in cache.
    pub tile_points: usize,
    /// However large clusters are, a tile needs this many to have room for moves.
    pub tile_clusters: usize,
}

/// How messages are passed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Messages {
    /// Less damping lets rows that run side by side oscillate, and in a cover sooner.
    pub damping: f64,
    pub damping_in_a_cover: f64,
    /// The sweeps over which bonuses rise to their full size. More gain little where clusters are small.
    pub ramp: f64,
    /// In a cover, each choice affects far ones, the more so the more edges leave a neighbourhood.
    pub ramp_per_leakage: f64,
    /// The edges for each point that the ramp visits where the fewest exemplars are wanted.
    pub cover_visits: f64,
    /// See [`Pace::rise`](crate::offers::Pace::rise). A cover's prices end higher, so they must rise more slowly.
    pub rise: f32,
    pub rise_in_a_cover: f32,
    /// After the ramp, messages stop once less than this share of the rows changes in a sweep.
    pub settled: f64,
    /// Where edges are pruned, descent soon finds the rest.
    pub settled_if_pruned: f64,
    /// See [`Pace::tolerance`](crate::offers::Pace::tolerance). A cover's choices hang on smaller differences.
    pub tolerance: f32,
    pub tolerance_in_a_cover: f32,
    /// The most sweeps that a settled row sits out. More leave rows stale.
    pub longest_rest: u16,
}

/// How the search leaves local optima.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moves {
    /// Above this depth a problem is mostly set cover, where row weighting beats annealing.
    pub cover_depth: f64,
    /// The moves per exemplar that are easy when annealing starts. No one number suits every graph.
    pub heats: [f64; 2],
    /// What row weighting adds to a weight, in average costs per point.
    pub weight_rise: f64,
    /// How far beyond its dearest edge a weight starts, in the same unit: in a short run, which must move at
    /// once, and in a long one.
    pub first_weights: [f64; 2],
    /// The exemplars among which row weighting looks for one to drop. All would take most of the time.
    pub shortlist: usize,
    /// In a large, shallow and leaky graph, the first descent leaves out the points with less
    /// [support](crate::offers::Offers::supported). That halves its work, and costs about 0.005%.
    pub support: f64,
    /// The tries that a step gets where each may fail, such as a far move, a repair or a rounding.
    pub failures: usize,
}

/// How long a search goes on, in sweeps over the edges. See [`Budget`](crate::budget::Budget).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    /// The share of the cost that a sweep must gain.
    pub price: f64,
    /// The same for the fewest exemplars, which users wait longer for: each is a sequence or a text to keep.
    pub cover_price: f64,
    /// On a small graph, the costly steps of a cover go on up to this many times as long.
    pub cover_factor: f64,
    /// The shortest round. Half of it goes to copying and descending.
    pub round: f64,
    /// The row weighting that a deep tile gets beside the allowance. It drops the exemplars that messages leave for a few points.
    pub first_run: f64,
    /// The sweeps after which row weighting has found most of what it will.
    pub long_round: f64,
    /// The shortest run of the relaxation whose rounding is of use.
    pub relaxation: f64,
    /// The steps that bring a bound near the relaxation on most graphs. The allowance buys more.
    pub bound_steps: usize,
    /// The visits to edges that nobody waits for. Each perturbation gets them, whatever it gains.
    pub allowance: f64,
    /// Each level of effort may work this many times as long as the one before.
    pub per_level: f64,
}

impl Default for GraphTuning {
    fn default() -> Self {
        Self {
            sizes: Sizes {
                ball: 4096,
                ordered_leakage: 0.45,
                tiled_leakage: 0.25,
                shared_edges: 100_000,
                part_edges: 2_500_000,
                tile_points: 32_000,
                tile_clusters: 100,
            },
            messages: Messages {
                damping: 0.15,
                damping_in_a_cover: 0.25,
                ramp: 12.0,
                ramp_per_leakage: 70.0,
                cover_visits: 1200.0,
                rise: 3.0,
                rise_in_a_cover: 1.5,
                settled: 0.05,
                settled_if_pruned: 0.25,
                tolerance: 0.015,
                tolerance_in_a_cover: 0.005,
                longest_rest: 3,
            },
            search: Moves {
                cover_depth: 5.0,
                heats: [0.3, 0.8],
                weight_rise: 0.4,
                first_weights: [1.2, 1.5],
                shortlist: 32,
                support: 0.35,
                failures: 8,
            },
            work: Work {
                price: 7e-4,
                cover_price: 7e-5,
                cover_factor: 10.0,
                round: 6.0,
                first_run: 1.5,
                long_round: 16.0,
                relaxation: 60.0,
                bound_steps: 64,
                allowance: 1e6,
                per_level: 10.0,
            },
        }
    }
}
