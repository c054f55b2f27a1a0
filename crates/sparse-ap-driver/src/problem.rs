//! What is to be solved, and whether it has any valid result.

use std::sync::OnceLock;

use sparse_ap::share::Ranks;
use sparse_ap::{NEVER, NO_EXEMPLAR, Preference, Similarities, check_length};

use crate::copy_scores::CopyScores;
use crate::covering::known::Known;
use crate::error::{Error, refuse};
use crate::flags::listed;
use crate::options::{Options, Preset};
use crate::restricted::Restrictions;
use crate::roles::{Role, named_roles, unless_all_free};
use crate::subject::{PairSource, Subject};
use crate::weights::Weights;
use crate::within::Within;

/// A preference this many times the size of the similarities rounds their sum away.
const SWAMPING: f64 = 1e9;
/// The most pairs of a point and a candidate that are held in memory. Solving them takes about 5 GB.
const MOST_CANDIDATE_PAIRS: usize = 100_000_000;

/// Similarities, what each point counts and may do, and what a result should be best at.
#[derive(Clone)]
pub struct Problem<'a> {
    pub(crate) subject: Subject<'a>,
    /// The weights that the scores count by.
    pub(crate) weights: Option<&'a Weights>,
    /// The weights as given. Where a threshold covers every point, they count only against the sizes.
    given_weights: Option<&'a Weights>,
    /// What an exemplar scores besides its preference.
    pub(crate) copy_scores: CopyScores,
    /// The fewest exemplars within a threshold are wanted, in place of the best net similarity.
    pub(crate) within: Option<&'a Within>,
    /// An infinite preference only names a role, and counts as 0.
    pub(crate) preferences: Vec<f64>,
    /// One for each point, or none if all are free.
    pub(crate) roles: Vec<Role>,
    /// See [`Options::earlier`].
    pub(crate) earlier: Vec<u32>,
    /// In a sweep: where the search at the first threshold leaves its edges.
    pub(crate) known: Option<&'a OnceLock<Known>>,
    /// How many of the points, at the end, are sites.
    pub(crate) sites: usize,
    /// See [`Restrictions::are_named`].
    pub(crate) are_named: bool,
    /// Whether the preferences under a threshold are what the sites cost, so that their sum counts.
    pub(crate) has_costs: bool,
    /// Whether the kept points already led most others, so that they are a good start.
    pub(crate) is_update: bool,
    /// The similarities of all pairs, where the options need them or that is the quickest way.
    pub(crate) matrix: Option<Similarities>,
    /// Rounds on a table of many points are quicker than the matrix, which then serves only the bound.
    is_matrix_for_bound: bool,
}

impl<'a> Problem<'a> {
    /// The best net similarity at the preference of the `options`, or the fewest exemplars `within`
    /// a threshold. With both a threshold and a number of clusters, those cover the most weight.
    ///
    /// Among preferences for each point, `inf` keeps a point as an exemplar and `-inf` forbids it to
    /// be one, and so do 1e300 and -1e300. The MATLAB preset has no such roles.
    pub fn new(
        subject: Subject<'a>,
        weights: Option<&'a Weights>,
        within: Option<&'a Within>,
        options: &Options,
    ) -> Result<Self, Error> {
        Self::new_on(&Ranks::default(), subject, weights, within, options)
    }

