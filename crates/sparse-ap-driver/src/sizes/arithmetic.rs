//! The size limits that simple sums rule out.

use sparse_ap::Similarities;
use sparse_ap::sets::DisjointSets;
use sparse_ap::sizes::{Limits, Placement};

use super::Sizes;
use crate::error::Error;
use crate::flags::marked;
use crate::subject::Subject;

/// After so many sites, a search for a crowd goes on only while it has met more overflow than spare room.
/// Otherwise each of many overflows would search much of the graph.
const NEAR_SITES: usize = 200;

/// Fails where the weights cannot add up to the `sizes`, in the whole input or in a component of it.
pub(super) fn check_sums(
    limits: &Limits,
    sizes: &Sizes,
    subject: Subject<'_>,
    count: Option<usize>,
) -> Result<(), Error> {
    let points = limits.weights.len() - usize::from(limits.fallback.is_some());
    let sums = Sums { limits, sizes };
    sums.check_points(points, None)?;
    if limits.fallback.is_some() {
        return Ok(());
    }
    let impossible =
        |reason, points: &[u32]| Error::ImpossibleSizes { reason, points: points.into() };
    let mut all: Vec<_> = (0..points as u32).collect();
    sums.counts(&all, count).map_err(|reason| impossible(reason, &[]))?;
    let mut sets = DisjointSets::new(points);
    let mut join = |(i, k, _)| _ = sets.join(i, k);
    match subject {
        Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
            sums.check_points(points, Some(graph))?;
            graph.triples().filter(|&(i, k, s)| limits.allows(i, k, s)).for_each(&mut join);
        }
        Subject::AllPairs(pairs) if pairs.roots().len() > 1 && !pairs.is_directed() => {
            let is_root = marked(points, pairs.roots().iter().copied());
            pairs.nearest(&is_root, 1)?.triples().for_each(&mut join);
        }
        Subject::AllPairs(_) => return Ok(()),
    }
    let roots: Vec<_> = all.iter().map(|&i| sets.root(i)).collect();
    all.sort_by_key(|&i| roots[i as usize]);
    let [mut least, mut most] = [0, 0];
    for component in all.chunk_by(|&a, &b| roots[a as usize] == roots[b as usize]) {
        let cut_off = |reason| {
            impossible(format!("no edge links some points to the rest, and {reason}"), component)
        };
        let counts = sums.counts(component, None).map_err(cut_off)?;
        [least, most] = [least + counts[0], most + counts[1]];
    }
    match count {
        Some(count) if count < least => {
            Err(format!("the graph's components need at least {least} clusters, not {count}"))
        }
        Some(count) if count > most => {
            Err(format!("the graph's components fill at most {most} clusters, not {count}"))
        }
        _ => Ok(()),
    }
    .map_err(|reason| impossible(reason, &[]))
}

/// Fails where the members of a cluster that overflows, of the clusters that they could join, and so on,
/// are too many for all the exemplars in their reach. That is Hall's condition.
pub(super) fn check_crowding(
    limits: &Limits,
    graph: &Similarities,
    placement: &Placement,
) -> Result<(), Error> {
    if limits.fallback.is_some() {
        return Ok(());
    }
    let (loads, mut members) = (placement.loads(limits), vec![Vec::new(); graph.points()]);
    (0..limits.clients).for_each(|i| members[placement.homes[i] as usize].push(i as u32));
    let excess = |k: usize| loads[k] - limits.bounds[k][1];
    let overflow: f64 = (0..graph.points()).map(|k| excess(k).max(0.0)).sum();
    // For each site, the last start from which it was reached.
    let mut starts = vec![None; graph.points()];
    for start in (0..graph.points()).filter(|&k| loads[k] > limits.bounds[k][1]) {
        if starts[start].is_some() {
            continue;
        }
        starts[start] = Some(start);
        let (mut sites, mut crowd, mut room) = (vec![start], Vec::new(), 0.0);
        // With spare room for all that overflows anywhere, the rest of the reach can prove nothing.
        let (mut spare, mut surplus, mut visited) = (0.0, 0.0, 0);
        while let Some(site) =
            sites.pop_if(|_| spare < if visited < NEAR_SITES { overflow } else { surplus })
        {
            visited += 1;
            room += limits.bounds[site][1];
            spare -= excess(site).min(0.0);
            surplus += excess(site).max(0.0);
            for &i in members[site].iter().filter(|&&i| limits.weights[i as usize] > 0.0) {
                let edges = graph.edges_of(i).filter(|&(i, k, s)| limits.allows(i, k, s));
                let reach = edges.map(|(_, k, _)| k as usize).chain([i as usize]);
                let can_open = reach.filter(|&k| limits.opening_costs[k].is_finite());
                sites.extend(can_open.filter(|&k| starts[k].replace(start) != Some(start)));
                crowd.push(i);
            }
        }
        let weight: f64 = crowd.iter().map(|&i| limits.weights[i as usize]).sum();
        if sites.is_empty() && weight > room {
            crowd.sort_unstable();
            let reason = format!(
                "some points have a total size of {}, but all exemplars in their reach hold only {}",
                rounded(weight),
                rounded(room)
            );
            return Err(Error::ImpossibleSizes { reason, points: crowd });
        }
    }
    Ok(())
}

