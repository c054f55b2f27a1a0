//! The sequence of a run: choose the preference, solve, derive what else is wanted, and take notes.

use std::sync::Arc;

use sparse_ap::share::Ranks;
use sparse_ap::{Cancel, Preference};
use sparse_ap_driver::{Observer, Options, Outcome, Weights, Within};
use sparse_ap_io::{EarlierResult, Missing, PerPoint, ValueKind};

use crate::census::Census;
use crate::centres::Claim;
use crate::checkpoints::recorder::Recorder;
use crate::checkpoints::{Checkpoints, Saver};
use crate::error::{Error, Result, agree};
use crate::findings;
use crate::input::Input;
use crate::leaders::{Leaders, refuse_rewards};
use crate::merging::Merging;
use crate::note::Note;
use crate::numbering::Numbering;
use crate::purpose::Purpose;
use crate::representatives::Representatives;
use crate::run::{Run, preferences_of_leaders};
use crate::setting::Setting;

/// What is wanted from an input.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The solver's options.
    pub options: Options,
    /// Preferences that outrank the one in `options`. If that is given, they may leave points out.
    pub preferences: Option<PerPoint<f64>>,
    /// Who may lead, and how many.
    pub leaders: Leaders,
    /// The fewest exemplars within a threshold, in place of any preference.
    pub representatives: Option<Representatives>,
    /// Which representatives lead where the count allows a choice, and which points stand for their
    /// groups. Points left out come last.
    pub priorities: Option<PerPoint<f64>>,
    /// How many times each point counts, in place of the input's column of weights.
    pub weights: Option<PerPoint<f64>>,
    /// Known classes to rate the result by, in place of the input's column of labels.
    pub labels: Option<PerPoint<String>>,
    /// Groups, and all merges of the clusters.
    pub merging: Merging,
    /// The groups' central points. Only a process that is alone finds them.
    pub wants_centres: bool,
    /// A rating of the clusters of points.
    pub wants_silhouette: bool,
    /// The scores of each iteration.
    pub wants_history: bool,
    /// The assignment of each iteration, and its scores.
    pub wants_assignments: bool,
    /// Where a long run saves its state.
    pub checkpoints: Option<Checkpoints>,
}

/// What a job asks of the points of one input.
pub(crate) struct Resolved {
    pub weights: Option<Weights>,
    /// With the preference that applies, and with who may lead.
    pub options: Options,
    /// The result that the kept points come from.
    pub earlier: Option<EarlierResult>,
}

impl Job {
    /// Fails where a run would, whatever its input.
    pub fn check(&self) -> Result<()> {
        self.merging.check()?;
        // Only the input gives the lists their values. Until then, it counts that they are there.
        let Leaders { keep, candidates, capacities, has_sites } = &self.leaders;
        let mut options = self.options.clone();
        options.sites = (*has_sites).into();
        options.keep.extend(keep.as_ref().map(|_| 0));
        options.candidates = options.candidates.or(candidates.as_ref().map(|_| Vec::new()));
        options.sizes.capacities.extend(capacities.as_ref().map(|_| 0.0));
        let Some(Representatives { threshold, is_distinct }) = self.representatives else {
            return options.check().map_err(Error::usage);
        };
        options.preference = self.preferences.as_ref().map(|_| 0.0.into()).or(options.preference);
        let priorities = self.priorities.iter().map(|_| 0.0).collect();
        Within { similarity: threshold, is_distinct, priorities }
            .check(&options)
            .map_err(Error::usage)
    }

    /// What its input is to be read for.
    pub fn purpose(&self) -> Purpose {
        if self.representatives.is_some() {
            return Purpose::Representing;
        }
        let is_chosen =
            self.options.preference.as_ref().is_some_and(|rule| *rule != Preference::Auto);
        Purpose::Clustering {
            preset: self.options.preset,
            has_preference: is_chosen || self.preferences.is_some(),
            least_size: self.preferences.as_ref().and_then(PerPoint::size),
        }
    }

