//! `--paths` and `--groups`, on chains whose answers can be worked out by hand.

use crate::Desk;

/// Points 0 to `last` in a row, with `value` after each pair of ids.
fn chain(last: u32, value: &str) -> String {
    (0..last).map(|i| format!("p{i} p{} {value}\n", i + 1)).collect()
}

#[test]
fn each_kind_of_value_has_its_length() {
    // The middle of five points has two others at one step, and two at two steps.
    for (text, flags, dpsim) in [
        (chain(4, ""), "", -6.0),
        (chain(4, "1"), "--similarities", -6.0),
        (chain(4, "4"), "--distances", -24.0),
        (chain(4, "-4"), "", -24.0),
        (chain(4, "4"), "--distances --squared", -40.0),
        (chain(4, "0.75") + "p2 twin 1\n", "--similarities", 2.0 * 0.75 + 2.0 * 0.0 + 1.0),
        (chain(4, "46") + "p2 twin 50\n", "--similarities", 2.0 * 46.0 + 2.0 * 34.0 + 50.0),
        (chain(4, ""), "--directed", -10.0),
    ] {
        let desk = Desk::with(&[("g.txt", &text)]);
        let summary = desk.summary(&format!("cluster g.txt --paths --clusters 1 {flags}"));
        assert_eq!(summary["dpsim"], dpsim, "{flags} {text}");
    }
}

#[test]
fn every_command_follows_the_paths() {
    let desk = Desk::with(&[("g.txt", &chain(998, "4"))]);
    let input = "g.txt --distances --paths --squared";
    // Three runs of 333 points: twice the squares of 2, 4, ... 332 each.
    let best = -3.0 * 8.0 * (1..=166).map(|step| f64::from(step * step)).sum::<f64>();
    let summary = desk.summary(&format!("cluster {input} --clusters 3 -o ours.tsv"));
    assert!(summary["dpsim"].as_f64().unwrap() > 1.001 * best, "{summary}");
    let compared = desk.summary(&format!("compare {input} ours.tsv ours.tsv -p 0"));
    assert_eq!(
        (&compared["verdict"], &compared["dpsim"]),
        (&"identical".into(), &summary["dpsim"])
    );
    assert_eq!(desk.run(&format!("sweep {input} -p -1e9,-1e5")).lines().count(), 3);
    assert_eq!(desk.summary(&format!("kcenter {input} --clusters 2"))["radius"], 998.0 * 998.0);
    assert_eq!(desk.summary(&format!("kcenter {input} --radius 996004"))["clusters"], 2);
    assert_eq!(desk.summary(&format!("info {input}"))["fewest_clusters"]["found"], 1);
    // Half of all pairs are more than 293 steps apart.
    assert_eq!(desk.summary(&format!("cluster {input}"))["preference"], -586.0 * 586.0);

    let saving = format!("cluster {input} --clusters 7 --checkpoint state --checkpoint-every 0");
    assert_eq!(desk.run(&saving), desk.run(&format!("{saving} --resume")));
    desk.fails(&format!("{saving} --resume").replace("--squared", ""), 1, "checkpoint");
}

#[test]
fn what_paths_cannot_do_is_named() {
    let desk = Desk::with(&[
        ("g.txt", &(chain(9, "") + "a b\n")),
        ("negative.txt", "a b 1\nb c -2\n"),
        ("t.csv", "1,2\n3,5\n4,4\n"),
    ]);
    desk.fails("cluster g.txt --clusters 2", 1, "--paths");
    desk.fails(
        "cluster g.txt --paths --clusters 1",
        1,
        "ask for at least 2, or link them by more edges",
    );
    desk.fails("cluster g.txt --clusters 1", 1, "even along paths, its 2 components");
    desk.fails("kcenter negative.txt --clusters 1", 1, "lengths of similarities, give --paths");
    assert!(desk.summary("kcenter g.txt --clusters 2")["notes"].to_string().contains("length 1"));
    desk.fails("cluster negative.txt --distances --paths", 1, "is -2");
    desk.fails("cluster g.txt --squared", 2, "--paths");
    desk.fails("cluster t.csv --points --paths", 2, "--neighbors");
    desk.fails("convert g.txt --paths g.sap", 2, "paths");
}

#[test]
fn each_group_has_its_middle_as_its_exemplar() {
    let other = chain(20, "2").replace('p', "q");
    let rows: String = (0..21).chain(100..141).map(|x| format!("{x},{x},0\n")).collect();
    let desk =
        Desk::with(&[("g.txt", &(other + &chain(40, "1"))), ("t.csv", &format!("id,x,y\n{rows}"))]);
    for (input, [large, small]) in [
        ("g.txt --distances", ["p20", "q10"]),
        ("g.txt --distances --paths", ["p20", "q10"]),
        ("t.csv --points --id-column id", ["120", "10"]),
    ] {
        desk.run(&format!("cluster {input} --merge-to 2 --groups groups.csv"));
        let expected = format!("group,exemplar,size\n0,{large},41\n1,{small},21\n");
        assert_eq!(desk.read("groups.csv"), expected, "{input}");
    }
}
