//! What is written and read back where sites lead, points stay unassigned, or sizes have limits.

use serde_json::{Value, json};

use crate::Desk;

/// The homes 1 to 5 and the sites 1 to 4 share their ids. Site 3 is far from all.
const TRAVEL: &str = "home,site,distance\n\
    1,2,1\n1,4,8\n1,1,30\n2,2,2\n2,4,7\n3,2,3\n3,4,5\n4,4,1\n4,2,9\n5,4,2\n5,2,9\n5,3,50\n";
const SITES: &str = "travel.csv --bipartite --clusters 3 --keep kept";
/// `NA` and `b` are near `a`, `d` is near `c`, and `e` is far from all.
const LINE: &str = "id,x,kind\nNA,0,l\na,1,l\nb,2,l\nc,10,r\nd,11,r\ne,30,l\n";
const POINTS: &str = "line.csv --points --id-column id --label-column kind --metric euclidean";
const FORMATS: [&str; 5] = ["tsv", "csv", "json", "parquet", "mat"];
const PICTURES: &str =
    "--report r.html --scatter-plot a.svg --heatmap b.svg --sizes-plot c.svg --plot d.svg";

fn desk() -> Desk {
    Desk::with(&[
        ("travel.csv", TRAVEL),
        ("kept", "3\n"),
        ("people", "1 10\n2 20\n3 30\n4 1\n5 2\n"),
        ("classes", "1 x\n2 x\n3 x\n4 y\n5 y\n"),
        ("line.csv", LINE),
        ("c", "c\n"),
    ])
}

/// The rows after the header, between slashes.
fn rows(table: &str) -> String {
    table.lines().skip(1).collect::<Vec<_>>().join("/").replace('\t', " ")
}

fn values(summary: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| summary[key].clone()).collect()
}

#[test]
fn sites_lead_and_have_no_rows() {
    let desk = desk();
    let cluster = |more: &str| desk.run(&format!("cluster {SITES} {more}"));
    let table = cluster("--weights people --exemplars e.tsv --idx idx --details-idx steps.csv");
    assert_eq!(rows(&table), "1 2 0 -1/2 2 0 -2/3 2 0 -3/4 4 2 -1/5 4 2 -2");
    assert!(
        desk.read("e.tsv")
            .starts_with("exemplar\tcluster\tsize\tmean_similarity\tworst_similarity\tweight\n")
    );
    assert_eq!(rows(&desk.read("e.tsv")), "2 0 3 -2 -3 60/4 2 2 -1.5 -2 3/3 1 0 NaN NaN 0");
    assert_eq!(desk.read("idx"), "2\n2\n2\n4\n4\n");
    assert_eq!(desk.read("steps.csv").lines().count(), 5);
    assert_eq!(cluster("--output-format pairs"), "2\t1\n2\t2\n2\t3\n4\t4\n4\t5\n");
    assert_eq!(cluster("--output-format lines"), "2\t1\t2\t3\n4\t4\t5\n3\n");

    let summary = desk.summary(&format!("cluster {SITES} --labels classes {PICTURES}"));
    assert_eq!(values(&summary, "points sites clusters purity"), json!([5, 4, 3, 1.0]));
    let page = desk.read("r.html");
    for words in ["5 points and 4 sites", "1 open site has no points", "1 exemplar was to be kept"]
    {
        assert!(page.contains(words), "{words}");
    }
    desk.fails(&format!("cluster {SITES} --merge-to 2"), 2, "--merge-to needs each point");
    desk.fails(&format!("cluster {SITES} --newick tree.nwk"), 2, "but sites lead these");
}

#[test]
fn a_result_with_sites_is_read_back() {
    let desk = desk();
    std::fs::write(desk.path("new"), "home\tsite\tdistance\n2\t4\t1\n2\t2\t3\n4\t2\t1\n").unwrap();
    let same = |file: &str| {
        let summary = desk.summary(&format!("compare {SITES} {file}"));
        assert_eq!(summary["verdict"], "identical", "{file}");
    };
    for file in FORMATS.map(|format| format!("out.{format}")) {
        desk.run(&format!("cluster {SITES} -o {file} --idx idx"));
        same(&file);
        assert_eq!(rows(&desk.run(&format!("assign new --result {file}"))), "2 4 2 -1/4 2 0 -1");
    }
    same("idx");
    for format in ["pairs", "lines"] {
        desk.run(&format!("cluster {SITES} --output-format {format} -o {format}"));
        same(format);
    }
    std::fs::write(desk.path("other"), "2\n2\n4\n4\n4\n").unwrap();
    assert!(
        desk.run(&format!("compare {SITES} other"))
            .contains("5 points, ours better by 2: ours 2, 4;")
    );
}

