//! Choosing rows with conditions, and points with a list of ids.

use crate::Desk;

/// Between `a`, `b`, `c` and `d`, of the lengths 100, 200, 100 and 50.
const HITS: &str = "a\tb\t90.5\t80\t0\t0\t1\t80\t1\t80\t1e-40\t150
b\ta\t90.5\t80\t0\t0\t1\t80\t1\t80\t1e-40\t151
a\tc\t57.0\t95\t0\t0\t3\t97\t96\t2\t1e-20\t90
c\ta\t50.0\t79\t0\t0\t1\t79\t1\t79\t1e-19\t91
d\ta\t30.5\t45\t0\t0\t1\t45\t1\t45\t0.002\t30
";
const LENGTHS: &str = "e\t70\nd\t50\nc\t100\nb\t200\na\t100\n";

/// The edges, in the order of their names.
fn edges(desk: &Desk, arguments: &str) -> String {
    let table = desk.run(&format!("convert {arguments} -"));
    let rows = table.lines().skip(1).filter(|row| !row.ends_with("-inf"));
    let mut edges: Vec<_> = rows.map(|row| row.replace('\t', "")).collect();
    edges.sort();
    edges.join(" ")
}

fn points(desk: &Desk, arguments: &str) -> String {
    let table = desk.run(&format!("cluster {arguments}"));
    table.lines().skip(1).filter_map(|row| row.split('\t').next()).collect::<Vec<_>>().join("/")
}

#[test]
fn conditions_keep_rows_and_all_points() {
    let desk = Desk::with(&[("hits", HITS), ("pairs", "from to n\na b 1\nb c 5\nc d NA\n")]);
    for (conditions, expected) in [
        ("pident>=57", "ab150 ac90 ba151"),
        ("3>57", "ab150 ba151"),
        ("evalue<=1e-19 --where bitscore<150", "ac90 ca91"),
        ("fident>=0.57", "ab150 ac90 ba151"),
        // The dropped row shows that the kept one runs one way.
        ("bits>150", "ba151"),
    ] {
        assert_eq!(edges(&desk, &format!("hits --where {conditions}")), expected);
    }
    let summary = desk.summary("cluster hits --where pident>90");
    assert!(summary["points"] == 4 && summary["notes"].to_string().contains("leaves out 3 rows"));
    assert_eq!(edges(&desk, "pairs --columns 1,2 --where n>2"), "bc1 cb1");
    assert_eq!(desk.summary("kcenter pairs --columns 1,2 --where n>2 --radius 1")["clusters"], 3);
    desk.run("convert hits hits.parquet");
    assert_eq!(edges(&desk, "hits.parquet --where similarity<91"), "ac90 da30");
    desk.run("convert hits hits.mtx");
    desk.fails("cluster hits.mtx --where 3>1", 1, "a table that lists edges");
    desk.fails("cluster hits --where size>1", 1, "no column \"size\"");
    desk.fails("cluster hits --where pident=50", 2, "one of >=");
    desk.fails("cluster hits --points --where 3>1", 2, "--where is for graphs");
}

#[test]
fn coverage_follows_from_lengths_in_the_table_or_beside_the_ids() {
    let length = |id: &str| LENGTHS.lines().find_map(|line| line.strip_prefix(id)).unwrap();
    let with_lengths: String = HITS
        .lines()
        .map(|row| format!("{row}{}{}\n", length(&row[..1]), length(&row[2..3])))
        .collect();
    let short = LENGTHS.replace("200", "20");
    let desk =
        Desk::with(&[("hits", HITS), ("wide", &with_lengths), ("ids", LENGTHS), ("short", &short)]);
    for input in ["wide", "hits --ids ids"] {
        let kept = |conditions| edges(&desk, &format!("{input} --where {conditions}"));
        assert_eq!(kept("qcovhsp>=80"), "ab150 ac90 da30");
        assert_eq!(kept("qcovhsp>=80 --where scovhsp>=80"), "ac90");
        assert_eq!(kept("tcov>=0.79"), "ac90 ba151 ca91");
    }
    desk.fails("cluster hits --where qcovhsp>=80", 1, "--ids");
    desk.fails("cluster hits --ids short --where qcovhsp>=80", 1, "reaches 80 in \"b\"");
}

#[test]
fn a_list_of_ids_gives_all_points_and_their_order() {
    let desk = Desk::with(&[
        ("hits", HITS),
        ("lengths", LENGTHS),
        ("headed", "id\nd\nc\nb\na\nsp|P1|x\n"),
        ("few", "a\nb\nc\n"),
        ("twice", "a\nb\nc\nd\nb\n"),
        ("towns", "New York\nRome\nLa Paz\n"),
        ("matrix", "0 -1 -9\n-2 0 -8\n-7 -6 0\n"),
        ("named", ",c,b,a\nc,0,-1,-9\nb,-2,0,-8\na,-7,-6,0\n"),
        ("numbers", "1 5 0.5\n5 9 0.7\n"),
        ("integers", "9\n4\n5\n1\n"),
    ]);
    assert_eq!(points(&desk, "hits --ids lengths"), "e/d/c/b/a");
    assert_eq!(points(&desk, "hits --ids headed"), "d/c/b/a/sp|P1|x");
    assert_eq!(points(&desk, "numbers --ids integers --preset matlab"), "9/4/5/1");
    assert_eq!(points(&desk, "matrix --ids towns"), "New York/Rome/La Paz");
    assert_eq!(points(&desk, "matrix --points --ids towns"), "New York/Rome/La Paz");
    desk.run("convert hits hits.sap");
    for input in ["hits", "named", "hits.sap"] {
        assert_eq!(edges(&desk, &format!("{input} --ids lengths")), edges(&desk, input));
    }
    desk.fails("cluster hits --ids few", 1, "\"d\" is not in the list");
    desk.fails("cluster hits --ids twice", 1, "the same id");
    desk.fails("cluster matrix --ids lengths", 1, "5 ids for 3 rows");
    desk.fails("cluster hits --ids lengths -o lengths", 1, "never replaces");
}

#[test]
fn preferences_may_leave_points_out() {
    let desk = Desk::with(&[("g", "1 2 -1\n2 3 -1\n"), ("some", "3 4\n8 0\n"), ("one", "1 7\n")]);
    let summary = desk.summary("cluster g --preferences some -p -10");
    assert!(
        summary["netsim"] == -7.0 && summary["notes"].to_string().contains("no point for 1 id ")
    );
    assert_eq!(desk.summary("cluster g --preferences one -p min")["netsim"], 5.0);
    desk.fails("cluster g --preferences some", 1, "give -p");
}
