//! Whether a result keeps every promise.

use serde_json::Value;

use super::brute_force::{Rating, valid_sets};
use super::exchanges::has_gainful_cycle;
use super::input::Input;
use super::is_close;
use super::wishes::Wishes;

/// A column of a table, with NaN for a blank.
pub fn numbers(table: &str, heading: &str) -> Vec<f64> {
    let mut rows = table.lines().map(|row| row.split('\t'));
    let place = rows.next().unwrap().position(|name| name == heading).unwrap();
    let number = |field: &str| if field.is_empty() { f64::NAN } else { field.parse().unwrap() };
    rows.map(|mut row| number(row.nth(place).unwrap())).collect()
}

pub fn judge_result(input: &Input, wishes: &Wishes, table: &str, exemplars: &str, summary: &Value) {
    assert!(numbers(table, "point").into_iter().eq((1..=input.points).map(|id| id as f64)));
    let leader = |id: f64| input.leaders().start + id as usize - 1;
    let mut exemplars: Vec<_> = numbers(exemplars, "exemplar").into_iter().map(leader).collect();
    exemplars.sort_unstable();
    let home = |id: f64| (!id.is_nan()).then(|| exemplars.binary_search(&leader(id)).unwrap());
    let homes: Vec<_> = numbers(table, "exemplar").into_iter().map(home).collect();
    let mut loads = vec![0.0; exemplars.len()];
    for (i, home) in homes.iter().enumerate() {
        home.inspect(|&home| loads[home] += wishes.weight(i));
    }
    let columns = exemplars.iter().map(|&k| input.column(k)).collect();
    let values = numbers(table, "similarity");
    let found = Found { input, wishes, summary, exemplars, columns, homes, values, loads };
    found.judge_exemplars();
    found.judge_members();
    found.judge_scores();
    if wishes.within.is_some() && input.sites == 0 {
        found.judge_close_pairs();
    }
    if wishes.certifies || wishes.has_sizes() {
        let sets = valid_sets(input, wishes, summary["preference"].as_f64());
        assert!(sets.as_ref().is_none_or(|sets| !sets.is_empty()));
        found.judge_against(&sets.unwrap_or_default());
    }
}

struct Found<'a> {
    input: &'a Input,
    wishes: &'a Wishes,
    summary: &'a Value,
    /// In order, each with its column of similarities and its cluster's weight.
    exemplars: Vec<usize>,
    columns: Vec<Vec<f64>>,
    loads: Vec<f64>,
    /// For each point, its exemplar's place among those, and its similarity as the table has it.
    homes: Vec<Option<usize>>,
    values: Vec<f64>,
}

