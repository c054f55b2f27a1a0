//! The order of the steps under size limits.

use sparse_ap::Similarities;
use sparse_ap::noise::{mixed, uniform};
use sparse_ap::sizes::{Limits, Placement, SizedSearch};

use super::arithmetic::check_crowding;
use super::limits::spilled;
use super::pairs::LimitedPairs;
use super::tuning::SizesTuning;
use crate::driver::Driver;
use crate::error::Error;
use crate::observer::Stage;
use crate::subject::Subject;

/// The most steps in a row. By then the stiffness has grown 200,000 times.
const MOST_STEPS: usize = 30;
/// Where the loads cannot settle, the exemplars move again under this many times the stiffness.
const STIFFENING: f64 = 4.0;
/// By then one point out of bounds outweighs an exemplar, in clusters of any size.
const MOST_STIFFENINGS: usize = 12;
/// So many sweeps bring the prices near those of the best assignment, which leaves little to settle.
const PRICING_SWEEPS: usize = 12;
/// Near edges get so many tries before members go further.
const TRIES_BEFORE_SPILLING: usize = 2;
/// Unequal weights cannot fill every cluster, so each further spill asks for this many times the room.
const SLACK_GROWTH: f64 = 1.3;
/// So many searches for better exemplars at the prices usually leave none.
const USUAL_SEARCHES: usize = 3;
/// Later searches widen up to so many edges, which take about 200 MB.
const MOST_PRICED_EDGES: usize = 1 << 22;
/// The most exemplars that a further try moves by lot.
const MOST_SHAKEN: u64 = 3;
/// Making an edge of a round takes about as long as so many visits to it.
const EDGE_WORK: usize = 20;
/// A step takes as long as visits to so many edges, even where there are none.
const STEP_WORK: usize = 1000;

/// A search under size limits. Its stiffness is given as a *scale*: the price of a cluster that is out of bounds by the usual load.
pub(super) struct Fitting<'a, 'd> {
    driver: &'a mut Driver<'d>,
    limits: &'a Limits,
    subject: Subject<'a>,
    /// Where the edges of each round come from. `None` if the search has all of a graph's.
    pairs: Option<LimitedPairs<'a>>,
    search: SizedSearch<'a>,
    tuning: SizesTuning,
    /// The usual step from one of a point's costs to the next.
    gap: f64,
    /// The usual load of a cluster.
    load: f64,
    /// What an exemplar usually costs beyond its cost as a member, for each unit of its cluster's load.
    depth: f64,
    /// The scale at which the first try's loads nearly fitted.
    last_scale: Option<f64>,
    steps: usize,
    /// The steps that are left on the present edges.
    round_steps: usize,
    /// The work of the searches that the present one has replaced.
    earlier_work: f64,
}

impl<'a, 'd> Fitting<'a, 'd> {
    pub fn new(
        driver: &'a mut Driver<'d>,
        subject: Subject<'a>,
        limits: &'a Limits,
        start: Placement,
    ) -> Result<Self, Error> {
        let (load, depth) = start.usual_load_and_depth(limits);
        let none = Similarities::from_triples(subject.points(), [])?;
        let graph = subject.graph().unwrap_or(&none);
        let mut fitting = Self {
            limits,
            subject,
            pairs: match subject {
                Subject::AllPairs(pairs) => Some(LimitedPairs { pairs, limits }),
                _ => None,
            },
            search: SizedSearch::new(limits, start, &[graph], driver.ranks.cancel().clone())?,
            tuning: driver.settings.tuning.sizes,
            driver,
            gap: 1.0,
            load,
            depth,
            last_scale: None,
            steps: 0,
            round_steps: 0,
            earlier_work: 0.0,
        };
        fitting.renew(None)?;
        let gaps = [limits.fallback, fitting.search.usual_gap(), Some(depth)];
        fitting.gap = gaps.into_iter().flatten().find(|&gap| gap > 0.0).unwrap_or(1.0);
        Ok(fitting)
    }

