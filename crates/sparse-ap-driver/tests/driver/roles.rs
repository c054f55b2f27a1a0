//! Kept points, candidates and sites under every objective, beside trying every set of exemplars.

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use sparse_ap::quantile::quantile;
use sparse_ap::share::{Placement, Ranks, on_threads};
use sparse_ap::{Length, Paths};
use sparse_ap_driver::{
    Error, NO_EXEMPLAR, Options, Outcome, Preference, Preset, Problem, Similarities, Subject,
    Weights, Within, cluster, solve, solve_on, sweep,
};

use crate::common::{Rng, is_close, knn};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Goal {
    Preference,
    Count,
    Fewest,
    Distinct,
    Cheapest,
    Most,
}

#[derive(Debug)]
struct Case {
    graph: Similarities,
    weights: Option<Weights>,
    within: Option<Within>,
    options: Options,
}

impl Case {
    /// At most 11 of its points may lead.
    fn new(seed: u64, goal: Goal, most_points: u32) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let points = rng.random_range(2..=most_points);
        let has_sites = goal == Goal::Cheapest || goal != Goal::Distinct && seed.is_multiple_of(3);
        let sites = if has_sites { rng.random_range(1..points.min(12)) } else { 0 };
        let leaders = if has_sites { points - sites..points } else { 0..points };
        let (density, shift) =
            (rng.random_range(0.3..1.1), [0.0, 0.0, 12.0][rng.random_range(0..3)]);
        let mut triples = Vec::new();
        for (i, k) in (0..points * points).map(|pair| (pair / points, pair % points)) {
            if i != k && rng.random::<f64>() < density {
                triples.push((i, k, shift - f64::from(rng.random_range(1..10))));
            }
        }
        let mut graph = Similarities::from_triples(points as usize, triples).unwrap();
        if goal == Goal::Distinct && !seed.is_multiple_of(4) {
            graph = graph.mirrored().unwrap();
        }
        let mut some = |share: f64, most: usize| -> Vec<_> {
            leaders.clone().filter(|_| rng.random_bool(share)).take(most).collect()
        };
        let (keep, candidates) = (some(0.12, 2), some(0.7, 9));
        let candidates = (leaders.len() > 11 || seed.is_multiple_of(2)).then_some(candidates);
        let mut numbers = |low: i32, high: i32| -> Vec<f64> {
            (0..points).map(|_| rng.random_range(low..=high).into()).collect()
        };
        let (costs, mut weights, priorities) = (numbers(-25, -1), numbers(0, 4), numbers(0, 3));
        weights[0] = 2.0;
        let is_weighted =
            matches!(goal, Goal::Preference | Goal::Count | Goal::Most) && rng.random_bool(0.5);
        let preference = match goal {
            Goal::Preference | Goal::Count if seed.is_multiple_of(5) => None,
            Goal::Preference | Goal::Count | Goal::Cheapest => Some(costs.into()),
            _ => None,
        };
        let within = (!matches!(goal, Goal::Preference | Goal::Count)).then(|| Within {
            similarity: shift - if goal == Goal::Most { 2.0 } else { 6.0 },
            is_distinct: goal == Goal::Distinct,
            priorities: if goal != Goal::Cheapest && seed % 7 < 3 {
                priorities
            } else {
                Vec::new()
            },
        });
        let options = Options {
            preference,
            clusters: matches!(goal, Goal::Count | Goal::Most).then(|| rng.random_range(1..=4)),
            keep,
            candidates,
            sites: sites as usize,
            certify: goal != Goal::Cheapest && rng.random_bool(0.4),
            ..Options::default()
        };
        Self {
            graph,
            weights: is_weighted.then(|| Weights::new(weights).unwrap()),
            within,
            options,
        }
    }

    fn solved(&self, subject: Subject<'_>) -> Result<Outcome, Error> {
        let problem =
            Problem::new(subject, self.weights.as_ref(), self.within.as_ref(), &self.options)?;
        solve(&problem, &self.options, &mut ())
    }

    fn leaders(&self) -> Vec<u32> {
        let (Options { keep, candidates, sites, .. }, points) =
            (&self.options, self.graph.points());
        let first = if *sites > 0 { points - sites } else { 0 };
        let is_named =
            |k: &u32| keep.contains(k) || candidates.as_ref().is_none_or(|all| all.contains(k));
        (first as u32..points as u32).filter(is_named).collect()
    }

    /// What counts of some exemplars, the most important first, unless they are not valid.
    fn merits(&self, exemplars: &[u32], preferences: &[f64]) -> Option<[f64; 3]> {
        let Options { keep, candidates, sites, clusters, preference, .. } = &self.options;
        let weight = |i: u32| self.weights.as_ref().map_or(1.0, |all| all.values()[i as usize]);
        let is_joinable =
            |&&k: &&u32| weight(k) > 0.0 || keep.contains(&k) || candidates.is_some() || *sites > 0;
        let least = self.within.as_ref().map_or(f64::MIN, |within| within.similarity);
        let close = |i: u32, k: u32| self.graph.get(i, k).filter(|&s| s >= least);
        let (mut dpsim, mut covered, mut is_complete) = (0.0, 0.0, true);
        for i in 0..(self.graph.points() - sites) as u32 {
            match exemplars.iter().filter(is_joinable).filter_map(|&k| close(i, k)).reduce(f64::max)
            {
                _ if exemplars.contains(&i) => covered += weight(i),
                Some(s) => (dpsim, covered) = (dpsim + weight(i) * s, covered + weight(i)),
                None => is_complete = false,
            }
        }
        let sum =
            |values: &[f64]| exemplars.iter().filter_map(|&k| values.get(k as usize)).sum::<f64>();
        let clash = |&i: &u32| {
            exemplars
                .iter()
                .any(|k| close(i, *k).is_some() && !(keep.contains(&i) && keep.contains(k)))
        };
        let is_valid = keep.iter().all(|k| exemplars.contains(k))
            && clusters.is_none_or(|count| count == exemplars.len());
        match &self.within {
            _ if !is_valid => None,
            Some(within) if clusters.is_some() => Some([covered, sum(&within.priorities), 0.0]),
            _ if !is_complete => None,
            None => {
                let peak =
                    |k: u32| self.graph.row(k as usize).1.iter().copied().fold(0.0, f64::max);
                let linked =
                    (0..self.graph.points() as u32).filter(|&k| self.graph.edges_of(k).count() > 0);
                let median = quantile(&Vec::from_iter(linked.map(peak)), 0.5).unwrap_or(0.0);
                let own = |k: u32| if weight(k) > 1.0 { peak(k) } else { median };
                let further = |k: u32| if *sites == 0 { weight(k) - 1.0 } else { 0.0 };
                let copies: f64 = exemplars.iter().map(|&k| further(k) * own(k)).sum();
                Some([dpsim + sum(preferences) + copies, 0.0, 0.0])
            }
            Some(_) if preference.is_some() => Some([sum(preferences), 0.0, 0.0]),
            Some(within) if within.is_distinct && exemplars.iter().any(clash) => None,
            Some(within) => Some([-(exemplars.len() as f64), sum(&within.priorities), dpsim]),
        }
    }

    fn optimum(&self, preferences: &[f64]) -> Option<[f64; 3]> {
        let leaders = self.leaders();
        let set = |bits: u32| -> Vec<_> {
            (0..leaders.len())
                .filter(|place| bits >> place & 1 == 1)
                .map(|place| leaders[place])
                .collect()
        };
        let all = (1..1 << leaders.len()).filter_map(|bits| self.merits(&set(bits), preferences));
        all.reduce(|a, b| if b > a { b } else { a })
    }

    /// The first so many merits of the `result` must be the best. Says whether there is one.
    fn judge(&self, result: Result<Outcome, Error>, merits: usize, seed: u64) -> bool {
        let outcome = match result {
            Ok(outcome) => outcome,
            Err(error) => {
                assert!(!matches!(error, Error::Internal(_)), "seed {seed}: {error}");
                assert_eq!(self.optimum(&[]), None, "seed {seed}: {error}");
                return false;
            }
        };
        let (clustering, preferences) = (&outcome.clustering, &outcome.preferences);
        assert!(clustering.exemplars().iter().all(|k| self.leaders().contains(k)), "seed {seed}");
        if let Some(Preference::PerPoint(given)) = &self.options.preference {
            let first = self.leaders()[0] as usize;
            assert_eq!(given[first..], preferences[first..], "seed {seed}");
        }
        let found = self.merits(clustering.exemplars(), preferences).expect("a valid result");
        let best = self.optimum(preferences).unwrap();
        assert!(
            (0..merits).all(|place| is_close(found[place], best[place])),
            "seed {seed}: {found:?} for {best:?}"
        );
        for site in self.graph.points() - self.options.sites..self.graph.points() {
            assert!([site as u32, NO_EXEMPLAR].contains(&clustering.assignment()[site]));
        }
        let (scores, certify) = (clustering.scores(), self.options.certify);
        let holds = match outcome.coverage {
            None => {
                is_close(scores.netsim, found[0])
                    && (!certify || outcome.upper_bound.unwrap() >= best[0] - 1e-9)
            }
            Some(coverage) if self.options.clusters.is_some() => {
                coverage.covered_weight == found[0]
                    && (!certify || coverage.most_weight.unwrap() >= best[0])
            }
            Some(_) if self.options.preference.is_some() => scores.expref == found[0],
            Some(coverage) => {
                is_close(scores.dpsim, found[2])
                    && (!certify || coverage.least_clusters.unwrap() as f64 <= -best[0])
            }
        };
        assert!(holds, "seed {seed}: {outcome:?} for {best:?}");
        true
    }
}

