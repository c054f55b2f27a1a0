//! ARFF files whose first row has no field that can be read.

use sparse_ap_io::read_features;

#[test]
fn a_fault_in_the_first_row_is_named_with_its_line() {
    const HEADER: &str = "@relation r\n@attribute a numeric\n@attribute b numeric\n@data\n";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("points.arff");
    for (rows, cause) in [("{0 1, 1 2}\n{1 3}\n", "sparse ARFF"), ("'a 1\n1,2\n", "a quote opens")]
    {
        std::fs::write(&path, format!("{HEADER}{rows}")).unwrap();
        let error = read_features(&path, &Default::default()).unwrap_err();
        assert!(error.line == Some(5) && error.message.starts_with(cause), "{error}");
    }
}
