//! Random options that suit an input. A new option of `cluster` is drawn here.

use rand::RngExt;

use super::input::{Input, Kind};
use super::wishes::Wishes;
use super::{Rng, pick};

impl Wishes {
    pub fn draw(rng: &mut Rng, input: &Input) -> Self {
        let (mut wishes, points, has_sites) = (Self::default(), input.points, input.sites > 0);
        let has_paths = matches!(input.kind, Kind::Graph { follows_paths: true, .. });
        // All pairs in memory take long to test.
        let is_light = points < 700 || !has_paths && matches!(input.kind, Kind::Graph { .. });
        let is_cover = rng.random_bool(if has_paths { 0.03 } else { 0.35 });
        wishes.is_matlab = is_light
            && points < 700
            && rng.random_bool(if is_cover || has_sites || points < 10 { 0.01 } else { 0.1 });
        // Options that exclude those drawn so far come only now and then.
        let is_matlab = wishes.is_matlab;
        let draws = |rng: &mut Rng, chance: f64, is_excluded: bool| {
            rng.random_bool(if is_excluded { 0.05 * chance } else { chance })
        };
        let has_sizes = draws(rng, if points < 10 { 0.9 } else { 0.25 }, is_matlab);
        let has_count = draws(rng, 0.45, is_matlab);
        let has_preference = draws(rng, 0.6, is_cover && (has_count || !has_sites));
        if has_preference {
            wishes.draw_preferences(rng, input);
        }
        let takes_weights = !is_cover || has_count || has_sizes;
        if draws(rng, 0.4, !takes_weights) {
            wishes.draw_weights(rng, input);
        }
        if draws(rng, 0.2, is_matlab) {
            let share = pick(rng, &[0.0, 0.01, 0.1]);
            wishes.keep = Some(wishes.draw_list(rng, input, "--keep", "keep.txt", share));
        }
        if draws(rng, 0.2, is_matlab) {
            let share = pick(rng, &[0.1, 0.6, 0.97]);
            wishes.candidates =
                Some(wishes.draw_list(rng, input, "--candidates", "candidates.txt", share));
        } else if has_sites {
            wishes.candidates = Some((0..input.leaders().end).map(|k| k >= points).collect());
        }
        let count = wishes.draw_count(rng, input, has_sizes);
        wishes.clusters = wishes.flag(has_count, &format!("--clusters {count}")).then_some(count);
        if has_sizes {
            let has_least = draws(rng, 0.5, is_cover);
            wishes.draw_sizes(rng, input, count, has_least);
        }
        let (has_costs, is_limited) =
            (is_cover && has_preference, has_count || has_sizes || has_sites);
        if is_cover {
            wishes.draw_threshold(rng, input);
            wishes.is_distinct = wishes.flag(draws(rng, 0.6, is_limited), "--distinct");
            if draws(rng, 0.4, has_costs) {
                wishes.draw_priorities(rng, input);
            }
        }
        wishes.certifies = wishes.flag(is_light && draws(rng, 0.3, has_costs), "--certify");
        // Under size limits, more effort takes long even on a few points.
        let tries_harder = wishes.flag(
            points < 100 && draws(rng, 0.2, is_matlab || has_sizes && points > 9),
            "--effort 2",
        );
        let takes_groups = !has_sites && !wishes.covers_most();
        let has_groups = draws(rng, 0.3, !takes_groups);
        let is_resolution_idle = has_groups && wishes.draw_groups(rng, input);
        wishes.flag(is_matlab, "--preset matlab --maxits 40");
        wishes.flags += &format!(" --seed {}", rng.random_range(0..100));

        let has_lists = wishes.keep.is_some() || wishes.candidates.is_some();
        let are_site_costs = has_sites && wishes.preferences.is_some();
        wishes.is_contradictory = is_matlab
            && (is_limited || has_lists || tries_harder || is_cover)
            || is_cover && (has_paths || wishes.min_size.is_some())
            || has_costs
                && (!are_site_costs
                    || has_count
                    || wishes.priorities.is_some()
                    || wishes.certifies)
            || wishes.is_distinct && is_limited
            || wishes.weights.is_some() && !takes_weights
            || has_groups && !takes_groups
            || is_resolution_idle;
        wishes
    }

