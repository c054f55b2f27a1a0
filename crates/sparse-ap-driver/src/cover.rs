//! The fewest exemplars that leave every point within a threshold of one.
//!
//! This is the usual problem at preferences so low that one exemplar fewer outweighs everything else,
//! and so unequal that a higher priority outweighs the similarities. No result shows those preferences.
//! Where sites have preferences of their own, it is the usual problem without the similarities.

use rayon::prelude::*;

use sparse_ap::assign::Assignment;
use sparse_ap::costs::Costs;
use sparse_ap::exact::MOST_EXACT_POINTS;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, InputOrder, Similarities, check_length};

use crate::driver::Driver;
use crate::error::Error;
use crate::form::{FORBIDDING, SolverForm};
use crate::instance::{Instance, assign, exact};
use crate::outcome::{Coverage, Outcome};
use crate::problem::Problem;
use crate::restricted::Restrictions;
use crate::roles::Role;
use crate::strategy::{Aim, Strategy};
use crate::subject::{PairSource, Subject, ThresholdGraph};
use crate::within::Within;

/// Counting the close pairs among fewer exemplars takes at most a tenth of a second or so.
const FEWEST_UNCOUNTED: usize = 10_000;

/// The exemplars that a threshold leads to, and what is proved of them.
#[derive(Default)]
pub(crate) struct Chosen {
    /// A flag for each point, and for a hub if the solver had one.
    pub is_exemplar: Vec<bool>,
    pub least_clusters: Option<usize>,
    pub most_weight: Option<f64>,
}