/// Inputs of up to 11 points are solved exactly, with all ties. The search must find the first merit on larger ones.
fn finds_the_optimum(goal: Goal) {
    let is_solved = |&seed: &u64| {
        let (most_points, merits) =
            if seed < 300 { (11, 3) } else { (if seed < 400 { 30 } else { 90 }, 1) };
        let case = Case::new(seed, goal, most_points);
        case.judge(case.solved(Subject::Graph(&case.graph)), merits, seed)
    };
    let solved = (0..450).into_par_iter().filter(is_solved).count();
    assert!((100..440).contains(&solved), "{solved} have a result");
}

#[test]
fn roles_at_a_preference() {
    finds_the_optimum(Goal::Preference);
}

#[test]
fn roles_with_a_count() {
    finds_the_optimum(Goal::Count);
}

#[test]
fn roles_within_a_threshold() {
    finds_the_optimum(Goal::Fewest);
}

#[test]
fn roles_among_distinct_exemplars() {
    finds_the_optimum(Goal::Distinct);
}

#[test]
fn the_cheapest_sites_within_a_threshold() {
    finds_the_optimum(Goal::Cheapest);
}

#[test]
fn a_count_covers_the_most() {
    finds_the_optimum(Goal::Most);
}

#[test]
fn roles_along_paths_also_in_rounds() {
    (0..240).into_par_iter().for_each(|seed| {
        let mut case = Case::new(seed, [Goal::Preference, Goal::Count][seed as usize / 3 % 2], 11);
        let edges = case.graph.triples().filter(|edge| (edge.0 + 2 * edge.1) % 3 == 0);
        let edges = edges.map(|(i, k, s)| (i, k, -s.abs()));
        let edges = Similarities::from_triples(case.graph.points(), edges).unwrap();
        let paths = Paths::new(&edges, Length::Distance, seed % 7 < 2).unwrap();
        case.graph = paths.matrix().unwrap();
        // Rounds draw their candidates by lot, so they promise only a valid result.
        let has_rounds = seed >= 120;
        if has_rounds {
            case.options.tuning.pairs.fewest_points = 1;
        }
        case.judge(case.solved(Subject::AllPairs(&paths)), usize::from(!has_rounds), seed);
    });
}