impl Found<'_> {
    fn number(&self, name: &str) -> f64 {
        self.summary[name].as_f64().unwrap_or_else(|| panic!("the summary has no {name}"))
    }

    fn is_exemplar(&self, k: usize) -> bool {
        self.exemplars.binary_search(&k).is_ok()
    }

    fn score(&self, exemplar: usize) -> f64 {
        self.wishes.score(self.input, exemplar, self.summary["preference"].as_f64()).unwrap()
    }

    fn judge_exemplars(&self) {
        let Self { input, wishes, exemplars, loads, .. } = self;
        assert_eq!(self.summary["clusters"], exemplars.len());
        assert!(wishes.clusters.is_none_or(|count| count == exemplars.len()));
        assert!(input.leaders().all(|k| !wishes.is_kept(k) || self.is_exemplar(k)));
        for (place, (&k, &load)) in exemplars.iter().zip(loads).enumerate() {
            assert!(!wishes.is_forbidden(k), "{k} is forbidden");
            assert!(wishes.holds(k, load) && wishes.is_enough(load), "{k} has the size {load}");
            if input.sites == 0 {
                assert_eq!(self.homes[k], Some(place), "{k} is not its own exemplar");
                assert!(is_close(self.values[k], self.score(k)), "{k} scores {}", self.values[k]);
            }
        }
    }

    fn judge_members(&self) {
        let Self { input, wishes, exemplars, columns, homes, values, loads, .. } = self;
        // Ties leave open which neighbours a list has, so only a list's length is checked.
        let listed = input.neighbours().filter(|_| !wishes.is_distinct);
        for i in (0..input.points).filter(|&i| !self.is_exemplar(i)) {
            match homes[i].map(|home| (exemplars[home], columns[home][i])) {
                Some((k, similarity)) => {
                    assert!(
                        wishes.is_joinable(k) && wishes.allows(similarity),
                        "{i} may not join {k}"
                    );
                    assert!(is_close(values[i], similarity), "{i} to {k}");
                }
                None => assert!(wishes.covers_most() && values[i].is_nan(), "{i} has no exemplar"),
            }
            let is_nearer = |s: f64| homes[i].is_none() || s > values[i] && !is_close(s, values[i]);
            if let Some(count) = listed {
                let is_sampled = homes[i].is_some() && i % (1 + input.points / 50) == 0;
                let rank = || input.column(i).into_iter().filter(|&s| is_nearer(s)).count();
                assert!(!is_sampled || rank() <= count, "{i} left its list");
                continue;
            }
            // Under size limits, `has_gainful_cycle` judges the members that take room.
            let may_go = !wishes.has_sizes() || homes[i].is_none() || wishes.weight(i) == 0.0;
            for ((&k, column), load) in exemplars.iter().zip(columns).zip(loads) {
                let is_open = wishes.is_joinable(k) && wishes.holds(k, load + wishes.weight(i));
                let is_better = wishes.allows(column[i]) && is_nearer(column[i]);
                assert!(!(may_go && is_open && is_better), "{k} is nearer to {i}, and has room");
            }
        }
        if wishes.has_sizes()
            && listed.is_none()
            && let Some(weight) = wishes.common_weight()
        {
            let can_gain = has_gainful_cycle(wishes, weight, exemplars, columns, homes, loads);
            assert!(!can_gain, "these exemplars have a better assignment");
        }
    }

    fn judge_scores(&self) {
        let Self { input, wishes, summary, homes, loads, .. } = self;
        let members = (0..input.points).filter(|&i| homes[i].is_some() && !self.is_exemplar(i));
        let dpsim = members.map(|i| wishes.scored_weight(i) * self.values[i]).sum();
        let expref = self.exemplars.iter().map(|&k| self.score(k)).sum();
        assert!(is_close(self.number("dpsim"), dpsim) && is_close(self.number("expref"), expref));
        assert!(is_close(self.number("netsim"), dpsim + expref));
        assert!(
            summary["points"] == input.points
                && summary["sites"].as_u64().unwrap_or(0) == input.sites as u64
        );
        if wishes.has_sizes() {
            let size = |end: &str| summary["cluster_sizes"][end].as_f64().unwrap();
            assert!(is_close(size("min"), loads.iter().copied().fold(f64::MAX, f64::min)));
            assert!(is_close(size("max"), loads.iter().copied().fold(0.0, f64::max)));
        }
        if wishes.covers_most() {
            let covered = homes.iter().flatten().count();
            assert!(
                summary["covered"] == covered && summary["unassigned"] == input.points - covered
            );
            assert!(
                wishes.weights.is_none()
                    || is_close(self.number("covered_weight"), loads.iter().sum())
            );
        }
    }

    fn judge_close_pairs(&self) {
        let Self { wishes, exemplars, columns, .. } = self;
        let mut close_pairs = 0;
        for (a, b) in (0..exemplars.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let (i, k) = (exemplars[a], exemplars[b]);
            if wishes.allows(columns[b][i].max(columns[a][k])) {
                assert!(
                    !wishes.is_distinct || wishes.is_kept(i) && wishes.is_kept(k),
                    "{i} is close to {k}"
                );
                close_pairs += 1;
            }
        }
        assert_eq!(self.summary["close_pairs"], close_pairs);
    }

    /// No valid set beats a bound. Under size limits, an input whose sets are known is solved exactly.
    fn judge_against(&self, sets: &[Rating]) {
        let wishes = self.wishes;
        let (own, bound, sign, merit): (_, _, _, fn(&Rating) -> f64) = match wishes.within {
            None => (self.number("netsim"), "upper_bound", 1.0, |set| set.netsim),
            _ if wishes.covers_most() => {
                (self.loads.iter().sum(), "most_covered", 1.0, |set| set.covered)
            }
            _ if wishes.preferences.is_some() => {
                (self.number("expref"), "none", 1.0, |set| set.expref)
            }
            _ => (-self.number("clusters"), "least_clusters", -1.0, |set| -(set.count as f64)),
        };
        let best = sets.iter().map(merit).fold(own, f64::max);
        if wishes.certifies {
            let bound = sign * self.number(bound);
            assert!(bound > best || is_close(bound, best), "{bound} is below {best}");
        }
        let is_optimal = wishes.has_sizes()
            || self.summary["notes"].to_string().contains("no result has a higher");
        assert!(!is_optimal || best - own <= 1e-8 * (1.0 + best.abs()), "{best} beats {own}");
    }
}
