//! The files of models, and the groups that they give.

use std::fs;

use sparse_ap::noise::uniform;
use sparse_ap_io::Model;
use sparse_ap_points::Space;

use crate::{Desk, fixture};

/// One column of a table in TSV.
fn column(table: &str, heading: &str) -> Vec<String> {
    let mut rows = table.lines().map(|line| line.split('\t'));
    let place = rows.next().unwrap().position(|own| own == heading).unwrap();
    rows.map(|mut row| row.nth(place).unwrap().into()).collect()
}

/// Twelve noisy blobs in 24 dimensions, whose values fit single precision. Row `i` is of blob `i % 12`.
fn blobs(seed: u64, rows: u64) -> String {
    let value = |i: u64, j: u64| {
        let noise = (uniform(seed, 24 * i + j) * 64.0).floor() / 64.0;
        (noise + if j == i % 12 { 2.0 } else { 0.0 }).to_string()
    };
    (0..rows).map(|i| Vec::from_iter((0..24).map(|j| value(i, j))).join(" ") + "\n").collect()
}

#[test]
fn a_new_point_gets_its_own_group_where_groups_split_the_clusters() {
    let desk = Desk::with(&[("old.txt", &blobs(1, 600)), ("new.txt", &blobs(2, 120))]);
    for model in ["m.model", "m.json"] {
        let line = "cluster old.txt --points --clusters 4 --merge-to 12,3 --model";
        let old = desk.run(&format!("{line} {model}"));
        let new = desk.run(&format!("assign new.txt --model {model}"));
        for level in ["group", "group2"] {
            assert_eq!(column(&new, level), column(&old, level)[..120], "{model} {level}");
        }
        let far = desk.run(&format!("assign new.txt --model {model} --within 0"));
        assert_eq!(column(&far, "group"), [""; 120]);
    }
}

#[test]
fn a_binary_model_is_hardly_larger_than_its_rows_and_lists_its_exemplars() {
    let desk = Desk::with(&[("x.txt", &blobs(1, 600))]);
    let table = desk.run("cluster x.txt --points --metric cosine --clusters 500 --model m");
    let size = fs::metadata(desk.path("m")).unwrap().len();
    assert!(size < 500 * (24 * 4 + 10) + 2000, "{size}");
    let assigned = desk.run("assign x.txt --model m");
    assert_eq!(column(&assigned, "cluster"), column(&table, "cluster"));
    let kept = desk.run("cluster x.txt --points --metric cosine --clusters 500 --candidates m");
    assert_eq!(column(&kept, "exemplar"), column(&table, "exemplar"));
    desk.fails("cluster m", 1, "this file holds a model");
    desk.fails("cluster x.txt --points --model m.npy", 2, "choose .model or .json");
}

#[test]
fn the_stored_model_of_version_3_opens() {
    let desk = Desk::with(&[("new.csv", "y,x\n0,1\n0,21\n90,100\n")]);
    let table = desk.run("assign new.csv --model @stored/model-v3.model");
    assert_eq!(column(&table, "exemplar"), ["a5", "a5", "c4"]);
    assert_eq!(column(&table, "group"), ["0", "1", "2"]);
    // The exemplar a5 is at (2, 1), and the old points had these variances.
    let expected = -1.0 / (5602.0 / 3.0) - 1.0 / (5402.0 / 3.0);
    assert!((column(&table, "similarity")[0].parse::<f64>().unwrap() - expected).abs() < 1e-12);
}

#[test]
fn numbers_of_clusters_and_groups_may_have_gaps() {
    let desk = Desk::with(&[("x.txt", "0\n1\n2\n3\n50\n51\n52\n"), ("new.txt", "49\n4\n")]);
    desk.run("cluster x.txt --points --clusters 2 --merge-to 2 --model m.json");
    let mut model = Model::<Space>::read(&desk.path("m.json")).unwrap();
    (model.clusters, model.exemplars.levels[0].groups) = (vec![9, 1], vec![4, 70]);
    for name in ["gaps.json", "gaps.model"] {
        let mut output = sparse_ap_io::Output::create(&desk.path(name)).unwrap();
        model.write(&mut output).unwrap();
        sparse_ap_io::Output::commit([output]).unwrap();
        let table = desk.run(&format!("assign new.txt --model {name}"));
        assert_eq!([column(&table, "cluster"), column(&table, "group")], [["1", "9"], ["70", "4"]]);
    }
}

#[test]
fn every_cut_and_every_changed_byte_of_a_model_is_refused() {
    let (desk, whole) = (Desk::with(&[]), fs::read(fixture("stored/model-v3.model")).unwrap());
    for place in 0..whole.len() {
        let mut changed = whole.clone();
        changed[place] ^= 0x41;
        for bytes in [&whole[..place], &changed] {
            fs::write(desk.path("m"), bytes).unwrap();
            let message = Model::<Space>::read(&desk.path("m")).unwrap_err().to_string();
            let cause = if place < 8 { "this is not a model" } else { "corrupt" };
            assert!(message.contains(cause), "{place}: {message}");
        }
    }
}
