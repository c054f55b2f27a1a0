//! `--keep` with an earlier result, after the input has changed.

use std::collections::{BTreeMap, BTreeSet};

use sparse_ap::noise::uniform;

use crate::Desk;

/// For each point its exemplar, its cluster and then its groups.
type Table = BTreeMap<String, (String, Vec<u32>)>;

fn table(text: &str) -> Table {
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        let numbers = cells[2..3].iter().chain(&cells[4..]).map(|cell| cell.parse().unwrap());
        (cells[0].to_string(), (cells[1].to_string(), numbers.collect()))
    };
    text.lines().skip(1).map(row).collect()
}

fn clusters(table: &Table) -> BTreeMap<&str, u32> {
    table.values().map(|(exemplar, numbers)| (exemplar.as_str(), numbers[0])).collect()
}

/// Point `i` lies in blob `i / 1000`.
fn place(i: u64) -> [f64; 2] {
    [30.0 * (i / 1000).pow(2) as f64 + 10.0 * uniform(1, i), 10.0 * uniform(2, i)]
}

fn blobs(blobs: std::ops::Range<u64>, members: std::ops::Range<u64>) -> Vec<u64> {
    members.flat_map(|i| blobs.clone().map(move |blob| 1000 * blob + i)).collect()
}

fn points(ids: &[u64]) -> String {
    let row = |&i: &u64| format!("p{i},{},{}\n", place(i)[0], place(i)[1]);
    ids.iter().map(row).fold("name,x,y\n".into(), |text, row| text + &row)
}

/// The distances from the points to the near ones among some `leaders`.
fn edges(ids: &[u64], leaders: &[u64], prefix: &str) -> String {
    let mut text = "from\tto\tdistance\n".to_string();
    for (&i, &k) in ids.iter().flat_map(|i| leaders.iter().map(move |k| (i, k))) {
        let distance = (place(i)[0] - place(k)[0]).hypot(place(i)[1] - place(k)[1]);
        if prefix != "p" && distance < 15.0 || i != k && distance < 4.0 {
            text += &format!("p{i}\t{prefix}{k}\t{distance}\n");
        }
    }
    text
}

/// Checks the numbers in `new` against those in `old`, and gives the clusters kept, added and dropped.
fn changes(old: &Table, new: &Table, is_left: impl Fn(&str) -> bool) -> [usize; 3] {
    let (before, after) = (clusters(old), clusters(new));
    let kept: Vec<_> = before.iter().filter(|(exemplar, _)| is_left(exemplar)).collect();
    kept.iter().for_each(|(exemplar, number)| assert_eq!(after[**exemplar], **number));
    let added = after.iter().filter(|(exemplar, _)| !before.contains_key(**exemplar));
    let added: BTreeSet<_> = added.map(|(_, &number)| number).collect();
    let next = before.values().max().unwrap() + 1;
    assert!(added.iter().copied().eq((next..).take(after.len() - kept.len())), "{added:?}");
    [kept.len(), added.len(), before.len() - kept.len()]
}

#[test]
fn clusters_and_groups_keep_their_numbers_through_several_updates() {
    let lines = [
        "cluster points.csv --points --id-column name -p -200 --merge-to auto,2",
        "cluster points.csv --points --id-column name --within 9",
        "cluster points.csv --points --id-column name --clusters 20",
        "cluster edges.tsv --distances -p -20 --merge-to auto",
        "cluster edges.tsv --distances --clusters 40",
        "cluster edges.tsv --distances --paths -p -30",
        "cluster sites.tsv --bipartite -p -30",
        "kcenter points.csv --points --id-column name --radius 5",
    ];
    for line in lines {
        let (desk, mut ids) = (Desk::with(&[]), blobs(0..3, 0..60));
        let mut old = Table::new();
        for step in 0..4 {
            let sites: Vec<_> = ids.iter().copied().filter(|i| i % 4 == 0).collect();
            std::fs::write(desk.path("points.csv"), points(&ids)).unwrap();
            std::fs::write(desk.path("edges.tsv"), edges(&ids, &ids, "p")).unwrap();
            std::fs::write(desk.path("sites.tsv"), edges(&ids, &sites, "s")).unwrap();
            let keep = if step > 0 { format!("--keep r{}.tsv", step - 1) } else { String::new() };
            let summary = desk.summary(&format!("{line} {keep} -o r{step}.tsv"));
            let new = table(&desk.read(&format!("r{step}.tsv")));
            assert_eq!(new.len(), ids.len(), "{line}");
            if step > 0 {
                let counts = changes(&old, &new, |id| ids.contains(&id[1..].parse().unwrap()));
                assert_eq!(["kept", "added", "dropped"].map(|key| &summary[key]), counts, "{line}");
                assert!(counts[2] == 1, "{line}");
                for (point, (_, numbers)) in old.iter().filter(|row| new.contains_key(row.0)) {
                    assert_eq!(new[point].1[1..], numbers[1..], "{line}: {point}");
                }
            }
            // The exemplar with the least number goes, some points come, and the order turns.
            let first = clusters(&new).into_iter().min_by_key(|row| row.1).unwrap().0.to_string();
            ids.retain(|i| i.to_string() != first[1..]);
            ids.extend(blobs(0..3, 60 + 3 * step..63 + 3 * step));
            ids.reverse();
            old = new;
        }
    }
}

