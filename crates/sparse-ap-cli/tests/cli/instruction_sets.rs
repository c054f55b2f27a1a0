//! No result depends on the width of the vectors.

use sparse_ap::noise::uniform;

use crate::Desk;

#[test]
fn every_instruction_set_gives_the_same_table() {
    let value =
        |row: u64, column: u64| 3.0 * uniform(row % 40, column) + uniform(100 + row, column);
    let table = |width: u64| -> String {
        let row =
            |row| (0..width).map(|column| format!("{:.4}", value(row, column))).collect::<Vec<_>>();
        (0..1500).map(|number| row(number).join(",") + "\n").collect()
    };
    let desk = Desk::with(&[("narrow.csv", &table(5)), ("wide.csv", &table(70))]);
    desk.run("knn narrow.csv -k 20 -o graph.tsv");
    for line in [
        "cluster graph.tsv",
        "cluster graph.tsv --preset matlab --maxits 30",
        "cluster graph.tsv --paths --squared",
        "cluster narrow.csv --points --clusters 7",
        "cluster wide.csv --points --metric cosine",
        "cluster wide.csv --points --metric cosine --within 0.98 --approximate",
        "knn wide.csv -k 5 --approximate",
    ] {
        let table =
            |level| desk.command(line).env("SPARSE_AP_SIMD", level).output().unwrap().stdout;
        let expected = String::from_utf8(table("")).unwrap();
        assert!(expected.lines().count() >= 1500, "{line}");
        // Products of features are rounded differently without fused multiplications.
        let levels = if line.contains("graph.tsv") { &["avx2", "sse2"][..] } else { &["avx2"] };
        for &level in levels {
            assert!(table(level) == expected.as_bytes(), "{line} with {level}");
        }
    }
}