#[test]
fn ranks_take_kept_points_and_candidates() {
    let goals = [Goal::Preference, Goal::Count, Goal::Fewest, Goal::Distinct, Goal::Most];
    for seed in 0..60 {
        let case = Case::new(seed, goals[seed as usize / 3 % 5], 30);
        let on_a_rank = |ranks: &Ranks| {
            let edges = case.graph.triples().skip(ranks.rank()).step_by(ranks.size()).collect();
            let graph = ranks.assemble(case.graph.points(), edges, Placement::Compact).unwrap();
            let share = graph.share();
            let own = |all: &Vec<u32>| all.iter().filter_map(|&k| share.point(k)).collect();
            let picked =
                |all: &[f64]| if all.is_empty() { Vec::new() } else { share.picked(all.into()) };
            let mut options = case.options.clone();
            (options.keep, options.candidates) =
                (own(&options.keep), options.candidates.as_ref().map(own));
            if let Some(Preference::PerPoint(all)) = &mut options.preference {
                *all = picked(all);
            }
            let weights = case
                .weights
                .as_ref()
                .map(|all| Weights::new_on(ranks, picked(all.values())).unwrap());
            let within = case
                .within
                .as_ref()
                .map(|all| Within { priorities: picked(&all.priorities), ..*all });
            let problem = Problem::new_on(
                ranks,
                Subject::Graph(&graph),
                weights.as_ref(),
                within.as_ref(),
                &options,
            )?;
            let outcome = solve_on(ranks, &problem, &options, &mut ())?;
            let exemplars =
                outcome.clustering.exemplars().iter().filter(|&&k| share.is_own(k as usize));
            let preferences = share.whole(ranks, graph.points(), |i| outcome.preferences[i]);
            Ok::<_, Error>((share.numbers(ranks, exemplars.copied()), preferences))
        };
        let is_refused =
            case.options.sites > 0 || case.within.is_some() && case.options.clusters.is_some();
        match on_threads(3, 1, on_a_rank).remove(0) {
            Err(Error::Unsupported(reason)) => assert!(is_refused && reason.contains("ranks")),
            Err(error) => assert_eq!(case.optimum(&[]), None, "seed {seed}: {error}"),
            Ok((exemplars, preferences)) => {
                assert!(exemplars.iter().all(|k| case.leaders().contains(k)), "seed {seed}");
                let found = case.merits(&exemplars, &preferences).expect("a valid result");
                assert!(is_close(found[0], case.optimum(&preferences).unwrap()[0]), "seed {seed}");
            }
        }
    }
}