#[test]
fn new_points_far_away_form_a_new_group_within_each_level() {
    let (few, more) = (blobs(1..4, 0..60), [blobs(0..1, 0..80), blobs(1..4, 0..63)].concat());
    let desk = Desk::with(&[("few.csv", &points(&few)), ("more.csv", &points(&more))]);
    let options = "--points --id-column name --merge-to";
    desk.run(&format!("cluster few.csv {options} 3,6 -o old.tsv"));
    let outputs = "--groups groups.tsv --exemplars exemplars.tsv --model model.json";
    let new = table(&desk.run(&format!("cluster more.csv {options} 4,7 --keep old.tsv {outputs}")));
    let old = table(&desk.read("old.tsv"));
    assert!(old.iter().all(|(point, (_, numbers))| new[point].1[1..] == numbers[1..]));
    assert!((0..80).all(|i| new[&format!("p{i}")].1[1..] == [3, 6]));
    for row in desk.read("groups.tsv").lines().skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        assert_eq!(new[cells[1]].1[cells[3].parse::<usize>().unwrap()].to_string(), cells[0]);
    }
    for row in desk.read("exemplars.tsv").lines().skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        let numbers = [cells[1], cells[5], cells[6]].map(|cell| cell.parse::<u32>().unwrap());
        assert_eq!(new[cells[0]].1, numbers);
    }
    let assigned = table(&desk.run("assign more.csv --id-column name --model model.json"));
    assert!(
        clusters(&new).keys().all(|&exemplar| assigned[exemplar].1[..2] == new[exemplar].1[..2])
    );
    // Another count outranks the earlier groups, but those that are left have their numbers.
    let fewer = table(&desk.run(&format!("cluster few.csv {options} 2 --keep old.tsv")));
    assert_eq!(BTreeSet::from_iter(fewer.values().map(|row| row.1[1])).len(), 2);
    assert!(old.iter().filter(|(point, row)| fewer[*point].1[1] == row.1[1]).count() >= 120);
}

#[test]
fn a_lone_record_keeps_its_group_when_several_duplicates_arrive() {
    let old = "a b 0.9\nb c 0.8\na c 0.7\nd e 0.9\ne f 0.9\nd f 0.8\ng h 0.9\nx x 1\n";
    let new = format!("{old}x y 0.99\nx z 0.98\ny z 0.97\n");
    let desk = Desk::with(&[("old.txt", old), ("new.txt", &new)]);
    desk.run("cluster old.txt --similarities --merge-to auto -o old.tsv");
    let updated = desk.run("cluster new.txt --similarities --merge-to auto --keep old.tsv");
    let groups = updated.lines().rev().take(3).map(|line| (&line[..1], line.rsplit('\t').next()));
    assert_eq!(Vec::from_iter(groups), ["z", "y", "x"].map(|id| (id, Some("3"))));
}

