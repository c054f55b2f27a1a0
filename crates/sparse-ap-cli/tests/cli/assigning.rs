//! New points, by a model and by their similarities.

use crate::Desk;

#[test]
fn new_features_must_be_those_of_the_model() {
    let desk = Desk::with(&[
        ("old.txt", "0.5 0 7\n9.5 9 7\n"),
        ("same.txt", "9.5 8 0\n"),
        ("wider.txt", "9.5 8 0 1\n"),
        ("old.csv", "x,y\n0.5,0\n9.5,9\n"),
        ("capitals.csv", "Y,X\n8,9.5\n"),
    ]);
    for (old, new) in [("old.txt --columns 1-2", "same.txt"), ("old.csv", "capitals.csv")] {
        desk.run(&format!("cluster {old} --points --clusters 2 --model m.json"));
        assert!(desk.run(&format!("assign {new} --model m.json")).ends_with("\n1\t2\t1\t-1\n"));
        desk.fails("assign wider.txt --model m.json", 1, "4 features, but the model has 2");
    }
}
