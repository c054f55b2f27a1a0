//! Several levels of groups, their central points, and the groups of new points.

use crate::Desk;
use crate::fronts::column;

use serde_json::{Value, json};

const SIZES: [usize; 4] = [9, 7, 5, 3];

/// For each point from 1, its clique.
fn cliques() -> Vec<usize> {
    (0..4).flat_map(|clique| vec![clique; SIZES[clique]]).collect()
}

/// Four cliques, of which a weak edge links the first two, and another the last two.
fn desk() -> Desk {
    let (cliques, mut edges) = (cliques(), String::from("9 10 0.01\n21 22 0.01\n"));
    for (i, k) in (0..cliques.len()).flat_map(|i| (0..i).map(move |k| (i, k))) {
        if cliques[i] == cliques[k] {
            edges += &format!("{} {} 1\n", i + 1, k + 1);
        }
    }
    Desk::with(&[("g.txt", &edges), ("kept.txt", "2\n11\n18\n23\n")])
}

const RUN: &str = "cluster g.txt --similarities --undirected --clusters 4 --keep kept.txt";

#[test]
fn each_level_has_its_column_in_the_given_order() {
    let desk = desk();
    let summary = desk.summary(&format!(
        "{RUN} --merge-to 2,4 -o r.tsv --exemplars e.tsv --groups g.tsv --report r.html"
    ));
    let cells = |file: &str, heading| column(&desk.path(file), heading);
    assert_eq!(cells("r.tsv", "group"), Value::from_iter(cliques().iter().map(|own| own / 2)));
    assert_eq!(cells("r.tsv", "group2"), json!(cliques()));
    assert_eq!(cells("e.tsv", "group"), json!([0, 0, 1, 1]));
    assert_eq!(cells("e.tsv", "group2"), json!([0, 1, 2, 3]));
    assert_eq!(cells("g.tsv", "level"), json!([1, 1, 2, 2, 2, 2]));
    assert_eq!(cells("g.tsv", "size"), json!([16, 8, 9, 7, 5, 3]));
    assert!(summary["groups"] == 2 && summary["groups2"] == 4);
    let expected = 1.0 - (57.01f64.powi(2) + 13.01f64.powi(2)) / 70.02f64.powi(2);
    assert!((summary["modularity"].as_f64().unwrap() - expected).abs() < 1e-12);
    assert!(desk.read("r.html").contains(&format!("modularity of the groups is {expected:.3}")));
    let notes = desk.summary(&format!("{RUN} --merge-to 1,2,25"))["notes"].to_string();
    assert!(notes.contains("at level 1, no edge links") && !notes.contains("level 2"), "{notes}");
    assert!(notes.contains("at level 3, 25 groups cannot be made from 24 points"), "{notes}");
}

#[test]
fn a_higher_resolution_gives_more_groups() {
    let desk = desk();
    let [coarse, usual] = [1e-6, 1.0].map(|resolution| {
        desk.summary(&format!("{RUN} --merge-to auto --resolution {resolution}"))["groups"].clone()
    });
    assert!(coarse == 2 && usual == 4, "{coarse} and {usual}");
}

#[test]
fn options_of_groups_that_would_do_nothing_are_refused() {
    let (desk, many) = (desk(), format!("--merge-to {}", ["2"; 33].join(",")));
    for (flags, cause) in [
        ("--resolution 2", "--resolution needs --merge-to"),
        ("--merge-to 2,4 --resolution 2", "needs an auto among the levels of --merge-to"),
        ("--merge-to auto --resolution 0", "--resolution must be a finite number above 0"),
        ("--merge-to auto --resolution -1", "above 0, but is -1"),
        ("--merge-to auto --resolution inf", "above 0, but is inf"),
        ("--merge-to auto --resolution nan", "above 0, but is NaN"),
        ("--merge-to 2,,4", "\"\""),
        (&many, "at most 32 levels"),
        ("--priority kept.txt", "--priority needs --within"),
        ("--priority kept.txt --merge-to 2", "--merge-to and --groups"),
    ] {
        desk.fails(&format!("cluster g.txt {flags}"), 2, cause);
    }
}