struct Sums<'a> {
    limits: &'a Limits,
    sizes: &'a Sizes,
}

impl Sums<'_> {
    fn can_lead(&self, point: u32) -> bool {
        let (limits, k) = (self.limits, point as usize);
        limits.opening_costs[k].is_finite()
            && limits.bounds[k][0].max(limits.weights[k]) <= limits.bounds[k][1]
    }

    /// Fails for the points that have no place in any cluster.
    fn check_points(&self, points: usize, graph: Option<&Similarities>) -> Result<(), Error> {
        let limits = self.limits;
        let weight = |i: u32| limits.weights[i as usize];
        let mut within_reach = limits.weights.clone();
        match graph {
            Some(graph) => (graph.triples().filter(|&(i, k, s)| limits.allows(i, k, s)))
                .for_each(|(i, k, _)| within_reach[k as usize] += weight(i)),
            None => within_reach.fill(f64::INFINITY),
        }
        let can_fill =
            |k: u32| self.can_lead(k) && within_reach[k as usize] >= limits.bounds[k as usize][0];
        let room =
            |k: u32| if can_fill(k) { limits.bounds[k as usize][1] - weight(k) } else { -1.0 };
        let most_room = (0..points as u32).map(room).fold(-1.0, f64::max);
        let can_join = |i: u32| match graph {
            _ if limits.is_kept[i as usize] => false,
            _ if limits.fallback.is_some() || i as usize >= limits.clients => true,
            Some(graph) => {
                graph.edges_of(i).any(|(i, k, s)| limits.allows(i, k, s) && weight(i) <= room(k))
            }
            None => weight(i) <= most_room,
        };
        let misfits: Vec<_> =
            (0..points as u32).filter(|&i| !can_fill(i) && !can_join(i)).collect();
        let Some(&first) = misfits.first() else { return Ok(()) };
        let largest = (0..points as u32).map(|k| self.sizes.of(k)[1]).fold(0.0, f64::max);
        let [least, most] = self.sizes.of(first);
        let reason = if weight(first) > largest {
            format!("a point of weight {} fits no cluster of at most {largest}", weight(first))
        } else if limits.is_kept[first as usize] && least.max(weight(first)) > most {
            format!(
                "a kept exemplar's cluster has at least {}, but may have only {most}",
                least.max(weight(first))
            )
        } else if least > 0.0 && graph.is_some() {
            format!(
                "some points have no edge to any exemplar that has room for them and could gather {least}"
            )
        } else {
            "some points can neither lead nor join any exemplar that has room for them".into()
        };
        Err(Error::ImpossibleSizes { reason, points: misfits })
    }

    /// The fewest and the most clusters that some `points` can form, or why they form none, or not `count`.
    fn counts(&self, points: &[u32], count: Option<usize>) -> Result<[usize; 2], String> {
        let limits = self.limits;
        let total: f64 = points.iter().map(|&i| limits.weights[i as usize]).sum();
        let mut leaders: Vec<_> =
            points.iter().map(|&k| k as usize).filter(|&k| self.can_lead(k as u32)).collect();
        leaders.sort_by(|&a, &b| {
            limits.is_kept[b]
                .cmp(&limits.is_kept[a])
                .then(limits.bounds[b][1].total_cmp(&limits.bounds[a][1]))
        });
        let kept = leaders.partition_point(|&k| limits.is_kept[k]);
        let mut rooms = vec![0.0];
        leaders.iter().for_each(|&k| rooms.push(rooms[rooms.len() - 1] + limits.bounds[k][1]));
        let least = rooms.partition_point(|&room| room < total).max(kept);
        let floor = limits.bounds[0][0];
        let most =
            if floor > 0.0 { ((total / floor) as usize).min(leaders.len()) } else { leaders.len() };
        let size = format!("the total size is {}", rounded(total));
        let hold =
            |count: usize| format!("{} at most {}", clusters(count, "hold"), rounded(rooms[count]));
        let need = |count: usize| {
            format!("{} at least {}", clusters(count, "need"), rounded(count as f64 * floor))
        };
        match count {
            _ if least > leaders.len() => Err(format!(
                "{size}, but only {} can lead, and {}",
                leaders.len(),
                hold(leaders.len())
            )),
            Some(count) if count > leaders.len() => Err(format!(
                "only {} can lead a cluster of such a size, not {count}",
                leaders.len()
            )),
            Some(count) if count < least => Err(format!("{size}, but {}", hold(count))),
            Some(count) if count > most => Err(format!("{size}, but {}", need(count))),
            _ if least > most && (most == 0 || least == kept) => {
                Err(format!("{size}, but {}", need(least)))
            }
            _ if least > most => Err(format!("{size}, but {}, and {}", hold(most), need(most + 1))),
            _ => Ok([least, most]),
        }
    }
}

fn clusters(count: usize, verb: &str) -> String {
    if count == 1 { format!("1 cluster {verb}s") } else { format!("{count} clusters {verb}") }
}

/// Without the digits that the bounds' margin for rounding adds.
fn rounded(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value)
}
