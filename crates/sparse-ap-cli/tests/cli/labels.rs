//! Known classes from a file and from a column.

use serde_json::Value;

use crate::Desk;

/// Two clusters: a, b, c and d, e, f.
const TABLE: &str = "name,x,class\na,0,7\nb,1,7\nc,2,900\nd,10,900\ne,11,900\nf,12,900\n";
const READ: &str = "t.csv --points --id-column name --columns x --clusters 2";

fn scores(summary: &Value) -> [f64; 2] {
    ["adjusted_rand_index", "purity"].map(|key| summary[key].as_f64().unwrap())
}

fn assert_scores(summary: &Value, expected: [f64; 2], case: &str) {
    let found = scores(summary);
    assert!((0..2).all(|i| (found[i] - expected[i]).abs() < 1e-12), "{case}: {found:?}");
}

/// Of 15 pairs, 6 share a cluster, 7 a class and 4 both: (4 - 2.8) / (6.5 - 2.8).
const EXPECTED: [f64; 2] = [12.0 / 37.0, 5.0 / 6.0];

#[test]
fn every_form_of_a_file_gives_the_same_scores() {
    let files = [
        ("0\n0\n1\n1\n1\n1\n", ""),
        ("-1\n-1\n1\n1\n1\n1\n", ""),
        ("0\n3\n3\n1\n1\n1\n1\n", ""),
        ("0.0e+00\n0.0e+00\n1.0e+00\n1.0e+00\n1.0e+00\n1.0e+00\n", ""),
        ("kind\nred oak\nred oak\nnone\nnone\nnone\nnone\n", ""),
        ("f q\ne q\nd q\nc q\nb red oak\na red oak\n", ""),
        ("f 1\ne 1\nd 1\nc 1\nb 0\na 0\n", ""),
        ("\u{feff}id;kind\r\nf;q\r\ne;q\r\nd;q\r\nc;q\r\nb;p\r\na;p\r\n", ""),
        (",0\n0,p\n1,p\n2,q\n3,q\n4,q\n5,q\n", ""),
        (
            "\"\",\"x\"\n\"1\",\"p\"\n\"2\",\"p\"\n\"3\",\"q\"\n\"4\",\"q\"\n\"5\",\"q\"\n\"6\",\"q\"\n",
            "",
        ),
        ("text,kind\nhi,p\nho,p\nhi,q\nha,q\nhu,q\nhe,q\n", "--label-column kind"),
        ("id,kind,age\nf,q,1\ne,q,2\nd,q,3\nc,q,4\nb,p,5\na,p,6\n", "--label-column kind"),
        ("f,q,1\ne,q,2\nd,q,3\nc,q,4\nb,p,5\na,p,6\n", "--label-column 2"),
        ("q\tf\nq\te\nq\td\nq\tc\np\tb\np\ta\n", ""),
        (TABLE, ""),
    ];
    for (text, more) in files {
        let desk = Desk::with(&[("t.csv", TABLE), ("labels", text)]);
        let summary = desk.summary(&format!("cluster {READ} --labels labels {more}"));
        assert_scores(&summary, EXPECTED, text);
        assert!(!summary["notes"].to_string().contains("label,"), "{text}");
    }
}

#[test]
fn a_column_of_labels_is_no_feature() {
    let desk = Desk::with(&[("t.csv", TABLE)]);
    let plain = desk.run(&format!("cluster {READ}"));
    for more in ["", "--columns 2-3", "--labels t.csv"] {
        let line =
            format!("t.csv --points --id-column name --clusters 2 --label-column class {more}");
        assert_eq!(desk.run(&format!("cluster {line}")), plain);
        assert_scores(&desk.summary(&format!("cluster {line}")), EXPECTED, more);
        assert_scores(&desk.summary(&format!("kcenter {line}")), EXPECTED, more);
    }
    let merged = desk.summary(&format!("cluster {READ} --label-column class --merge-to 1"));
    assert_scores(&merged, [0.0, 4.0 / 6.0], "one group");
}

