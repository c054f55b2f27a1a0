//! Runs the real program under `mpirun`, or under the launcher that `MPIRUN` names.

#[path = "../../../../fixtures/stored/checkpoints.rs"]
mod checkpoints;
mod files;
#[path = "../../../../fixtures/fronts.rs"]
mod fronts;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use sparse_ap_driver::{Clustering, Options, cluster};
use sparse_ap_io::{Escape, NamedGraph, Output, read_assignment, write_graph};
use sparse_ap_job::Input;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures");

fn command(folder: &Path, ranks: usize, line: &str) -> Command {
    let mut command = Command::new(std::env::var("MPIRUN").unwrap_or("mpirun".into()));
    command.current_dir(folder).args([
        "-n",
        &ranks.to_string(),
        env!("CARGO_BIN_EXE_sparse-ap-mpi"),
        "cluster",
        "--threads",
        "1",
    ]);
    command
        .args(line.split_whitespace().map(|word| word.replace('@', FIXTURES)))
        .stdin(Stdio::null());
    command
}

fn run(folder: &Path, ranks: usize, line: &str) -> Value {
    let output =
        command(folder, ranks, &format!("{line} -o out.tsv --summary s.json")).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&fs::read(folder.join("s.json")).unwrap()).unwrap()
}

/// Each of 3,000 points, with gaps between their ids, knows 12 later ones.
fn lines() -> Vec<String> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let pairs = (0..3000).flat_map(|i| (1..=12).map(move |step| (i, (i + step) % 3000)));
    pairs.map(|(i, k)| format!("{} {} {}\n", 3 * i, 3 * k, -rng.random::<f64>())).collect()
}

#[test]
fn any_number_of_ranks_comes_close_to_one_process_from_any_input() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, lines) = (folder.path(), lines());
    fs::write(folder.join("g.txt"), lines.concat()).unwrap();
    lines.chunks(13_000).enumerate().for_each(|(shard, lines)| {
        fs::write(folder.join(format!("{shard}.txt")), lines.concat()).unwrap()
    });
    let input = Input::read(
        &folder.join("g.txt"),
        &Default::default(),
        Default::default(),
        &Default::default(),
    )
    .unwrap();
    let graph = NamedGraph {
        similarities: input.data.graph().unwrap(),
        names: &input.names,
        preferences: None,
    };
    for name in ["g.sap", "g.tsv.gz"] {
        let mut output = Output::create(&folder.join(name)).unwrap();
        write_graph(graph, &mut output, Escape::Formulas).unwrap();
        Output::commit([output]).unwrap();
    }
    for rule in ["auto", "median"] {
        let alone = cluster(
            graph.similarities,
            &Options::with_preference(rule.parse::<sparse_ap::Preference>().unwrap()),
        )
        .unwrap();
        for (ranks, input) in [
            (1, "g.txt"),
            (2, "0.txt 1.txt 2.txt"),
            (3, "g.sap"),
            (3, "g.tsv.gz"),
            (4, "g.txt"),
            (4, "2.txt 0.txt 1.txt"),
        ] {
            let summary = run(folder, ranks, &format!("{input} -p {rule}"));
            assert!(
                summary["edges"] == 72_000 && summary["preference"] == alone.preferences[0],
                "{summary}"
            );
            let assignment = read_assignment(&folder.join("out.tsv"), None, graph.names).unwrap();
            let netsim = Clustering::new(graph.similarities, &alone.preferences, assignment)
                .unwrap()
                .scores()
                .netsim;
            assert!(
                summary["netsim"] == netsim
                    && (netsim / alone.clustering.scores().netsim - 1.0).abs() < 0.001,
                "{ranks} {input} {rule}"
            );
        }
    }
}

#[test]
fn the_matlab_preset_gives_the_reference_idx() {
    let folder = tempfile::tempdir().unwrap();
    let names = [
        "all-pairs",
        "asymmetric-positive",
        "isolated-points",
        "knn-directed",
        "point-preferences",
        "orphan",
        "no-exemplar",
    ];
    for (name, ranks) in names.into_iter().zip([2, 3, 4, 2, 1, 2, 2]) {
        let reference = format!("{FIXTURES}/matlab-reference/{name}");
        let options: Value =
            serde_json::from_slice(&fs::read(format!("{reference}/run.json")).unwrap()).unwrap();
        let flags = ["maxits", "convits", "dampfact"]
            .map(|flag| format!("--{flag} {}", options[flag]))
            .join(" ");
        let input = format!(
            "@/matlab-reference/{name}/similarities.txt --preferences @/matlab-reference/{name}/preferences.txt"
        );
        let summary = run(
            folder.path(),
            ranks,
            &format!("{input} --preset matlab --nonoise --idx idx.txt {flags}"),
        );
        match fs::read(format!("{reference}/idx.txt"))
            .ok()
            .filter(|_| options.get("outcome").is_none())
        {
            Some(idx) => assert!(
                fs::read(folder.path().join("idx.txt")).unwrap() == idx
                    && summary["iterations"] == options["iterations"],
                "{name}"
            ),
            None => assert_ne!(summary["repaired"], 0),
        }
    }
}