impl Driver<'_> {
    /// The fewest exemplars that were found, or the given number that cover most; then the highest
    /// priorities, then the best net similarity; and for points, the graph that a range search made of them.
    ///
    /// Every point has its most similar exemplar. The preferences of the outcome are the threshold, unless
    /// the sites have their own.
    pub fn cover(
        &mut self,
        problem: &Problem<'_>,
        within: &Within,
    ) -> Result<(Outcome, Option<ThresholdGraph>), Error> {
        let (ranks, points) = (self.ranks, problem.subject.points());
        if !within.priorities.is_empty() {
            check_length("priorities", points, within.priorities.len())?;
        }
        let (assignment, chosen, found) = match problem.subject {
            Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
                let chosen = self.choose(problem, graph, within, None)?;
                (problem.covering(graph, &chosen.is_exemplar), chosen, None)
            }
            Subject::AllPairs(pairs) => {
                let (assignment, chosen, found) = self.cover_points(problem, pairs, within)?;
                (assignment, chosen, Some(found))
            }
        };
        let Chosen { is_exemplar, least_clusters, most_weight } = chosen;
        let clustering = problem.clustering(ranks, assignment)?;
        let recall = found.as_ref().and_then(|found| found.recall);
        // A graph that serves roles or a count leaves close pairs out.
        let is_complete =
            problem.roles.is_empty() && self.settings.clusters.is_none() && recall.is_none();
        let close = found.as_ref().filter(|_| is_complete);
        let close = close
            .map(|found| close_pairs(ranks, &found.similarities, within.similarity, &is_exemplar));
        let counted = problem.coverage(ranks, within, &clustering, close, recall)?;
        let coverage = Some(Coverage { least_clusters, most_weight, ..counted });
        let outcome = self.outcome_of(clustering, problem.preferences.clone());
        Ok((Outcome { coverage, ..outcome }, found))
    }

    /// The exemplars on a `graph` of the problem's close pairs. A full cover may have a `start`, which is
    /// only taken to the nearest local optimum.
    pub fn choose(
        &mut self,
        problem: &Problem<'_>,
        graph: &Similarities,
        within: &Within,
        start: Option<&[bool]>,
    ) -> Result<Chosen, Error> {
        let mut chosen = match self.settings.clusters {
            Some(_) => self.cover_most(problem, graph, within)?,
            None => self.cover_all(problem, graph, within, start)?,
        };
        chosen.is_exemplar.truncate(graph.points());
        Ok(chosen)
    }

    /// Exemplars that leave no point out.
    fn cover_all(
        &mut self,
        problem: &Problem<'_>,
        graph: &Similarities,
        within: &Within,
        start: Option<&[bool]>,
    ) -> Result<Chosen, Error> {
        let (ranks, restrictions, least) = (self.ranks, problem.restrictions(), within.similarity);
        let is_site = |i: u32| i >= restrictions.first_site;
        if !problem.roles.is_empty() {
            problem.needed(ranks, graph, least)?;
        }
        if problem.has_costs {
            let is_close = |_, s: f64| (s >= least).then_some(0.0);
            let links = restrictions.with_hub(graph, is_close, |i| is_site(i).then_some(0.0))?;
            let outcome =
                self.solve_allowed(problem, SolverForm::Graph(&links), &problem.preferences, None)?;
            return Ok(Chosen {
                is_exemplar: outcome.clustering.is_exemplar(),
                ..Chosen::default()
            });
        }
        let mut is_forbidden: Vec<_> =
            problem.roles.iter().map(|&role| role == Role::Forbidden).collect();
        if within.is_distinct && !problem.roles.is_empty() {
            // A kept point loses its row, so the points that it rules out must be marked.
            for (i, k, _) in graph.triples().filter(|edge| edge.2 >= least) {
                match [i, k].map(|point| restrictions.must_lead(point)) {
                    [true, false] => is_forbidden[k as usize] = true,
                    [false, true] => is_forbidden[i as usize] = true,
                    _ => {}
                }
            }
            graph.share().combine(ranks, &mut is_forbidden, |a, b| a | b);
        }
        let allowed = match problem.sites {
            0 if problem.roles.is_empty() => None,
            0 => Some(graph.weighted(
                |_| 1.0,
                |i, k| restrictions.allows(i, k) && !is_forbidden[k as usize],
            )?),
            _ => Some(sparing(ranks, restrictions, graph, least, is_site)?),
        };
        let form = allowed.as_ref().unwrap_or(graph);
        if within.is_distinct && !problem.roles.is_empty() {
            let is_left_out =
                |&i: &usize| is_forbidden[i] && !form.row(i).1.iter().any(|&s| s >= least);
            let left_out = graph.share().own(graph.points()).filter(is_left_out);
            let points = graph.share().numbers(ranks, left_out.map(|i| i as u32));
            if !points.is_empty() {
                return Err(Error::NotDistinct { points, is_proven: true, has_roles: true });
            }
        }
        self.fewest_allowed(problem, form, within, is_forbidden, start, self.settings.certify)
    }

    /// The fewest exemplars on a `form` of the problem's graph, none of which `is_forbidden`.
    pub fn fewest_allowed(
        &mut self,
        problem: &Problem<'_>,
        form: &Similarities,
        within: &Within,
        mut is_forbidden: Vec<bool>,
        start: Option<&[bool]>,
        wants_bound: bool,
    ) -> Result<Chosen, Error> {
        let (ranks, hubs) = (self.ranks, form.points() - problem.subject.points());
        if !is_forbidden.is_empty() {
            is_forbidden.resize(form.points(), false);
        }
        let (found, least) = match problem.earlier.is_empty() || !form.share().is_whole() {
            true => self.fewest(form, within, &is_forbidden, start, |_| wants_bound)?,
            false => self.fewest_beside_kept(form, within, &is_forbidden, wants_bound)?,
        };
        let threshold = vec![within.similarity; form.points()];
        let mut is_exemplar = assign(ranks, form, &threshold, &found).is_exemplar();
        if problem.has_forbidden(ranks, &is_exemplar) {
            is_exemplar =
                problem.without_forbidden(ranks, SolverForm::Graph(form), &is_exemplar)?;
        }
        let least_clusters = least.map(|least| (least - hubs).max(1));
        Ok(Chosen { is_exemplar, least_clusters, most_weight: None })
    }

    /// The exemplars, and a least number of them if `wants_bound` says so of the number found.
    pub fn fewest(
        &mut self,
        similarities: &Similarities,
        within: &Within,
        is_forbidden: &[bool],
        start: Option<&[bool]>,
        wants_bound: impl Fn(usize) -> bool,
    ) -> Result<(Vec<bool>, Option<usize>), Error> {
        let (ranks, tuning) = (self.ranks, self.settings.tuning.graph);
        let (points, (lowest, highest)) =
            (similarities.points(), ranks.range(similarities.values()));
        let (share, threshold) = (similarities.share(), vec![within.similarity; points]);
        let costs = Costs::new(ranks, similarities, &threshold, tuning)?.forbidding(is_forbidden);
        let lowest =
            if lowest <= highest { lowest.max(within.similarity) } else { within.similarity };
        let mut preferences = within.preferences(
            ranks,
            points,
            lowest,
            (highest - lowest).max(costs.difference(1.0)),
        );
        for (preference, _) in preferences.iter_mut().zip(is_forbidden).filter(|pair| *pair.1) {
            *preference = lowest + FORBIDDING * (*preference - lowest);
        }
        if share.whole_points(points) <= MOST_EXACT_POINTS {
            let close = similarities.within(within.similarity, |s| s)?;
            let is_allowed = |optimum: &Vec<bool>| {
                !ranks.any(
                    optimum.iter().zip(is_forbidden).any(|(&leads, &may_not)| leads && may_not),
                )
            };
            let optimum = exact(ranks, &close, &preferences, None, within.is_distinct)?;
            if let Some(optimum) = optimum.filter(is_allowed) {
                let count = share.count(ranks, &optimum);
                return Ok((optimum, wants_bound(count).then_some(count)));
            }
        }
        let opening_costs = costs.exact_opening_costs(ranks, &preferences);
        let shape = costs.shape(ranks, &opening_costs);
        let instance = Instance {
            similarities,
            preferences: &threshold,
            costs: &costs,
            opening_costs,
            strategy: Strategy { shape, aim: Aim::Cover, tuning, is_start: within.is_distinct },
            priorities: &within.priorities,
        };
        let mut best = match start {
            None => self.solve(&instance)?,
            Some(start) => {
                // A hub comes last, and leads.
                let flags: Vec<_> = (0..points).map(|k| start.get(k) != Some(&false)).collect();
                instance.descended(ranks, costs.order.renumbered(&flags))?
            }
        };
        let mut proven = None;
        if wants_bound(instance.count(ranks, &best)) {
            let (least, near) = self.least_count(similarities, within.similarity)?;
            if self.settings.certify && !within.is_distinct || self.settings.clusters.is_some() {
                let near = self.aside(self.settings.plain(1), |driver| {
                    driver.search(&instance, costs.order.renumbered(&near))
                })?;
                if instance.is_no_worse(ranks, &near, &best) {
                    best = near;
                }
            }
            proven = Some(least);
        }
        if !within.is_distinct {
            return Ok((costs.order.restored(&best), proven));
        }
        Ok((self.distinct(&instance, &best, within.similarity, is_forbidden)?, proven))
    }

    /// What the linear relaxation proves, and exemplars near its solution.
    fn least_count(
        &mut self,
        similarities: &Similarities,
        least: f64,
    ) -> Result<(usize, Vec<bool>), Error> {
        self.counting(similarities, least, Aim::Final, |driver, instance| {
            let start = driver.rough(instance, 1)?;
            let (proven, relaxation) = driver.proven_count(instance, &start)?;
            let near = relaxation.rounded(driver.ranks, driver.settings.seed);
            Ok((proven, instance.costs.order.restored(&near)))
        })
    }
}

