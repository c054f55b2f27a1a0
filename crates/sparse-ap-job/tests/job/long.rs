//! Long lists in every spelling give exactly the numbers that the standard library reads.

use std::collections::{BTreeMap, HashSet};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sparse_ap_io::{GraphOptions, Names, Sense};
use sparse_ap_job::{Input, Purpose};

use crate::{graph_of, read};

fn digits(rng: &mut Xoshiro256PlusPlus, most: usize) -> String {
    (0..rng.random_range(1..=most)).map(|_| rng.random_range('0'..='9')).collect()
}

fn number(rng: &mut Xoshiro256PlusPlus) -> String {
    let (whole, fraction) = (digits(rng, 10), digits(rng, 10));
    let sign = ["", "-", "-", "+"][rng.random_range(0..4)];
    match rng.random_range(0..8) {
        0 => format!("{sign}{whole}"),
        1 => format!("{sign}.{fraction}"),
        2 => format!("{sign}{whole}."),
        3 => format!("{sign}{whole}.{fraction}e-{}", digits(rng, 2)),
        _ => format!("{sign}{whole}.{fraction}"),
    }
}

fn id(rng: &mut Xoshiro256PlusPlus, has_names: bool) -> String {
    let number = rng.random_range(0..400u64).pow(rng.random_range(1..5));
    match rng.random_range(0..5) {
        0 if has_names => format!("n{number}é"),
        1 if has_names => format!("{}{number}", "long".repeat(12)),
        _ => number.to_string(),
    }
}

fn edges_by_name(input: &Input) -> BTreeMap<(String, String), f64> {
    let name = |point| input.names.get(point).into_owned();
    graph_of(input).triples().map(|(i, k, value)| ((name(i), name(k)), value)).collect()
}

#[test]
fn every_row_of_a_long_list_is_read_exactly() {
    let (mut rng, file) =
        (Xoshiro256PlusPlus::seed_from_u64(1), tempfile::NamedTempFile::new().unwrap());
    let styles = [(" ", "\n", ""), ("\t", "\r\n", "\u{feff}"), (",", "\n", ""), (",", "\r", "")];
    for (style, (gap, line_end, mark)) in styles.into_iter().enumerate() {
        let header = ["weight", "target", "note", "source"].join(gap) + line_end;
        let (mut text, mut expected) = (format!("{mark}{header}"), BTreeMap::new());
        let (mut source, mut met) = (String::from("7"), Vec::new());
        for _ in 0..25_000 {
            if rng.random_bool(0.3) {
                source = id(&mut rng, style > 0);
            }
            let (target, value) = (id(&mut rng, style > 0), number(&mut rng));
            let best = expected.entry((source.clone(), target.clone())).or_insert(f64::MIN);
            *best = best.max(value.parse().unwrap());
            met.extend([source.clone(), target.clone()]);
            let mut fields = [value, target, "x".into(), source.clone()];
            let field = &mut fields[rng.random_range(0..4)];
            match rng.random_range(0..40) {
                0 => *field = format!("\"{field}\""),
                1 => *field = format!(" {field} "),
                2 => fields[2] = format!("\"a{gap}\"\"b\"\"\""),
                3 if gap == "," => fields[2] = "\"two\nlines\"".into(),
                4 => text += &format!("# a comment{line_end}{line_end}"),
                5 if text.len() > 200_000 => text += &header,
                _ => {}
            }
            text += &(fields.join(gap) + line_end);
        }
        std::fs::write(&file, text).unwrap();
        expected.retain(|(source, target), _| source != target);
        let mut seen = HashSet::new();
        met.retain(|id| seen.insert(id.clone()));
        // With an encoding, the file is read as a stream.
        for (threads, encoding) in [(1, None), (3, None), (2, Some("utf-8"))] {
            let mut options =
                GraphOptions { sense: Some(Sense::Similarities), ..GraphOptions::default() };
            options.text.encoding = encoding.map(String::from);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let input = pool
                .install(|| read(file.path(), &options, Some(true), Purpose::default()))
                .unwrap();
            assert!(edges_by_name(&input) == expected, "style {style}, {threads} threads");
            assert!(style == 0 || input.names == Names::Texts(met.clone()), "style {style}");
        }
    }
}

#[test]
fn every_row_of_plain_triples_is_read_exactly() {
    let (mut rng, file) =
        (Xoshiro256PlusPlus::seed_from_u64(2), tempfile::NamedTempFile::new().unwrap());
    for (gap, line_end, index_base) in
        [(" ", "\n", None), (",", "\r\n", None), ("\t", "\n", Some(1))]
    {
        let (mut text, mut expected) = (String::new(), BTreeMap::new());
        for row in 0..30_000 {
            let most = if index_base.is_some() { 5 } else { 8 + usize::from(row % 5000 == 4999) };
            let [i, k] = [0, 1].map(|_| 1 + digits(&mut rng, most).parse::<u32>().unwrap());
            let value = number(&mut rng);
            let zero = if row % 7000 == 6999 { "0" } else { "" };
            // A position is a number, but any other id keeps its zero.
            let target = if index_base.is_some() { k.to_string() } else { format!("{zero}{k}") };
            let best = expected.entry((i.to_string(), target)).or_insert(f64::MIN);
            *best = best.max(value.parse().unwrap());
            text += &format!("{i}{gap}{zero}{k}{gap}{value}{line_end}");
        }
        std::fs::write(&file, &text).unwrap();
        expected.retain(|(source, target), _| source != target);
        let options = GraphOptions { index_base, ..GraphOptions::default() };
        let input = read(file.path(), &options, Some(true), Purpose::default()).unwrap();
        assert!(edges_by_name(&input) == expected, "{gap:?}");
        std::fs::write(&file, format!("{text}0{gap}1{gap}2{line_end}{text}")).unwrap();
        let options = GraphOptions { index_base: Some(1), size: Some(1 << 30), ..options };
        let error = read(file.path(), &options, None, Purpose::default()).unwrap_err();
        assert!(error.message.contains("line 30001: id 0"), "{error}");
    }
}

#[test]
fn the_first_name_that_is_not_utf8_has_its_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let line = |row: usize| {
        let end: &[u8] = if row >= 50_000 && row.is_multiple_of(100) { b"\xe9" } else { b"" };
        [format!("n{}\tn{}", row / 9, row % 977).as_bytes(), end, b"\t-1.5\n"].concat()
    };
    std::fs::write(&file, (1..90_000).flat_map(line).collect::<Vec<_>>()).unwrap();
    for threads in [1, 4] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let error = pool.install(|| crate::read_plainly(file.path())).unwrap_err();
        assert!(error.message.contains("line 50000: \"n173\u{fffd}\" is not UTF-8"), "{error}");
    }
}