/// Three points, and two sites with these similarities and an edge between them.
fn two_sites(shift: f64) -> Similarities {
    let edges =
        [(0, 3, -1.0), (1, 3, -2.0), (1, 4, -3.0), (2, 4, -5.0), (0, 1, -70.0), (3, 4, -90.0)];
    Similarities::from_triples(5, edges.map(|(i, k, s)| (i, k, s + shift))).unwrap()
}

#[test]
fn a_rule_reads_only_the_pairs_of_a_point_and_a_site_and_gives_a_cost() {
    for (shift, rule, expected) in [
        (0.0, Preference::MIN, -5.0),
        (0.0, Preference::MEDIAN, -2.5),
        (0.0, Preference::Auto, -4.0),
        (100.0, Preference::MIN, -4.0),
    ] {
        let options = Options { sites: 2, ..Options::with_preference(rule) };
        assert_eq!(cluster(&two_sites(shift), &options).unwrap().preferences, [expected; 5]);
    }
}

#[test]
fn a_sweep_keeps_the_roles() {
    let graph = Similarities::from_triples(
        5,
        [(0, 3, -1.0), (1, 3, -2.0), (1, 4, -9.0), (0, 2, -5.0), (1, 2, -1.0)],
    );
    let options = Options { sites: 3, keep: vec![4], ..Options::default() };
    let found =
        sweep(Subject::Graph(&graph.unwrap()), None, &[-10.0, -0.5], &options, &mut (), |_| None);
    let found: Vec<_> =
        found.unwrap().iter().map(|point| (point.clusters, point.scores.netsim)).collect();
    assert_eq!(found, [(2, -23.0), (3, -3.5)]);
}

#[test]
fn refusals_give_their_arithmetic() {
    let with = |change: &dyn Fn(&mut Options)| {
        let mut options = Options { sites: 2, ..Options::default() };
        change(&mut options);
        cluster(&two_sites(0.0), &options).unwrap_err()
    };
    assert_eq!(with(&|o| o.clusters = Some(3)), Error::TooFewCandidates { wanted: 3, most: 2 });
    assert_eq!(
        with(&|o| o.clusters = Some(1)),
        Error::TooFewClusters { wanted: 1, found: 2, proven: 2 }
    );
    assert_eq!(
        with(&|o| (o.clusters, o.keep) = (Some(1), vec![3, 4])),
        Error::TooManyNeeded { wanted: 1, least: 2 }
    );
    assert_eq!(with(&|o| o.candidates = Some(vec![3])), Error::Stranded { points: vec![2] });
    let torn = vec![0.0, 0.0, 0.0, f64::NEG_INFINITY, -1.0];
    assert_eq!(
        with(&|o| (o.keep, o.preference) = (vec![3], Some(torn.clone().into()))),
        Error::KeptAndForbidden { points: vec![3] }
    );
    assert!(with(&|o| o.keep = vec![0]).to_string().contains("one of the sites"));
    assert!(
        with(&|o| o.preset = Preset::Matlab)
            .to_string()
            .contains("MATLAB preset cannot tell sites")
    );
}

/// Closed sites all join one hub, which must not put them into one tile.
#[test]
fn tiles_lose_little_with_sites() {
    let (points, sites) = (6000, 1500);
    let edges = knn(1, points + sites, 40).into_iter();
    let edges = edges.filter(|&(i, k, _)| (i as usize) < points && k as usize >= points);
    let last = (points + sites - 1) as u32;
    let edges = edges.chain((0..points as u32).map(|i| (i, last, -1.0)));
    let graph = Similarities::from_triples(points + sites, edges).unwrap();
    let mut options = Options { sites, ..Options::with_preference(-0.004) };
    let whole = cluster(&graph, &options).unwrap().clustering.scores().netsim;
    let sizes = &mut options.tuning.graph.sizes;
    (sizes.tile_points, sizes.tile_clusters, sizes.ball) = (1000, 10, 500);
    let tiled = cluster(&graph, &options).unwrap().clustering.scores().netsim;
    assert!(tiled > 1.002 * whole, "{tiled} for {whole}");
}
