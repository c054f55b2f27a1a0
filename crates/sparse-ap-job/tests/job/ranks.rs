//! Whole jobs on threads that stand in for MPI's ranks, beside the same jobs in one process.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sparse_ap::share::on_threads;
use sparse_ap::{Cancel, Clustering, Preference};
use sparse_ap_driver::{Observer, Options, Preset, adjusted_rand_index};
use sparse_ap_io::{GraphOptions, Missing, PerPoint, ValueKind};
use sparse_ap_job::{
    Argument, Error, ErrorKind, Input, Job, Merging, Representatives, Request, Run,
};
use tempfile::TempDir;

/// Points in three rings of uneven sizes, with ids in no order. Each knows `width` later ones.
pub fn rings(points: usize, width: usize, name: impl Fn(usize) -> String) -> Vec<String> {
    let mut random = Random::seed_from_u64(points as u64);
    let mut ids: Vec<_> = (0..points).collect();
    ids.shuffle(&mut random);
    let mut lines = Vec::new();
    for ring in [0..points / 2, points / 2..points * 4 / 5, points * 4 / 5..points] {
        for (i, step) in ring.clone().flat_map(|i| (1..=width).map(move |step| (i, step))) {
            let k = ring.start + (i - ring.start + step) % ring.len();
            let value = -(step as f64) * (0.5 + random.random::<f64>());
            lines.push(format!("{}\t{}\t{value:.7}\n", name(ids[i]), name(ids[k])));
        }
    }
    lines
}

/// A job, or a way to make it from a rank's part of some files.
pub trait Task: Sync {
    fn job(&self, part: (usize, usize)) -> Job;
}

impl Task for Job {
    fn job(&self, _: (usize, usize)) -> Job {
        self.clone()
    }
}

impl<F: Fn((usize, usize)) -> Job + Sync> Task for F {
    fn job(&self, part: (usize, usize)) -> Job {
        self(part)
    }
}

fn weighted(path: &Path, part: (usize, usize)) -> Job {
    let weights = PerPoint::read_part(ValueKind::WEIGHTS, path, &Default::default(), part).unwrap();
    Job { weights: Some(weights), ..with(Options::with_preference(-9.0)) }
}

fn preferring(path: &Path, part: (usize, usize)) -> Job {
    let preferences =
        PerPoint::read_part(ValueKind::PREFERENCES, path, &Default::default(), part).ok();
    Job { preferences, ..Job::default() }
}

pub struct Files {
    pub folder: TempDir,
    shards: Vec<PathBuf>,
}

impl Files {
    pub fn new(lines: &[String], shards: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("all.tsv"), lines.concat()).unwrap();
        let write = |(shard, lines): (usize, &[String])| {
            let path = folder.path().join(format!("{shard}.tsv"));
            fs::write(&path, lines.concat()).map(|()| path).unwrap()
        };
        Self {
            shards: lines.chunks(lines.len().div_ceil(shards)).enumerate().map(write).collect(),
            folder,
        }
    }

    fn side(&self, text: String) -> PathBuf {
        let path = self.folder.path().join(format!("side{}.txt", text.len()));
        fs::write(&path, text).map(|()| path).unwrap()
    }

    fn alone(&self, task: &impl Task) -> Result<Run, Error> {
        let (path, job) = (self.folder.path().join("all.tsv"), task.job((0, 1)));
        let input = Input::read(&path, &Request::default(), job.purpose(), &Cancel::default())?;
        job.run(Arc::new(input), &mut ())
    }

    /// The first rank's run, or the error of the first that has one of its own.
    pub fn watched<O: Observer>(
        &self,
        task: &impl Task,
        [ranks, threads]: [usize; 2],
        observer: impl Fn() -> O + Sync,
    ) -> Result<Run, Error> {
        let paths: Vec<&Path> = self.shards.iter().map(PathBuf::as_path).collect();
        let mut all = on_threads(ranks, threads, |ranks| {
            let job = task.job((ranks.rank(), ranks.size()));
            let input = job.read_part(ranks, &paths, &GraphOptions::default())?;
            job.run_on(ranks, Arc::new(input), &mut observer())?.on_first(ranks)
        });
        assert!(all.iter().all(|own| own.is_ok() == all[0].is_ok()));
        all.retain(|own| !own.as_ref().is_err_and(|error| error.kind == ErrorKind::Elsewhere));
        all.swap_remove(0).map(Option::unwrap)
    }

    pub fn shared(&self, task: &impl Task, ranks: usize) -> Result<Run, Error> {
        self.watched(task, [ranks, 1], || ())
    }

    /// Both runs, after checking that the shared one is valid for the input of the other.
    fn both(&self, task: &impl Task, ranks: usize) -> [Run; 2] {
        let [alone, shared] = [self.alone(task).unwrap(), self.shared(task, ranks).unwrap()];
        assert_eq!(shared.input.names, alone.input.names);
        assert_eq!(shared.input.notes, alone.input.notes);
        let (graph, found) = (alone.input.data.graph().unwrap(), &shared.outcome.clustering);
        let checked =
            Clustering::new(graph, &shared.outcome.preferences, found.assignment().into());
        let checked = checked.unwrap();
        assert_eq!(checked.similarities(), found.similarities());
        if task.job((0, 1)).weights.is_none() {
            assert_eq!(checked.scores(), found.scores());
        }
        [alone, shared]
    }
}