    /// The best placement within the bounds that one more level of effort finds, from the `best` so far.
    pub fn level(&mut self, mut best: Option<Placement>) -> Result<Option<Placement>, Error> {
        let (end, mut failures) = (self.work() + self.tuning.allowance, 0.0);
        loop {
            if self.steps > 0 {
                self.renew(best.clone())?;
                let seed = self.seed();
                self.search.shake((seed % (MOST_SHAKEN + 1)) as usize, self.is_count_free(), seed);
            }
            let mut promise = 0.0;
            failures += 1.0;
            if let Some((found, loss)) = self.attempt()? {
                let gain =
                    best.as_ref().map_or(f64::INFINITY, |best| found.gain(best, self.limits));
                promise = gain.min(loss)
                    / found.shortfall(self.limits).max(self.gap * self.limits.total_weight());
                if gain > 0.0 {
                    (best, failures) = (Some(found), 0.0);
                }
            }
            // Exemplars that were placed for loads far from the final ones do better on a second try.
            if (self.work() >= end || best.is_some() && failures >= self.tuning.patience)
                && promise <= self.tuning.retry_price
            {
                break;
            }
        }
        self.tuning.allowance *= self.tuning.effort_factor;
        self.tuning.patience *= self.tuning.effort_factor;
        self.tuning.price /= self.tuning.effort_factor;
        self.tuning.retry_price /= self.tuning.effort_factor;
        self.tuning.drawn *= 2;
        Ok(best)
    }

    /// Lets the exemplars move until they rest, and then brings the loads within their bounds. Also returns what that cost.
    fn attempt(&mut self) -> Result<Option<(Placement, f64)>, Error> {
        let is_free = self.is_count_free();
        // A further try keeps more or less of the best result, by lot.
        let lot = uniform(!self.seed(), 0);
        let mut scale =
            self.last_scale.map_or(self.gap, |last| self.gap * (last / self.gap).powf(lot));
        // A penalty that is to decide the count must weigh against opening costs. One that stiff hinders other moves.
        let is_deep = is_free && self.depth > STIFFENING * scale;
        if is_deep {
            self.descend(self.depth, true)?;
        }
        scale = self.descend(scale, is_free && !is_deep)?;
        self.last_scale.get_or_insert(scale);
        let rested = self.search.placement();
        for tries in 0..MOST_STIFFENINGS {
            let unsettled = self.search.placement();
            for _ in 0..PRICING_SWEEPS {
                self.search.balance(1)?;
                self.search.reprice();
            }
            if self.search.settle()? || self.spill(&unsettled, tries)? {
                let found = self.polish()?;
                let loss = rested.gain(&found, self.limits);
                return Ok(Some((found, loss)));
            } else if let Some(graph) = self.subject.graph() {
                check_crowding(self.limits, graph, &self.search.placement())?;
            }
            scale = (STIFFENING * scale).max(self.depth);
            self.renew(Some(unsettled))?;
            self.step(scale, is_free)?;
        }
        Ok(None)
    }

    /// Takes ever stiffer steps until the loads nearly fit and the exemplars nearly rest. Returns the last scale.
    fn descend(&mut self, mut scale: f64, is_free: bool) -> Result<f64, Error> {
        let SizesTuning { price, overload, growth, .. } = self.tuning;
        let weight = self.limits.total_weight();
        for _ in 0..MOST_STEPS {
            let gain = self.step(scale, is_free)?;
            if self.search.placement().overload(self.limits) > overload * weight {
                scale *= growth;
            } else if gain <= price * scale * weight {
                break;
            }
        }
        Ok(scale)
    }

    /// Moves the exemplars, and then the members and the prices. Returns what the exemplars gained.
    fn step(&mut self, scale: f64, is_free: bool) -> Result<f64, Error> {
        if self.round_steps == 0 {
            self.renew(None)?;
        }
        (self.steps, self.round_steps) = (self.steps + 1, self.round_steps.saturating_sub(1));
        self.search.set_stiffness(scale / self.load, self.load);
        self.search.balance(self.tuning.sweeps)?;
        let gain = self.search.relocate(is_free)?;
        self.search.balance(self.tuning.sweeps)?;
        // Prices that moved faster than the exemplars would make those overshoot.
        self.search.reprice();
        self.driver.report(Stage::Searching, self.steps, self.steps + MOST_STEPS)?;
        Ok(gain)
    }

