//! `kcenter` with kept points, candidates and sites.

use crate::Desk;

/// Five towns along a road, at these kilometres.
const TOWNS: &str = "name,km\na,0\nb,4\nc,10\nd,19\ne,20\n";
const ROADS: &str = "from,to,distance\na,b,4\nb,c,6\nc,d,9\nd,e,1\n";

fn desk() -> Desk {
    Desk::with(&[
        ("towns.csv", TOWNS),
        ("roads.csv", ROADS),
        ("c.txt", "c\n"),
        ("bd.txt", "b\nd\n"),
    ])
}

/// The centres in their order, the radius, and its bound.
fn cover(desk: &Desk, line: &str) -> (String, f64, f64) {
    let summary = desk.summary(&format!("kcenter {line} --details order.csv --plot map.svg"));
    let order = desk.read("order.csv");
    let centres: Vec<_> = order.lines().skip(1).map(|row| row.split(',').nth(1).unwrap()).collect();
    let [radius, least] = ["radius", "least_radius"].map(|name| summary[name].as_f64().unwrap());
    (centres.join(" "), radius, least)
}

#[test]
fn kept_points_come_first_and_only_candidates_follow() {
    let desk = desk();
    for input in
        ["towns.csv --points --id-column name", "roads.csv --undirected", "roads.csv --paths"]
    {
        for (options, centres, radius, least) in [
            ("--keep c.txt --clusters 1", "c", 10.0, 10.0),
            ("--keep c.txt --clusters 3", "c a e", 4.0, 2.0),
            ("--candidates bd.txt --clusters 2", "b d", 6.0, 6.0),
            ("--candidates bd.txt --clusters 2 --start e", "d b", 6.0, 6.0),
            ("--candidates bd.txt --keep c.txt --radius 4", "c b d", 4.0, 4.0),
        ] {
            let line = format!("{input} {options}");
            assert_eq!(cover(&desk, &line), (centres.into(), radius, least), "{line}");
        }
        for (options, status, cause) in [
            ("--keep bd.txt --clusters 1", 1, "1 is impossible: 2 points are kept"),
            ("--candidates bd.txt --clusters 3", 1, "3 is impossible: only 2 of the points"),
            ("--candidates bd.txt --radius 5", 1, "5 is impossible: point \"c\" is 6 from"),
            ("--keep c.txt --start a --clusters 2", 2, "no --start"),
            ("--max-size 3 --clusters 2", 2, "--max-size"),
        ] {
            desk.fails(&format!("kcenter {input} {options}"), status, cause);
        }
    }
}
