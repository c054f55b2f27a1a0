//! What differs between one process and several: how the input is read, and a run is gathered.

use std::path::Path;
use std::sync::Arc;

use sparse_ap::share::{Placement, Ranks};
use sparse_ap::{Clustering, NO_EXEMPLAR, Preference};
use sparse_ap_driver::{Options, Outcome, Weights};
use sparse_ap_io::{GraphOptions, GraphPart, read_part};

use crate::checkpoints::RankPoints;
use crate::error::Result;
use crate::input::Input;
use crate::job::Job;
use crate::rules;
use crate::run::Run;

impl Job {
    /// This process's part of the graph in `paths`, laid out as any checkpoint to go on from has it.
    #[doc(hidden)]
    pub fn read_part(
        &self,
        ranks: &Ranks,
        paths: &[&Path],
        options: &GraphOptions,
    ) -> Result<Input> {
        let layout = self.checkpoints.as_ref().map(|checkpoints| checkpoints.open(ranks));
        let layout = layout.transpose()?.flatten().map(|(_, checkpoint)| checkpoint.layout);
        let GraphPart { listing, directory, rows } =
            read_part(ranks, paths, &self.purpose().complete(options))?;
        let stored: Vec<_>;
        let placement = match (&layout, rows.filter(|_| options.is_directed != Some(false))) {
            (None, _) => Placement::Compact,
            (Some(Some(RankPoints { own, knows_all })), _) => {
                Placement::Given { own, knows_all: *knows_all }
            }
            (Some(None), None) => Placement::Ranges,
            (Some(None), Some(rows)) => {
                stored = rows.map(|row| row as u32).collect();
                Placement::Given { own: &stored, knows_all: true }
            }
        };
        let input = rules::apply(ranks, listing, options.is_directed, self.purpose(), placement)?;
        let (share, points) = (input.data.share(), input.data.size().0);
        let numbers: Vec<_> = (0..points).map(|point| share.number(point)).collect();
        let picked =
            |values: Vec<f64>| if values.len() > 1 { share.picked(values) } else { values };
        Ok(Input {
            names: directory.names(ranks, &numbers),
            preferences: input.preferences.map(picked),
            ..input
        })
    }
}

impl Run {
    /// On the first process, the run as a single one has it, but still with only its own part of the edges.
    #[doc(hidden)]
    pub fn on_first(self, ranks: &Ranks) -> Result<Option<Self>> {
        let (share, clustering) = (self.input.data.share(), &self.outcome.clustering);
        let numbered = |exemplars: &[u32]| {
            share.on_first(ranks, exemplars.len(), |i| match exemplars[i] {
                NO_EXEMPLAR => NO_EXEMPLAR,
                k => share.number(k as usize),
            })
        };
        // An iteration with an orphan has no assignment in any process.
        let or_none = |own: &Vec<u32>| if own.is_empty() { Vec::new() } else { numbered(own) };
        let assignments = self.assignments.iter().map(or_none).collect();
        let assignment = numbered(clustering.assignment());
        let [similarities, preferences] = [clustering.similarities(), &self.outcome.preferences]
            .map(|values| share.on_first(ranks, values.len(), |i| values[i]));
        let weights = self.weights.as_ref().map(Weights::values);
        let weights = weights.map(|values| share.on_first(ranks, values.len(), |i| values[i]));
        let kept = self.terms().kept;
        let is_kept = |i: usize| u8::from(kept.binary_search(&(i as u32)).is_ok());
        let is_kept = share.on_first(ranks, clustering.assignment().len(), is_kept);
        let names = self.input.names.on_first(ranks, &share);
        let groups = self.groups.into_iter().map(|level| level.on_first(ranks, &share)).collect();
        if !ranks.is_first() {
            return Ok(None);
        }
        let clustering = Clustering::partial(assignment, similarities, clustering.sites())?
            .with_scores(clustering.scores());

        let input = Input { names, preferences: None, ..Arc::unwrap_or_clone(self.input) };
        let outcome = Outcome { clustering, preferences, ..self.outcome };
        let weights = weights.map(Weights::new).transpose()?;
        let keep = (0..).zip(is_kept).filter(|&(_, is)| is != 0).map(|(k, _)| k).collect();
        // Preferences for each point are numbered as this process had them.
        let preference = self.options.preference.filter(|p| !matches!(p, Preference::PerPoint(_)));
        let options = Options { keep, preference, ..self.options };
        Ok(Some(Self {
            input: Arc::new(input),
            outcome,
            options,
            weights,
            assignments,
            groups,
            ..self
        }))
    }
}
