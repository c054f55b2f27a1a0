//! Simple ways to some valid result, which show that a refusal was not due.

use super::input::Input;
use super::wishes::Wishes;

/// For each point, the others or the sites that it may surely join.
fn choices(input: &Input, wishes: &Wishes) -> Vec<Vec<usize>> {
    let mut choices = vec![Vec::new(); input.points];
    for k in input.leaders().filter(|&k| wishes.is_joinable(k)) {
        let column = wishes.within.map(|_| input.column(k));
        let is_close = |&i: &usize| column.as_ref().is_none_or(|column| wishes.allows(column[i]));
        input.clients(k).into_iter().filter(is_close).for_each(|i| choices[i].push(k));
    }
    if let Some(count) = input.neighbours() {
        for (i, choices) in choices.iter_mut().enumerate() {
            let listed = input.sure_neighbours(i, count);
            choices.retain(|k| listed.contains(k));
        }
    }
    choices
}

/// The size of a valid set from which no exemplar can go, if there is any. Along paths none is smaller.
pub fn minimal_cover(input: &Input, wishes: &Wishes) -> Option<usize> {
    let (mut served, mut offers) = (vec![Vec::new(); input.leaders().end], Vec::new());
    for (i, mut choices) in choices(input, wishes).into_iter().enumerate() {
        choices.extend((!wishes.is_forbidden(i)).then_some(i));
        choices.iter().for_each(|&k| served[k].push(i));
        // A point that may stay out needs nobody.
        offers.push(choices.len() + usize::from(wishes.covers_most()));
    }
    if offers.contains(&0) {
        return None;
    }
    let stays = |&k: &usize| {
        let is_needed = wishes.is_kept(k) || served[k].iter().any(|&i| offers[i] == 1);
        served[k].iter().for_each(|&i| offers[i] -= usize::from(!is_needed));
        is_needed
    };
    Some(input.leaders().filter(|&k| !wishes.is_forbidden(k)).filter(stays).count())
}

/// Whether greedy filling meets the size limits. On all pairs with equal weights it does if anything can.
pub fn fills_clusters(input: &Input, wishes: &Wishes) -> bool {
    let (choices, ends) = (choices(input, wishes), input.leaders().end);
    let mut filling = Filling { wishes, choices, homes: vec![None; ends], loads: vec![0.0; ends] };
    let (mut open, mut free): (Vec<_>, Vec<_>) = input.leaders().partition(|&k| wishes.is_kept(k));
    if !wishes.covers_most() {
        // A first pass only chooses the exemplars.
        filling.fill(&open, true);
        open = filling.exemplars();
    }
    free.retain(|&k| filling.can_lead(k) && !open.contains(&k));
    free.sort_by(|&a, &b| wishes.capacity(b).total_cmp(&wishes.capacity(a)));
    let count = wishes.clusters.unwrap_or(open.len());
    open.extend(free.iter().take(count.saturating_sub(open.len())));
    filling.fill(&open, false);
    let fits = |&k: &usize| wishes.holds(k, filling.loads[k]) && wishes.is_enough(filling.loads[k]);
    open.len() == count
        && open.iter().all(fits)
        && (wishes.covers_most() || !filling.homes[..input.points].contains(&None))
}

struct Filling<'a> {
    wishes: &'a Wishes,
    choices: Vec<Vec<usize>>,
    homes: Vec<Option<usize>>,
    loads: Vec<f64>,
}

impl Filling<'_> {
    /// A site weighs nothing.
    fn weight(&self, k: usize) -> f64 {
        if k < self.choices.len() { self.wishes.weight(k) } else { 0.0 }
    }

    fn can_lead(&self, k: usize) -> bool {
        let least = self.wishes.min_size.unwrap_or(0.0);
        let least = if self.wishes.weights.is_none() { least.ceil() } else { least };
        !self.wishes.is_forbidden(k) && self.wishes.holds(k, self.weight(k).max(least))
    }

    fn exemplars(&self) -> Vec<usize> {
        (0..self.homes.len()).filter(|&k| self.homes[k] == Some(k)).collect()
    }

    fn put(&mut self, i: usize, k: usize) {
        if let Some(old) = self.homes[i].replace(k) {
            self.loads[old] -= self.weight(i);
        }
        self.loads[k] += self.weight(i);
    }

    /// The heaviest point first joins the lightest cluster with room. If it finds none, the largest may open.
    fn fill(&mut self, open: &[usize], may_open: bool) {
        let wishes = self.wishes;
        self.homes.fill(None);
        self.loads.fill(0.0);
        open.iter().for_each(|&k| self.put(k, k));
        let mut points: Vec<_> = (0..self.choices.len()).collect();
        points.sort_by(|&a, &b| wishes.weight(b).total_cmp(&wishes.weight(a)));
        for i in points {
            while self.homes[i].is_none() {
                let (choices, is_open) =
                    (self.choices[i].iter().copied(), |k: usize| self.homes[k] == Some(k));
                let has_room =
                    |&k: &usize| is_open(k) && wishes.holds(k, self.loads[k] + wishes.weight(i));
                let lightest = choices
                    .clone()
                    .filter(has_room)
                    .min_by(|&a, &b| self.loads[a].total_cmp(&self.loads[b]));
                let closed =
                    choices.chain([i]).filter(|&k| may_open && !is_open(k) && self.can_lead(k));
                if let Some(k) = lightest {
                    self.put(i, k);
                } else if let Some(k) =
                    closed.max_by(|&a, &b| wishes.capacity(a).total_cmp(&wishes.capacity(b)))
                {
                    self.put(k, k);
                } else {
                    break;
                }
            }
        }
    }
}
