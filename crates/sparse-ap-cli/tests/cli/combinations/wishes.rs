//! The options of one run. A new option of `cluster` is drawn here, and judged in `judge.rs`.

use rand::RngExt;

use super::input::{Input, Kind};
use super::{Rng, pick};

#[derive(Default)]
pub struct Wishes {
    /// One for each point, if they are given as numbers. Infinite ones are roles.
    pub preferences: Option<Vec<f64>>,
    pub weights: Option<Vec<f64>>,
    pub clusters: Option<usize>,
    /// The least similarity.
    pub within: Option<f64>,
    pub is_distinct: bool,
    pub is_matlab: bool,
    pub certifies: bool,
    pub has_groups: bool,
    /// Whether these options exclude each other.
    pub is_contradictory: bool,
    pub flags: String,
    pub files: Vec<(&'static str, String)>,
}

impl Wishes {
    pub fn draw(rng: &mut Rng, input: &Input) -> Self {
        let (mut wishes, points) = (Self::default(), input.points);
        let has_paths = matches!(input.kind, Kind::Graph { follows_paths: true, .. });
        // All pairs in memory take long to test.
        let is_light = points < 700 || !has_paths && matches!(input.kind, Kind::Graph { .. });
        let is_cover = rng.random_bool(if has_paths { 0.03 } else { 0.3 });
        // A threshold excludes most other options, which are then drawn only now and then.
        let other = if is_cover { 0.04 } else { 1.0 };
        wishes.is_matlab = is_light && points < 700 && rng.random_bool(0.1 * other);
        let other = if wishes.is_matlab { 0.3 * other } else { other };
        let has_preference = rng.random_bool(0.7 * other);
        if has_preference {
            wishes.draw_preferences(rng, input);
        }
        if rng.random_bool(0.4 * other) {
            let zeros = pick(rng, &[0.0, 0.1, 0.6]);
            let mut weight = |i| match i > 0 && rng.random_bool(zeros) {
                true => 0.0,
                false => pick(rng, &[0.25, 2.0, 3.0, 50.0]),
            };
            let weights: Vec<_> = (0..points).map(&mut weight).collect();
            wishes.file("--weights", "weights.txt", &weights);
            wishes.weights = Some(weights);
        }
        if rng.random_bool(0.5 * other) {
            let most = pick(rng, &[3, 12, points / 4, points / 2, points + 1]);
            let count = rng.random_range(most.div_ceil(3)..=most);
            wishes.flags += &format!(" --clusters {count}");
            wishes.clusters = Some(count);
        }
        if is_cover {
            wishes.draw_threshold(rng, input);
        }
        wishes.certifies = wishes.flag(is_light && rng.random_bool(0.3), "--certify");
        let tries_harder = wishes.flag(points < 100 && rng.random_bool(0.2), "--effort 2");
        wishes.has_groups =
            wishes.flag(rng.random_bool(0.2), pick(rng, &["--merge-to 3", "--merge-to auto"]));
        wishes.flag(wishes.is_matlab, "--preset matlab --maxits 40");
        wishes.flags += &format!(" --seed {}", rng.random_range(0..100));
        let has_count = wishes.clusters.is_some();
        wishes.is_contradictory = wishes.is_matlab && (has_count || tries_harder || is_cover)
            || is_cover && (has_preference || has_count || has_paths || wishes.weights.is_some());
        wishes
    }

    fn draw_preferences(&mut self, rng: &mut Rng, input: &Input) {
        let level = pick(rng, &[0.0, -1.0, -8.0, -300.0, -1e7]);
        match rng.random_range(0..4) {
            0 => self.flags += pick(rng, &[" -p median", " -p min", " -p q0.8"]),
            1 => {
                self.flags += &format!(" -p {level}");
                self.preferences = Some(vec![level; input.points]);
            }
            _ => {
                let roles = if self.is_matlab { 0.0 } else { 1.0 };
                let kept = roles * pick(rng, &[0.0, 0.003, 0.1]);
                let forbidden = roles * pick(rng, &[0.0, 0.02, 0.3, 0.9]);
                let huge = pick(rng, &[0.0, 0.0, 0.1]);
                let (marker, spread) = (pick(rng, &[f64::INFINITY, 1e300]), pick(rng, &[0.0, 1.0]));
                let mut preference = |i| match (rng.random_bool(kept), rng.random_bool(forbidden)) {
                    (true, _) if i > 0 => marker,
                    (_, true) if i > 0 => -marker,
                    _ if rng.random_bool(huge) => 1e18,
                    _ => level * (1.0 + spread * rng.random::<f64>()),
                };
                let written: Vec<_> = (0..input.points).map(&mut preference).collect();
                self.file("--preferences", "preferences.txt", &written);
                let meant = |&p: &f64| if p.abs() == marker { p * f64::INFINITY } else { p };
                self.preferences = Some(written.iter().map(meant).collect());
            }
        }
    }

    fn draw_threshold(&mut self, rng: &mut Rng, input: &Input) {
        // No pair of points lies just at these, so rounding decides nothing.
        let (threshold, sign) = match input.kind {
            Kind::Points { metric: "cosine", .. } => (pick(rng, &[0.9123, 0.9912, 0.9991]), 1.0),
            Kind::Points { .. } => (pick(rng, &[0.3123, 1.5123, 7.123]), -1.0),
            Kind::Graph { .. } => (pick(rng, &[1.0, 2.0, 1e4]), -1.0),
        };
        self.flags += &format!(" --within {threshold}");
        self.within = Some(sign * threshold);
        self.is_distinct = self.flag(rng.random_bool(0.5), "--distinct");
        if rng.random_bool(0.4) {
            let priorities: Vec<_> =
                (0..input.points).map(|_| rng.random_range(0..5).into()).collect();
            self.file("--priority", "priorities.txt", &priorities);
        }
    }

    fn flag(&mut self, is_given: bool, flag: &str) -> bool {
        if is_given {
            self.flags += &format!(" {flag}");
        }
        is_given
    }

    fn file(&mut self, flag: &str, name: &'static str, values: &[f64]) {
        self.flags += &format!(" {flag} {name}");
        let line = |(value, id): (&f64, usize)| format!("{id} {value:e}\n");
        self.files.push((name, values.iter().zip(1..).map(line).collect()));
    }

    pub fn weight(&self, point: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[point])
    }

    pub fn is_kept(&self, point: usize) -> bool {
        self.preferences.as_ref().is_some_and(|all| all[point] == f64::INFINITY)
    }

    pub fn is_forbidden(&self, point: usize) -> bool {
        self.preferences.as_ref().is_some_and(|all| all[point] == f64::NEG_INFINITY)
    }

    /// Whether others may join this point.
    pub fn is_site(&self, point: usize) -> bool {
        self.is_kept(point) || self.weight(point) > 0.0 && !self.is_forbidden(point)
    }

    /// What an exemplar scores, if that is known beforehand.
    pub fn score(&self, point: usize) -> Option<f64> {
        let given = self.preferences.as_ref().map(|all| all[point]).or(self.within)?;
        Some(if given.is_finite() { given } else { 0.0 })
    }
}