#[test]
fn points_without_a_label_are_counted_and_not_scored() {
    let blank = TABLE.replace("c,2,900", "c,2,");
    let some = "a\tp\nb\tp\nd\tq\ne\tq\nf\tq\nz\tq\nzz\tq\ny\tq\n";
    let desk = Desk::with(&[("t.csv", &blank), ("some", some), ("na", "p\np\nNA\nq\nq\nq\n")]);
    for more in ["--label-column class", "--labels some", "--labels na"] {
        let summary = desk.summary(&format!("cluster {READ} {more}"));
        assert_scores(&summary, [1.0, 1.0], more);
        let notes = summary["notes"].to_string();
        assert!(notes.contains("are not scored: 1"), "{notes}");
        assert_eq!(notes.contains("no point for 3 ids"), more == "--labels some");
    }
    let desk = Desk::with(&[("t.csv", TABLE), ("noise", "0\n0\n-1\n1\n1\n2\n")]);
    assert_eq!(scores(&desk.summary(&format!("cluster {READ} --labels noise")))[1], 0.8);
}

#[test]
fn row_numbers_from_0_are_not_the_ids_of_rows_from_1() {
    let desk = Desk::with(&[("t.csv", TABLE), ("labels", "id,y\n0,p\n1,p\n2,q\n3,q\n4,q\n5,q\n")]);
    let summary = desk.summary("cluster t.csv --points --columns x --clusters 2 --labels labels");
    assert_scores(&summary, EXPECTED, "row numbers");
}

#[test]
fn bars_in_ids_do_not_part_columns_that_a_tab_parts() {
    let labels = "sp|1|a\tred oak\nsp|2|b\tred oak\nsp|3|c\tash\nsp|4|d\tash\n";
    let desk =
        Desk::with(&[("g.tsv", "sp|4|d\tsp|3|c\t2\nsp|2|b\tsp|1|a\t1\n"), ("labels", labels)]);
    assert_scores(&desk.summary("cluster g.tsv -p 0 --labels labels"), [1.0, 1.0], labels);
}

#[test]
fn labels_that_do_not_fit_are_refused() {
    let cases = [
        ("p\nq\n", "2 labels for 6 points"),
        ("a,p\nb,p\na,q\n", "\"a\" has two labels"),
        ("y,p\nz,q\n", "none of the ids"),
        ("a,p,1\nb,q,2\n", "give --label-column"),
        ("NA\nNA\nNA\nNA\nNA\nNA\n", "no point has a label"),
    ];
    for (text, cause) in cases {
        let desk = Desk::with(&[("t.csv", TABLE), ("labels", text)]);
        desk.fails(&format!("cluster {READ} --labels labels"), 1, cause);
    }
    let desk = Desk::with(&[("g.txt", "a b 1\n"), ("labels", "p\nq\n")]);
    desk.fails("cluster g.txt --label-column 3", 2, "--label-column needs features");
    desk.fails("sweep g.txt --labels labels", 2, "only cluster and kcenter");
    desk.fails("cluster g.txt --labels labels -o labels", 1, "input");
}

#[test]
fn a_null_in_parquet_is_no_label() {
    let (desk, file) = (Desk::with(&[]), "@reading/null-labels.parquet");
    for column in ["text", "whole", "real", "category"] {
        for labels in [String::new(), format!("--labels {file}")] {
            let input = format!("{file} --points --id-column name --columns x --clusters 2");
            let summary =
                desk.summary(&format!("cluster {input} {labels} --label-column {column}"));
            assert_scores(&summary, [1.0, 1.0], column);
            assert!(summary["notes"].to_string().contains("are not scored: 1"));
        }
    }
    desk.fails(
        &format!("cluster {file} --points --columns whole"),
        1,
        "row 3: the value in column 4",
    );
    desk.fails(&format!("cluster {file} --points --id-column text"), 1, "row 3: an id is missing");
    let kept = desk.summary(&format!("cluster {file} --columns name,x,x --where whole>0 -p 0"));
    assert!(
        kept["notes"].to_string().contains("whole>0 are edges, which leaves out 1 row"),
        "{kept}"
    );
}

#[test]
fn ids_and_labels_may_be_arrays_of_text() {
    let desk = Desk::with(&[]);
    for (file, ids, column) in [
        ("named.npz", "named.npz", ""),
        ("named.npz", "names.npy", "--label-column labels"),
        ("named.mat", "named.mat", "--label-column species"),
    ] {
        let input = format!("@reading/{file} --points --ids @reading/{ids} --clusters 2");
        let line = format!("cluster {input} --labels @reading/{file} {column} -o out.csv");
        assert_scores(&desk.summary(&line), EXPECTED, file);
        assert!(desk.read("out.csv").ends_with("\nélan,e,1,-1\n"));
    }
    desk.fails("cluster @reading/names.npy --points", 1, "holds text, not numbers");
}
