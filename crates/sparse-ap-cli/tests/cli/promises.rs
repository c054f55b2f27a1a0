//! Options whose promises only hold, or only fail, in combination.

use std::fmt::Write;

use serde_json::Value;

use crate::Desk;

#[test]
fn a_count_below_the_components_is_impossible_with_weights_too() {
    let (desk, chains) = (Desk::with(&[]), "cluster @cases/three-chains.tsv --distances --paths");
    let weights = "--weights @cases/three-chains.weights";
    desk.fails(&format!("{chains} {weights} --clusters 2"), 1, "2 clusters are impossible");
    let zeros = "--weights @cases/three-chains.zero-weights";
    desk.fails(&format!("{chains} {zeros} --clusters 3"), 1, "whose weight is zero (300: \"601\"");
    desk.fails(&format!("{chains} {zeros} --clusters 301"), 1, "at least 302 points");
    let summary = desk.summary(&format!("{chains} {zeros} --clusters 302"));
    assert!(summary["clusters"] == 302 && summary["dpsim"] == -135_000.0);
}

#[test]
fn a_count_with_weights_reaches_its_optimum() {
    let line = "cluster @cases/weighted-count.tsv --size 312 --format edges --distances --undirected \
                --weights @cases/weighted-count.weights --clusters 101";
    for seed in 4..8 {
        let summary = Desk::with(&[]).summary(&format!("{line} --seed {seed}"));
        let dpsim = summary["dpsim"].as_f64().unwrap();
        assert!((dpsim + 0.903452).abs() < 1e-6, "seed {seed}: {dpsim}");
    }
}

#[test]
fn distinct_exemplars_are_found_where_edges_run_one_way() {
    let line = "cluster @cases/distinct-exists.tsv --size 780 --format edges --distances --directed \
                --within=0.7777389612646309 --distinct --priority @cases/distinct-exists.priorities --seed 94";
    assert_eq!(Desk::with(&[]).summary(line)["clusters"], 271);
}

#[test]
fn more_effort_keeps_the_priorities() {
    let priorities: Vec<f64> = include_str!("../../../../fixtures/cases/priorities.txt")
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    for effort in 1..=3 {
        let table = Desk::with(&[]).run(&format!(
            "cluster @cases/priorities.tsv --size 36 --format edges --similarities --undirected \
             --within=1000.5491794617818 --distinct --priority @cases/priorities.txt --seed 44 --effort {effort}"
        ));
        let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
        let leading = rows.zip(&priorities).filter(|(row, _)| row[0] == row[1]);
        assert_eq!(leading.map(|(_, priority)| priority).sum::<f64>(), 700.0);
    }
}

#[test]
fn a_forbidden_point_never_leads() {
    let desk = Desk::with(&[("g.txt", "a b -1\nb c -1\n"), ("p.txt", "c -inf\n")]);
    let homes = "cluster @cases/homes-to-sites.csv --preferences @cases/homes-never-lead.txt -p 0";
    desk.fails(&format!("{homes} --clusters 3"), 1, "may not be exemplars (18: \"home0\"");
    desk.fails(&format!("{homes} --clusters 6"), 1, "only 5 candidates");
    let table = desk.run(&format!("{homes} --clusters 5"));
    assert!(table.lines().skip(1).all(|row| row.split('\t').nth(1).unwrap().starts_with("site")));
    desk.fails("cluster g.txt --directed -p -5 --preferences p.txt", 1, "join no other: \"c\"");
}

#[test]
fn close_pairs_are_those_of_the_points_and_not_of_their_lists() {
    let desk = Desk::with(&[]);
    let copies = "cluster @cases/near-copies.npy --points --metric cosine --within 0.95 -k 15";
    assert_eq!(desk.summary(&format!("{copies} --distinct"))["clusters"], 1);
    let summary = desk.summary(copies);
    let kept = summary["clusters"].as_u64().unwrap();
    assert!(kept > 1 && summary["close_pairs"] == kept * (kept - 1) / 2);
}

#[test]
fn empty_rows_are_not_like_each_other() {
    for options in ["--metric cosine", "--metric correlation", "--metric cosine -k 5"] {
        let line = format!("cluster @cases/empty-rows.npz --points --within 0.9 {options}");
        assert_eq!(Desk::with(&[]).summary(&line)["clusters"], 20, "{options}");
    }
}

