//! A threshold on points, whose graph is searched for and grows with the solution.

mod close_pairs;
mod copies;
pub(crate) mod crowds;
mod kept;
pub(crate) mod known;
mod sweep;

use sparse_ap::assign::Assignment;
use sparse_ap::{NO_EXEMPLAR, Similarities};

use close_pairs::ClosePairs;
use copies::{StandIns, prefer_originals};
pub use sweep::covers;

use crate::cover::Chosen;
use crate::driver::Driver;
use crate::error::Error;
use crate::flags::listed;
use crate::options::Settings;
use crate::problem::Problem;
use crate::roles::Role;
use crate::subject::{PairSource, ThresholdGraph};
use crate::within::Within;

impl Driver<'_> {
    /// Each point's exemplar, what is proved of them, and the graph that they were found on.
    pub fn cover_points(
        &mut self,
        problem: &Problem<'_>,
        pairs: &dyn PairSource,
        given: &Within,
    ) -> Result<(Assignment, Chosen, ThresholdGraph), Error> {
        let mut close = ClosePairs::new(pairs, problem, given, self.settings)?;
        let (copies, within) = StandIns::new(problem, &close.found.originals, given.clone());
        let (has_count, is_thinned) = (self.settings.clusters.is_some(), !close.crowded.is_empty());
        let certify = self.settings.certify;
        self.settings.certify = certify && !is_thinned;
        let chosen = self.choose(problem, &close.found.similarities, &within, None);
        self.settings.certify = certify;
        let mut chosen = if is_thinned { chosen.map_err(unproven)? } else { chosen? };
        if is_thinned && !has_count {
            (close, chosen) = self.with_whole_columns(problem, pairs, close, &within, chosen)?;
        }
        let is_exemplar = &mut chosen.is_exemplar;
        prefer_originals(problem, &close.found.originals, is_exemplar);
        let exemplars = listed(is_exemplar);
        let new: Vec<_> =
            exemplars.iter().copied().filter(|&k| problem.role(k) != Role::Kept).collect();
        close = close.complete_crowded(is_exemplar)?.complete_settled(&new)?;
        let mut assignment = problem.covering(&close.found.similarities, is_exemplar);
        if has_count && close.found.recall.is_some() {
            // No point may be left out for a pair that was missed.
            let left_out: Vec<_> =
                assignment.orphans().filter(|&i| problem.restrictions().first_site > i).collect();
            let exact = pairs.within(within.similarity, Some(true))?;
            close = close.with(&exact.edges(&left_out, &exemplars)?)?;
            assignment = problem.covering(&close.found.similarities, is_exemplar);
        }
        if certify && is_thinned && !has_count {
            chosen.least_clusters =
                self.least_beside_crowds(problem, &close, &within, exemplars[0])?;
        }
        let found = close.finish();
        if is_thinned
            && within.is_distinct
            && let Some(rest) = with_distinct_kept(problem, &found, &copies, &within, exemplars)
        {
            let settings = Settings { certify: false, ..self.settings };
            let solved = self.aside(settings, |driver| driver.cover_points(&rest, pairs, given));
            let (assignment, Chosen { is_exemplar, .. }, rest) = solved.map_err(unproven)?;
            let similarities = found.similarities.union(&rest.similarities)?;
            let found = ThresholdGraph { similarities, ..found };
            return Ok((assignment, Chosen { is_exemplar, ..chosen }, found));
        }
        Ok((copies.replaced(assignment), chosen, found))
    }

    /// Improves what was `chosen` on short lists. An exemplar at the edge of a crowd may cover it too, and a
    /// crowd's medoid or its point of the highest priority may lead it better. Only their whole columns show that.
    fn with_whole_columns<'a>(
        &mut self,
        problem: &Problem<'_>,
        pairs: &dyn PairSource,
        close: ClosePairs<'a>,
        within: &Within,
        Chosen { mut is_exemplar, .. }: Chosen,
    ) -> Result<(ClosePairs<'a>, Chosen), Error> {
        let ThresholdGraph { similarities, originals, .. } = &close.found;
        prefer_originals(problem, originals, &mut is_exemplar);
        let first = problem.covering(similarities, &is_exemplar);
        let mut wanted = with_favourites(&first, &within.priorities);
        if problem.sites == 0 {
            let is_medoid = pairs.medoids(&first, &problem.preferences)?;
            let medoids = close.crowded.iter().filter(|&&i| is_medoid[i as usize]);
            medoids.for_each(|&i| wanted[originals[i as usize] as usize] = true);
        }
        let close = close.complete_crowded(&wanted)?;
        let settings = Settings { certify: false, ..self.settings };
        let chosen = self.aside(settings, |driver| {
            driver.choose(problem, &close.found.similarities, within, Some(&is_exemplar))
        });
        Ok((close, chosen.map_err(unproven)?))
    }

    /// A bound that holds whatever edges the crowded points lack: it lets one `exemplar` cover them all.
    fn least_beside_crowds(
        &mut self,
        problem: &Problem<'_>,
        close: &ClosePairs<'_>,
        within: &Within,
        exemplar: u32,
    ) -> Result<Option<usize>, Error> {
        let (graph, least) = (&close.found.similarities, within.similarity);
        let links = close.crowded.iter().map(|&i| (i, exemplar, least));
        let eased = Similarities::from_triples(graph.points(), links)?.union(graph)?;
        let chosen = self.aside(self.settings, |driver| {
            driver.choose(problem, &eased, &Within::new(least), None)
        })?;
        Ok(chosen.least_clusters.map(|least| (least - 1).max(1)))
    }
}

