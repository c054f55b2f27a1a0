//! A panic that is caught has still been printed. This test has a process to itself, to count those.

#![cfg(feature = "parquet")]

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sparse_ap_io::{Cells, Escape, Names, Sheet, read_graph};

#[test]
fn a_damaged_list_of_named_edges_causes_no_panic() {
    static PANICS: AtomicUsize = AtomicUsize::new(0);
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        PANICS.fetch_add(1, Relaxed);
        report(panic);
    }));
    let names = Names::Texts(["oak", "elm", "fir"].map(String::from).into());
    let columns = vec![
        ("source", Cells::Names(&names, vec![0, 1, 2].into())),
        ("target", Cells::Names(&names, vec![1, 2, 0].into())),
        ("similarity", Cells::Reals(vec![-1.0, -2.0, -3.0].into())),
    ];
    let mut whole = Vec::new();
    Sheet { columns }.write("parquet", Escape::Nothing, &mut whole).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("edges.parquet");
    for (place, bit) in (0..whole.len()).flat_map(|place| [(place, 1), (place, 4)]) {
        let mut damaged = whole.clone();
        damaged[place] ^= bit;
        std::fs::write(&path, damaged).unwrap();
        read_graph(&path, &Default::default()).ok();
        assert_eq!(PANICS.load(Relaxed), 0, "with bit {bit} of byte {place} flipped");
    }
}
