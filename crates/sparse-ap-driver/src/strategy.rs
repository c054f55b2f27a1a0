//! Which steps a problem gets, and how long each goes on. Every scheduling constant is here.

use sparse_ap::Similarities;
use sparse_ap::costs::GraphShape;
use sparse_ap::exact::MOST_EXACT_POINTS;
use sparse_ap::offers::Pace;
use sparse_ap::search::Perturbation::{Annealing, Recounting, Weighting};
use sparse_ap::search::{Pass, Rounds};

use crate::options::{Preset, Settings};

/// With fewer edges, sorting whole rows is quicker than rounds on parts of them.
const NEARLY_FULL_EDGES: usize = 400_000;

/// The way in which a graph is solved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    /// MATLAB's steps.
    Classic,
    /// Messages and a search on all edges.
    Graph,
    /// Rounds on a few edges that follow the exemplars.
    AllPairs,
}

/// The method for a graph, where `preferences` are the lowest that will be used.
pub(crate) fn method(
    similarities: &Similarities,
    preferences: &[f64],
    settings: Settings,
) -> Method {
    let (points, edges) = (similarities.points(), similarities.edges());
    let useful = |i: usize| similarities.row(i).1.iter().filter(|&&s| s >= preferences[i]).count();
    let is_mostly_useful = || match settings.clusters {
        Some(_) => similarities.is_full(),
        None => {
            4 * (0..points).step_by(points / 64 + 1).map(useful).sum::<usize>() / points.min(64)
                > points
        }
    };
    if settings.preset == Preset::Matlab {
        Method::Classic
    } else if similarities.share().is_whole()
        && edges > NEARLY_FULL_EDGES
        && 2 * edges > points * points
        && is_mostly_useful()
    {
        Method::AllPairs
    } else {
        Method::Graph
    }
}

/// What a graph is solved for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    /// Only the nearest local optimum, which later steps improve on.
    Rough,
    /// The result for a sparse graph.
    Final,
    /// The fewest exemplars, which users wait longer for, since each one is a sequence or a text to keep.
    Cover,
    /// A graph that stands for all pairs, so that a cluster may have any size.
    LargeClusters,
}

/// Where the exemplars that a search starts from come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StartFrom {
    /// A proposal of the messages, which any search will beat.
    Messages,
    /// So many finished passes, whose result must not get worse.
    Passes(usize),
}

/// Above this leakage, tiles cut so many edges that the graph is better searched whole.
const MOST_TILED_LEAKAGE: f64 = 0.25;
/// Above this depth a problem is mostly set cover, where row weighting beats annealing.
const COVER_DEPTH: f64 = 5.0;

/// The damping of a sparse graph's messages. Less lets rows that run side by side oscillate.
const DAMPING: f64 = 0.25;
/// The sweeps over which bonuses rise to their full size. More gain little where clusters are small.
const RAMP: usize = 12;
/// In a cover, each choice affects far ones, the more so the more edges leave a neighbourhood.
const RAMP_PER_LEAKAGE: f64 = 70.0;
/// See [`Pace::rise`]. A cover's prices end higher, so that early ones overshoot more.
const RISE: f32 = 3.0;
const RISE_IN_A_COVER: f32 = 2.0;
/// After the ramp, messages stop once less than this share of the rows changes in a sweep.
const SETTLED: f64 = 0.05;
/// Where edges are pruned, messages stop at this share, since descent soon finds the rest.
const SETTLED_IF_PRUNED: f64 = 0.25;
/// Rows that never settle get at most this many times the ramp.
const LIMIT_IN_RAMPS: usize = 3;
/// MATLAB's limit, for a run that was given a rule but no limit.
const LIMIT: usize = 1000;
/// Longer rests leave rows stale, and spare next to nothing more.
const LONGEST_REST: u16 = 3;

/// How messages are passed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    damping: f64,
    rise: f32,
    ramp: usize,
    settled: f64,
    pub limit: usize,
}

