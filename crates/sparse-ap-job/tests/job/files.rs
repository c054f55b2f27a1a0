//! Files that we write read back as the same graph, and damaged ones never panic.

use std::fs;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sparse_ap::Similarities;
use sparse_ap_io::{
    Escape, FeatureOptions, GraphOptions, Missing, NamedGraph, Names, Output, PerPoint, ValueKind,
    read_assignment, read_features, write_graph,
};
use sparse_ap_job::{Dataset, Input, Purpose};

use crate::{fixtures, graph_of, read, read_plainly};

const EXTENSIONS: [&str; 11] =
    ["sap", "tsv", "csv", "parquet", "txt.gz", "csv.zst", "sap.gz", "mtx", "npz", "npy", "mat"];
const AWKWARD: [&str; 9] =
    ["=1+1", "'=x", "-a", "@b", "tab\there", "\"q\"", "#c", "é, ü", "lonely"];

/// Directed though no pair occurs both ways, with a stored zero, a diagonal, and an isolated point.
fn awkward() -> Input {
    let triples =
        [(3, 0, 0.1), (0, 1, 0.0), (1, 2, -1e-300), (2, 2, 5.0), (4, 7, 1e300), (5, 6, 1.0 / 3.0)];
    let names = Names::Texts(AWKWARD.map(String::from).into());
    Input {
        quantity: sparse_ap_job::Quantity::Similarities,
        weights: None,
        labels: None,
        texts: None,
        data: Dataset::Graph(Similarities::from_triples(9, triples).unwrap()),
        features: Vec::new(),
        recall: None,
        value_name: None,
        has_jaccard: false,
        sites: 0,
        names,
        preferences: None,
        notes: Vec::new(),
    }
}

fn write(graph: &Input, path: &Path) -> bool {
    let mut output = Output::create(path).unwrap();
    let graph =
        NamedGraph { similarities: graph_of(graph), names: &graph.names, preferences: None };
    let has_ids = write_graph(graph, &mut output, Escape::Formulas).unwrap();
    Output::commit([output]).unwrap();
    has_ids
}

fn assert_same(read: &Input, expected: &Input, has_ids: bool) {
    assert!(graph_of(read).triples().eq(graph_of(expected).triples()), "{read:?}");
    assert_eq!(
        (graph_of(read).diagonal(), read.names.len()),
        (graph_of(expected).diagonal(), expected.names.len())
    );
    assert!(!has_ids || read.names == expected.names, "{read:?}");
}

#[test]
fn every_format_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    for extension in EXTENSIONS {
        let path = folder.path().join(format!("graph.{extension}"));
        let has_ids = write(&awkward(), &path);
        assert_same(&read_plainly(&path).unwrap(), &awkward(), has_ids);
    }
    assert!(
        fs::read_to_string(folder.path().join("graph.csv")).unwrap().contains("\n'=1+1,''=x,0\n")
    );
}

#[test]
fn the_stored_graph_of_version_1_opens() {
    let graph = read(
        &fixtures().join("stored/graph-v1.sap"),
        &GraphOptions::default(),
        None,
        Purpose::Converting,
    )
    .unwrap();
    assert!(graph_of(&graph).triples().eq([(0, 1, -1.5), (1, 0, -2.0), (1, 2, 0.0)]));
    assert_eq!(graph.names, Names::Texts(["oak", "élan", "=fir"].map(String::from).into()));
    assert_eq!(
        (graph_of(&graph).diagonal(), graph_of(&graph).input_ranks()),
        (&[(2, -7.0)][..], Some(&[0, 2, 1][..]))
    );
}

#[test]
fn octave_files_hold_the_same_graph_as_the_text() {
    let folder = fixtures().join("matlab-reference/knn-directed");
    let read = |name| read_plainly(&folder.join(name)).unwrap();
    for name in ["sparse-v6.mat", "workspace-v7.mat"] {
        assert_same(&read(name), &read("similarities.txt"), true);
    }
    let preferences = PerPoint::read(
        ValueKind::PREFERENCES,
        &folder.join("preferences.txt"),
        &Default::default(),
    )
    .unwrap();
    let workspace = read("workspace-v7.mat");
    assert_eq!(
        workspace.preferences.unwrap()[0],
        preferences
            .for_points(ValueKind::PREFERENCES, &workspace.names, Missing::Refused)
            .unwrap()
            .values[0]
    );
}

#[test]
fn a_stored_graph_notices_every_change_and_every_cut() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.sap");
    write(&awkward(), &path);
    let whole = fs::read(&path).unwrap();
    for place in 0..whole.len() {
        let mut changed = whole.clone();
        changed[place] ^= 0x40;
        for bytes in [&changed, &whole[..place]] {
            fs::write(&path, bytes).unwrap();
            assert!(read_plainly(&path).unwrap_err().to_string().contains("graph.sap"));
        }
    }
}

/// Each must come back without a panic, and an error must name the file.
fn read_in_every_way(path: &Path) {
    let errors = [
        read_features(path, &FeatureOptions::default()).err(),
        PerPoint::read(ValueKind::PREFERENCES, path, &Default::default()).err(),
        read_assignment(path, None, &Names::Counted { first: 1, count: 3 }).err(),
    ];
    assert!(errors.into_iter().flatten().all(|error| error.file.is_some()));
    if let Err(error) = read_plainly(path) {
        assert!(error.message.starts_with(&*path.to_string_lossy()));
    }
}

#[test]
fn damaged_files_give_errors_that_name_them() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Xoshiro256PlusPlus::seed_from_u64(0));
    for extension in EXTENSIONS {
        let path = folder.path().join(format!("graph.{extension}"));
        write(&awkward(), &path);
        let whole = fs::read(&path).unwrap();
        for _ in 0..100 {
            let mut bytes = whole.clone();
            (0..rng.random_range(1..4))
                .for_each(|_| bytes[rng.random_range(0..whole.len())] = rng.random());
            bytes.truncate(rng.random_range(0..4 * whole.len()));
            fs::write(&path, bytes).unwrap();
            read_in_every_way(&path);
        }
    }
    fs::read_dir(fixtures().join("malformed"))
        .unwrap()
        .for_each(|entry| read_in_every_way(&entry.unwrap().path()));
}
