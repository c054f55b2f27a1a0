//! What differs between one process and several: how the input is read, and how errors are shared.
//!
//! A call whose name starts with `all_` is collective: every process must make it, in the same order.

use std::path::Path;
use std::sync::Arc;

use sparse_ap::Clustering;
use sparse_ap::share::{Placement, Share};
use sparse_ap_driver::Outcome;
use sparse_ap_io::{GraphOptions, GraphPart, all_read_part};

use crate::checkpoints::RankPoints;
use crate::dataset::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::job::{Job, Run};

/// Makes all processes fail if one does. Only the first that failed keeps its error.
pub fn all_agree<T>(share: &Share, result: Result<T, impl Into<Error>>) -> Result<T> {
    let elsewhere = || Error::new(ErrorKind::Elsewhere, "another process failed");
    share.all_agree(result.map_err(Into::into), elsewhere)
}

impl Job {
    /// This process's part of the graph in `paths`, laid out as any checkpoint to go on from has it.
    #[doc(hidden)]
    pub fn all_read(
        &self,
        share: &Share,
        paths: &[&Path],
        options: &GraphOptions,
    ) -> Result<Input> {
        let layout = self.checkpoints.as_ref().map(|checkpoints| checkpoints.all_open(share));
        let layout = layout.transpose()?.flatten().map(|(_, checkpoint)| checkpoint.layout);
        let GraphPart { listing, directory, rows } =
            all_read_part(share, paths, &self.purpose().complete(options))?;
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
        let input = Input::all_from_listing(
            listing,
            options.is_directed,
            self.purpose(),
            share,
            placement,
        )?;
        let (share, points) = (input.data.share(), input.data.size().0);
        let numbers: Vec<_> = (0..points).map(|point| share.number(point)).collect();
        let picked =
            |values: Vec<f64>| if values.len() > 1 { share.picked(values) } else { values };
        Ok(Input {
            names: directory.all_names(&share, &numbers),
            preferences: input.preferences.map(picked),
            ..input
        })
    }
}

impl Run {
    /// On the first process, the run as a single one has it, but on a graph without edges.
    #[doc(hidden)]
    pub fn all_on_first(self) -> Result<Option<Self>> {
        let (share, clustering) = (self.input.data.share(), &self.outcome.clustering);
        let numbered = |exemplars: &[u32]| {
            share.all_on_first(exemplars.len(), |i| share.number(exemplars[i] as usize))
        };
        // An iteration with an orphan has no assignment in any process.
        let or_none = |own: &Vec<u32>| if own.is_empty() { Vec::new() } else { numbered(own) };
        let assignments = self.assignments.iter().map(or_none).collect();
        let assignment = numbered(clustering.assignment());
        let [similarities, preferences] = [clustering.similarities(), &self.outcome.preferences]
            .map(|values| share.all_on_first(values.len(), |i| values[i]));
        let names = self.input.names.all_on_first(&share);
        let groups = self.groups.map(|groups| groups.all_on_first(&share));
        if share.rank().0 > 0 {
            return Ok(None);
        }
        let clustering = Clustering::with_similarities(assignment, similarities)?
            .with_scores(clustering.scores());
        let data = Dataset::Graph(share.without_edges(names.len())?);
        let input = Input { data, names, preferences: None, ..Arc::unwrap_or_clone(self.input) };
        let outcome = Outcome { clustering, preferences, ..self.outcome };
        Ok(Some(Self { input: Arc::new(input), outcome, assignments, groups, ..self }))
    }
}
