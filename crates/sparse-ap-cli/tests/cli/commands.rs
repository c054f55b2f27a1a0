use std::fs;

use serde_json::Value;

use crate::{Desk, fixture};

const PAIRS: &str = "b a -1\na b -2\nc a -1\nd e -1\ne d -3\n";
const TABLE: &str = "name,x,y\nann,0,0\nbo,1,0\ncy,2,0\ndi,10,100\ned,11,100\nfay,12,100\n";

#[test]
fn every_case_has_its_known_answer() {
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(fixture("cases/cases.json")).unwrap()).unwrap();
    let desk = Desk::with(&[]);
    for case in cases {
        let arguments: Vec<_> =
            case["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        let line = format!(
            "cluster @cases/{} {}",
            case["file"].as_str().unwrap(),
            arguments.join(" ").replace("--preferences ", "--preferences @cases/")
        );
        match ["netsim", "dpsim"].into_iter().find_map(|score| Some((score, case[score].as_f64()?)))
        {
            Some((score, expected)) => assert!(
                (desk.summary(&line)[score].as_f64().unwrap() - expected).abs() < 1e-6,
                "{line}"
            ),
            None => desk.fails(&line, 1, &format!("line {}:", case["error_line"])),
        }
    }
    desk.fails("cluster @cases/fixed-k-sparse.txt --clusters 3", 1, "needs 6");
}

#[test]
fn the_table_has_the_names_in_their_order() {
    let desk = Desk::with(&[("g.txt", PAIRS), ("p.txt", "a -9\nb -1\nc -9\ne -9\nd -9\n")]);
    let expected = "point\texemplar\tcluster\tsimilarity\nb\ta\t0\t-1\na\ta\t0\t-10\nc\ta\t0\t-1\nd\te\t1\t-1\ne\te\t1\t-10\n";
    assert_eq!(desk.run("cluster g.txt -p -10 --idx idx.txt"), expected);
    assert_eq!(desk.read("idx.txt"), "2\n2\n2\n5\n5\n");
    let piped = desk
        .command("cluster - -p -10")
        .stdin(fs::File::open(desk.path("g.txt")).unwrap())
        .output()
        .unwrap();
    assert_eq!(piped.stdout, expected.as_bytes());
    assert_eq!(desk.summary("cluster g.txt --preferences p.txt")["netsim"], -21.0);
}

#[test]
fn the_matlab_preset_writes_the_reference_idx_and_details() {
    let (desk, folder) = (Desk::with(&[]), "matlab-reference/isolated-points");
    desk.run(&format!("cluster @{folder}/similarities.txt --preferences @{folder}/preferences.txt --preset matlab --nonoise --idx idx.txt --details d.csv --details-idx all.csv"));
    let reference = |name: &str| fs::read_to_string(fixture(&format!("{folder}/{name}"))).unwrap();
    assert_eq!(desk.read("idx.txt"), reference("idx.txt"));
    assert_eq!(desk.read("d.csv").lines().count(), reference("details.csv").lines().count() + 1);
    assert!(desk.read("d.csv").lines().last().unwrap().starts_with("final,"));
    assert!(
        desk.read("all.csv")
            .lines()
            .map(|row| row.rsplit(',').next().unwrap())
            .eq(reference("idx.txt").lines())
    );
}

#[test]
fn compare_takes_every_kind_of_result() {
    let files = [
        ("g.txt", PAIRS),
        ("r.csv", "\"\",\"x\"\n\"1\",2\n\"2\",2\n\"3\",2\n\"4\",4\n\"5\",4\n"),
        ("bad.txt", "2 2 1 5 5\n"),
        ("labels.txt", "0\n0\n0\n1\n1\n"),
        ("centres.txt", "1\n4\n"),
    ];
    let desk = Desk::with(&files);
    let verdict =
        |theirs: &str| desk.summary(&format!("compare g.txt {theirs} -p -10"))["verdict"].clone();
    for extension in ["tsv", "csv", "json", "parquet", "mat"] {
        desk.run(&format!("cluster g.txt -p -10 -o ours.{extension}"));
        assert_eq!(verdict(&format!("ours.{extension}")), "identical");
    }
    assert_eq!(
        ["r.csv", "ours.tsv r.csv", "bad.txt", "labels.txt --centers centres.txt"].map(verdict),
        ["ours-better", "theirs-better", "theirs-invalid", "identical"]
    );
    desk.fails("compare g.txt labels.txt -p -10", 1, "--centers");
}