impl Problem<'_> {
    /// Gives each point its most similar exemplar within the threshold.
    pub(crate) fn covering(&self, graph: &Similarities, is_exemplar: &[bool]) -> Assignment {
        self.assignment(graph, is_exemplar, &self.preferences, InputOrder::Forget)
    }

    /// What a `clustering` covers, without any bounds. For points, the number of `close` pairs of
    /// exemplars may be known, which spares a search.
    pub(crate) fn coverage(
        &self,
        ranks: &Ranks,
        within: &Within,
        clustering: &Clustering,
        close: Option<usize>,
        recall: Option<f64>,
    ) -> Result<Coverage, Error> {
        let close_pairs = match (self.subject, close) {
            (_, Some(_)) => close,
            (Subject::Graph(graph), None) => {
                Some(close_pairs(ranks, graph, within.similarity, &clustering.is_exemplar()))
            }
            // Lists of neighbours leave close pairs out.
            (Subject::Neighbours(_, pairs) | Subject::AllPairs(pairs), None) => {
                self.count_close(pairs, clustering.exemplars(), within, recall)?
            }
        };
        let share = self.subject.share();
        let members = || share.own(self.subject.points()).filter(|&i| clustering.is_member(i));
        Ok(Coverage {
            close_pairs,
            recall,
            least_clusters: None,
            covered_points: ranks.total(members().count()),
            covered_weight: ranks.sum(members().map(|i| self.weight(i as u32)).sum()),
            most_weight: None,
        })
    }

    /// The close pairs among some `exemplars` of points, by a search of their own. `None` where that
    /// would undo what a search with a `recall`, or an earlier result, has saved.
    fn count_close(
        &self,
        pairs: &dyn PairSource,
        exemplars: &[u32],
        within: &Within,
        recall: Option<f64>,
    ) -> Result<Option<usize>, Error> {
        let may_be_close = |&k: &u32| !within.is_distinct || self.restrictions().must_lead(k);
        let members: Vec<_> = exemplars.iter().copied().filter(may_be_close).collect();
        match members.len() {
            0 | 1 => Ok(Some(0)),
            FEWEST_UNCOUNTED.. if recall.is_some() || !self.earlier.is_empty() => Ok(None),
            _ => pairs.count_within(&members, within.similarity),
        }
    }
}

