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
        let scale = weights.as_ref().map_or(1.0, |weights| {
            let of_points = &weights.values()[..input.names.len() - input.sites];
            of_points.iter().sum::<f64>() / of_points.len() as f64
        });
        let (alone, options) = (&Ranks::default(), self.options.clone());
        let (options, _) =
            self.leaders.add_to(alone, input, weights.as_ref(), options, &mut Vec::new())?;
        let resolve =
            |rule| Ok(data.preferences_under(alone, &options, weights.as_ref(), rule)?[0]);
        let preferences: Vec<_> = match &self.preferences[..] {
            [] => spread(data, &options, self.steps, scale, &cancel)?,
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

/// So many preferences that run from few clusters to many, for points of this mean `weight`.
fn spread(
    data: &Dataset,
    options: &Options,
    count: usize,
    weight: f64,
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
    // Weights stretch how far a preference lies below what an exemplar's further copies score.
    let own = match data.with_subject(cancel, |subject| subject.own_similarity(&Ranks::default())) {
        Some(own) if options.sites == 0 => own,
        _ if weight > 1.0 => highest.max(0.0),
        _ => 0.0,
    };
    Ok(levels.iter().map(|level| weight * level - (weight - 1.0) * own).collect())
}