#[test]
fn info_and_sweep_describe_a_graph() {
    let desk = Desk::with(&[("g.txt", PAIRS)]);
    let info = desk.summary("info g.txt");
    assert_eq!(
        [&info["points"], &info["edges"], &info["components"], &info["fewest_clusters"]["found"]],
        [5, 5, 2, 2]
    );
    assert_eq!(
        desk.run("sweep g.txt -p 0,-10 --plot s.svg"),
        "preference\tclusters\tnetsim\tdpsim\tstable\n-10\t2\t-23\t-3\t0\n0\t5\t0\t0\t0\n"
    );
}

#[test]
fn new_points_go_to_earlier_exemplars() {
    let desk = Desk::with(&[
        ("t.csv", TABLE),
        ("new.csv", "y,x\n45,12\n0,3\n"),
        ("g.txt", PAIRS),
        ("offers.txt", "z c 9\nz a 1\nz e 2\n"),
        ("none.txt", "z c 9\n"),
    ]);
    desk.run("cluster t.csv --points --id-column name --standardize --model m.json");
    let exemplars = |table: String| {
        table
            .lines()
            .skip(1)
            .map(|row| row.split('\t').nth(1).unwrap().into())
            .collect::<Vec<String>>()
    };
    assert_eq!(exemplars(desk.run("assign new.csv --model m.json")), ["ed", "bo"]);
    assert_eq!(exemplars(desk.run("assign new.csv --model @stored/model-v1.json")), ["ed", "bo"]);
    desk.run("cluster g.txt -p -10 -o r.csv");
    assert_eq!(exemplars(desk.run("assign offers.txt --result r.csv --similarities")), ["e"]);
    desk.fails("assign none.txt --result r.csv --similarities", 1, "\"z\" has no similarity");
}

#[test]
fn a_knn_file_clusters_like_the_neighbours_it_came_from() {
    let desk = Desk::with(&[("t.csv", TABLE)]);
    desk.run("knn t.csv -k 2 --id-column name -o g.tsv");
    assert_eq!(
        desk.run("cluster g.tsv"),
        desk.run("cluster t.csv --points --id-column name --neighbors 2")
    );
    assert_eq!(desk.summary("kcenter t.csv --points --clusters 2")["radius"], 2.0);
}

#[test]
fn rings_merge_into_two_groups() {
    let point = |i: u32| {
        let (angle, radius) = (
            f64::from(i) / 1500.0 * std::f64::consts::TAU,
            f64::from(1 + i % 2) + 0.3 * sparse_ap::noise::uniform(0, i.into()),
        );
        format!("{},{}\n", radius * angle.cos(), radius * angle.sin())
    };
    let desk = Desk::with(&[("rings.csv", &(0..1500).map(point).collect::<String>())]);
    let table =
        desk.run("cluster rings.csv --points -k 10 --merge-to 2 --linkage l.csv --newick t.nwk");
    let groups: Vec<_> =
        table.lines().skip(1).map(|row| row.rsplit('\t').next().unwrap()).collect();
    assert!(groups[0] != groups[1] && groups.chunks(2).all(|pair| pair == &groups[..2]));
    assert_eq!(desk.read("l.csv").lines().count(), desk.read("t.nwk").matches('(').count());
    let summary = desk.summary("cluster rings.csv --points --merge-to auto");
    assert_eq!((&summary["groups"], &summary["group_sizes"]["min"]), (&2.into(), &750.into()));
    desk.fails("cluster rings.csv --points --merge-to 0", 2, "or auto");
}

