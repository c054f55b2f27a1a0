//! Who may lead, and how many each may lead: from the user's lists to the solver's options.

use sparse_ap::Preference;
use sparse_ap::share::Ranks;
use sparse_ap_driver::{Options, Weights};
use sparse_ap_io::{EarlierResult, Missing, PerPoint, Selection, ValueKind};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;
use crate::setting::Setting;

/// A preference of this size is no sum of money. It keeps a site, or forbids it.
const BEYOND_COSTS: f64 = 1e15;

/// What is said of the possible exemplars. Where the input has sites, it names those.
#[derive(Clone, Debug, Default)]
pub struct Leaders {
    /// Exemplars, whatever they cost. Some of an earlier result's may be gone, and the others keep their numbers.
    pub keep: Option<Selection>,
    /// The only ones, beside the kept, that may be exemplars.
    pub candidates: Option<Selection>,
    /// The largest cluster that each may lead. Those left out have the options' greatest size.
    pub capacities: Option<PerPoint<f64>>,
    /// Whether the input is to have sites.
    pub has_sites: bool,
}

impl Leaders {
    /// The `options`, with the sites of the `input`, and the kept points and the candidates among its own.
    /// Also any earlier result that the kept points come from.
    pub(crate) fn roles(
        &self,
        ranks: &Ranks,
        input: &Input,
        mut options: Options,
    ) -> Result<(Options, Option<EarlierResult>)> {
        options.sites = input.sites;
        let mut earlier = None;
        if let Some(keep) = &self.keep {
            earlier = keep.earlier_on(ranks, &input.data.share(), &input.names, input.sites)?;
            (options.keep, options.earlier) = match &earlier {
                Some(EarlierResult { count: 1.., exemplars, .. })
                    if !ranks.any(!exemplars.is_empty()) =>
                {
                    let error = Error::input(
                        "no exemplar of the earlier result is in the input. It may have other ids, \
                         as from another `id_column` or `index_base`. If all are really gone, leave out `keep`",
                    );
                    let error = error.naming(["id_column", "index_base", "keep"]);
                    return Err(error.in_any_file(keep.path()));
                }
                Some(EarlierResult { exemplars, assignment, .. }) => {
                    (exemplars.iter().map(|&(k, _)| k).collect(), assignment.clone())
                }
                None => (input.selected(ranks, keep, "keep")?, Vec::new()),
            };
        }
        if let Some(given) = &self.candidates {
            let candidates = input.selected(ranks, given, "candidates")?;
            if !ranks.any(!candidates.is_empty()) {
                let error = Error::input("the list of `candidates` is empty");
                return Err(error.naming(["candidates"]).in_any_file(given.path()));
            }
            options.candidates = Some(candidates);
        }
        Ok((options, earlier))
    }

    /// The `options`, with the [`roles`](Self::roles) and the capacities.
    pub(crate) fn add_to(
        &self,
        ranks: &Ranks,
        input: &Input,
        weights: Option<&Weights>,
        options: Options,
        notes: &mut Vec<Note>,
    ) -> Result<(Options, Option<EarlierResult>)> {
        let (mut options, earlier) = self.roles(ranks, input, options)?;
        if let Some(given) = &self.capacities {
            let unknown = Missing::Value(f64::NAN);
            let values =
                input.leader_numbers(ranks, given, ValueKind::CAPACITIES, unknown, notes)?;
            let capacities =
                completed(values, input, &may_lead(input, weights, &options), &options);
            options.sizes.capacities =
                capacities.map_err(|error| error.in_any_file(given.path()))?;
        }
        Ok((options, earlier))
    }
}

/// Fails if the sites' preferences, perhaps `given` one by one, look like costs that were not negated.
pub(crate) fn refuse_rewards(
    input: &Input,
    options: &Options,
    given: Option<&PerPoint<f64>>,
) -> Result<()> {
    let values = match &options.preference {
        _ if input.sites == 0 => return Ok(()),
        Some(Preference::Value(value)) => std::slice::from_ref(value),
        Some(Preference::PerPoint(values)) => {
            values.get(input.first_leader()..).unwrap_or_default()
        }
        _ => return Ok(()),
    };
    let mut values = values.iter().filter(|value| value.abs() < BEYOND_COSTS);
    let cause = match given.and_then(PerPoint::cost_heading) {
        _ if !values.clone().any(|&value| value > 0.0) => return Ok(()),
        Some(heading) => format!("the column {heading:?} has positive costs"),
        None if options.clusters.is_none() && values.all(|&value| value >= 0.0) => {
            "no preference is negative, so every site would open whatever the distances".into()
        }
        None => return Ok(()),
    };
    let message =
        format!("{cause}. A preference is a reward for opening a site: negate opening costs");
    Err(Error::input(message).in_any_file(given.and_then(PerPoint::path)))
}

/// For each point and site, whether anybody may join it.
fn may_lead(input: &Input, weights: Option<&Weights>, options: &Options) -> Vec<bool> {
    let (all, first) = (input.names.len(), input.first_leader());
    let has_weight = |i: usize| input.sites > 0 || weights.is_none_or(|w| w.values()[i] > 0.0);
    let is_free = |i| options.candidates.is_none() && i >= first && has_weight(i);
    let mut flags: Vec<_> = (0..all).map(is_free).collect();
    options.candidates.iter().flatten().for_each(|&i| flags[i as usize] = true);
    if let Some(Preference::PerPoint(preferences)) = &options.preference {
        for (flag, &preference) in flags.iter_mut().zip(preferences).skip(first) {
            *flag = preference == f64::INFINITY || *flag && preference > sparse_ap::NEVER;
        }
    }
    options.keep.iter().for_each(|&i| flags[i as usize] = true);
    flags
}

/// The capacities, with a number in place of each NaN.
fn completed(
    mut capacities: Vec<f64>,
    input: &Input,
    may_lead: &[bool],
    options: &Options,
) -> Result<Vec<f64>> {
    let first = input.first_leader();
    capacities[..first].fill(0.0);
    for (i, capacity) in capacities.iter_mut().enumerate().skip(first) {
        let name = || input.describe(i as u32);
        match options.sizes.max {
            _ if *capacity >= 0.0 => {}
            _ if *capacity < 0.0 => {
                let message =
                    format!("{} has the capacity {capacity}; it must be at least 0", name());
                return Err(Error::input(message));
            }
            Some(max) => *capacity = max,
            None if may_lead[i] => {
                let error = Error::input(format!("{} has no capacity", name()));
                return Err(error.advise("for those that are left out", Setting::Named("max_size")));
            }
            None => *capacity = 0.0,
        }
    }
    Ok(capacities)
}

impl Input {
    /// The points, or the sites, that are `given` for the option of this `name`.
    fn selected(&self, ranks: &Ranks, given: &Selection, name: &'static str) -> Result<Vec<u32>> {
        match given.points_on(ranks, &self.data.share(), &self.names, self.sites) {
            Ok(places) => Ok(places),
            Err(error) if given.path().is_some() => Err(error.into()),
            Err(error) => Err(Error::from(error).about(format!("`{name}`")).naming([name])),
        }
    }
}
