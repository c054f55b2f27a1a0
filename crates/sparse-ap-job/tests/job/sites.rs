//! Points and sites are read apart, and lists of ids find them.

use sparse_ap::Cancel;
use sparse_ap_io::{DataFrame, GraphFormat, Series};
use sparse_ap_job::{
    Argument, Content, Input, Matrix, Numbers, Purpose, Request, Result, Source, Storage,
};

use crate::graph_of;

fn bipartite() -> Request {
    Request { bipartite: true, distances: Some(true), ..Request::default() }
}

fn read(content: Content<'_>, request: &Request) -> Result<Input> {
    Source::new(content, request)?.read(request, Purpose::default(), &Cancel::default())
}

fn read_text(text: &str, request: &Request) -> Result<Input> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input.txt");
    std::fs::write(&path, text).unwrap();
    read(Content::File(path), request)
}

fn words(error: sparse_ap_job::Error) -> String {
    error.words(|setting| Some(format!("<{}>", setting.option().0)))
}

/// Each edge as `point>site:distance`, and the number of sites.
fn pairs(input: &Input) -> (String, usize) {
    let first = input.first_leader() as u32;
    let pair = |(i, k, value): (u32, u32, f64)| {
        assert!(i < first && k >= first);
        format!("{}>{}:{}", input.names.get(i), input.names.get(k), 0.0 - value)
    };
    (graph_of(input).triples().map(pair).collect::<Vec<_>>().join(" "), input.sites)
}

#[test]
fn lists_and_matrices_give_edges_from_points_to_sites() {
    let named = "a>x:1.5 a>y:2.5 b>x:3.5 b>y:0.5 c>y:4.5";
    let numbered = "1>1:1.5 1>2:2.5 2>1:3.5 2>2:0.5 3>2:4.5";
    let market = "%%MatrixMarket matrix coordinate real general\n3 2 5\n";
    let rows = "1 1 1.5\n1 2 2.5\n2 1 3.5\n2 2 0.5\n3 2 4.5\n";
    for (text, expected) in [
        ("a x 1.5\na y 2.5\nb x 3.5\nb y 0.5\nc y 4.5\n", named),
        (",home,site,km\n0,a,x,1.5\n1,a,y,2.5\n2,b,x,3.5\n3,b,y,0.5\n4,c,y,4.5\n", named),
        (",x,y\na,1.5,2.5\nb,3.5,0.5\nc,,4.5\n", named),
        ("home\tx\ty\na\t1.5\t2.5\nb\t3.5\t0.5\nc\tNA\t4.5\n", named),
        ("\"x\" \"y\"\n\"a\" 1.5 2.5\n\"b\" 3.5 0.5\n\"c\" NA 4.5\n", named),
        ("from,to,d\n2,2,0.5\n1,1,1.5\n1,2,2.5\n2,1,3.5\n3,2,4.5\n", numbered),
        ("1.5,2.5\n3.5,0.5\ninf,4.5\n", numbered),
        (",1,2\n1,1.5,2.5\n2,3.5,0.5\n3,,4.5\n", numbered),
        (&format!("{market}{rows}"), numbered),
        ("% bip posweighted\n1 1 5\n1 2 6\n2 2 7\n", "1>1:5 1>2:6 2>2:7"),
        // A square matrix has no diagonal, and one triangle does not stand for the other.
        (",a,b\na,1,2\nb,,3\n", "a>a:1 a>b:2 b>b:3"),
        (",b,a\na,1,2\nb,4,3\n", "a>b:1 a>a:2 b>b:4 b>a:3"),
        ("a b 1\nb a 2\nb b 3\n", "a>b:1 b>b:3 b>a:2"),
        ("a 10 1\na 9 2\nb 9 3\n", "a>9:2 a>10:1 b>9:3"),
        ("a\tx\t1\nb\t*\t0\nc\ty\t2\n", "a>x:1 c>y:2"),
    ] {
        let input = read_text(text, &bipartite()).unwrap_or_else(|error| panic!("{text}{error}"));
        assert_eq!(pairs(&input), (expected.into(), 2), "{text}");
    }
}

