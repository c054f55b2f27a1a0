//! Gives any bytes to every reader. The seed files decide which format's parser is explored.

#![no_main]

use std::sync::LazyLock;

use sparse_ap_io::{
    Checkpoint, Fingerprint, GraphOptions, Names, Needs, PreferenceFile, read_assignment,
    read_features, read_graph,
};

static FILE: LazyLock<tempfile::NamedTempFile> =
    LazyLock::new(|| tempfile::NamedTempFile::new().expect("a temporary file"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FILE.path();
    std::fs::write(path, bytes).expect("a writable file");
    let _ = read_graph(
        path,
        &GraphOptions {
            needs: Needs { input_order: bytes.len().is_multiple_of(2), ..Needs::default() },
            ..GraphOptions::default()
        },
    );
    let _ = read_features(path, &Default::default());
    let _ = PreferenceFile::read(path, &Default::default());
    let _ = read_assignment(path, None, &Names::Counted { first: 1, count: 3 });
    let _ = Checkpoint::open(path, &Fingerprint::new(&[], String::new()));
});
