//! The problem as the default solver sees it: facility location with sorted rows.
//!
//! Shifting a row and its preference changes no optimum. So an edge costs what it falls short of its
//! row's best one, and the *opening cost* of a point as an exemplar is what its preference does. A dearer edge
//! is in no optimum, and goes. Costs are in units of a typical row's range, so neither a shift nor a
//! scale of the input changes them.

use rayon::prelude::*;

use crate::error::Error;
use crate::order::{Order, Renumbered, leakage};
use crate::quantile::typical;
use crate::ranking::Ranking;
use crate::rows::Rows;
use crate::share::{Ranks, Share};
use crate::similarities::Similarities;
use crate::squeeze::Squeeze;
use crate::tiers::{Tiers, outweighing};
use crate::tuning::GraphTuning;

/// Opening costs at least this much more than any edge, so that joining wins a tie.
const TIE: f64 = 1e-9;
/// The most units that similarities may span before they are compressed, which keeps sums within f32.
const WIDEST: f64 = 1e20;

/// The points whose rows show what is typical of a graph or a tile.
pub(crate) const SAMPLE: usize = 1024;

/// Edges with their costs, cheapest first, between renumbered points.
#[derive(Debug)]
pub struct Costs {
    pub(crate) rows: Rows<f32>,
    pub order: Order,
    /// Each row's best similarity.
    pub(crate) peaks: Vec<f64>,
    scale: Scale,
    leakage: f64,
    /// The edges of the whole input.
    given_edges: usize,
    /// In our order, where the `own` points come before any ghosts.
    pub(crate) share: Share,
    pub(crate) own: usize,
    /// Marks the points that must not open even where that leaves one out. Empty if there are none.
    is_forbidden: Vec<bool>,
    pub tuning: GraphTuning,
}

/// What the choice of a strategy depends on.
#[derive(Clone, Copy, Debug)]
pub struct GraphShape {
    pub points: usize,
    /// The edges that can matter, and those of the input.
    pub edges: usize,
    pub given_edges: usize,
    /// The share of their edges that leave a few thousand neighbouring points.
    pub leakage: f64,
    /// What opening a site for one point typically costs, in units of its dearest edge. It is about 1
    /// where the preference prunes edges, and large where the problem is set cover.
    pub depth: f64,
    /// The processes that share the graph.
    pub ranks: usize,
}

/// From similarities to costs.
#[derive(Clone, Copy, Debug)]
struct Scale {
    unit: f64,
    /// Comes first, so the fields below are squeezed values.
    squeeze: Squeeze,
    /// The largest similarity.
    top: f64,
    /// Below this, one exemplar fewer outweighs any change of similarities.
    floor: f64,
    /// How far the similarities reach below the top, unless some lie below the floor.
    span: Option<f64>,
}

impl Scale {
    /// Values below the floor keep their order, but not a size that would round all others away.
    #[inline]
    fn compressed(self, value: f64) -> f64 {
        let value = self.squeeze.of(value);
        if value >= self.floor {
            return value;
        }
        let depth = self.top - self.floor;
        self.floor - depth * ((self.top - value).min(f64::MAX).ln() - depth.ln())
    }
}

/// What survives pruning in one row.
#[derive(Clone, Copy)]
struct PrunedRow {
    count: usize,
    highest: f64,
    /// The lowest similarity above the preference.
    lowest: f64,
}