/// Flags for the exemplars, and for the member with the highest priority in each cluster.
fn with_favourites(assignment: &Assignment, priorities: &[f64]) -> Vec<bool> {
    let mut favourites: Vec<_> = (0..assignment.exemplars.len()).collect();
    for (i, (&k, &priority)) in assignment.exemplars.iter().zip(priorities).enumerate() {
        if k != NO_EXEMPLAR && priority > priorities[favourites[k as usize]] {
            favourites[k as usize] = i;
        }
    }
    let mut flags = assignment.is_exemplar();
    listed(&flags).into_iter().for_each(|k| flags[favourites[k as usize]] = true);
    flags
}

/// If some `exemplars` have turned out to be close: the problem of updating those that are distinct.
fn with_distinct_kept<'a>(
    problem: &Problem<'a>,
    found: &ThresholdGraph,
    copies: &StandIns,
    within: &Within,
    mut exemplars: Vec<u32>,
) -> Option<Problem<'a>> {
    let (graph, is_kept) = (&found.similarities, |k: u32| problem.role(k) == Role::Kept);
    let priority = |k: u32| within.priorities.get(k as usize).copied().unwrap_or(0.0);
    exemplars
        .sort_by(|&a, &b| is_kept(b).cmp(&is_kept(a)).then(priority(b).total_cmp(&priority(a))));
    let mut stays = vec![false; graph.points()];
    for &k in &exemplars {
        stays[k as usize] = is_kept(k) || !graph.edges_of(k).any(|edge| stays[edge.1 as usize]);
    }
    if exemplars.iter().all(|&k| stays[k as usize]) {
        return None;
    }
    let earlier = copies.replaced(problem.covering(graph, &stays)).exemplars;
    let role = |(i, &k): (u32, &u32)| if i == k { Role::Kept } else { problem.role(i) };
    Some(problem.updating((0..).zip(&earlier).map(role).collect(), earlier))
}

/// What is impossible on short lists, or beside exemplars that were kept on the way, may be possible for the problem.
fn unproven(error: Error) -> Error {
    match error {
        Error::NotDistinct { points, has_roles, .. } => {
            Error::NotDistinct { points, is_proven: false, has_roles }
        }
        other => other,
    }
}
