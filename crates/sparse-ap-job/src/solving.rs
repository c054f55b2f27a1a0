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
            let problem = Problem::new_on(ranks, subject, weights, within, options)?;
            solve_on(ranks, &problem, options, observer)
                .map_err(|error| self.explain(ranks, error, problem.roles(), weights))
        })
    }

    fn explain(
        &self,
        ranks: &Ranks,
        error: RunError,
        roles: &[Role],
        weights: Option<&Weights>,
    ) -> Error {
        let link = if self.data.points().is_some() { "more neighbours" } else { "more edges" };
        match error {
            RunError::Stranded { ref points } => {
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
            RunError::TooManyNeeded { .. } => {
                Error::input(format!("{error}{}", self.restrictions(ranks, roles, weights)))
            }
            RunError::TooFewClusters { wanted, .. } => {
                let message = format!("{error}{}", self.restrictions(ranks, roles, weights));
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
    fn restrictions(&self, ranks: &Ranks, roles: &[Role], weights: Option<&Weights>) -> String {
        let share = self.data.share();
        let clause = |words: &str, holds: &dyn Fn(usize) -> bool| {
            let own = share.own(self.names.len()).filter(|&i| holds(i));
            let points = share.numbers(ranks, own.map(|i| i as u32));
            match points.len() {
                0 => String::new(),
                count => format!("; {words} ({count}: {})", self.named(ranks, &points)),
            }
        };
        let has = |role| move |i: usize| roles.get(i) == Some(&role);
        let is_weightless =
            |i: usize| weights.is_some_and(|all| all.values()[i] == 0.0) && !has(Role::Kept)(i);
        clause("nobody may join a point whose weight is zero", &is_weightless)
            + &clause("the preferences keep some points as exemplars", &has(Role::Kept))
            + &clause("the preferences forbid some points to be exemplars", &has(Role::Forbidden))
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
