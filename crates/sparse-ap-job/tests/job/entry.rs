//! Wrong lengths and NaN are errors where they enter, and long work can be cancelled.

use sparse_ap::{Cancel, Edges, Preference, Similarities};
use sparse_ap_driver::{Options, Subject, adjusted_rand_index, preference_range, sweep};
use sparse_ap_io::{Listing, Names};
use sparse_ap_job::{
    Argument, Content, Earlier, Entries, ErrorKind, Matrix, Numbers, OldPoints, Prediction,
    Purpose, Request, Source, Storage, Sweep,
};

fn chain() -> Similarities {
    Similarities::from_triples(3, [(0, 1, -1.0), (1, 2, -2.0)]).unwrap()
}

#[test]
fn wrong_lengths_are_errors() {
    assert!(preference_range(&chain(), &[]).is_err());
    assert!(chain().nearest(&[true], 1).is_err());
    assert!(adjusted_rand_index(&[0, 1], &[0]).is_err());
    let uneven = Edges { sources: vec![0], targets: vec![1], values: vec![1.0, f64::NAN] };
    for entries in [
        Entries::Listed(uneven),
        Entries::Full(vec![0.0; 3]),
        Entries::Rows(vec![0, 1], vec![0], vec![f64::NAN, 1.0]),
        Entries::Rows(vec![0, 0], vec![], vec![]),
    ] {
        let error = Listing::in_memory(entries, 2, &Default::default()).unwrap_err();
        assert!(error.to_string().starts_with("expected"), "{error}");
    }
}

#[test]
fn arrays_that_do_not_fit_their_shape_are_errors() {
    let (three, four) = (Numbers::Doubles(&[0.5; 3]), Numbers::Doubles(&[0.5; 4]));
    let indices = |values| Numbers::Integers(values);
    let square = |values, storage| Matrix::new(2, 2, values, storage);
    let csr =
        |offsets, columns| Storage::Csr { offsets: indices(offsets), columns: indices(columns) };
    let csc = |offsets, rows| Storage::Csc { offsets: indices(offsets), rows: indices(rows) };
    let coo = |rows, columns| Storage::Coo { rows: indices(rows), columns: indices(columns) };
    let matrices = [
        square(three, Storage::ByRow),
        square(three, Storage::ByColumn),
        Matrix::new(5, 3, four, Storage::ByRow),
        Matrix { headings: vec!["a".into()], ..square(four, Storage::ByRow) },
        square(three, csr(&[0, 3], &[0, 1, 1])),
        square(three, csr(&[0, 2, 3], &[0, 1])),
        square(three, csr(&[0, 9, 3], &[0, 1, 1])),
        square(three, csr(&[0, 2, 3], &[0, 1, 2])),
        square(three, csc(&[0, 2, 9], &[0, 1, 1])),
        square(three, csc(&[0, 2, 3], &[0, 1, -1])),
        square(three, coo(&[0, 1], &[0, 1, 1])),
        square(three, coo(&[0, 1, 2], &[0, 1, 1])),
    ];
    for matrix in &matrices {
        let (names, targets) = (Names::Counted { first: 0, count: 2 }, vec![0, 1]);
        let old =
            OldPoints { names, has_ids: false, targets, distances: None, are_negative: false };
        let new = Content::Matrix(matrix.clone());
        let prediction = Prediction::new(new, None, &Request::default(), Earlier::Graph(old));
        assert!(prediction.is_err(), "{matrix:?}");
    }
    let lists =
        Content::Lists(square(indices(&[1, 0, 0]), Storage::ByRow), square(four, Storage::ByRow));
    for content in
        matrices.map(Content::Matrix).into_iter().chain([lists, Content::Condensed(four)])
    {
        for points in [false, true] {
            let ids = Some(Argument::Texts(vec!["1".into(), "0".into(), "7".into()]));
            for ids in [None, ids] {
                let request = Request { points: Some(points), ids, ..Request::default() };
                let read =
                    |source: Source| source.read(&request, Purpose::default(), &Cancel::default());
                assert!(
                    Source::new(content.clone(), &request).and_then(read).is_err(),
                    "{content:?}"
                );
            }
        }
    }
}

#[test]
fn sparse_arrays_are_no_lists_of_neighbours() {
    let places = Numbers::Integers(&[1]);
    let storage = Storage::Coo { rows: places, columns: places };
    let sparse = Matrix::new(2, 2, Numbers::Doubles(&[1.0]), storage);
    let full = Matrix::new(2, 2, Numbers::Doubles(&[0.0, 1.0, 1.0, 0.0]), Storage::ByRow);
    for (first, second) in [(&sparse, &full), (&full, &sparse), (&sparse, &sparse)] {
        let lists = Content::Lists(first.clone(), second.clone());
        let error = Source::new(lists, &Request::default()).unwrap_err();
        assert!(error.message.contains("sparse"), "{error}");
    }
}

#[test]
fn a_sweep_refuses_nan_and_the_diagonal() {
    assert!(
        sweep(
            Subject::Graph(&chain()),
            None,
            &[-1.0, f64::NAN],
            &Options::default(),
            &mut (),
            |_| None
        )
        .is_err()
    );
    let diagonal = Sweep {
        weights: Default::default(),
        leaders: Default::default(),
        options: Options::default(),
        preferences: vec![Preference::Diagonal],
        steps: 2,
    };
    assert_eq!(diagonal.check().unwrap_err().kind, ErrorKind::Usage);
}

#[test]
fn a_search_for_neighbours_can_be_cancelled() {
    let cancel = Cancel::default();
    cancel.request();
    for (dimensions, is_exact) in [(2, true), (40, true), (40, false)] {
        let values: Vec<_> =
            (0..3000 * dimensions as u64).map(|key| sparse_ap::noise::uniform(0, key)).collect();
        let request = Request { neighbors: Some(5), exact: Some(is_exact), ..Request::default() };
        let input = crate::read_rows(&values, dimensions, &request, &cancel);
        assert_eq!(input.unwrap_err().kind, ErrorKind::Interrupted);
    }
}