    /// As [`new`](Self::new), where processes may share the graph.
    #[doc(hidden)]
    pub fn new_on(
        ranks: &Ranks,
        subject: Subject<'a>,
        weights: Option<&'a Weights>,
        within: Option<&'a Within>,
        options: &Options,
    ) -> Result<Self, Error> {
        let points = subject.points();
        let subject = match subject {
            // Lists of neighbours leave close pairs out, so they cannot keep exemplars apart.
            Subject::Neighbours(_, pairs) if within.is_some_and(|within| within.is_distinct) => {
                Subject::AllPairs(pairs)
            }
            other => other,
        };
        within.map_or_else(|| options.check(), |within| within.check(options))?;
        if let Some(weights) = weights {
            check_length("weights", points, weights.values().len())?;
        }
        if !options.sizes.capacities.is_empty() {
            check_length("capacities", points, options.sizes.capacities.len())?;
        }
        let (is_shared, has_sizes) = (ranks.size() > 1, !options.sizes.is_empty());
        let covers_all = within.is_some() && options.clusters.is_none();
        refuse(&[
            (is_shared && has_sizes, "several ranks cannot take limits on the sizes"),
            (
                covers_all && weights.is_some() && !has_sizes,
                "a threshold covers every point, so it takes no weights",
            ),
            (is_shared && options.sites > 0, "several ranks cannot take sites"),
            (
                is_shared && within.is_some() && !covers_all,
                "several ranks cannot take a threshold with a number of clusters",
            ),
        ])?;
        let mut problem = Self {
            subject,
            weights: weights.filter(|_| !covers_all),
            given_weights: weights,
            copy_scores: CopyScores::new(
                ranks,
                subject,
                weights.filter(|_| within.is_none()),
                options.sites,
            ),
            within,
            preferences: Vec::new(),
            roles: named_roles(ranks, subject, options)?,
            earlier: options.earlier.clone(),
            known: None,
            sites: options.sites,
            are_named: options.sites > 0 || options.candidates.is_some(),
            has_costs: within.is_some() && options.preference.is_some(),
            is_update: is_update(ranks, subject, options),
            matrix: None,
            is_matrix_for_bound: false,
        };
        if let Some(within) = within.filter(|_| !problem.has_costs) {
            return Ok(Self { preferences: vec![within.similarity; points], ..problem });
        }
        let (is_classic, is_small) =
            (options.preset == Preset::Matlab, points < options.tuning.pairs.fewest_points);
        let has_table = matches!(subject, Subject::AllPairs(pairs) if pairs.table().is_some());
        if let Subject::AllPairs(pairs) = subject
            && !problem.are_named
            && (is_classic || is_small || options.certify)
        {
            let what = if is_classic { "the MATLAB preset" } else { "a proven bound" };
            problem.matrix = Some(pairs.matrix(what)?);
            problem.is_matrix_for_bound = has_table && !is_classic && !is_small;
        }
        problem.preferences = match (problem.solved(), options.preference()) {
            // The run shifts them anyway, and a quantile of very many pairs takes time.
            (Subject::AllPairs(_), _) if options.finds_preference() => vec![0.0; points],
            // The matrix gives the exact quantile, as MATLAB has it, where the points would give a sample's.
            (solved @ Subject::Graph(_), rule @ (Preference::Auto | Preference::Quantile(_)))
                if has_table && weights.is_none() =>
            {
                solved.preferences(ranks, rule, None)?
            }
            (_, rule) => subject.preferences_under(ranks, options, rule, weights)?,
        };
        if is_classic {
            if ranks.any(problem.preferences.contains(&f64::INFINITY)) {
                let reason = "the MATLAB preset cannot keep a point by a preference of inf";
                return Err(Error::Unsupported(reason.into()));
            }
            problem.preferences.iter_mut().filter(|p| p.is_infinite()).for_each(|p| *p = NEVER);
        } else {
            problem.read_roles(ranks)?;
        }
        if let (Subject::AllPairs(pairs), true, None) = (subject, problem.are_named, within) {
            problem.list_candidate_pairs(pairs, options)?;
        }
        Ok(problem)
    }

    /// Makes a matrix of the pairs that lead to a candidate, where they are few or the rounds will not do.
    fn list_candidate_pairs(
        &mut self,
        pairs: &dyn PairSource,
        options: &Options,
    ) -> Result<(), Error> {
        let (points, first_site) = (pairs.points(), pairs.points() - self.sites);
        let is_candidate = self.restrictions().joinable(&vec![true; points]);
        let candidates = listed(&is_candidate).len();
        let is_small = points * candidates < options.tuning.pairs.fewest_points.pow(2);
        // In the rounds a closed site joins an open one, so it must be able to reach whichever that is.
        let has_lone_sites = self.sites > 0 && {
            let roots = pairs.roots_among(&(0..first_site as u32).collect::<Vec<_>>());
            pairs.is_directed() || roots.iter().any(|&root| root as usize >= first_site)
        };
        if candidates == 0 || !(is_small || options.certify || has_lone_sites) {
            return Ok(());
        } else if points * candidates > MOST_CANDIDATE_PAIRS {
            let what = match has_lone_sites {
                true => "a site without a path to any point",
                false => "a proven bound",
            };
            return Err(Error::Unsupported(format!(
                "{what} needs all pairs of a point and a candidate in memory, which is for at most \
                 {MOST_CANDIDATE_PAIRS} pairs, and there are {points} times {candidates}"
            )));
        }
        self.matrix = Some(pairs.nearest(&is_candidate, candidates)?);
        self.is_matrix_for_bound = pairs.table().is_some() && !is_small && self.sites == 0;
        Ok(())
    }