#[test]
fn there_may_be_more_ranks_than_points() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run(folder.path(), 4, "@/cases/two-points.txt -p -40")["netsim"], -49.0);
    assert_eq!(
        run(folder.path(), 3, "@/cases/diagonal-preference.txt -p diagonal")["netsim"],
        -23.0
    );
}

#[test]
fn an_error_on_one_rank_ends_all_with_one_message() {
    let folder = tempfile::tempdir().unwrap();
    let mut lines = lines();
    lines[30_000] = "3 6 oops\n".into();
    fs::write(folder.path().join("g.txt"), lines.concat()).unwrap();
    fs::write(folder.path().join("out.tsv"), "earlier").unwrap();
    for (line, status, cause) in [
        ("g.txt -o out.tsv", 1, "g.txt, line 30001:"),
        ("g.txt --paths", 2, "--paths"),
        ("g.txt -o no/out.tsv", 1, "cannot write"),
    ] {
        let output = command(folder.path(), 3, line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status)
                && message.contains(cause)
                && message.matches("error:").count() == 1,
            "{message}"
        );
    }
    assert_eq!(fs::read(folder.path().join("out.tsv")).unwrap(), b"earlier");
}

#[test]
fn tasks_that_mpi_has_not_joined_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (name, tasks, is_refused) in [
        ("SLURM_STEP_NUM_TASKS", "4", true),
        ("OMPI_COMM_WORLD_SIZE", "2", true),
        ("SLURM_STEP_NUM_TASKS", "1", false),
        ("SLURM_NTASKS", "4", false),
    ] {
        let mut task = Command::new(env!("CARGO_BIN_EXE_sparse-ap-mpi"));
        task.args(["cluster", &format!("{FIXTURES}/cases/two-points.txt"), "-o", name]);
        let output = task.current_dir(&folder).env(name, tasks).output().unwrap();
        let is_told = String::from_utf8_lossy(&output.stderr).contains("MPI has not joined them");
        let facts = [is_told, !output.status.success(), !folder.path().join(name).exists()];
        assert_eq!(facts, [is_refused; 3], "{name}={tasks}");
    }
}

#[test]
fn a_job_resumes_after_a_rank_is_killed() {
    let graph = "@/matlab-reference/knn-directed/similarities.txt --details d.csv";
    // Only a checkpoint of the bound has more than 32 bytes for each of a rank's 1,500 points and more.
    for (line, least_bytes) in [
        (format!("{graph} --preset matlab --maxits 1000 --convits 1000"), 0),
        (format!("{graph} --maxits 300 --convits 300"), 0),
        ("g.txt --details d.csv --certify".into(), 52_000),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("g.txt"), lines().concat()).unwrap();
        let results = || ["out.tsv", "d.csv"].map(|name| fs::read(folder.join(name)).unwrap());
        let (bound, expected) = (run(folder, 2, &line)["upper_bound"].take(), results());
        let line = format!("{line} --checkpoint {}", folder.join("state").display());
        let mut job = command(folder, 2, &format!("{line} --checkpoint-every 0"));
        let mut job = job.stdout(Stdio::null()).spawn().unwrap();
        let is_saved =
            |name| fs::metadata(folder.join(name)).is_ok_and(|file| file.len() > least_bytes);
        while !["state.0.1", "state.1.1"].into_iter().all(is_saved) {
            assert!(job.try_wait().unwrap().is_none(), "{line}");
            std::thread::yield_now();
        }
        let mut kill = Command::new("pkill");
        assert!(
            kill.args(["-KILL", "--newest", "-f"])
                .arg(folder.join("state"))
                .status()
                .unwrap()
                .success()
        );
        assert!(!job.wait().unwrap().success());
        let summary = run(folder, 2, &format!("{line} --resume"));
        assert!(
            summary["notes"].to_string().contains("resumed") && results() == expected,
            "{line}"
        );
        assert_eq!(summary["upper_bound"], bound);
    }
}

