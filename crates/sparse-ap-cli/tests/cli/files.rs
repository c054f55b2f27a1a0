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

#[cfg(target_os = "linux")]
#[test]
fn links_devices_and_pipes_are_written_to_and_not_replaced() {
    let desk = Desk::with(&[("out.tsv", "earlier")]);
    desk.fails(&format!("cluster {GRAPH} -o out.tsv --idx /dev/full"), 1, "No space");
    assert_eq!(desk.read("out.tsv"), "earlier");
    std::os::unix::fs::symlink("out.tsv", desk.path("link.tsv")).unwrap();
    desk.run(&format!("cluster {GRAPH} -o link.tsv"));
    assert!(desk.path("link.tsv").is_symlink());
    assert_eq!(desk.read("out.tsv"), desk.run(&format!("cluster {GRAPH} -o /dev/stdout")));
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