impl Costs {
    /// Keeps the edges that can matter at `preferences`, or at higher ones.
    pub fn new(
        ranks: &Ranks,
        similarities: &Similarities,
        preferences: &[f64],
        tuning: GraphTuning,
    ) -> Result<Self, Error> {
        let (input, share) = (similarities.rows(), similarities.share());
        let is_large = share.whole_points(input.len()) > tuning.sizes.ball;
        let leakage = if is_large { leakage(ranks, input, share, tuning.sizes.ball) } else { 0.0 };
        let order = || {
            if is_large && leakage <= tuning.sizes.ordered_leakage {
                Order::for_columns(input)
            } else {
                Ok(Order::unchanged(input.len()))
            }
        };
        let keep = || -> Vec<_> {
            input.par_rows().map(|i| PrunedRow::of(input.row(i).1, preferences[i])).collect()
        };
        let (order, kept) = rayon::join(order, keep);
        let order = order?.own_first(share)?;
        let scale = scale_of(ranks, &kept, preferences, share.whole_points(input.len()));

        let given_edges = ranks.total(input.columns.len());
        let about = |&i: &u32| {
            let PrunedRow { count, highest, .. } = kept[i as usize];
            let peak = if count > 0 { scale.compressed(highest) } else { f64::NEG_INFINITY };
            (count, peak)
        };
        let (lengths, peaks): (Vec<_>, Vec<_>) =
            order.originals.par_iter().with_min_len(1 << 14).map(about).unzip();
        drop(kept);

        let (mut rows, shrink) = (Rows::padded(lengths, SPARE)?, scale.unit.recip());
        rows.edit_rows(|ranking: &mut Ranking, row, columns, costs| {
            let (i, peak) = (order.originals[row] as usize, peaks[row]);
            input.prefetch_rows::<32>(&order.originals[row..]);
            let preference = preferences[i];
            let cost =
                |s: f64| ((peak - scale.compressed(s.max(preference))) * shrink + 0.0) as f32;
            ranking.sort(
                input.entries(i).map(|(k, s)| (k, cost(s), s >= preference)),
                columns,
                costs,
            );
        });
        // In a loop of its own, the cache misses of many rows overlap.
        let columns = rows.columns.par_iter_mut().with_min_len(1 << 16);
        columns.for_each(|k| *k = order.numbers[*k as usize]);
        share.count_visits(|| input.columns.len());
        let own = input.len() - share.ghosts().count();
        let share = share.renumbered(&order);
        let is_forbidden = Vec::new();
        Ok(Self {
            rows,
            order,
            peaks,
            scale,
            leakage,
            given_edges,
            share,
            own,
            is_forbidden,
            tuning,
        })
    }

    /// With points that the search for distinct exemplars never opens. Elsewhere a high opening cost does that.
    pub fn forbidding(self, is_forbidden: &[bool]) -> Self {
        if is_forbidden.is_empty() {
            return self;
        }
        Self { is_forbidden: self.order.renumbered(is_forbidden).0, ..self }
    }

    pub(crate) fn is_forbidden(&self, point: usize) -> bool {
        self.is_forbidden.get(point) == Some(&true)
    }

    /// Whether a point has no edges, so that every tile can count on it as an exemplar. Never in a shared graph, where a ghost's edges are not known.
    #[inline]
    pub(crate) fn is_fixed(&self, point: usize) -> bool {
        self.share.is_whole() && self.rows.span(point).is_empty()
    }

    /// Whether neighbours have close numbers.
    pub(crate) fn is_ordered(&self) -> bool {
        self.leakage <= self.tuning.sizes.ordered_leakage
    }

    /// Whether many edges leave any neighbourhood.
    pub(crate) fn is_leaky(&self) -> bool {
        self.leakage > self.tuning.sizes.tiled_leakage
    }

    /// The number of this process's points, with its ghosts.
    pub fn points(&self) -> usize {
        self.peaks.len()
    }

    /// How many exemplars the whole graph has.
    pub fn count(&self, ranks: &Ranks, is_exemplar: &Renumbered<bool>) -> usize {
        self.share.count(ranks, &is_exemplar.0)
    }

    /// The difference of similarities that a `cost` stands for.
    pub fn difference(&self, cost: f64) -> f64 {
        self.scale.squeeze.undone(cost * self.scale.unit)
    }

    /// The similarity that has a `cost` for a `point`. One without edges measures from its `preference`.
    pub(crate) fn similarity(&self, point: usize, cost: f64, preference: f64) -> f64 {
        let Scale { unit, squeeze, .. } = self.scale;
        let peak = Some(self.peaks[point]).filter(|peak| peak.is_finite());
        squeeze.undone(peak.unwrap_or(squeeze.of(preference)) - cost * unit)
    }