#[test]
fn every_form_of_a_result_can_be_updated() {
    let ids = blobs(0..3, 0..20);
    let desk = Desk::with(&[("all.csv", &points(&ids))]);
    let options = "--points --id-column name -p -400";
    let first = table(&desk.run(&format!("cluster all.csv {options}")));
    desk.run(&format!("cluster all.csv {options} -o first.tsv"));
    // Each file loses one more exemplar, so the second result has a gap in its numbers.
    for (file, gone) in [("second.csv", 1), ("third.csv", 2)] {
        let is_left = |i: &u64| clusters(&first).get(&*format!("p{i}")).is_none_or(|&n| n >= gone);
        let left: Vec<_> = ids.iter().copied().filter(is_left).rev().collect();
        std::fs::write(desk.path(file), points(&left)).unwrap();
    }
    let second = format!("cluster second.csv {options} --keep first.tsv");
    let old = table(&desk.run(&second));
    let numbered = ["-o r.csv.gz", "-o r.json", "-o r.parquet", "-o r.mat", "--exemplars e.json"];
    let others = ["--exemplars e.tsv", "--exemplars e.mat", "--model m.json", "--model m.model"];
    let bare = ["--output-format pairs -o p.tsv", "--output-format lines -o l.tsv"];
    for output in [&numbered[..], &others, &bare].concat() {
        desk.run(&format!("{second} {output}"));
        let file = output.rsplit(' ').next().unwrap();
        let summary =
            desk.summary(&format!("cluster third.csv {options} --keep {file} -o new.tsv"));
        assert_eq!(
            [&summary["kept"], &summary["dropped"]],
            [clusters(&old).len() - 1, 1],
            "{file}"
        );
        let new = table(&desk.read("new.tsv"));
        if !bare.contains(&output) {
            changes(&old, &new, |id| new.contains_key(id));
        }
    }
    desk.fails(&format!("cluster third.csv {options} --candidates first.tsv"), 1, "is not a point");
}

#[test]
fn rows_without_ids_go_by_position() {
    let rows = |ids: &[u64]| -> String {
        ids.iter().map(|&i| format!("{} {}\n", place(i)[0], place(i)[1])).collect()
    };
    let (few, more) = (blobs(1..3, 0..20), [blobs(1..3, 0..20), blobs(0..1, 0..20)].concat());
    let desk = Desk::with(&[("few.txt", &rows(&few)), ("more.txt", &rows(&more))]);
    for base in [0, 1] {
        let options = format!("--points -p -400 --index-base {base}");
        let old = desk.run(&format!("cluster few.txt {options} --idx idx.txt"));
        std::fs::write(desk.path("old.tsv"), &old).unwrap();
        for file in ["old.tsv", "idx.txt"] {
            let new = desk.run(&format!("cluster more.txt {options} --keep {file}"));
            assert!(new.starts_with(&old), "{file}");
            assert!(changes(&table(&old), &table(&new), |_| true)[1] > 0);
        }
    }
}

#[test]
fn a_kept_point_leads_its_copies_and_two_kept_copies_both_lead() {
    let rows: String =
        (0..2400).map(|i| format!("{} {}\n", place(i % 60)[0], place(i % 60)[1])).collect();
    let desk =
        Desk::with(&[("x.txt", &rows), ("one.txt", "1000\n1501\n"), ("two.txt", "1000\n1060\n")]);
    for (file, goal) in
        [("one.txt", "-p -500"), ("one.txt", "--clusters 5"), ("two.txt", "-p -500")]
    {
        let found = table(&desk.run(&format!("cluster x.txt --points {goal} --keep {file}")));
        assert!(desk.read(file).lines().all(|id| found[id].0 == id), "{file} {goal}");
        assert!(["1000", "1060"].contains(&found["40"].0.as_str()), "{file} {goal}");
    }
}

/// A desk with a result and its model, and the line that gave them.
fn clustered() -> (Desk, &'static str) {
    let desk = Desk::with(&[("all.csv", &points(&blobs(0..3, 0..20)))]);
    let line = "cluster all.csv --points --id-column name -p -400";
    desk.run(&format!("{line} -o old.csv --model old.json"));
    (desk, line)
}

#[test]
fn a_model_in_json_is_known_by_its_content() {
    let (desk, line) = clustered();
    std::fs::rename(desk.path("old.json"), desk.path("old.model")).unwrap();
    assert_eq!(desk.summary(&format!("{line} --keep old.model"))["kept"], 3);
    assert_eq!(desk.run(&format!("{line} --candidates old.model")), desk.run(line));
}

#[test]
fn headings_may_have_capitals() {
    let (desk, line) = clustered();
    let text = desk.read("old.csv").replace("point,exemplar,cluster", "Point,Exemplar,CLUSTER");
    assert!(text.starts_with("Point"));
    std::fs::write(desk.path("old.csv"), text).unwrap();
    assert_eq!(desk.summary(&format!("{line} --keep old.csv"))["kept"], 3);
}

#[test]
fn a_result_with_other_ids_is_refused() {
    let (desk, _) = clustered();
    for line in ["cluster all.csv -p -400", "kcenter all.csv --clusters 3"] {
        let line = format!("{line} --points --columns x,y --text-column name --keep old.csv");
        desk.fails(&line, 1, "old.csv: no exemplar of the earlier result is in the input");
        desk.fails(&line, 1, "--id-column or --index-base");
    }
}
