//! Values for the points, by id and by position.

use sparse_ap_io::{Missing, Names, Note, PerPoint, Result, Setting, ValueKind};

const INF: f64 = f64::INFINITY;
const KINDS: [ValueKind; 3] = [ValueKind::PREFERENCES, ValueKind::WEIGHTS, ValueKind::PRIORITIES];

fn letters() -> Names {
    Names::Texts(["a", "b", "c"].map(String::from).into())
}

fn read(kind: ValueKind, text: &str) -> Result<PerPoint<f64>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    PerPoint::read(kind, file.path(), &Default::default())
}

/// With 0 for the points that are left out.
fn numbers(kind: ValueKind, text: &str, names: &Names) -> Vec<f64> {
    read(kind, text).unwrap().for_points(kind, names, Missing::Value(0.0)).unwrap().values
}

#[test]
fn all_kinds_of_numbers_take_the_same_files() {
    let values = "\"\",town,county,weight,preference,priority";
    for (text, expected) in [
        ("4\n5.5\n6\n", [4.0, 5.5, 6.0]),
        ("4,5.5,6\n", [4.0, 5.5, 6.0]),
        (",0\n0,4\n1,5.5\n2,6\n", [4.0, 5.5, 6.0]),
        ("c 6\nz 1\na 4\n", [4.0, 0.0, 6.0]),
        ("      6 c\n      4 a\n", [4.0, 0.0, 6.0]),
        (",id,size\n0,c,6\n1,b,5\n2,a,4\n", [4.0, 5.0, 6.0]),
        ("c,inf\nb,-inf\na,1\n", [1.0, -INF, INF]),
        (&format!("{values}\n1,c,x,6,6,6\n2,b,x,5,5,5\n3,a,y,4,4,4\n"), [4.0, 5.0, 6.0]),
        (&format!("{values}\n1,p,x,6,6,6\n2,q,x,5,5,5\n3,r,y,4,4,4\n"), [6.0, 5.0, 4.0]),
    ] {
        for kind in KINDS {
            assert_eq!(numbers(kind, text, &letters()), expected, "{kind:?} from {text}");
        }
    }
}

#[test]
fn only_the_points_tell_ids_from_values() {
    let counted = |count| Names::Counted { first: 1, count };
    assert_eq!(numbers(ValueKind::WEIGHTS, "2 7\n", &counted(2)), [2.0, 7.0]);
    assert_eq!(numbers(ValueKind::WEIGHTS, "2 7\n", &counted(3)), [0.0, 7.0, 0.0]);
    assert_eq!(numbers(ValueKind::WEIGHTS, "2\n", &counted(3)), [2.0; 3]);
    assert_eq!(numbers(ValueKind::WEIGHTS, "0\n2\n3\n", &counted(2)), [2.0, 3.0]);
    assert_eq!(numbers(ValueKind::PRIORITIES, "2\n", &counted(3)), [0.0, 1.0, 0.0]);
    assert_eq!(numbers(ValueKind::PRIORITIES, "2\n0\n1\n", &counted(3)), [2.0, 0.0, 1.0]);
    assert_eq!(numbers(ValueKind::PRIORITIES, "2\n3\n1\n", &counted(3)), [1.0; 3]);
    assert_eq!(numbers(ValueKind::PRIORITIES, "id\nc\n", &letters()), [0.0, 0.0, 1.0]);

    let indexed = ",county,kind,weight\n3,x,p,7\n1,y,q,5\n";
    assert_eq!(numbers(ValueKind::WEIGHTS, indexed, &counted(3)), [5.0, 0.0, 7.0]);

    let keyed = PerPoint::numbered([(2, 7.0)]);
    for (names, expected) in [(letters(), [0.0, 0.0, 7.0]), (counted(3), [0.0, 7.0, 0.0])] {
        let matched = keyed.for_points(ValueKind::WEIGHTS, &names, Missing::Value(0.0));
        assert_eq!(matched.unwrap().values, expected);
    }
}

#[test]
fn strangers_are_counted_and_faults_are_named() {
    let kind = ValueKind::WEIGHTS;
    let matched = |text, missing| read(kind, text)?.for_points(kind, &letters(), missing);
    let usual = matched("y 1\nb 2\nz 3\n", Missing::Usual(vec![7.0, 8.0, 9.0])).unwrap();
    assert_eq!(usual.values, [7.0, 2.0, 9.0]);
    assert_eq!(usual.note, Some(Note::Strangers { noun: "weight", holder: "point", ids: 2 }));
    for (text, missing, cause) in [
        ("a 1\nb 2\n", Missing::Refused, "point \"c\" has no weight"),
        ("x 1\ny 2\nz 3\n", Missing::Refused, "point \"a\" has no weight"),
        ("x 1\ny 2\n", Missing::Value(0.0), "none of the ids with a weight"),
        ("a 1\nb 2\na 3\n", Missing::Value(0.0), "\"a\" has two weights"),
        ("1\n2\n", Missing::Refused, "2 weights for 3 points"),
        ("a,1,2\nb,3,4\n", Missing::Refused, "none is headed \"weight\""),
    ] {
        let error = matched(text, missing).unwrap_err();
        assert!(error.message.contains(cause) && error.file.is_some(), "{error}");
    }
}

#[test]
fn ids_that_are_all_off_by_one_ask_for_the_base() {
    let kind = ValueKind::PRIORITIES;
    for (text, first) in [("1 5\n2 6\n3 7\n", 0), ("2 5\n1 6\n0 7\n", 1)] {
        let (values, names) = (read(kind, text).unwrap(), Names::Counted { first, count: 3 });
        let error = values.for_points(kind, &names, Missing::Value(0.0)).unwrap_err();
        assert_eq!(error.advice[0].1, Setting::IndexBase(Some(u32::from(first == 0))));
    }
}
