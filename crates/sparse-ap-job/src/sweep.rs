//! One input at many preferences.

use sparse_ap::quantile::quantile;
use sparse_ap::share::Ranks;
use sparse_ap::{Cancel, Preference, Similarities};
use sparse_ap_driver::{Observer, Options, Outcome, SweepPoint, spread_preferences, sweep};
use sparse_ap_io::PerPoint;
use sparse_ap_points::quick_silhouette;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::leaders::Leaders;
use crate::purpose::Purpose;

/// The preferences to try, and how to solve at each.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The solver's options, whose own preference is not used.
    pub options: Options,
    /// Numbers or rules. If there are none, `steps` are chosen that run from few clusters to many.
    pub preferences: Vec<Preference>,
    /// How many preferences are chosen if none are given.
    pub steps: usize,
    /// How many times each point counts.
    pub weights: Option<PerPoint<f64>>,
    /// Who may lead.
    pub leaders: Leaders,
}

impl Sweep {
    /// Fails where a run would, whatever its input.
    pub fn check(&self) -> Result<()> {
        self.options.check().map_err(Error::usage)?;
        if self
            .preferences
            .iter()
            .any(|rule| matches!(rule, Preference::Diagonal | Preference::PerPoint(_)))
        {
            return Err(Error::usage("a sweep needs one preference for all points"));
        }
        Ok(())
    }

    /// What its input is to be read for.
    pub fn purpose(&self) -> Purpose {
        Purpose::Clustering {
            preset: self.options.preset,
            has_preference: !self.preferences.is_empty(),
            least_size: None,
        }
    }

    /// One result for each preference, from the lowest up.
    pub fn run(&self, input: &Input, observer: &mut dyn Observer) -> Result<Vec<SweepPoint>> {
        self.check()?;
        let (data, cancel) = (&input.data, observer.cancel());
        let weights = input.weights(&Ranks::default(), self.weights.as_ref(), &mut Vec::new())?;
        let of_points = weights
            .as_ref()
            .map_or(&[1.0][..], |weights| &weights.values()[..input.names.len() - input.sites]);
        let (alone, options) = (&Ranks::default(), self.options.clone());
        let (options, _) =
            self.leaders.add_to(alone, input, weights.as_ref(), options, &mut Vec::new())?;
        let resolve =
            |rule| Ok(data.preferences_under(alone, &options, weights.as_ref(), rule)?[0]);
        let preferences: Vec<_> = match &self.preferences[..] {
            [] => spread(data, &options, self.steps, of_points, &cancel)?,
            given => given.iter().map(resolve).collect::<Result<_>>()?,
        };
        // A rating fails only when it is cancelled, and the sweep's next step then is too.
        let rate = |found: &Outcome| {
            Some(
                quick_silhouette(data.points()?, &found.clustering.member_labels(), &cancel)
                    .ok()??
                    .mean,
            )
        };
        Ok(data.with_subject(&cancel, |subject| {
            sweep(subject, weights.as_ref(), &preferences, &options, observer, rate)
        })?)
    }
}

/// So many preferences that run from few clusters to many, for points of these `weights`.
fn spread(
    data: &Dataset,
    options: &Options,
    count: usize,
    weights: &[f64],
    cancel: &Cancel,
) -> Result<Vec<f64>> {
    let points = (data.size().0 - options.sites) as f64;
    let named = options.candidates.as_ref().map(|named| named.len() + options.keep.len());
    let leaders =
        named.or((options.sites > 0).then_some(options.sites)).map_or(points, |n| n as f64);
    let (is_full, values) = match data.candidate_pairs(options, cancel)? {
        Some(found) => (found.values.len() == found.pairs, found.values.into()),
        None => (data.graph().is_some_and(Similarities::is_full), data.similarity_values()),
    };
    let at = |q: f64| quantile(&values, q).unwrap_or(0.0);
    // A site pays its whole preference, where a point saves its own similarity.
    let (highest, median) = (if options.sites > 0 { 0.0 } else { at(1.0) }, at(0.5));
    let best = at(1.0);
    // A cluster pays for itself once its members' savings add up to the depth of the preference.
    let (members, last) = if is_full || data.graph().is_none() {
        (points / 8.0, at(0.9))
    } else {
        (values.len() as f64 / leaders, at(0.75))
    };
    // With few candidates, even the smallest clusters have many members.
    let (lowest, last) =
        ((best - median) * members.max(4.0), (best - last) * (points / leaders / 8.0).max(1.0));
    let levels = spread_preferences(highest - lowest, highest - last, highest, count);
    // A large cluster weighs about as the mean point does, and most small ones as the median does.
    let positive = Vec::from_iter(weights.iter().copied().filter(|&weight| weight > 0.0));
    let mean = positive.iter().sum::<f64>() / positive.len().max(1) as f64;
    let lightness = quantile(&positive, 0.5).map_or(1.0, |median| (median / mean).min(1.0));
    let own = match options.sites == 0 && weights.iter().any(|&weight| weight != 1.0) {
        true => data.with_subject(cancel, |subject| subject.own_similarity(&Ranks::default()).0),
        false => 0.0,
    };
    let weighted = |(step, level): (usize, &f64)| {
        let weight = mean * lightness.powf(step as f64 / (count.max(2) - 1) as f64);
        // A weight stretches how far a preference lies below what an exemplar's further copies score.
        weight * level - (weight - 1.0) * own
    };
    Ok(levels.iter().enumerate().map(weighted).collect())
}
