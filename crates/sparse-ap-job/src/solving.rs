//! Hands an input to the driver, and says in the user's terms why it has no result.

use sparse_ap::share::Ranks;
use sparse_ap_driver::{
    Error as RunError, Observer, Options, Outcome, Problem, Role, Weights, Within, solve_on,
};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::setting::Setting;

/// The points that an error names.
const MOST_NAMED: usize = 10;

impl Input {
    /// The best net similarity, or the fewest exemplars `within` a threshold.
    pub(crate) fn solve(
        &self,
        ranks: &Ranks,
        weights: Option<&Weights>,
        within: Option<&Within>,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Outcome> {
        self.data.with_subject(&observer.cancel(), |subject| {
            let problem = Problem::new_on(ranks, subject, weights, within, options)
                .map_err(|error| self.explain(ranks, error, None, false))?;
            solve_on(ranks, &problem, options, observer)
                .map_err(|error| self.explain(ranks, error, Some(&problem), within.is_some()))
        })
    }

    pub(crate) fn explain(
        &self,
        ranks: &Ranks,
        error: RunError,
        problem: Option<&Problem<'_>>,
        has_threshold: bool,
    ) -> Error {
        let restrictions =
            || problem.map(|problem| self.restrictions(ranks, problem)).unwrap_or_default();
        let link = if self.data.points().is_some() { "more neighbours" } else { "more edges" };
        match error {
            RunError::Stranded { ref points } if self.sites > 0 || has_threshold => {
                let kind = if self.sites > 0 { "site that may open" } else { "candidate" };
                let reach = if has_threshold { "within the threshold" } else { "in reach" };
                let message = format!(
                    "no result is possible: {} of the points have no {kind} {reach}: {}",
                    points.len(),
                    self.named(ranks, points)
                );
                match has_threshold {
                    true => Error::input(message)
                        .advise("to cover as many as can be", Setting::Named("clusters")),
                    false => Error::input(message),
                }
            }
            RunError::TooFewCandidates { wanted, most } if self.sites > 0 => Error::input(format!(
                "{wanted} clusters are impossible: only {} may open",
                sparse_ap_report::counted(most, "site")
            )),
            RunError::Stranded { ref points }
            | RunError::ImpossibleSizes { ref points, .. }
            | RunError::KeptAndForbidden { ref points }
            | RunError::NotDistinct { ref points, has_roles: true, .. }
                if !points.is_empty() =>
            {
                Error::input(format!("{error}: {}", self.named(ranks, points)))
            }
            RunError::NotDistinct { ref points, .. } => {
                let undirected = Setting::Reading(sparse_ap_io::Setting::Undirected);
                Error::input(format!("{error}: {}", self.named(ranks, points)))
                    .advise("if edges count both ways", undirected)
            }
            RunError::TooManyComponents { components, .. } => Error::input(format!(
                "{error}; ask for at least {components}, or link them by {link}"
            )),
            RunError::TooManyNeeded { .. } => Error::input(format!("{error}{}", restrictions())),
            RunError::TooFewClusters { .. } if self.sites > 0 => {
                Error::input(format!("{error}{}", restrictions()))
            }
            RunError::TooFewClusters { wanted, .. } => {
                let message = format!("{error}{}", restrictions());
                let whole = self.data.graph().filter(|graph| graph.share().is_whole());
                match whole
                    .map(|graph| graph.components())
                    .filter(|&components| wanted < components)
                {
                    Some(components) => Error::input(format!(
                        "{message}; even along paths, its {components} components each need one, \
                         so ask for more, or link them by {link}"
                    )),
                    None => Error::input(message)
                        .advise("to let paths count", Setting::Paths)
                        .advise("for fewer groups", Setting::MergeTo),
                }
            }
            _ => error.into(),
        }
    }

    /// A clause for each kind of point that makes more exemplars necessary.
    fn restrictions(&self, ranks: &Ranks, problem: &Problem<'_>) -> String {
        let share = self.data.share();
        let clause = |words: &str, holds: &dyn Fn(u32) -> bool| {
            // Where there are sites, it goes without saying that no point leads.
            let first = self.first_leader();
            let own = share.own(self.names.len()).filter(|&i| i >= first).map(|i| i as u32);
            let points = share.numbers(ranks, own.filter(|&i| holds(i)));
            match points.len() {
                0 => String::new(),
                count => format!("; {words} ({count}: {})", self.named(ranks, &points)),
            }
        };
        let has = |role| move |i: u32| problem.role(i) == role;
        let is_weightless = |i: u32| !problem.is_joinable(i) && !has(Role::Forbidden)(i);
        clause("nobody may join a point whose weight is zero", &is_weightless)
            + &clause("some are kept as exemplars", &has(Role::Kept))
            + &clause("some may not be exemplars", &has(Role::Forbidden))
    }

    /// The ids of the first few of these `points`, which are numbered in the whole input.
    fn named(&self, ranks: &Ranks, points: &[u32]) -> String {
        let share = self.data.share();
        let name = |&number: &u32| {
            let own = share.point(number).filter(|&point| share.is_own(point as usize));
            let name = ranks.gather(own.map(|i| self.names.get(i)).unwrap_or_default().as_bytes());
            format!("{:?}", String::from_utf8_lossy(&name))
        };
        let names: Vec<_> = points.iter().take(MOST_NAMED).map(name).collect();
        names.join(", ") + if points.len() > MOST_NAMED { ", ..." } else { "" }
    }
}
