use crate::Desk;

/// A path a - b - c - d whose middle link is the weakest, and a point that is close to none.
const HITS: &str = "query\ttarget\tidentity\na\tb\t90\nb\tc\t60\nc\td\t80\nd\te\t20\n";

fn exemplars(table: &str) -> Vec<&str> {
    table.lines().skip(1).map(|line| line.split('\t').nth(1).unwrap()).collect()
}

#[test]
fn a_sweep_counts_the_exemplars_at_each_threshold() {
    let line: String = (0..12).map(|x| format!("{x}\n")).collect();
    let desk = Desk::with(&[
        ("hits.tsv", HITS),
        ("line.csv", &format!("x\n{line}")),
        ("sites.csv", "x\n2\n9\n5\n"),
        ("ids.txt", "a\nb\nz\n"),
        ("kept.txt", "a\nb\n"),
    ]);
    let column = |line: &str, place: usize| {
        let table = desk.run(line);
        Vec::from_iter(table.lines().map(|row| row.split('\t').nth(place).unwrap())).join(" ")
    };
    let hits = "sweep hits.tsv --within 85,10,50,50,95";
    assert_eq!(column(hits, 0), "within 10 50 85 95");
    assert_eq!(column(&format!("{hits} --plot s.svg"), 1), "clusters 2 3 4 5");
    assert!(desk.read("s.svg").contains("Results by threshold"));
    assert_eq!(column(&format!("{hits} --certify"), 3), "least_clusters 2 3 4 5");
    assert_eq!(column(&format!("{hits} --distinct"), 2), "close_pairs 0 0 0 0");
    assert_eq!(column(&format!("{hits} --keep kept.txt"), 1), "clusters 3 4 5 5");
    let summary = desk.summary(&format!("{hits} --priority ids.txt"));
    assert!(summary["notes"].to_string().contains("no point for 1 id "));

    let line = "sweep line.csv --points --metric euclidean";
    assert_eq!(column(&format!("{line} --within 1,2,6"), 1), "clusters 1 3 4");
    assert_eq!(column(&format!("{line} --within 1,2 --clusters 2"), 3), "covered_points 10 6");
    assert_eq!(column(&format!("{line} --sites sites.csv --within 2,3,6"), 1), "clusters 1 2 3");
    desk.fails(&format!("{line} --sites sites.csv --within 1,6"), 1, "within 1: no result");
    desk.fails(&format!("{line} --within 1,nan"), 2, "finite numbers");
    desk.fails(&format!("{line} --within 1 -p -3"), 2, "no preferences and no --steps");
    desk.fails(&format!("{line} --within 1 --min-size 2"), 2, "no least size");
    desk.fails(&format!("{line} --clusters 2"), 2, "--within");
}

#[test]
fn priorities_choose_among_the_fewest_exemplars() {
    let desk = Desk::with(&[
        ("hits.tsv", HITS),
        ("lengths.tsv", "id\tlength\na\t5\nb\t9\nc\t8\nd\t7\nz\t1\n"),
        ("ids.txt", "a\nd\n"),
        ("wrong.txt", "x\ny\n"),
    ]);
    let line = "cluster hits.tsv --within 50";
    assert_eq!(
        exemplars(&desk.run(&format!("{line} --priority lengths.tsv"))),
        ["b", "b", "c", "c", "e"]
    );
    assert_eq!(
        exemplars(&desk.run(&format!("{line} --priority lengths.tsv --distinct"))),
        ["b", "b", "d", "d", "e"]
    );
    assert_eq!(
        exemplars(&desk.run(&format!("{line} --priority ids.txt"))),
        ["a", "a", "d", "d", "e"]
    );
    let summary = desk.summary(&format!("{line} --priority lengths.tsv --certify"));
    let figures = ["clusters", "least_clusters", "close_pairs", "dpsim", "expref"]
        .map(|key| summary[key].as_f64().unwrap());
    assert_eq!(figures, [3.0, 3.0, 1.0, 170.0, 150.0]);
    assert!(summary["notes"].to_string().contains("no point for 1 id "));
    assert!(desk.run("info hits.tsv --within 85").contains("found 4, lower bound 4"));
    desk.fails(&format!("{line} --priority wrong.txt"), 1, "none of the ids");
    desk.fails(&format!("{line} -p 3"), 2, "no preference");
}

