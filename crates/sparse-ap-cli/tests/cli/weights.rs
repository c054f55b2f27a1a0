//! Weights from a file and from a column.

use crate::Desk;

const TOWNS: &str = "town,people,x\na,1,0\nb,2,1\nc,10,3\nd,0,2\n";
const READ: &str = "towns.csv --points --id-column town --metric euclidean";

#[test]
fn a_file_and_a_column_give_the_same_weights() {
    let desk = Desk::with(&[
        ("towns.csv", TOWNS),
        ("named", "town\tpeople\nd\t0\nc\t10\nb\t2\na\t1\nz\t5\n"),
        ("plain", "1\n2\n10\n0\n"),
        ("short", "a 1\nb 2\nc 10\n"),
        ("negative", "1\n-2\n10\n0\n"),
    ]);
    let [named, plain] = ["named", "plain"].map(|file| format!("--columns x --weights {file}"));
    for weights in ["--weight-column people", &named, &plain] {
        let summary = desk.summary(&format!("cluster {READ} {weights} -p -20 -o out.csv"));
        assert_eq!(
            desk.read("out.csv"),
            "point,exemplar,cluster,similarity\na,c,0,-3\nb,c,0,-2\nc,c,0,-20\nd,c,0,-1\n"
        );
        assert_eq!(summary["dpsim"], -7.0);
        assert_eq!(summary["notes"].to_string().contains("no point for 1 id "), weights == named);
        let compared = desk.summary(&format!("compare {READ} out.csv {weights} -p -20"));
        assert!(compared["verdict"] == "identical" && compared["netsim"] == -27.0);
        assert!(desk.run(&format!("sweep {READ} {weights} -p -20")).contains("-20\t1\t-27\t-7"));
    }
    desk.fails(&format!("cluster {READ} --weights short"), 1, "short: point \"d\" has no weight\n");
    desk.fails(&format!("cluster {READ} --weights negative"), 1, "\"b\" has the weight -2");
    desk.fails(&format!("cluster {READ} --weights plain --within 1"), 2, "give --priority");
    desk.fails(&format!("cluster {READ} --weights plain -o plain"), 1, "input");
}

#[test]
fn a_checkpoint_belongs_to_its_weights() {
    let rows: String = (0..700).map(|i| format!("{} {}\n", i * i % 101, i * 7 % 53)).collect();
    let weights = |step: usize| (0..700).map(|i| format!("{}\n", i * step % 5)).collect::<String>();
    let desk = Desk::with(&[("rows", &rows), ("one", &weights(1)), ("two", &weights(2))]);
    for more in ["", "-k 8 -p -500"] {
        let line = format!("cluster rows --points {more} --weights");
        let whole = desk.run(&format!("{line} one"));
        assert_eq!(desk.run(&format!("{line} one --checkpoint state")), whole);
        assert_eq!(desk.run(&format!("{line} one --checkpoint state --resume")), whole);
        desk.fails(&format!("{line} two --checkpoint state --resume"), 1, "checkpoint");
    }
}

#[test]
fn ids_and_numbers_are_found_in_any_order_and_among_other_columns() {
    for text in [
        "      1 a\n      2 b\n     10 c\n      0 d\n",
        "people,town\n1,a\n2,b\n10,c\n0,d\n",
        "town,county,weight\na,x,1\nb,x,2\nc,y,10\nd,y,0\n",
        "town,people\ra,1\rb,2\rc,10\rd,0\r",
    ] {
        let desk = Desk::with(&[("towns.csv", TOWNS), ("numbers", text)]);
        let line = format!("cluster {READ} --columns x");
        assert_eq!(desk.summary(&format!("{line} --weights numbers -p -20"))["dpsim"], -7.0);
        let kept = desk.run(&format!("{line} --within 3 --priority numbers --output-format lines"));
        assert_eq!(kept, "c\ta\tb\td\n", "{text}");
    }
    let desk = Desk::with(&[("towns.csv", TOWNS), ("gap", "a,1\nb,NA\nc,10\nd,0\n")]);
    desk.fails(
        &format!("cluster {READ} --weights gap"),
        1,
        "line 2: the value in column 2 is missing or NaN\n",
    );
}