    fn draw_preferences(&mut self, rng: &mut Rng, input: &Input) {
        let (level, leaders) = (pick(rng, &[0.0, -1.0, -8.0, -300.0, -1e7]), input.leaders());
        match rng.random_range(0..4) {
            0 => self.flags += pick(rng, &[" -p median", " -p min", " -p q0.8"]),
            1 => {
                self.flags += &format!(" -p {level}");
                self.preferences = Some(vec![level; leaders.end]);
            }
            _ => {
                let roles = if self.is_matlab { 0.0 } else { 1.0 };
                let kept = roles * pick(rng, &[0.0, 0.003, 0.1]);
                let forbidden = roles * pick(rng, &[0.0, 0.0, 0.02, 0.3, 0.9]);
                let huge = pick(rng, &[0.0, 0.0, 0.1]);
                let (marker, spread) = (pick(rng, &[f64::INFINITY, 1e300]), pick(rng, &[0.0, 1.0]));
                let preference = |i| match (rng.random_bool(kept), rng.random_bool(forbidden)) {
                    (true, _) if i > leaders.start => marker,
                    (_, true) if i > leaders.start => -marker,
                    _ if rng.random_bool(huge) => 1e18,
                    _ => level * (1.0 + spread * rng.random::<f64>()),
                };
                let written: Vec<_> = (0..leaders.end).map(preference).collect();
                self.file("--preferences", "preferences.txt", leaders.map(|k| Some(written[k])));
                let meant = |&p: &f64| if p.abs() == marker { p * f64::INFINITY } else { p };
                self.preferences = Some(written.iter().map(meant).collect());
            }
        }
    }

    fn draw_priorities(&mut self, rng: &mut Rng, input: &Input) {
        let priorities: Vec<f64> = input.leaders().map(|_| rng.random_range(0..5).into()).collect();
        self.file("--priority", "priorities.txt", priorities.iter().copied().map(Some));
        self.priorities = Some(priorities);
    }

    /// Tells whether it gave a resolution that no level heeds.
    fn draw_groups(&mut self, rng: &mut Rng, input: &Input) -> bool {
        let level = |_| pick(rng, &["1", "3", "8", "40", "auto", "auto"]);
        let levels: Vec<_> = (0..3).map(level).collect();
        self.levels = levels[..rng.random_range(1..=3)].into();
        self.flags += &format!(" --merge-to {}", self.levels.join(","));
        self.has_centres = self.flag(rng.random_bool(0.6), "--groups groups.tsv");
        if self.has_centres && self.within.is_none() && rng.random_bool(0.5) {
            self.draw_priorities(rng, input);
        }
        let has_auto = self.levels.contains(&"auto");
        let resolution = format!("--resolution {}", pick(rng, &[0.01, 0.5, 3.0, 1e6]));
        self.flag(rng.random_bool(if has_auto { 0.5 } else { 0.05 }), &resolution) && !has_auto
    }

    fn draw_weights(&mut self, rng: &mut Rng, input: &Input) {
        let zeros = pick(rng, &[0.0, 0.1, 0.6]);
        let values = pick::<&[f64]>(rng, &[&[0.25, 2.0, 3.0, 50.0], &[1.0, 2.0, 3.0], &[0.1]]);
        let weight = |i| if i > 0 && rng.random_bool(zeros) { 0.0 } else { pick(rng, values) };
        let weights: Vec<_> = (0..input.points).map(weight).collect();
        self.file("--weights", "weights.txt", weights.iter().copied().map(Some));
        self.weights = Some(weights);
    }

    /// Names one of the possible exemplars, and this `share` of the others.
    fn draw_list(
        &mut self,
        rng: &mut Rng,
        input: &Input,
        flag: &str,
        name: &'static str,
        share: f64,
    ) -> Vec<bool> {
        let leaders = input.leaders();
        let one = rng.random_range(leaders.clone());
        let is_named = |k| k == one || leaders.contains(&k) && rng.random_bool(share);
        let named: Vec<_> = (0..leaders.end).map(is_named).collect();
        let ids = leaders.zip(1..).filter(|&(k, _)| named[k]).map(|(_, id)| format!("{id}\n"));
        self.flags += &format!(" {flag} {name}");
        self.files.push((name, ids.collect()));
        named
    }

