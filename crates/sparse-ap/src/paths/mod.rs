//! A graph that stands for all pairs: two points are as far apart as the shortest path between them.
//!
//! Nothing here holds more than a few numbers for each point besides the edges.

mod length;
mod medoids;
mod priced;
mod retrace;
mod sample;
mod search;

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;

pub use length::Length;

use crate::assign::Assignment;
use crate::cancel::Cancel;
use crate::error::{Error, check_length};
use crate::memory::listed;
use crate::order::Order;
use crate::rows::Rows;
use crate::similarities::Similarities;
use medoids::Patch;
use search::{Limits, PathSearch};

/// The similarities of all pairs of points that a path links.
#[derive(Clone, Debug)]
pub struct Paths {
    /// For each point, those with an edge to it and its length. All in the numbers of `order`.
    rows: Arc<Rows>,
    order: Arc<Order>,
    length: Length,
    is_directed: bool,
    diagonal: Vec<(u32, f64)>,
    /// The fewest points such that each has a path to one, in the input's numbers.
    roots: Vec<u32>,
    cancel: Cancel,
}

impl Paths {
    /// Unless the graph `is_directed`, an edge counts both ways, and the shorter of two counts.
    pub fn new(graph: &Similarities, length: Length, is_directed: bool) -> Result<Self, Error> {
        let input = graph.rows();
        let order = Order::breadth_first(input)?;
        let ways = if is_directed || graph.is_symmetric() { 1 } else { 2 };
        let mut rows = Rows::grouped(input.len(), &input.tasks(), |range| {
            let Order { originals, numbers } = &order;
            range.flat_map(move |i| {
                input.prefetch_rows::<32>(&originals[i..]);
                let edges = input.entries(originals[i] as usize);
                let edges = edges.map(move |(k, value)| (i as u32, numbers[k as usize], value));
                edges.flat_map(move |(i, k, s)| [(k, i, s), (i, k, s)].into_iter().take(ways))
            })
        })?;
        crate::similarities::tidy_rows(&mut rows, |value| value);
        rows.values.par_iter_mut().for_each(|value| *value = length.of_edge(*value));
        let (rows, order, diagonal) = (rows.into(), order.into(), graph.diagonal().into());
        let (roots, cancel) = (Vec::new(), Cancel::default());
        let mut paths = Self { rows, order, length, is_directed, diagonal, roots, cancel };
        paths.roots = paths.find_roots((0..input.len() as u32).collect());
        Ok(paths)
    }