    /// What it costs each point to be an exemplar.
    pub fn opening_costs(&self, ranks: &Ranks, preferences: &[f64]) -> Renumbered<f64> {
        let Scale { squeeze, top, floor, span, .. } = self.scale;
        let Some(span) = span.filter(|_| squeeze.of(ranks.range(preferences).0) < floor) else {
            return self.opening_costs_of(ranks, preferences, |preference| {
                self.scale.compressed(preference)
            });
        };
        let depth = |preference: f64| (top - squeeze.of(preference)).min(f64::MAX);
        let depths: Vec<_> = preferences.iter().copied().map(depth).collect();
        let tiers = Tiers::new(ranks, &depths, span, self.share.whole_points(self.points()));
        self.opening_costs_of(ranks, preferences, |preference| {
            let squeezed = squeeze.of(preference);
            if squeezed < floor { top - tiers.shrunk(depth(preference)) } else { squeezed }
        })
    }

    /// Opening costs for preferences that are known not to be so low that they round the costs away.
    pub fn exact_opening_costs(&self, ranks: &Ranks, preferences: &[f64]) -> Renumbered<f64> {
        self.opening_costs_of(ranks, preferences, |preference| self.scale.squeeze.of(preference))
    }

    fn opening_costs_of(
        &self,
        ranks: &Ranks,
        preferences: &[f64],
        adjust: impl Fn(f64) -> f64 + Sync,
    ) -> Renumbered<f64> {
        let rows = &self.rows;
        let opening_cost = |i: usize| {
            let preference = adjust(preferences[self.order.originals[i] as usize]);
            // A row without edges has no peak, and any will do.
            let opening_cost = if self.peaks[i].is_finite() {
                ((self.peaks[i] - preference) / self.scale.unit).clamp(-1e290, 1e290)
            } else {
                0.0
            };
            let dearest = rows.row(i).1.last().map_or(0.0, |&cost| f64::from(cost));
            if opening_cost as f32 == dearest as f32 {
                opening_cost.max(dearest) + TIE
            } else {
                opening_cost
            }
        };
        let mut opening_costs: Vec<_> = rows.par_rows().map(opening_cost).collect();
        // A ghost has no row here, and would pass for a site that opens for nothing.
        self.share.complete(ranks, &mut opening_costs);
        Renumbered(opening_costs)
    }

    /// What a site for the point `i` alone would cost, and the costs of its edges that are no dearer.
    pub(crate) fn alone(&self, opening_costs: &Renumbered<f64>, i: usize) -> (f64, &[f32]) {
        let sites = self.rows.entries(i).map(|(k, cost)| (cost, opening_costs.0[k as usize]));
        let (alone, costs) = (cheapest_opening(opening_costs.0[i], sites), self.rows.row(i).1);
        let dearer = costs.iter().rev().take_while(|&&cost| f64::from(cost) > alone).count();
        (alone, &costs[..costs.len() - dearer])
    }

    pub fn shape(&self, ranks: &Ranks, opening_costs: &Renumbered<f64>) -> GraphShape {
        let (rows, points) = (&self.rows, self.share.whole_points(self.points()));
        let depth = |i: usize| {
            let (alone, useful) = self.alone(opening_costs, i);
            useful.last().map(|&dearest| depth(alone, dearest.into()))
        };
        let depths: Vec<_> = (0..self.own).step_by(points / SAMPLE + 1).filter_map(depth).collect();
        GraphShape {
            points,
            edges: ranks.total(rows.offsets[rows.len()]),
            ranks: ranks.size(),
            given_edges: self.given_edges,
            leakage: self.leakage,
            depth: typical(ranks.gather(&depths)).unwrap_or(0.0),
        }
    }

    /// Each point's cheapest exemplar, or itself if it has none.
    pub(crate) fn homes(&self, is_exemplar: &[bool]) -> Vec<u32> {
        let rows = &self.rows;
        let home = |i: usize| {
            let mut sites = [i as u32].into_iter().chain(rows.row(i).0.iter().copied());
            sites.find(|&k| is_exemplar[k as usize]).unwrap_or(i as u32)
        };
        rows.par_rows().map(home).collect()
    }

