//! Whether the levels of groups keep their promises.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::input::{Input, Kind};
use super::is_close;
use super::results::numbers;
use super::wishes::Wishes;

/// From this many points, a graph with most pairs is thinned to its neighbours.
const FEWEST_NEARLY_FULL_POINTS: usize = 100;

/// `centres` is the table of `--groups`.
pub fn judge_groups(
    input: &Input,
    wishes: &Wishes,
    table: &str,
    centres: Option<&str>,
    summary: &Value,
) {
    let (mut levels, mut rows) = (Vec::new(), Vec::new());
    for (level, wanted) in (1..).zip(&wishes.levels) {
        let suffix = if level > 1 { level.to_string() } else { String::new() };
        let labels = whole(table, &format!("group{suffix}"));
        let mut sizes = vec![0; labels.iter().max().unwrap() + 1];
        labels.iter().for_each(|&group| sizes[group] += 1);
        assert!(sizes.is_sorted_by(|a, b| a >= b) && !sizes.contains(&0), "{sizes:?}");
        assert_eq!(summary[format!("groups{suffix}")], sizes.len());
        if wanted.parse().is_ok_and(|wanted: usize| wanted != sizes.len()) {
            let start =
                if wishes.levels.len() > 1 { format!("at level {level}, ") } else { "".into() };
            let explains = |note: &str| note.starts_with(&start) && note.contains(" group");
            let notes = summary["notes"].as_array().unwrap();
            assert!(
                notes.iter().flat_map(Value::as_str).any(explains),
                "level {level} has no note"
            );
        }
        rows.extend(sizes.into_iter().enumerate().map(|(group, size)| (level, group, size)));
        let is_nested = levels.iter().all(|earlier: &Vec<_>| are_nested(earlier, &labels));
        assert!(is_nested, "level {level} cuts across an earlier one");
        levels.push(labels);
    }
    if let Some(expected) = modularity(input, &levels[0]) {
        let found = summary["modularity"].as_f64().unwrap();
        assert!(is_close(found, expected), "the modularity is {found}, and not {expected}");
    }
    let Some(centres) = centres else { return };
    let [groups, points, sizes] = ["group", "exemplar", "size"].map(|name| whole(centres, name));
    let places = if levels.len() > 1 { whole(centres, "level") } else { vec![1; groups.len()] };
    assert!((0..groups.len()).map(|row| (places[row], groups[row], sizes[row])).eq(rows));
    let claim = |i: usize| (wishes.is_kept(i), wishes.priorities.as_ref().map(|all| all[i]));
    for ((level, group), id) in places.into_iter().zip(groups).zip(points) {
        let (labels, centre) = (&levels[level - 1], id - 1);
        assert_eq!(labels[centre], group, "{centre} is not in its group");
        let rival = (0..input.points).find(|&i| labels[i] == group && claim(i) > claim(centre));
        assert_eq!(rival, None, "it has a higher claim than {centre}");
    }
}

/// Whether each group of the finer level lies in one group of the coarser.
fn are_nested(one: &[usize], other: &[usize]) -> bool {
    let overlaps: BTreeSet<_> = one.iter().zip(other).collect();
    overlaps.len() == one.iter().chain(other).max().unwrap() + 1
}

fn whole(table: &str, heading: &str) -> Vec<usize> {
    numbers(table, heading).into_iter().map(|number| number as usize).collect()
}

/// `None` where it is that of a graph of neighbours. Distances are negated, so each edge counts 1.
fn modularity(input: &Input, labels: &[usize]) -> Option<f64> {
    let Kind::Graph { incoming, follows_paths: false, .. } = &input.kind else { return None };
    let ends = |k: usize| incoming[k].iter().map(move |&(i, _)| (i, k));
    let edges: BTreeSet<_> = (0..input.points).flat_map(ends).collect();
    let pairs = input.points * (input.points - 1);
    if edges.len() == pairs || input.points >= FEWEST_NEARLY_FULL_POINTS && 2 * edges.len() > pairs
    {
        return None;
    }
    let share = 1.0 / edges.len() as f64;
    let (mut inner, mut volumes) = (0.0, BTreeMap::<_, f64>::new());
    for &(i, k) in &edges {
        inner += if labels[i] == labels[k] { share } else { 0.0 };
        [i, k].iter().for_each(|&end| *volumes.entry(labels[end]).or_default() += share / 2.0);
    }
    Some(inner - volumes.values().map(|volume| volume * volume).sum::<f64>())
}