    /// Matches its lists and values to the points of an `input`. What they name in vain goes into `notes`.
    pub(crate) fn resolve(
        &self,
        ranks: &Ranks,
        input: &Input,
        notes: &mut Vec<Note>,
    ) -> Result<Resolved> {
        let weights = input.weights(ranks, self.weights.as_ref(), notes)?;
        self.check()?;
        let Options { clusters, sizes, .. } = &self.options;
        let has_limits =
            clusters.is_some() || !sizes.is_empty() || self.leaders.capacities.is_some();
        if self.representatives.is_some() && weights.is_some() && !has_limits {
            let error = Error::usage("a threshold covers every point, so it takes no weights");
            let error = error.advise("to let heavy points lead", Setting::Priority);
            return Err(error.advise("to cover the most weight", Setting::Named("clusters")));
        }
        let preference = self.preference_for(ranks, input, weights.as_ref(), notes)?;
        let options = Options { preference, ..self.options.clone() };
        refuse_rewards(input, &options, self.preferences.as_ref())?;
        let (options, earlier) =
            self.leaders.add_to(ranks, input, weights.as_ref(), options, notes)?;
        Ok(Resolved { weights, options, earlier })
    }

    /// The preference that applies: a file's, the given one, or the input's own.
    fn preference_for(
        &self,
        ranks: &Ranks,
        input: &Input,
        weights: Option<&Weights>,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Preference>> {
        let (share, kind) = (&input.data.share(), ValueKind::PREFERENCES);
        match &self.options.preference {
            given if self.representatives.is_some() && input.sites == 0 => {
                return Ok(given.clone());
            }
            Some(Preference::Diagonal) if input.sites > 0 => {
                let message = "the diagonal pairs points with sites, so it holds no preferences";
                return Err(Error::usage(message)
                    .advise("for each site's own", Setting::Named("preferences")));
            }
            _ => {}
        }
        let of_leaders = |values: &[f64], notes: &mut Vec<Note>| match input.sites {
            0 => Ok(values.to_vec()),
            _ => {
                let listed = PerPoint::listed(values.into());
                input.leader_numbers(ranks, &listed, kind, Missing::Refused, notes)
            }
        };
        let rule = self.options.preference.as_ref();
        let preference = match (&self.preferences, rule, input.preferences.as_deref()) {
            (Some(given), ..) => {
                let missing = match rule {
                    Some(Preference::PerPoint(values)) if input.sites > 0 => {
                        Missing::Usual(of_leaders(values, notes)?)
                    }
                    Some(rule) => {
                        let (roles, _) = self.leaders.roles(ranks, input, Options::default())?;
                        Missing::Usual(input.data.preferences_under(ranks, &roles, weights, rule)?)
                    }
                    None => Missing::Refused,
                };
                Some(input.leader_numbers(ranks, given, kind, missing, notes)?.into())
            }
            (None, None, Some(&[value])) => Some(value.into()),
            (None, None, Some(values)) => Some(of_leaders(values, notes)?.into()),
            (None, Some(Preference::PerPoint(values)), _) => {
                Some(of_leaders(values, notes)?.into())
            }
            (None, ..) => rule.cloned(),
        };
        if let (Some(rule @ Preference::Diagonal), Some(graph)) = (&preference, input.data.graph())
            && let Err(sparse_ap::Error::MissingDiagonal { point }) = rule.resolve_on(ranks, graph)
        {
            let error = |point: u32| {
                Err(Error::input(format!(
                    "the preferences are to be the diagonal, but point {:?} has no similarity to itself",
                    input.names.get(point)
                )))
            };
            agree(ranks, share.point(point).map_or(Ok(()), error))?;
        }
        Ok(preference)
    }

    /// Clusters `input`. `observer` is told of progress, and may cancel.
    pub fn run(&self, input: Arc<Input>, observer: &mut dyn Observer) -> Result<Run> {
        self.run_on(&Ranks::default(), input, observer)
    }

    /// As [`run`](Self::run), where processes may share the input.
    #[doc(hidden)]
    pub fn run_on(
        &self,
        ranks: &Ranks,
        input: Arc<Input>,
        observer: &mut dyn Observer,
    ) -> Result<Run> {
        let ranks = &ranks.with_cancel(observer.cancel());
        let mut left_out = Vec::new();
        let Resolved { weights, options, earlier } = self.resolve(ranks, &input, &mut left_out)?;
        self.merging.check_members(
            input.sites > 0,
            self.representatives.is_some() && options.clusters.is_some(),
        )?;
        let labels = input.labels(self.labels.as_ref(), &mut left_out)?;
        let claims = self.wants_centres.then(|| self.claims(&input, &options, &mut left_out));
        let claims = claims.transpose()?;

        let mut run =
            Run { labels, ..self.solve(ranks, input, weights.as_ref(), &options, observer)? };
        let clustering = &run.outcome.clustering;
        let merged = self.merging.run_on(ranks, &run.input, Some(clustering), earlier.as_ref())?;
        run.numbering = Numbering::new(ranks, earlier.as_ref(), clustering, &merged.groups);
        run.notes.extend(left_out);
        run.notes.extend(findings::of_promises(&run));
        run.notes.extend(match &self.representatives {
            Some(wanted) => findings::of_cover(ranks, &run, wanted.threshold),
            None => findings::of_clusters(ranks, &run, &options, !self.merging.levels.is_empty())?,
        });
        let (data, clustering) = (&run.input.data, &run.outcome.clustering);
        if self.wants_silhouette {
            run.silhouette = data.silhouette(clustering, ranks.cancel())?;
            run.notes.push(Note::Silhouette(run.silhouette));
        }
        run.notes.extend(merged.notes);
        (run.groups, run.hierarchy) = (merged.groups, merged.hierarchy);
        if let Some(claims) = claims {
            for level in &run.groups {
                run.centres.push(data.centres(level.labels(), &claims, ranks.cancel())?);
            }
        }
        Ok(run)
    }

    /// The central point of each group, as a run gives it: a kept point, then the highest priority,
    /// then the most central. The points' `labels` count from 0 without gaps.
    pub fn centres(&self, input: &Input, labels: &[u32], cancel: &Cancel) -> Result<Vec<u32>> {
        let (ranks, notes) = (&Ranks::default().with_cancel(cancel.clone()), &mut Vec::new());
        let options = self.resolve(ranks, input, notes)?.options;
        input.data.centres(labels, &self.claims(input, &options, notes)?, cancel)
    }

    fn claims(
        &self,
        input: &Input,
        options: &Options,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Claim>> {
        // A threshold has its own notes on the priorities.
        let notes = if self.representatives.is_some() { &mut Vec::new() } else { notes };
        input.claims(options, self.priorities.as_ref(), notes)
    }

    fn solve(
        &self,
        ranks: &Ranks,
        input: Arc<Input>,
        weights: Option<&Weights>,
        options: &Options,
        front: &mut dyn Observer,
    ) -> Result<Run> {
        let (data, mut notes) = (&input.data, input.notes.clone());
        let mut recorder = Recorder {
            ranks: ranks.clone(),
            front,
            history: (self.wants_history || self.wants_assignments).then(Vec::new),
            assignments: self.wants_assignments.then(Vec::new),
            saver: None,
            resumed: None,
            failure: None,
        };
        let mut options = options.clone();
        let resolve = |wanted: &Representatives| {
            wanted.resolve(ranks, &input, self.priorities.as_ref(), &mut notes)
        };
        let within = self.representatives.as_ref().map(resolve).transpose()?;
        if let Some(checkpoints) = &self.checkpoints {
            let (saver, resumed) = Saver::open(
                ranks,
                checkpoints,
                data,
                weights,
                &options,
                within.as_ref(),
                recorder.history.is_some(),
            )?;
            if let Some((earlier, snapshot)) = resumed {
                notes.push(Note::Resumed);
                recorder.history = recorder.history.and(Some(earlier));
                recorder.resumed = Some(snapshot);
            } else if checkpoints.resumes {
                notes.push(Note::NoCheckpoint);
            }
            if let Some(value) = saver.auto_preference()
                && options.clusters.is_none()
            {
                options.preference = Some(value.into());
            }
            recorder.saver = Some(saver);
        }
        let solved = input.solve(ranks, weights, within.as_ref(), &options, &mut recorder);
        let outcome = solved.map_err(|error| recorder.failure.take().unwrap_or(error))?;
        let (history, assignments) =
            (recorder.history.unwrap_or_default(), recorder.assignments.unwrap_or_default());
        // The solver is spared weights that are all 1, but the outputs still show them.
        let are_weights_given = self.weights.is_some() || input.weights.is_some();
        let weights = match weights {
            None if are_weights_given => {
                Some(Weights::new_on(ranks, vec![1.0; input.names.len()])?)
            }
            _ => weights.cloned(),
        };
        Ok(Run {
            preference: shared_preference(ranks, &outcome),
            census: Census::new(ranks, &outcome.clustering, weights.as_ref()),
            within: self.representatives.as_ref().map(|wanted| wanted.threshold),
            input,
            outcome,
            options,
            weights,
            history,
            assignments,
            silhouette: None,
            hierarchy: None,
            groups: Vec::new(),
            centres: Vec::new(),
            labels: None,
            numbering: Numbering::default(),
            notes,
        })
    }
}

fn shared_preference(ranks: &Ranks, outcome: &Outcome) -> Option<f64> {
    let own = preferences_of_leaders(outcome);
    let first = ranks.each(*own.first()?)[0];
    (!ranks.any(own.iter().any(|&preference| preference != first))).then_some(first)
}