#[test]
fn a_result_with_levels_is_read_in_every_format() {
    let desk = desk();
    std::fs::write(desk.path("new.txt"), "a 18 0.9\na 2 0.6\nb 11 0.7\nc 23 0.1\n").unwrap();
    for result in ["r.tsv", "r.csv.gz", "r.json", "r.parquet", "r.mat"] {
        desk.run(&format!("{RUN} --merge-to 2,4 -o {result}"));
        assert_eq!(
            desk.run(&format!("assign new.txt --result {result} --similarities --within 0.5")),
            "point\texemplar\tcluster\tsimilarity\tgroup\tgroup2\n\
             a\t18\t2\t0.9\t1\t2\nb\t11\t1\t0.7\t0\t1\nc\t\t\tNaN\t\t\n"
        );
        assert_eq!(desk.run(&RUN.replace("kept.txt", result)), desk.run(RUN));
        desk.run(&format!("compare g.txt {result} --similarities --undirected -p -1"));
    }
}

#[test]
fn a_group_without_an_exemplar_gets_a_note_and_no_new_point() {
    let desk = Desk::with(&[
        ("r.csv", "point,exemplar,group,group2,group3\nb,a,0,1,x\na,a,0,0,y\nc,d,1,1,z\n"),
        ("new.txt", "m a 1\nn d 1\n"),
    ]);
    let summary = desk.summary("assign new.txt --result r.csv --similarities -o out.csv");
    assert!(summary["notes"].to_string().contains("at level 2, no exemplar lies in 1 of the 2"));
    assert!(desk.read("out.csv").ends_with("group,group2\nm,a,0,1,0,0\nn,d,1,1,,\n"));
}

/// Two runs of points on a line: 0 to 8, and 100 to 106.
fn line() -> String {
    (0..9).chain(100..107).map(|x| format!("{x}\n")).collect()
}

#[test]
fn a_model_keeps_every_level() {
    let desk = Desk::with(&[("x.txt", &line()), ("new.txt", "104\n3\n50\n")]);
    desk.run("cluster x.txt --points --clusters 2 --merge-to 2,1 --model m.json");
    desk.run("assign new.txt --model m.json --within 9 -o out.tsv");
    assert_eq!(column(&desk.path("out.tsv"), "group"), json!([1, 0, null]));
    assert_eq!(column(&desk.path("out.tsv"), "group2"), json!([0, 0, null]));
    std::fs::write(desk.path("m.json"), desk.read("m.json").replace("[0,1]", "[0]")).unwrap();
    desk.fails("assign new.txt --model m.json", 1, "the model is corrupt");
}

#[test]
fn a_kept_point_stands_for_its_group_then_a_priority_then_the_middle() {
    let places: Vec<i32> = line().lines().map(|x| x.parse().unwrap()).collect();
    let pairs = |reach| -> String {
        let ends = (0..places.len()).flat_map(|i| (0..i).map(move |k| (i, k)));
        let apart = ends.map(|(i, k)| (i + 1, k + 1, places[i] - places[k]));
        apart.filter(|edge| edge.2 <= reach).map(|(i, k, d)| format!("{i} {k} {d}\n")).collect()
    };
    let desk = Desk::with(&[
        ("x.txt", &line()),
        ("full.txt", &pairs(999)),
        ("chain.txt", &pairs(1)),
        ("first.txt", "1 2\n3 2\n9 2\n5 1\n"),
        ("kept.txt", "8\n"),
    ]);
    for input in [
        "x.txt --points",
        "x.txt --points --metric manhattan",
        "full.txt --distances --undirected",
        "chain.txt --distances --undirected",
        "chain.txt --distances --undirected --paths",
    ] {
        for (flags, centre) in
            [("", 5), ("--priority first.txt", 3), ("--priority first.txt --keep kept.txt", 8)]
        {
            desk.run(&format!("cluster {input} --merge-to 2 --groups g.csv {flags}"));
            let expected = format!("group,exemplar,size\n0,{centre},9\n1,13,7\n");
            assert_eq!(desk.read("g.csv"), expected, "{input} {flags}");
        }
    }
}
