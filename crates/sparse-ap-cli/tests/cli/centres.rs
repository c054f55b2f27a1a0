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

#[test]
fn sites_need_no_centre() {
    // On the equator, so that distances are differences of longitudes. Nobody lives near `far`.
    let homes = [("a", 170.0), ("b", 174.0), ("c", 180.0), ("d", 189.0), ("e", 190.0)];
    let sites = [("far", 100.0), ("a", 172.0), ("mid", 181.0), ("east", 188.0)];
    let km = |a: f64, b: f64| (a - b).abs().to_radians() * 6371.0088;
    let site_rows = sites.map(|(site, east)| format!("{site},{},0\n", east - 360.0));
    let trips =
        |(home, a): (&str, f64)| sites.map(|(site, b)| format!("{home},{site},{}\n", km(a, b)));
    let desk = Desk::with(&[
        (
            "homes.csv",
            &format!(
                "name,lat,lon\n{}",
                homes.map(|(home, east)| format!("{home},0,{east}\n")).concat()
            ),
        ),
        ("sites.csv", &format!("name,longitude,latitude\n{}", site_rows.concat())),
        ("trips.csv", &format!("home,site,distance\n{}", homes.map(trips).as_flattened().concat())),
        ("far.txt", "far\n"),
    ]);
    let radius_of = |set: u32| {
        let open = || sites.iter().enumerate().filter(move |(k, _)| set >> k & 1 == 1);
        let gap = |(_, a)| open().map(|(_, site)| km(a, site.1)).fold(f64::MAX, f64::min);
        homes.map(gap).into_iter().fold(0.0, f64::max)
    };
    for input in ["homes.csv --points --id-column name --sites sites.csv", "trips.csv --bipartite"]
    {
        for (count, (keep, kept)) in
            (1..=4).flat_map(|count| [(count, ("", 0)), (count, ("--keep far.txt", 1))])
        {
            let line = format!("{input} {keep} --clusters {count}");
            let (centres, radius, least) = cover(&desk, &line);
            let bit = |name| 1 << sites.iter().position(|site| site.0 == name).unwrap();
            let chosen: u32 = centres.split(' ').map(bit).sum();
            let is_allowed = |set: &u32| set.count_ones() == count && set & kept == kept;
            let best = (0..16).filter(is_allowed).map(radius_of).fold(f64::MAX, f64::min);
            assert!(is_allowed(&chosen) && (radius - radius_of(chosen)).abs() < 1e-6, "{line}");
            assert!(least <= best + 1e-6 && radius <= 3.0 * least + 1e-6, "{line}");
        }
        assert_eq!(
            desk.run(&format!("kcenter {input} --radius 250")).lines().count(),
            1 + homes.len()
        );
        desk.fails(&format!("kcenter {input} --clusters 5"), 1, "only 4 of the sites");
        desk.fails(&format!("kcenter {input} --radius 200"), 1, "from the nearest site");
    }
}