impl Schedule {
    pub fn new(shape: GraphShape, aim: Aim, settings: Settings) -> Self {
        let is_cover = shape.depth > COVER_DEPTH;
        let ramp = RAMP + if is_cover { (RAMP_PER_LEAKAGE * shape.leakage) as usize } else { 0 };
        let ramp = ramp * Effort::of(settings.effort, shape, aim).ramps;
        let is_ruled = settings.convergence_iterations.is_some() || settings.damping.is_some();
        let limit =
            settings.max_iterations.unwrap_or(if is_ruled { LIMIT } else { LIMIT_IN_RAMPS * ramp });
        let settled =
            if shape.is_pruned && aim == Aim::Final { SETTLED_IF_PRUNED } else { SETTLED };
        Self {
            damping: settings.damping.unwrap_or(DAMPING),
            rise: if is_cover { RISE_IN_A_COVER } else { RISE },
            ramp: ramp.min(limit),
            settled,
            limit,
        }
    }

    /// The pace of a `sweep`, counted from 1.
    pub fn pace(self, sweep: usize) -> Pace {
        let commitment = (sweep as f32 / self.ramp as f32).min(1.0);
        Pace {
            damping: self.damping as f32,
            commitment,
            rise: self.rise,
            longest_rest: if sweep < self.ramp { 0 } else { LONGEST_REST },
        }
    }

    /// Whether the messages are done after a `sweep` that `changed` this share of the rows.
    pub fn is_settled(self, sweep: usize, changed: f64) -> bool {
        sweep >= self.ramp && changed < self.settled
    }
}

/// What a level of effort buys.
#[derive(Clone, Copy)]
struct Effort {
    /// How many times as long the ramp is.
    ramps: usize,
    /// Passes over the tiles. Each cuts them anew, and so mends what the borders of the last held back.
    passes: usize,
    /// Rounds on each tile in a pass.
    rounds: usize,
    /// The steps of row weighting in a round, per exemplar.
    steps: usize,
    /// The sweeps of annealing in a round.
    sweeps: usize,
}

/// Below these amounts of work, in edges plus four per point, a graph is small and tiny. Nobody waits
/// for those, so they get more.
const SMALL: usize = 700_000;
const TINY: usize = 120_000;

fn work(shape: GraphShape) -> usize {
    shape.edges + 4 * shape.points
}

fn is_tiled(shape: GraphShape) -> bool {
    shape.leakage <= MOST_TILED_LEAKAGE
}

impl Effort {
    fn of(level: usize, shape: GraphShape, aim: Aim) -> Self {
        let (work, is_cover) = (work(shape), aim == Aim::Cover);
        let (ramps, passes, rounds, steps, sweeps) = match (level, is_cover) {
            (1, true) if work >= 8 * SMALL => (1, 1, 0, 4, 2),
            // Without tiles a step takes many times as long, and all further ones gain 0.2% at most.
            (1, true) if work >= SMALL && !is_tiled(shape) => (3, 1, 0, 4, 2),
            (1, true) if work >= 3 * SMALL => (2, 2, 1, 8, 2),
            (1, true) => (3, 2, 2, 12, 4),
            (2, true) => (4, 5, 3, 30, 4),
            (_, true) => (8, 12, 5, 60, 8),
            (1, false) if work >= 8 * SMALL => (1, 1, 0, 1, 2),
            (1, false) if work >= SMALL => (1, 1, 0, 2, 2),
            (1, false) if work >= TINY => (2, 1, 2, 4, 2),
            (1, false) => (2, 1, (3 * TINY / work).min(40), 5, 4),
            (2, false) => (3, 3, 3, 8, 6),
            (_, false) => (8, 12, 6, 15, 16),
        };
        Self { ramps, passes, rounds, steps, sweeps }
    }
}