#[test]
fn names_stay_text_in_plots_and_the_report() {
    let desk = Desk::with(&[("t.csv", &TABLE.replace("bo", "<script>&").replace(",x,", ",<x>,"))]);
    desk.run("cluster t.csv --points --id-column name --merge-to 1 --report r.html --plot p.png --dendrogram-plot d.svg --heatmap h.svg");
    for text in ["r.html", "d.svg", "h.svg"].map(|name| desk.read(name)) {
        assert!(
            text.contains("&lt;script&gt;&amp;")
                && !text.contains("<script>")
                && !text.contains("<x>")
        );
    }
    assert!(fs::read(desk.path("p.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn people_get_rounded_figures_and_only_the_notes_to_act_on() {
    let desk = Desk::with(&[("g.csv", "from,to,weight\na,b,0.123456789\nb,c,0.987654321\n")]);
    let told = |line: &str| {
        let told = String::from_utf8(desk.command(line).output().unwrap().stderr).unwrap();
        told.lines().map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(told("cluster g.csv").len(), 2);
    let lines = told("cluster g.csv -p min");
    assert_eq!(lines.len(), 2, "{lines:?}");
    assert!(lines[0].starts_with(r#"read edges from the columns "from", "to", "weight"; "#));
    assert!(lines[0].ends_with("; undirected"), "{lines:?}");
    assert!(lines[1].contains("netsim 1.235, ") && lines[1].ends_with("; preference 0.1235"));
    assert!(told("cluster g.csv -p min --certify")[2].starts_with("no result "));
    let note = &told("cluster g.csv -p 5")[1];
    assert!(note.starts_with("note: ") && note.ends_with("(to get fewer clusters, lower -p)"));
}

#[test]
fn the_short_help_fits_a_screen_and_a_half_and_the_long_one_has_all() {
    let desk = Desk::with(&[]);
    let help = |line: &str| String::from_utf8(desk.command(line).output().unwrap().stdout).unwrap();
    for command in ["cluster", "info", "compare", "sweep", "knn", "kcenter", "assign", "convert"] {
        let [short, long] = ["-h", "--help"].map(|flag| help(&format!("{command} {flag}")));
        assert!(short.lines().count() <= 60, "{short}");
        assert!(long.contains("--encoding") && !short.contains("--encoding"), "{command}");
    }
}

#[test]
fn bad_usage_and_bad_input_have_their_own_statuses() {
    let desk = Desk::with(&[("g.txt", PAIRS)]);
    desk.fails("cluster g.txt --dampfact 1", 2, "damping");
    desk.fails("g.txt", 2, "sparse-ap cluster g.txt");
    desk.fails("cluster g.txt -p often", 2, "often");
    desk.fails("cluster g.txt --standardize", 2, "--points");
    desk.fails("cluster g.txt --plot p.pdf", 2, ".svg or .png");
    desk.fails("cluster g.txt -p diagonal", 1, "\"b\" has no similarity to itself");
    desk.fails("cluster missing.txt", 1, "missing.txt");
}

#[test]
fn the_command_agrees_with_the_table_of_all_fronts() {
    use crate::fronts::{assert_as_expected, cases, column, prepare, with_table};
    for case in cases() {
        let desk = Desk::with(&[("new.txt", case["new"]["lines"].as_str().unwrap_or_default())]);
        let (line, table) = (prepare(&case, &desk.path("")), desk.path("out.csv"));
        let has_points = line.contains("--points");
        let model = if has_points { "--model model.json" } else { "" };
        let summary = desk.summary(&format!("cluster {line} {model} -o out.csv"));
        assert_as_expected(&case, &with_table(summary, &table));
        if let Some(new) = case.get("new") {
            let sense = if line.contains("--distances") { "--distances" } else { "--similarities" };
            let earlier =
                if has_points { model.into() } else { format!("--result out.csv {sense}") };
            desk.run(&format!("assign new.txt {earlier} --within {} -o new.csv", new["within"]));
            assert_eq!(column(&desk.path("new.csv"), "exemplar"), new["exemplars"]);
        }
    }
}

#[test]
fn matlab_hands_out_every_function_and_replaces_only_its_own() {
    let desk = Desk::with(&[("apcluster.m", "function idx = apcluster(s, p)")]);
    desk.fails("matlab .", 1, "another function");
    assert_eq!(std::fs::read_dir(desk.path(".")).unwrap().count(), 1);
    desk.run("matlab new/tools");
    desk.run("matlab new/tools");
    let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("matlab");
    for folder in ["", "private"] {
        for entry in std::fs::read_dir(source.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_name().unwrap().to_str().unwrap();
            if path.is_file() && !name.starts_with("test_") {
                let written = desk.read(&format!("new/tools/{folder}/{name}"));
                assert_eq!(written, std::fs::read_to_string(&path).unwrap());
            }
        }
    }
}

#[test]
fn a_graph_has_a_scatter_plot() {
    let desk = Desk::with(&[("g.txt", "a b 1\nb c 2\nd e 1\n")]);
    for line in ["cluster g.txt --distances -p -9", "kcenter g.txt --distances --clusters 2"] {
        desk.run(&format!("{line} --scatter-plot map.svg"));
        // A dot for each of 5 points, and for each of 2 clusters two for its exemplar and one in the legend.
        assert_eq!(desk.read("map.svg").matches("<circle").count(), 11, "{line}");
    }
}

#[test]
fn empty_columns_cost_a_plot_nothing() {
    let wide = "%%MatrixMarket matrix coordinate real general\n3 4000000000 3\n1 5 1\n2 70 2\n3 4000000000 4\n";
    let narrow = "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 1 1\n2 2 2\n3 3 4\n";
    let desk = Desk::with(&[("wide.mtx", wide), ("narrow.mtx", narrow)]);
    for name in ["wide", "narrow"] {
        desk.run(&format!("cluster {name}.mtx --points --scatter-plot {name}.svg"));
    }
    assert_eq!(desk.read("wide.svg"), desk.read("narrow.svg"));
}