#[test]
fn what_is_in_doubt_is_asked() {
    let open = Request { distances: None, ..bipartite() };
    for (text, request, word) in [
        ("a x 1\na y 2\nb x 3\n", &open, "<distances>"),
        ("home,site,weight\na,x,1\na,y,2\nb,x,3\n", &open, "<distances>"),
        (",x,y\na,1,2\nb,3,4\n", &open, "<distances>"),
        ("1 2 5\n2 1 6\n2 2 7\n4 3 3\n", &bipartite(), "<format>"),
        ("home,101,205\na,1.5,2.5\nb,3.5,0.5\n", &bipartite(), "<header>"),
        ("7,1.5,2.5\n9,3.5,0.5\n12,1.5,1.5\n", &bipartite(), "may name the points"),
        ("tract,s1,s2\n7,1.5,2.5\n9,3.5,0.5\n12,1.5,1.5\n", &bipartite(), "may name the points"),
        ("km,site,home\n1.5,x,a\n2.5,y,a\n", &bipartite(), "<columns>"),
        ("destination,origin,km\nx,a,1.5\ny,a,2.5\n", &bipartite(), "<columns>"),
        (",x,x\na,1.5,2.5\nb,3.5,0.5\n", &bipartite(), "two columns name the site \"x\""),
        (",x,y\na,1.5,2.5\nb,3.5,0.5\nc,1,1\nd,1,2\n", &Request::default(), "<bipartite>"),
        ("a x 1\n", &Request { paths: true, ..bipartite() }, "<candidates>"),
    ] {
        let message = read_text(text, request).map(|input| pairs(&input)).map_err(words);
        assert!(message.as_ref().is_err_and(|message| message.contains(word)), "{text}{message:?}");
    }
    let told = read_text("home,site,km\na,x,1\na,y,2\n", &open).unwrap();
    assert_eq!(pairs(&told).0, "a>x:1 a>y:2");
}

#[test]
fn a_column_of_a_list_may_weigh_its_points() {
    let request = Request { weight_column: Some("people".into()), ..bipartite() };
    let input = read_text("home,site,people,d\na,x,7,1\nb,x,9,2\na,y,7,3\n", &request).unwrap();
    assert_eq!(
        (pairs(&input).0.as_str(), input.weights),
        ("a>x:1 a>y:3 b>x:2", Some(vec![7., 9.]))
    );
    let error = read_text("home,site,people,d\na,x,7,1\na,y,8,3\n", &request).unwrap_err();
    assert!(error.message.contains("point \"a\" has two weights, 7 and 8"), "{error}");
}

#[test]
fn what_belongs_to_one_end_is_no_value_of_a_pair() {
    let rows = "a,x,1.5,70\na,y,2.5,70\nb,x,3.5,90\nb,y,0.5,90\n";
    let one_set = Request { bipartite: false, directed: Some(true), ..bipartite() };
    for headings in ["minutes,population", "travel_time,weight", "time,pop", "duration,demand"] {
        let text = format!("home,site,{headings}\n{rows}");
        let input = read_text(&text, &bipartite()).unwrap();
        assert_eq!(pairs(&input).0, "a>x:1.5 a>y:2.5 b>x:3.5 b>y:0.5", "{headings}");
        let input = read_text(&text, &one_set).unwrap();
        assert_eq!(graph_of(&input).values().iter().sum::<f64>(), -8.0, "{headings}");
    }
    let row = |n: usize| format!("h{},s{},{}.5,{},{n}\n", n / 4, n % 4, n / 4, n % 4);
    let text = format!("home,site,leute,opening_cost,weg\n{}", String::from_iter((0..16).map(row)));
    let input = read_text(&text, &bipartite()).unwrap();
    assert_eq!(graph_of(&input).values().iter().sum::<f64>(), -120.0);
    for (text, cause) in [
        ("home,site,population\na,x,7\na,y,7\nb,x,9\n", "no value of a pair"),
        ("home,site,minutes,trips\na,x,1,7\na,y,2,8\nb,x,3,9\n", "(\"minutes\") or column 4"),
        ("home,site,minutes,km\na,x,1,7\na,y,2,8\nb,x,3,9\n", "(\"minutes\") or column 4"),
        ("from,to,entry_cost,total_cost\n1,1,0.3,3.9\n1,2,0.3,8\n2,1,0.1,9\n", "could be in"),
    ] {
        let message = read_text(text, &bipartite()).unwrap_err().message;
        assert!(message.contains(cause), "{text}{message}");
    }
}