pub fn with(options: Options) -> Job {
    Job { options, ..Job::default() }
}

fn netsim(run: &Run) -> f64 {
    run.outcome.clustering.scores().netsim
}

fn assert_close([alone, shared]: &[Run; 2], share: f64) {
    let [alone, shared] = [alone, shared].map(netsim);
    assert!(shared >= alone - share * alone.abs(), "{shared} for {alone}");
}

pub fn within(threshold: f64, is_distinct: bool) -> Job {
    let representatives = Representatives { threshold, is_distinct };
    Job { representatives: Some(representatives), ..Job::default() }
}

#[test]
fn ids_of_every_kind_get_the_numbers_of_one_process() {
    let names: [fn(usize) -> String; 7] = [
        |i| (i + 1).to_string(),
        |i| (3 * i).to_string(),
        |i| (i * 1_000_003).to_string(),
        |i| (i as i128 * 10i128.pow(19) - 10i128.pow(21)).to_string(),
        |i| format!("protein_{i}"),
        |i| if i == 77 { "ä".into() } else { i.to_string() },
        |i| if i % 2 == 0 { format!("x{i}") } else { i.to_string() },
    ];
    for (kind, name) in names.into_iter().enumerate() {
        for (shards, ranks) in [(1, 3), (2, 5), (7, 2)] {
            let runs = Files::new(&rings(300, 4, name), shards).both(&Job::default(), ranks);
            assert_eq!(runs[0].outcome.preferences, runs[1].outcome.preferences, "{kind}");
            assert_close(&runs, 0.005);
        }
    }
}

#[test]
fn weights_find_ids_with_leading_zeros_on_every_rank() {
    type Spelling = fn(usize) -> String;
    let spellings: [[Spelling; 2]; 3] = [
        [|i| format!("{i:03}"), |i| i.to_string()],
        [|i| format!("{:01$}", i / 2, 1 + i % 2 * 3); 2],
        [|i| if i == 0 { "0000".into() } else { i.to_string() }, |i| format!("{i}.0")],
    ];
    for [name, in_weights] in spellings {
        let files = Files::new(&rings(300, 4, name), 3);
        let path =
            files.side((0..300).map(|i| format!("{} {}\n", in_weights(i), 1 + i % 5)).collect());
        let [_, shared] = files.both(&|part| weighted(&path, part), 3);
        let found = &shared.outcome.clustering;
        let term = |i: usize| match found.assignment()[i] == i as u32 {
            true => -9.0,
            false => (1 + i % 5) as f64 * found.similarities()[i],
        };
        assert!((0..300).all(|i| shared.input.names.get(i as u32) == name(i)));
        assert!(((0..300).map(term).sum::<f64>() - netsim(&shared)).abs() < 1e-9);
    }
}