    /// Each point's preference: `inf` if that keeps it, and `-inf` if that forbids it.
    pub fn preferences(&self) -> &[f64] {
        &self.preferences
    }

    /// The role of one point or site. Where there are sites, all points are forbidden.
    pub fn role(&self, point: u32) -> Role {
        self.restrictions().role(point)
    }

    /// Whether other points may have this one as their exemplar, by its role and its weight.
    pub fn is_joinable(&self, point: u32) -> bool {
        self.restrictions().is_joinable(point)
    }

    /// How many times a point counts: 1 without weights, and 0 for a site.
    pub fn weight(&self, point: u32) -> f64 {
        let weights = self.given_weights.map(Weights::values);
        Restrictions { weights, ..self.restrictions() }.weight(point)
    }

    /// Each point's role, or nothing if all are free.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// The subject, or the matrix that is solved in its place.
    pub(crate) fn solved(&self) -> Subject<'_> {
        self.matrix
            .as_ref()
            .filter(|_| !self.is_matrix_for_bound)
            .map_or(self.subject, Subject::Graph)
    }

    pub(crate) fn restrictions(&self) -> Restrictions<'_> {
        let first_site = (self.sites > 0).then(|| (self.subject.points() - self.sites) as u32);
        Restrictions {
            weights: self.weights.map(Weights::values),
            roles: &self.roles,
            are_named: self.are_named,
            first_site: first_site.unwrap_or(u32::MAX),
        }
    }

    /// Adds the roles that the preferences give to those that were named.
    fn read_roles(&mut self, ranks: &Ranks) -> Result<(), Error> {
        let (points, share) = (self.preferences.len(), self.subject.share());
        if self.sites > 0 {
            // The points' own entries mean nothing, and must not pass for preferences that differ.
            let (of_points, of_sites) = self.preferences.split_at_mut(points - self.sites);
            of_points.fill(of_sites.iter().copied().find(|p| p.is_finite()).unwrap_or(0.0));
        }
        let first = ranks.each(self.preferences[0])[0];
        // One number for all singles no point out, however large it is.
        if !ranks.any(self.preferences.iter().any(|&p| p != first || p.is_infinite())) {
            return Ok(());
        }
        for preference in self.preferences.iter_mut().filter(|p| p.abs() >= -NEVER) {
            *preference *= f64::INFINITY;
        }
        let level = self.swamping_level(ranks)?;
        let is_torn = |&k: &u32| {
            self.role(k) == Role::Kept && self.preferences[k as usize] == f64::NEG_INFINITY
        };
        let torn = share.numbers(ranks, share.own(points).map(|k| k as u32).filter(is_torn));
        if !torn.is_empty() {
            return Err(Error::KeptAndForbidden { points: torn });
        }
        let role = |(k, &preference): (u32, &f64)| match (preference, self.role(k)) {
            _ if self.sites > 0 && (k as usize) < points - self.sites => Role::Forbidden,
            (f64::NEG_INFINITY, _) => Role::Forbidden,
            (f64::INFINITY, _) => Role::Kept,
            (_, Role::Free) if preference > level => Role::Favoured,
            (_, named) => named,
        };
        self.roles = unless_all_free(ranks, (0..).zip(&self.preferences).map(role).collect());
        Ok(())
    }

    /// The level above which each preference outweighs all lower ones and the similarities together.
    /// Such points lead in the optimum, and set aside they hide nothing from the search or the bound.
    fn swamping_level(&self, ranks: &Ranks) -> Result<f64, Error> {
        // Two results differ by at most twice the largest term for each point, and this doubles that.
        let terms = 4.0 * self.subject.share().whole_points(self.preferences.len()) as f64;
        let range_of = |is_wanted: &dyn Fn(f64) -> bool| {
            let finite = self.preferences.iter().copied().filter(|p| p.is_finite());
            ranks.range(&finite.filter(|&p| is_wanted(p)).collect::<Vec<_>>())
        };
        let (lowest, highest) = range_of(&|_| true);
        if highest <= terms * lowest.abs() {
            return Ok(f64::MAX);
        }
        let size =
            |q| self.subject.preferences(ranks, &Preference::Quantile(q), None).map(|p| p[0].abs());
        let heaviest = self.weights.map_or(1.0, |w| ranks.range(w.values()).1);
        let similarity = heaviest * size(0.0)?.max(size(1.0)?);
        let level = (SWAMPING * similarity).max(terms * lowest.abs());
        let others = range_of(&|p| p <= level).1.max(similarity).max(lowest.abs());
        let is_certain = range_of(&|p| p > level).0 > terms * others;
        Ok(if is_certain { level } else { f64::MAX })
    }

    /// The same problem with other `roles`, and an `earlier` result.
    pub(crate) fn updating(&self, roles: Vec<Role>, earlier: Vec<u32>) -> Self {
        Self { roles, earlier, known: None, ..self.clone() }
    }

    /// The problem with its favoured points free again, if it has any.
    pub(crate) fn without_favour(&self, ranks: &Ranks) -> Option<Self> {
        let freed = |&role: &Role| if role == Role::Favoured { Role::Free } else { role };
        let has_any = ranks.any(self.roles.contains(&Role::Favoured));
        let roles = unless_all_free(ranks, self.roles.iter().map(freed).collect());
        has_any.then(|| Self { roles, ..self.clone() })
    }

    /// Fails where the points, their roles or the components rule out every result with `count` exemplars.
    /// How few a sparse graph allows is itself a hard problem, which only the search can settle.
    pub(crate) fn check_feasible(&self, ranks: &Ranks, count: Option<usize>) -> Result<(), Error> {
        let (share, restrictions) = (&self.subject.share(), self.restrictions());
        let (own, points) = (self.subject.points(), share.whole_points(self.subject.points()));
        // Among all pairs, sites count as points that need an exemplar.
        let subject = if self.sites > 0 { self.solved() } else { self.subject };
        if let Some(wanted) = count.filter(|&wanted| wanted > points && self.sites == 0) {
            return Err(Error::TooManyClusters { wanted, points });
        } else if let (Some(wanted), Subject::AllPairs(pairs), None) = (count, subject, self.within)
            && wanted < pairs.roots().len()
        {
            return Err(Error::TooManyComponents { wanted, components: pairs.roots().len() });
        } else if restrictions.is_empty() {
            return Ok(());
        }
        let own = || share.own(own).map(|i| i as u32);
        let least = match subject {
            // Which points a threshold strands shows only in its graph, and covering the most strands none.
            _ if self.within.is_some() => {
                ranks.total(own().filter(|&k| restrictions.must_lead(k)).count())
            }
            Subject::AllPairs(pairs) => self.unless_stranded(ranks, restrictions.roots(pairs))?,
            Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
                self.needed(ranks, graph, f64::NEG_INFINITY)?
            }
        };
        let most = points - ranks.total(own().filter(|&k| self.role(k) == Role::Forbidden).count());
        match count {
            Some(wanted) if wanted < least => Err(Error::TooManyNeeded { wanted, least }),
            Some(wanted) if wanted > most => Err(Error::TooFewCandidates { wanted, most }),
            _ => Ok(()),
        }
    }

    /// How many points must lead, since they are kept or have no edge of the similarity `least` to a candidate.
    pub(crate) fn needed(
        &self,
        ranks: &Ranks,
        graph: &Similarities,
        least: f64,
    ) -> Result<usize, Error> {
        let restrictions = self.restrictions();
        let is_needed = |&i: &u32| {
            let can_join =
                || graph.edges_of(i).any(|(_, k, s)| s >= least && restrictions.allows(i, k));
            restrictions.must_lead(i) || i < restrictions.first_site && !can_join()
        };
        let own = graph.share().own(graph.points()).map(|i| i as u32);
        self.unless_stranded(ranks, own.filter(is_needed).collect())
    }

    /// The number of points that are `needed` as exemplars. Fails if some of them may not lead.
    fn unless_stranded(&self, ranks: &Ranks, needed: Vec<u32>) -> Result<usize, Error> {
        let first_site = self.restrictions().first_site;
        let is_stranded = |&i: &u32| self.role(i) == Role::Forbidden && i < first_site;
        let points =
            self.subject.share().numbers(ranks, needed.iter().copied().filter(is_stranded));
        if points.is_empty() {
            Ok(ranks.total(needed.len()))
        } else {
            Err(Error::Stranded { points })
        }
    }
}

/// Whether most points had an exemplar in an earlier result, and most exemplars of any count are kept.
fn is_update(ranks: &Ranks, subject: Subject<'_>, options: &Options) -> bool {
    let (Options { earlier, keep, clusters, sites, .. }, share) = (options, subject.share());
    let led = ranks.total(share.own(earlier.len()).filter(|&i| earlier[i] != NO_EXEMPLAR).count());
    let kept = ranks.total(keep.iter().filter(|&&k| share.is_own(k as usize)).count());
    2 * led + sites > share.whole_points(subject.points()) && 2 * kept > clusters.unwrap_or(0)
}