/// A ring of 400 points with chords, of which every fiftieth has this preference.
fn ring(preference: &str) -> Desk {
    let (mut edges, mut preferences) = (String::new(), String::new());
    for i in 0..400u32 {
        for step in [1, 2, 7, 30] {
            let length = 1 + (i * step).wrapping_mul(2_654_435_761) % 97;
            writeln!(edges, "{i} {} -{length}", (i + step) % 400).unwrap();
        }
    }
    (0..400).step_by(50).for_each(|i| writeln!(preferences, "{i} {preference}").unwrap());
    Desk::with(&[("g.txt", &edges), ("p.txt", &preferences)])
}

#[test]
fn a_huge_preference_keeps_a_point_and_hides_no_gap() {
    for count in ["", "--clusters 70"] {
        let line =
            format!("cluster g.txt --undirected -p -500 --preferences p.txt --certify {count}");
        let kept = ring("inf").summary(&line);
        let number = |summary: &Value, name: &str| summary[name].as_f64().unwrap();
        assert_eq!(number(&kept, "expref"), -500.0 * (number(&kept, "clusters") - 8.0));
        assert!(number(&kept, "gap") > 1e-4);
        for (preference, share) in [("1e300", 0.0), ("1e100", 8e100), ("1e20", 8e20)] {
            let summary = ring(preference).summary(&line);
            assert_eq!([&summary["dpsim"], &summary["gap"]], [&kept["dpsim"], &kept["gap"]]);
            let expected = number(&kept, "netsim") + share;
            assert!((number(&summary, "netsim") / expected - 1.0).abs() < 1e-12, "{preference}");
        }
    }
}

#[test]
fn no_result_is_called_optimal_whose_similarities_the_bound_rounds_away() {
    let pairs =
        (0..40).map(|i| format!("{} {} -{}\n", 2 * i, 2 * i + 1, i + 1)).collect::<String>();
    let desk = Desk::with(&[("g.txt", &pairs)]);
    let is_optimal = |preference| {
        let summary =
            desk.summary(&format!("cluster g.txt --undirected --certify -p {preference}"));
        summary["notes"].to_string().contains("no result has a higher")
    };
    assert_eq!(["-100", "-1e30"].map(is_optimal), [true, false]);
}

#[test]
fn another_result_must_respect_the_roles() {
    let files =
        [("g.txt", "1 2 -1\n2 3 -1\n"), ("p.txt", "inf\n-inf\n-5\n"), ("idx.txt", "2\n2\n2\n")];
    let text = Desk::with(&files).run("compare g.txt idx.txt --preferences p.txt");
    assert!(text.contains("1 is to be kept") && text.contains("2 is forbidden"), "{text}");
}

#[test]
fn a_huge_finite_preference_is_no_promise() {
    let desk = Desk::with(&[
        ("g.txt", "a b -1\nb c -1\na c -2\nd e -1\n"),
        ("both.txt", "a 1e12\nb 1e12\n"),
        ("one.txt", "a 1e12\n"),
        ("w.txt", "a 0\nb 1\nc 1\nd 1\ne 1\n"),
    ]);
    for paths in ["", "--paths"] {
        let line = format!("cluster g.txt --undirected --similarities -p -5 {paths} --preferences");
        assert_eq!(desk.summary(&format!("{line} both.txt --clusters 2"))["dpsim"], -3.0);
        assert_eq!(desk.summary(&format!("{line} one.txt --weights w.txt"))["clusters"], 3);
    }
}

#[test]
fn a_huge_preference_hides_no_difference_between_low_ones() {
    let rows: String = (0..45).map(|i| format!("{i}.5 {}.5\n", i * i % 7)).collect();
    let preference = |i| ["1e18\n", "-1\n", "-1e9\n"][usize::from(i > 0) + usize::from(i > 6)];
    let desk =
        Desk::with(&[("x.txt", &rows), ("p.txt", &(0..45).map(preference).collect::<String>())]);
    desk.run("cluster x.txt --points --preferences p.txt --clusters 6 --idx idx.txt");
    assert!(desk.read("idx.txt").lines().all(|exemplar| exemplar.parse::<u32>().unwrap() <= 7));
}

#[test]
fn a_forbidden_point_shows_in_no_score() {
    let desk = ring("-inf");
    desk.run("cluster g.txt --undirected -p -500 --preferences p.txt --details d.csv");
    assert!(!desk.read("d.csv").contains("e30"));
    let desk = Desk::with(&[("g.txt", "a b -2e300\nb c -1\nc b -1\n"), ("p.txt", "a -inf\n")]);
    desk.fails(
        "cluster g.txt --similarities -p -3 --preferences p.txt",
        1,
        "scale the similarities",
    );
}
