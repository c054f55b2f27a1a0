//! New points, by a model and by their similarities.

use crate::Desk;

#[test]
fn new_features_must_be_those_of_the_model() {
    let desk = Desk::with(&[
        ("old.txt", "0.5 0 7\n9.5 9 7\n"),
        ("same.txt", "9.5 8 0\n"),
        ("wider.txt", "9.5 8 0 1\n"),
        ("old.csv", "x,y\n0.5,0\n9.5,9\n"),
        ("capitals.csv", "Y,X\n8,9.5\n"),
    ]);
    for (old, new) in [("old.txt --columns 1-2", "same.txt"), ("old.csv", "capitals.csv")] {
        desk.run(&format!("cluster {old} --points --clusters 2 --model m.json"));
        assert!(desk.run(&format!("assign {new} --model m.json")).ends_with("\n1\t2\t1\t-1\n"));
        desk.fails("assign wider.txt --model m.json", 1, "4 features, but the exemplars have 2");
    }
}

const OLD: &str = "a b 1\nb c 2\nx y 1\ny z 2\n";

#[test]
fn distances_to_earlier_points_are_not_taken_for_similarities() {
    let desk = Desk::with(&[("old.txt", OLD), ("new.txt", "n b 7\nn y 2\n")]);
    for result in ["r.tsv", "r.json.gz", "r.parquet", "r.mat"] {
        desk.run(&format!("cluster old.txt --distances --clusters 2 -o {result}"));
        let line = format!("assign new.txt --result {result}");
        desk.fails(&line, 1, "if smaller is better, give --distances");
        assert!(desk.run(&format!("{line} --distances")).ends_with("\nn\ty\t1\t-2\n"));
        assert!(desk.run(&format!("{line} --similarities")).ends_with("\nn\tb\t0\t7\n"));
    }
}

#[test]
fn the_columns_of_a_matrix_go_by_their_headings() {
    for (matrix, name) in
        [("7.5,2\n", "1"), ("y,b\n2,7.5\n", "1"), (",z,y,x,c,b,a\nn,0.5,2,0.5,0.5,7.5,0.5\n", "n")]
    {
        let result = "point,exemplar\na,b\nb,b\nc,b\nx,y\ny,y\nz,y\n";
        let desk = Desk::with(&[("r.csv", result), ("new.csv", matrix)]);
        let table = desk.run("assign new.csv --result r.csv --distances");
        assert!(table.ends_with(&format!("\n{name}\ty\t1\t-2\n")), "{matrix}");
    }
}

#[test]
fn new_ids_get_their_sources_where_the_earlier_ones_did() {
    let header = "source_dataset_l,unique_id_l,source_dataset_r,unique_id_r,similarity\n";
    let old = format!("{header}shop,1,club,1,0.1\nshop,1,club,2,0.9\nclub,1,shop,2,0.9\n");
    let new = format!("{header}web,1,shop,2,0.3\nweb,1,club,1,0.8\n");
    let desk = Desk::with(&[("old.csv", &old), ("new.csv", &new)]);
    desk.run("cluster old.csv -p 2 -o r.tsv");
    assert!(desk.run("assign new.csv --result r.tsv").contains("\nweb:1\tclub:1\t"));
}

#[test]
fn every_row_of_a_table_is_an_exemplar_and_columns_go_by_heading() {
    let desk = Desk::with(&[
        ("test.csv", "name,x,y\nb,4,0\na,0,0\nc,0,0\n"),
        ("train.csv", "y,class,x,name\n0,7,2,tie\n1,8,0,near\n30,7,4,far\n"),
        ("short.csv", "x\n1\n2\n"),
    ]);
    let line = "assign train.csv --against test.csv --id-column name --metric euclidean";
    let start = "point\texemplar\tcluster\tsimilarity\ntie\tb\t0\t-2\nnear\ta\t1\t-1\n";
    assert_eq!(desk.run(line), format!("{start}far\tb\t0\t-30\n"));
    let summary = desk.summary(&format!("{line} --within 2 --unassigned left.csv -o all.tsv"));
    assert_eq!(desk.read("all.tsv"), format!("{start}far\t\t\tNaN\n"));
    assert_eq!((desk.read("left.csv"), &summary["unassigned"]), ("point\nfar\n".into(), &1.into()));

    assert_eq!(desk.run(&format!("{line} --exact")), desk.run(line));
    desk.fails(&format!("{line} --approximate"), 2, "always exact");
    desk.fails("assign short.csv --against test.csv", 1, "short.csv: there is no column \"y\"");
    desk.fails("assign train.csv --against test.csv --metric cosine", 1, "test.csv: ");
    desk.fails(&format!("{line} --within -1"), 1, "a distance of 0 or more");
    desk.fails(&format!("{line} --unassigned left.csv"), 2, "--within");
    desk.fails(&format!("{line} -o test.csv"), 1, "an output never replaces one");
}

#[test]
fn a_table_gives_what_a_model_of_all_its_rows_does() {
    let sparse = "%%MatrixMarket matrix coordinate real general\n";
    let desk = Desk::with(&[
        ("old.csv", "x,y\n1,100\n2,900\n4,400\n"),
        ("new.csv", "y,x\n800,1\n150,4\n"),
        ("old.mtx", &format!("{sparse}3 90 4\n1 1 1\n2 7 2\n2 80 1\n3 9 3\n")),
        ("new.mtx", &format!("{sparse}3 90 3\n1 80 1\n2 9 2\n3 50 1\n")),
        ("old.tsv", "lat\tlon\n48.9\t2.4\n52.5\t13.4\n41.9\t12.5\n"),
        ("new.tsv", "lon\tlat\n4.4\t50.8\n14.3\t40.9\n"),
        ("old.fps", "#FPS1\n0f00\ta\nf000\tb\n00ff\tc\n"),
        ("new.fps", "#FPS1\n0700\tm\n100f\tn\n"),
    ]);
    for (kind, flags) in
        [("csv", "--standardize"), ("mtx", "--metric manhattan"), ("tsv", ""), ("fps", "")]
    {
        let table = desk.run(&format!("assign new.{kind} --against old.{kind} {flags}"));
        for model in ["m.model", "m.json", "m.model.zst"] {
            desk.run(&format!("cluster old.{kind} --points {flags} --clusters 3 --model {model}"));
            assert_eq!(desk.run(&format!("assign new.{kind} --model {model}")), table, "{model}");
        }
    }
}
