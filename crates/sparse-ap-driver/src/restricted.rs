//! Weights and roles, turned into the similarities of an ordinary problem.
//!
//! A weight scales a point's row. A kept point loses its row, so that it must lead. A forbidden point,
//! or one of weight 0 that is not named as a candidate, loses its column, so that nobody can join it.
//!
//! Sites need no exemplar. In a graph, a closed one joins a further point, the *hub*, for nothing. Among
//! all pairs it is a candidate of weight 0.

use std::borrow::Cow;

use sparse_ap::Similarities;
use sparse_ap::assign::Assignment;

use crate::all_pairs::{AllPairs, Columns, Copies, Table};
use crate::error::Error;
use crate::roles::Role;

/// A candidate of weight 0 counts as this share of the lightest point among all pairs. That changes no
/// choice, but puts it into the cluster that is nearest, where the rounds look for candidates.
const FAINT: f64 = 1e-9;

/// What each point weighs, and what it may do.
#[derive(Clone, Copy)]
pub(crate) struct Restrictions<'a> {
    pub weights: Option<&'a [f64]>,
    /// One for each point, or none if all are free.
    pub roles: &'a [Role],
    /// Whether the points that may lead were named, so that they may whatever they weigh.
    pub are_named: bool,
    /// The points from this one on need no exemplar.
    pub first_site: u32,
}

impl Restrictions<'_> {
    pub const NONE: Self =
        Self { weights: None, roles: &[], are_named: false, first_site: u32::MAX };

    pub fn is_empty(self) -> bool {
        self.weights.is_none() && self.roles.is_empty()
    }

    pub fn role(self, point: u32) -> Role {
        self.roles.get(point as usize).copied().unwrap_or(Role::Free)
    }

    pub fn weight(self, point: u32) -> f64 {
        match self.weights {
            _ if point >= self.first_site => 0.0,
            Some(weights) => weights[point as usize],
            None => 1.0,
        }
    }

    /// Whether other points may join this one.
    pub fn is_joinable(self, point: u32) -> bool {
        match self.role(point) {
            Role::Free | Role::Favoured => self.are_named || self.weight(point) > 0.0,
            role => role == Role::Kept,
        }
    }

    pub fn must_lead(self, point: u32) -> bool {
        matches!(self.role(point), Role::Kept | Role::Favoured)
    }

    /// The joinable ones among some points.
    pub fn joinable(self, flags: &[bool]) -> Vec<bool> {
        (0..).zip(flags).map(|(k, &is)| is && self.is_joinable(k)).collect()
    }

    pub fn allows(self, client: u32, exemplar: u32) -> bool {
        client < self.first_site && !self.must_lead(client) && self.is_joinable(exemplar)
    }

    /// The allowed edges, weighted, and a hub if there are sites.
    pub fn graph(self, graph: &Similarities) -> Result<Cow<'_, Similarities>, Error> {
        if self.is_empty() {
            return Ok(Cow::Borrowed(graph));
        } else if self.first_site < u32::MAX {
            let fallback = |i: u32| (i >= self.first_site).then_some(0.0);
            let weighted = |i, s| Some(self.weight(i) * s);
            return Ok(Cow::Owned(self.with_hub(graph, weighted, fallback)?));
        }
        Ok(Cow::Owned(graph.weighted(|i| self.weight(i), |i, k| self.allows(i, k))?))
    }

    /// The allowed edges that get a new `value`, and a hub for the points that have a `fallback` and need not lead.
    pub fn with_hub(
        self,
        graph: &Similarities,
        value: impl Fn(u32, f64) -> Option<f64> + Sync,
        fallback: impl Fn(u32) -> Option<f64> + Sync,
    ) -> Result<Similarities, Error> {
        let value = |i, k, s| value(i, s).filter(|_| self.allows(i, k));
        Ok(graph.with_hub(value, |i| fallback(i).filter(|_| !self.must_lead(i)))?)
    }

    /// The weights of so many `points`, where candidates of weight 0 need [faint](FAINT) ones.
    pub fn faint_weights(self, points: usize) -> Option<Vec<f64>> {
        let weights = || (0..points as u32).map(|i| self.weight(i));
        let lightest = weights().filter(|&weight| weight > 0.0).reduce(f64::min).unwrap_or(1.0);
        (self.are_named && weights().any(|weight| weight == 0.0))
            .then(|| weights().map(|weight| weight.max(FAINT * lightest)).collect())
    }

    /// The fewest exemplars that include the kept points, and leave no other point without one.
    pub fn roots(self, pairs: &dyn AllPairs) -> Vec<u32> {
        let (mut kept, others): (Vec<_>, Vec<_>) =
            (0..pairs.points() as u32).partition(|&k| self.must_lead(k));
        let sites: Vec<_> =
            kept.iter().chain(&others).copied().filter(|&k| self.is_joinable(k)).collect();
        if kept.is_empty() && sites.len() == pairs.points() {
            return pairs.roots().to_vec();
        }
        kept.extend(pairs.roots_among(&sites).into_iter().filter(|&k| !self.must_lead(k)));
        kept
    }
}

/// All pairs, as [`Restrictions::graph`] would have them.
pub(crate) struct Restricted<'a> {
    pairs: &'a dyn AllPairs,
    restrictions: Restrictions<'a>,
    roots: Vec<u32>,
    is_faint: Vec<bool>,
}