/// The smallest graph is solved exactly, the next polished, the third in one tile, and the last in many.
#[test]
fn every_question_gets_a_valid_answer_close_to_that_of_one_process() {
    for (points, width, ranks) in [(11, 1, 4), (200, 5, 3), (2000, 6, 2), (9000, 7, 3)] {
        let files = Files::new(&rings(points, width, |i| format!("p{i}")), 2);
        for preference in [Preference::Auto, Preference::MEDIAN] {
            assert_close(&files.both(&with(Options::with_preference(preference)), ranks), 0.004);
        }
        let options = Options { clusters: Some(points / 2), ..Options::with_preference(0.0) };
        let runs = files.both(&with(options), ranks);
        assert_eq!(runs[1].outcome.clustering.exemplars().len(), points / 2);
        assert_close(&runs, 0.005);

        for is_distinct in [false, true] {
            let [alone, shared] = files.both(&within(-4.0, is_distinct), ranks);
            let (graph, found) = (alone.input.data.graph().unwrap(), &shared.outcome.clustering);
            let leads = found.is_exemplar();
            let close = graph
                .triples()
                .filter(|&(i, k, s)| s >= -4.0 && leads[i as usize] && leads[k as usize]);
            let close = close.count() / 2;
            assert!(
                shared.outcome.coverage.unwrap().close_pairs == Some(close)
                    && !(is_distinct && close > 0)
            );
            assert!(found.similarities().iter().all(|&s| s >= -4.0));
            assert!(100 * found.count() <= 102 * alone.outcome.clustering.count(), "{points}");
        }
    }
}

/// Most neighbours are then ghosts. A search hides poor messages on a small graph, so their orphans count.
#[test]
fn messages_without_locality_are_as_good_as_those_of_one_process() {
    let (points, mut random) = (6000, Random::seed_from_u64(0));
    let line = |edge: usize| {
        let k = (points as f64 * random.random::<f64>().powi(3)) as usize;
        format!("{}\t{k}\t{:.7}\n", edge / 12, -random.random::<f64>())
    };
    let files = Files::new(&(0..12 * points).map(line).collect::<Vec<_>>(), 2);
    let runs = files.both(&with(Options::with_preference(-2.0)), 4);
    assert_close(&runs, 0.002);
    let [alone, shared] = runs.map(|run| run.outcome.repaired);
    assert!(shared <= 2 * alone + 10, "{shared} for {alone}");
}

#[test]
fn the_matlab_preset_takes_the_steps_of_one_process() {
    let mut lines = rings(400, 5, |i| (i + 1).to_string());
    lines.extend(rings(400, 5, |i| (400 - i).to_string()).into_iter().step_by(3));
    for (limit, ranks) in [(3, 2), (200, 5)] {
        let options = Options {
            preset: Preset::Matlab,
            noise: false,
            max_iterations: Some(limit),
            ..Options::default()
        };
        let job = Job { wants_assignments: true, ..with(options) };
        let [alone, shared] = Files::new(&lines, 1).both(&job, ranks);
        assert_eq!(alone.assignments, shared.assignments);
        assert_eq!(alone.outcome.repaired, shared.outcome.repaired);
        assert!(alone.outcome.repaired > 0 || alone.outcome == shared.outcome);
    }
}

#[test]
fn the_bound_is_above_both_results_and_as_tight() {
    let files = Files::new(&rings(600, 5, |i| i.to_string()), 1);
    for clusters in [None, Some(150)] {
        let options = Options { certify: true, clusters, ..Options::with_preference(-6.0) };
        let runs = files.both(&with(options), 3);
        let [theirs, ours] = runs.each_ref().map(|run| run.outcome.upper_bound.unwrap());
        assert!(runs.iter().all(|run| netsim(run) <= ours) && ours < theirs * 0.998, "{ours}");
    }
    let job =
        Job { options: Options { certify: true, ..Options::default() }, ..within(-3.0, false) };
    let [theirs, ours] =
        files.both(&job, 4).map(|run| run.outcome.coverage.unwrap().least_clusters.unwrap());
    assert!(theirs.abs_diff(ours) <= 1, "{ours} for {theirs}");
}