#[test]
fn a_mark_for_sites_out_of_reach_is_no_distance() {
    let matrix = |cell: &dyn Fn(usize, usize) -> f64| {
        let row = |i| format!("h{i},{},{},{}\n", cell(i, 0), cell(i, 1), cell(i, 2));
        let text = format!("home,s0,s1,s2\n{}", String::from_iter((0..30).map(row)));
        read_text(&text, &Request { format: Some(GraphFormat::Matrix), ..bipartite() })
    };
    // Homes lie along a road, and each site stands at one.
    let far = |i: usize, k: usize| (i as f64).powf(1.5) - (10.0 * k as f64).powf(1.5);
    let far = |i, k| far(i, k).abs();
    for mark in [-1.0, 0.0] {
        let error = matrix(&|i, k| if far(i, k) > 50.0 { mark } else { far(i, k) }).unwrap_err();
        assert!(error.message.contains(&format!("{mark} seems to stand")), "{error}");
    }
    let true_costs: [&dyn Fn(usize, usize) -> f64; 5] = [
        &far,
        &|i, k| far(i / 10 * 10, k),
        &|_, _| 0.0,
        &|i, k| f64::from(far(i, k) > 100.0),
        &|i, k| far(i, k) - 20.0,
    ];
    for cell in true_costs {
        assert_eq!(graph_of(&matrix(cell).unwrap()).edges(), 90);
    }
}

#[test]
fn a_matrix_may_have_weights_and_numbers_for_ids() {
    let weighted = Request { weight_column: Some("population".into()), ..bipartite() };
    let text = "home,x,population,y\na,3,100,4\nb,8,200,2\n";
    assert!(words(read_text(text, &weighted).unwrap_err()).contains("<format>"));
    let format = Some(GraphFormat::Matrix);
    let input = read_text(text, &Request { format, ..weighted }).unwrap();
    assert_eq!(pairs(&input), ("a>x:3 a>y:4 b>x:8 b>y:2".into(), 2));
    assert_eq!(input.weights, Some(vec![100., 200.]));
    let error = read_text(text, &Request { format, ..bipartite() }).unwrap_err();
    assert!(words(error).contains("<weight_column>"));

    for corner in ["ID", "id", "InputID"] {
        let input = read_text(&format!("{corner},101,205\n1,3,4\n2,8,2\n"), &bipartite()).unwrap();
        assert_eq!(pairs(&input).0, "1>101:3 1>205:4 2>101:8 2>205:2");
    }
    for (text, word) in [
        ("zip,101,205,307\n11,3,4,5\n12,8,2,1\n14,1,1,7\n19,2,6,4\n", "<header>"),
        ("zip,ClinicA,ClinicB\n10001,3.5,9\n10002,8.2,3\n", "may name the points"),
        ("plz,North,South,East\n80331,3,9,1\n10115,8,3,2\n", "may name the points"),
    ] {
        let message = words(read_text(text, &bipartite()).unwrap_err());
        assert!(message.contains(word), "{text}{message}");
    }
}

#[test]
fn opening_costs_must_be_negated() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("costs.csv");
    let input = read_text("a x 1\na y 2\nb x 3\nb y 1\n", &bipartite()).unwrap();
    let input = std::sync::Arc::new(input);
    for (text, clusters, netsim) in [
        ("site,cost\nx,10\ny,20\n", None, None),
        ("site,cost\nx,10\ny,20\n", Some(1), None),
        ("x,0\ny,20\n", None, None),
        ("site,cost\nx,-10\ny,-20\n", None, Some(-14.0)),
        ("site,bonus\nx,10\ny,20\n", Some(1), Some(17.0)),
        ("x,-10\ny,20\n", None, Some(17.0)),
    ] {
        std::fs::write(&path, text).unwrap();
        let preferences = Some(Argument::File(path.clone()));
        let job = Request { preferences, clusters, ..bipartite() }.job().unwrap();
        match job.run(input.clone(), &mut ()) {
            Ok(run) => assert_eq!(Some(run.outcome.clustering.scores().netsim), netsim, "{text}"),
            Err(error) => assert!(netsim.is_none() && error.message.contains("negate"), "{error}"),
        }
    }
}

