//! Every valid result of a tiny input.

use super::input::Input;
use super::wishes::Wishes;

/// The sets of exemplars that are all tried, times the points: as for 14 points that may all lead.
const MOST_WORK: f64 = (14 << 14) as f64;
/// The most points whose assignments are all tried, as size limits need.
const MOST_SIZED_POINTS: usize = 9;

/// One set of exemplars, with the assignment that covers the most and then is the most similar.
pub struct Rating {
    pub count: usize,
    pub covered: f64,
    pub expref: f64,
    pub netsim: f64,
}

/// A rating of each valid set, if there are few enough to try. The `preference` is the one that a rule gave.
pub fn valid_sets(input: &Input, wishes: &Wishes, preference: Option<f64>) -> Option<Vec<Rating>> {
    let leaders: Vec<_> = input.leaders().filter(|&k| !wishes.is_forbidden(k)).collect();
    if input.points as f64 * (leaders.len() as f64).exp2() > MOST_WORK
        || wishes.has_sizes() && input.points > MOST_SIZED_POINTS
        || input.neighbours().is_some()
    {
        return None;
    }
    let columns: Vec<_> = leaders.iter().map(|&k| (k, input.column(k))).collect();
    let kept: Vec<_> = input.leaders().filter(|&k| wishes.is_kept(k)).collect();
    let rate = |set: u32| {
        let open = columns.iter().enumerate().filter(|(place, _)| set >> place & 1 == 1);
        let open: Vec<_> = open.map(|(_, column)| column).collect();
        let is_open = |&i: &usize| open.iter().any(|(k, _)| *k == i);
        let clashes = |(k, column): &&(usize, Vec<f64>)| {
            let mut close = open.iter().filter(|(i, _)| i != k && wishes.allows(column[*i]));
            close.any(|(i, _)| !wishes.is_kept(*i) || !wishes.is_kept(*k))
        };
        if !kept.iter().all(is_open) || wishes.is_distinct && open.iter().any(clashes) {
            return None;
        }
        let members: Vec<_> = (0..input.points).filter(|i| !is_open(i)).collect();
        let own_weight = |k: usize| if k < input.points { wishes.weight(k) } else { 0.0 };
        let mut loads: Vec<_> = open.iter().map(|(k, _)| own_weight(*k)).collect();
        let (covered, dpsim) = best_assignment(wishes, &open, &members, &mut loads)?;
        let scores = open.iter().map(|(k, _)| wishes.score(input, *k, preference));
        let expref = scores.sum::<Option<f64>>()?;
        let covered = covered + loads.iter().sum::<f64>();
        Some(Rating { count: open.len(), covered, expref, netsim: expref + dpsim })
    };
    let has_count =
        |set: &u32| wishes.clusters.is_none_or(|count| set.count_ones() as usize == count);
    Some((1..1 << leaders.len()).filter(has_count).filter_map(rate).collect())
}

/// The covered weight and the similarity of the `members`, if they can join the `open` exemplars at these `loads`.
fn best_assignment(
    wishes: &Wishes,
    open: &[&(usize, Vec<f64>)],
    members: &[usize],
    loads: &mut [f64],
) -> Option<(f64, f64)> {
    let Some((&i, others)) = members.split_first() else {
        let fits = |(&&(k, _), &load)| wishes.holds(k, load) && wishes.is_enough(load);
        return open.iter().zip(&*loads).all(fits).then_some((0.0, 0.0));
    };
    let (weight, similarity) = (wishes.weight(i), |place: usize| open[place].1[i]);
    let mut choices: Vec<_> = (0..open.len()).collect();
    choices.retain(|&place| wishes.is_joinable(open[place].0) && wishes.allows(similarity(place)));
    if !wishes.has_sizes() {
        choices.sort_by(|&a, &b| similarity(b).total_cmp(&similarity(a)));
        choices.truncate(1);
    }
    let stays_out = wishes.covers_most() && (wishes.has_sizes() || choices.is_empty());
    let mut best = stays_out.then(|| best_assignment(wishes, open, others, loads)).flatten();
    for place in choices {
        let load = loads[place];
        loads[place] += weight;
        if wishes.holds(open[place].0, loads[place])
            && let Some((covered, dpsim)) = best_assignment(wishes, open, others, loads)
        {
            let found =
                Some((covered + weight, dpsim + wishes.scored_weight(i) * similarity(place)));
            best = if found > best { found } else { best };
        }
        loads[place] = load;
    }
    best
}