    /// Makes the moves that keep every bound, and gives the exemplars their best assignment.
    fn polish(&mut self) -> Result<Placement, Error> {
        let is_free = self.is_count_free();
        let mut best = self.search.placement();
        let least_gain = self.tuning.price * self.gap * self.limits.total_weight();
        while self.search.rigidly(|search| search.relocate(is_free))? > 0.0
            && self.search.settle()?
        {
            let found = self.search.placement();
            let gain = found.gain(&best, self.limits);
            if gain > 0.0 {
                best = found;
            }
            if gain <= least_gain {
                break;
            }
        }
        if let Some(pairs) = self.pairs {
            best = self.completed(pairs, best)?;
        }
        if is_free {
            best.close_empty(self.limits);
        }
        Ok(best)
    }

    /// Moves the exemplars to their medoids, and gives them their best assignment on all pairs.
    fn completed(
        &mut self,
        pairs: LimitedPairs<'_>,
        mut best: Placement,
    ) -> Result<Placement, Error> {
        self.search.forget_edges();
        pairs.recentre(&mut best)?;
        // Once each point's best exemplars at the prices bring nothing, no others can.
        let (mut edges, mut count) = (None, self.tuning.exemplar_edges);
        let most = count.max(MOST_PRICED_EDGES / self.limits.clients);
        for search in 1.. {
            self.search.forget_edges();
            // Points behind one hub all have the same best few, and would find the others only a few at a time.
            count = if search > USUAL_SEARCHES { most.min(2 * count) } else { count };
            let new = pairs.to_exemplars(&best, count)?;
            let all = match edges.take() {
                Some(old) => new.union(&old)?,
                None => new,
            };
            self.rebuild(best.clone(), &[edges.insert(all)])?;
            if self.search.is_at_rest() || !self.search.settle()? {
                break;
            }
            best = self.search.placement();
            if self.limits.common_weight().is_none() {
                break;
            }
        }
        Ok(best)
    }

    /// Says whether all fits once members have gone far, after so many `tries` without that.
    fn spill(&mut self, placement: &Placement, tries: usize) -> Result<bool, Error> {
        let Some(earlier) = tries.checked_sub(TRIES_BEFORE_SPILLING) else { return Ok(false) };
        let slack = SLACK_GROWTH.powi(earlier as i32);
        let Some(spilled) =
            spilled(self.subject, self.limits, placement, self.is_count_free(), slack)?
        else {
            return Ok(false);
        };
        self.renew(Some(spilled))?;
        Ok(self.search.settle()?)
    }

    /// Goes to a `placement`, if one is given. On all pairs, it begins a round with new edges.
    fn renew(&mut self, placement: Option<Placement>) -> Result<(), Error> {
        let Some(pairs) = self.pairs else {
            placement.inspect(|placement| self.search.restore(placement));
            return Ok(());
        };
        let mut placement = placement.unwrap_or_else(|| self.search.placement());
        let SizesTuning { exemplar_edges, drawn, candidate_edges, round_steps, .. } = self.tuning;
        self.search.forget_edges();
        if self.steps > 0 {
            pairs.recentre(&mut placement)?;
        }
        let edges = pairs.to_exemplars(&placement, exemplar_edges)?;
        let counts = [drawn, (drawn + 1) * candidate_edges];
        let [near, dealt] = pairs.to_candidates(&placement, &edges, counts, self.seed())?;
        self.round_steps = round_steps;
        self.rebuild(placement, &[&edges, &near, &dealt])
    }

    fn rebuild(&mut self, placement: Placement, graphs: &[&Similarities]) -> Result<(), Error> {
        let edges: usize = graphs.iter().map(|graph| graph.edges()).sum();
        self.earlier_work += self.search.work + (EDGE_WORK * edges) as f64;
        self.search =
            SizedSearch::new(self.limits, placement, graphs, self.driver.ranks.cancel().clone())?;
        self.search.set_stiffness(self.last_scale.unwrap_or(self.gap) / self.load, self.load);
        Ok(())
    }

    fn is_count_free(&self) -> bool {
        self.driver.settings.clusters.is_none()
    }

    fn work(&self) -> f64 {
        self.earlier_work + self.search.work + (STEP_WORK * self.steps) as f64
    }

    /// A seed that changes with every step.
    fn seed(&self) -> u64 {
        mixed(self.driver.settings.seed, self.steps as u64)
    }
}
