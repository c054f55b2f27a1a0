//! Who may lead, as the options name them.

use sparse_ap::share::Ranks;

use crate::error::Error;
use crate::flags::marked;
use crate::options::Options;
use crate::subject::Subject;

/// What a point may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An exemplar or a member.
    Free,
    /// Always an exemplar.
    Kept,
    /// Free, but with a preference that makes it an exemplar of the optimum if the count has room for it.
    Favoured,
    /// Never an exemplar.
    Forbidden,
}

/// The role that the `options` give each point, or none if all are free.
pub(crate) fn named_roles(
    ranks: &Ranks,
    subject: Subject<'_>,
    Options { keep, candidates, sites, .. }: &Options,
) -> Result<Vec<Role>, Error> {
    let points = subject.points();
    if !ranks.any(!keep.is_empty() || candidates.is_some() || *sites > 0) {
        return Ok(Vec::new());
    } else if *sites >= points {
        let (option, rule) = ("the number of sites", "below that of the points and sites together");
        return Err(Error::BadOption { option, rule, value: sites.to_string() });
    }
    let (leaders, rule) = match sites {
        0 => (0..points, "one of the points"),
        _ => (points - sites..points, "one of the sites"),
    };
    let flags_of = |option: &'static str, named: &[u32]| {
        let strays = named.iter().copied().filter(|&k| !leaders.contains(&(k as usize)));
        if let Some(stray) = ranks.gather(&strays.take(1).collect::<Vec<_>>()).first() {
            return Err(Error::BadOption { option, rule, value: stray.to_string() });
        }
        let mut flags = marked(points, named.iter().copied());
        subject.share().complete(ranks, &mut flags);
        Ok(flags)
    };
    let is_kept = flags_of("a point to keep", keep)?;
    let is_candidate =
        candidates.as_ref().map(|named| flags_of("a candidate", named)).transpose()?;
    let role = |k: usize| match is_candidate.as_ref().map_or(leaders.contains(&k), |is| is[k]) {
        _ if is_kept[k] => Role::Kept,
        true => Role::Free,
        false => Role::Forbidden,
    };
    Ok(unless_all_free(ranks, (0..points).map(role).collect()))
}

/// What an exemplar adds to the net similarity. An infinite preference only names a role.
pub(crate) fn score_of(preference: f64) -> f64 {
    if preference.is_finite() { preference } else { 0.0 }
}

pub(crate) fn unless_all_free(ranks: &Ranks, roles: Vec<Role>) -> Vec<Role> {
    if ranks.any(roles.iter().any(|&role| role != Role::Free)) { roles } else { Vec::new() }
}