#[test]
fn a_model_holds_the_open_sites() {
    let desk = desk();
    std::fs::write(desk.path("sites.csv"), "id,x\nwest,1\nnowhere,99\neast,12\n").unwrap();
    let line = format!(
        "cluster {POINTS} --sites sites.csv --clusters 2 --silhouette --model m.json {PICTURES}"
    );
    let summary = desk.summary(&line);
    assert_eq!(values(&summary, "points sites edges dpsim"), json!([6, 3, 18, -23.0]));
    let plain = desk.summary(&format!("cluster {POINTS} --clusters 2 --keep c --silhouette"));
    assert_eq!(summary["silhouette"], plain["silhouette"]);
    let table = rows(&desk.run("assign line.csv --id-column id --model m.json"));
    assert!(table.starts_with("NA west 0 -1/") && table.ends_with("/e east 1 -18"), "{table}");
}

#[test]
fn points_that_are_not_covered_stay_unassigned() {
    let desk = desk();
    let cover = format!("cluster {POINTS} --within 1 --clusters 2 --keep c");
    let summary = desk.summary(&format!("{cover} -o out.tsv --idx idx --silhouette {PICTURES}"));
    assert_eq!(values(&summary, "points covered unassigned purity"), json!([6, 5, 1, 1.0]));
    assert!(rows(&desk.read("out.tsv")).ends_with("/d c 1 -1/e   NaN"));
    assert_eq!(desk.read("idx"), "2\n2\n2\n4\n4\nNaN\n");
    assert!(desk.read("r.html").contains("cover 5 of 6 points, and leave 1 unassigned"));
    assert_eq!(
        desk.run(&format!("{cover} --output-format lines -o lines")) + &desk.read("lines"),
        "a\tNA\tb\nc\td\n\te\n"
    );
    desk.run(&format!("{cover} --output-format pairs -o pairs"));
    assert!(desk.read("pairs").ends_with("c\td\n\te\n"));

    let tables = FORMATS.map(|format| format!("out.{format}"));
    tables.iter().for_each(|file| drop(desk.run(&format!("{cover} -o {file}"))));
    for file in tables.iter().map(String::as_str).chain(["idx", "lines", "pairs"]) {
        let text = desk.run(&format!("compare {POINTS} {file} -p -5"));
        assert!(
            text.contains("1 points are not validly assigned:\n  e has no exemplar"),
            "{file}: {text}"
        );
    }
    let weighted = desk.summary(
        "cluster travel.csv --bipartite --within 2 --clusters 1 --weights people --certify",
    );
    assert_eq!(
        values(&weighted, "covered covered_weight unassigned_weight"),
        json!([2, 30.0, 33.0])
    );
    assert!((30.0..31.0).contains(&weighted["most_covered"].as_f64().unwrap()));
    desk.fails(&format!("{cover} --merge-to auto"), 2, "leaves points unassigned");
}

#[test]
fn limits_are_told_and_judged() {
    let desk = desk();
    let limited = format!("{POINTS} -p -20 --min-size 3");
    let line =
        format!("cluster {limited} --max-size 3 -o out.tsv --model m.json --merge-to 1 {PICTURES}");
    assert_eq!(desk.summary(&line)["cluster_sizes"], json!({"min": 3, "max": 3}));
    assert!(desk.read("r.html").contains("size had to be at least 3 and at most 3"));
    let notes = desk.summary("assign line.csv --id-column id --model m.json")["notes"].to_string();
    assert!(notes.contains("are not kept"), "{notes}");

    // Here `c` is not with its nearest exemplar.
    std::fs::write(desk.path("far"), "a\tNA\tc\nd\tb\te\n").unwrap();
    let far = desk.summary(&format!("compare {limited} far out.tsv"));
    assert_eq!(values(&far, "verdict invalid_points wrong_sizes"), json!(["ours-better", 0, 0]));
    std::fs::write(desk.path("free"), "a\tNA\tb\nd\tc\ne\n").unwrap();
    let text = desk.run(&format!("compare {limited} free out.tsv"));
    assert!(
        text.starts_with("theirs-invalid") && text.contains("that of e has the size 1"),
        "{text}"
    );
    desk.fails(&format!("compare {limited} out.tsv free"), 1, "breaks the limits on sizes in 2");
}
