//! Files in the FPS format.

use crate::{Desk, fixture};

const COVER: &str = "A2\tA2\nA2\tA1\nA2\tA3\nB2\tB2\nB2\tB1\nB2\tB3\nC1\tC1\n";

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn fingerprints_need_no_options_however_they_were_saved() {
    let clean = std::fs::read_to_string(fixture("examples/compounds.fps")).unwrap();
    let bare: String = clean.lines().skip(2).map(|line| format!("{line}\n")).collect();
    let (first, second) = clean.split_at(clean.find("00f100").unwrap());
    let desk = Desk::with(&[
        ("named.txt", &clean),
        ("bare.FPS", &bare),
        ("windows.fps", &format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n"))),
        ("mac.fps", &clean.replace('\n', "\r")),
        ("typed.fps", &bare.to_uppercase().replace('\t', "  ")),
        ("fields.fps", &bare.replace('\n', "\tCCO\t46.07\n")),
        ("joined.fps", &format!("{first}#FPS1\n#num_bits=24\n{second}")),
    ]);
    for file in
        ["named.txt", "bare.FPS", "windows.fps", "mac.fps", "typed.fps", "fields.fps", "joined.fps"]
    {
        let pairs = desk.run(&format!("cluster {file} --within 0.8 --output-format pairs"));
        assert_eq!(sorted(&pairs), sorted(COVER), "{file}");
    }
    assert!(desk.run("knn named.txt -k 1").contains("A1\tA2\t0.8\n"));
    assert!(desk.run("knn named.txt -k 1 --metric hamming").contains("A1\tA2\t-1\n"));
    let cover = desk.summary("kcenter named.txt --clusters 3");
    assert!(cover["radius"] == 1.0 / 3.0 && cover["least_radius"] == 1.0 / 6.0);
}

#[test]
fn a_model_places_new_fingerprints() {
    let table: String = [3, 20]
        .map(|bit| (0..24).map(|j| if j == bit { "1 " } else { "0 " }).collect::<String>() + "\n")
        .concat();
    let desk = Desk::with(&[("new.fps", "080000\t1\n000010\t2\n"), ("new.txt", &table)]);
    desk.run("cluster @examples/compounds.fps --within 0.8 --model m.json --silhouette");
    for (new, model) in
        [("new.fps", "m.json"), ("new.txt", "m.json"), ("new.fps", "@stored/model-v2.json")]
    {
        let assigned = desk.run(&format!("assign {new} --model {model}"));
        assert!(assigned.ends_with("1\tA2\t0\t0.2\n2\tC1\t2\t0.125\n"), "{assigned}");
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    for (text, cause) in [
        ("#FPS1\n", "holds no fingerprints"),
        ("#num_bits=16\n0f\ta\n", "line 2: this fingerprint has 2 digits, and should have 4"),
        ("0f00\ta\n0f0\tb\n", "line 2: this fingerprint has 3 digits"),
        ("0f00\ta\nb\t0f00\n", "line 2: this fingerprint has 1 digits"),
        ("0g00\ta\n", "line 1: \"0g00\" is not a fingerprint"),
        ("#num_bits=many\n", "line 1: \"many\" is not a number of bits"),
        ("#num_bits=99999999999999\n00\ta\n", "line 2: this fingerprint has 2 digits"),
        ("#num_bits=4\n1f\ta\n", "line 2: this fingerprint has a one beyond its 4 bits"),
        ("0f\ta\n0f\n", "line 2: some fingerprints have an id"),
        ("0f\ta\n1f\ta\n", "the same id"),
    ] {
        Desk::with(&[("bad.fps", text)]).fails("cluster bad.fps", 1, cause);
    }
    Desk::with(&[]).fails(
        "cluster @examples/compounds.fps --standardize",
        1,
        "cannot be standardised",
    );
}

#[test]
fn a_flag_for_graphs_is_not_passed_over() {
    let (desk, file) = (Desk::with(&[]), "@examples/compounds.fps");
    desk.fails(
        &format!("cluster {file} --distances --within 0.6"),
        2,
        "--distances or --similarities is for graphs",
    );
    desk.fails(&format!("cluster {file} --points --size 3"), 2, "--size is for graphs");
}