/// Smaller tiles lose at their borders, and larger ones no longer stay in cache.
const TILE_POINTS: usize = 32_000;
/// With more edges, a graph is cut in two even if it would fit one tile, so that two threads have work.
const MOST_UNCUT_EDGES: usize = 100_000;
/// A whole graph is searched in batches of about this many edges, which bounds the memory.
const BATCH_EDGES: usize = 2_500_000;
/// Each batch reads all edges, and with more the peak of memory lies elsewhere.
const MOST_BATCHES: usize = 3;

/// The pass that only descends.
pub(crate) fn descent(shape: GraphShape, aim: Aim) -> Pass {
    let rounds = Rounds {
        perturbations: Vec::new(),
        most: 0,
        replicas: 2,
        patience: 1,
        keeps_start: true,
        least_descent: 0.0,
    };
    let whole = Pass {
        tile_points: shape.points,
        batches: 1,
        rounds,
        solves_small_components: false,
        distinct_moves: None,
    };
    // Between processes, tiles lose less than waiting for one of them would, unless the graph is small.
    let is_spread = shape.ranks > 1 && work(shape) >= SMALL;
    if !is_tiled(shape) && !is_spread {
        Pass { batches: shape.edges.div_ceil(BATCH_EDGES).clamp(1, MOST_BATCHES) as u32, ..whole }
    } else if shape.edges > MOST_UNCUT_EDGES && matches!(aim, Aim::Final | Aim::Cover) {
        Pass { tile_points: TILE_POINTS.min(shape.points.div_ceil(2)), ..whole }
    } else {
        Pass { tile_points: TILE_POINTS, ..whole }
    }
}

/// No one temperature suits every graph, so rounds take these in turn.
const HEATS: [f64; 2] = [0.3, 0.8];

/// Messages go wrong on short loops. Where descent then gains this share, annealing gains more.
const LEAST_DESCENT: f64 = 0.004;
/// The rounds without a gain that end the work on a tile, for each level of effort.
const PATIENCE: usize = 3;

/// Large clusters settle only once each of their perturbations has had its turn.
const LARGE_CLUSTER_ROUNDS: usize = 3;

/// All passes of a search.
pub(crate) fn passes(
    shape: GraphShape,
    level: usize,
    aim: Aim,
    start_from: StartFrom,
) -> Vec<Pass> {
    let (effort, descent) = (Effort::of(level, shape, aim), descent(shape, aim));
    let weighting = Weighting { steps: effort.steps };
    let [cool, hot] = HEATS.map(|heat| Annealing { sweeps: effort.sweeps, heat });
    let is_cover = shape.depth > COVER_DEPTH;
    let is_tiled = is_tiled(shape);
    let is_loopy =
        aim == Aim::Final && is_tiled && !is_cover && !shape.is_pruned && effort.rounds == 0;
    let (perturbations, most) = match aim {
        Aim::Rough => return vec![descent],
        Aim::LargeClusters => (
            [0.25, -0.2, 0.1, -0.1]
                .map(|share| Recounting { share })
                .into_iter()
                .chain([hot, cool])
                .collect(),
            effort.rounds.max(LARGE_CLUSTER_ROUNDS),
        ),
        Aim::Cover => (vec![weighting], effort.rounds.max(1)),
        Aim::Final if is_cover => {
            (vec![weighting, weighting, weighting, cool], effort.rounds.max(is_tiled.into()))
        }
        Aim::Final if is_loopy => (vec![cool, hot], HEATS.len()),
        Aim::Final => (vec![cool, hot, cool, weighting], effort.rounds),
    };
    let least_descent = if is_loopy { LEAST_DESCENT } else { 0.0 };
    // On a tiny graph a round costs next to nothing, and seldom finds the last gain at once.
    let patience = (PATIENCE * level).max(if aim == Aim::Final { most / 2 } else { 0 });
    let rounds = Rounds { perturbations, most, patience, least_descent, ..descent.rounds };
    let pass = Pass {
        rounds,
        solves_small_components: !shape.is_pruned || effort.rounds > 0 || aim == Aim::Cover,
        ..descent
    };
    let mut passes = vec![pass; effort.passes];
    passes[0].rounds.keeps_start =
        start_from != StartFrom::Messages || !is_cover || !is_tiled || effort.rounds > 0;
    if aim == Aim::Cover && effort.rounds > 0 {
        // Row weighting hardly feels priorities and similarities, and annealing keeps the count.
        let rounds =
            Rounds { perturbations: vec![hot, cool], most: 2 * effort.rounds, ..passes[0].rounds };
        passes.push(Pass { rounds, ..passes[0] });
    }
    passes
}

