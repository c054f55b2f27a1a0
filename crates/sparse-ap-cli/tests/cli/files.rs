//! Nothing is lost: outputs are whole or untouched, and runs can be resumed.

use std::fs;
use std::process::Stdio;

use crate::{Desk, fixture};

const GRAPH: &str = "@matlab-reference/knn-directed/similarities.txt";

#[test]
fn a_failed_run_leaves_earlier_files_whole() {
    let desk = Desk::with(&[("g.txt", "1 2 1\n2 1 oops\n1 3 1\n"), ("out.tsv", "earlier")]);
    desk.fails("cluster g.txt -o out.tsv", 1, "line 2");
    desk.fails("cluster g.txt -o no/such/folder.tsv", 1, "cannot write");
    desk.fails("cluster g.txt -o ./g.txt", 1, "never replaces");
    desk.fails("cluster g.txt -o out.tsv --idx out.tsv", 1, "two outputs");
    assert_eq!(
        (desk.read("out.tsv"), fs::read_dir(&desk.0).unwrap().count()),
        ("earlier".into(), 2)
    );
}

#[test]
fn a_page_that_breaks_the_parquet_library_gives_one_line() {
    let output =
        Desk::with(&[]).command("cluster @malformed/delta-lengths.parquet").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.lines().count() == 1, "{message}");
    assert!(message.contains("the Parquet data are corrupt"), "{message}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_replaces_nothing_and_neither_do_links_and_pipes() {
    let desk = Desk::with(&[("out.tsv", "earlier")]);
    let shell = |script: &str| {
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_sparse-ap"), &fixture(&GRAPH[1..])];
        std::process::Command::new("sh").current_dir(&desk.0).args(arguments).output().unwrap()
    };
    // The table fits in these 16 kB, and the report does not.
    let full = shell(r#"trap '' XFSZ; ulimit -f 32; "$0" cluster "$1" -o out.tsv --report r.html"#);
    let message = String::from_utf8_lossy(&full.stderr);
    assert!(full.status.code() == Some(1) && message.contains("r.html"), "{message}");
    assert_eq!(desk.read("out.tsv"), "earlier");
    std::os::unix::fs::symlink("out.tsv", desk.path("link.tsv")).unwrap();
    desk.run(&format!("cluster {GRAPH} -o link.tsv"));
    assert!(desk.path("link.tsv").is_symlink());
    let piped = shell(r#"mkfifo pipe; cat pipe & "$0" cluster "$1" -o pipe; wait"#);
    assert!(desk.read("out.tsv").as_bytes() == piped.stdout && !desk.path("pipe").is_file());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = desk.command(&format!("cluster {GRAPH}")).stdout(writer).output().unwrap();
    assert!(closed.status.success() && closed.stderr.is_empty());
}

#[cfg(unix)]
#[test]
fn a_run_resumes_after_ctrl_c_and_after_a_kill() {
    let line =
        format!("cluster {GRAPH} --preset matlab --maxits 6000 --convits 6000 --details d.csv -q");
    let desk = Desk::with(&[]);
    let expected = (desk.run(&line), desk.read("d.csv"));
    for (signal, status) in [("-INT", Some(130)), ("-KILL", None)] {
        let desk = Desk::with(&[]);
        let mut child = desk
            .command(&format!("{line} --checkpoint c --checkpoint-every 0"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !desk.path("c").exists() {
            std::thread::yield_now();
        }
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
        desk.fails(&format!("{line} --checkpoint c --resume --seed 1"), 1, "other options");
        desk.fails(&format!("{line} --checkpoint c --resume -p -3"), 1, "other input");
        assert_eq!(
            (desk.run(&format!("{line} --checkpoint c --resume")), desk.read("d.csv")),
            expected
        );
    }
}

#[test]
fn the_checkpoints_of_version_1_resume() {
    for (name, options) in [("matlab", "--preset matlab --nonoise"), ("default", "--maxits 30")] {
        let (desk, line) = (
            Desk::with(&[]),
            format!("cluster @cases/radius-cutoff.txt --directed -p -25 {options}"),
        );
        let mut bytes = fs::read(fixture(&format!("stored/checkpoint-{name}-v1"))).unwrap();
        fs::write(desk.path("c"), &bytes).unwrap();
        assert_eq!(desk.run(&format!("{line} --checkpoint c --resume")), desk.run(&line));
        *bytes.iter_mut().nth_back(9).unwrap() ^= 1;
        fs::write(desk.path("c"), &bytes).unwrap();
        desk.fails(&format!("{line} --checkpoint c --resume"), 1, "checksum");
    }
}

#[test]
fn version_1_checkpoints_of_every_stage_resume() {
    let folder = fixture("stored/checkpoints-v1");
    let runs: Vec<serde_json::Value> =
        serde_json::from_slice(&fs::read(format!("{folder}/runs.json")).unwrap()).unwrap();
    for run in runs.iter().filter(|run| run["ranks"] == 1) {
        let (desk, name) = (Desk::with(&[]), run["checkpoint"].as_str().unwrap());
        fs::copy(format!("{folder}/{name}"), desk.path("c")).unwrap();
        let arguments = run["arguments"].as_str().unwrap();
        let summary = desk.summary(&format!(
            "cluster @stored/checkpoints-v1/{arguments} --checkpoint c --resume"
        ));
        assert!(summary["notes"].to_string().contains("resumed"), "{name}");
        let netsim = |run: &serde_json::Value| run["netsim"].as_f64().unwrap();
        if arguments.contains("matlab") {
            assert_eq!(
                [&summary["netsim"], &summary["iterations"]],
                [&run["netsim"], &run["iterations"]],
                "{name}"
            );
        } else if arguments.contains("--clusters") {
            assert_eq!(summary["clusters"], run["clusters"]);
        } else {
            assert_eq!(summary["preference"], run["preference"], "{name}");
            assert!(netsim(&summary) > 1.01 * netsim(run), "{name}: {summary}");
        }
        // What the resumed run saved is of today's version, and still this job's.
        let again = desk.summary(&format!(
            "cluster @stored/checkpoints-v1/{arguments} --checkpoint c --resume"
        ));
        assert_eq!(
            [&again["netsim"], &again["iterations"]],
            [&summary["netsim"], &summary["iterations"]],
            "{name}"
        );
    }
}

#[test]
fn version_2_checkpoints_resume() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/stored");
    for (name, arguments, netsim) in [
        ("searching", "--effort 2", -132787.23999999987),
        ("matlab", "--preset matlab --nonoise", -41832.10000000001),
    ] {
        let desk = Desk::with(&[]);
        fs::copy(format!("{stored}/checkpoints-v2/{name}"), desk.path("c")).unwrap();
        let graph = "@/stored/checkpoints-v1/small.txt.gz";
        let summary = desk.summary(&format!("cluster {graph} {arguments} --checkpoint c --resume"));
        assert!(summary["notes"].to_string().contains("resumed") && summary["netsim"] == netsim);
    }
}

#[test]
fn version_3_checkpoints_of_every_kind_resume() {
    let desk = Desk::with(&[]);
    desk.run("convert @stored/checkpoints-v1/small.txt.gz small.mtx");
    crate::checkpoints::assert_all_resume(desk.0.path(), 1, |line| {
        desk.summary(&format!("cluster {line}"))
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_hangup_under_nohup_is_ignored_and_a_kill_leaves_no_hidden_file() {
    let desk = Desk::with(&[("out.tsv", "earlier")]);
    let endless = desk.command(&format!("cluster {GRAPH} --preset matlab --maxits 999999999 --convits 999999999 -q -o out.tsv --checkpoint c --checkpoint-every 0"));
    let mut nohup = std::process::Command::new("nohup");
    let mut child = nohup
        .arg(endless.get_program())
        .args(endless.get_args())
        .current_dir(&desk.0)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    for _ in 0..5 {
        while fs::remove_file(desk.path("c")).is_err() {
            assert!(child.try_wait().unwrap().is_none());
        }
        std::process::Command::new("kill")
            .args(["-HUP", &child.id().to_string()])
            .status()
            .unwrap();
    }
    child.kill().unwrap();
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap()), Some(9));
    // Where drafts need a name, the next run removes them.
    desk.run(&format!("cluster {GRAPH} -o out.tsv --checkpoint c"));
    let mut names: Vec<_> =
        fs::read_dir(&desk.0).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["c", "out.tsv"]);
}

#[test]
fn a_file_is_in_the_format_that_its_name_promises() {
    let desk = Desk::with(&[]);
    desk.run(&format!("cluster {GRAPH} --linkage l.npy --idx i.npy --details-idx d.npy"));
    for name in ["l.npy", "i.npy", "d.npy"] {
        assert!(fs::read(desk.path(name)).unwrap().starts_with(b"\x93NUMPY"));
    }
    for option in [
        "--linkage x.parquet",
        "--newick x.npy",
        "--summary x.mat",
        "--report x.pdf",
        "--details x.xlsx",
        "-o x.npz",
        "--plot x.txt",
    ] {
        desk.fails(&format!("cluster {GRAPH} {option}"), 2, "cannot be written as");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_allocation_says_how_much_was_needed() {
    let rows: String = (0..10_000).map(|i| format!("{i}.5,1.5\n")).collect();
    // Few edges, but so many points that their own arrays do not fit.
    let sparse = "%%MatrixMarket matrix coordinate real general\n9000000 9000000 1\n1 2 -1.5\n";
    let desk = Desk::with(&[("x.csv", &rows), ("x.mtx", sparse)]);
    for (arguments, kilobytes, cause) in [
        ("x.csv --points --preset matlab", 1_000_000, "00 MB are needed"),
        ("x.csv --points --within 1e7", 1_000_000, " MB are needed"),
        ("x.mtx", 500_000, " MB are needed"),
    ] {
        let script = format!("ulimit -v {kilobytes}; exec \"$0\" cluster {arguments} --threads 2");
        let output = std::process::Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_sparse-ap")])
            .current_dir(&desk.0)
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains(cause),
            "{arguments}: {message}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_any_step_with_status_130_and_publishes_nothing() {
    let endless = format!("{GRAPH} --preset matlab --maxits 999999999 --convits 999999999");
    for (input, signal) in [("-", "-INT"), ("-", "-TERM"), (&*endless, "-TERM")] {
        let desk = Desk::with(&[("out.tsv", "earlier")]);
        let mut command = desk.command(&format!("cluster {input} -o out.tsv --checkpoint c"));
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The pipe stays open, so reading never ends. It takes this much only once reading has begun.
        let mut pipe = child.stdin.take().unwrap();
        if input == "-" {
            std::io::Write::write_all(&mut pipe, "1 2 -1\n".repeat(200_000).as_bytes()).unwrap();
        }
        while input != "-" && !desk.path("c").exists() {
            assert!(child.try_wait().unwrap().is_none());
        }
        std::process::Command::new("kill")
            .args([signal, &child.id().to_string()])
            .status()
            .unwrap();
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(130) && message.contains("--resume"), "{message}");
        assert_eq!(desk.read("out.tsv"), "earlier");
    }
}
