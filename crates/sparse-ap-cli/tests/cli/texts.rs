//! `--text-column`.

use serde_json::Value;

use crate::Desk;

const TEXTS: [&str; 10] = [
    "=SUM(A1)",
    "two\nlines, with a \"quote",
    "",
    "NA",
    "same",
    "same",
    "# no comment",
    "007",
    "a\tb\nc\td",
    "5\" disk; é",
];
const POINTS: &str = "points.csv --points --text-column words";

fn desk() -> Desk {
    let row = |(i, text): (usize, &&str)| match text.contains(['"', '\n', ',']) {
        true => format!("\"{}\",{},{}\n", text.replace('"', "\"\""), i / 2 * 10, i % 2),
        false => format!("{text},{},{}\n", i / 2 * 10, i % 2),
    };
    let rows: String = TEXTS.iter().enumerate().map(row).collect();
    Desk::with(&[("points.csv", &format!("words,x,y\n{rows}"))])
}

/// Checks that each row of a file has the text of the id under each heading, and gives their number.
fn checked_rows(desk: &Desk, file: &str, headings: &[[&str; 2]]) -> usize {
    let rows: Vec<Value> = serde_json::from_str(&desk.read(file)).unwrap();
    for (row, [id, text]) in rows.iter().flat_map(|row| headings.iter().map(move |h| (row, h))) {
        assert_eq!(row[text], TEXTS[row[id].as_u64().unwrap() as usize - 1], "{file}");
    }
    rows.len()
}

#[test]
fn every_table_has_the_texts() {
    let (desk, both) = (desk(), [["point", "text"], ["exemplar", "exemplar_text"]]);
    let others = "--exemplars e.json --merge-to 2 --groups g.json --model m.model";
    desk.run(&format!("cluster {POINTS} --within 2 -o t.json {others}"));
    desk.run(&format!("kcenter {POINTS} --clusters 3 -o k.json --details d.json"));
    desk.run("assign points.csv --text-column words --model m.model -o a.json");
    desk.run("assign points.csv --text-column words --against points.csv -o b.json");
    assert_eq!(
        ["t.json", "k.json", "b.json"].map(|file| checked_rows(&desk, file, &both)),
        [10; 3]
    );
    let of_leaders = |file| checked_rows(&desk, file, &[["exemplar", "text"]]);
    assert_eq!(["e.json", "g.json"].map(of_leaders), [5, 2]);
    assert_eq!(checked_rows(&desk, "d.json", &[["center", "text"]]), 3);
    assert_eq!(checked_rows(&desk, "a.json", &both[..1]), 10);
    assert!(desk.run(&format!("cluster {POINTS} --within 0")).contains("\t'=SUM(A1)\t'=SUM(A1)\n"));
}

#[test]
fn a_table_with_texts_can_be_read_again() {
    let desk = desk();
    for file in ["r.tsv", "r.csv", "r.json", "r.parquet", "r.mat"] {
        for raw in ["", "--raw-names"] {
            desk.run(&format!("cluster {POINTS} -p -5 -o {file} {raw}"));
            let update = desk.summary(&format!("cluster {POINTS} -p -5000 --keep {file}"));
            assert_eq!([&update["kept"], &update["dropped"]], [5, 0], "{file} {raw}");
            let compared = desk.summary(&format!("compare {POINTS} -p -5 {file}"));
            assert_eq!(compared["verdict"], "identical", "{file} {raw}");
        }
    }
    desk.run("cluster r.parquet --points --columns cluster --text-column text -o again.json");
    assert_eq!(checked_rows(&desk, "again.json", &[["point", "text"]]), 10);
}

#[test]
fn messages_about_text_point_to_the_option() {
    let desk = Desk::with(&[("points.csv", "words,x,y\nsame,0,1\nsame,3,2\nother,9,4\n")]);
    desk.fails("cluster points.csv --points --id-column words", 1, "--text-column");
    desk.fails("cluster points.csv --points --columns words,x", 1, "--text-column");
    assert!(
        desk.summary("cluster points.csv --points")["notes"].to_string().contains("--text-column")
    );
    desk.fails("cluster points.csv --text-column words", 2, "--points");
}

#[test]
fn real_numbers_can_be_texts() {
    let desk = Desk::with(&[("x.txt", "0 0\n1.5 0\n4 0\n")]);
    desk.run("cluster x.txt --points --clusters 1 -o r.parquet");
    let table = desk.run(
        "cluster r.parquet --points --columns point --text-column similarity -p 1 --raw-names",
    );
    assert!(table.contains("\t-2.25\t-2.25\n"), "{table}");
}
