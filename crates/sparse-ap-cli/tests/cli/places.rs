//! Latitudes and longitudes.

use crate::Desk;

/// From Oslo to Bergen, by the haversine formula.
const KILOMETRES: f64 = 305.1354331839155;
const NORTH_FIRST: &str = "59.91,10.75\n60.39,5.32\n";
const EAST_FIRST: &str = "10.75,59.91\n5.32,60.39\n";

fn radius(table: &str, options: &str) -> f64 {
    let summary = Desk::with(&[("t.csv", table)])
        .summary(&format!("kcenter t.csv --points --clusters 1 {options}"));
    summary["radius"].as_f64().unwrap()
}

fn column(table: &str, name: &str) -> Vec<String> {
    let mut rows = table.lines().map(|line| line.split([',', '\t']).collect::<Vec<_>>());
    let place = rows.next().unwrap().iter().position(|heading| *heading == name).unwrap();
    rows.map(|row| row[place].into()).collect()
}

#[test]
fn islands_on_both_sides_of_the_date_line_stay_together() {
    let desk = Desk::with(&[]);
    for options in
        ["--metric haversine --clusters 3", "--clusters 3", "--within 150", "-k 5 --clusters 3"]
    {
        let line =
            format!("cluster @cases/across-the-date-line.csv --points --id-column name {options}");
        let clusters = column(&desk.run(&format!("{line} --report r.html")), "cluster");
        let sizes: Vec<_> = clusters.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
        assert_eq!(sizes, [8, 6, 6], "{options}");
    }
}

#[test]
fn headings_say_which_column_is_the_latitude() {
    let is_right = |table: String, options| (radius(&table, options) - KILOMETRES).abs() < 1e-9;
    for (north, east) in [
        ("lat", "lon"),
        ("LAT", "LONG"),
        ("Latitude", "lng"),
        ("pickup_latitude", "pickup_longitude"),
        ("decimalLatitude", "decimalLongitude"),
        ("INTPTLAT", "INTPTLONG"),
        ("lat_N", "lon_E"),
    ] {
        assert!(is_right(format!("{north},{east}\n{NORTH_FIRST}"), ""), "{north}");
        assert!(is_right(format!("{east},{north}\n{EAST_FIRST}"), ""), "{east}");
    }
    for heading in ["lon_lat", "lnglat"] {
        let table = format!("{heading},name\n\"[10.75, 59.91]\",a\n\"[5.32, 60.39]\",b\n");
        assert!(is_right(table, "--metric haversine"), "{heading}");
    }
    assert!(is_right(NORTH_FIRST.into(), "--metric haversine"));
    assert!(is_right(EAST_FIRST.into(), "--metric haversine --columns 2,1"));
    assert!(is_right(format!("lon,north\n{EAST_FIRST}"), "--metric haversine"));
    assert!(is_right(format!("x,y\n{EAST_FIRST}"), "--metric haversine --columns y,x"));
    assert!(is_right(format!("lat,lon\n{NORTH_FIRST}"), "--columns lon,lat"));
    for (headings, options) in
        [("lat,lon", "--metric euclidean"), ("lat_pulldown,long_jump", ""), ("latency,length", "")]
    {
        let plain = radius(&format!("{headings}\n{NORTH_FIRST}"), options);
        assert!((plain - 0.48f64.hypot(5.43)).abs() < 1e-9, "{headings}");
    }
}

#[test]
fn doubtful_places_get_a_question_or_an_error() {
    for (table, options, cause) in [
        (
            "lat,lon,depth\n1.5,2,3\n4,5,6\n",
            "",
            "give --columns lat,lon; to compare all features as plain numbers, give --metric",
        ),
        ("lat,lon,depth\n1.5,2,3\n4,5,6\n", "--metric haversine", "give --columns lat,lon"),
        ("lon,lat\n1.5,2\n4,599100\n", "", "row 2 has 599100 for \"lat\""),
        (
            "lon,lat\n1.5,2\n4,95\n",
            "--metric haversine",
            "row 2: the value in column 2 (\"lat\") is 95",
        ),
        ("1.5,2\n120,30\n", "--metric haversine", "if the longitude comes first"),
        ("lat,lon\n1.5,2\n4,5\n", "--standardize", "take no --standardize"),
        ("lat,lon\n1.5,2\n4,5\n", "--standardize --metric haversine", "cannot be standardised"),
        ("x,y\n1.5,2\n4,5\n", "--metric haversine", "--columns y,x"),
        ("id,place\na,\"[1.5, 2]\"\nb,\"[4, 5]\"\n", "--metric haversine", "as in GeoJSON"),
        ("lat_rad,lon_rad\n1.5,2\n1,3\n", "", "headed as radians"),
        ("lat1,lat2\n1.5,2\n4,5\n", "--metric haversine", "both headed as a latitude"),
    ] {
        Desk::with(&[("t.csv", table)]).fails(
            &format!("cluster t.csv --points {options}"),
            1,
            cause,
        );
    }
}

#[test]
fn a_model_takes_new_places_in_either_order() {
    let desk = Desk::with(&[
        ("old.csv", "name,longitude,latitude\noslo,10.75,59.91\nsuva,178.44,-18.14\n"),
        ("same.csv", "longitude,latitude\n5.32,60.39\n"),
        ("turned.csv", "latitude,depth,longitude\n60.39,7,5.32\n"),
        ("spelt.csv", "lng,LAT\n5.32,60.39\n"),
        ("bare.csv", "5.32,60.39\n"),
    ]);
    desk.run("cluster old.csv --points --id-column name --clusters 2 --model m.json");
    for new in
        ["same.csv", "turned.csv", "spelt.csv", "same.csv --columns 1,2", "bare.csv --columns 2,1"]
    {
        let table = desk.run(&format!("assign {new} --model m.json --within 310"));
        assert_eq!(column(&table, "exemplar"), ["oslo"]);
        let similarity: f64 = column(&table, "similarity")[0].parse().unwrap();
        assert!((similarity + KILOMETRES).abs() < 1e-9, "{new}");
    }
    assert_eq!(column(&desk.run("assign same.csv --model m.json --within 300"), "exemplar"), [""]);
    desk.fails("assign bare.csv --model m.json", 1, "had their longitude first");
}