#[test]
fn arrays_and_frames_are_read_as_files_are() {
    let (values, expected) =
        ([1.5, 2.5, 3.5, 0.5, f64::NAN, 4.5], "0>0:1.5 0>1:2.5 1>0:3.5 1>1:0.5 2>1:4.5");
    let (known, columns) = ([1.5, 2.5, 3.5, 0.5, 4.5], Numbers::Integers(&[0, 1, 0, 1, 1]));
    let (rows, offsets) = ([0, 0, 1, 1, 2], Numbers::Integers(&[0, 2, 4, 5]));
    let sparse = |storage| Content::Matrix(Matrix::new(3, 2, Numbers::Doubles(&known), storage));
    let series = vec![
        Series::Integers(rows.into()),
        Series::Integers(vec![0, 1, 0, 1, 1]),
        Series::Numbers(known.into()),
    ];
    let frame = DataFrame::new(["home", "site", "km"].map(String::from).into(), series).unwrap();
    let request =
        Request { takes_arrays_as_given: true, presumes_similarities: true, ..bipartite() };
    let full = Matrix::new(3, 2, Numbers::Doubles(&values), Storage::ByRow);
    for content in [
        Content::Matrix(full.clone()),
        sparse(Storage::Csr { offsets, columns }),
        sparse(Storage::Coo { rows: Numbers::Integers(&rows), columns }),
        Content::Frame(frame),
    ] {
        assert_eq!(pairs(&read(content, &request).unwrap()), (expected.into(), 2));
    }
    let beyond = Storage::Coo { rows: Numbers::Integers(&rows), columns: Numbers::Integers(&rows) };
    assert!(read(sparse(beyond), &request).is_err());
    assert!(read(Content::Matrix(full), &Request { distances: None, ..request.clone() }).is_err());

    let counts = Matrix::new(2, 3, Numbers::Integers(&[1, 2, 3, 4, 5, 6]), Storage::ByRow);
    assert!(
        words(read(Content::Matrix(counts.clone()), &request).unwrap_err()).contains("<format>")
    );
    let as_matrix = Request { format: Some(GraphFormat::Matrix), ..request };
    assert_eq!(read(Content::Matrix(counts), &as_matrix).unwrap().sites, 3);
}

#[test]
fn sites_take_the_columns_and_the_scaling_of_the_points() {
    let folder = tempfile::tempdir().unwrap();
    let (homes, path) = ("name,x,y,people\na,0,10,5\nb,2,30,6\n", folder.path().join("sites.csv"));
    let request = Request {
        sites: Some(path.clone()),
        id_column: Some("name".into()),
        weight_column: Some("people".into()),
        standardize: true,
        ..Request::default()
    };
    for sites in ["y,rent,x,name\n50,9,1,a\n", "site,x,y,people\na,1,50,\n"] {
        std::fs::write(&path, sites).unwrap();
        let input = read_text(homes, &request).unwrap();
        assert_eq!(input.data.points().unwrap().values(), [-1., -1., 1., 1., 0., 3.]);
        assert_eq!(
            (input.sites, &*input.names.get(2), input.weights),
            (1, "a", Some(vec![5., 6.]))
        );
    }
    std::fs::write(&path, "name,x,z\na,1,2\n").unwrap();
    let message = read_text(homes, &request).unwrap_err().message;
    assert!(message.contains("sites.csv: there is no column \"y\""), "{message}");

    let request = Request { has_site_rows: true, ..Request::default() };
    let rows = |count, values| Content::Matrix(Matrix::new(count, 2, values, Storage::ByRow));
    let source = Source::new(rows(2, Numbers::Doubles(&[0., 1., 2., 3.])), &request).unwrap();
    let source = source.with_sites(rows(1, Numbers::Singles(&[4., 5.])), None, &request).unwrap();
    let input = source.read(&request, Purpose::default(), &Cancel::default()).unwrap();
    assert_eq!(input.data.points().unwrap().values(), [0., 1., 2., 3., 4., 5.]);
    assert_eq!((input.sites, &*input.leader_names().get(0)), (1, "0"));
}

