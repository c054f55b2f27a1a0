//! Gives any bytes to every reader. The seed files decide which format's parser is explored.

#![no_main]

use std::sync::LazyLock;

use sparse_ap_io::{
    GraphFormat, GraphOptions, IdList, Names, Needs, PerPoint, ValueKind, read_assignment,
    read_features, read_graph,
};
use sparse_ap_job::Checkpoint;

static FILE: LazyLock<tempfile::NamedTempFile> =
    LazyLock::new(|| tempfile::NamedTempFile::new().expect("a temporary file"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FILE.path();
    std::fs::write(path, bytes).expect("a writable file");
    let mut options = GraphOptions::default();
    match bytes.len() % 8 {
        0 => options.needs = Needs { input_order: true, positions: true, ..Needs::default() },
        1 => options.shape = Some(GraphFormat::Condensed),
        2 => options.conditions.extend("3>=1".parse()),
        3 => {
            options.conditions.extend("qcovhsp>=80".parse());
            options.ids = IdList::read(path, &options.text).ok().map(Into::into);
        }
        _ => {}
    }
    let _ = read_graph(path, &options);
    let _ = read_features(path, &Default::default());
    let _ = PerPoint::read(ValueKind::PREFERENCES, path, &Default::default());
    let _ = read_assignment(path, None, &Names::Counted { first: 1, count: 3 });
    let _ = Checkpoint::open(path).and_then(|checkpoint| checkpoint.read(None, false));
});
