//! The files that say who may lead: sites, kept points and candidates.

use std::collections::BTreeSet;

use crate::Desk;

const HOMES: &str = "cluster @cases/homes-to-sites.csv --bipartite";

fn exemplars(table: &str) -> Vec<&str> {
    let all = table.lines().skip(1).filter_map(|row| row.split('\t').nth(1));
    BTreeSet::from_iter(all).into_iter().collect()
}

#[test]
fn only_sites_lead_homes() {
    let desk = Desk::with(&[]);
    let matrix = "cluster @cases/homes-to-sites-matrix.csv --bipartite --distances";
    let numbered = "cluster @reading/homes-to-sites-numbered.csv --bipartite";
    for (input, sites) in
        [(HOMES, "site0 site1 site2"), (matrix, "site0 site1 site2"), (numbered, "0 1 2")]
    {
        for goal in ["--clusters 3", "--within 3"] {
            let summary = desk.summary(&format!("{input} {goal} -o out.tsv"));
            let table = desk.read("out.tsv");
            assert_eq!((exemplars(&table).join(" "), table.lines().count()), (sites.into(), 19));
            assert!((summary["dpsim"].as_f64().unwrap() + 21.69).abs() < 1e-9, "{input} {goal}");
        }
    }
    desk.fails("cluster @cases/homes-to-sites-matrix.csv --distances", 1, "--bipartite");
    desk.fails(&format!("{HOMES} --paths"), 2, "--candidates");
    desk.fails(&format!("{HOMES} -p diagonal"), 2, "--preferences");
    desk.fails("convert @cases/homes-to-sites.csv out.sap --bipartite", 2, "--bipartite is for");
}

#[test]
fn a_site_without_people_leads_from_a_table_of_its_own() {
    let desk = Desk::with(&[
        ("homes.csv", "name,x,people\na,0,1\nb,10,5\nc,100,1\n"),
        ("sites.csv", "x,site\n1,west\n9,east\n90,a\n"),
    ]);
    let table = desk.run(
        "cluster homes.csv --points --id-column name --weight-column people --sites sites.csv --clusters 2",
    );
    assert_eq!(exemplars(&table), ["a", "east"]);
}

#[test]
fn a_kept_point_leads_even_without_any_weight() {
    let desk = Desk::with(&[("clinic.txt", "clinic\n")]);
    let genomes = "cluster @cases/keep-the-complete.tsv --within 95";
    let table = desk.run(&format!("{genomes} --keep @cases/keep-the-complete.ids"));
    assert!(matches!(&exemplars(&table)[..], ["complete", _]), "{table}");
    let towns = "cluster @cases/empty-clinic.csv --points --id-column name --metric euclidean";
    let table =
        desk.run(&format!("{towns} --weight-column population --clusters 2 --keep clinic.txt"));
    assert!(table.contains("\na\tclinic\t") && table.contains("\nb\tclinic\t"), "{table}");
}

#[test]
fn any_earlier_result_keeps_its_exemplars() {
    let rows = "name,x\n=a,0\nb c,1\n\"d,e\",2\nf,50\n# g,51\nh,52\n".replace("# g", "\"# g\"");
    let desk = Desk::with(&[("points.csv", &rows)]);
    let points = "cluster points.csv --points --id-column name";
    for (input, count) in [(points, 2), (HOMES, 3)] {
        let first = format!("{input} --clusters {count}");
        let expected = desk.run(&first);
        let mut outputs = vec![
            "-o r.tsv",
            "-o r.csv.gz",
            "-o r.json",
            "-o r.parquet",
            "-o r.mat",
            "--exemplars e.csv",
            "--exemplars e.mat",
            "--output-format pairs -o p.tsv",
            "--output-format lines -o l.tsv",
            "--idx i.txt",
            "--idx i.npy",
            "--idx i.mat",
        ];
        outputs.extend((input == points).then_some("--model m.json"));
        for output in outputs {
            desk.run(&format!("{first} {output}"));
            let file = output.rsplit(' ').next().unwrap();
            // Alone, this preference would give one cluster.
            let again = desk.run(&format!("{input} -p -100000 --keep {file}"));
            assert_eq!(exemplars(&again), exemplars(&expected), "{input} {output}");
        }
    }
}

#[test]
fn an_idx_is_never_taken_for_the_ids_of_other_sites() {
    let desk = Desk::with(&[]);
    let numbered = "cluster @reading/homes-to-sites-numbered.csv --bipartite --clusters 3";
    desk.run(&format!("{numbered} --idx idx.txt"));
    desk.fails(&format!("{numbered} --keep idx.txt"), 1, "may be ids, or an idx");
}

#[test]
fn lists_name_sites_and_weights_name_points() {
    let desk = Desk::with(&[
        ("far.txt", "site4\n"),
        ("home.txt", "site4\nhome0\n"),
        ("none.txt", ""),
        ("costs.txt", "-1000\n-1000\n-1000\n-1\n-1000\n"),
        ("weights.txt", "site0 1\n"),
    ]);
    assert_eq!(exemplars(&desk.run(&format!("{HOMES} --candidates far.txt"))), ["site4"]);
    assert_eq!(exemplars(&desk.run(&format!("{HOMES} --keep far.txt --clusters 1"))), ["site4"]);
    assert_eq!(
        exemplars(&desk.run(&format!("{HOMES} --keep none.txt --preferences costs.txt"))),
        ["site3"]
    );
    desk.fails(&format!("{HOMES} --keep home.txt"), 1, "home.txt, line 2: \"home0\" is not a site");
    desk.fails(&format!("{HOMES} --candidates none.txt"), 1, "--candidates is empty");
    desk.fails(&format!("{HOMES} --weights weights.txt"), 1, "point \"home0\" has no weight");
    desk.fails(&format!("{HOMES} --keep far.txt -o far.txt"), 1, "far.txt");
}

#[test]
fn a_checkpoint_is_only_for_the_same_roles_and_costs() {
    let desk = Desk::with(&[
        ("a.txt", "site4\n"),
        ("b.txt", "site3\n"),
        ("cheap.txt", "-1\n-1\n-1\n-9\n-1\n"),
        ("dear.txt", "-9\n-9\n-9\n-1\n-9\n"),
    ]);
    for (place, (one, other)) in [
        ("--keep a.txt", "--keep b.txt"),
        ("--keep a.txt", "--candidates a.txt"),
        ("--within 9 --preferences cheap.txt", "--within 9 --preferences dear.txt"),
    ]
    .into_iter()
    .enumerate()
    {
        let line = |options| format!("{HOMES} {options} --checkpoint state{place} --resume");
        let expected = desk.run(&format!("{HOMES} {one}"));
        assert_eq!([desk.run(&line(one)), desk.run(&line(one))], [expected.as_str(); 2]);
        desk.fails(&line(other), 1, "this checkpoint was made");
    }
}