/// The ids that are kept, among those of a chain.
fn kept(ids: &[&str], given: Argument) -> Result<String> {
    let chain: String = ids.windows(2).map(|two| format!("{}\t{}\t-1\n", two[0], two[1])).collect();
    let request =
        Request { header: Some(false), format: Some(GraphFormat::Edges), ..Request::default() };
    let input = read_text(&chain, &request)?;
    let keep = Request { keep: Some(given), ..Request::default() }.roles(&input)?.0.keep;
    Ok(keep.iter().map(|&point| input.names.get(point)).collect::<Vec<_>>().join("+"))
}

fn kept_by_file(ids: &[&str], text: &str) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(if text.starts_with('[') { "keep.json" } else { "keep.txt" });
    std::fs::write(&path, text).unwrap();
    kept(ids, Argument::File(path))
}

const NAMES: &[&str] = &["ann", "New York", "b,c", "dee", "name"];
const NUMBERS: &[&str] = &["0", "1", "2", "3", "4"];

#[test]
fn a_list_of_ids_may_be_saved_in_many_ways() {
    for (ids, text, expected) in [
        (NAMES, "", ""),
        (NAMES, "id\n", ""),
        (NAMES, "dee", "dee"),
        (NAMES, "\u{feff}dee\r\n\r\nann\r\ndee\r\n", "ann+dee"),
        (NAMES, "# open in May\nsite\nNew York\nb,c\n", "New York+b,c"),
        (NAMES, "name\nann\n", "ann+name"),
        (NAMES, "ann, dee\n", "ann+dee"),
        (NAMES, ",0\n0,dee\n1,\"b,c\"\n", "b,c+dee"),
        (NAMES, "\"x\"\n\"1\" \"ann\"\n\"2\" \"dee\"\n", "ann+dee"),
        (NAMES, "rent;town\n5;dee\n7;ann\n", "ann+dee"),
        (NAMES, "ann 12\ndee 7\n", "ann+dee"),
        (NAMES, "ann\tNew York\tb,c\ndee\n", "ann+dee"),
        (NAMES, "point,exemplar,cluster\nann,dee,0\nname,,\ndee,dee,0\n", "dee"),
        (NAMES, "bob\tann\nbob\tbob\ndee\tdee\n", "dee"),
        (NAMES, "[\"ann\", \"dee\"]", "ann+dee"),
        (NAMES, "4\n4\n3\n4\n4\n", "b,c+dee"),
        (NUMBERS, "3\n1\n", "1+3"),
        (NUMBERS, "store\n3.0\n", "3"),
        (NUMBERS, ",store\n0,4\n1,2\n", "2+4"),
        (NUMBERS, "beds,site_id\n2,4\n3,1\n", "1+4"),
        (NUMBERS, "False\nTrue\nFalse\nFalse\nTrue\n", "1+4"),
        (NUMBERS, "0\n0\n1\n1\n0\n", "2+3"),
    ] {
        assert_eq!(kept_by_file(ids, text).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn a_list_that_is_wrong_or_in_doubt_is_refused() {
    for (ids, text, cause) in [
        (NAMES, "ann\n\nbob\n", "keep.txt, line 3: \"bob\" is not a point"),
        (NAMES, "bob\nann\n", "line 1: \"bob\" is not a point"),
        (NAMES, "id,rent\nann,1\nbob,2\n", "line 3: \"bob\" is not a point"),
        (NAMES, "ann dee\nname ann\n", "several columns"),
        (NAMES, "id,open\nann,yes\ndee,no\n", "yes or no"),
        (NAMES, "ann\t1\ndee\t0\n", "yes or no"),
        (NUMBERS, "2\n2\n4\n4\n4\n", "may be ids, or an idx"),
        (NUMBERS, ",beds\n3,4\n1,2\n", "several columns"),
        (NUMBERS, "1\n5\n", "line 2: \"5\" is not a point"),
    ] {
        let found = kept_by_file(ids, text);
        assert!(
            found.as_ref().is_err_and(|error| error.message.contains(cause)),
            "{text}{found:?}"
        );
    }
}

#[test]
fn a_program_names_points_by_id_by_position_or_by_a_mask() {
    let texts = |ids: &[&str]| ids.iter().map(|id| id.to_string()).collect::<Vec<_>>();
    let mask = || Box::new(Argument::Mask(vec![true, false]));
    for (given, expected) in [
        (Argument::Texts(texts(&["dee", "ann"])), Some("ann+dee")),
        (Argument::Numbers(vec![3.0, 0.0]), Some("ann+dee")),
        (Argument::Whole(3), Some("dee")),
        (Argument::Numbers(Vec::new()), Some("")),
        (Argument::Mask(vec![true, false, false, true, false]), Some("ann+dee")),
        (Argument::ById(texts(&["dee", "ann"]), mask()), Some("dee")),
        (Argument::ByNumber(vec![3, 0], mask()), Some("dee")),
        (Argument::Texts(texts(&["bob"])), None),
        (Argument::Numbers(vec![5.0]), None),
        (Argument::Numbers(vec![0.5]), None),
        (Argument::Numbers(vec![1.0, 0.0, 0.0, 1.0, 0.0]), None),
        (*mask(), None),
    ] {
        assert_eq!(kept(NAMES, given.clone()).ok().as_deref(), expected, "{given:?}");
    }
}

#[test]
fn roles_and_capacities_name_sites() {
    let input = read_text("from,to,km\n0,0,1\n0,1,2\n1,2,3\n", &bipartite()).unwrap();
    let ids = |ids: &[&str]| Vec::from_iter(ids.iter().map(|id| id.to_string()));
    let capacities = Some(Argument::ById(ids(&["2", "0"]), Argument::Numbers(vec![5., 6.]).into()));
    let request = Request { keep: Some(Argument::Texts(ids(&["0"]))), capacities, ..bipartite() };
    assert!(words(request.roles(&input).unwrap_err()).contains("site \"1\" has no capacity"));
    let (options, _) =
        Request { candidates: Some(Argument::Whole(2)), ..request }.roles(&input).unwrap();
    assert_eq!((options.sites, options.keep, options.candidates), (3, vec![2], Some(vec![4])));
    assert_eq!(options.sizes.capacities, [0., 0., 6., 0., 5.]);
    let none = Request { candidates: Some(Argument::Texts(Vec::new())), ..bipartite() };
    assert!(none.roles(&input).unwrap_err().message.contains("is empty"));
}

#[test]
fn rules_sweeps_and_surveys_read_only_the_pairs_that_lead_to_a_site() {
    let request = Request { distances: Some(false), ..bipartite() };
    let input = read_text("a x 99\nb x 98\nb y 97\nc y 95\nc z 96\n", &request).unwrap();
    let survey = sparse_ap_job::Survey::new(&input, None, &mut ()).unwrap();
    let range = survey.preference_range.unwrap();
    assert_eq!((range.lowest, range.highest, survey.fewest_clusters), (-3.0, 0.0, (2, 2)));
    let structure = survey.structure.unwrap();
    assert_eq!((structure.out_degrees, structure.in_degrees), ([1, 2, 2], [1, 2, 2]));
    assert_eq!(input.preference_range(true, &mut ()).unwrap(), Some(range));

    let mut sweep = request.sweep().unwrap();
    let found = sweep.run(&input, &mut ()).unwrap();
    assert!(found.iter().all(|point| point.preference < 0.0 && point.clusters == 2), "{found:?}");
    sweep.preferences = vec![sparse_ap::Preference::MEDIAN];
    let found = &sweep.run(&input, &mut ()).unwrap()[0];
    assert_eq!((found.preference, found.scores.netsim), (-2.0, 289.0));
}