    /// What these exemplars cost, with the points that do better alone standing so.
    pub fn total(
        &self,
        ranks: &Ranks,
        opening_costs: &Renumbered<f64>,
        is_exemplar: &Renumbered<bool>,
    ) -> f64 {
        let (rows, is_exemplar) = (&self.rows, &is_exemplar.0);
        let cost = |i: usize| {
            let joined = rows.entries(i).find(|&(k, _)| !is_exemplar[i] && is_exemplar[k as usize]);
            joined.map_or(opening_costs.0[i], |(_, cost)| opening_costs.0[i].min(cost.into()))
        };
        ranks.sum(rows.par_rows().take(self.own).map(cost).collect::<Vec<_>>().iter().sum())
    }

    /// How many points have no exemplar in reach.
    pub fn orphans(&self, ranks: &Ranks, is_exemplar: &Renumbered<bool>) -> usize {
        let homes = self.homes(&is_exemplar.0);
        let orphans = homes[..self.own].iter().filter(|&&home| !is_exemplar.0[home as usize]);
        ranks.total(orphans.count())
    }
}

/// What it costs to open a site for one point: its `own` opening cost, or a little more than that of one
/// of its `sites`, each with the cost of its edge. A dearer edge is in no optimum.
#[inline]
pub(crate) fn cheapest_opening(own: f64, sites: impl Iterator<Item = (f32, f64)>) -> f64 {
    let mut totals = sites.map(|(cost, opening_cost)| {
        (f64::from(cost) + opening_cost.max(0.0)) * (1.0 + 1e3 * TIE) + TIE
    });
    // Among equal preferences no neighbour is much cheaper, and the nearest shows that.
    match totals.next() {
        Some(first) if 2.0 * first < own => totals.fold(first, f64::min),
        _ => own.max(0.0),
    }
}

/// See [`GraphShape::depth`].
pub(crate) fn depth(opening_cost: f64, dearest: f64) -> f64 {
    opening_cost / dearest.max(TIE)
}

/// Entries past the last row, so that a vector load may overrun any row.
pub(crate) const SPARE: usize = 16;

impl PrunedRow {
    #[inline]
    fn of(similarities: &[f64], preference: f64) -> Self {
        let mut kept = Self { count: 0, highest: f64::NEG_INFINITY, lowest: f64::INFINITY };
        for &s in similarities {
            let above = if s > preference { s } else { f64::INFINITY };
            kept.count += usize::from(s >= preference);
            kept.highest = if s > kept.highest { s } else { kept.highest };
            kept.lowest = if above < kept.lowest { above } else { kept.lowest };
        }
        kept
    }
}

/// The scale of a graph of so many `points` in all.
fn scale_of(ranks: &Ranks, kept: &[PrunedRow], preferences: &[f64], points: usize) -> Scale {
    const NONE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    let widen = |[top, bottom]: [f64; 2], [high, low]: [f64; 2]| [top.max(high), bottom.min(low)];
    let own = kept.iter().map(|kept| [kept.highest, kept.lowest]).fold(NONE, widen);
    let [top, bottom] = ranks.each(own).into_iter().fold(NONE, widen);

    let sample = || kept.iter().zip(preferences).step_by(points / 4096 + 1);
    let typical_of = |range: fn((&PrunedRow, &f64)) -> f64| {
        let ranges: Vec<_> = sample().map(range).filter(|&range| range > 0.0).collect();
        typical(ranks.gather(&ranges))
    };
    // Where the rows are flat, the differences between them count, or else the preferences alone.
    let unit = typical_of(|(kept, _)| kept.highest - kept.lowest)
        .or((top > bottom).then_some(top - bottom))
        .or_else(|| {
            typical_of(|(kept, preference)| {
                kept.highest - preference.max(-1e9 * kept.highest.abs().max(1.0))
            })
        })
        .map_or(1.0, |unit| unit.clamp(1e-300, 1e280));
    let squeeze = Squeeze::new(top, unit);
    let (top, bottom) = (squeeze.of(top), squeeze.of(bottom));
    let span = (top - bottom).clamp(unit, (WIDEST * unit).min(1e290));
    let floor = top - span * outweighing(points);
    let floor = if floor < top { floor } else { f64::NEG_INFINITY };
    Scale {
        unit,
        squeeze,
        top,
        floor,
        span: (bottom >= floor && floor.is_finite()).then_some(span),
    }
}