impl<'a> Restricted<'a> {
    pub fn new(pairs: &'a dyn AllPairs, restrictions: Restrictions<'a>) -> Self {
        Self { pairs, restrictions, roots: restrictions.roots(pairs), is_faint: Vec::new() }
    }

    /// With the [`faint_weights`](Restrictions::faint_weights) of the `given` restrictions, under which a
    /// site is a point like any other.
    pub fn faint(pairs: &'a dyn AllPairs, given: Restrictions<'a>, weights: &'a [f64]) -> Self {
        let is_faint = (0..weights.len() as u32).map(|i| given.weight(i) == 0.0).collect();
        let restrictions = Restrictions { weights: Some(weights), first_site: u32::MAX, ..given };
        Self { is_faint, ..Self::new(pairs, restrictions) }
    }
}

impl AllPairs for Restricted<'_> {
    fn points(&self) -> usize {
        self.pairs.points()
    }

    fn roots(&self) -> &[u32] {
        &self.roots
    }

    fn is_candidate(&self, point: u32) -> bool {
        self.restrictions.role(point) != Role::Forbidden
    }

    fn is_kept(&self, point: u32) -> bool {
        self.restrictions.must_lead(point)
    }

    fn faint(&self) -> &[bool] {
        &self.is_faint
    }

    fn neighbours(&self, count: usize, recall: f64) -> Result<Similarities, Error> {
        let is_joinable = self.restrictions.joinable(&vec![true; self.points()]);
        if is_joinable.contains(&false) {
            return self.nearest(&is_joinable, count);
        }
        Ok(self.restrictions.graph(&self.pairs.neighbours(count, recall)?)?.into_owned())
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error> {
        let graph = self.pairs.nearest(&self.restrictions.joinable(is_candidate), count)?;
        Ok(self.restrictions.graph(&graph)?.into_owned())
    }

    fn links(&self, point: u32) -> usize {
        self.pairs.links(point)
    }

    fn above(
        &self,
        is_candidate: &[bool],
        count: usize,
        floors: &[f64],
    ) -> Result<Similarities, Error> {
        let unweighted = |(i, floor): (u32, &f64)| match self.restrictions.weight(i) {
            0.0 => f64::NEG_INFINITY,
            weight => floor / weight,
        };
        let floors: Vec<_> = (0..).zip(floors).map(unweighted).collect();
        let graph = self.pairs.above(&self.restrictions.joinable(is_candidate), count, &floors)?;
        Ok(self.restrictions.graph(&graph)?.into_owned())
    }

    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error> {
        let mut is_medoid = match self.restrictions.weights {
            Some(weights) => self.pairs.weighted_medoids(assignment, preferences, weights)?,
            None => self.pairs.medoids(assignment, preferences)?,
        };
        for (i, &exemplar) in (0..).zip(&assignment.exemplars) {
            if is_medoid[i as usize] && !self.restrictions.allows(exemplar, i) {
                is_medoid[i as usize] = false;
                is_medoid[exemplar as usize] = true;
            }
        }
        Ok(is_medoid)
    }

    fn table(&self) -> Option<&dyn Table> {
        self.pairs.table().map(|_| self as _)
    }

    fn copies(&self) -> Option<Copies<'_>> {
        // A kept point can stand for its copies, but a forbidden one is not their equal.
        let are_alike =
            !self.restrictions.roles.contains(&Role::Forbidden) && self.is_faint.is_empty();
        let copies = are_alike.then(|| self.pairs.copies())??;
        Some(Copies { weights: self.restrictions.weights, ..copies })
    }
}

impl Table for Restricted<'_> {
    fn peaks(&self) -> Vec<f64> {
        let peaks = self.pairs.table().map(Table::peaks).unwrap_or_default();
        (0..)
            .zip(peaks)
            .map(|(i, peak)| (self.restrictions.weight(i) * peak).max(f64::MIN))
            .collect()
    }

    fn has_index(&self, candidates: usize) -> bool {
        self.pairs.table().is_some_and(|table| table.has_index(candidates))
    }

    fn work(&self) -> f64 {
        self.pairs.table().map_or(1.0, Table::work)
    }

    fn relaxed(&self, exemplars: &[u32], _: Option<&[f64]>, seed: u64) -> Option<Vec<u32>> {
        // Free centres know nothing of roles.
        let table = self.pairs.table().filter(|_| self.restrictions.roles.is_empty())?;
        table.relaxed(exemplars, self.restrictions.weights, seed)
    }

    fn columns<'a>(&'a self, candidates: &'a [u32]) -> Result<Columns<'a>, Error> {
        let no_table = || Error::Unsupported("these pairs have no table".into());
        let fill = self.pairs.table().ok_or_else(no_table)?.columns(candidates)?;
        let barred: Vec<_> = (0..candidates.len())
            .filter(|&place| !self.restrictions.is_joinable(candidates[place]))
            .collect();
        Ok(Box::new(move |rows, similarities| {
            fill(rows, similarities)?;
            for (&i, row) in rows.iter().zip(similarities.chunks_mut(candidates.len())) {
                let weight = self.restrictions.weight(i);
                if weight != 1.0 {
                    row.iter_mut().for_each(|s| *s *= weight);
                }
                barred.iter().for_each(|&place| row[place] = f64::NEG_INFINITY);
                if self.restrictions.must_lead(i) {
                    row.fill(f64::NEG_INFINITY);
                }
            }
            Ok(())
        }))
    }
}
