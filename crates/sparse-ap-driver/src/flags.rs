//! A set of points, as a list of their numbers or as a flag for each point.

/// The points whose flags are set, ascending.
pub(crate) fn listed(flags: &[bool]) -> Vec<u32> {
    (0..).zip(flags).filter(|&(_, &is)| is).map(|(k, _)| k).collect()
}

/// For each of so many `points`, whether it is among the `chosen`.
pub(crate) fn marked(points: usize, chosen: impl IntoIterator<Item = u32>) -> Vec<bool> {
    let mut is_chosen = vec![false; points];
    chosen.into_iter().for_each(|i| is_chosen[i as usize] = true);
    is_chosen
}
