//! What the ranks read and write, beside the command in one process.

use std::fs;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::{command, run};

fn alone(folder: &Path, line: &str) {
    let words = line.split_whitespace().map(|word| word.replace('~', &folder.to_string_lossy()));
    let words = ["sparse-ap".into(), "-q".into()].into_iter().chain(words);
    assert_eq!(sparse_ap_cli::main(words.map(Into::into)), 0, "{line}");
}

/// Each of 400 points knows 6 near ones, by values that never tie and whose sums are exact.
fn edges() -> Vec<(usize, usize, f64)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let pairs = (0..400).flat_map(|i| [1, 2, 3, 397, 398, 399].map(|step| (i, (i + step) % 400)));
    let mut value = || f64::from(rng.random_range(1 << 20..1 << 28)) / f64::from(1 << 20);
    pairs.map(|(i, k)| (i * 37 % 400, k * 37 % 400, value())).collect()
}

/// The MATLAB preset has one result, so every file must be that of one process.
#[test]
fn the_files_of_the_ranks_are_those_of_one_process() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let names: [fn(usize) -> String; 2] =
        [|i| (i + 1).to_string(), |i| format!("{}{i}", ["p", "=a,", "ü "][i % 3])];
    for (name, ranks) in names.into_iter().zip([2, 3]) {
        let lines = edges().into_iter().map(|(i, k, s)| format!("{}\t{}\t{s}\n", name(i), name(k)));
        fs::write(folder.join("g.tsv"), lines.collect::<String>()).unwrap();
        for outputs in [
            "-o ~.tsv --exemplars ~.csv --idx ~.txt",
            "-o ~.json --exemplars ~.parquet --idx ~.npy",
            "-o ~.parquet --exemplars ~.json",
            "-o ~.tsv --output-format pairs",
            "-o ~.tsv --output-format lines --raw-names",
            "-o ~.csv --details-idx ~.npy --sizes-plot ~.svg",
        ] {
            let input = "~/g.tsv --preset matlab --nonoise -p -100";
            alone(folder, &format!("cluster {input} {}", outputs.replace('~', "~/one")));
            let line = format!("{} {}", input.replace("~/", ""), outputs.replace('~', "all"));
            assert!(command(folder, ranks, &line).output().unwrap().status.success(), "{line}");
            for end in outputs.split(' ').filter_map(|word| word.strip_prefix('~')) {
                let [one, all] =
                    ["one", "all"].map(|run| fs::read(folder.join(run.to_owned() + end)));
                assert!(one.unwrap() == all.unwrap(), "{end} of {outputs}");
            }
        }
    }
}

fn reading(summary: &Value) -> [&Value; 4] {
    ["points", "edges", "preference", "notes"].map(|key| &summary[key])
}

fn read_alone(folder: &Path, line: &str) -> Value {
    alone(folder, &format!("cluster {line} -o ~/one.tsv --summary ~/one.json"));
    serde_json::from_slice(&fs::read(folder.join("one.json")).unwrap()).unwrap()
}

fn points(path: &Path) -> Vec<String> {
    let table = fs::read_to_string(path).unwrap();
    table.lines().map(|line| line.split('\t').next().unwrap().into()).collect()
}

#[test]
fn blast_shards_parquet_and_stored_names_are_read_as_by_one_process() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let hit = |(i, k, s): &(usize, usize, f64)| {
        format!(
            "sp|{i}\tsp|{k}\t{:.1}\t120\t3\t0\t1\t120\t1\t120\t1e-{}\t{s:.1}\n",
            s / 2.6,
            i % 50 + 3
        )
    };
    let shards: Vec<String> =
        edges().chunks(900).map(|hits| hits.iter().map(hit).collect()).collect();
    fs::write(folder.join("all.m8"), shards.concat()).unwrap();
    fs::create_dir(folder.join("table")).unwrap();
    for (shard, text) in shards.iter().enumerate() {
        fs::write(folder.join(format!("{shard}.m8")), text).unwrap();
        alone(folder, &format!("convert ~/{shard}.m8 --directed ~/table/part-{shard}.parquet"));
    }
    alone(folder, "convert ~/all.m8 ~/all.sap");
    let weights: String = (0..405).map(|i| format!("sp|{i}\t{}\n", i % 4)).collect();
    fs::write(folder.join("w.tsv"), weights).unwrap();
    let filter = "--where pident>=30 --where evalue<1e-9 --undirected";
    for (one, all, ranks) in [
        (format!("~/all.m8 {filter}"), format!("0.m8 1.m8 2.m8 {filter}"), 2),
        ("~/all.m8 --within 60".into(), "0.m8 1.m8 2.m8 --within 60".into(), 4),
        ("~/table".into(), "table".into(), 2),
        ("~/table".into(), "table".into(), 4),
        ("~/table/part-1.parquet".into(), "table/part-1.parquet".into(), 2),
        ("~/all.sap --weights ~/w.tsv".into(), "all.sap --weights w.tsv".into(), 3),
    ] {
        assert_eq!(reading(&read_alone(folder, &one)), reading(&run(folder, ranks, &all)), "{all}");
        assert_eq!(points(&folder.join("one.tsv")), points(&folder.join("out.tsv")), "{all}");
    }
}

#[test]
fn groups_reach_the_table_and_the_report() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let both = edges()
        .into_iter()
        .flat_map(|(i, k, s)| ["a", "b"].map(|set| format!("{set}{i} {set}{k} {s}\n")));
    fs::write(folder.join("g.txt"), both.collect::<String>()).unwrap();
    for more in ["", "--report r.html --newick t.nwk"] {
        let summary = run(folder, 3, &format!("g.txt --similarities --merge-to 2,1000 {more}"));
        // The two components are alike, and hold all edges.
        assert!((summary["modularity"].as_f64().unwrap() - 0.5).abs() < 1e-9);
        assert!(summary["groups"] == 2 && summary["groups2"].as_u64() > Some(2), "{summary}");
        assert!(summary["notes"].to_string().contains("at level 2, 1000 groups cannot be made"));
        let table = fs::read_to_string(folder.join("out.tsv")).unwrap();
        assert!(table.lines().next().unwrap().ends_with("\tgroup\tgroup2"));
        let ends = table.lines().skip(1).map(|line| (&line[..1], line.split('\t').nth(4)));
        let ends: std::collections::BTreeSet<_> = ends.collect();
        assert!(ends.len() == 2 && ends.first().unwrap().1 != ends.last().unwrap().1, "{ends:?}");
    }
    assert!(fs::read_to_string(folder.join("r.html")).unwrap().contains("800 points. Their simil"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_ends_all_ranks_with_one_message() {
    let folder = tempfile::tempdir().unwrap();
    let line = |i: u32| format!("p{i:0>200} p{:0>200} -{}.5\n", i + 1, i % 7);
    fs::write(folder.path().join("g.txt"), (0..70_000).map(line).collect::<String>()).unwrap();
    // These 16 MB hold MPI's own files, but not the table.
    let script = r#"trap '' XFSZ; ulimit -f 32768; exec "$0" cluster g.txt -p 0 -o out.tsv"#;
    let mut command =
        std::process::Command::new(std::env::var("MPIRUN").unwrap_or("mpirun".into()));
    command.args(["-n", "2", "sh", "-c", script, env!("CARGO_BIN_EXE_sparse-ap-mpi")]);
    let output = command.current_dir(&folder).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.lines().count() == 1, "{message}");
    assert!(message.contains("out.tsv") && !folder.path().join("out.tsv").exists(), "{message}");
}