/// The edges that the moves of a search for distinct exemplars may visit in a pass, at each effort.
const DISTINCT_VISITS: [usize; 3] = [3_000_000, 30_000_000, 300_000_000];
/// The most moves per point at each effort. The first few gain all but some 0.3% on a small graph.
const MOST_DISTINCT_MOVES: [usize; 3] = [6, 200, 300];

/// The passes in a row that may leave out no fewer points.
pub(crate) const REPAIR_PATIENCE: usize = 3;

/// The passes that improve distinct exemplars, of which points at the borders of tiles need a second,
/// and the one that is repeated while points are left out. Borders would keep some of those so.
pub(crate) fn distinct_passes(shape: GraphShape, level: usize) -> (Vec<Pass>, Pass) {
    let moves = (DISTINCT_VISITS[level - 1] / (shape.edges + shape.points))
        .clamp(1, MOST_DISTINCT_MOVES[level - 1]);
    let pass = Pass { batches: 1, distinct_moves: Some(moves), ..descent(shape, Aim::Cover) };
    let tile_points = if shape.ranks == 1 { shape.points } else { pass.tile_points };
    (vec![pass.clone(); 1 + level], Pass { tile_points, ..pass })
}

/// The most levels of the preference that are tried for a count.
pub(crate) const LEVEL_TRIALS: usize = 6;
/// The share by which a level may miss that count.
pub(crate) const LEVEL_TOLERANCE: f64 = 0.01;

/// Where the graph's tiles are on several processes, each sees only a part of what an exemplar more or
/// less would change, so the level that they suggest is a mere guess.
pub(crate) fn needs_level_trials(shape: GraphShape, aim: Aim) -> bool {
    shape.ranks > 1 && descent(shape, aim).tile_points < shape.points
}

/// Roundings of the relaxed solution that are searched from, for each level of effort.
pub(crate) const ROUNDINGS: u64 = 10;
/// The steps that bring the bound near the relaxation on most graphs, for each level of effort.
const RELAXATION_STEPS: usize = 250;
/// At very low preferences it takes up to this many, which a small graph can afford.
const MOST_RELAXATION_STEPS: usize = 2000;
/// The edges that those further steps may visit.
const RELAXATION_VISITS: usize = 30_000_000;

/// Where nobody has asked for a proof, the edges that all steps may visit, and the fewest steps.
const UNASKED_VISITS: usize = 300_000_000;
const FEWEST_UNASKED_STEPS: usize = 60;

pub(crate) fn relaxation_steps(edges: usize, Settings { effort, certify, .. }: Settings) -> usize {
    if !certify && edges * RELAXATION_STEPS > UNASKED_VISITS {
        return (UNASKED_VISITS / edges).max(FEWEST_UNASKED_STEPS);
    }
    (RELAXATION_STEPS * effort).max((RELAXATION_VISITS / (edges + 1)).min(MOST_RELAXATION_STEPS))
}

/// The steps of the relaxation that show where a tiny graph's optimum lies, and the roundings to try.
pub(crate) const POLISHING_STEPS: usize = 120;
pub(crate) const POLISHING_ROUNDINGS: u64 = 8;
/// Beyond this many edges, polishing would take longer than the rest of the run.
const MOST_POLISHED_EDGES: usize = 8_000;

/// False where the result is exact already, or the graph is too large.
pub(crate) fn needs_polishing(shape: GraphShape) -> bool {
    shape.points > MOST_EXACT_POINTS && shape.edges + shape.points <= MOST_POLISHED_EDGES
}