#[test]
fn files_about_the_points_reach_the_ranks_that_hold_them() {
    let (files, text) = (Files::new(&rings(500, 5, |i| format!("p{i}")), 3), Default::default());
    let named =
        |value: fn(usize) -> f64| (0..503).rev().map(|i| format!("p{i} {}\n", value(i))).collect();
    let listed = || (0..500).map(|i| format!("{}\n", 1 + i % 4)).collect();
    for side in [named(|i| (i % 5) as f64), listed()] {
        let path = files.side(side);
        let (runs, weights) = (
            files.both(&|part| weighted(&path, part), 4),
            PerPoint::read(ValueKind::WEIGHTS, &path, &text).unwrap(),
        );
        let (found, weights) = (
            &runs[1].outcome.clustering,
            weights
                .for_points(ValueKind::WEIGHTS, &runs[0].input.names, Missing::Refused)
                .unwrap()
                .values,
        );
        let term = |i: usize| {
            if found.assignment()[i] as usize == i {
                -9.0
            } else {
                weights[i] * found.similarities()[i]
            }
        };
        assert!(((0..500).map(term).sum::<f64>() - netsim(&runs[1])).abs() < 1e-9);
        assert_eq!(runs[0].notes, runs[1].notes);
        assert_close(&runs, 0.003);
    }
    let path = files.side(named(|i| -((i % 9) as f64)));
    let job = |part| Job { options: Options::with_preference(-1.0), ..preferring(&path, part) };
    let [alone, shared] = files.both(&job, 3);
    assert!(alone.outcome.preferences == shared.outcome.preferences && alone.notes == shared.notes);
    assert_eq!(shared.preference, None);

    let by_place = (0..500).map(|i| format!("{}\n", i % 3)).collect();

    for (side, is_named) in [(named(|i| (i % 3) as f64), true), (by_place, false)] {
        let path = files.side(side);
        let job = |part| {
            let priorities = PerPoint::read_part(ValueKind::PRIORITIES, &path, &text, part).ok();
            let wanted = Representatives { threshold: -3.0, is_distinct: false };
            Job { representatives: Some(wanted), priorities, ..Job::default() }
        };
        let [alone, shared] = files.both(&job, 3).map(|run| {
            let number = |k: u32| run.input.names.get(k)[1..].parse::<usize>().unwrap();
            let priority = |&k: &u32| if is_named { number(k) % 3 } else { k as usize % 3 };
            (run.outcome.clustering.exemplars().iter().map(priority).sum::<usize>(), run.notes)
        });
        assert!(100 * shared.0 >= 95 * alone.0 && shared.1 == alone.1, "{shared:?} for {alone:?}");
    }
}

#[test]
fn a_fault_that_one_rank_sees_is_told_as_one_process_tells_it() {
    let mut lines = rings(300, 4, |i| format!("p{i}"));
    lines.extend((0..300).filter(|&i| i != 123).map(|i| format!("p{i}\tp{i}\t-9\n")));
    let files = Files::new(&lines, 1);
    let check = |job: &(dyn Fn((usize, usize)) -> Job + Sync)| {
        let [alone, shared] =
            [files.alone(&job), files.shared(&job, 3)].map(|run| run.unwrap_err().message);
        assert_eq!(alone.split("; ").next(), shared.split("; ").next());
    };
    let most: String = (0..299).map(|i| format!("p{i} 2\n")).collect();
    for last in ["", "p299 -1\n", "p299 1\np4 3\n"] {
        let path = files.side(most.clone() + last);
        check(&|part| weighted(&path, part));
    }
    for text in [most + "q 1\n", "1\n2\n3\n".into()] {
        let path = files.side(text);
        check(&|part| preferring(&path, part));
    }
    check(&|_| with(Options::with_preference(Preference::Diagonal)));
    for count in [301, 2] {
        check(&|_| with(Options { clusters: Some(count), ..Options::default() }));
    }
    // In a ring of three that runs one way, two exemplars are needed and any two are close.
    let ring = ["a\tb\t1\n", "b\tc\t1\n", "c\ta\t1\n", "d\te\t1\n", "e\td\t1\n"].map(String::from);
    let error = Files::new(&ring, 1).shared(&within(0.5, true), 2).unwrap_err();
    assert!(error.message.contains("impossible") && error.message.ends_with('"'), "{error}");
}