#[test]
fn ranks_agree_with_the_table_of_all_fronts() {
    let folder = tempfile::tempdir().unwrap();
    for case in fronts::cases() {
        let line = fronts::prepare(&case, folder.path());
        if let Some(cause) = case["refused_by_ranks"].as_str() {
            let output = command(folder.path(), 2, &line).output().unwrap();
            assert!(String::from_utf8_lossy(&output.stderr).contains(cause));
        } else {
            let summary = run(folder.path(), 2, &line);
            fronts::assert_as_expected(
                &case,
                &fronts::with_table(summary, &folder.path().join("out.tsv")),
            );
        }
    }
    assert_eq!(run(folder.path(), 2, "@/cases/marked-directed.txt -p -10")["netsim"], -21.0);
}

#[test]
fn the_checkpoints_of_version_1_resume() {
    let (folder, stored) =
        (tempfile::tempdir().unwrap(), format!("{FIXTURES}/stored/checkpoints-v1"));
    for file in fs::read_dir(&stored).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let runs: Vec<Value> =
        serde_json::from_slice(&fs::read(format!("{stored}/runs.json")).unwrap()).unwrap();
    for stored in runs.iter().filter(|run| run["ranks"] == 2) {
        let [arguments, name] =
            ["arguments", "checkpoint"].map(|key| stored[key].as_str().unwrap());
        let resume = || run(folder.path(), 2, &format!("{arguments} --checkpoint {name} --resume"));
        let summary = resume();
        // What that run saved is of today's version, with the parts of the first.
        assert_eq!(resume()["netsim"], summary["netsim"], "{name}");
        assert!(summary["notes"].to_string().contains("resumed"), "{name}");
        let netsim = |run: &Value| run["netsim"].as_f64().unwrap();
        if arguments.contains("matlab") {
            assert_eq!(
                [&summary["netsim"], &summary["iterations"]],
                [&stored["netsim"], &stored["iterations"]],
                "{name}"
            );
        } else {
            assert_eq!(summary["preference"], stored["preference"], "{name}");
            assert!(netsim(&summary) > 1.01 * netsim(stored), "{name}: {summary}");
        }
    }
}

#[test]
fn the_checkpoints_of_version_3_resume() {
    let folder = tempfile::tempdir().unwrap();
    checkpoints::assert_all_resume(folder.path(), 2, |line| run(folder.path(), 2, line));
}

#[test]
fn conditions_and_listed_ids_hold_on_every_rank() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, lines) = (folder.path(), lines());
    let is_kept =
        |line: &&String| line.split(' ').nth(2).unwrap().trim().parse::<f64>().unwrap() > -0.5;
    let kept = lines.iter().filter(is_kept).count();
    fs::write(folder.join("g.txt"), lines.concat()).unwrap();
    fs::write(folder.join("ids"), (0..9000).rev().map(|id| format!("{id}\n")).collect::<String>())
        .unwrap();
    let summary = run(folder, 3, "g.txt --where 3>-0.5 --ids ids");
    assert!(summary["points"] == 9000 && summary["edges"] == 2 * kept, "{summary}");
    assert!(
        summary["notes"].to_string().contains(&format!("leaves out {} rows", lines.len() - kept))
    );
}

#[test]
fn an_update_keeps_the_numbers_of_clusters_and_groups() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, lines) = (folder.path(), lines());
    let rows = || -> Vec<Vec<String>> {
        let table = fs::read_to_string(folder.join("out.tsv")).unwrap();
        table.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
    };
    fs::write(folder.join("old.txt"), lines[..34_000].concat()).unwrap();
    let clusters = run(folder, 2, "old.txt --merge-to 6")["clusters"].as_u64().unwrap();
    let old = rows();
    fs::rename(folder.join("out.tsv"), folder.join("old.tsv")).unwrap();
    let gone = &old[0][1];
    let is_left = |line: &&String| line.split(' ').all(|id| id != gone);
    fs::write(folder.join("new.txt"), String::from_iter(lines.iter().filter(is_left).cloned()))
        .unwrap();
    for ranks in [1, 3] {
        let summary = run(folder, ranks, "new.txt --merge-to 6 --keep old.tsv");
        assert_eq!([&summary["kept"], &summary["dropped"]], [clusters - 1, 1]);
        let new = rows();
        let left = old.iter().filter(|row| row[0] != *gone).zip(&new);
        assert!(left.clone().all(|(then, now)| then[0] != then[1] || then[..3] == now[..3]));
        assert!(left.filter(|(then, now)| then[4] == now[4]).count() * 100 > old.len() * 98);
        let highest = new.iter().map(|row| row[2].parse::<u64>().unwrap()).max().unwrap();
        assert_eq!(highest + 1, clusters + summary["added"].as_u64().unwrap());
    }
}