    /// The same paths, whose searches fail once `cancel` is raised. The edges are not copied.
    #[doc(hidden)]
    pub fn with_cancel(&self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self.clone() }
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.rows.len()
    }

    /// The number of ordered pairs that an edge links.
    pub fn edges(&self) -> usize {
        self.rows.columns.len()
    }

    /// The number of edges that lead to a point.
    #[doc(hidden)]
    pub fn links(&self, point: u32) -> usize {
        self.rows.span(self.order.numbers[point as usize] as usize).len()
    }

    /// What the edges' similarities stand for.
    pub fn length(&self) -> Length {
        self.length
    }

    /// Whether each edge runs one way only.
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// One point of each component: the fewest such that every point has a path to one.
    pub fn roots(&self) -> &[u32] {
        &self.roots
    }

    /// The edges, each with the `value` of its length.
    pub fn graph(&self, value: impl Fn(f64) -> f64 + Sync) -> Result<Similarities, Error> {
        let (rows, originals) = (&self.rows, &self.order.originals);
        Similarities::generated(self.points(), self.edges(), |k| {
            let (value, target) = (&value, originals[k as usize]);
            let edges = rows.entries(k as usize);
            edges.map(move |(i, length)| (originals[i as usize], target, value(length)))
        })
    }

    /// The arrays that tell it from another graph.
    #[doc(hidden)]
    pub fn bytes(&self) -> [&[u8]; 4] {
        use bytemuck::cast_slice;
        let Rows { offsets, columns, values } = &*self.rows;
        [
            cast_slice(offsets),
            cast_slice(columns),
            cast_slice(values),
            cast_slice(&self.order.numbers),
        ]
    }

    /// The fewest points that must lead if only the `sites` can lead others: some of those, earlier ones
    /// where there is a choice, and each point without a path to any.
    ///
    /// # Panics
    /// If a site is out of range, as indexing a slice does.
    pub fn roots_among(&self, sites: &[u32]) -> Vec<u32> {
        self.find_roots(sites.iter().map(|&site| self.order.numbers[site as usize]).collect())
    }

    /// A site that no later flood reaches lies in a part that no path to a site leaves, so a second round
    /// of floods, the last first, starts once in each such part.
    fn find_roots(&self, sites: Vec<u32>) -> Vec<u32> {
        let flood = |starts: Vec<u32>| {
            let (mut is_seen, mut queue) = (vec![false; self.points()], Vec::<u32>::new());
            let mut is_new = |point: &u32| !std::mem::replace(&mut is_seen[*point as usize], true);
            let mut floods = |start: &u32| {
                queue.clear();
                queue.extend(Some(start).filter(|start| is_new(start)));
                let mut next = 0;
                while let Some(&point) = queue.get(next) {
                    queue.extend(self.rows.row(point as usize).0.iter().filter(|k| is_new(k)));
                    next += 1;
                }
                next > 0
            };
            (starts.into_iter().filter(|start| floods(start)).collect::<Vec<_>>(), is_seen)
        };
        let (mut roots, is_reached) = flood(sites);
        if self.is_directed {
            roots.reverse();
            roots = flood(roots).0;
        }
        roots.extend((0..self.points() as u32).filter(|&i| !is_reached[i as usize]));
        roots.into_iter().map(|root| self.order.originals[root as usize]).collect()
    }

    /// `work(search, item)` for each of `items`, in parallel, with one search for each thread.
    fn searching<T: Send>(
        &self,
        items: usize,
        limits: Option<&Limits>,
        work: impl Fn(&mut PathSearch<'_>, usize) -> T + Sync + Send,
    ) -> Vec<T> {
        let per_task = items.div_ceil(rayon::current_num_threads()).max(1);
        let items = (0..items).into_par_iter().with_min_len(per_task.div_ceil(2));
        items.map_init(|| PathSearch::new(&self.rows, limits, &self.cancel), work).collect()
    }

    /// The similarities of all pairs that a path links.
    pub fn matrix(&self) -> Result<Similarities, Error> {
        self.near(&vec![true; self.points()], self.points())
    }

    /// Each point's paths to about `count` near candidates other than itself. Unless it is a
    /// candidate, the nearest is among them.
    pub fn near(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error> {
        self.nearest_by_class(is_candidate, count, None)
    }

    /// As [`near`](Self::near), for the paths whose similarity is above their point's floor. Only those
    /// take time. Where `floors` differ between neighbours as no paths could, some are not the shortest.
    #[doc(hidden)]
    pub fn above(
        &self,
        is_candidate: &[bool],
        count: usize,
        floors: &[f64],
    ) -> Result<Similarities, Error> {
        check_length("floors", self.points(), floors.len())?;
        let (mut limits, top) = (self.order.renumbered(floors).0, self.length.similarity(0.0));
        limits.iter_mut().for_each(|floor| *floor = self.length.of_cost((top - *floor).max(0.0)));
        self.nearest_by_class(is_candidate, count, Some(&Limits::new(&self.rows, limits)))
    }

    /// Deals the candidates into classes, and finds each point's nearest in each. That takes one plain
    /// search for each class, where the truly nearest would take a list for each point in one slow search.
    fn nearest_by_class(
        &self,
        is_candidate: &[bool],
        classes: usize,
        limits: Option<&Limits>,
    ) -> Result<Similarities, Error> {
        check_length("candidate flags", self.points(), is_candidate.len())?;
        let originals = &self.order.originals;
        let is_source = |&point: &u32| is_candidate[originals[point as usize] as usize];
        let sources: Vec<_> = (0..self.points() as u32).filter(is_source).collect();
        let classes = classes.min(sources.len());
        let found = self.searching(classes, limits, |search, class| {
            self.cancel.check()?;
            search.run(sources[class..].iter().copied().step_by(classes), None);
            let edge = |(i, k, distance): (u32, u32, f64)| {
                (originals[i as usize], originals[k as usize], self.length.similarity(distance))
            };
            listed(search.found().filter(|(i, k, _)| i != k).map(edge))
        });
        self.cancel.check()?;
        let found = found.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let edges = found.iter().map(Vec::len).sum();
        Similarities::of_parts(self.points(), edges, &found, |edges| edges.iter().copied())
    }

    /// Each point's similarity to its exemplar: `-inf` without a path, or if that is no point.
    pub fn similarities(&self, exemplars: &[u32]) -> Result<Vec<f64>, Error> {
        check_length("assigned points", self.points(), exemplars.len())?;
        let numbers = &self.order.numbers;
        let pairs = numbers.iter().zip(exemplars);
        let mut pairs: Vec<_> =
            pairs.filter_map(|(&i, &k)| Some((*numbers.get(k as usize)?, i))).collect();
        pairs.par_sort_unstable();
        let clusters: Vec<_> = pairs.chunk_by(|a, b| a.0 == b.0).collect();
        let distances = self.searching(clusters.len(), None, |search, cluster| {
            let members: Vec<_> = clusters[cluster].iter().map(|&(_, i)| i).collect();
            search.run(std::iter::once(clusters[cluster][0].0), Some(&members));
            members.into_iter().map(|i| search.distance(i)).collect::<Vec<_>>()
        });
        self.cancel.check()?;
        let mut values = vec![f64::NEG_INFINITY; self.points()];
        for (&(_, i), distance) in pairs.iter().zip(distances.into_iter().flatten()) {
            values[self.order.originals[i as usize] as usize] = self.length.similarity(distance);
        }
        Ok(values)
    }

    /// Marks one member of each cluster that serves it at least as well as its exemplar does. With
    /// `weights`, the similarities of the `assignment` are weighted ones.
    #[doc(hidden)]
    pub fn medoids(
        &self,
        assignment: &Assignment,
        preferences: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Vec<bool>, Error> {
        let weight = |i: u32| weights.map_or(1.0, |weights| weights[i as usize]);
        let mut costs = vec![0.0; self.points()];
        for ((i, &k), similarity) in (0..).zip(&assignment.exemplars).zip(&assignment.similarities)
        {
            costs[k as usize] +=
                if i == k { 0.0 } else { weight(i) * self.length.similarity(0.0) - similarity };
        }
        let exemplars = (0..).zip(&assignment.exemplars).filter(|&(i, &k)| i == k);
        let starts: Vec<_> = exemplars.map(|(k, _)| (k, costs[k as usize])).collect();
        self.improved(&assignment.exemplars, &starts, preferences, weight)
    }

    /// Marks the most central of the points with each label. Labels are below the number of points.
    /// The `preferences` are 0, or `-inf` for a point that is not to be chosen.
    #[doc(hidden)]
    pub fn centres(&self, labels: &[u32], preferences: &[f64]) -> Result<Vec<bool>, Error> {
        // The point with the most edges is unlikely to lie in a splinter of its group.
        let mut points: Vec<_> = (0..self.points() as u32).collect();
        points.par_sort_by_cached_key(|&i| {
            (labels[i as usize], preferences[i as usize] < 0.0, Reverse(self.links(i)))
        });
        points.dedup_by_key(|i| labels[*i as usize]);
        let starts: Vec<_> = points.into_iter().map(|i| (i, f64::INFINITY)).collect();
        self.improved(labels, &starts, preferences, |_| 1.0)
    }

    /// For each of `starts`, a point and the cost of the paths to it, marks a better medoid of the
    /// points with its label, or else itself.
    fn improved(
        &self,
        labels: &[u32],
        starts: &[(u32, f64)],
        preferences: &[f64],
        weight: impl Fn(u32) -> f64 + Sync,
    ) -> Result<Vec<bool>, Error> {
        let Order { originals, numbers } = &*self.order;
        let labels = self.order.renumbered(labels).0;

        let improved = |places: &mut Vec<u32>, &(start, cost): &(u32, f64)| {
            self.cancel.check()?;
            let number = numbers[start as usize];
            let is_member = |point: u32| labels[point as usize] == labels[number as usize];
            let weight = |point: u32| weight(originals[point as usize]);
            let patch = Patch::new(&self.rows, self.length, number, is_member, weight, places)?;
            // An exemplar does not earn its similarity to itself, and a point without weight may not lead.
            let merit = |point: u32| match weight(point) {
                0.0 => f64::NEG_INFINITY,
                weight => {
                    preferences[originals[point as usize] as usize]
                        - preferences[start as usize]
                        - weight * self.length.similarity(0.0)
                }
            };
            let handicap =
                |point: u32| -weight(number) * self.length.similarity(0.0) - merit(point);
            let medoid = patch.medoid(handicap, cost);
            Ok(medoid.map_or(start, |point| originals[point as usize]))
        };
        let per_task = starts.len().div_ceil(8 * rayon::current_num_threads());
        let places = || vec![u32::MAX; self.points()];
        let medoids = starts.par_iter().with_min_len(per_task).map_init(places, improved);
        let medoids = medoids.collect::<Result<Vec<_>, Error>>()?;
        let mut is_medoid = vec![false; self.points()];
        medoids.into_iter().for_each(|k| is_medoid[k as usize] = true);
        Ok(is_medoid)
    }
}
