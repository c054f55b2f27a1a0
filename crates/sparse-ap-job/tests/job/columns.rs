//! Headers, lines of counts, ids and values are found by the shape of a table.

use sparse_ap::share::on_threads;
use sparse_ap_io::{
    Entries, Error, FeatureOptions, GraphOptions, IdList, Listing, Note, Sense, Setting,
    TextOptions, read_features, read_graph, read_part,
};
use tempfile::NamedTempFile;

fn file_of(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

fn similarities() -> GraphOptions {
    GraphOptions { sense: Some(Sense::Similarities), ..GraphOptions::default() }
}

fn with_header(header: bool) -> GraphOptions {
    let text = TextOptions { header: Some(header), ..TextOptions::default() };
    GraphOptions { text, ..similarities() }
}

fn read(text: &str, options: &GraphOptions) -> Result<Listing, Error> {
    read_graph(file_of(text).path(), options)
}

/// The finite entries between different points.
fn edges(text: &str, options: &GraphOptions) -> String {
    let Listing { entries, names, .. } =
        read(text, options).unwrap_or_else(|error| panic!("{error}, for {text:?}"));
    let points = names.len() as u32;
    let ends: Vec<_> = match &entries {
        Entries::Listed(edges) => {
            edges.sources.iter().copied().zip(edges.targets.clone()).collect()
        }
        _ => (0..points * points).map(|place| (place / points, place % points)).collect(),
    };
    let edges = ends.into_iter().zip(entries.values()).map(|((i, k), &value)| (i, k, value));
    let edges = edges.filter(|&(i, k, value)| i != k && value.is_finite());
    let words = edges.map(|(i, k, value)| format!("{}>{} {value}", names.get(i), names.get(k)));
    words.collect::<Vec<_>>().join(", ")
}

fn has_header(text: &str, options: &GraphOptions) -> bool {
    let notes = read(text, options).unwrap().notes;
    notes.iter().any(|note| matches!(note, Note::Preamble { .. }))
}

#[test]
fn a_comment_is_a_header_by_its_shape() {
    let (spaced, expected) = ("1 2 0.5\n2 3 0.25\n", "1>2 0.5, 2>3 0.25");
    for (header, delimiter) in [
        ("#left\tright\tphi", "\t"),
        ("## version 2\n#left\tright\tphi\n#-----", "\t"),
        ("# left,right,phi", ","),
        ("#Left    Right    Phi", " "),
        ("# p q phi", " "),
        ("# p q phi", ","),
    ] {
        let text = format!("{header}\n{}", spaced.replace(' ', delimiter));
        for options in [similarities(), with_header(true)] {
            assert!(has_header(&text, &options), "{text}");
            assert_eq!(edges(&text, &options), expected);
        }
        assert!(!has_header(&text, &with_header(false)));
    }
    for prose in [
        "# my test graph",
        "# a small graph",
        "# one two, three, four five",
        "# sorted by distance",
        "# k=5 n=3 seed=1",
        "#7 8 0.5",
    ] {
        let text = format!("{prose}\n{spaced}");
        assert!(!has_header(&text, &similarities()), "{text}");
        assert_eq!(edges(&text, &similarities()), expected);
    }
    assert_eq!(edges(&format!("# left right phi\n{spaced}"), &with_header(true)), expected);
    assert_eq!(edges("# my graph\nfoo bar\na b\n", &with_header(true)), "a>b 1");
    assert_eq!(edges("# left right\na b\nb c\n", &with_header(true)), "a>b 1, b>c 1");
}

#[test]
fn a_matrix_takes_its_names_from_a_commented_header_but_not_from_prose() {
    let rows = "1 0.5 0.2\n0.5 1 0.3\n0.2 0.3 1\n";
    let first = |text: &str| edges(text, &similarities()).split(',').next().map(String::from);
    assert_eq!(first(&format!("# x y z\n{rows}")).unwrap(), "x>y 0.5");
    assert_eq!(first(&format!("# mean pairwise similarity\n{rows}")).unwrap(), "1>2 0.5");
    let reversed = "#query\t3\t2\t1\n1\t.2\t.5\t1\n2\t.3\t1\t.4\n3\t1\t.3\t.2\n";
    assert_eq!(first(reversed).unwrap(), "1>2 0.5");
}

#[test]
fn a_list_of_ids_may_have_a_commented_header() {
    for text in ["#IID\nc\nb\na\n", "#name\tlength\nc\t5\nb\t7\na\t9\n"] {
        let ids = IdList::read(file_of(text).path(), &TextOptions::default()).unwrap();
        let options = GraphOptions { ids: Some(ids.into()), ..similarities() };
        let names = read("a b 0.5\n", &options).unwrap().names;
        assert_eq!((names.len(), &*names.get(0)), (3, "c"));
    }
}

#[test]
fn features_may_have_a_commented_header_or_a_line_of_counts() {
    let values = |text| read_features(file_of(text).path(), &FeatureOptions::default());
    for text in [
        "#FID\tIID\tPC1\tPC2\n1\t7\t0.5\t1\n2\t9\t1.5\t3\n",
        "# id height mass\n7 0.5 1\n9 1.5 3\n",
        "2\n0.5 1\n1.5 3\n",
    ] {
        assert_eq!(values(text).unwrap().values, vec![0.5, 1.0, 1.5, 3.0].into(), "{text}");
    }
    for text in ["5\n0.5 1\n1.5 3\n", "3 2\n0.5 1\n1.5 3\n2.5 9\n"] {
        assert_eq!(values(text).unwrap_err().line, Some(1), "{text}");
    }
}

#[test]
fn words_of_another_shape_than_all_names_are_a_header() {
    let rows = "P1 P2\nP2 P3\nP3 P4\n";
    assert_eq!(
        edges(&format!("left right\n{rows}"), &similarities()),
        edges(rows, &similarities())
    );
    assert!(edges(&format!("Q8 Q9\n{rows}"), &similarities()).starts_with("Q8>Q9"));
}

const ROWS: &str = "1 2 3\n2 3 4\n3 4 1\n1 3 9\n2 4 2\n1 4 7\n";

#[test]
fn a_line_of_counts_is_no_edge_where_the_rows_bear_it_out() {
    let expected = edges(ROWS, &similarities());
    let arcs: String = ROWS.lines().map(|row| format!("a {row}\n")).collect();
    let heads = ["4 6 2", " 4 6", "6 4", "4 4 6", "6", "4", "# n m\n4 6", "c a graph\np sp 4 6"];
    let texts = heads.map(|head| format!("{head}\n{ROWS}"));
    for text in texts.into_iter().chain([format!("c a graph\np sp 4 6\nc arcs\n{arcs}")]) {
        assert_eq!(edges(&text, &similarities()), expected, "{text}");
        assert_eq!(edges(&text, &with_header(true)), expected, "{text}");
    }
    assert_eq!(edges("3 2\na b 1\nb c 2\n", &similarities()), "a>b 1, b>c 2");
    assert_eq!(edges(&format!("4 2 8\n{ROWS}"), &similarities()), format!("4>2 8, {expected}"));
}

#[test]
fn a_line_that_may_be_counts_or_an_edge_asks() {
    let expected = edges(ROWS, &similarities());
    for head in ["4 9 2", "5 6 2", "4 5", "9", "p sp 4 7"] {
        let text = format!("{head}\n{ROWS}");
        let error = read(&text, &similarities()).unwrap_err();
        assert_eq!((error.line, &error.advice[0].1), (Some(1), &Setting::Header(true)), "{text}");
        assert_eq!(edges(&text, &with_header(true)), expected);
    }
    assert!(edges(&format!("5 6 2\n{ROWS}"), &with_header(false)).starts_with("5>6 2"));
}

/// The points and the rows that so many ranks find in some files.
fn size_in_parts(texts: &[&str], ranks: usize) -> (usize, usize) {
    let files: Vec<_> = texts.iter().map(|text| file_of(text)).collect();
    let paths: Vec<_> = files.iter().map(NamedTempFile::path).collect();
    let parts = on_threads(ranks, 1, |ranks| {
        let listing = read_part(ranks, &paths, &similarities()).unwrap().listing;
        (listing.names.len(), listing.entries.values().len())
    });
    (parts[0].0, parts.iter().map(|part| part.1).sum())
}

#[test]
fn ranks_check_counts_and_sources_together() {
    let (same, other) = (format!("4 6 2\n{ROWS}"), format!("4 6\n{ROWS}"));
    // No rank sees an id in both of its families.
    let families = "FID1 ID1 FID2 ID2 weight\nA 1 A 2 0.5\nA 1 A 3 0.5\nB 1 B 2 0.5\nB 1 B 3 0.5\n";
    for ranks in 1..=5 {
        assert_eq!(size_in_parts(&[&same], ranks), (4, 6));
        assert_eq!(size_in_parts(&[&same, &other], ranks), (4, 12));
        assert_eq!(size_in_parts(&[families], ranks), (6, 4));
    }
}

#[test]
fn ids_keep_their_source_only_where_they_recur_in_another() {
    let apart = "A:1>A:2 0.5, A:2>B:1 0.25";
    for (text, columns, expected) in [
        ("#FID1\tIID1\tFID2\tIID2\tKINSHIP\nA\t1\tA\t2\t.5\nA\t2\tB\t1\t.25\n", "", apart),
        ("FID1 IID1 FID2 IID2 PI_HAT\nA 1 A 2 .5\nA 2 B 3 .25\n", "", "1>2 0.5, 2>3 0.25"),
        ("FID1 ID1 FID2 ID2 phi\nA 2 A 1 .5\nB 1 A 2 .25\n", "ID2,ID1,phi", apart),
        ("X.FID1 ID1 FID2 ID2 weight\n7 1 8 1 .5\n8 1 8 2 .25\n", "", "7:1>8:1 0.5, 8:1>8:2 0.25"),
        ("chr1 pos1 chr2 pos2 score\nA 1 A 2 .5\nA 2 B 1 .25\n", "", apart),
        ("site_l,site_r,id_l,id_r,score\nA,A,1,2,.5\nA,B,2,1,.25\n", "id_l,id_r,score", apart),
        ("A 1 A 2 .5\nA 2 B 1 .25\n", "2,4,5", apart),
        ("FID ID1 ID2 Kinship\nA 1 2 .5\nB 1 2 .25\n", "", "A:1>A:2 0.5, B:1>B:2 0.25"),
        ("FID1 ID1 FID2 ID2 phi\nA 1 B 2 .5\nB 2 C 1 .25\n", "1,3,5", "A>B 0.5, B>C 0.25"),
    ] {
        let columns = columns.split_terminator(',').map(String::from).collect();
        assert_eq!(edges(text, &GraphOptions { columns, ..similarities() }), expected, "{text}");
    }
}

#[test]
fn the_ids_are_the_pair_of_columns_that_tells_most_things_apart() {
    for text in [
        "Ref_file,Query_file,ANI,Ref_name,Query_name\nx,x,.5,a,b\nx,y,.25,b,c\n",
        "Ref_file,Query_file,ANI,Ref_name,Query_name\na,b,.5,x,y\nb,c,.25,y,z\n",
        "query_name,query_md5,match_name,match_md5,jaccard\na,x,b,y,.5\nb,y,c,z,.25\n",
        "score,id_l,id_r,town_l,town_r\n.5,a,b,x,y\n.25,b,c,y,x\n",
        "from,to,weight,jaccard\na,b,mix,.5\nb,c,mix,.25\n",
    ] {
        assert_eq!(edges(text, &similarities()), "a>b 0.5, b>c 0.25", "{text}");
    }
}

#[test]
fn a_question_lists_the_headings_and_proposes_columns_that_work() {
    for (text, proposed, value) in [
        ("ID1 ID2 N HetHet Kinship\na b 90 .1 .5\nb c 80 .2 .5\n", "ID1,ID2,Kinship", 0.5),
        ("BP_A SNP_A BP_B SNP_B R^2\n5 a 7 b .5\n7 b 9 c .5\n", "SNP_A,SNP_B,5", 0.5),
        ("all all .5 a b\nall all .5 b c\n", "4,5,3", 0.5),
        ("from,to,weights\na,b,mix\nb,c,mix\n", "from,to", 1.0),
        ("a b 1500000000\nb c 1500000009\n", "1,2", 1.0),
    ] {
        let error = read(text, &GraphOptions::default()).unwrap_err();
        let columns: Vec<_> = proposed.split(',').map(String::from).collect();
        assert_eq!(error.advice[0].1, Setting::TheseColumns(columns.clone()), "{error}");
        assert_eq!(error.message.contains("the headings are"), !text.starts_with('a'), "{error}");
        let options = GraphOptions { columns, ..similarities() };
        assert_eq!(edges(text, &options), format!("a>b {value}, b>c {value}"));
    }
    let names: Vec<_> = (0..25).map(|column| format!("h{column}")).collect();
    let wide = format!("{}\n{}\n", names.join(","), ["0.5"; 25].join(","));
    assert!(read(&wide, &similarities()).unwrap_err().message.contains("\"h19\" and 5 more)"));
}

#[test]
fn a_condition_may_drop_a_row_without_a_value() {
    let text = "from to weight n\na b 0.5 9\nb c NA 0\n";
    let with =
        |test: &str| GraphOptions { conditions: vec![test.parse().unwrap()], ..similarities() };
    for test in ["n>0", "weight>=0"] {
        assert_eq!(edges(text, &with(test)), "a>b 0.5");
        let dropped = Note::Dropped { rows: 1, conditions: vec![test.into()] };
        assert!(read(text, &with(test)).unwrap().notes.contains(&dropped));
    }
    assert_eq!(read(text, &with("n>=0")).unwrap_err().line, Some(3));
}

#[test]
fn a_gap_in_a_named_matrix_or_a_triangle_is_an_unknown_pair() {
    for sense in [Sense::Similarities, Sense::Distances] {
        let options = GraphOptions { sense: Some(sense), ..GraphOptions::default() };
        for text in [
            "#query\ta\tb\tc\td\na\t0\t\t\t2\nb\t\t0\t\t\nc\t\t\t0\t\nd\t2\t\t\t0\n",
            "#query\td\tc\tb\ta\na\t2\t\t\t0\nb\t\t\t0\t\nc\t\t0\t\t\nd\t0\t\t\t2\n",
            ",d,c,b,a\na,2,,,0\nb,,,0,\nc,,0,,\nd,0,,,2\n",
            "a 0\nb NA 0\nc NA NA 0\nd 2 NA NA 0\n",
        ] {
            assert_eq!(edges(text, &options), "a>d 2, d>a 2", "{text}");
            assert!(read(text, &options).unwrap().notes.contains(&Note::Missing(10)));
        }
    }
}

#[test]
fn rows_and_columns_with_different_names_must_show_that_they_are_one_set() {
    let error = read(",r,s,t\na,.1,.2,.3\nb,.4,.5,.6\nc,.7,.8,.9\n", &similarities()).unwrap_err();
    assert!(error.message.contains("name different things"), "{error}");
    let same = edges(",r,s,t\na,1,.2,.3\nb,.4,1,.6\nc,.7,.8,1\n", &similarities());
    assert_eq!(same, "a>b 0.2, a>c 0.3, b>a 0.4, b>c 0.6, c>a 0.7, c>b 0.8");
}

#[test]
fn columns_of_sources_are_not_taken_for_the_ids() {
    let (rows, expected) = ("A,1,A,2,.5\nA,2,B,1,.25\n", "A:1>A:2 0.5, A:2>B:1 0.25");
    let merged = format!("site_x,id_x,site_y,id_y,score\n{rows}B,1,B,3,.5\n");
    assert_eq!(edges(&merged, &similarities()), format!("{expected}, B:1>B:3 0.5"));
    for (header, proposed) in
        [("batch1,cell1,batch2,cell2,score\n", "cell1,cell2,score"), ("", "2,4,5")]
    {
        let (text, columns) = (format!("{header}{rows}"), proposed.split(',').map(String::from));
        let options = GraphOptions { columns: columns.collect(), ..similarities() };
        let error = read(&text, &similarities()).unwrap_err();
        assert_eq!(error.advice[0].1, Setting::TheseColumns(options.columns.clone()));
        assert_eq!(edges(&text, &options), expected);
    }
    let orthologs =
        "species_a gene_a species_b gene_b score\nhs P53 mm P53 .5\nhs EGF mm RAS .25\n";
    let genes =
        GraphOptions { columns: ["2", "4", "5"].map(String::from).into(), ..similarities() };
    assert_eq!(edges(orthologs, &genes), "hs:P53>mm:P53 0.5, hs:EGF>mm:RAS 0.25");
    let twins = "FID1 IID1 FID2 IID2 KINSHIP\nA 2 A 1 .5\nB 2 B 1 .25\n";
    assert_eq!(edges(twins, &similarities()), "A:2>A:1 0.5, B:2>B:1 0.25");
    assert_eq!(
        edges("gene1 len1 gene2 len2 score\na 9 b 7 .5\nb 7 c 9 .25\n", &similarities()),
        "a>b 0.5, b>c 0.25"
    );
}

#[test]
fn a_promised_header_never_costs_a_row_below_a_comment() {
    let (rows, expected) = ("a b 0.5\nb c 0.25\n", "a>b 0.5, b>c 0.25");
    for top in ["# from to time\n# units: minutes", "# Columns: left right phi", "3\n2"] {
        assert_eq!(edges(&format!("{top}\n{rows}"), &with_header(true)), expected, "{top}");
    }
    for top in ["# gene A gene B score", "# 0 1 2", "#left\tright"] {
        let text = format!("{top}\n{rows}");
        let error = read(&text, &with_header(true)).unwrap_err();
        assert_eq!((error.line, &error.advice[0].1), (Some(2), &Setting::Header(false)));
        assert_eq!(edges(&text, &with_header(false)), expected);
    }
    let text = "#a\tb\tdistance\n# run on Monday\nx\ty\t0.1\ny\tz\t0.4\n";
    assert_eq!(read(text, &GraphOptions::default()).unwrap().sense, Sense::Distances);
}

#[test]
fn titles_and_comments_leave_a_list_of_edges_as_it_is() {
    let tabbed = ROWS.replace(' ', "\t");
    for (top, rows) in [
        ("Road network", ROWS),
        ("#\tRoad\tnetwork", ROWS),
        ("#\tRoad\tnetwork", &tabbed),
        ("# x y", "ann bob\nbob cy\n"),
        ("# x y z", "2;3;0.1\n1;2;0.6\n1;3;0.2\n"),
        ("# Author:  John  Smith", "1 20\n2 30\n3 20\n2 1\n"),
    ] {
        let text = format!("{top}\n{rows}");
        assert_eq!(edges(&text, &similarities()), edges(rows, &similarities()), "{text}");
    }
}

#[test]
fn headed_integers_are_ids_if_they_are_listed_point_by_point() {
    let rows = "30 1412\n30 3352\n30 3\n3 30\n3 1412\n3 8000\n";
    let usual = GraphOptions::default();
    assert_eq!(edges(&format!("follower followee\n{rows}"), &usual), edges(rows, &usual));
    for text in ["math reading\n60 63\n62 60\n63 61\n61 62\n", "x y\n1 2\n2 3\n3 1\n"] {
        assert_eq!(read(text, &usual).unwrap_err().advice[0].1, Setting::Points, "{text}");
    }
}

#[test]
fn vectors_need_no_brackets() {
    for text in [
        "id\tn\tv\na\t100\t0.5,1.0\nb\t2\t1.5,3.0\n",
        "id,n,v\na,100,0.5 1\nb,2,1.5 3\n",
        "id,n,v\na,100,0.5|1\nb,2,1.5|3\n",
        "a\t0.5,1.0\nb\t1.5,3.0\n",
        "phone,x,y\n01 23 45,0.5,1.0\n01 67 89,1.5,3.0\n",
        ", 0.5 1\n; 1.5 3\n",
    ] {
        let table = read_features(file_of(text).path(), &FeatureOptions::default()).unwrap();
        assert_eq!(table.values, vec![0.5, 1.0, 1.5, 3.0].into(), "{text}");
    }
}

#[test]
fn formats_keep_their_rows_and_give_advice_that_fits() {
    let paf = "a 99 0 80 + b 99 9 89 78 80 60 tp:A:P\nc 99 0 80 + d 99 9 89 77 80 60\n";
    assert_eq!(edges(paf, &similarities()), "a>b 78, c>d 77");
    let cities = "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n";
    assert_eq!(read(cities, &similarities()).unwrap_err().advice, [("", Setting::Points)]);
    let error = read(&cities.replace("2 3 4\n", ""), &similarities()).unwrap_err();
    assert!(error.message.contains("DIMENSION is 2"), "{error}");
    let error = read("a b 0.5\nb c NA\nc d 0.1\n", &similarities()).unwrap_err();
    assert_eq!(error.advice[0].1, Setting::Conditions);
    let options = FeatureOptions { id_column: Some("#OTU ID".into()), ..Default::default() };
    let table = read_features(file_of("#OTU ID\tS1\tS2\no1\t1\t2\no2\t4\t5\n").path(), &options);
    assert_eq!(table.unwrap().names.get(1), "o2");
}