    /// A number of clusters, which mostly suits the roles. Size limits must also suit the edges.
    fn draw_count(&self, rng: &mut Rng, input: &Input, has_sizes: bool) -> usize {
        let points = input.points;
        let has_all_pairs = matches!(
            input.kind,
            Kind::Points { neighbours: None, .. } | Kind::Graph { follows_paths: true, .. }
        );
        let most = match has_sizes && !has_all_pairs {
            true => pick(rng, &[points / 2, 2 * points / 3]),
            false => pick(rng, &[3, 12.min(points), points / 4, points / 2, points + 1]),
        };
        let count = rng.random_range(most.div_ceil(2)..=most);
        let kept = input.leaders().filter(|&k| self.is_kept(k)).count();
        let allowed = input.leaders().filter(|&k| !self.is_forbidden(k)).count();
        if rng.random_bool(0.9) { count.max(kept).min(allowed).max(1) } else { count }
    }

    /// Limits near the mean size of `count` clusters, so that they bind.
    fn draw_sizes(&mut self, rng: &mut Rng, input: &Input, count: usize, has_least: bool) {
        let weights = || (0..input.points).map(|i| self.weight(i));
        let (mean, heaviest) =
            (weights().sum::<f64>() / count as f64, weights().fold(0.0, f64::max));
        let step = pick(rng, &[1.0, 1.0, 0.25]) * heaviest.min(1.0);
        let least = (mean * pick(rng, &[0.5, 0.8, 1.0]) / step).floor() * step;
        let most = (mean.max(heaviest) * pick(rng, &[1.0, 1.2, 1.6]) / step).ceil() * step;
        self.min_size = self.flag(has_least, &format!("--min-size {least}")).then_some(least);
        if has_least && rng.random_bool(0.4) {
            return;
        }
        // Those that the file leaves out have the greatest size.
        let listed = pick(rng, &[0.0, 0.0, 0.0, 0.5, 1.0]);
        let leaders = input.leaders();
        let own = |k| {
            let is_listed = rng.random_bool(listed) || listed > 0.0 && k < leaders.start + 2;
            is_listed.then(|| most * pick(rng, &[0.0, 0.5, 1.0, 1.0, 1.0, 1.5, 2.0, 3.0]))
        };
        let own: Vec<_> = (0..leaders.end).map(own).collect();
        self.flag(listed < 1.0, &format!("--max-size {}", most.max(least)));
        if listed > 0.0 {
            self.file("--capacities", "capacities.txt", leaders.map(|k| own[k]));
        }
        self.capacities = Some(own.iter().map(|own| own.unwrap_or(most.max(least))).collect());
    }

    fn draw_threshold(&mut self, rng: &mut Rng, input: &Input) {
        // No pair of points lies just at these, so rounding decides nothing.
        let (threshold, sign) = match input.kind {
            Kind::Points { metric: "cosine", .. } => (pick(rng, &[0.9123, 0.9912, 0.9991]), 1.0),
            Kind::Points { metric: "haversine", .. } => (pick(rng, &[1.5123, 7.123, 3123.0]), -1.0),
            Kind::Points { .. } => (pick(rng, &[0.3123, 1.5123, 7.123, 71.23]), -1.0),
            Kind::Graph { .. } => (pick(rng, &[1.0, 2.0, 1e4]), -1.0),
        };
        self.flags += &format!(" --within {threshold}");
        self.within = Some(sign * threshold);
        if matches!(input.kind, Kind::Points { .. }) {
            self.flags += pick(rng, &["", " --exact", " --approximate"]);
        }
    }

    fn flag(&mut self, is_given: bool, flag: &str) -> bool {
        if is_given {
            self.flags += &format!(" {flag}");
        }
        is_given
    }

    fn file(&mut self, flag: &str, name: &'static str, values: impl Iterator<Item = Option<f64>>) {
        self.flags += &format!(" {flag} {name}");
        let line = |(value, id): (Option<f64>, usize)| Some(format!("{id} {:e}\n", value?));
        self.files.push((name, values.zip(1..).filter_map(line).collect()));
    }
}