#[test]
fn clusters_merge_into_the_groups_of_one_process() {
    let files = Files::new(&rings(1500, 6, |i| i.to_string()), 1);
    for groups in ["3", "auto"] {
        let merging = Merging {
            levels: vec![groups.parse().unwrap()],
            resolution: None,
            wants_hierarchy: true,
        };
        let [alone, shared] = files.both(&Job { merging, ..Job::default() }, 4);
        let [theirs, ours] = [&alone, &shared].map(|run| &run.groups[0]);
        assert!(ours.sizes() == [750, 450, 300] || groups == "auto" && theirs.sizes().len() > 3);
        assert!(groups == "auto" || adjusted_rand_index(theirs.labels(), ours.labels()) == Ok(1.0));
        assert_eq!(ours.sizes().iter().sum::<usize>(), ours.labels().len());
        assert_eq!(shared.hierarchy.unwrap().links().len() + 1, shared.outcome.clustering.count());
    }
}

#[test]
fn roles_hold_on_ranks_and_a_refusal_names_the_same_points() {
    let files = Files::new(&rings(3000, 10, |i| (i + 1).to_string()), 2);
    let preference = |i: usize| match i {
        _ if i.is_multiple_of(50) => "inf",
        _ if i.is_multiple_of(2) => "-9",
        _ => "-inf",
    };
    let path = files.side((0..3000).map(|i| format!("{} {}\n", i + 1, preference(i))).collect());
    let with_count = |clusters| {
        let path = &path;
        move |part| Job {
            options: Options { clusters, ..Options::default() },
            ..preferring(path, part)
        }
    };
    for clusters in [None, Some(600), Some(1500)] {
        let runs = files.both(&with_count(clusters), 3);
        let is_exemplar = runs[1].outcome.clustering.is_exemplar();
        assert!((0..3000).all(|i| preference(i) != if is_exemplar[i] { "-inf" } else { "inf" }));
        assert_close(&runs, 0.02);
    }
    let (alone, shared) =
        (files.alone(&with_count(Some(40))), files.shared(&with_count(Some(40)), 3));
    assert_eq!(alone.unwrap_err().message, shared.unwrap_err().message);
}

#[test]
fn ranks_find_the_kept_points_and_the_candidates_that_a_file_names() {
    let files = Files::new(&rings(600, 5, |i| format!("p{i}")), 2);
    let ids = |wanted: fn(&usize) -> bool| (0..600).filter(wanted).map(|i| format!("p{i}\n"));
    let keep = files.side(ids(|i| i % 150 == 0).collect());
    let candidates =
        files.side(["site\n".into()].into_iter().chain(ids(|i| i % 10 != 0)).collect());
    let job = |keep: &Path| {
        let [keep, candidates] = [keep, &candidates].map(|path| Some(Argument::File(path.into())));
        Request { keep, candidates, ..Request::default() }.job().unwrap()
    };
    for run in files.both(&job(&keep), 3) {
        let number = |&k: &u32| run.input.names.get(k)[1..].parse::<usize>().unwrap();
        let exemplars = run.outcome.clustering.exemplars().iter().map(number);
        let mut tens: Vec<_> = exemplars.filter(|i| i % 10 == 0).collect();
        tens.sort_unstable();
        assert_eq!(tens, [0, 150, 300, 450]);
    }
    let error = files.shared(&job(&files.side("p1\nq2\n".into())), 3).unwrap_err();
    assert!(error.message.contains("line 2: \"q2\" is not a point"), "{error}");
}