#[test]
fn the_threshold_is_in_the_inputs_own_terms() {
    let desk = Desk::with(&[
        ("d.txt", "1 2 0.1\n2 3 0.2\n3 4 0.9\n"),
        ("pairs.txt", "1 2\n2 3\n3 4\n4 5\n5 6\n"),
        ("x.csv", "name,x\np,0\nq,3\nr,3\ns,6\nt,20\n"),
        ("r.txt", "r\n"),
    ]);
    assert_eq!(
        exemplars(&desk.run("cluster d.txt --distances --within 0.2")),
        ["2", "2", "2", "4"]
    );
    assert_eq!(
        exemplars(&desk.run("cluster pairs.txt --within 1")),
        ["2", "2", "2", "5", "5", "5"]
    );
    let line = "cluster x.csv --points --id-column name --metric euclidean --within 3";
    assert_eq!(exemplars(&desk.run(line)), ["q", "q", "q", "q", "t"]);
    assert_eq!(
        exemplars(&desk.run(&format!("{line} --distinct --priority r.txt"))),
        ["r", "r", "r", "r", "t"]
    );
}

#[test]
fn impossible_distinctness_names_the_points() {
    let desk = Desk::with(&[("cycle.txt", "a b 1\nb c 1\nc a 1\n")]);
    desk.fails(
        "cluster cycle.txt --directed --within 1 --distinct",
        1,
        "impossible, since edges run one way",
    );
    desk.fails("cluster cycle.txt --directed --within 1 --distinct", 1, "be one: \"");
}

#[test]
fn a_fraction_as_the_threshold_of_percentages_gets_a_note() {
    let desk = Desk::with(&[("hits.txt", "a b 98.5\nb c 31\n")]);
    for (threshold, is_noted) in [("0.5", true), ("20", false), ("50", false)] {
        let notes =
            desk.summary(&format!("cluster hits.txt --within {threshold}"))["notes"].to_string();
        assert_eq!(notes.contains("the least similarity is 31"), is_noted, "{notes}");
    }
}

#[test]
fn priorities_may_be_one_number_per_point() {
    // Either of 1 and 2, and of 3 and 4, can stand for the other.
    for (text, expected) in [
        ("0.1\n0.7\n0.9\n0.2\n", ["2", "2", "3", "3"]),
        ("likes\n4\n1\n1\n2\n", ["1", "1", "4", "4"]),
        (",0\n0,10\n1,70\n2,20\n3,90\n", ["2", "2", "4", "4"]),
        ("2\n3\n", ["2", "2", "3", "3"]),
        ("4\n1\n4\n", ["1", "1", "4", "4"]),
    ] {
        let desk = Desk::with(&[("g.txt", "1 2 0.5\n3 4 0.5\n"), ("p.txt", text)]);
        let table = desk.run("cluster g.txt --within 0.5 --priority p.txt");
        assert_eq!(exemplars(&table), expected, "{text}");
    }
}

#[test]
fn an_outlying_priority_leaves_the_others_their_order() {
    // In each pair, the similarities speak for `a` and the priorities for `b`.
    let edges: String = (0..40).map(|i| format!("a{i} b{i} 0.6\nb{i} a{i} 0.9\n")).collect();
    let numbers: String = (1..40).map(|i| format!("a{i} {i}\nb{i} {}\n", i + 1)).collect();
    let desk = Desk::with(&[("g.txt", &edges), ("p.txt", &(numbers + "a0 0\nb0 1e12\n"))]);
    let table = desk.run("cluster g.txt --similarities --within 0.5 --priority p.txt");
    assert!(exemplars(&table).iter().all(|name| name.starts_with('b')), "{table}");
}