/// The allowed edges within a threshold, and a hub for the points that `are_spared`: those need no exemplar.
pub(crate) fn sparing(
    ranks: &Ranks,
    restrictions: Restrictions<'_>,
    graph: &Similarities,
    least: f64,
    are_spared: impl Fn(u32) -> bool + Sync,
) -> Result<Similarities, Error> {
    let top = ranks.range(graph.values()).1.max(least);
    let value = |i: u32, s: f64| (s >= least && !are_spared(i)).then_some(s);
    restrictions.with_hub(graph, value, |i| are_spared(i).then_some(top))
}

/// How many pairs of exemplars have an edge of at least the similarity `least`, in either direction.
fn close_pairs(
    ranks: &Ranks,
    similarities: &Similarities,
    least: f64,
    is_exemplar: &[bool],
) -> usize {
    let share = similarities.share();
    let pairs_of = |i: usize| {
        let (columns, values) = similarities.row(i);
        let close = columns
            .iter()
            .zip(values)
            .filter(move |&(&k, &s)| s >= least && is_exemplar[k as usize]);
        let ends = close.map(move |(&k, _)| [i, k as usize].map(|point| share.number(point)));
        ends.map(|[a, b]| [a.min(b), a.max(b)])
    };
    let exemplars =
        (0..is_exemplar.len()).into_par_iter().with_min_len(1 << 12).filter(|&i| is_exemplar[i]);
    // The two directions of a pair meet in one process.
    let mut parcels = ranks.parcels();
    for pair in exemplars.flat_map_iter(pairs_of).collect::<Vec<_>>() {
        parcels[pair[0] as usize % ranks.size()].push(pair);
    }
    let mut pairs = ranks.trade(parcels).concat();
    pairs.par_sort_unstable();
    pairs.dedup();
    ranks.total(pairs.len())
}
